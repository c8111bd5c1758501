import json
import re

import pytest

from agentx_app.console.visit import url
from agentx_core.capture.entries import write_entry
from agentx_core.knowledge.inbox import waiting
from agentx_core.knowledge.store import Knowledge
from agentx_core.mining.capturing import capture
from agentx_core.team.pushing import push
from agentx_core.wiki.folder import own_wiki
from agentx_models.entries import RawEntry
from tests.support.charted import ODD, add_graph, add_runs
from tests.support.console import HOSTILE, assert_inert, elements, text_of
from tests.support.entity_facts import add, pinned, row, texts, write
from tests.support.model_server import ModelServer
from tests.support.team_repos import Hub, team_texts

HOME, PAGES = "/console/knowledge", {"a.md": "# A\n\nText.\n"}


@pytest.fixture
def workspace(make_workspace):
    return make_workspace(PAGES)


def drawing(reply):
    [found] = [each["data-drawing"] for each in elements(reply, "div") if "data-drawing" in each]
    return json.loads(found)


def test_hostile_text_stays_text_on_every_page(console, workspace):
    fact, client = add_graph(workspace), console(workspace)
    client.submit(f"{HOME}/pin", id=fact.id)
    for address in (
        url("knowledge", select=HOSTILE),
        url("knowledge", around=ODD),
        url("knowledge/facts"),
        url("knowledge/facts", q=HOSTILE),
        url("knowledge/entity", name=ODD),
        url("knowledge/panel", name=ODD),
        url("knowledge/edit", id=fact.id),
        url("knowledge/add", about=HOSTILE),
    ):
        reply = client.get(address)
        assert reply.status_code == 200 and HOSTILE in text_of(reply), address
        assert_inert(reply)
    assert ODD in [node["entity"] for node in drawing(client.get(HOME))["nodes"]]
    for page in ("entity?name", "panel?name", "edit?id", "?around"):
        missing = client.get(f"{HOME}/{page}=team:<script>".replace("/?", "?"))
        assert missing.status_code == 404 and "<script>" in text_of(missing)
        assert_inert(missing)


def test_nothing_changes_without_the_form_token(console, workspace):
    fact, client = add_graph(workspace), console(workspace)
    before, form = texts(workspace), {"id": fact.id, "text": "New.", "about": "app:a", "days": "7"}
    for action in ("save", "retire", "pin", "capture", "suggest", "push", "pull"):
        assert client.post(f"{HOME}/{action}", data=form).status_code == 403
    assert (texts(workspace), pinned(workspace)) == (before, [])


def test_a_fact_is_added_pinned_edited_and_retired(console, workspace):
    client = console(workspace)
    assert "These are the built-in facts" in text_of(client.get(HOME))
    about = "app:orders, host:web-01\r\nteam:Sales, Europe"
    assert "Added k_" in text_of(
        client.submit(f"{HOME}/save", text="It is slow.", about=about, kind="effect")
    )
    [fact] = Knowledge(workspace).own()
    assert fact.about == ("app:orders", "host:web-01", "team:Sales, Europe")
    assert (fact.kind, fact.author) == ("effect", "reviewer")
    assert "These are the built-in facts" not in text_of(client.get(HOME))

    assert client.submit(f"{HOME}/pin", id=fact.id, back="//elsewhere.invalid").url.host == "127.0.0.1"
    client.submit(f"{HOME}/save", id=fact.id, text="It is quick.", about="\n".join(fact.about), kind="effect")
    assert texts(workspace) == pinned(workspace) == ["It is quick."]
    [new] = Knowledge(workspace).pinned()
    client.submit(f"{HOME}/pin", id=new.id, undo="1")
    assert pinned(workspace) == [] and new.about == fact.about
    assert "Retired" in text_of(client.submit(f"{HOME}/retire", id=new.id, reason="Replaced"))
    assert texts(workspace) == [] and "Replaced" in [each.reason for each in Knowledge(workspace).own()]


def test_a_refusal_gives_the_form_back_as_typed(console, workspace):
    client = console(workspace)
    for fields, said in (({"about": " "}, "about nothing"), ({"about": "app:a", "id": "k_0"}, "No fact")):
        reply = client.submit(f"{HOME}/save", text="A long thought.", kind="note", **fields)
        assert reply.status_code == 400 and said in text_of(reply) and "A long thought." in text_of(reply)
    assert texts(workspace) == []


