"""`agentx config`: check, read and change the settings."""

from typing import Annotated

import typer

from agentx_app.cli.options import Cwd, Json, workspace_at
from agentx_app.cli.terminal import print_json, say, warn
from agentx_core.errors import AgentxError

app = typer.Typer(help="Check, read and change agentx.json.", no_args_is_help=True)

Key = Annotated[
    str, typer.Argument(help="A setting, such as wiki.query.maxPages or wiki.query.live.sources.0.url.")
]


@app.command()
def check(cwd: Cwd = None, as_json: Json = False) -> None:
    """Check agentx.json and .env, without asking any host."""
    from agentx_core.config.doubts import doubts_about_files, doubts_about_targets
    from agentx_core.config.loading import no_config
    from agentx_core.workspace import open_workspace

    try:
        workspace = open_workspace(cwd)
        if workspace.config_path is None:
            raise no_config(workspace.root)
    except AgentxError as error:
        if as_json:
            print_json({"valid": False, "error": str(error), "warnings": []})
        raise
    warnings = [*doubts_about_files(workspace), *doubts_about_targets(workspace)]
    if as_json:
        print_json({"valid": True, "path": str(workspace.config_path), "warnings": warnings})
        return
    warn(*warnings)
    say(("✓", "green"), " Config valid")


@app.command()
def get(
    key: Annotated[str | None, typer.Argument(help="A setting, such as wiki.query. By default all.")] = None,
    cwd: Cwd = None,
    as_json: Json = False,
) -> None:
    """Print a setting, with defaults filled in and secrets masked."""
    from agentx_core.config.showing import get_setting

    value = get_setting(workspace_at(cwd), key)
    if isinstance(value, str) and not as_json:
        say(value, wrap=False)
    else:
        print_json(value)


# A value such as -1 is not an option.
@app.command("set", context_settings={"ignore_unknown_options": True})
def set_(
    key: Key,
    value: Annotated[str, typer.Argument(help="Text, a number, true or false, a,b for a list, or JSON.")],
    cwd: Cwd = None,
) -> None:
    """Change one setting. The rest of the file stays as it is."""
    from agentx_core.config.editing import set_setting

    _report(set_setting(cwd, key, value), f"Set {key}")


@app.command()
def unset(key: Key, cwd: Cwd = None) -> None:
    """Remove a key or a list's entry, so that the default holds."""
    from agentx_core.config.editing import unset_setting

    _report(unset_setting(cwd, key), f"Unset {key}")


def _report(warnings: list[str], done: str) -> None:
    warn(*warnings)
    say(("✓ ", "green"), done)
