"""`agentx connect`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from agentx_app.cli.options import Cwd, Dir, Json, not_together, workspace_at
from agentx_app.cli.terminal import note, print_json, say, warn

if TYPE_CHECKING:
    from agentx_core.connect.clients import Client

Report = dict[str, object]


class ClientName(StrEnum):
    claude_code = "claude-code"
    codex = "codex"
    cursor = "cursor"


def connect(
    name: Annotated[
        ClientName, typer.Argument(metavar="CLIENT", help="The client: claude-code, codex or cursor.")
    ],
    agent: Annotated[
        str | None,
        typer.Option(
            "--agent", help="Whose rights it gets. By default node.defaultAgent, else its own name."
        ),
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option(
            "--project", help="The folder that the client opens. By default the one with agentx.json."
        ),
    ] = None,
    user: Annotated[bool, typer.Option("--user", help="Connect it in all your projects.")] = False,
    only_print: Annotated[bool, typer.Option("--print", help="Print the entry, and write nothing.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take the entry and the hooks out.")] = False,
    no_hooks: Annotated[
        bool, typer.Option("--no-hooks", help="Claude Code: no context and no capture, only the server.")
    ] = False,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Add the wiki's MCP server, and for Claude Code its hooks, to a client's settings."""
    from agentx_core.connect import connecting, hooks
    from agentx_core.connect.clients import CLIENTS
    from agentx_core.connect.launching import agent_for, server_command

    if only_print and remove:
        raise not_together("--print", "--remove")
    if no_hooks and remove:
        raise not_together("--no-hooks", "--remove", "--no-hooks alone takes out only the hooks.")
    if user and project:
        raise not_together("--user", "--project")
    client = CLIENTS[name]
    folder = None if user else connecting.project_folder(project, cwd)
    target = _Target(
        client,
        file=folder / client.project_file if folder else client.user_file(),
        hooks_file=hooks.settings_file(folder) if name is ClientName.claude_code else None,
        is_for_user=user,
        is_quiet=as_json,
    )
    if remove:
        report = target.remove()
    else:
        workspace = workspace_at(cwd)
        agent = agent_for(workspace, agent, name.value)
        command = server_command(workspace, agent, dir)
        act = target.show if only_print else target.write
        report = act(command, agent, with_hooks=not no_hooks)
    if as_json:
        print_json({"client": name.value, "file": str(target.file), **report})


class _Target(NamedTuple):
    """A client's settings. Each action says what it did, unless it is quiet, and returns that for --json."""

    client: "Client"
    file: Path
    hooks_file: Path | None
    is_for_user: bool
    is_quiet: bool

    def show(self, command: list[str], agent: str, *, with_hooks: bool) -> Report:
        from agentx_core.connect import connecting, hooks

        report: Report = {"changed": False, "agent": agent, "command": command}
        if not self.is_quiet:
            note(f"For {self.file}:")
            say(connecting.snippet(self.client, command).rstrip(), wrap=False)
        if self.hooks_file and with_hooks:
            hook = hooks.hook_command(command)
            report["hooks"] = {"file": str(self.hooks_file), "changed": False, "command": hook}
            if not self.is_quiet:
                # Standard output stays the server's entry alone.
                note(f"For {self.hooks_file}:\n{hooks.snippet(hook, agent).rstrip()}")
        return report

    def write(self, command: list[str], agent: str, *, with_hooks: bool) -> Report:
        from agentx_core.connect import connecting, hooks

        hooks_file = self.hooks_file if with_hooks else None
        # Read first, so that neither file is written unless both can be read.
        variables = hooks.read_settings(hooks_file).get("env", {}) if hooks_file else {}
        changed = connecting.connect(self.client, self.file, command)
        self._wrote(changed, self.file, f"{self.client.title} reads as {agent}")
        report: Report = {"changed": changed, "agent": agent, "command": command}
        if hooks_file:
            hook = hooks.hook_command(command)
            changed = hooks.install(hooks_file, hook, agent)
            if (earlier := variables.get(hooks.AGENT_VARIABLE)) and earlier != agent:
                warn(f"{hooks.AGENT_VARIABLE} in {hooks_file} was {earlier}, and is now {agent}.")
            where = " in all your projects" if self.is_for_user else ""
            self._wrote(changed, hooks_file, f"hooks give it context and capture its turns{where}")
            report["hooks"] = {"file": str(hooks_file), "changed": changed, "command": hook}
        else:
            report |= self._remove_hooks()
        self._say(f"Restart {self.client.title}." if self.is_for_user else self.client.next_step)
        return report

    def remove(self) -> Report:
        from agentx_core.connect import connecting
        from agentx_core.connect.clients import SERVER_NAME

        changed = connecting.disconnect(self.client, self.file)
        self._say(
            f"Removed {SERVER_NAME} from {self.file}." if changed else f"{SERVER_NAME} is not in {self.file}."
        )
        return {"changed": changed, **self._remove_hooks()}

    def _remove_hooks(self) -> Report:
        from agentx_core.connect import hooks

        if self.hooks_file is None:
            return {}
        if changed := hooks.uninstall(self.hooks_file):
            self._say(f"Removed the hooks from {self.hooks_file}.")
        return {"hooks": {"file": str(self.hooks_file), "changed": changed}}

    def _wrote(self, changed: bool, file: Path, effect: str) -> None:
        self._say(f"{'Wrote' if changed else 'Nothing to change in'} {file}: {effect}.")

    def _say(self, line: str) -> None:
        if not self.is_quiet:
            say(line)
