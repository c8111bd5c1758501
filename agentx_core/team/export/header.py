"""An exported page's header. It has the format's keys and no others, since those can name private things."""

import re
from contextlib import suppress
from typing import Any

import yaml

from agentx_core.lint.okf import page_faults
from agentx_core.lint.pages import sheet_of
from agentx_core.secrets import mask
from agentx_core.team.export.targets import Source
from agentx_core.wiki.header import header_time, read_header
from agentx_core.wiki.markdown import lead_sentence

_CARRIED = ("resource", "status", "stale_after", "generated", "verified", "sources", "usage_window")
_COMPUTATION = ("runtime", "parameters", "computation", "executor", "attester")
_LOCAL_PAGE = re.compile(r"(?![a-zA-Z][\w+.-]*://).*(?:\.mdx?(?:#.*)?|\.markdown|\]\])")


def keys_of(source: Source, title: str, body: str) -> dict[str, Any]:
    """`body` is the text as it is exported."""
    page, carried = source.page, _carried(source)
    exported = page.model_copy(update={"lines": tuple(body.split("\n")), "body_start": 1})
    kind = page.type or "Page"
    return {
        "type": "Page" if kind == "Attested Computation" and "runtime" not in carried else kind,
        "title": title,
        "description": page.description or mask(lead_sentence(exported)),
        "tags": list(page.tags),
        "aliases": list(page.aliases),
        "lang": page.language,
        "last_updated": page.last_updated,
        **carried,
    }


def _carried(source: Source) -> dict[str, Any]:
    """The optional keys that the page already has in the right shape."""
    page = source.page
    # Under a name that is not reserved, so that the rules for pages apply.
    sheet = sheet_of(source.file._replace(path="page.md"), page)
    wanted = [*_CARRIED, *(_COMPUTATION if page.type == "Attested Computation" else ())]
    if not any(field.key.partition(".")[0] in wanted for field in sheet.header.fields):
        return {}
    faults = list(page_faults(sheet))
    keys = None
    # An AgentX page's header is read line by line, so it has not yet met YAML's limits.
    if not (page.header_problem or read_header(page.lines, "plain").problem):
        with suppress(yaml.YAMLError, RecursionError):
            keys = yaml.load("\n".join(page.lines[1 : page.body_start - 2]), yaml.BaseLoader)
    if not isinstance(keys, dict):
        keys = {key: sheet.header.text(key) for key in ("status", "stale_after")}
    misshapen = {fault.message.partition(" ")[0] for fault in faults if fault.rule == "okf-optional"}
    if keys.get("status") not in ("draft", "stable", "deprecated"):
        misshapen.add("status")
    if not header_time(str(keys.get("stale_after"))):
        misshapen.add("stale_after")
    carried = {key: _screened(keys[key]) for key in wanted if keys.get(key) and key not in misshapen}
    if _names_a_page(carried):
        del carried["resource"]
    if "sources" in carried:
        entries = carried["sources"] if isinstance(carried["sources"], list) else []
        carried["sources"] = [each for each in entries if isinstance(each, dict) and not _names_a_page(each)]
    return carried


def _names_a_page(entry: dict[str, Any]) -> bool:
    return _LOCAL_PAGE.fullmatch(str(entry.get("resource", ""))) is not None


def _screened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _screened(each) for key, each in value.items()}
    return [_screened(each) for each in value] if isinstance(value, list) else mask(value)
