import json

import pytest

from agentx_core.knowledge.adding import propose_fact
from agentx_core.knowledge.curating import retire_fact
from agentx_core.knowledge.folder import knowledge_dir
from agentx_core.knowledge.seed import SEED_FILE
from agentx_core.review.deciding import decision_by
from agentx_core.search.index import SearchIndex
from agentx_core.wiki.browse import PageNotFound, read_page
from agentx_core.wiki.folder import open_wiki
from agentx_core.workspace import open_workspace
from agentx_models.pages import Viewer
from tests.support.asking import ask, claim, live, script
from tests.support.entity_facts import add, row, write
from tests.support.fake_github import FakeGitHub
from tests.support.model_server import ModelServer

PAGES = {"backups.md": "# Backups\n\nBackups are kept for 35 days.\n"}
LOGS = "Where are the orders logs?"


def on_its_lines(workspace, citation):
    name = citation.path.removeprefix("@knowledge/")
    file = SEED_FILE if name == "seed.toml" else knowledge_dir(workspace) / name
    lines = file.read_text().split("\n")[citation.line_start - 1 : citation.line_end]
    read = read_page(open_wiki(workspace), citation.place, Viewer(agent="ops"))
    return citation.quote in "\n".join(lines) and [line.text for line in read.lines] == lines


def test_facts_are_cited_beside_pages_at_their_true_lines(make_workspace):
    workspace = make_workspace(PAGES)
    write(workspace, "team/ana.toml", row("Backups are kept in the cold bucket.", "service:backups"))
    fact = add(workspace, "Backups are kept encrypted.", "service:backups").fact

    answer = ask(workspace, "How are backups kept?")

    cited = {citation.path: citation for citation in answer.citations}
    assert set(cited) == {"backups.md", "@knowledge/facts.toml", "@knowledge/team/ana.toml"}
    assert all(on_its_lines(workspace, each) for each in cited.values() if each.knowledge)
    assert cited["@knowledge/facts.toml"].knowledge.id == fact.id
    assert cited["@knowledge/team/ana.toml"].knowledge.lane == "ana"


