"""Everything that a workspace stores, read through the commands."""

_LISTS = """\
config get
wiki corpora
wiki tree --private
wiki tree --corpus handbook
wiki history export.md
wiki history leave.md --corpus handbook
wiki status
wiki entries --private
wiki facts list
wiki facts proposals list --all
wiki questions --status all
wiki proposals list --all
wiki gaps --since all
approvals list --all
approvals list --all --dir ../handbook
memory list --agent ops
memory list --agent support
memory show deploys
memory versions deploys
memory versions дежурство
memory facts list --all
memory facts summary
knowledge page app:ledger
knowledge page app:portal
knowledge page schedule:wiki-absorb
knowledge pin
knowledge inbox
knowledge status --offline
trace list --since all --limit 0
trace lessons --since all
usage --since all
analytics status
schedule list
token list"""
_TABLES = ("tasks", "steps", "lesson_uses", "queries", "live_reads", "model_calls")


def read_everything(user):
    """Pairs of a command's words and its JSON."""
    read = {line: user(line) for line in _LISTS.splitlines()}
    (busiest,) = user("sql", "SELECT task_id FROM steps GROUP BY ALL ORDER BY count(*) DESC, task_id LIMIT 1")
    more = [
        *(["wiki", "read", page["path"], "--private"] for page in read["wiki tree --private"]),
        *(["wiki", "entries", entry["id"], "--private"] for entry in read["wiki entries --private"]),
        *(["wiki", "facts", "show", fact["id"]] for fact in read["wiki facts list"]),
        ["trace", "show", busiest["task_id"]],
        *(["sql", f"FROM {table}"] for table in _TABLES),
    ]
    pairs = [(line.split(), output) for line, output in read.items()]
    return pairs + [(words, user("", *words)) for words in more]


def lost(then, now, where=""):
    """What `now` lacks of `then`. It may have more keys, and its lists may be in another order."""
    if isinstance(then, dict) and isinstance(now, dict):
        gone = [f"{where}.{key} is gone" for key in then if key not in now]
        return gone + [
            each for key in then if key in now for each in lost(then[key], now[key], f"{where}.{key}")
        ]
    if isinstance(then, list) and isinstance(now, list):
        if len(then) != len(now):
            return [f"{where} had {len(then)} items, and has {len(now)}"]
        left, faults = list(now), []
        for index, item in enumerate(then):
            if lost(item, match := left[0]):
                match = min(left, key=lambda other: len(lost(item, other)))
            left.remove(match)
            faults += lost(item, match, f"{where}[{index}]")
        return faults
    return [] if then == now else [f"{where} was {then!r}, and is {now!r}"]
