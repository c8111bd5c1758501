import codecs
import hashlib
import re
from functools import partial

import pytest

from agentx_core.errors import AgentxError, UsageError
from agentx_core.memory.authorship import Author
from agentx_core.memory.note_writing import Expect, NoteChanged, remove_note, restore_note, save_note
from agentx_core.memory.notebook import NoSuchNote, agents_with_notes, get_note, list_notes, note_versions
from agentx_core.wiki.folder import own_wiki
from agentx_models.memory import NoteDraft
from tests.support.children import REFUSED, all_at_once, on_a_full_disk
from tests.support.remembering import SECRET, files_holding, wiki_in


@pytest.fixture
def wiki(make_workspace):
    return own_wiki(make_workspace())


def save(wiki, name, body, agent="ops", expect=None, **more):
    return save_note(wiki, agent, NoteDraft(name=name, body=body, **more), Author(), expect or Expect())


def folder_of(wiki):
    return wiki.workspace.root / ".agentx/agent-memory/ops"


def test_the_sample_opens_whole_and_keeps_agentx_format_after_a_write(agentx_folder):
    wiki, folder = wiki_in(agentx_folder), agentx_folder / ".agentx/agent-memory/ops_agent"
    file, index = folder / "feedback_no_friday_releases.md", (folder / "MEMORY.md").read_text()
    before = file.read_bytes()
    assert {agent: len(list_notes(wiki, agent)) for agent in agents_with_notes(wiki)} == {
        "ops-agent": 5,
        "support-agent": 2,
    }

    note = save(wiki, "no_friday_releases", "None on Friday.", "ops-agent")

    assert file.read_text() == (
        '---\nname: no_friday_releases\ndescription: "Rule from Tomas: no release after Thursday noon, not '
        'even a \\"tiny\\" one"\ntype: feedback\ncreated: 2026-09-22T10:00:00.000Z\n'
        f"updated: {note.updated_at}\nauthor: unverified\nagent: ops-agent\n---\nNone on Friday.\n"
    )
    assert note.etag == hashlib.sha256(file.read_bytes()).hexdigest()[:16]
    assert (folder / "MEMORY.md").read_text() == index.replace("2026-09-29", note.updated_at[:10])
    new, old = note_versions(wiki, "ops-agent", "no-friday-releases")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z", new.id)
    assert (folder / "_versions" / file.stem / f"{new.id}.md").read_bytes() == before
    assert old.record.body == "No production release on a Friday."


def test_the_last_20_versions_are_kept_and_a_restore_can_be_undone(wiki):
    for number in range(24):
        save(wiki, "port", f"Take {number}.")
    versions = note_versions(wiki, "ops", "port")
    assert [each.record.body for each in versions] == [f"Take {n}." for n in range(22, 2, -1)]

    assert restore_note(wiki, "ops", "port", versions[-1].id, Author()).body == "Take 3."
    assert note_versions(wiki, "ops", "port")[0].record.body == "Take 23."
    with pytest.raises(NoSuchNote, match="no such version"):
        restore_note(wiki, "ops", "port", "../../project_port", Author())


def test_a_deleted_note_comes_back_with_its_source(wiki):
    first = save(wiki, "port", "7001.", source="config: queue.toml", checked="2026-05-01")
    version = remove_note(wiki, "ops", "port")
    assert list_notes(wiki, "ops") == [] and "port" not in (folder_of(wiki) / "MEMORY.md").read_text()

    back = restore_note(wiki, "ops", "port", version, Author("ops", "t-1"))
    assert (back.body, back.source, back.checked) == ("7001.", "config: queue.toml", "2026-05-01")
    assert (back.created_at, back.author, back.task_id) == (first.created_at, "ops", "t-1")


def test_names_that_share_a_slug_or_have_none_are_separate_notes(wiki):
    names = ["on call", "on_call", "on-call", "C", "C++", "дежурство", "релизы", "請求書", "../x", "é" * 200]
    for name in names:
        save(wiki, name, f"About {name}.")
    remove_note(wiki, "ops", "on call")
    save(wiki, "On.Call", "A newcomer.")

    assert [get_note(wiki, "ops", name).body for name in names[1:]] == [f"About {n}." for n in names[1:]]
    assert note_versions(wiki, "ops", "On.Call") == []
    with pytest.raises(NoSuchNote):
        remove_note(wiki, "ops", "on call")


@pytest.mark.parametrize("agents", [("ops-a", "ops_a", "Ops A"), ("дежурный", "бухгалтер", "経理")])
@pytest.mark.parametrize("configured", [0, 1, 3])
def test_agents_that_share_a_slug_or_have_none_keep_apart(make_workspace, agents, configured):
    listed = {agent: {"name": agent, "workspace": "."} for agent in agents[::-1][:configured]}
    wiki = own_wiki(make_workspace(config={"agents": listed}))
    for take in (1, 2):
        for agent in agents:
            save(wiki, "plan", f"{agent} {take}", agent)
    remove_note(wiki, agents[0], "plan")

    assert agents_with_notes(wiki) == sorted(agents[1:])
    assert [each.record.body for each in note_versions(wiki, agents[0], "plan")] == [
        f"{agents[0]} {take}" for take in (2, 1)
    ]
    for agent in agents[1:]:
        assert [note.body for note in list_notes(wiki, agent)] == [f"{agent} 2"]
        assert [each.record.body for each in note_versions(wiki, agent, "plan")] == [f"{agent} 1"]


