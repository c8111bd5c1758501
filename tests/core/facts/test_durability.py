"""Real processes: many at once, killed, and out of disk."""

import json
import os
import random
import signal
import time

import pytest

from agentx_core.errors import Conflict
from agentx_core.facts.deciding import answer_question, approve_proposal
from agentx_core.facts.ledger import read_fact_proposals, read_facts
from agentx_core.facts.questions import read_questions
from agentx_core.wiki.locks import agentx_lock
from tests.support.children import REFUSED, all_at_once, on_a_full_disk, start_child, status_of
from tests.support.fact_ledgers import file_steps, record

FILES = ("_facts.json", "_questions.json")


def test_eight_processes_of_25_facts_end_with_200(wiki):
    def writer(name):
        return lambda: [record(wiki, f"service {name}-{number} · port: {number}") for number in range(25)]

    assert all_at_once(map(writer, range(8))) == [0] * 8
    assert len({fact.id for fact in read_facts(wiki)}) == 200


@pytest.fixture(params=["set", "approve", "answer"])
def write(request, sample, kim):
    """A write, and whether it is wholly done."""
    return {
        "set": (
            lambda: record(sample, "Staging Cluster · host: new.example"),
            lambda: read_facts(sample)[2].value == "new.example",
        ),
        "approve": (
            lambda: approve_proposal(sample, "fp-8e68b4925d", kim()),
            lambda: read_fact_proposals(sample)[0].status == "approved",
        ),
        "answer": (
            lambda: answer_question(sample, "e860a04653fd", kim(text="past due")),
            lambda: read_questions(sample)[2].status == "answered",
        ),
    }[request.param]


def state(wiki):
    """Each file's content, without the times."""
    facts = [(fact.statement, [old.value for old in fact.history or ()]) for fact in read_facts(wiki)]
    proposals = [item.status for item in read_fact_proposals(wiki)]
    return (facts, proposals), [(item.id, item.status) for item in read_questions(wiki)]


def test_kill_9_loses_nothing_and_tears_nothing(sample, write):
    """102 trials over the three writes."""
    work, is_done = write
    saved, before = {name: (sample.home / name).read_bytes() for name in FILES}, state(sample)

    def reset():
        for name, data in saved.items():
            (sample.home / name).write_bytes(data)

    work()
    after = state(sample)
    reset()
    steps, chance, outcomes = file_steps(work), random.Random(5), set()
    for _ in range(34):
        reset()
        step = chance.randint(1, steps)
        assert status_of(start_child(lambda step=step: file_steps(work, step))) in (-signal.SIGKILL, 0)
        assert state(sample) in (before, after, (after[0], before[1])), step
        outcomes.add(is_done())
        if not is_done():
            work()
        assert state(sample) == after, step
    assert outcomes == {True, False}
    record(sample, "Cloudmere account · billing status: unknown")
    assert not [path.name for path in sample.home.iterdir() if path.suffix in (".tmp", ".lock")]


@pytest.mark.parametrize("room", [0, 100, 1000])
def test_a_full_disk_changes_nothing(sample, write, room):
    saved = {path: path.read_bytes() for path in sample.home.iterdir() if path.is_file()}
    assert on_a_full_disk(write[0], room) == REFUSED
    assert {path: path.read_bytes() for path in sample.home.iterdir() if path.is_file()} == saved
    write[0]()
    assert write[1]()


def test_only_one_of_many_waiters_breaks_an_abandoned_lock(tmp_path):
    lock, inside = tmp_path / "a.lock", tmp_path / "inside"
    unlink = os.unlink

    def work():
        # The pause between judging a lock and removing it is where a second waiter could slip in.
        os.unlink = lambda path: (time.sleep(random.random() / 50), unlink(path))
        with agentx_lock(lock):
            inside.mkdir()
            time.sleep(0.02)
            inside.rmdir()

    lock.write_text("1")
    os.utime(lock, (0, 0))
    assert all_at_once([work] * 8) == [0] * 8


def test_a_killed_holders_lock_is_taken_at_once_and_a_live_ones_never(tmp_path):
    lock = tmp_path / "a.lock"

    def die():
        with agentx_lock(lock):
            os.kill(os.getpid(), signal.SIGKILL)

    status_of(start_child(die))
    assert lock.exists()
    with agentx_lock(lock, wait=0.05, abandoned_after=3600):
        os.utime(lock, (0, 0))
        with pytest.raises(Conflict), agentx_lock(lock, wait=0.05):
            pass


def test_a_holder_leaves_its_successors_lock(tmp_path):
    lock = tmp_path / "a.lock"
    with agentx_lock(lock):
        lock.unlink()
        lock.write_text("AgentX")
    assert lock.read_text() == "AgentX"


def test_a_writer_in_a_loop_does_not_starve_another(tmp_path):
    lock, turns = tmp_path / "a.lock", tmp_path / "turns"

    def hog():
        for turn in range(400):
            with agentx_lock(lock):
                turns.write_text(json.dumps(turn))
                time.sleep(0.02)

    pid = start_child(hog)
    try:
        while not turns.exists():
            time.sleep(0.005)
        for _ in range(10):
            with agentx_lock(lock):
                turn = json.loads(turns.read_text())
            time.sleep(0.01)
    finally:
        os.kill(pid, signal.SIGKILL)
        status_of(pid)
    assert turn < 60
