"""The checks on the manual do fail when a page is wrong."""

import pytest

from tests.docs import samples
from tests.docs.matching import match
from tests.docs.pages import Page
from tests.docs.stage import Stage
from tests.docs.terminal import play
from tests.docs.test_links import dead_links
from tests.docs.test_mentions import unknown_commands, wrong_settings

READ = "$ agentx wiki read runbooks/backups.md:7"


@pytest.fixture
def page(tmp_path):
    def write(text):
        (tmp_path / "page.md").write_text(text)
        return Page(tmp_path / "page.md", tmp_path)

    return write


@pytest.mark.parametrize(
    ("language", "block", "fault"),
    [
        ("console", f"{READ}\n7  # Database backups", None),
        ("console", f"{READ}\n7  # Database restores", "It printed:\n7  # Database backups"),
        ("console", f"{READ}-9\n7  # Database backups", "It printed"),
        ("console", f"{READ}\n```\n```console\nSomething else", "It printed"),
        ("sh", "agentx wiki tree --flat", "`agentx wiki tree` has no flag `--flat`"),
        ("sh", "agentx demo --serve --port 1", "`agentx demo` has no flag `--port`"),
        ("", "agentx wiki read gone.md", "It exited 1"),
        ("sh", "agentx wiki read gone.md    # exits 1", None),
        ("sh", "agentx wiki tree    # exits 1", "It exited 0"),
        ("sh", "cat gone.md | head", "It exited 1"),
        ("sh", "cd docs\nexport PAGE=team/on-call.md\ncat $PAGE\nagentx wiki read $PAGE", None),
        ("sh", "cat > docs/a.md <<EOF\n# It's a page\nEOF\nagentx wiki read \\\n  a.md", None),
        ("sh", "cd docs && npm run build", "The tests do not run npm"),
    ],
)
def test_a_block(page, tmp_path, cli, language, block, fault):
    with Stage(tmp_path, cli) as stage:
        samples.plain_folder(stage)
        faults = play(page(f"```{language}\n{block}\n```\n"), stage, cli)
    assert [fault in each for each in faults] == [True] if fault else faults == []


def test_an_address_with_no_stand_in_is_not_asked(tmp_path, cli):
    with Stage(tmp_path, cli) as stage, pytest.raises(AssertionError, match="needs a stand-in"):
        stage.as_real("curl http://wiki.example:8080/health")


@pytest.mark.parametrize(
    ("shown", "real", "ids"),
    [
        ("Added k_cee34b6ed7 on 2026-10-08 09:30", "Added  k_0000000000 on 2027-01-01 10:00", 1),
        ("runs 1a2b3c4d (pid 7, 12 ms)", "runs 99999999 (pid 4012, 1.5 s)", 1),
        ("first\n...\nlast ...", "first\nsecond\nthird\nlast of all", 0),
        ("5 pages", "6 pages", None),
        ("[a.md:9-9]", "[a.md:8-9]", None),
        ("Added k_cee34b6ed7", "Added nothing", None),
        ("...\nsecond\nfirst", "first\nsecond", None),
    ],
)
def test_only_what_differs_from_run_to_run_is_loose(shown, real, ids):
    found = match(shown.splitlines(), real)
    assert (found if found is None else len(found)) == ids


def test_a_line_of_stderr_may_be_shown_and_no_other():
    assert match(["Done.", "A hint."], "Done.", "A hint.") == match(["Done."], "Done.", "A hint.") == {}
    assert match(["Done.", "A wish."], "Done.", "A hint.") is None


def test_a_wrong_mention(page):
    wrong = page(
        "`agentx wiki query --deep`, `agentx wiki ask`\n\n| a |\n|---|\n| `daemon logs [-f\\|--tail]` |\n\n"
        "```yaml\n- run: agentx wiki verify --fix\n```\n"
    )
    assert unknown_commands(wrong) == [
        "page.md:1: `agentx wiki` has no command `ask`",
        "page.md:5: `agentx daemon logs` has no flag `--tail`",
        "page.md:8: `agentx wiki verify` has no flag `--fix`",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "`wiki.query.speed`",
        '```json\n{"wiki": {"dir": "docs",}}\n```',
        '```json\n{"lessons": {"holdout": "half"}}\n```',
        '```json\n{"wiki": {"qeury": {}}}\n```',
    ],
)
def test_a_wrong_setting(page, text):
    assert len(wrong_settings(page(f"`wiki.dir`\n\n{text}\n"))) == 1


def test_a_dead_link(page):
    linking = page("# `wiki`, again\n\n[a](page.md#wiki-again) [b](#gone) [c](gone.md) ![d](gone.png)\n")
    assert dead_links(linking) == ["page.md:3: #gone", "page.md:3: gone.md", "page.md:3: gone.png"]
