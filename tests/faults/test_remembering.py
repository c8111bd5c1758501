"""What is learned twice, wrongly or not at all."""

import json

import pytest

from agentx_core.context.echo import CLOSING, OPENING
from agentx_core.errors import AgentxError
from agentx_core.proposals.store import propose
from agentx_models.proposals import Article, Evidence
from tests.support.absorbing import absorb, decide, given, page
from tests.support.context_data import add_fact, add_memory, ago
from tests.support.model_server import ModelServer, cut_off, rate_limited
from tests.support.remembering import every_line, rows_of, wiki_in

FACT = "Builds run on pool-b"


def write_chats(folder, turns):
    folder.mkdir(exist_ok=True)
    for number, (user, reply) in enumerate(turns):
        said = [{"role": "user", "content": user}, {"role": "assistant", "content": reply}]
        # What comes from a public channel would wait for review, and the rest be kept at once.
        channel = "webchat" if number % 2 else "cli"
        chat = {"channel": channel, "session_id": f"{folder.name}-{number}", "agent": "ops", "messages": said}
        (folder / f"{number}.json").write_text(json.dumps(chat))
    return folder


def credulous(request):
    """A model that finds the fact in everything that it is shown."""
    asked = given(request)
    if "entries" in asked:
        return {
            "pages": [page("Builds", f"{FACT}.", [each["number"] for each in asked["entries"]])],
            "nothing_more": [],
        }
    if "exchanges" in asked:
        found = {"content": FACT, "quote": FACT, "category": "fact", "keywords": []}
        return {"facts": [{"exchange": each["number"], **found} for each in asked["exchanges"]]}
    found = {"quote": FACT, "text": FACT, "about": ["host:pool-b"], "kind": "note"}
    return {"facts": [{"turn": each["number"], **found} for each in asked["turns"]]}


def test_thirty_transcripts_that_repeat_a_recalled_fact_teach_nothing(make_workspace, cli, tmp_path):
    with ModelServer(credulous) as model:
        root = make_workspace(config={"llm": model.config("openai")}).root
        add_fact(root, "Builds", "run on", "pool-b", age=1, volatility="deploy")
        add_memory(root, "m1", FACT, age=1, expiresAt=ago(-1))
        cli("knowledge", "add", FACT, "--about", "host:pool-b", cwd=root)
        files = [
            root / ".agentx" / name
            for name in ("wiki/_facts.json", "memory/ops.jsonl", "knowledge/facts.toml")
        ]
        before = [file.read_bytes() for file in files]
        reply = f"Hello to you too, and good morning! As I recall from before: {FACT}."
        chats = write_chats(tmp_path / "chats", [(f"{OPENING}\n- {FACT}\n{CLOSING}\nHello!", reply)] * 30)

        assert json.loads(cli("ingest", chats, "--json", cwd=root).stdout)["sessions"] == 30
        for command in ("memory facts extract", "knowledge suggest", "knowledge capture"):
            assert cli(*command.split(), cwd=root).returncode == 0
        assert not any(report.failed for report in absorb(root).values())

    assert model.requests and json.loads(cli("approvals", "list", "--json", cwd=root).stdout) == []
    assert [file.read_bytes() for file in files] == before
    assert not list(root.glob(".agentx/wiki/agents/*/graph/*/*.md"))


def test_a_second_fact_about_the_same_thing_retires_nothing(make_workspace, cli, tmp_path):
    said = ["The ledger runs on db-02.", "The ledger backs up to db-07."]
    with ModelServer(every_line) as model:
        root = make_workspace(config={"llm": model.config("openai")}).root
        for number, text in enumerate(said):
            cli("ingest", write_chats(tmp_path / f"day{number}", [(text, "Noted.")]), cwd=root)
            cli("memory", "facts", "extract", cwd=root)
            cli("knowledge", "add", text, "--about", "app:ledger", cwd=root)
    recalled = cli("context", "--agent", "ops", "What about the ledger?", cwd=root).stdout
    assert "db-02" in recalled and "db-07" in recalled
    assert set(said) <= {row["content"] for row in rows_of(wiki_in(root), "ops")}
    assert all(text in cli("knowledge", "search", "ledger", cwd=root).stdout for text in said)


def test_of_three_ingested_notes_the_one_that_the_model_fails_is_told_and_taken_again(
    make_workspace, cli, tmp_path
):
    def scribe(request):
        [entry] = given(request)["entries"]
        return {"pages": [page(entry["text"].split()[0], entry["text"])], "nothing_more": []}

    def run():
        result = cli("wiki", "absorb", "--batch", "1", "--json", cwd=root)
        [report] = json.loads(result.stdout)
        return result.returncode, report["absorbed"], report["failed"]

    faults = iter([rate_limited()])
    with ModelServer(
        lambda each: next(faults, cut_off()) if "Beta" in str(given(each)["entries"]) else scribe(each)
    ) as model:
        root = make_workspace(config={"llm": model.config("openai")}).root
        for name in ("Alpha", "Beta", "Gamma"):
            (tmp_path / f"{name}.md").write_text(f"{name} is the name of a crane on the north quay.")
        cli("ingest", *sorted(tmp_path.glob("*.md")), "--agent", "ops", cwd=root)
        assert run() == (1, 2, 1)
        model.script, model.requests = scribe, []
        assert run() == (0, 1, 0)
    assert [given(each)["entries"][0]["text"][:4] for each in model.requests] == ["Beta"]


@pytest.mark.parametrize("force", [False, True])
def test_no_approval_rewrites_a_header_that_does_not_parse(agentx_folder, force):
    path = "patterns/name-the-currency.md"
    article = Article(path=path, title="Name the Currency", content="Name it.")
    propose(wiki_in(agentx_folder), article, Evidence(agents=("ops_agent",)))
    file = agentx_folder / ".agentx/wiki" / path
    file.write_bytes(unclosed := file.read_bytes().replace(b"\n---\n", b"\n"))
    with pytest.raises(AgentxError):
        decide(agentx_folder, "approve", force=force)
    assert file.read_bytes() == unclosed
