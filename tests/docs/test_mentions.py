"""What the manual names without running it must exist: commands, flags and settings."""

import json
import re

import pytest

from agentx_core.config.keys import parse_key, shapes_at
from agentx_core.config.loading import validate
from agentx_core.errors import AgentxError
from agentx_models.config import Config
from agentx_models.environment import Variables
from tests.docs.pages import all_pages, is_shell
from tests.docs.syntax import calls_in, calls_in_span, fault_in

PAGES = all_pages()
SECTIONS = set(Config.model_json_schema()["properties"])

_KEY = re.compile(rf"({'|'.join(SECTIONS)})(\.\w+)+(?<!\.md)(?<!\.json)(?<!\.py)")


def unknown_commands(page):
    calls = [(line, call) for line, span in page.spans() for call in calls_in_span(span)]
    for start, language, text in page.fences():
        if not is_shell(language, text) and page.name != "docs/reference/cli.md":
            lines = enumerate(text.splitlines(), start)
            calls += [(number, call) for number, line in lines for call in calls_in(line)]
    return [f"{page.name}:{line}: {fault}" for line, call in calls if (fault := fault_in(call))]


def wrong_settings(page):
    keys = ((line, span) for line, span in page.spans() if _KEY.fullmatch(span))
    faults = [(line, f"There is no setting {key}") for line, key in keys if not shapes_at(parse_key(key, {}))]
    for line, language, text in page.fences():
        faults += [(line, fault) for fault in _faults_in_json(text)] if language == "json" else []
    return [f"{page.name}:{line}: {fault}" for line, fault in faults]


def _faults_in_json(text):
    try:
        value = json.loads(text)
        is_settings = isinstance(value, dict) and not SECTIONS.isdisjoint(value)
        return validate(value, Variables(), "The example")[1] if is_settings else []
    except (ValueError, AgentxError) as error:
        return [str(error)]


@pytest.mark.parametrize("check", [unknown_commands, wrong_settings])
def test_what_the_manual_names_exists(check):
    if faults := [fault for page in PAGES for fault in check(page)]:
        pytest.fail("\n".join(faults), pytrace=False)
