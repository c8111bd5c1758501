"""Work between questions: keeping the indexes, the analytics and the observed facts current; embedding."""

import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from agentx_app.daemon.logs import logger
from agentx_app.daemon.state import Daemon
from agentx_core.analytics.upkeep import keep_up
from agentx_core.daemon.warm import Warm
from agentx_core.errors import AgentxError, Conflict
from agentx_core.inference.manifest import MANIFEST_FILE, get_file_fingerprint, read_manifest
from agentx_core.inference.registry import install_missing_models, load_embedder, resolve_role
from agentx_core.mining.upkeep import capture_if_due
from agentx_core.search.index import SearchIndex
from agentx_core.text import count
from agentx_core.wiki.vectors.builder import build_vectors
from agentx_core.wiki.vectors.settings import (
    Selection,
    get_embedder_name,
    get_vector_directory,
    read_selection,
    write_selection,
)
from agentx_core.workspace import Workspace

_ROUND_SECONDS = 5
_MAX_PAUSE_SECONDS = 2
_ANALYTICS_SECONDS = 60

log = logger("index")


class Upkeep:
    """It has threads of its own, and takes no lock that a query or a report would not have had to take."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._stop = threading.Event()
        self._seen: dict[Path, object] = {}

    def start(self) -> None:
        threading.Thread(target=self._run, name="upkeep", daemon=True).start()
        threading.Thread(target=self._keep_analytics, name="analytics upkeep", daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def _keep_analytics(self) -> None:
        while not self._stop.wait(_ANALYTICS_SECONDS):
            self._attempt("The upkeep of the analytics store", keep_up)
            self._attempt("The hourly `knowledge capture`", capture_if_due)

    def _attempt(self, name: str, work: Callable[[Workspace], object]) -> None:
        try:
            work(self._daemon.settings.warm.workspace)
        except AgentxError as error:
            log.warning("%s failed. %s", name, error)
        except Exception:
            log.exception("%s met a fault.", name)

    def _run(self) -> None:
        while not self._stop.is_set():
            started, warm = time.monotonic(), self._daemon.settings.warm
            try:
                indexes = list(_indexes(warm))
                listed = time.monotonic() - started
                for index in indexes:
                    self._embed(warm, index)
            except Exception:
                log.exception("The upkeep of the index met a fault.")
                listed = 10
            # A large wiki is looked at less often, so that an idle daemon stays idle.
            self._stop.wait(max(_ROUND_SECONDS, min(50 * listed, 300)))

    def _embed(self, warm: Warm, index: SearchIndex) -> None:
        """Fill in missing vectors. A model that the settings name is also downloaded, and used by search."""
        wiki, settings = index.wiki, warm.workspace.config.wiki.search
        problem = f"embedding {wiki.root}"
        name = get_embedder_name(wiki)
        models = resolve_role(warm.workspace, "embedder", name)
        listing = index.with_snapshot(lambda snapshot: snapshot.listing)

        def get_state() -> object:
            paths = [model.directory / MANIFEST_FILE for model in models]
            paths += get_vector_directory(wiki).glob("*.vectors")
            return listing, models, [get_file_fingerprint(path) for path in paths]

        if not settings.semantic or self._seen.get(wiki.root) == get_state():
            return
        try:
            if settings.embeddings.model:
                install_missing_models(models, lambda *progress: None, log.warning, wait=False)
                if not read_selection(wiki):
                    write_selection(wiki, Selection())
            if all(read_manifest(model.directory) for model in models):
                embedded = build_vectors(
                    index, load_embedder(warm.workspace, name), should_stop=self._give_way
                )
                if embedded.added:
                    log.info("Embedded %s.", count(embedded.added, "passage"))
        except Conflict:
            return
        except AgentxError as error:
            self._daemon.problems[problem] = f"Pages are not being embedded. {error}"
            log.warning("%s", self._daemon.problems[problem])
        else:
            self._daemon.problems.pop(problem, None)
        self._seen[wiki.root] = get_state()

    def _give_way(self) -> bool:
        """Called before each passage. It waits while a query runs, though not for ever on a busy daemon."""
        deadline = time.monotonic() + _MAX_PAUSE_SECONDS
        while self._daemon.queries.active and time.monotonic() < deadline and not self._stop.wait(0.05):
            pass
        return self._stop.is_set()


def _indexes(warm: Warm) -> Iterator[SearchIndex]:
    """The main wiki's and each corpus's, made current."""
    for corpus in (None, *warm.workspace.config.wiki.corpora):
        try:
            index = warm.services(corpus=corpus).index
            index.refresh()
        except AgentxError as error:
            log.debug("Not indexed: %s", error)
            continue
        if index.wiki.is_own:
            try:
                index.facts.refresh()
            except AgentxError as error:
                log.debug("The facts are not indexed: %s", error)
        yield index
