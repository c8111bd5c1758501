"""What a writer leaves when it is killed before its rename."""

import asyncio
import os

from agentx_core.capture.entries import read_entries
from agentx_core.files import draft_of, write_atomic
from agentx_core.review import queue
from flows.compact import compact
from tests.support.absorbing import wiki_in


def test_compaction_removes_old_drafts_and_nothing_else(agentx_folder, tmp_path):
    wiki, outside = agentx_folder / ".agentx/wiki", tmp_path / "outside"
    outside.mkdir()
    (wiki / "linked").symlink_to(outside)
    abandoned, being_written = draft_of(wiki / "patterns/a.md"), draft_of(wiki / "patterns/a.md")
    others = [wiki / ".mine.tmp", wiki / "a.md.0123456789ab.tmp", draft_of(outside / "a.md")]
    for file in (abandoned, *others):
        file.write_text("half")
        os.utime(file, (0, 0))
    being_written.write_text("half")

    asyncio.run(compact.plain(str(agentx_folder)))

    assert not abandoned.exists()
    assert all(file.exists() for file in (being_written, *others))


def old_draft(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (file := folder / ".a.md.0123456789ab.tmp").write_text("half")
    os.utime(file, (0, 0))
    return file


def test_compaction_also_sweeps_the_folders_of_pages_and_notes(make_workspace):
    config = {"wiki": {"corpora": {"hr": "hr"}}, "agents": {"ops": {"wiki": {"notes": {"dir": "notes"}}}}}
    root = make_workspace(config=config).root
    drafts = [old_draft(root / folder) for folder in ("docs/deep", "hr", "notes", "src")]
    asyncio.run(compact.plain(str(root)))
    assert [file.exists() for file in drafts] == [False, False, False, True]


def test_a_write_in_any_other_folder_sweeps_that_folder(tmp_path):
    old, being_written = old_draft(tmp_path), tmp_path / ".b.md.0123456789ab.tmp"
    being_written.write_text("half")
    write_atomic(tmp_path / "report.html", b"whole")
    assert (old.exists(), being_written.exists()) == (False, True)


def test_a_draft_is_not_read_as_data(agentx_folder):
    def seen():
        wiki = wiki_in(agentx_folder)
        return list(read_entries(wiki)), queue.read_queue(wiki).items

    before = seen()
    for file in [file for file in (agentx_folder / ".agentx").rglob("*") if file.is_file()]:
        draft_of(file).write_bytes(file.read_bytes())
    assert all(before) and seen() == before
