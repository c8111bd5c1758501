"""A program written against an earlier version keeps working."""

from enum import StrEnum
from typing import Annotated, Literal

import duckdb
import pytest
import typer
import typer.main
from fastapi import FastAPI
from pydantic import Field, create_model

from tests.frozen import comparing, declared
from tests.frozen.comparing import additions, breaks, load
from tests.frozen.record import NAMES, contracts
from tests.frozen.shapes import Shape


@pytest.fixture(scope="module")
def now(tmp_path_factory):
    return contracts(tmp_path_factory.mktemp("contracts"))


@pytest.mark.parametrize("name", NAMES)
def test_nothing_is_broken_and_every_addition_is_recorded(name, now):
    assert load(name)
    assert breaks(load(name), now[name]) == [], "This would break callers. Keep the old beside the new."
    assert additions(load(name), now[name]) == [], "To record these, run: python -m tests.frozen.record"


def test_every_command_with_json_has_a_shape(now):
    with_json = {name.removeprefix("agentx ") for name, items in now["commands"].items() if "--json" in items}
    assert with_json - set(now["json"]) == set(), "Run each in story.py, readings.py or observed.py."
    empty = {name for name, items in now["json"].items() if not any("." in path for path in items)}
    assert empty == {"sql", "config get"}, "These printed nothing whose shape could be seen."


def command(kind=int, default=10, *names, argument=None, name="search", **bounds):
    def run(limit=default, more=argument):
        pass

    run.__annotations__ = {
        "limit": Annotated[kind, typer.Option(*names or ("--limit", "-n"), **bounds)],
        "more": Annotated[str, typer.Option("--more") if argument is None else typer.Argument()],
    }
    app = typer.Typer(add_completion=False)
    app.command(name)(run)
    app.command("other")(lambda: None)
    return declared.commands(typer.main.get_command(app))


def taking(**fields):
    return {"tool": Shape().takes("in", create_model("In", **fields).model_json_schema())}


def giving(**fields):
    return {"tool": Shape().gives("out", create_model("Out", **fields).model_json_schema())}


def printing(value):
    return {"command": Shape().gave("out", value)}


def route(path="/pages", reply=int):
    app = FastAPI()
    app.get(path, response_model=reply)(lambda: None)
    return declared.http_routes(app)


def database(sql):
    with duckdb.connect() as connection:
        return declared.sql(connection.execute(sql))


def flow(function):
    return {"flow": declared.signature(function)}


Two, One = StrEnum("Two", "csv json"), StrEnum("One", "json")
Inner = create_model("Inner", key=str)
_MACRO = "CREATE MACRO m({}) AS TABLE SELECT 1 AS n"
_BREAKS = {
    "agentx search is gone": lambda: (command(), command(name="find")),
    "--limit is gone": lambda: (command(), command(int, 10, "--max", "-n")),
    "-n is gone": lambda: (command(), command(int, 10, "--limit")),
    "no longer has `default 10`": lambda: (command(), command(int, 20)),
    "no longer has `takes int`": lambda: (command(), command(str)),
    "no longer has `choice csv`": lambda: (command(Two, "json"), command(One, "json")),
    "`choice csv`": lambda: (command(list[Two] | None, None), command(list[One] | None, None)),
    "now has `max 50`": lambda: (command(max=100), command(max=50)),
    "now has `min 1`": lambda: (command(), command(min=1)),
    "--limit now has `required`": lambda: (command(), command(int, ...)),
    "argument 1 is new and required": lambda: (command(), command(argument=...)),
    "in.b is new and required": lambda: (taking(a=int), taking(a=int, b=int)),
    "in.a now has `required`": lambda: (taking(a=(int, 1)), taking(a=int)),
    "in.a no longer has `default 1`": lambda: (taking(a=(int, 1)), taking(a=(int, 2))),
    "in.a no longer has `takes string`": lambda: (taking(a=str), taking(a=Literal["x", "y"])),
    "in.a now has `max 9`": lambda: (taking(a=str), taking(a=(str, Field(max_length=9)))),
    "out.a no longer has `always`": lambda: (giving(a=int), giving(a=(int | None, None))),
    "out.a no longer has `value y`": lambda: (giving(a=Literal["x", "y"]), giving(a=Literal["x", "z"])),
    "out[].line is gone": lambda: (printing([{"line": 1}]), printing([{"lineStart": 1}])),
    "out.line now has `gives string`": lambda: (printing({"line": 1}), printing({"line": "1"})),
    "out.line now has `gives null`": lambda: (printing({"line": 1}), printing({"line": None})),
    "out now has `gives object`": lambda: (printing([]), printing({})),
    "GET /pages is gone": lambda: (route(), route("/page")),
    "200 now has `gives string`": lambda: (route(), route(reply=str)),
    "n is gone": lambda: (database("CREATE VIEW v AS SELECT 1 n"), database("CREATE VIEW v AS SELECT 1 m")),
    "`type INTEGER`": lambda: (
        database("CREATE VIEW v AS SELECT 1 n"),
        database("CREATE VIEW v AS SELECT 'x' n"),
    ),
    "parameter a is gone": lambda: (database(_MACRO.format("a := 1")), database(_MACRO.format("b := 1"))),
    "no longer has `place 2`": lambda: (flow(lambda a, b=1: 0), flow(lambda a, new=0, b=1: 0)),
    "parameter b is new and required": lambda: (flow(lambda a: 0), flow(lambda a, b: 0)),
}
_ADDITIONS = {
    "an alias": lambda: (command(), command(int, 10, "--limit", "-n", "--max")),
    "a choice": lambda: (command(One, "json"), command(Two, "json")),
    "a wider range": lambda: (command(max=50), command(max=100)),
    "a default": lambda: (command(int, ...), command()),
    "an optional input": lambda: (taking(a=int), taking(a=int, b=(int, 1))),
    "a required key of a new, optional input": lambda: (taking(a=int), taking(a=int, b=(Inner | None, None))),
    "a key": lambda: (printing({"a": 1}), printing({"a": 1, "b": 2})),
    "the type of what was null": lambda: (printing({"a": None}), printing({"a": 1})),
}


@pytest.fixture
def recorded(tmp_path, monkeypatch):
    monkeypatch.setattr(comparing, "CONTRACTS", tmp_path)
    return tmp_path / "sample.json"


@pytest.mark.parametrize("fault", _BREAKS)
def test_a_break_is_caught_and_cannot_be_recorded(fault, recorded):
    before, after = _BREAKS[fault]()
    assert comparing.record("sample", before) == []
    text = recorded.read_text()
    assert fault in "\n".join(comparing.record("sample", after))
    assert recorded.read_text() == text


@pytest.mark.parametrize("change", _ADDITIONS)
def test_an_addition_is_asked_for_and_can_be_recorded(change, recorded):
    before, after = _ADDITIONS[change]()
    comparing.record("sample", before)
    assert additions(load("sample"), after)
    assert comparing.record("sample", after) == []
    assert additions(load("sample"), after) == []
