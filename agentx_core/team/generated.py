"""The pages about this product in a team's repository, made from the built-in facts."""

import hashlib
import re
from collections.abc import Mapping

from agentx_core.knowledge.seed import seed_pages
from agentx_core.team import okf
from agentx_core.text import timestamp

FOLDER = "agentx"
INDEX = f"{FOLDER}/index.md"

_PRODUCER = "agentx-wiki-seed"
_MARK = re.compile(rf"\A---\n(?:(?!---\n).*\n)*?  by: {_PRODUCER}/".encode())
_TIME = re.compile(rb"(?m)^  at: .*\n")


def generated_pages() -> dict[str, bytes]:
    files, entries = {}, []
    for name, body in sorted(seed_pages().items()):
        title = body.partition("\n")[0].removeprefix("# ")
        version = hashlib.sha256(body.encode()).hexdigest()[:12]
        keys = {
            "type": "Reference",
            "title": title,
            "tags": ["agentx-wiki"],
            "generated": {"by": f"{_PRODUCER}/{version}", "at": timestamp()},
        }
        files[f"{FOLDER}/{name}"] = (okf.header(keys) + body.strip() + "\n").encode()
        entries.append((title, name, ""))
    return files | {INDEX: okf.index_lines("About agentx-wiki", entries).encode()}


def refreshed(
    present: Mapping[str, bytes], wanted: Mapping[str, bytes]
) -> tuple[dict[str, bytes | None], list[str]]:
    """The pages to write or, with None, remove; and those that the team wrote under one of our names."""
    present = {path: data.replace(b"\r\n", b"\n") for path, data in present.items()}
    ours = {path for path, data in present.items() if path == INDEX or _MARK.match(data)}
    kept = sorted(wanted.keys() & (present.keys() - ours))
    changes: dict[str, bytes | None] = dict.fromkeys(ours - wanted.keys())
    for path, data in wanted.items():
        if path not in kept and _TIME.sub(b"", present.get(path, b""), 1) != _TIME.sub(b"", data, 1):
            changes[path] = data
    return changes, kept
