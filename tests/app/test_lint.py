import json

import pytest

from tests.support.model_server import ModelServer, cut_off, http_error

TEXT = "This page says enough about its subject to be more than a stub.\n"
OKF = "---\ntype: Runbook\n{}---\n" + TEXT


@pytest.fixture
def lint(cli, make_workspace):
    def run(pages, *arguments, config=None, env=None):
        root = make_workspace(pages, config).root
        result = cli("wiki", "lint", "--json", *arguments, cwd=root, env=env)
        result.found = [
            (each["rule"], each["file"].removeprefix("docs/"), each["line"])
            for each in (json.loads(result.stdout)["findings"] if result.stdout else [])
        ]
        return result

    return run


def test_a_sound_wiki_has_no_findings(lint):
    result = lint(
        {
            "README.md": f"# Docs\n\n{TEXT}[One](a/one.md#set-up-v2), [[Two]], "
            "[code](../agentx.json), [a](a/)\n"
            "[site](https://example.com/x.md), [app](/login), [mail](mailto:a@example.com), [up](#docs)\n"
            "`[[in code]]`, [template]({{ page.url }})\n\n```\n[gone](gone.md)\n```\n",
            "a/one.md": f"# One\n\n{TEXT}\n## Set up (v2)\n\n"
            "![chart](chart%20one.png) [old](two.md#legacy)\n",
            "a/two.md": f'# Two\n\n{TEXT}<a name="legacy"></a>\n',
            "a/chart one.png": b"\x89PNG",
        },
        "--strict",
    )
    assert (result.returncode, result.found) == (0, [])


@pytest.mark.parametrize(
    "link",
    ["[x](gone.md)", "[[Gone]]", "[[Gone|x]]", "![x](gone.png)", "[x](/gone.md)", "[x](b.md#no)", "[x](#no)"],
)
def test_a_broken_link_is_named_by_its_line(lint, link):
    result = lint({"index.md": f"# A\n\n{TEXT}[b](b.md) and\nthen {link}\n", "b.md": f"# B\n\n{TEXT}"})
    assert (result.returncode, result.found) == (0, [("broken-link", "index.md", 5)])


def test_ignore_markers(lint):
    secret, marker = "postgres://app:made-up-pw9@db.example/x", "<!-- agentx-ignore: an example -->"
    pages = {
        "a.md": f"{TEXT}\nUse {secret} {marker}\n\n{marker}\n```\n{secret}\n```\n\n{secret}\n",
        "b.md": f"{TEXT}\n[x](gone.md) {marker}\n\n[y](gone.md)\n",
        "c.md": f"<!-- agentx-ignore-file -->\n\n[x](gone.md)\n\n{secret}\n",
    }
    assert lint(pages).found == [("secret", "a.md", 10), ("broken-link", "b.md", 5), ("secret", "c.md", 5)]
    assert lint(pages, "--format", "sarif").returncode == 2


def test_strict_fails_on_a_warning_and_never_on_a_note(lint):
    pages = {"index.md": f"{TEXT}[a](a.md)\n", "a.md": "# A\n\nTODO\n", "b.md": f"\n# B\n\n{TEXT}"}
    result = lint(pages, "--strict")
    assert (result.returncode, result.found) == (0, [("stub", "a.md", 1), ("orphan", "b.md", 2)])
    pages["c.md"] = f"---\ntitle: b\n---\n{TEXT}"
    assert ("duplicate-title", "c.md", 2) in (result := lint(pages, "--strict")).found
    assert result.returncode == 1
    assert lint(pages, "--strict", "--skip", "duplicate-title,stub").returncode == 0
    assert "The rules are" in lint(pages, "--skip", "stubs").stderr


def test_a_page_in_the_sites_menu_is_no_orphan(lint, tmp_path):
    pages = {"index.md": f"{TEXT}[a](a.md)\n", "a.md": TEXT, "guide/b.md": TEXT}
    assert lint(pages).found == [("orphan", "guide/b.md", 1)]
    (tmp_path / "project/mkdocs.yml").write_text("nav:\n  - B: guide/b.md\n")
    assert lint(pages).found == []


