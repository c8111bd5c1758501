import json
from html import escape, unescape

import pytest

from agentx_core.verify.single_line import waiting_repairs
from agentx_core.wiki.folder import open_wiki
from agentx_core.workspace import open_workspace
from tests.support.asking import claim, live, script
from tests.support.console import HOSTILE, PREFECT_UI, assert_inert, elements, text_of
from tests.support.daemon import server_sent
from tests.support.entity_facts import row, write
from tests.support.fact_ledgers import record
from tests.support.fake_fleet import FakeDaemon
from tests.support.fake_github import FakeGitHub
from tests.support.fake_gitlab import FakeGitLab
from tests.support.fixed_answers import NESTED_CODE, override_answer
from tests.support.model_server import ModelServer
from tests.support.stale_wiki import PAGE, QUESTION, STALE, stale_wiki

BACKUPS = {"backups.md": "# Backups\n\nBackups are kept for 35 days.\n"}


@pytest.fixture
def host():
    with FakeGitLab() as tracker:
        yield tracker


def ask(client, question, **fields):
    return client.submit("/console/ask", question=question, **fields)


def fix(client, answer):
    return client.submit("/console/ask/fix", answer=answer.url.params["answer"], stale="0")


def cited(client, answer):
    """The pages that the answer's citations open."""
    return [client.get(each["href"]) for each in elements(answer, "a") if each.get("class") == "cite"]


def test_an_answer_sets_live_facts_apart_with_an_environment_table(make_workspace, console, host):
    answer = ask(console(stale_wiki(make_workspace, host)), QUESTION)

    text = text_of(answer)
    assert "Quoted, with no model" in text and "Read live at the source" in text
    assert "production Deployed" in text and "staging Not deployed" in text
    assert f"The page says{STALE}" in text
    assert any(each["href"].endswith("/merge_requests/7") for each in elements(answer, "a"))


def test_a_script_gets_the_steps_and_then_the_address(make_workspace, console):
    client = console(make_workspace(BACKUPS))
    headers = {"Accept": "text/event-stream", "X-CSRF-Token": client.csrf}

    reply = client.post("/console/ask", data={"question": "How long are backups kept?"}, headers=headers)

    events = list(server_sent(reply))
    assert events[0] == ("progress", {"step": "Searching the pages"}) and events[-1][0] == "answer"
    assert "35 days" in text_of(client.get(reply.headers["content-location"]))
    assert "empty" in client.post("/console/ask", data={"question": " "}, headers=headers).json()["error"]


def test_a_refused_question_is_not_lost_and_a_link_asks_nothing(make_workspace, console):
    client = console(make_workspace(BACKUPS))
    refused = ask(client, "why " * 600)
    assert (
        refused.status_code == 400 and "limit is 2,000" in text_of(refused) and "why " * 600 in refused.text
    )
    assert client.post("/console/ask", data={"question": "Backups?"}).status_code == 403
    assert "Nothing has been asked yet" in text_of(client.get("/console/ask?q=Backups"))
    assert "no longer kept" in text_of(client.get("/console/ask?answer=old"))
    assert "No page fits" in text_of(ask(client, "Who feeds the zebra?"))


def test_a_recorded_run_is_linked(make_workspace, console, monkeypatch):
    monkeypatch.setattr("flows.query.flow_run_id", lambda: "1234")
    answer = ask(console(make_workspace(BACKUPS)), "How long are backups kept?")
    assert f"{PREFECT_UI}/runs/flow-run/1234" in [each["href"] for each in elements(answer, "a")]


def test_asking_as_an_agent_has_its_rights_and_its_notes(agentx_folder, console):
    client = console(open_workspace(agentx_folder))
    options = [each["value"] for each in elements(client.get("/console/ask"), "option")]
    assert options == ["", "ops-agent", "support-agent"]
    for agent in options:
        reply = ask(client, "What is the Cloudmere price ceiling?", agent=agent)
        assert ("cloudmere-price-ceiling.md" in reply.text) == (agent != "support-agent")
        assert all('id="cited"' in page.text for page in cited(client, reply))

    pages = cited(client, ask(client, "Which bucket keeps the nightly database dumps?", agent="ops-agent"))

    assert any("A note of ops-agent" in text_of(page) and '<mark id="cited">' in page.text for page in pages)


def test_a_team_fact_opens_at_its_lines(make_workspace, console):
    workspace = make_workspace(BACKUPS)
    write(workspace, "team/ana.toml", row("The orders logs are in /var/orders."))
    client = console(workspace)
    [page] = cited(client, ask(client, "Where are the orders logs?"))
    assert "<mark>text = 'The orders logs are in /var/orders.'</mark>" in unescape(page.text)


def test_a_checked_fact_has_its_provenance_and_opens_at_its_lines(make_workspace, console):
    workspace = make_workspace(BACKUPS)
    record(open_wiki(workspace), "orders api · rate limit: 600 a minute", source=HOSTILE)
    client = console(workspace)

    answer = ask(client, "What is the orders api rate limit?")

    [page] = cited(client, answer)
    for reply in (answer, page):
        assert f"by ops; source: {HOSTILE}" in text_of(reply)
        assert_inert(reply)
    assert '"value": "600 a minute",</mark>' in unescape(page.text)


