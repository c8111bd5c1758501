import codecs
import json
import os

import pytest

from agentx_core.errors import AgentxError, Conflict
from agentx_core.review.deciding import AlreadyDecided
from agentx_core.verify import review
from agentx_core.verify.store import folder_of
from agentx_core.wiki.folder import open_wiki
from agentx_core.wiki.versions import versions_of
from agentx_core.workspace import open_workspace
from tests.support.asking import ask, live
from tests.support.children import start_child, status_of
from tests.support.fake_github import FakeGitHub
from tests.support.gitea import Gitea
from tests.support.verifying import approve, reject, verify, waiting

HEADER = "---\r\n# kept by hand\r\nregion: NO\r\n---\r\n"
FILES = {
    "bom": lambda state: codecs.BOM_UTF8 + f"{HEADER}Zürich: #12 is {state}.\r\nEnd".encode(),
    "header": lambda state: f"---\ntitle: Rollback: step two\n---\n#12 is {state}.\n".encode(),
    "utf16le": lambda state: codecs.BOM_UTF16_LE + f"請求書\r\n\r\n#12 is {state}.".encode("utf-16-le"),
    "utf16be": lambda state: codecs.BOM_UTF16_BE + f"#12 is {state}.\n".encode("utf-16-be"),
    "cp1252": lambda state: f"Café – #12 is {state}. ".encode("cp1252") + b"\x81\x8d\r\n\x90",
    "damaged": lambda state: codecs.BOM_UTF8 + b"\xe2\x82 \xff. " + f"#12 is {state}.".encode(),
    "endings": lambda state: f"a\r\rb\x0c\u2028\n\nThe bug #12\r\nis {state}.  \rc\n\n\n".encode(),
    "secret": lambda state: f"#12 is {state}. Use postgres://app:made-up-pw9@db.example/x now.".encode(),
}


def proposed(workspace):
    verify(workspace, propose=True)
    [item] = waiting(workspace)
    return item


def test_approval_keeps_every_other_byte_and_the_old_version(project):
    workspace = project({f"{name}.md": write("still open") for name, write in FILES.items()})
    verify(workspace, propose=True)
    wiki = open_wiki(workspace)
    assert not any(b"made-up-pw9" in file.read_bytes() for file in folder_of(wiki).iterdir())
    for item in waiting(workspace):
        approve(workspace, item)
    for name, write in FILES.items():
        assert (wiki.root / f"{name}.md").read_bytes() == write("closed"), name
        assert [file.read_bytes() for file in versions_of(wiki, "", f"{name}.md")] == [write("still open")]
    assert len(os.listdir(wiki.root)) == len(FILES)


def test_a_line_that_only_moved_is_found(project, page):
    workspace = project("#12 is open.\n")
    item = proposed(workspace)
    page.write_text("```\n#12 is open.\n```\n\nBy hand.\n\n#12 is open.\n")
    assert approve(workspace, item) == "Repaired a.md:7."
    assert page.read_text() == "```\n#12 is open.\n```\n\nBy hand.\n\n#12 is closed.\n"
    with pytest.raises(AlreadyDecided):
        approve(workspace, item)


def test_a_changed_line_is_refused_with_a_diff_and_a_forced_write_can_be_undone(project, page):
    workspace = project("# A\n\n#12 is open.\n")
    item, edited = proposed(workspace), "# A\n\n#12 is open, says Ada.\nA new line.\n"
    page.write_text(edited)
    assert waiting(workspace)[0].conflict
    with pytest.raises(Conflict, match=r"-#12 is open, says Ada.\n\+#12 is closed."):
        approve(workspace, item)
    assert page.read_text() == edited
    approve(workspace, item, force=True)
    assert page.read_text() == "# A\n\n#12 is closed.\nA new line.\n"
    assert versions_of(open_wiki(workspace), "", "a.md")[-1].read_text() == edited


def test_the_same_words_about_another_issue_are_not_taken_for_the_line(project, page):
    workspace = project("## #12\n\nStatus: open\n\n## #13\n\nStatus: open\n")
    item = proposed(workspace)
    page.write_text("## #13\n\nStatus: open\n")
    with pytest.raises(Conflict):
        approve(workspace, item)


