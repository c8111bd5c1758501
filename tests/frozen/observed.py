"""The contracts that show only in a run: each command's JSON, exit statuses, and the hook's output."""

import json
import subprocess
import sys
from collections import defaultdict
from functools import cache
from unittest.mock import patch

from agentx_models.answers import Answer
from agentx_models.base import Record
from agentx_models.daemon import DaemonStatus, Event
from tests.frozen.readings import read_everything
from tests.frozen.shapes import Shape
from tests.frozen.story import AS_OPS, tell
from tests.frozen.user import NO_MODEL, User, command_tree
from tests.support.team_repos import git

# Commands whose record is not recognised in their output, or that need a daemon, which is slow to start.
_PRINTS = {"wiki query": Answer, "daemon start": DaemonStatus, "daemon watch": Event}
# What these print is the user's own choice of columns or keys.
_FREE_FORM = ("sql", "config get")
_NAMED_BY_DATA = (".lanes", ".renamed", ".byTrust", ".byChannel", ".config")

_OTHER_COMMANDS = """\
demo
doctor
config check
daemon status
wiki search backups
wiki index
wiki lint
wiki absorb --dry-run
wiki promote --failures --procedures
wiki score --compare score.json score.json
wiki restore export.md
memory check
memory facts scrub
memory facts flag-unsourced
knowledge search ledger
knowledge graph
knowledge status
analytics path
usage --by day
usage --by model
usage --by purpose"""
_WHEN = {
    None: "as a person",
    "AGENTX_AGENT_ID": "as an agent",
    "MODEL_PROVIDER": "with no model",
    "MESH_TOKEN": "with a wrong token",
}
_EXITS = {
    "wiki query plants": NO_MODEL,
    "wiki query plants --dir empty": NO_MODEL,
    "wiki query": {},
    "wiki query plants --private": AS_OPS,
    "wiki verify docs/backups.md": {},
    "wiki verify docs/export.md --no-model": {},
    "wiki verify --dir faulty --no-model": {},
    "wiki verify --dir faulty --no-model --allow-unchecked": {},
    "wiki lint --dir faulty": {},
    "wiki lint --dir faulty --strict": {},
    "wiki eval --cases missed.json": {},
    "wiki facts set --subject Juniper --attribute plan --value Gold --source chat": AS_OPS,
    "wiki sync": {"MESH_TOKEN": "not-the-token-of-the-peers"},
    "wiki absorb": NO_MODEL,
    "memory facts extract": NO_MODEL,
    "ingest torn.json": {},
    "approvals list": AS_OPS,
    "config check --cwd invalid": {},
    "doctor --cwd invalid": {},
    "daemon status": {},
    "no-such-command": {},
}


def observe(folder):
    """Tells the story in `folder`. Gives its user, and the contracts by name."""
    shapes = defaultdict(Shape)
    for command, record in _PRINTS.items():
        shapes[command].gives("out", _schema(record))

    class Watched(User):
        def __call__(self, command, *arguments, **options):
            records = []
            with patch.object(Record, "model_dump", _noting(records)):
                output = super().__call__(command, *arguments, **options)
            name = _command_in([*command.split(), *map(str, arguments)])
            if name in _FREE_FORM:
                shapes[name].gave("out", type(output)())
                return output
            shapes[name].gave("out", output, _NAMED_BY_DATA)
            for path, record in _records_in("out", output, records):
                shapes[name].gives(path, _schema(record))
            return output

    user, _ = tell(folder, "plain", Watched)
    read_everything(user)
    _run_the_rest(user)
    return user, {"json": shapes, "hook": _hook(user), "exits": _exits(user)}


def _run_the_rest(user):
    for line in _OTHER_COMMANDS.splitlines():
        user(line)
    answer_id = user("wiki query", "How long are backups kept?", env=NO_MODEL)["id"]
    user("wiki feedback", answer_id, "--right", "--expected", "backups.md")
    user("wiki feedback", "--export", "rated-cases.json")
    user("approvals show", user.waiting("repair")[0])
    for kind in ("page", "lesson", "retirement"):
        user("wiki proposals show", user.waiting(kind)[0])
    git(user.root.parent, "init", "-q", "--bare", "--template=", "-b", "main", "new.git")
    user.run("config", "set", "knowledge.sync.repo", "../new.git")
    user("knowledge init-repo")
    user("knowledge refresh-docs")


def _exits(user):
    user.write("empty/.keep", "")
    user.write("faulty/page.md", "# Page\n\nSee [this](gone.md).\n\nother/repo#5 is open.\n")
    user.write("missed.json", {"cases": [{"query": "plants", "expectedPaths": ["backups.md"]}]})
    user.write("torn.json", '[{"role": "user", "content": \n"Hel\n')
    user.write("invalid/agentx.json", "{")
    return {
        line: {_WHEN[next(iter(env), None)]: {f"exits {user.run(*line.split(), exits=None, env=env)}"}}
        for line, env in _EXITS.items()
    }


def _hook(user):
    user("approvals approve", *user.waiting("lesson"))
    found = {}
    for name, fields in {
        "SessionStart": {"source": "startup"},
        "UserPromptSubmit": {"prompt": "Which plan is Larkspur on?"},
        "PostToolUseFailure": {"tool_name": "send_mail", "error": "Error: mailbox is full"},
        "Stop": {},
    }.items():
        command = [sys.executable, "-m", "agentx_app.hook", "--agent", "ops", "--cwd", user.root]
        event = json.dumps({"hook_event_name": name, "session_id": name, **fields})
        with patch.dict("os.environ", AGENTX_HOOK_DEADLINE_MS="60000"):
            done = subprocess.run(command, input=event, capture_output=True, text=True)
        found[name] = shape = Shape().gave("out", output := json.loads(done.stdout or "null"))
        shape["process"] = {f"exits {done.returncode}", "prints" if done.stdout else "is silent"}
        if output:
            shape["out.hookSpecificOutput.hookEventName"].add(output["hookSpecificOutput"]["hookEventName"])
    return found


def _command_in(words):
    command, name = command_tree(), []
    while hasattr(command, "commands"):
        name.append(words[len(name)])
        command = command.commands[name[-1]]
    return " ".join(name)


def _noting(records, dump=Record.model_dump):
    def noted(record, **options):
        records.append((printed := dump(record, **options), type(record)))
        return printed

    return noted


def _records_in(path, value, records):
    """The parts of an output that are a whole record. Its schema has the keys that this run left out."""
    if isinstance(value, list):
        return {pair for each in value for pair in _records_in(f"{path}[]", each, records)}
    if not isinstance(value, dict):
        return set()
    if record := next((kind for printed, kind in reversed(records) if printed == value), None):
        return {(path, record)}
    return {pair for key, each in value.items() for pair in _records_in(f"{path}.{key}", each, records)}


@cache
def _schema(record):
    return record.model_json_schema(mode="serialization")
