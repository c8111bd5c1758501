"""`team/`: this machine's copy of the teammates' facts, a file for each lane."""

import os
import shutil
from pathlib import Path

from agentx_core.errors import AgentxError
from agentx_core.files import write_atomic
from agentx_core.knowledge.folder import TEAM, TEAM_BEFORE, writing
from agentx_core.knowledge.rows import parse_facts
from agentx_core.knowledge.store import Knowledge
from agentx_core.text import one_line
from agentx_core.workspace import Workspace


def replace_team(workspace: Workspace, files: dict[str, str]) -> None:
    """Make `team/` hold exactly these lanes' files: all of them or, also when killed, none."""
    for lane, text in files.items():
        if not lane or lane[0] == "." or lane != one_line(lane) or {"/", "\\"} & set(lane):
            raise AgentxError(f'"{one_line(lane, 80)}" is not a lane.', "Rename its file in the repository.")
        parse_facts(text, f"facts/{lane}.toml", "team")
    with writing(workspace) as folder:
        try:
            _swap_team(folder, files)
        except OSError as error:
            raise AgentxError(
                f"{folder / TEAM} cannot be replaced: {error.strerror}.",
                "Check its rights and the free space.",
            ) from None
    Knowledge(workspace).warm()


def _swap_team(folder: Path, files: dict[str, str]) -> None:
    team, before, spare = folder / TEAM, folder / TEAM_BEFORE, folder / ".team-spare"

    def drop_before() -> None:
        shutil.rmtree(spare, ignore_errors=True)
        if before.exists():
            before.rename(spare if team.exists() else team)
            shutil.rmtree(spare, ignore_errors=True)

    drop_before()
    spare.mkdir()
    for lane, text in files.items():
        write_atomic(spare / f"{lane}.toml", text.encode(errors="replace"))
    if os.path.lexists(team):
        team.rename(before)
    spare.rename(team)
    drop_before()
