import json

import pytest

from tests.support.searching import private, write_model

PAGES = {
    "ops/staging deploy.md": "# Staging Deploy\n\n## Steps\n\nPush the \x1b[31mtag to deploy the app.\n",
    "lunch.md": "# Lunch\n\nSoup on Friday, after the deploy. Keep the receipt.\n",
    "plans.md": private("# Plans\n\nDeploy plum-otter."),
}
HIT = {"name": "staging", "query": "how do I deploy the app", "expectedTitleContains": "staging deploy"}
MISS = {"name": "soup", "query": "broth", "expectedPaths": ["lunch.md"]}


@pytest.fixture
def root(make_workspace):
    return make_workspace(PAGES).root


@pytest.fixture
def wiki(cli, root):
    return lambda *arguments, **options: cli("wiki", *arguments, cwd=root, **options)


@pytest.fixture
def evaluate(wiki, root):
    def run(cases, *arguments, encoding="utf-8"):
        text = cases if isinstance(cases, str) else json.dumps(cases)
        (root / "cases.json").write_text(text, encoding=encoding)
        return wiki("eval", "--cases", "cases.json", *arguments)

    return run


def test_search_prints_the_place_and_a_clean_snippet(wiki):
    assert wiki("search", "deploy", "app", "--limit", 1).stdout.splitlines() == [
        "1. Staging Deploy",
        "   ops/staging deploy.md:1-5  Steps",
        "     Push the tag to deploy the app.",
    ]


def test_an_agent_gets_ranks_and_a_person_scores(wiki):
    first, second = json.loads(wiki("search", "deploy", "--json", env={"AGENTX_AGENT_ID": "bob"}).stdout)
    assert [(hit["rank"], hit["score"]) for hit in (first, second)] == [(1, 1), (2, 0.5)]
    assert first.keys() == {"path", "title", "rank", "score", "chunks"}
    assert first["chunks"][0].keys() == {"headingPath", "lineStart", "lineEnd", "snippet"}
    scores = [hit["score"] for hit in json.loads(wiki("search", "deploy", "--json", "--private").stdout)]
    assert len(scores) == 3 and scores[0] != 1


def test_an_agent_cannot_ask_its_way_to_a_private_page(wiki):
    bob = {"AGENTX_AGENT_ID": "bob"}
    result = wiki("search", "plum-otter", "--agent", "ada", env=bob)
    assert (result.stdout, result.stderr) == ("", "No page matches, among 2 pages.\n")
    assert wiki("search", "plum-otter", "--private", env=bob).returncode == 2


def test_an_empty_query_is_bad_usage(wiki):
    assert wiki("search", " ").returncode == 2


def test_a_skipped_file_is_named_to_a_person_only(wiki, root):
    (root / "docs/huge.md").write_text("x" * 2_000_001)
    assert "huge.md is skipped: it is over the limit of 2,000,000 bytes" in wiki("search", "soup").stderr
    result = wiki("index", "--json", env={"AGENTX_AGENT_ID": "bob"})
    report = json.loads(result.stdout)
    assert list(report.pop("embedded")) == ["model"]
    assert (report, result.stderr) == ({"pages": 2, "skipped": []}, "")


def test_a_plain_folder_is_not_littered_and_nothing_heavy_is_loaded(agentx, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_text("A heron.")
    assert agentx("wiki", "index", "--dir", "notes").stdout.startswith("1 page in the index.\n")
    result = agentx("wiki", "search", "heron", "--dir", "notes", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "a.md:1-1" in result.stdout and "tantivy" in imported
    assert not imported & {"prefect", "anthropic", "numpy", "httpx", "huggingface_hub"}
    assert [path.name for path in tmp_path.rglob("*")] == ["notes", "a.md"]


def test_embedding_is_turned_on_and_off(wiki, root):
    write_model(root / "tiny")
    assert wiki("index", "--model", "tiny").returncode == 2
    assert "3 new passages embedded" in wiki("index", "--embed", "--model", "tiny").stdout
    assert "lunch.md" in wiki("search", "invoice").stdout
    wiki("index", "--drop-embeddings")
    assert wiki("search", "invoice").stdout == ""


def test_eval_prints_the_misses_logs_and_fails_under_the_floor(evaluate, root):
    failed = evaluate({"cases": [HIT, MISS]})
    assert failed.returncode == 1 and "under the floor of 0.6" in failed.stderr
    assert "Miss: broth (soup)" in failed.stdout and "deploy the app" not in failed.stdout
    assert evaluate({"floor": 0.5, "cases": [HIT, MISS]}).returncode == 0
    log = (root / ".agentx/RETRIEVAL_SCORES.md").read_text()
    assert (log.count("Recall@3"), log.count("| docs | 2 | 2 | 0.500 | 0.500 | 0.500 |")) == (1, 2)


def test_eval_json(evaluate):
    second = {"query": "deploy", "expectedPaths": [".\\lunch.md"], "expectedTitleContains": "Staging"}
    score = json.loads(evaluate({"cases": [HIT, second, MISS]}, "--json", encoding="utf-16").stdout)
    assert score.pop("p50Ms") > 0
    both = ["ops/staging deploy.md", "lunch.md"]
    assert score == {
        "recallAt3": 0.6667,
        "recallAt12": 0.6667,
        "mrr": 0.5,
        "floor": 0.6,
        "passed": True,
        "results": [
            {"name": "staging", "paths": both, "picked": True, "rank": 1},
            {"name": "deploy", "paths": both, "picked": True, "rank": 2},
            {"name": "soup", "paths": [], "picked": False},
        ],
    }


def test_eval_finds_its_file_and_keeps_an_older_log(wiki, root):
    assert "There is no file of questions" in wiki("eval").stderr
    (root / ".agentx").mkdir(exist_ok=True)
    (root / ".agentx/retrieval-cases.json").write_text(json.dumps({"cases": [HIT]}))
    (root / ".agentx/RETRIEVAL_SCORES.md").write_text("| 2026-01-01 | 0.7 |")
    assert wiki("eval").returncode == 0
    assert (root / ".agentx/RETRIEVAL_SCORES.md").read_text().startswith("| 2026-01-01 | 0.7 |\n\n#")
    (root / "other.json").write_text(json.dumps({"cases": [{**MISS, "expectedPaths": ["gone.md"]}]}))
    result = wiki("eval", env={"AGENTX_RETRIEVAL_CASES": "other.json"})
    assert '"soup" expects a page that is not in the wiki' in result.stderr


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ('{"cases": [],}', "Remove the comma"),
        ([HIT], "must hold one JSON object"),
        ({"cases": []}, "cases: expected at least one entry"),
        ({"floor": 60, "cases": [HIT]}, "floor: expected at most 1"),
        ({"Floor": 1, "cases": [HIT]}, "Write floor"),
        ({"cases": [{"query": " "}]}, "cases[0].query"),
        ({"cases": [{"query": "soup"}]}, "does not say which page is right"),
        ({"cases": [{**HIT, "expectedPath": "lunch.md"}]}, "Write expectedPaths"),
    ],
)
def test_a_wrong_cases_file_names_the_cause(evaluate, cases, message):
    result = evaluate(cases)
    assert result.returncode == 1 and message in result.stderr
