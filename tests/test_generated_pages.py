from pathlib import Path

import pytest

from agentx_models.config import Config
from docs.generators import cli, settings
from tests.frozen.declared import variables
from tests.frozen.user import command_tree

REFERENCE = Path(__file__).parents[1] / "docs" / "reference"


@pytest.mark.parametrize(("name", "generator"), [("cli.md", cli), ("settings.md", settings)])
def test_the_page_matches_the_code(name, generator):
    assert (REFERENCE / name).read_text(encoding="utf-8") == generator.page(), "run: python docs/generate.py"


def test_every_section_of_the_settings_is_listed():
    page = settings.page()
    assert [name for name in Config.model_json_schema()["properties"] if f"## `{name}`" not in page] == []


def test_every_variable_is_listed():
    assert [name for name in variables()["variables"] if f"`{name}`" not in settings.page()] == []


def test_every_command_and_parameter_has_help_that_ends_a_sentence():
    def lacking(command, name):
        helps = {name: command.help} | {f"{name} {each.opts[0]}": each.help for each in command.params}
        yield from (what for what, text in helps.items() if not (text or "").strip().endswith("."))
        for word, inner in getattr(command, "commands", {}).items():
            yield from lacking(inner, f"{name} {word}")

    assert list(lacking(command_tree(), "agentx")) == []
