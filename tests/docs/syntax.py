"""Commands that are named and not run, held to the real command tree."""

import re

import typer.main

from agentx_app.cli import app

TREE = typer.main.get_command(app)

_QUOTED = re.compile(r"""'[^']*'|"[^"$]*"|(?<!\S)#.*""")
_CALL = re.compile(
    r"(?:^|[(/;|&:]|^\s*-|\b\w+=\S*)\s*(?<![\w.-])agentx(?:-wiki)? +((?:(?! \| |&&|[;)>`\n]).)+)"
)


def calls_in(text):
    """What follows each `agentx` in a line of shell, or of a file that holds one."""
    return _CALL.findall(_QUOTED.sub("TEXT", text.replace("\\\n", " ")))


def calls_in_span(span):
    """As `calls_in`, and a command that leaves out the program's name, as in `wiki verify --propose`."""
    first, _, rest = span.partition(" ")
    is_short = first in TREE.commands and re.match(r"[a-z][a-z|-]*( |$)|--", rest)
    return calls_in(f"agentx {span}" if is_short else span)


def fault_in(call):
    """Why the command line would not know this command or one of its flags, or None."""
    command, words, name = TREE, call.split(), "agentx"
    while hasattr(command, "commands") and words and re.fullmatch(r"[a-z][\w|-]*", words[0]):
        names = words.pop(0).split("|")
        if unknown := [each for each in names if each not in command.commands]:
            return f"`{name}` has no command `{unknown[0]}`"
        command, name = command.commands[names[0]], f"{name} {names[0]}"
    known = {"-h", "--help", *(flag for each in command.params for flag in each.opts + each.secondary_opts)}
    flags = re.findall(r"(?<![^\s\[|])--?[a-z][\w-]*", " ".join(words))
    return next((f"`{name}` has no flag `{flag}`" for flag in flags if flag not in known), None)