def test_force_never_overwrites_a_line_about_another_issue(project, page):
    workspace = project("#12 is open.\n")
    item = proposed(workspace)
    page.write_text("#13 is open.\n\nSee the tracker for the rest.\n")
    with pytest.raises(Conflict, match="no longer in"):
        approve(workspace, item, force=True)
    assert page.read_text().startswith("#13 is open.")


def test_two_equal_lines_get_a_repair_each(project, page):
    workspace = project("#12 is open.\n\n#12 is open.\n\n#12 is open.\n")
    verify(workspace, propose=True)
    first, second, third = waiting(workspace)
    approve(workspace, first)
    reject(workspace, second)
    again = verify(workspace, propose=True)
    assert (again.proposed, again.withdrawn) == ((), ())
    approve(workspace, third)
    assert page.read_text() == "#12 is closed.\n\n#12 is open.\n\n#12 is closed.\n"


def test_a_reviewer_may_reword_it(project, page):
    workspace = project(b"Caf\xe9\r\n\r\n#12 is open.")
    item = proposed(workspace)
    for text, why in (("請求書", "cannot hold"), ("postgres://app:made-up-pw9@db.example/x", "password")):
        with pytest.raises(AgentxError, match=why):
            approve(workspace, item, text=text)
    approve(workspace, item, text="Exports work.\nSee #12.\n")
    assert page.read_bytes() == b"Caf\xe9\r\n\r\nExports work.\r\nSee #12."


def test_nothing_is_proposed_twice(project, page):
    workspace = project("#12 is open.\n")
    item = proposed(workspace)
    page.write_text("Moved.\n\n#12 is open.\n")
    again = verify(workspace, propose=True)
    assert (again.proposed, again.stale[0].proposal) == ((), item.id)
    approve(workspace, item)
    page.write_text("#12 is open.\n")
    undone = verify(workspace, propose=True)
    assert not undone.proposed and "put back" in undone.stale[0].note


def test_a_rejection_holds_until_the_source_changes_again(project, page, host):
    workspace = project("#12 is open.\n")
    reject(workspace, proposed(workspace), reason="kept on purpose")
    page.write_text("Reworded nearby. #12 is\nopen.\n")
    host.issue(12, "Another title", "closed", labels=["new"])
    held = verify(workspace, propose=True)
    assert not held.proposed and "was rejected" in held.stale[0].note
    host.issue(12, "Add export")
    verify(workspace, propose=True)
    host.issue(12, "Add export", "closed")
    assert len(verify(workspace, propose=True).proposed) == 1


@pytest.mark.parametrize("what", ["reopened", "edited", "ignored", "deleted"])
def test_a_repair_that_was_overtaken_is_withdrawn(project, page, host, what):
    workspace = project("#12 is open.\n")
    item = proposed(workspace)
    {
        "reopened": lambda: host.issue(12, "Add export"),
        "edited": lambda: page.write_text("Exports work.\n"),
        "ignored": lambda: page.write_text("<!-- agentx-ignore -->\n#12 is open.\n"),
        "deleted": page.unlink,
    }[what]()
    assert not verify(workspace).withdrawn and waiting(workspace)
    assert verify(workspace, propose=True).withdrawn == (item.id,)
    assert not waiting(workspace) and "Withdrawn" in waiting(workspace, everything=True)[0].reason
    with pytest.raises(AlreadyDecided, match="withdrawn"):
        approve(workspace, item)


def test_a_failed_read_or_a_run_on_other_pages_withdraws_nothing(project, host):
    workspace = project({"a.md": "#12 is open.\n", "b.md": "B."})
    item = proposed(workspace)
    verify(workspace, propose=True, paths=["docs/b.md"])
    host.fail()
    verify(workspace, propose=True)
    assert waiting(workspace) == [item]


def test_a_second_stale_statement_on_the_line_replaces_the_repair(project, host):
    workspace = project("#12 is open. #13 is open.\n")
    first = proposed(workspace)
    host.issue(13, "Add import", "closed")
    second = proposed(workspace)
    assert (first.text, second.text) == ("#12 is closed. #13 is open.", "#12 is closed. #13 is closed.")


