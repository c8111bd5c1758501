"""Adding and reading facts about named things."""

from agentx_core.knowledge.adding import add_fact, propose_fact
from agentx_core.knowledge.folder import knowledge_dir
from agentx_core.knowledge.store import Knowledge
from agentx_models.review import Decision

ANN, BOB = (Decision(by=name, at="2026-10-01T09:00:00.000Z") for name in ("ann", "bob"))


def add(workspace, text, *about, kind="note", by=ANN):
    return add_fact(workspace, text, about or ["app:orders"], kind, by)


def propose(workspace, text, *about, author="atlas", source="mcp", **more):
    about = about or ["app:orders"]
    return propose_fact(workspace, text, about, "note", author=author, source=source, **more)


def row(text, about="app:orders", **more):
    lines = {"about": about, "text": text, **more}
    return "[[fact]]\n" + "".join(f"{key} = {value!r}\n" for key, value in lines.items()) + "\n"


def write(workspace, name, content):
    path = knowledge_dir(workspace) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def texts(workspace):
    return sorted(fact.text for fact in Knowledge(workspace).facts() if fact.origin != "seed")


def pinned(workspace):
    return [fact.text for fact in Knowledge(workspace).pinned()]
