"""Record what was added to the contracts: python -m tests.frozen.record

It only adds. A contract with a break is left as it is.
"""

import sys
import tempfile
from pathlib import Path

import duckdb

from tests.frozen import declared
from tests.frozen.comparing import additions, load, record
from tests.frozen.observed import observe
from tests.frozen.user import command_tree, surroundings

NAMES = ("commands", "json", "exits", "hook", "mcp", "http", "sql", "settings", "variables", "flows")


def contracts(folder):
    """Every contract as it is now, by name."""
    with surroundings(folder / "home"):
        user, found = observe(folder)
        with duckdb.connect(user("analytics path")["database"], read_only=True) as database:
            found["sql"] = declared.sql(database)
        with user.http("none") as http:
            found["http"] = declared.http_routes(http.app)
    return found | {
        "commands": declared.commands(command_tree()),
        "mcp": declared.mcp_tools(),
        "settings": declared.settings(),
        "variables": declared.variables(),
        "flows": declared.flows(),
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        now = contracts(Path(folder).resolve())
    status = 0
    for name in NAMES:
        added = additions(load(name), now[name])
        if broken := record(name, now[name]):
            status = 1
            print(f"{name}: not recorded, since this would break callers:", *broken, sep="\n  ")
        elif added:
            print(f"{name}: added", *added, sep="\n  ")
    sys.exit(status)


if __name__ == "__main__":
    main()