def test_lists_are_paged_and_the_graph_is_bounded(console, workspace):
    rows = (row(f"Fact {n} of many.", ["app:hub", f"host:h{n}"], kind="host") for n in range(320))
    write(workspace, "facts.toml", "".join(rows))
    add(workspace, "The walrus is a note.", "term:walrus")
    client = console(workspace)
    assert [len(drawing(client.get(HOME + size))["nodes"]) for size in ("", "?size=300")] == [60, 300]
    assert client.get(f"{HOME}?size=301").status_code == 400
    for path in ("facts?kind=host", "entity?name=app:hub"):
        pages = [
            re.findall(r"Fact (\d+) of", client.get(f"{HOME}/{path}&page={n}").text) for n in range(1, 8)
        ]
        assert len(pages[0]) == 50 and sorted(int(n) for page in pages for n in page) == list(range(320))
    assert "The walrus is a note." in text_of(client.get(f"{HOME}/facts?q=walrus"))
    assert "No fact fits" in text_of(client.get(f"{HOME}/facts?q=walrus&kind=host"))


def test_capture_takes_its_range_and_suggest_says_what_it_lacks(console, workspace):
    add_runs(workspace, "mail", "ops")
    client = console(workspace)
    reply = client.submit(f"{HOME}/capture", days="7")
    assert "in 7 tasks" in text_of(reply) and capture(workspace).days == 7
    assert [each["value"] for each in elements(reply, "option") if "selected" in each] == ["7"]
    assert "This needs a model" in text_of(reply)
    assert "Suggesting facts needs a model" in text_of(client.submit(f"{HOME}/suggest", days="all"))


def test_suggestions_go_to_the_review_queue(console, make_workspace):
    said = "The orders logs are in /var/log/orders on web-01."
    found = {"turn": 1, "quote": said, "text": said, "about": ["app:orders"], "kind": "location"}
    with ModelServer(lambda request: {"facts": [found]}) as model:
        workspace = make_workspace(PAGES, {"llm": model.config("openai")}, model.env("openai"))
        entry = RawEntry(id="a", date="2026-10-01", agent="ops", source="cli", content=said, trust="operator")
        write_entry(own_wiki(workspace), entry)
        client = console(workspace)
        assert "This needs a model" not in text_of(client.get(f"{HOME}/capture"))
        assert "1 fact sent to Approvals" in text_of(client.submit(f"{HOME}/suggest", days="all"))
    assert [each.text for each in waiting(workspace)] == [said] and texts(workspace) == []


def test_push_and_pull_clear_their_marks_and_leave_their_result(console, tmp_path):
    hub = Hub(tmp_path)
    hub.commit({"README.md": "Team"})
    ours, theirs = hub.member("ana"), hub.member("ben")
    add(ours, "Ours.")
    add(theirs, "Theirs.")
    hub.merge(push(theirs).branch)
    client = console(ours)
    marks = client.get(f"{HOME}/marks").json()
    assert marks["push"] == "1 fact to push" and marks["pull"].startswith("main (")
    client.submit(f"{HOME}/push")
    client.submit(f"{HOME}/pull")
    assert "Ours." in hub.show("contrib/ana:facts/ana.toml") and team_texts(ours) == ["Theirs."]
    assert not any(client.get(f"{HOME}/marks").json().values())
    for path in (HOME, f"{HOME}/team?check=true"):
        assert re.search("Last pushPushed 1 fact.*Last pullPulled 1 fact", text_of(client.get(path)))

    add(ours, "More of ours.")
    hub.bare.rename(tmp_path / "moved")
    assert "Last pullFailed" in text_of(client.submit(f"{HOME}/pull"))
    marks = client.get(f"{HOME}/marks").json()
    assert marks["problem"] and marks["push"] == "1 fact to push"


def test_a_folder_with_no_wiki_and_no_team_has_every_page(console, make_workspace):
    client = console(make_workspace(config={}))
    for path in ("", "/facts?q=orders", "/capture", "/add"):
        assert client.get(HOME + path).status_code == 200
    assert "This needs a model" in text_of(client.get(f"{HOME}/capture"))
    assert "agentx config set knowledge.sync.repo" in text_of(client.get(f"{HOME}/team"))
