import json

import pytest

from agentx_app.mcp.views import MAX_CHARS
from tests.support.mcp_calls import call, refusal, with_progress

pytestmark = pytest.mark.anyio


async def test_ground_gives_the_passages_of_an_answer_and_no_score(harbor, connected):
    question = "When is the staging database reset?"
    async with connected(harbor, "ops-agent") as client:
        _, answer = await call(client, "agentx_wiki_query", question=question)
        text, found = await call(client, "ground", query=question, top_files=3, chunks_per_file=1)

    best = found["results"][0]
    assert (best["path"], found["match"]) == (answer["citations"][0]["path"], answer["match"])
    assert "every Sunday" in best["chunks"][0]["text"] and best["chunks"][0]["text"] in answer["answer"]
    assert [hit["rank"] for hit in found["results"]] == [1, 2, 3] and "score" not in json.dumps(found)
    for hit in found["results"]:
        (chunk,) = hit["chunks"]
        assert f"{hit['path']}:{chunk['lineStart']}-{chunk['lineEnd']}" in text and chunk["text"] in text


async def test_ground_sees_an_edit_and_says_what_to_do_with_no_match(project, connected):
    root = project()
    async with connected(root) as client:
        assert "7001" in (await call(client, "ground", query="port"))[0]
        (root / "docs/queue.md").write_text("# Queue\n\nThe queue listens on port 7002.\n")
        assert "7002" in (await call(client, "ground", query="port"))[0]
        text, found = await call(client, "ground", query="zeppelin")
        assert found == {"results": [], "note": text} and "list_tree" in text
        assert "nothing to search for" in await refusal(client, "ground", query=" ")


async def test_read_markdown_gives_the_lines_that_were_asked_for(project, connected):
    async with connected(project({"a.md": "# A\r\n\r\none\r\ntwo\r\n", "empty.md": ""})) as client:

        async def content(**arguments):
            return (await call(client, "read_markdown", **arguments))[1]["content"]

        assert await content(path="a.md") == "1\t# A\n2\t\n3\tone\n4\ttwo"
        assert await content(path="a.md:3-4", line_numbers=False) == "one\ntwo"
        assert await content(path="a", lines="4-") == "4\ttwo"
        assert await content(path="empty.md", line_numbers=False) == ""
        assert "only 4 lines" in await refusal(client, "read_markdown", path="a.md", lines="9")


async def test_read_markdown_keeps_to_the_pages(project, connected):
    root = project()
    (root / "outside.md").write_text("# Outside\n")
    (root / "docs/link.md").symlink_to(root / "outside.md")
    async with connected(root) as client:
        for path in ("../outside.md", str(root / "outside.md"), "link.md", "../agentx.json", "", "a\0b"):
            assert "There is no page" in await refusal(client, "read_markdown", path=path)


async def test_a_long_page_comes_whole_in_bounded_parts(project, connected):
    lines = [f"Line {number} of the long page." for number in range(3000)]
    async with connected(project({"long.md": "\n".join(lines), "wide.md": "word " * 20_000})) as client:
        parts, rest = [], "1-"
        while rest:
            _, part = await call(client, "read_markdown", path="long.md", lines=rest, line_numbers=False)
            parts.append(part["content"])
            rest = part.get("nextLines")
        _, wide = await call(client, "read_markdown", path="wide.md")

    assert "\n".join(parts).split("\n") == lines
    assert len(parts) > 1 and max(map(len, parts)) <= MAX_CHARS
    assert len(wide["content"]) == MAX_CHARS and "Line 1 is cut" in wide["note"]


async def test_a_large_wiki_is_listed_and_searched_in_bounded_parts(project, connected):
    pages = {f"part-{n % 3}/deep/{n}.md": f"# {'Title ' * 60}\n\nLedger entry {n}.\n" for n in range(150)}
    async with connected(project(pages)) as client:
        paths, offset = [], 0
        while offset is not None:
            text, tree = await call(client, "list_tree", offset=offset)
            assert len(text) < MAX_CHARS and len(tree["pages"]) < tree["total"] == 150
            paths += [page["path"] for page in tree["pages"]]
            offset = tree.get("nextOffset")
        _, part = await call(client, "list_tree", path="./part-1/")
        _, found = await call(client, "ground", query="ledger", top_files=1000)

    assert sorted(paths) == sorted(pages)
    assert tree["folders"] == [{"path": f"part-{n}", "pages": 50} for n in range(3)]
    assert part["folders"] == [{"path": "part-1/deep", "pages": 50}]
    assert len(found["results"]) == 20


async def test_indexing_reports_progress_with_no_count(project, connected, monkeypatch):
    monkeypatch.setattr("agentx_app.mcp.pages._SECONDS_BETWEEN_REPORTS", 0)
    async with connected(project()) as client:
        assert (await with_progress(client, "list_tree"))[1] == ["Indexing the pages"]


async def test_secrets_and_invisible_text_reach_no_result(project, connected):
    page = "# Database\n\nUse postgres://app:made-up-pw9@db.example/x \x1b[31mtoday\U000e0041\u202e.\n"
    async with connected(project({"db.md": page})) as client:
        for tool, arguments in {
            "ground": {"query": "database"},
            "read_markdown": {"path": "db.md"},
            "list_tree": {},
            "agentx_wiki_query": {"question": "Which postgres database do we use today?"},
        }.items():
            shown = json.dumps(await call(client, tool, **arguments))
            assert "db.example" in shown
            assert not any(hidden in shown for hidden in ("made-up-pw9", "u001b", "udb40", "u202e"))


async def test_corpora_are_listed_and_opened_by_name(project, connected):
    root = project(corpora={"hr": "hr", "gone": "gone"})
    (root / "hr").mkdir()
    (root / "hr/leave.md").write_text("# Leave\n\nLeave is 25 days.\n")
    async with connected(root) as client:
        _, offered = await call(client, "list_corpora")
        assert [(c["name"], c["default"], c["exists"]) for c in offered["corpora"]] == [
            ("default", True, True),
            ("hr", False, True),
            ("gone", False, False),
        ]
        assert "leave.md" in (await call(client, "list_tree", corpus="hr"))[0]
        assert "queue.md" in (await call(client, "list_tree", corpus="default"))[0]
        assert "one of: hr, gone" in await refusal(client, "list_tree", corpus=str(root))
        assert "not a folder" in await refusal(client, "list_tree", corpus="gone")


async def test_with_several_corpora_and_no_default_one_must_be_named(project, connected):
    async with connected(project(dir=None, corpora={"a": "docs", "b": "."})) as client:
        assert "Give corpus one of: a, b" in await refusal(client, "ground", query="port")
        assert "is not listed" in await refusal(client, "live_read", kind="release", repo="a/b")


async def test_a_folder_with_no_settings_is_served_by_dir(tmp_path, connected):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_text("# Kettle\n")
    async with connected(tmp_path) as client:
        assert "agentx init" in await refusal(client, "list_corpora")
    async with connected(tmp_path, dir=tmp_path / "notes") as client:
        assert "Kettle" in (await call(client, "ground", query="kettle"))[0]
    assert [path.name for path in tmp_path.rglob("*")] == ["notes", "a.md"]


async def test_a_fault_of_our_own_tells_only_its_type(project, connected, monkeypatch):
    monkeypatch.setattr("agentx_app.mcp.pages.read_page", lambda *_: {}["plum-otter"])
    async with connected(project()) as client:
        said = await refusal(client, "read_markdown", path="queue.md")
    assert "KeyError" in said and "plum-otter" not in said