def test_a_bad_header_is_named_with_its_line(lint):
    result = lint({"a.md": f"---\ntags: [x]\ntitle: Rollback: step two\n---\n{TEXT}", "b.md": TEXT})
    assert (result.returncode, result.found) == (1, [("front-matter", "a.md", 3)])


def test_a_secret_is_found_and_not_repeated(lint):
    result = lint({"a.md": f"{TEXT}Rotate the token monthly.\npostgres://app:made-up-pw9@db.example/x\n"})
    assert (result.returncode, result.found) == (1, [("secret", "a.md", 3)])
    assert "made-up-pw9" not in result.stdout + result.stderr


def test_a_file_that_cannot_be_read_is_an_error(lint):
    assert lint({"a.md": b"a\0b"}).found == [("unreadable", "a.md", 1)]


@pytest.mark.parametrize(
    ("date", "rules"),
    [
        ("2020-01-01", ["stale-after"]),
        ("2020-01-01T10:00:00+02:00", ["stale-after"]),
        ("2999-01-01", []),
        ("next spring", ["front-matter"]),
    ],
)
def test_stale_after(lint, date, rules):
    assert lint({"a.md": OKF.format(f"stale_after: {date}\n")}).found == [(r, "a.md", 3) for r in rules]


def test_a_conforming_bundle_passes(lint):
    header = "verified: {by: 'human:ops', at: 2026-01-01T10:00:00Z}\nsources:\n  - resource: db\nown: key\n"
    bundle = {
        "index.md": '---\nokf_version: "0.2"\n---\n# Hosts\n\n* [Db](/hosts/db.md) - the database\n',
        "log.md": "# Log\n\n## 2026-02-01\n\n## 2026-01-01\n",
        "README.md": TEXT,
        "hosts/db.md": OKF.format(header),
    }
    result = lint(bundle, "--okf", "--strict")
    assert (result.returncode, result.found) == (0, [])


@pytest.mark.parametrize(
    ("path", "text", "rule", "line"),
    [
        ("a.md", TEXT, "okf", 1),
        ("a.md", f"---\ntitle: A\ntype:\n---\n{TEXT}", "okf", 3),
        ("a.md", f"---\ntype: [a]\n---\n{TEXT}", "okf", 2),
        ("a.md", f'+++\ntype = "a"\n+++\n{TEXT}', "okf", 1),
        ("a.md", OKF.format("title: Zürich\n").encode("cp1252"), "okf", 1),
        ("a.md", f"---\ntype: Attested Computation\n---\n{TEXT}", "okf", 2),
        ("a.md", OKF.format("status: done\n"), "okf-optional", 3),
        ("a.md", OKF.format("generated: {at: 2026-01-01}\n"), "okf-optional", 3),
        ("a.md", OKF.format("sources: [db]\n"), "okf-optional", 3),
        ("hosts/index.md", "---\ntype: Index\n---\n# Hosts\n", "okf", 1),
        ("hosts/index.md", "# Hosts\n\n* [Gone](gone.md) - gone\n", "broken-link", 3),
        ("log.md", "## 2026-01-01\n\n## 2026-02-01\n", "okf", 3),
        ("log.md", "## Yesterday\n", "okf", 1),
        ("log.md", "## 2026-01-01\n\npassword: made-up-pw9x\n", "secret", 3),
    ],
)
def test_what_does_not_conform(lint, path, text, rule, line):
    bundle = {"index.md": '---\nokf_version: "0.2"\n---\n', "hosts/db.md": OKF.format(""), path: text}
    result = lint(bundle, "--okf", "--strict")
    assert (result.returncode, result.found) == (1, [(rule, path, line)])