@pytest.mark.parametrize("dies_in", ["splice", "_digest", "_finish"])
def test_a_killed_approval_is_completed_by_a_rerun(project, page, dies_in):
    workspace = project("#12 is open.\n\n#12 is open.\n")
    verify(workspace, propose=True)
    item = waiting(workspace)[0]

    def until_killed():
        setattr(review, dies_in, lambda *_: os.kill(os.getpid(), 9))
        approve(workspace, item)

    assert status_of(start_child(until_killed)) == -9
    approve(workspace, item)
    assert page.read_text() == "#12 is closed.\n\n#12 is open.\n"
    assert len(versions_of(open_wiki(workspace), "", "a.md")) == len(waiting(workspace)) == 1


def test_a_damaged_repair_is_named_and_left_alone(project):
    workspace = project("#12 is open.\n")
    file = folder_of(open_wiki(workspace)) / f"{proposed(workspace).id}.json"
    file.write_text("{")
    assert "is damaged" in verify(workspace, propose=True).warnings[0]
    assert file.read_text() == "{" and len(waiting(workspace)) == 1


def test_in_an_agentx_folder_a_copy_from_a_peer_is_not_repaired(agentx_folder, host):
    (agentx_folder / "agentx.json").write_text(json.dumps(live(host)))
    agents = agentx_folder / ".agentx/wiki/agents"
    for agent in ("ops-agent", "support-agent"):
        (agents / agent / "graph/x.md").write_text(f"---\ntitle: X\nowner: {agent}\n---\n\n#12 is open.")
    (agents / "support-agent/_synced.json").write_text("{}")
    workspace, before = open_workspace(agentx_folder), sorted(agents.parent.rglob("*"))
    report = verify(workspace, propose=True, private=True, paths=list(agents.glob("*/graph/x.md")))
    assert "read-only copy" in report.stale[1].note and sorted(agents.parent.rglob("*")) == before
    [item] = waiting(workspace)
    assert (approve(workspace, item), item.agent) == ("Repaired @ops-agent/x.md:6.", "ops-agent")


def test_a_line_that_a_query_met_is_repaired_though_only_the_question_named_its_repository(make_workspace):
    with FakeGitHub("example-org/app", "example-org/tools") as host:
        host.issue(12, "Add export", "closed")
        workspace = make_workspace({"a.md": "# Invoice export\n\nThe export bug #12 is open.\n"}, live(host))
        assert not verify(workspace, propose=True).stale
        assert ask(workspace, "Is the invoice export bug in example-org/app fixed?").stale
        item = proposed(workspace)
    assert "A query met this line" in item.evidence[-1]
    assert approve(workspace, item) == "Repaired a.md:3."


def test_against_a_real_gitea(make_workspace, tmp_path, page):
    (tmp_path / "gitea").mkdir()
    with Gitea(tmp_path / "gitea") as gitea:
        repo = gitea.repository("app", private=True)
        number, pull = gitea.issue(repo, "Add export"), gitea.pull_request(repo, "Fix it", "fix")
        text = f"# Export\r\n\r\nThe export bug #{number} is still open.\r\n#{pull} is open.\r\n"
        config = {"wiki": {"query": {"live": {"sources": [gitea.source(repo, tokenEnv="READ_TOKEN")]}}}}
        workspace = make_workspace({"a.md": text}, config, {"READ_TOKEN": gitea.token})
        fresh = verify(workspace, propose=True)
        assert (fresh.counts.fresh, fresh.requests, fresh.proposed) == (2, 2, ())

        gitea.call("PATCH", f"/repos/{repo}/issues/{number}", state="closed")
        item = proposed(workspace)
        assert item.evidence[0].endswith(f"{gitea.url}/{repo}/issues/{number}")
        approve(workspace, item)
        assert page.read_bytes() == text.replace("is still open", "is closed").encode()
        again = verify(workspace, propose=True)
        assert (again.counts.fresh, again.stale, again.proposed, waiting(workspace)) == (2, (), (), [])
