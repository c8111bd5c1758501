"""Exchanges, stored facts and a scripted extractor, for the tests of memory."""

import json

from agentx_core.memory.places import facts_path
from agentx_core.text import timestamp
from agentx_core.trust import trust_of
from agentx_core.wiki.folder import own_wiki
from agentx_core.workspace import open_workspace
from agentx_models.entries import Exchange

SECRET = "postgres://app:made-up-pw9@db.example/x"


def wiki_in(root):
    return own_wiki(open_workspace(root))


def turn(id, user="", reply="", *, channel="cli", agent="ops", **more):
    given = {"session": f"s-{id}", "at": timestamp(), **more}
    return Exchange(
        id=str(id), agent=agent, channel=channel, trust=trust_of(channel), user=user, reply=reply, **given
    )


def stored(id, content, *, channel="cli", chat="c", **more):
    source = {"channel": channel, "chatId": chat}
    return {"id": str(id), "content": content, "source": source, "createdAt": timestamp(), **more}


def write_facts(wiki, agent, rows):
    path = facts_path(wiki, agent)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def rows_of(wiki, agent):
    path = facts_path(wiki, agent)
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def found(content, quote=None, category="fact", exchange=1):
    quote = quote or content
    return {"exchange": exchange, "content": content, "quote": quote, "category": category, "keywords": []}


def every_line(request):
    """A model with no judgement: each line that was said is a fact."""
    return {
        "facts": [
            found(line, exchange=each["number"])
            for each in json.loads(request.user)["exchanges"]
            for key in ("user", "reply", "summary")
            for line in each.get(key, "").splitlines()
        ]
    }


def files_holding(root, text):
    return [path for path in root.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