def test_an_open_disagreement_is_listed_at_its_line(cli, agentx_folder):
    result = cli("wiki", "lint", "--json", cwd=agentx_folder)
    (found,) = [each for each in json.loads(result.stdout)["findings"] if each["rule"] == "disagreement"]
    line = (agentx_folder / found["file"]).read_text().splitlines()[found["line"] - 1]
    assert f"agentx wiki answer {line.split(chr(34))[3]}" in found["message"]


def test_an_agent_learns_nothing_of_anothers_private_page(cli, agentx_folder):
    page = agentx_folder / ".agentx/wiki/agents/ops-agent/graph/concepts/plum-otter.md"
    page.parent.mkdir(exist_ok=True)
    as_support = {"AGENTX_AGENT_ID": "support-agent"}
    before = cli("wiki", "lint", "--json", cwd=agentx_folder, env=as_support).stdout
    page.write_text('---\ntitle: "Plum otter"\nowner: ops-agent\naccess: private\n---\n\n[[Nowhere]]')
    assert cli("wiki", "lint", "--json", cwd=agentx_folder, env=as_support).stdout == before
    assert "plum-otter" in cli("wiki", "lint", cwd=agentx_folder).stdout
    assert "plum-otter" not in cli("wiki", "lint", "--agent", "support-agent", cwd=agentx_folder).stdout


def test_ci_formats(cli, make_workspace):
    root = make_workspace({"a.md": f"{TEXT}[x](gone.md)\n"}).root
    github = cli("wiki", "lint", "--format", "github", cwd=root).stdout
    assert github == "::warning file=docs/a.md,line=2,title=broken-link::gone.md leads to no page or file.\n"
    (result,) = json.loads(cli("wiki", "lint", "--format", "sarif", cwd=root).stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 2}


RELATED = {
    "index.md": "# Backups\n\nBackups are kept for **30 days** in the cold bucket. See [restoring](b.md).\n",
    "b.md": "# Restoring\n\nAsk the on-call engineer.\nBackups are kept for 7 days, so be quick.\n",
}


def said(first_line, first_quote, second_line, second_quote):
    return {**locals(), "about": "How long backups are kept."}


def test_only_a_contradiction_that_quotes_both_pages_is_reported_and_it_is_asked_once(lint):
    real = said(4, "kept for 7 days", 3, "kept for 30 days")
    invented = [said(3, "kept for 7 days", 3, "kept for 30 days"), said(4, "kept for 7 days", 40, "9 days")]
    with ModelServer(lambda request: {"contradictions": [real, *invented]}) as server:
        for _ in range(2):
            result = lint(RELATED, "--semantic", config={"llm": server.config("openai")})
            assert result.found == [("contradiction", "b.md", 4)]
            assert "index.md:3" in result.stdout
    assert len(server.requests) == 1


def test_another_model_is_asked_afresh(lint):
    with ModelServer(lambda request: {"contradictions": []}) as server:
        for chosen in ({}, {"model": "larger"}, {"models": {"haiku": "largest"}}):
            lint(RELATED, "--semantic", config={"llm": server.config("openai") | chosen})
    assert len(server.requests) == 3


def test_pages_that_were_not_compared_are_never_passed_as_sound(lint):
    assert "needs a model" in lint(RELATED, "--semantic").stderr
    with ModelServer(lambda request: cut_off()) as server:
        config = {"llm": server.config("openai")}
        failed = lint(RELATED, "--semantic", config=config)
        limited = lint(RELATED, "--semantic", "--max-pairs", "0", config=config)
    assert failed.returncode == 1 and "1 of 1 pair of pages were not compared" in failed.stderr
    assert "raise --max-pairs" in limited.stderr


def test_a_model_that_refuses_every_call_is_not_asked_about_every_pair(lint):
    pages = {f"p{n}.md": f"# Page {n}\n\n{TEXT}See [the next](p{n + 1}.md).\n" for n in range(20)}
    with ModelServer(lambda request: http_error(401)) as server:
        result = lint(pages, "--semantic", config={"llm": server.config("openai")})
    assert result.returncode == 1 and "were not compared" in result.stderr
    assert 1 <= len(server.requests) <= 4
