"""No command pays for a model call whose result it cannot store."""

import ctypes
import json
import os

import pytest

from agentx_core.memory import inbox
from agentx_core.writable import require_writable
from tests.support.absorbing import OPS, add_entry, use_model
from tests.support.children import REFUSED, fill_the_disk, start_child, status_of
from tests.support.model_server import ModelServer
from tests.support.remembering import turn, wiki_in

WIKI = ".agentx/wiki"


@pytest.fixture
def folder(agentx_folder):
    """Each command has work to do in it."""
    inbox.enqueue(wiki_in(agentx_folder), [turn(1, "Deploys are on Tuesdays.", agent="ops-agent")])
    add_entry(agentx_folder, "web-1", "User: The shop opens at nine.", agent="support-agent", source="web")
    (agentx_folder / OPS / "_summaries.json").write_text('{"version": 1, "summaries": {}}')
    (agentx_folder / "q.json").write_text('[{"question": "What is Harbor Billing?", "expect": ["invoices"]}]')
    for name in ("reports", ".agentx/knowledge", f"{WIKI}/_page-proposals", f"{OPS}/_locks"):
        (agentx_folder / name).mkdir()
    return agentx_folder


@pytest.fixture
def unprivileged(cli, folder, tmp_path):
    """Run a command in a child that file modes bind, as they do not bind root."""
    import flows.nightly  # noqa: F401 - once, and not in each child

    def run(command):
        def work():
            if os.geteuid() == 0:
                header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
                assert ctypes.CDLL(None).capset(header, none) == 0
            done = cli(*command.split(), cwd=folder)
            (tmp_path / "result").write_text(json.dumps([done.returncode, done.stdout + done.stderr]))

        assert status_of(start_child(work)) == 0
        return json.loads((tmp_path / "result").read_text())

    return run


@pytest.mark.parametrize(
    ("command", "closed"),
    [
        ("memory facts extract", ".agentx/memory"),
        ("memory facts extract", ".agentx/memory/_inbox/exchanges.sqlite"),
        ("wiki summarize --agent ops-agent", f"{OPS}/_summaries.json"),
        ("wiki summarize --agent ops-agent", f"{OPS}/_locks"),
        ("wiki absorb --agent ops-agent", OPS),
        ("wiki absorb --agent ops-agent", f"{WIKI}/agents/ops-agent/_absorbed.json"),
        ("wiki absorb --agent support-agent", f"{WIKI}/_page-proposals"),
        ("wiki promote --commit", f"{WIKI}/_proposals"),
        ("wiki promote --commit", f"{WIKI}/_memory-promotions.json"),
        ("knowledge suggest --days all", ".agentx/knowledge"),
        ("wiki score --questions q.json --out reports/new/score.json", "reports"),
    ],
)
def test_a_read_only_target_is_named_before_any_call(folder, unprivileged, command, closed):
    with ModelServer() as model:
        use_model(folder, model)
        (folder / closed).chmod(0o555)
        status, said = unprivileged(command)

    assert (status, model.requests) == (1, [])
    assert f"{closed} cannot be written: Permission denied" in said or f"{closed} is read-only" in said
    assert not list(folder.rglob("*.tmp"))


def test_summaries_of_a_newer_release_are_refused_before_any_call(folder, cli):
    (folder / OPS / "_summaries.json").write_text('{"version": 2, "summaries": {}}')
    with ModelServer() as model:
        use_model(folder, model)
        done = cli("wiki", "summarize", "--agent", "ops-agent", cwd=folder)

    assert (done.returncode, model.requests) == (1, []) and "newer release" in done.stderr


def test_a_folder_that_takes_a_file_but_no_byte_is_not_writable(tmp_path):
    def on_a_full_disk():
        fill_the_disk(0)
        require_writable(tmp_path / "result.json")

    require_writable(tmp_path / "new" / "result.json")
    assert status_of(start_child(on_a_full_disk)) == REFUSED and not list(tmp_path.iterdir())
