"""A person's own SQL."""

import re
from functools import partial

import duckdb

from agentx_core.analytics.engine import Connection, first_sentence, met_a_swap, retrying, unreadable
from agentx_core.analytics.results import Query
from agentx_core.analytics.views import VIEWS, comments
from agentx_core.errors import AgentxError, UsageError
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.wiki.reading import is_utf8

_NO_EXTENSIONS = "agentx installs and loads no DuckDB extension."
_USE_THE_SHELL = "Open the file that `agentx analytics path` prints in DuckDB itself."
_NOTHING_KEPT = "A table of your own lasts for one command; analytics.duckdb keeps them."
_UPDATES = re.compile(r"^\s*update\s+extensions\b(?!\s+set)", re.IGNORECASE | re.MULTILINE)
_ASKED_WRONGLY = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)


class OwnQuery(Query):
    def explained(self, error: Exception) -> AgentxError:
        return _explained(error)


def own_query(connection: Connection, text: str) -> Query:
    """Run every statement but the last, whose rows are the result."""
    if not is_utf8(text) or "\0" in text:
        raise UsageError("The SQL is not valid text.", "Give it as UTF-8.")
    try:
        statements = connection.extract_statements(text)
        if not statements:
            raise UsageError("There is no SQL to run.", 'Try: agentx sql "FROM tasks LIMIT 5"')
        if any(each.type.name == "LOAD" or _UPDATES.search(each.query) for each in statements):
            raise UsageError(_NO_EXTENSIONS, _USE_THE_SHELL)
        if re.search("comment|duckdb_|information_schema", text, re.IGNORECASE):
            retrying(lambda: connection.execute(";\n".join(comments())))
        for statement in statements[:-1]:
            retrying(partial(connection.execute, statement))
    except duckdb.Error as error:
        raise _explained(error) from None
    return OwnQuery(connection, statements[-1])


def _explained(error: Exception) -> AgentxError:
    text = str(error)
    if met_a_swap(error):
        return unreadable(error)
    if re.search(r"(?:in|requires) the (?:\w+ extension|extension \w+)|INSTALL \w+", text):
        return UsageError(f"The SQL needs an extension, and {_NO_EXTENSIONS}", _USE_THE_SHELL)
    if "Out of Memory Error" in text:
        hint = "Ask for less, or start the SQL with SET memory_limit = '4GB';"
        return AgentxError(f"The SQL needs more memory than it may use: {first_sentence(error)}", hint)
    if "Table with name" in text:
        hint = f"The views are: {', '.join(VIEWS)}. {_NOTHING_KEPT}"
    elif close := re.search(r'(?:Candidate bindings:|Did you mean)[\s:]*("[^"\n]+")', text):
        hint = f"Did you mean {one_line(mask(close[1]), 80)}?"
    else:
        hint = 'Correct it; `agentx sql "DESCRIBE tasks"` lists a view\'s columns.'
    kind = UsageError if isinstance(error, _ASKED_WRONGLY) else AgentxError
    return kind(f"The SQL failed: {first_sentence(error)}", hint)
