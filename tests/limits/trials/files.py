import json

from agentx_core import jsonfile
from agentx_core.analytics.engine import MAX_MEMORY_GB
from agentx_core.config.loading import MAX_CONFIG_BYTES
from agentx_core.config.variables import MAX_ENV_BYTES
from agentx_core.connect import connecting
from agentx_core.scoring import files as scoring
from agentx_core.search.cases import MAX_CASES_BYTES
from tests.limits.inputs import grow, nested, padded
from tests.limits.table import trial
from tests.support.team_repos import row

QUESTION = "When do releases go out?"
SCORED = {"question": QUESTION, "expect": ["Tuesdays"]}
CASES = {"cases": [{"query": QUESTION, "expectedPaths": ["releases.md"]}]}
CONNECT = ("connect", "cursor", "--agent", "ada", "--project", ".")


def try_size(project, name, content, limit, *command):
    saying = f"is over the limit of {limit:,} bytes. Check that it is the right file."
    file = project.write(name, padded(content, limit + 1))
    project.refuses(*command, saying=saying)
    grow(file)
    project.refuses(*command, saying=saying)
    project.write(name, padded(content, limit))
    return project.ok(*command)


@trial("`agentx.json`; `.env`", MAX_CONFIG_BYTES, MAX_ENV_BYTES)
def settings(project):
    try_size(project, "agentx.json", {"wiki": {"dir": "${PLACE}"}}, MAX_CONFIG_BYTES, "config", "check")
    project.write("quay/berths.md", "# Berths")
    assert "berths.md" in try_size(project, ".env", "PLACE=quay\n#", MAX_ENV_BYTES, "wiki", "tree")


@trial(
    "The cases of `wiki eval`; the questions of `wiki score`",
    MAX_CASES_BYTES,
    scoring._MAX_BYTES,
    lowered={scoring: {"_MAX_BYTES": 100_000}},
)
def cases(project):
    command = ("wiki", "eval", "--cases", "cases.json", "--json")
    assert json.loads(try_size(project, "cases.json", CASES, MAX_CASES_BYTES, *command))["mrr"] == 1
    command = ("wiki", "score", "--questions", "questions.jsonl")
    try_size(project, "questions.jsonl", SCORED, scoring._MAX_BYTES, *command)
    if project.full:
        project.write("questions.jsonl", "{}\n" * 200_000 + "{")
        project.refuses(*command, saying="at line 200001")


@trial(
    "A client's settings, for `connect`", connecting.MAX_BYTES, lowered={connecting: {"MAX_BYTES": 100_000}}
)
def client_settings(project):
    grow(project.write(".cursor/mcp.json", ""))
    assert "mcpServers" in project.ok(*CONNECT, "--print")
    try_size(project, ".cursor/mcp.json", {"mine": 1}, connecting.MAX_BYTES, *CONNECT)
    assert json.loads((project.root / ".cursor/mcp.json").read_text()).keys() == {"mine", "mcpServers"}


@trial("Nesting in a JSON or TOML file that people edit", jsonfile.MAX_DEPTH)
def typed_nesting(project):
    def in_json(start):
        return lambda value: f'{json.dumps(start)[:-1]}, "deep": {value}}}'

    def in_toml(value):
        return f"deep = {value}\n{row('The quay is shut.')}"

    limit = jsonfile.MAX_DEPTH
    saying = f"nested more than {limit} levels deep"
    for name, around, command in (
        ("agentx.json", in_json({"wiki": {"dir": "docs"}}), ("config", "set", "node.name", "quay")),
        ("cases.json", in_json(CASES), ("wiki", "eval", "--cases", "cases.json")),
        (".cursor/mcp.json", in_json({"mine": 1}), CONNECT),
        (".codex/config.toml", in_toml, ("connect", "codex", *CONNECT[2:])),
        (".agentx/knowledge/facts.toml", in_toml, ("knowledge", "add", "It rains.", "--about=app:quay")),
    ):
        past = [around(nested(depth)) for depth in (limit, 200, 100_000)]
        for text in past + ["a." * 100_000 + "a = 1\n"] * name.endswith(".toml"):
            project.write(name, text)
            project.refuses(*command, saying=saying)
        project.write(name, around(nested(limit - 1)))
        project.ok(*command)


@trial("A query of `agentx sql`", MAX_MEMORY_GB, memory=1_500_000_000)
def sql(project):
    rows = 200_000 if project.full else 10_000
    project.ok("sql", f"SELECT i, repeat('a', 100) FROM range({rows}) t(i)", "--out", "rows.csv")
    assert (project.root / "rows.csv").stat().st_size > 100 * rows
    (given,) = project.json("sql", "SELECT current_setting('memory_limit') AS now")
    assert abs(float(given["now"].removesuffix("MiB")) * 2**20 / 10**9 - MAX_MEMORY_GB) < 0.001
    lowered = "" if project.full else "SET memory_limit = '20MB';"
    project.refuses(
        "sql",
        f"{lowered} SELECT list(i) FROM range(10_000_000_000) t(i)",
        saying="start the SQL with SET memory_limit",
    )
