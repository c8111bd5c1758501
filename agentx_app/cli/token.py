"""`agentx token`."""

from typing import Annotated

import typer

from agentx_app.cli.options import Cwd, Json, operators_home, workspace_at
from agentx_app.cli.terminal import note, print_json, say, warn
from agentx_core.text import one_line

app = typer.Typer(help="Give agents tokens for the daemon's HTTP API and /mcp.", no_args_is_help=True)


@app.command()
def create(
    agent: Annotated[str, typer.Option("--agent", help="The agent whose rights the token has.")],
    name: Annotated[str | None, typer.Option("--name", help="A reminder of where it is used.")] = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Make a token and print it. It cannot be shown again."""
    from agentx_core.tokens import Tokens

    home = operators_home(cwd, "Creating a token")
    known = workspace_at(cwd).config.agents
    record, token = Tokens(home).create(agent, name)
    if known and record.agent not in known:
        warn(f'The agent "{record.agent}" is not in agentx.json. The agents are: {", ".join(known)}.')
    if as_json:
        print_json({**record.to_json(), "token": token})
    else:
        print(token)
        note(f"This is token {record.id}, for {record.agent}. Copy it now: only its hash is kept.")


@app.command("list")
def list_tokens(as_json: Json = False, cwd: Cwd = None) -> None:
    """List the agents' tokens."""
    from agentx_core.tokens import Tokens

    tokens = Tokens(operators_home(cwd, "The list of tokens")).listed()
    if as_json:
        print_json([token.to_json() for token in tokens])
        return
    width = max((len(token.agent) for token in tokens), default=0)
    for token in tokens:
        about = f"  {token.created_at[:10]}  {one_line(token.name or '')}".rstrip()
        say((token.id, "bold"), f"  {one_line(token.agent):<{width}}", (about, "dim"))
    if not tokens:
        note("No agent has a token. Make one with `agentx token create --agent NAME`.")


@app.command()
def revoke(
    id: Annotated[str, typer.Argument(help="As `token list` shows it, or `operator` to replace yours.")],
    cwd: Cwd = None,
) -> None:
    """End a token at once, also in a running daemon."""
    from agentx_core.tokens import OPERATOR, Tokens

    tokens = Tokens(operators_home(cwd, "Revoking a token"))
    if id == OPERATOR:
        tokens.renew_operator()
        say(f"The operator's token is replaced. The new one is in {tokens.operator_file}.")
    else:
        say(f"Token {id}, for {one_line(tokens.revoke(id).agent)}, is revoked.")
