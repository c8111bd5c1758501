"""How `--help` lists commands: under headings, each with its whole first sentence.

A command that is looked for in the wrong group is pointed to its place.
"""

from typing import Any

import typer
from typer.core import TyperGroup

# By the group's name. A command that is named in no section is listed under "Commands".
_SECTIONS = {
    "agentx": {
        "Get started": "demo init doctor connect",
        "Use": "wiki knowledge memory context console",
        "Learn from agents": "ingest approvals trace usage sql analytics",
        "Operate": "config daemon schedule token mcp",
    },
    "wiki": {
        "Ask and read": "query feedback search read tree corpora",
        "Keep it true": "verify lint facts questions answer history restore",
        "Learn": "absorb entries status promote proposals gaps",
        "Tune and measure": "index summarize eval score",
        "Share": "sync export",
    },
    "knowledge": {
        "Read": "search page graph",
        "Change": "add edit retire pin unpin inbox",
        "Learn": "capture suggest",
        "Share with a team": "push pull status init-repo refresh-docs",
    },
}
_UNCUT = 1000
_OTHER_WORDS = {"ask": "query"}


def sections_of(group: TyperGroup) -> dict[str, list[str]]:
    """The names of the group's commands, by heading."""
    sections = {heading: names.split() for heading, names in _SECTIONS.get(group.name or "", {}).items()}
    placed = {name for names in sections.values() for name in names}
    others = [name for name, command in group.commands.items() if not (command.hidden or name in placed)]
    return sections | ({"Commands": others} if others else {})


def _meant_by(typed: str, ctx: Any) -> list[str]:
    """The whole commands that a word may stand for, in a group that has no such command."""
    if typed == "help":
        return [f"{ctx.command_path} --help"]
    name, top = _OTHER_WORDS.get(typed, typed), ctx.find_root()
    places = {ctx.command_path: ctx.command, top.command_path: top.command}
    places |= {f"{ctx.command_path} {word}": below for word, below in ctx.command.commands.items()}
    return [f"{path} {name}" for path, place in places.items() if name in getattr(place, "commands", ())]


class _Listed(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.commands and (meant := _meant_by(args[0], ctx)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {' or '.join(map(repr, meant))}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.BadParameter as error:
            # Typer checks values with pydantic, and passes its prefix on.
            error.message = error.message.removeprefix("Value error, ")
            raise

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections = sections_of(self)
        width = max(len(name) for names in sections.values() for name in names)
        for heading, names in sections.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(width), self.commands[name].get_short_help_str(_UNCUT)) for name in names]
                )


def list_in_sections(app: typer.Typer) -> None:
    """Call it once every group has been added."""
    app.info.cls = _Listed
    for group in app.registered_groups:
        if group.typer_instance:
            list_in_sections(group.typer_instance)
