"""Reading the facts: one's own, the team's, the observed and the built-in, merged."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from agentx_core.errors import AgentxError
from agentx_core.facts.sameness import digest
from agentx_core.knowledge import cache
from agentx_core.knowledge.blocks import BadFile
from agentx_core.knowledge.entities import entity as as_entity
from agentx_core.knowledge.entities import entity_key
from agentx_core.knowledge.folder import INBOX, OWN, STATE, knowledge_dir, sources, text_of
from agentx_core.knowledge.merging import screened
from agentx_core.knowledge.rows import parse_facts
from agentx_core.knowledge.state import read_state
from agentx_core.text import one_line
from agentx_core.workspace import Workspace
from agentx_models.knowledge import EntityFact, Origin

T = TypeVar("T")

MOST_PINS = 6
_FACTS = "select facts.id, places.line, facts.json from facts join places using (copy)"


class FactNotFound(AgentxError):
    def __init__(self, id: str) -> None:
        super().__init__(
            f'No fact in the wiki has the id "{one_line(id, 80)}".',
            "Copy it from a search or a page; a proposal is in the inbox until it is approved.",
        )


class Pin(NamedTuple):
    id: str
    key: str


class Knowledge:
    """Each call sees the files as they are then, and raises an `AgentxError` that names a damaged one."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.folder = knowledge_dir(workspace)

    def facts(self) -> list[EntityFact]:
        """Every fact that stands, by id, with secrets masked and without its evidence."""
        return self._select("order by facts.id")

    def own(self) -> list[EntityFact]:
        """The rows of `facts.toml` as they are written, retired ones too."""
        return self._rows(OWN, "own")

    def inbox(self) -> list[EntityFact]:
        """What was proposed, decided or not, with secrets masked."""
        return list(map(screened, self._rows(INBOX, "inbox")))

    def get(self, id: str) -> EntityFact | None:
        return next(iter(self._select("where facts.id = ? order by precedence", [one_line(id)])), None)

    def find(self, id: str) -> EntityFact:
        """Like `get`, but a missing fact is an error."""
        if fact := self.get(id):
            return fact
        raise FactNotFound(id)

    def with_key(self, key: str) -> EntityFact | None:
        """The fact that stands with this `fact_key`."""
        return next(iter(self._select("where facts.key = ?", [key])), None)

    def copies(self, key: str) -> list[EntityFact]:
        """Each file's row for the fact with this key, whether it stands or not."""
        query = "select id, line, json from copies join places using (copy) where key = ? order by line"
        return self.read(lambda database: _placed(database.execute(query, [key])))

    def about(self, entity: str, limit: int | None = None) -> list[EntityFact]:
        """Approved facts first, the most confirmed on top; then observed ones, then built-in ones."""
        return self.read(lambda database: facts_about(database, entity_key(as_entity(entity)), limit))

    def pins(self) -> list[Pin]:
        """As they are stored, whether their facts stand or not."""
        section = read_state(self.workspace).get("pins", {})
        stored = section.get("facts", []) if isinstance(section, dict) else None
        if not isinstance(stored, list) or not all(isinstance(each, str) for each in stored):
            raise BadFile(str(self.folder / STATE), 1, 'under [pins], "facts" must be a list of ids')
        return [Pin(*each.partition(" ")[::2]) for each in stored]

    def pinned_as(self, pin: Pin) -> EntityFact | None:
        """By its text; or by its id, when the text was changed in an editor."""
        if fact := self.with_key(pin.key):
            return fact
        fact = self.get(pin.id)
        return fact if fact and (fact.origin == "own" or not pin.key) else None

    def pinned(self) -> list[EntityFact]:
        """In the order of pinning. A proposal that is pinned joins them once it is approved."""
        by_id = {fact.id: fact for fact in map(self.pinned_as, self.pins()) if fact}
        return list(by_id.values())[:MOST_PINS]

    def has_files(self) -> bool:
        """Whether there can be any fact but the built-in ones. It opens nothing."""
        return self.folder.is_dir() and any(source.origin != "seed" for source in sources(self.folder))

    def stored_rows(self) -> list[tuple[str, str]]:
        """The key and JSON of each fact that stands and is not built in. A row that moves keeps both."""
        query = "select key, json from facts where json_extract(json, '$.origin') is not 'seed'"
        return self.read(lambda database: database.execute(query).fetchall())

    def warm(self) -> None:
        """So that the next prompt does not wait for the parsing. A damaged file is its reader's to name."""
        with suppress(AgentxError):
            self.read(lambda database: None)

    def stamp(self) -> str:
        """Differs whenever `facts()` may have changed."""
        return digest(20, *(f"{source.name} {source.stamp}" for source in sources(self.folder)))

    def read(self, look_up: Callable[[sqlite3.Connection], T]) -> T:
        """For this package's own queries on the cache."""
        return cache.read(self.workspace, look_up)

    def _select(self, clause: str, values: Sequence[str] = ()) -> list[EntityFact]:
        return self.read(lambda database: _placed(database.execute(f"{_FACTS} {clause}", values)))

    def _rows(self, name: str, origin: Origin) -> list[EntityFact]:
        path = self.folder / name
        rows = parse_facts(text_of(path), str(path), origin)
        return [fact.model_copy(update={"file": name}) for fact in rows]


def facts_about(
    database: sqlite3.Connection, key: str, limit: int | None, offset: int = 0
) -> list[EntityFact]:
    query = f"{_FACTS} join links using (fact) where entity = ? order by rank limit ? offset ?"
    return _placed(database.execute(query, [key, -1 if limit is None else max(limit, 0), offset]))


def _placed(rows: Iterable[Any]) -> list[EntityFact]:
    """Rows move and ids change without being parsed again."""
    facts = []
    for id, line, json in rows:
        fact = EntityFact.model_validate_json(json)
        if fact.line_start and fact.line_end and fact.line_start != line:
            lines = {"line_start": line, "line_end": fact.line_end + line - fact.line_start}
            fact = fact.model_copy(update=lines)
        facts.append(fact if fact.id == id else fact.model_copy(update={"id": id}))
    return facts