@pytest.mark.parametrize("indent", [2, None])
def test_the_ledger_shows_no_secret(make_workspace, console, indent):
    workspace = make_workspace(BACKUPS)
    facts = [
        {"id": "f-1", "subject": "db", "attribute": "password", "value": "hunter2-x9Qz"},
        {"id": "f-2", "subject": "db", "attribute": "port", "value": "5432"},
    ]
    (open_wiki(workspace).make_home() / "_facts.json").write_text(json.dumps({"facts": facts}, indent=indent))
    client = console(workspace)
    for id in ("f-1", "f-2"):
        reply = client.get("/console/wiki/fact", params={"id": id})
        assert reply.status_code == 200 and "hunter2" not in reply.text


def test_a_failed_read_is_told(make_workspace, console, host):
    client = console(stale_wiki(make_workspace, host))
    host.fail(status=403)
    text = text_of(ask(client, QUESTION))
    assert "Could not check" in text and "Unverified" in text and "Partial" in text
    asked = len(host.asked())
    assert "Unverified" in text_of(ask(client, QUESTION, offline="on")) and len(host.asked()) == asked


def test_the_fix_is_proposed_once_and_follows_a_moved_line(make_workspace, console, host):
    workspace = stale_wiki(make_workspace, host, {"other.md": "# Other\n\n!7 is still open.\n"})
    client, file = console(workspace), workspace.root / "docs/billing/export.md"
    answer = ask(client, "What are the known problems of the invoice export?")
    file.write_text(moved := PAGE.replace("## Known", "More.\n\n## Known"))
    form = {"answer": answer.url.params["answer"], "stale": "0"}
    assert client.post("/console/ask/fix", data=form).status_code == 403

    first, second = fix(client, answer), fix(client, answer)

    [[repair]] = waiting_repairs(open_wiki(workspace)).values()
    assert first.url == second.url and first.url.params["id"] == repair.id and repair.line == 14
    assert file.read_text() == moved
    assert "Line 14 is out of date." in text_of(client.get("/console/wiki/page?path=billing/export.md"))
    assert "1 repair waiting" in text_of(client.get("/console/wiki?folder=billing"))


def test_a_fix_that_cannot_be_proposed_says_why(make_workspace, console, host):
    workspace = stale_wiki(make_workspace, host)
    client = console(workspace)
    answer = ask(client, QUESTION)
    host.fail(status=403)
    assert "could not be checked again" in text_of(fix(client, answer))
    host.recover()
    (workspace.root / "docs/billing/export.md").write_text(PAGE.replace(STALE, "None."))
    assert "nothing to repair" in text_of(fix(client, answer))
    assert not waiting_repairs(open_wiki(workspace))


def test_a_fact_that_its_source_contradicts_leads_to_a_question(make_workspace, console, host):
    workspace = make_workspace(BACKUPS, live(host))
    host.issue(12, "Add export", "closed")
    record(open_wiki(workspace), "billing upgrade · status: blocked by #12")
    client = console(workspace)
    answer = ask(client, "What is the status of the billing upgrade?")
    assert "The fact says" in text_of(answer)
    assert fix(client, answer).url.path == "/console/approvals/item"


def test_the_fleet_is_a_table(make_workspace, console):
    with FakeDaemon() as fleet:
        answer = ask(console(make_workspace(BACKUPS, live(fleet))), "Which version does the fleet run?")
    assert "harbor-1 1.4.0" in text_of(answer)


def test_hostile_text_stays_text(make_workspace, console):
    name, sentence = HOSTILE.replace("/", ""), f"The zebra export uses `{HOSTILE}`."
    page = f"# Zebra `{HOSTILE}`\n\n{sentence}\n\n#12 is still open `{HOSTILE}`.\n"
    replies = script(claim(sentence, f"{name}.md:3-3", sentence), gaps=[HOSTILE])
    with FakeGitHub() as host, ModelServer(replies) as model:
        host.issue(12, HOSTILE, "closed", labels=[HOSTILE])
        host.merge_request(7, HOSTILE, "merged")
        host.deploy(name, ref=HOSTILE)
        config = {**live(host), "llm": model.config("openai")}
        client = console(make_workspace({f"{name}.md": page}, config, model.env("openai")))
        answer = ask(
            client, f"Is PR 7 for the zebra export deployed, and is #12 open? {HOSTILE}", agent=HOSTILE
        )

    assert "Written by a model" in text_of(answer) and f"Not answered {HOSTILE}" in text_of(answer)
    for reply in (answer, client.get("/console/ask"), *cited(client, answer)):
        assert_inert(reply)
        assert reply.status_code == 200 and HOSTILE in text_of(reply)


def test_code_in_a_claim_is_set_as_code_and_stays_text(make_workspace, console):
    workspace = make_workspace({"backups.md": "# Backups\n\nBackups are kept in `<b>dumps</b>`.\n"})

    answer = ask(console(workspace), "Where are backups kept?")

    assert "kept in <code>&lt;b&gt;dumps&lt;/b&gt;</code>." in answer.text


@pytest.mark.parametrize("match", ["strong", "weak"])
def test_claim_is_rendered_as_markdown_with_its_match(make_workspace, console, monkeypatch, match):
    override_answer(monkeypatch, match)
    response = ask(console(make_workspace(BACKUPS)), "How long are backups kept?")

    assert f"<code>{escape(NESTED_CODE)}</code>" in response.text
    assert "<th>Plan</th><th>Days</th>" in response.text and '<ol start="3">' in response.text
    assert "images.invalid" not in response.text and "[live]" in response.text
    assert_inert(response)
    assert f"{match.title()} match" in text_of(response)
    assert ("only the closest passages" in text_of(response)) == (match == "weak")