@pytest.mark.parametrize(
    ("written", "said"),
    [
        (r'"The orders logs are in C:\\logs, \"hot\" \u00e9."', 'The orders logs are in C:\\logs, "hot" é.'),
        (r"'The orders logs are in C:\new.'", r"The orders logs are in C:\new."),
        ('"""\nThe orders logs\nare in <br> **x**."""', "The orders logs are in <br> **x**."),
        ('"> 3 logs are in /var."', "orders: > 3 logs are in /var."),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_any_toml_string_is_quoted_as_stored_and_said_as_meant(make_workspace, written, said, ending):
    workspace = make_workspace(PAGES)
    filler = "".join(row(f"Machine {number} hums.", f"host:m{number}") for number in range(3))
    text = f"# Ours\n{filler}[[fact]]\ntext = {written} # why\nabout = ['app:orders']\n"
    write(workspace, "facts.toml", text.replace("\n", ending))

    [stated] = ask(workspace, LOGS).claims

    assert stated.text == said and on_its_lines(workspace, stated.citations[0])


def test_a_fact_is_followed_when_it_moves_changes_and_is_retired(make_workspace):
    workspace = make_workspace(PAGES)
    fact = row("The orders logs are on port 7001.", "app:orders")
    write(workspace, "facts.toml", fact)
    assert ask(workspace, LOGS).citations[0].line_start == 3

    write(workspace, "facts.toml", "# A comment.\n" * 2000 + fact.replace("7001", "7002"))
    [citation] = ask(workspace, LOGS).citations
    assert (citation.line_start, citation.quote) == (2003, "The orders logs are on port 7002.")

    retire_fact(workspace, citation.knowledge.id, decision_by(workspace, "kim"))
    propose_fact(workspace, "The orders logs are on tape.", ["app:orders"], "note", author="a", source="mcp")
    answer = ask(workspace, LOGS)
    assert (answer.claims, answer.candidates) == ((), ())
    for name in ("inbox.toml", "state.toml", "../knowledge/inbox.toml"):
        with pytest.raises(PageNotFound):
            read_page(open_wiki(workspace), f"@knowledge/{name}", Viewer())


def test_an_observed_fact_says_so_and_needs_the_whole_question(make_workspace):
    workspace = make_workspace()
    write(workspace, "observed.toml", row("After build, deploy usually runs next.", "tool:deploy"))

    assert (
        "runs next. (observed) [@knowledge/observed.toml:3-3]"
        in ask(workspace, "What comes after build?").answer
    )
    assert ask(workspace, "Who approves a deploy?").status == "no-catalog"


def test_a_fact_that_names_an_issue_is_checked_at_the_source(make_workspace):
    with FakeGitHub("harbor/billing") as host:
        host.issue(42, "Export timeout", "closed")
        workspace = make_workspace(PAGES, live(host))
        write(
            workspace,
            "facts.toml",
            row("The export timeout is issue #42, which is still open.", "app:export"),
        )
        answer = ask(workspace, "Is the export timeout fixed?")
        unchecked = ask(workspace, "Is the export timeout fixed?", live=False)

    assert [(item.path, item.line) for item in answer.stale] == [("@knowledge/facts.toml", 3)]
    assert "is closed" in answer.answer and "still open" not in answer.answer
    assert unchecked.claims[0].unverified


@pytest.mark.parametrize("deep", [False, True])
def test_a_models_claims_on_facts_are_proved_like_any(make_workspace, deep):
    logs, port = "The orders logs are in /var/log/orders.", "The orders logs ship on port 514."
    replies = script(
        claim(logs, "@knowledge/facts.toml:3-3", logs),
        claim(port, "@knowledge/facts.toml:7-7", port),
        claim("The orders logs are on tape.", "@knowledge/facts.toml:11-11", "The orders logs are on tape."),
        pick=(1, 2),
    )
    parts = {"assumptions": [], "questions": [LOGS]}
    with ModelServer(lambda request: parts if request.schema_name == "Parts" else replies(request)) as server:
        workspace = make_workspace(PAGES, {"llm": server.config("openai")})
        retired = row("The orders logs are on tape.", "app:orders", status="retired")
        write(workspace, "facts.toml", row(logs, "app:orders") + row(port, "app:orders") + retired)
        answer = ask(workspace, LOGS, deep=deep)

    assert (answer.mode, [each.text for each in answer.claims]) == ("model", [logs, port])
    assert answer.trace.dropped and not any("tape" in request.user for request in server.requests)


def test_secrets_in_a_hand_edited_fact_are_masked(make_workspace):
    workspace = make_workspace(PAGES)
    text = row("The orders logs are at postgres://app:made-up-pw9@db.example/x today.", "app:orders")
    write(
        workspace,
        "facts.toml",
        text + '[[fact]]\nabout = "app:orders"\ntext = "logs password=\\"made-up-pw8\\""\n',
    )

    answer = ask(workspace, LOGS)
    read = read_page(open_wiki(workspace), "@knowledge/facts.toml", Viewer())

    assert "[secret]" in answer.answer and on_its_lines_loosely(workspace, answer)
    assert "made-up-pw" not in answer.model_dump_json() + read.model_dump_json()


def on_its_lines_loosely(workspace, answer):
    lines = (knowledge_dir(workspace) / "facts.toml").read_text().split("\n")
    return all(citation.quote in lines[citation.line_start - 1] for citation in answer.citations)


def test_a_damaged_file_is_a_warning_and_the_pages_still_answer(make_workspace):
    workspace = make_workspace(PAGES)
    write(workspace, "facts.toml", "[[fact]]\ntext = oops\n")

    answer = ask(workspace, "How long are backups kept?")

    assert "35 days" in answer.answer and "facts.toml, line 2" in answer.warnings[0]


def test_facts_belong_to_the_own_wiki_and_change_no_search_of_pages(make_workspace, cli, tmp_path):
    (tmp_path / "other").mkdir()
    workspace = make_workspace(PAGES, {"wiki": {"corpora": {"other": str(tmp_path / "other")}}})
    commands = [
        ("wiki", "search", "backups", "--json"),
        ("wiki", "tree", "--json"),
        ("wiki", "index", "--json"),
    ]
    cli("wiki", "index", cwd=workspace.root)
    before = [cli(*command, cwd=workspace.root).stdout for command in commands]
    add(workspace, "The orders logs are beside the backups.", "app:orders")
    assert ask(workspace, LOGS).claims and not ask(workspace, LOGS, own_only=True).claims

    assert [cli(*command, cwd=workspace.root).stdout for command in commands] == before
    assert SearchIndex(open_wiki(workspace)).count(open_wiki(workspace).scope(Viewer())) == 1
    read = ("wiki", "read", "@knowledge/facts.toml", "--json")
    assert json.loads(cli(*read, "--dir", "docs", cwd=workspace.root).stdout)["lines"]
    assert cli(*read, "--corpus", "other", cwd=workspace.root).returncode == 1
    assert not open_wiki(workspace, tmp_path / "other").shows_facts(Viewer())
    assert open_wiki(workspace).find("@knowledge/facts.toml", Viewer(is_peer=True)) is None


def test_an_empty_wiki_says_so_and_still_answers_about_the_product(make_workspace):
    workspace = make_workspace()

    assert ask(workspace, "How do we deploy?").status == "no-catalog"
    answer = ask(workspace, "How do I connect Claude Code?")
    assert "`agentx connect claude-code`" in answer.answer and "(built in)" in answer.answer
    assert "holds no page" in answer.warnings[0] and on_its_lines(workspace, answer.citations[0])

    retire_fact(workspace, answer.citations[0].knowledge.id, decision_by(workspace, "kim"))
    assert ask(workspace, "How do I connect Claude Code?").status == "no-catalog"
    add(workspace, "The orders logs are in /var/log.", "app:orders")
    assert ask(workspace, "How do we deploy?").status == "no-candidates"


def test_a_folder_with_facts_and_no_pages_can_be_asked(tmp_path):
    (tmp_path / "agentx.json").write_text("{}")
    workspace = open_workspace(tmp_path)
    write(workspace, "team/ana.toml", row("The orders logs are in /var/log."))

    assert ask(workspace, LOGS).citations[0].path == "@knowledge/team/ana.toml"


def test_a_page_of_ones_own_on_the_whole_subject_keeps_a_built_in_fact_out(make_workspace):
    pages = {
        "kg.md": "# Knowledge graph\n\nIt links products.\n",
        "cc.md": "# Claude Code\n\nWe pay for it.\n",
    }
    workspace = make_workspace(pages)
    assert [each.path for each in ask(workspace, "What is a knowledge graph?").citations] == ["kg.md"]
    assert "agentx connect" in ask(workspace, "How do I connect Claude Code?").answer
