"""A sample folder with something for every screen of the console. It runs flows, so load them first."""

import shutil
from pathlib import Path

from agentx_app.console.ask_history import Answers, Asked
from agentx_app.console.wiki_links import OPERATOR
from agentx_app.demo import facts, jobs, learning
from agentx_app.demo.runs import OPS, SUPPORT, sample_runs
from agentx_app.demo.sample import SCENES, write_sample
from agentx_core.analytics.spool import record_tasks
from agentx_core.answer.inquiry import Inquiry
from agentx_core.mining.capturing import capture
from agentx_core.services import open_services
from agentx_core.workspace import Workspace
from agentx_models.answers import Question
from agentx_models.pages import Viewer
from flows.promote import promote
from flows.query import ask
from flows.verify import verify
from tasks.runtime import Runner

_UNANSWERED = (
    (SUPPORT, "What is the parental leave policy?"),
    (SUPPORT, "Do we accept cryptocurrency?"),
    (OPS, "Who holds the DNS registrar login?"),
)


async def fill(folder: Path, tracker: str, *, with_model: bool = False) -> tuple[Workspace, Answers]:
    """Made within `folder`, with no model. `with_model` is for the questions that are asked afterwards."""
    root = folder / "Sample data"
    more: dict[str, dict[str, object]] = {
        "knowledge": {"captureHourly": False, "sync": facts.sync_settings(folder)},
        "wiki": jobs.job_settings(),
    }
    shutil.copytree(Path(__file__).parent / "more_pages", root / "pages")
    workspace, runner, answers = write_sample(root, tracker, more=more), Runner(max_recorded=0), Answers()
    record_tasks(workspace, sample_runs())
    jobs.add_last_runs(workspace)
    async with open_services(workspace) as services:
        learning.add_history(services.wiki)
        learning.add_lessons(services.wiki)
        learning.add_pages(services)
        capture(workspace, 90)
        facts.add_facts(workspace)
        learning.add_claims(services.wiki)
        await runner.run(verify, folder=str(root), propose=True)
        await runner.run(promote, folder=str(root), commit=True, failures=True)
        for agent, question in _UNANSWERED:
            viewer = Viewer(agent=agent, home=agent)
            await ask(runner, Inquiry(services, viewer, Question(question=question)))
        for scene in reversed(SCENES):
            asked = Asked(Question(question=scene.question), OPERATOR)
            asked.answer = await ask(runner, Inquiry(services, OPERATOR, asked.question, asked.steps.append))
            answers.keep(asked)
    return write_sample(root, tracker, with_model=with_model, more=more), answers
