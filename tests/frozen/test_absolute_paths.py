"""Records name a file or a team repository by a relative path where they can. An absolute one counts too."""

import json

from agentx_core.capture.ledger import open_ledger
from agentx_core.wiki.folder import own_wiki
from tests.support.capturing import LONG, chat
from tests.support.team_repos import Hub, add, member


def test_a_file_keeps_a_channel_that_is_noted_under_its_absolute_path(make_workspace, cli):
    root = (workspace := make_workspace()).root
    (root / "chat.json").write_text(json.dumps(chat("When do we release?", LONG)))
    with open_ledger(own_wiki(workspace)) as ledger, ledger.turn():
        ledger.put(("channel of", root / "chat.json"), "webchat")
    cli("ingest", "chat.json", cwd=root)
    assert [each["trust"] for each in json.loads(cli("wiki", "entries", "--json", cwd=root).stdout)] == [
        "external"
    ]


def test_a_push_that_is_noted_under_the_absolute_path_is_not_forgotten(tmp_path, cli):
    add(workspace := Hub(tmp_path).member("ana"), "The ledger closes at six.")
    cli("knowledge", "push", cwd=workspace.root)
    member(workspace.root, repo="../hub.git")
    status = json.loads(cli("knowledge", "status", "--offline", "--json", cwd=workspace.root).stdout)
    assert (status["unpushed"], status["lastPush"]["ok"]) == (0, True)
