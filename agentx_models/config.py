"""`agentx.json`. Every key is optional."""

from typing import Literal

from pydantic import Field

from agentx_models.absorb_settings import AbsorbConfig
from agentx_models.analytics_settings import AnalyticsConfig
from agentx_models.capture_settings import CaptureConfig
from agentx_models.context_settings import ContextConfig
from agentx_models.job_settings import JobConfig
from agentx_models.knowledge_settings import KnowledgeConfig
from agentx_models.lesson_settings import LessonsConfig, PromoteConfig
from agentx_models.memory_settings import MemoryConfig
from agentx_models.mesh_settings import MeshSyncConfig
from agentx_models.settings import Section, WebAddress, section
from agentx_models.sources import Source
from agentx_models.verify_settings import VerifyConfig

NoteType = Literal["user", "feedback", "project", "reference"]
Method = Literal["auto", "summaries", "catalog"]


class NodeConfig(Section):
    id: str | None = Field(None, description="This machine's id.")
    name: str | None = Field(None, description="This machine's name.")
    bind: str = Field("127.0.0.1:18800", description="Where the daemon listens.")
    default_agent: str | None = Field(None, description="Who asks when no agent is named.")


class AgentNotesConfig(Section):
    dir: str | None = Field(None, description="The agent's notes. Unset: `.agentx/agent-memory/<agent>/`.")


class AgentWikiConfig(Section):
    notes: AgentNotesConfig = section()


class AgentConfig(Section):
    name: str | None = Field(None, description="The agent's display name.")
    workspace: str | None = Field(None, description="The agent's working folder.")
    wiki: AgentWikiConfig = section()


class Peer(Section):
    url: str = Field(description="The peer daemon's address.")
    name: str | None = Field(None, description="The peer's name.")
    token: str | None = Field(None, repr=False, description="The token shared with that peer.")


class MeshConfig(Section):
    peers: list[Peer] = Field([], description="The other machines.")


class GitHubChannel(Section):
    token: str | None = Field(None, repr=False, description="Used by a github.com source that names none.")
    token_file: str | None = Field(None, description="A file whose first line is that token.")


class GitLabChannel(Section):
    host: str | None = Field(None, description="The default address of a GitLab source.")
    token: str | None = Field(None, repr=False, description="Used by a source on that host that names none.")


class ChannelsConfig(Section):
    github: GitHubChannel = section()
    gitlab: GitLabChannel = section()


class LlmConfig(Section):
    provider: Literal["auto", "anthropic", "openai", "none"] = Field(
        "auto", description="`auto`: `openai` if `baseUrl` is set, `anthropic` if its key is, else `none`."
    )
    base_url: WebAddress | None = Field(
        None, description="The API's address, such as `http://HOST:11434/v1`."
    )
    api_key_env: str | None = Field(None, description="The variable that holds the API key.")
    anthropic_workspace_id: str | None = Field(
        None,
        pattern=r"^[A-Za-z0-9_-]+$",
        description="For an Anthropic key that is not tied to one workspace.",
    )
    model: str | None = Field(None, description="One model to stand for `haiku`, `sonnet` and `opus`.")
    models: dict[str, str] = Field({}, description="The model that each of those names stands for.")
    timeout_ms: int = Field(
        60_000, ge=1, le=86_400_000, description="The deadline of one model call, retries included."
    )


class NotesConfig(Section):
    enabled: bool = Field(False, description="Also search the asking agent's own notes.")
    types: list[NoteType] = Field(["project", "reference"], description="The note types searched.")
    candidates: int = Field(4, ge=0, le=100, description="How many notes the navigator sees.")


class LiveConfig(Section):
    enabled: bool = Field(True, description="Whether anything is read at the source.")
    max_reads: int = Field(6, ge=0, le=50, description="The most reads for one question.")
    timeout_ms: int = Field(15_000, ge=1, le=86_400_000, description="How long one request may take.")
    planner_model: str = Field("haiku", description="The model that names the reads.")
    sources: list[Source] = Field([], description="Where to read from. Empty: no live read.")


class QueryConfig(Section):
    method: Method = Field("auto", description="How pages are picked. `auto` means `summaries`.")
    shared: bool = Field(True, description="Also search other agents' pages and the shared store.")
    candidates: int = Field(12, ge=1, le=200, description="How many own pages the navigator sees.")
    shared_candidates: int = Field(4, ge=0, le=200, description="How many other pages it sees.")
    max_pages: int = Field(3, ge=1, le=50, description="The most pages picked. Unset and with no model: 8.")
    page_chars: int = Field(4000, ge=1, description="Characters of each picked page, best passages first.")
    linked_pages: int = Field(0, ge=0, le=50, description="How many linked pages are opened too.")
    linked_chars: int = Field(6000, ge=0, description="Characters of all the linked pages together.")
    navigator_model: str = Field("haiku", description="The model that picks the pages.")
    answer_model: str = Field("sonnet", description="The model that writes the answer.")
    notes: NotesConfig = section()
    live: LiveConfig = section()


class SummariesConfig(JobConfig):
    model: str = Field("haiku", description="The model that writes the summaries.")
    batch_size: int = Field(20, ge=1, le=200, description="Pages per model call.")
    max_words: int = Field(35, ge=1, description="The longest summary, in words.")


class LocalModelConfig(Section):
    model: str | None = Field(None, description="A hub name or a model directory. Unset: the default.")


class SearchConfig(Section):
    semantic: bool = Field(True, description="Rank passages with local models. False: keywords, no download.")
    embeddings: LocalModelConfig = section()
    reranker: LocalModelConfig = section()
    static: LocalModelConfig = section()


class DaemonConfig(Section):
    bind: str | None = Field(None, description="Where the daemon listens, when `node.bind` is AgentX's.")
    allow_hosts: list[str] = Field([], description="Other names by which callers may reach the daemon.")
    trust_loopback: bool = Field(
        False, description="Let callers on this machine use `/api/memory` with no token, as AgentX does."
    )
    max_body_bytes: int = Field(1_000_000, ge=20_000, description="The largest request body.")
    max_concurrent_queries: int = Field(32, ge=1, le=1000, description="Queries at once. More get a 429.")
    max_recorded_queries: int = Field(
        2, ge=0, le=1000, description="How many of those are Prefect flow runs. The rest run unrecorded."
    )


class WikiConfig(Section):
    dir: str | None = Field(None, description="The pages' folder. Unset: `.agentx/wiki`.")
    corpora: dict[str, str] = Field({}, description="More folders of pages, by name, for `--corpus`.")
    include: list[str] = Field(
        [], description="Files outside `wiki.dir` that are read with it, such as `README.md`."
    )
    exclude: list[str] = Field(
        [], description="Files in a plain folder that are not read, as `.gitignore` patterns."
    )
    query: QueryConfig = section()
    search: SearchConfig = section()
    daemon: DaemonConfig = section()
    summaries: SummariesConfig = section()
    capture: CaptureConfig = section()
    absorb: AbsorbConfig = section()
    memory: MemoryConfig = section()
    context: ContextConfig = section()
    promote: PromoteConfig = section()
    verify: VerifyConfig = section()
    analytics: AnalyticsConfig = section()
    sync: MeshSyncConfig = section()


class Config(Section):
    node: NodeConfig = section()
    agents: dict[str, AgentConfig] = {}
    mesh: MeshConfig = section()
    channels: ChannelsConfig = section()
    llm: LlmConfig = section()
    wiki: WikiConfig = section()
    lessons: LessonsConfig = section()
    knowledge: KnowledgeConfig = section()
