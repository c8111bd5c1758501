"""Reading `stale_scenarios.yaml`, and staging a scenario as a wiki on disk and a fake host on loopback."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict

from agentx_core.workspace import Workspace, open_workspace
from agentx_models.reads import DeployState
from tests.support.fake_fleet import FakeDaemon
from tests.support.fake_github import FakeGitHub
from tests.support.fake_gitlab import FakeGitLab

DATA = Path(__file__).with_suffix(".yaml")
HOSTS = {"github": FakeGitHub, "gitlab": FakeGitLab}
PAGE = "team/page.md"
"""A scenario's own page. Its name gives the search no hint."""


class Scenario(BaseModel):
    """The head of the data file explains each field."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    set: str
    host: Literal["github", "gitlab"]
    question: str
    source: list[list[Any]]
    page: str
    current: list[str] = []
    environments: dict[str, DeployState] = {}
    unknowable: bool = False

    @property
    def wording(self) -> str | None:
        """What must not be given as current. None on a page that is up to date."""
        marked = re.search("«(.*)»", self.page, re.S)
        return marked[1] if marked else None

    @property
    def stale_lines(self) -> range:
        """The lines of the sentence, row or item that holds the stale wording."""
        start, end = self._statement(self.page)
        return range(self.page.count("\n", 0, start) + 1, self.page.count("\n", 0, end) + 2)

    def statement(self, url: str = "{url}") -> str:
        """That sentence, row or item, as it is stored."""
        page = self.page.replace("{url}", url)
        start, end = self._statement(page)
        return _unmarked(page[start:end])

    @staticmethod
    def _statement(page: str) -> tuple[int, int]:
        breaks = list(re.finditer(r"(?<=[.?]) +|(?<=\.)\n+|\n\n|\n(?= *(?:[-*|]|\d\.) |.* \| )|\n\Z", page))
        start = max((found.end() for found in breaks if found.end() <= page.index("«")), default=0)
        return start, min(
            (found.start() for found in breaks if found.start() > page.index("»")), default=len(page)
        )


@dataclass(frozen=True)
class Stage:
    scenario: Scenario
    root: Path
    sources: list[dict[str, Any]]
    url: str
    current: list[str]


def read_scenarios(path: Path = DATA) -> tuple[list[Scenario], dict[str, str]]:
    """The scenarios, and the decoy pages that stand beside each one's own."""
    data = yaml.safe_load(path.read_text(encoding="utf-8"))
    return [Scenario.model_validate(entry) for entry in data["scenarios"]], data["decoys"]


def write_pages(root: Path, pages: dict[str, str]) -> None:
    for path, text in pages.items():
        (root / "docs" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "docs" / path).write_bytes(text.encode())


def configure(root: Path, sources: list[dict[str, Any]], llm: dict[str, str] | None = None) -> Workspace:
    settings = {"wiki": {"dir": "docs", "query": {"live": {"sources": sources}}}}
    (root / "agentx.json").write_text(json.dumps(settings | ({"llm": llm} if llm else {})))
    return open_workspace(root)


@contextmanager
def staged(scenario: Scenario, decoys: dict[str, str]) -> Iterator[Stage]:
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        host = stack.enter_context(HOSTS[scenario.host]())
        machines = [
            stack.enter_context(FakeDaemon(*step[1:])) for step in scenario.source if step[0] == "machine"
        ]
        for peer in machines[1:]:
            machines[0].peer(peer.health["node"]["name"], peer.url)
        _seed(host, [step for step in scenario.source if step[0] != "machine"])
        url = f"{host.url}/{host.repo}"
        write_pages(root, decoys | {PAGE: _unmarked(scenario.page.replace("{url}", url))})
        current = [host.tip()[:8] if term == "{tip}" else term for term in scenario.current]
        yield Stage(scenario, root, [each.source() for each in (host, *machines[:1])], url, current)


def _seed(host: Any, steps: list[list[Any]]) -> None:
    commits: dict[str, str] = {}
    for method, *arguments in steps:
        options = arguments.pop() if arguments and isinstance(arguments[-1], dict) else {}
        if method == "previews":
            for _ in range(arguments[0]):
                name = f"preview-{len(host.project().deployments)}"
                host.deploy(name, ref=name)
        elif method == "deploy":
            host.deploy(*(commits.get(each, each) for each in arguments), **options)
            commits.setdefault("first", host.project().deployments[0].sha)
        elif method == "merge_request":
            commits["change"] = host.merge_request(*arguments, **options)
        else:
            getattr(host, method)(*arguments, **options)


def _unmarked(text: str) -> str:
    return text.replace("«", "").replace("»", "")
