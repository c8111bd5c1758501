"""Every command in the manual is run, page by page and in order, and must do what the page says.

To add one, write it in a fenced block and run `pytest tests/docs -k NAME_OF_THE_PAGE`. A failure prints the
real output, ready to paste.

- In an `sh` block each line is a command. In a `console` block a command follows `$ `, and the lines under it
  are its output. One with no `$ ` shows another part of the last command's output.
- A command must exit 0, unless its comment says otherwise: `agentx wiki lint    # exits 1`.
- Shown output is all of stdout, and any lines of stderr. `...` stands for any lines, or any part of one.
  Spacing, dates, times, durations, sizes, ports and ids need not agree. An id that the page has shown can be
  used in its later commands. Where nothing is shown, only the exit status counts.
- A page starts in `/srv/harbor`, a copy of the sample AgentX folder, as the user `ana`. If it needs other
  files, a model, or something to happen between two commands, give it a scene in `scenes.py`.
- What cannot run here goes in `not_run.py`. Usage lines, such as `agentx wiki read PATH`, go in a table, in
  inline code or in a `text` block, where `test_mentions.py` checks their commands and flags.
"""

import shutil

import pytest

from agentx_app.entry import load_flows
from tests.docs.not_run import NOT_RUN, excuse_for
from tests.docs.pages import ROOT, Page, all_pages
from tests.docs.scenes import FOLLOWED_BY, set_scene
from tests.docs.stage import Stage
from tests.docs.terminal import play

PAGES = [page for page in all_pages() if page.commands() and page.name != "docs/reference/cli.md"]
FIRSTS = [page for page in PAGES if not any(page.name in names for names in FOLLOWED_BY.values())]


@pytest.mark.skipif(not all(map(shutil.which, ("bash", "curl", "git"))), reason="It needs bash, curl and git")
@pytest.mark.parametrize(
    "page", FIRSTS, ids=lambda page: " ".join([page.name, *FOLLOWED_BY.get(page.name, ())])
)
def test_the_commands_do_what_the_page_says(page, tmp_path, cli):
    # Prefect reads its settings once, and must not get those of a page.
    load_flows()
    with Stage(tmp_path, cli) as stage:
        set_scene(page.name, stage)
        pages = [page, *(Page(ROOT / name) for name in FOLLOWED_BY.get(page.name, ()))]
        faults = [fault for each in pages for fault in play(each, stage, cli)]
    if faults:
        pytest.fail("\n\n".join(faults), pytrace=False)


def test_what_is_not_run_is_in_the_manual_and_covered_elsewhere():
    used = {excuse_for(page.name, command.text) for page in PAGES for command in page.commands()}
    assert [each.command for each in NOT_RUN if each not in used] == [], "No page has these any more"
    assert [each.covered_by for each in NOT_RUN if not (ROOT / each.covered_by).exists()] == []