def test_a_newcomer_with_the_same_slug_gets_none_of_the_notes_that_agentx_wrote(agentx_folder):
    wiki = wiki_in(agentx_folder)
    save(wiki, "backup_bucket", "Mine.", "ops_agent", type="reference")
    assert [note.body for note in list_notes(wiki, "ops_agent")] == ["Mine."]
    assert len(list_notes(wiki, "ops-agent")) == 5
    assert "03:15" in get_note(wiki, "ops-agent", "backup_bucket").body


def test_a_rewrite_keeps_what_a_person_added_to_the_header(wiki):
    folder_of(wiki).mkdir(parents=True)
    header = (
        "name: port\n# mine\ndescription: >\n  Two\n  lines\ntags:\n  - a\nmetadata:\n  source: wiki\n  x: 1"
    )
    text = f"---\n{header}\n---\nOld.\n".replace("\n", "\r\n")
    (file := folder_of(wiki) / "reference_port.md").write_bytes(codecs.BOM_UTF8 + text.encode())

    note = save(wiki, "port", "New.", checked="2026-05-01")
    assert (note.type, note.description, note.source) == ("reference", "Two lines", "wiki")
    assert file.read_text().endswith("# mine\ntags:\n  - a\nmetadata:\n  source: wiki\n  x: 1\n---\nNew.\n")
    cleared = save(wiki, "port", None, source="")
    assert (cleared.source, cleared.checked, cleared.body) == (None, "2026-05-01", "New.")


@pytest.mark.parametrize("text", ['"Quoted"', "a: b # c", ">", 'C:\\x\\"', "one\nauthor: boss", "'a'"])
def test_text_stays_text_in_the_header(wiki, text):
    note = save(wiki, text, "---\nauthor: boss\n---", description=text, source=text)
    assert note.name == note.description == note.source == " ".join(text.split())
    assert (note.author, note.body) == ("unverified", "---\nauthor: boss\n---")


@pytest.mark.parametrize(
    ("draft", "cause"),
    [
        ({"name": "Loop-state"}, "reserved"),
        ({"name": " "}, "needs a name"),
        ({"body": " \n"}, "no text"),
        ({"body": "x" * 100_001}, "over the limit"),
        ({"type": "idea"}, "not a type"),
        ({"checked": "01/02/2026"}, "not a check date"),
        ({"checked": "2999-01-01"}, "in the future"),
        ({"body": SECRET}, "password"),
        ({"source": SECRET}, "password"),
        ({"body": SECRET.replace("://", ":\u200b//")}, "password"),
    ],
)
def test_a_bad_note_is_refused_and_nothing_is_written(wiki, draft, cause):
    with pytest.raises(AgentxError, match=cause):
        save(wiki, **{"name": "db", "body": "Text.", **draft})
    assert not list(wiki.workspace.root.rglob("*.md"))


def test_a_secret_typed_in_by_hand_is_never_shown_and_goes_with_the_note(wiki):
    save(wiki, "db", "Rotate the token monthly; see 9fceb02d0ae598e95dc970b74767f19372d61af8.")
    file = folder_of(wiki) / "project_db.md"
    file.write_text(file.read_text() + SECRET)
    skipped = []
    assert list_notes(wiki, "ops", skipped) == [] and "project_db.md" in skipped[0]
    with pytest.raises(NoSuchNote, match="password"):
        get_note(wiki, "ops", "db")

    remove_note(wiki, "ops", "db")
    assert files_holding(wiki.workspace.root, "made-up-pw9") == []


def test_one_name_under_two_types_must_be_told_apart_to_change_it(wiki):
    save(wiki, "db", "One.", type="user"), save(wiki, "db", "Two.", type="reference")
    with pytest.raises(UsageError, match="Give the type"):
        remove_note(wiki, "ops", "db")
    remove_note(wiki, "ops", "db", "user")
    assert get_note(wiki, "ops", "db").body == "Two."


def test_a_named_folder_keeps_its_own_index(make_workspace):
    agents = {"ops": {"name": "Ops", "workspace": ".", "wiki": {"notes": {"dir": "mine"}}}}
    wiki = own_wiki(make_workspace(config={"agents": agents}))
    (folder := wiki.workspace.root / "mine").mkdir()
    (folder / "MEMORY.md").write_text("- My own list\n")
    save(wiki, "db", "Text.")
    assert (folder / "project_db.md").exists() and (folder / "MEMORY.md").read_text() == "- My own list\n"


def test_writers_at_once_lose_nothing_and_one_etag_wins_once(wiki):
    etag = save(wiki, "one", "Start.").etag

    def work(number):
        for take in range(3):
            save(wiki, "log", f"{number}.{take}", append=True)
        try:
            save(wiki, "one", f"Won by {number}.", expect=Expect(etag))
        except NoteChanged:
            save(wiki, f"lost {number}", "Lost.")

    assert all_at_once(partial(work, number) for number in range(8)) == [0] * 8
    assert len(set(get_note(wiki, "ops", "log").body.split())) == 24
    assert len(list_notes(wiki, "ops")) == (folder_of(wiki) / "MEMORY.md").read_text().count("- **") == 9


@pytest.mark.parametrize("room", [10, 1000])
def test_a_full_disk_leaves_the_note_whole(wiki, room):
    note = save(wiki, "db", "Short.")
    assert on_a_full_disk(lambda: save(wiki, "db", "Long. " * 1000), room) == REFUSED
    assert get_note(wiki, "ops", "db") == note and not list(folder_of(wiki).rglob("*.tmp"))
    save(wiki, "db", "Later.")
    assert [each.record.body for each in note_versions(wiki, "ops", "db")] == ["Short."]
