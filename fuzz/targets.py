"""What is fuzzed: a name, the function that sets it up, and the source whose coverage guides it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"


class Harness(NamedTuple):
    seeds: list[tuple[str, bytes]]
    """A label, such as a file's name, and an input. A mutant keeps the label of its seed."""
    check: Callable[[str, bytes], None]
    """Whatever it raises is a finding, but for an `AgentxError`."""


TARGETS = {
    "pages": ("texts.pages", "agentx_core/wiki/*", "agentx_core/files"),
    "markdown": ("texts.markdown", "agentx_app/console/wiki_markdown"),
    "rules": ("texts.rules", "agentx_core/rules/*"),
    "search": ("texts.search", "agentx_core/search/*"),
    "secrets": ("texts.secrets", "agentx_core/secrets/*", "agentx_core/text"),
    "settings": ("texts.settings", "agentx_core/config/*", "agentx_core/json*", "agentx_models/settings"),
    "times": ("texts.times", "agentx_core/analytics/filters", "agentx_core/facts/volatility"),
    "rows": ("texts.rows", "agentx_core/knowledge/[brs]*", "agentx_core/team/sharing"),
    "transcripts": ("files.transcripts", "agentx_core/capture/**/*"),
    "otlp": ("files.otlp", "agentx_core/capture/readers/[os]*", "agentx_app/daemon/otlp"),
    "hook": ("files.hook", "agentx_app/hook", "agentx_core/context/*"),
    "ledger": ("files.ledger", "agentx_core/facts/*"),
    "memory": ("files.memory", "agentx_core/memory/*"),
    "proposals": ("files.proposals", "agentx_core/proposals/*"),
    "wiki": ("files.wiki", "agentx_core/lint/*", "agentx_core/team/export/*", "agentx_core/capture/entries"),
    "knowledge": ("files.knowledge", "agentx_core/knowledge/*"),
    "models": ("replies.models", "agentx_core/llm/*"),
    "trackers": ("replies.trackers", "agentx_core/live/**/*"),
    "peers": ("replies.peers", "agentx_core/mesh/*"),
}
