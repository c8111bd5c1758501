"""The contracts that the code declares."""

import asyncio
import importlib
import inspect
import json
import pkgutil
import re
from enum import Enum, EnumType
from pathlib import Path
from types import UnionType
from typing import Literal, get_args, get_origin, get_type_hints

import flows as flows_package
from agentx_app.mcp.server import build_server
from agentx_core.schedules.jobs import JOBS
from agentx_models.config import Config
from tasks.runtime import Job
from tests.frozen.shapes import Shape

_ROOT = Path(__file__).parents[2]
_PACKAGES = ("agentx_app", "agentx_core", "agentx_models", "deployments", "flows", "tasks")
_VARIABLE = re.compile(
    r"(AGENTX|ANTHROPIC|OPENAI|GITHUB|GH|GITLAB|MESH|CLAUDE|CODEX)_[A-Z_]+|PREFECT_(API|UI)_URL|VISUAL|EDITOR"
)
# We set the first two for our own child processes, and read the last only to switch it off.
_INTERNAL = {"AGENTX_GIT_TOKEN", "AGENTX_SETTINGS_FD", "ANTHROPIC_CUSTOM_HEADERS"}


def commands(command, name="agentx"):
    """An alias is an item of its own. An argument goes by its place, since nobody types its name."""
    items = {"itself": {"group" if hasattr(command, "commands") else "command"}}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    hints = get_type_hints(inspect.unwrap(command.callback)) if command.callback else {}
    for each in command.params:
        names = [f"argument {arguments.index(each) + 1}"] if each in arguments else each.opts
        items |= dict.fromkeys(names, _parameter(each, hints[each.name]))
        items |= {name: {f"undoes {each.opts[0]}"} for name in each.secondary_opts}
    found = {name: items}
    for word, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, f"{name} {word}")
    return found


def _parameter(each, hint):
    kind = hint if get_origin(hint) is Literal else next(iter(get_args(hint)), hint)
    while get_origin(kind) in (list, tuple):
        kind = get_args(kind)[0]
    choices = [member.value for member in kind] if isinstance(kind, EnumType) else []
    choices += get_args(kind) if get_origin(kind) is Literal else ()
    default = each.default.value if isinstance(each.default, Enum) else each.default
    traits = {"required" if each.required else f"default {json.dumps(default, default=str)}"}
    traits.add(
        "flag" if getattr(each, "is_flag", False) else f"takes {'a choice' if choices else kind.__name__}"
    )
    traits |= {f"choice {choice}" for choice in choices}
    traits |= {
        f"{end} {getattr(each, end)}" for end in ("min", "max") if getattr(each, end, None) is not None
    }
    if each.multiple or each.nargs != 1:
        traits.add("repeats" if each.multiple or each.nargs < 0 else f"values {each.nargs}")
    return traits


def mcp_tools():
    return {
        tool.name: Shape().takes("in", tool.input_schema).gives("out", tool.output_schema or {})
        for tool in asyncio.run(build_server(None).list_tools())
    }


def http_routes(app):
    document = app.openapi()
    found = {"/mcp": {"itself": set()}} if any(getattr(r, "path", "") == "/mcp" for r in app.routes) else {}
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            shape = found[f"{method.upper()} {path}"] = Shape()
            shape["token"].add("required" if route.get("security") != [{}] else "optional")
            for each in route.get("parameters", ()):
                shape.takes(name := f"{each['in']} {each['name']}", each["schema"], document)
                shape[name].add("required" if each.get("required") else "optional")
            for media, body in route.get("requestBody", {}).get("content", {}).items():
                shape.takes("body", body.get("schema", {}), document)["body"].add(f"as {media}")
            for status, reply in route["responses"].items():
                for media, body in reply.get("content", {}).items():
                    shape.gives(status, body.get("schema", {}), document)[status].add(f"as {media}")
    return found


def sql(database):
    """`database` is analytics.duckdb, open. The schema `raw` is internal."""

    def columns(query):
        return {name: {f"type {kind}"} for name, kind, *_ in database.sql(f"DESCRIBE {query}").fetchall()}

    ours = "WHERE schema_name = 'main' AND NOT internal"
    views = database.sql(f"SELECT view_name FROM duckdb_views() {ours}").fetchall()
    found = {name: columns(name) for (name,) in views}
    macros = f"SELECT function_name, function_type, parameters FROM duckdb_functions() {ours}"
    for name, kind, parameters in database.sql(macros).fetchall():
        found[f"{name}()"] = {f"parameter {each}": {f"place {n}"} for n, each in enumerate(parameters, 1)}
        if kind == "table_macro":
            found[f"{name}()"] |= columns(f"FROM {name}()")
    return found


def settings():
    return {"agentx.json": Shape().takes("", Config.model_json_schema())}


def variables():
    """Each name that the source holds as a whole string."""
    texts = (file.read_text(encoding="utf-8") for name in _PACKAGES for file in (_ROOT / name).rglob("*.py"))
    names = {name for text in texts for name in re.findall(r'"([A-Z_]+)"', text) if _VARIABLE.fullmatch(name)}
    return {"variables": {name: set() for name in names - _INTERNAL}}


def flows():
    """By entrypoint, as a user's prefect.yaml names them."""
    found = {"scheduled jobs": {job.name: set() for job in JOBS}}
    for module in pkgutil.iter_modules(flows_package.__path__, "flows."):
        for name, flow in vars(importlib.import_module(module.name)).items():
            if isinstance(flow, Job) and flow.plain.__module__ == module.name:
                found[f"{module.name}:{name}"] = {"name": {flow.name}, **signature(flow.plain)}
    return found


def signature(function):
    found = {}
    for place, each in enumerate(inspect.signature(function).parameters.values(), 1):
        forms = get_args(each.annotation) if isinstance(each.annotation, UnionType) else [each.annotation]
        traits = {"takes " + re.sub(r"\w+\.(?=\w)", "", inspect.formatannotation(form)) for form in forms}
        traits.add("required" if each.default is each.empty else f"default {each.default!r}")
        found[f"parameter {each.name}"] = traits | (
            set() if each.kind is each.KEYWORD_ONLY else {f"place {place}"}
        )
    return found
