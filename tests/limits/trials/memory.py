import re

from agentx_core.absorb import placing
from agentx_core.capture.origin import MAX_AGENT_BYTES
from agentx_core.facts import screening, storing
from agentx_core.knowledge import drafting, folder, inbox
from agentx_core.memory import note_drafts
from agentx_core.memory.places import MAX_AGENT_CHARS
from tests.limits.inputs import grow, padded, prose
from tests.limits.table import trial
from tests.support.team_repos import row

FACT = {"subject": "quay", "attribute": "state", "value": "shut", "source": "owner said"}


def set_fact(**changes):
    return ("wiki", "facts", "set", *(f"--{key}={value}" for key, value in (FACT | changes).items()))


@trial("An agent's id", MAX_AGENT_BYTES, MAX_AGENT_CHARS)
def agent_id(project):
    project.write("a.txt", prose(100))
    for command, limit in (
        (("ingest", "a.txt"), MAX_AGENT_BYTES),
        (("memory", "add", "quay", "It is shut."), MAX_AGENT_CHARS),
    ):
        project.ok(*command, "--agent", "a" * limit)
        project.refuses(*command, "--agent", "a" * (limit + 1), saying=f"at most {limit} ")


@trial("A note", note_drafts.MAX_BODY_CHARS, note_drafts.MAX_NAME_CHARS, note_drafts.MAX_LINE_CHARS)
def note(project):
    body, name = prose(note_drafts.MAX_BODY_CHARS), prose(note_drafts.MAX_NAME_CHARS)
    description = prose(note_drafts.MAX_LINE_CHARS)
    project.ok("memory", "add", name, body, "--description", description)
    for past, limit in (
        ((name, f"{body}."), len(body)),
        ((name, "More.", "--append"), len(body)),
        ((f"{name}.", "Shut."), len(name)),
        ((name, "Shut.", "--description", f"{description}."), len(description)),
    ):
        project.refuses("memory", "add", *past, saying=f"limit of {limit:,} characters. Shorten it.")
    assert "Shorten it." in project.tool_refusal("remember", name=name, body=f"{body}.")
    grow(project.write("far.txt", ""))
    project.refuses("memory", "add", name, "--file", "far.txt", saying="over the limit")
    assert body in project.ok("memory", "show", name)


@trial("A page that an agent proposes", placing._MAX_TEXT_CHARS)
def proposed_page(project):
    limit = placing._MAX_TEXT_CHARS
    project.write("a.txt", prose(100))
    project.ok("ingest", "a.txt")
    id = re.search(r"id: (.+)", next(project.root.rglob("raw/entries/*.md")).read_text())[1]
    page = {"entries": [id], "title": "Quay"}
    assert f"{limit:,} characters" in project.tool_refusal("propose_page", **page, content=prose(limit + 1))
    project.tool("propose_page", **page, content=prose(limit))


@trial("A checked fact", *(screening._MOST_CHARS[key] for key in ("subject", "attribute", "source", "value")))
def checked_fact(project):
    at = {key: prose(screening._MOST_CHARS[key]) for key in FACT}
    project.ok(*set_fact(**at))
    for key, text in at.items():
        project.refuses(*set_fact(**{key: f"{text}."}), saying=f"the limit is {len(text):,}. Shorten it")
    assert "Shorten it" in project.tool_refusal("record_fact", **FACT | {"value": "a" * 5_000_000})


@trial("The file of checked facts", storing._MAX_BYTES, lowered={storing: {"_MAX_BYTES": 100_000}})
def fact_ledger(project):
    limit = storing._MAX_BYTES
    project.ok(*set_fact())
    (file,) = project.root.rglob("_facts.json")
    file.write_text(padded(file.read_text(), limit))
    assert "shut" in project.ok("wiki", "facts", "list")
    file.write_text(padded(file.read_text(), limit + 1))
    project.refuses(*set_fact(subject="crane"), saying=f"is over {limit:,} bytes")
    grow(file)
    project.refuses("wiki", "facts", "list", saying=f"is over {limit:,} bytes")


@trial("A fact of the team's knowledge", drafting.MOST_CHARS, drafting.MOST_ENTITIES)
def knowledge_fact(project):
    text, about = prose(drafting.MOST_CHARS), [f"--about=app:a{n}" for n in range(drafting.MOST_ENTITIES)]
    project.ok("knowledge", "add", text, *about)
    for past in (f"{text}.", text * 5000):
        project.refuses("knowledge", "add", past, *about, saying=f"limit of {len(text):,} characters")
    project.refuses(
        "knowledge", "add", "Shut.", *about, "--about=app:b", saying=f"most {len(about)} entities"
    )


@trial("A file of the team's knowledge", folder._MOST_BYTES, lowered={folder: {"_MOST_BYTES": 100_000}})
def knowledge_file(project):
    limit, name = folder._MOST_BYTES, ".agentx/knowledge/facts.toml"
    project.write(name, padded(row("The quay is shut.") + "#", limit))
    assert "quay is shut" in project.ok("knowledge", "search", "quay")
    file = project.write(name, padded(row("The quay is shut.") + "#", limit + 1))
    project.refuses("knowledge", "add", "It rains.", "--about=app:quay", saying=f"limit of {limit:,} bytes")
    grow(file)
    for command in (("search", "quay"), ("add", "It rains.", "--about=app:quay")):
        project.refuses("knowledge", *command, saying=f"limit of {limit:,} bytes")


@trial("Proposed facts that wait for review", inbox.MOST_WAITING, lowered={inbox: {"MOST_WAITING": 5}})
def waiting_facts(project):
    rows = (
        row(f"Berth {n} is free.", f"host:b{n}", 'status = "pending"') for n in range(inbox.MOST_WAITING - 1)
    )
    project.write(f".agentx/knowledge/{folder.INBOX}", "".join(rows))
    project.tool("propose_fact", text="The quay is shut on Sundays.", about=["app:quay"])
    said = project.tool_refusal("propose_fact", text="The crane is painted red.", about=["app:crane"])
    assert "which is the limit. Have a person review some" in said
