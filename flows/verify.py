"""The verify flow: every statement that leans on a source is checked against it, and repairs are proposed."""

from collections.abc import Sequence
from contextlib import aclosing

from agentx_core.schedules.handover import flow_workspace
from agentx_core.verify.checking import WikiCheck
from agentx_core.verify.reporting import nightly_outcome
from agentx_core.verify.run import VerifyRun
from agentx_core.verify.sources import with_repositories
from agentx_core.wiki.access import viewer_for
from agentx_core.wiki.folder import open_wiki
from agentx_models.verify import VerifyReport
from tasks.runtime import job
from tasks.verify import find_statements, propose_repairs, read_sources, settle_facts, settle_unclear_lines


@job(
    "wiki-verify",
    run_name=lambda propose, **_: "verify and propose" if propose else "verify",
    failure=lambda report: nightly_outcome(report).failure,
)
async def verify(
    folder: str,
    dir: str | None = None,
    corpus: str | None = None,
    paths: Sequence[str] = (),
    agent: str | None = None,
    private: bool = False,
    propose: bool = False,
    model: str | None = None,
    rules_only: bool = False,
    max_requests: int | None = None,
    repos: Sequence[tuple[str, str | None]] = (),
) -> VerifyReport:
    """Check the pages that `agent` may read, or with `private` all. `folder` holds agentx.json.

    `repos` lists more repositories for this run, each with the name of its token's variable.
    """
    workspace = with_repositories(flow_workspace(folder), repos)
    wiki = open_wiki(workspace, workspace.path(dir) if dir else None, corpus)
    viewer = viewer_for(workspace, agent, private=private)
    chosen = [str(workspace.root / path) for path in paths]
    async with aclosing(WikiCheck(wiki, viewer, chosen, max_requests)) as check:
        run = VerifyRun(check, propose=propose)
        await find_statements(run)
        if not rules_only:
            await settle_unclear_lines(run, model)
        await read_sources(run)
        if propose:
            await propose_repairs(run)
            await settle_facts(run)
        return run.report()
