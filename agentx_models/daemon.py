"""What a daemon writes down, is asked, and replies."""

from typing import Any, Literal

from pydantic import ConfigDict, Field

from agentx_models.answers import Feedback, Question
from agentx_models.base import Record
from agentx_models.pages import Viewer
from agentx_models.search import Case

PrefectState = Literal["starting", "up", "down"]


class DaemonState(Record):
    """`state.json`. It counts only while the daemon's lock is held."""

    pid: int = Field(gt=0)
    host: str
    """The machine, since a folder may be shared between several."""
    version: str
    url: str | None = None
    """Unset until requests are taken."""
    ready: bool = False


class DaemonStatus(Record):
    running: bool
    pid: int | None = None
    url: str | None = None
    prefect_api_url: str | None = None
    prefect_ui_url: str | None = None
    prefect: PrefectState | None = None
    recorded: int = 0
    """Queries that became flow runs."""
    unrecorded: int = 0
    active_queries: int = 0
    version: str | None = None
    started_at: str | None = None
    warnings: tuple[str, ...] = ()
    """What the operator should look into."""

    def to_json(self) -> dict[str, Any]:
        """Every key is always there."""
        return self.model_dump(mode="json")


class Reloaded(Record):
    changed: bool
    warnings: tuple[str, ...] = ()


class QueryRequest(Question):
    """A question over HTTP."""

    model_config = ConfigDict(extra="forbid")

    agent: str | None = Field(
        default=None, max_length=200, description="Whose pages come first. Only the operator gets its rights."
    )
    private: bool = Field(default=False, description="Include every restricted page. The operator only.")
    dir: str | None = Field(default=None, description="A folder of pages. The operator only.")
    corpus: str | None = Field(default=None, description="A name from `wiki.corpora`.")


class FeedbackRequest(Feedback):
    """A rating over HTTP."""

    model_config = ConfigDict(extra="forbid")

    id: str = Field(description="The answer's id.")
    agent: str | None = Field(
        default=None, max_length=200, description="The agent that the operator asked as."
    )
    private: bool = Field(default=False, description="Rate any asker's answer. The operator only.")


class ExportedCases(Record):
    """A cases file for `wiki eval`. Unlike `Cases`, it may be empty."""

    cases: tuple[Case, ...]


class LocalQuery(Record):
    """A question from a command on this machine, which has already worked out who asks and where."""

    question: Question
    viewer: Viewer
    root: str
    """The wiki's folder, percent-encoded, since a path need not be valid text."""
    fingerprint: str


class Event(Record):
    """A line of `/events`. It never holds a question, an answer, a path or a title."""

    type: str
    at: str
    agent: str | None = None
    """Whom it is about. That agent sees it, and so does the operator."""
    detail: str = ""
    ms: int | None = None
    flow_run_id: str | None = None


class HealthNode(Record):
    id: str | None
    name: str | None


class Health(Record):
    status: Literal["ok"] = "ok"
    node: HealthNode
    version: str
    commit: str | None = None
    started_at: str


class MeshPeer(Record):
    peer: str
    peer_url: str


class ErrorReply(Record):
    error: str


class Caller(Record):
    """Whose token a request carried."""

    kind: Literal["operator", "agent", "peer"]
    agent: str | None = None


class AgentToken(Record):
    model_config = ConfigDict(extra="allow")

    id: str
    agent: str = Field(min_length=1)
    name: str | None = None
    created_at: str
    sha256: str = Field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "agent": self.agent, "name": self.name, "createdAt": self.created_at}


class TokenFile(Record):
    """`tokens.json`."""

    model_config = ConfigDict(extra="allow")

    version: Literal[1] = 1
    tokens: tuple[AgentToken, ...]
