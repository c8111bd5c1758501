import json
import os
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest

from agentx_core.errors import AgentxError, UsageError
from agentx_core.wiki.folder import UnreadablePage, corpora, open_wiki
from agentx_core.wiki.reading import MAX_PAGE_BYTES
from agentx_core.wiki.stamps import Stamper
from agentx_core.wiki.summaries import read_summaries, summaries_stamp, summary_of
from agentx_core.workspace import open_workspace
from agentx_models.pages import Viewer

OPS = Viewer(agent="ops-agent", home="ops-agent")
OPERATOR = Viewer(operator=True, is_person=True)


def listed(wiki):
    """The listing, after checking that a look-up of each file on disk agrees with it."""
    files = wiki.files()
    on_disk = [
        os.path.relpath(os.path.join(folder, name), wiki.root)
        for folder, _, names in os.walk(wiki.root)
        for name in names
    ]
    assert sorted(filter(None, map(wiki.file, on_disk))) == sorted(files)
    return sorted(file.path for file in files)


def test_the_sample_folder_opens_with_its_summaries_current(harbor):
    pages = [harbor.load(file) for file in harbor.files(harbor.stores())]
    assert harbor.is_agentx and len(pages) == 9
    for page in pages:
        summaries = read_summaries(harbor, page.store)
        assert page.content_hash == summaries[page.path].hash
        assert summary_of(page, summaries) == summaries[page.path].s
        assert page.header_problem is None
    assert {'Incident: "Export all" times out, then recovers', 'The "grace period" rule'} < {
        page.title for page in pages
    }


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_an_agentx_page_is_the_same_however_it_was_saved(harbor, save):
    for file in harbor.files(harbor.stores()):
        before = harbor.load(file)
        with open(file.location, "r+b") as stream:
            text = stream.read().decode()
            stream.seek(0)
            stream.write(save(text))
        assert harbor.load(file) == before


def test_a_summary_of_a_changed_page_is_not_used(harbor):
    file = harbor.root / "patterns/name-the-currency.md"
    file.write_text(file.read_text().replace("Write the", "Put the"))
    page = harbor.find("@shared/patterns/name-the-currency.md", OPS)
    assert (
        summary_of(page, read_summaries(harbor, page.store)) == "Put the currency code beside every amount."
    )


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"summaries": {"a.md": 3}}', "[" * 100_000])
def test_unreadable_summaries_count_as_empty(harbor, damage):
    before = summaries_stamp(harbor, "shared")
    (harbor.root / "_summaries.json").write_text(damage)
    assert read_summaries(harbor, "shared") == {}
    assert summaries_stamp(harbor, "shared") != before


def test_the_folder_is_chosen_in_order(tmp_path):
    def opened(settings, **options):
        (tmp_path / "agentx.json").write_text(json.dumps({"wiki": settings}))
        return open_wiki(open_workspace(tmp_path), **options).root.name

    for name in ("a", "b", "c"):
        (tmp_path / name).mkdir()
    with pytest.raises(AgentxError, match="agentx init"):
        opened({})
    assert opened({"corpora": {"one": "a"}}) == "a"
    with pytest.raises(UsageError, match="one, two"):
        opened({"corpora": {"one": "a", "two": "b"}})
    (tmp_path / ".agentx/wiki").mkdir(parents=True)
    assert opened({"corpora": {"one": "a"}}) == "wiki"
    settings = {"dir": "b", "corpora": {"one": "a"}}
    assert opened(settings) == "b"
    assert opened(settings, corpus="one") == "a"
    assert opened(settings, corpus="one", dir=tmp_path / "c") == "c"
    assert opened(settings, dir=tmp_path) == "wiki"
    assert corpora(open_workspace(tmp_path)) == {"one": tmp_path / "a"}
    with pytest.raises(AgentxError, match=r"wiki\.dir names"):
        opened({"dir": "missing"})


def test_an_agentx_folder_is_known_wherever_it_is(harbor, tmp_path):
    copy = shutil.copytree(harbor.root, tmp_path / "copy")
    assert open_wiki(harbor.workspace, copy).is_agentx
    shutil.rmtree(copy / "raw")
    for file in [*copy.rglob("_*.json"), *copy.rglob("_*.md")]:
        file.unlink()
    assert open_wiki(harbor.workspace, copy).is_agentx


def test_folder_names_alone_do_not_make_an_agentx_folder(make_wiki):
    pages = {
        "_index.md": "---\ntitle: Home\n---\n",
        "agents/lang/graph/intro.md": "---\ntitle: Graphs\n---\n",
        "log.md": "# Log",
        "raw/entries/one.md": "# One",
    }
    wiki = make_wiki(pages)
    assert not wiki.is_agentx and listed(wiki) == list(pages)


def test_a_new_store_is_noticed(harbor):
    harbor.files()
    (harbor.root / "agents/new/graph").mkdir(parents=True)
    (harbor.root / "agents/new/graph/a.md").write_text('---\ntitle: "A"\n---\n\nText')
    page = harbor.find("@new/a.md", OPS)
    assert page.store in harbor.scope(OPS).stores - harbor.own_scope(OPS).stores
    assert page.key in {file.key for file in harbor.files()}


def test_tool_folders_are_not_pages(make_wiki):
    tools = [".obsidian", ".trash", ".git", "node_modules/x", "_site", "_includes", "env/lib"]
    pages = ["A.MD", "_posts/2026-01-01-a.md", "b.mdx", "c.markdown", "café menu.md"]
    others = ["._A.md", "a.png", "_config.yml", "env/pyvenv.cfg", *(f"{tool}/x.md" for tool in tools)]
    assert listed(make_wiki(dict.fromkeys(pages + others, "text"))) == pages


@pytest.mark.parametrize(
    "index", ['---\nokf_version: "0.2"\n---\n# All\n', "# All\n\n* [Db](/hosts/db.md) - x\n"]
)
def test_an_okf_bundle_has_no_index_or_log_pages(make_wiki, index):
    pages = {"index.md": index, "log.md": "## 2026-01-01\n", "hosts/index.md": "# Hosts\n"}
    assert listed(make_wiki({**pages, "hosts/db.md": "---\ntype: Host\n---\nText"})) == ["hosts/db.md"]


def test_an_index_of_prose_is_a_page(make_wiki):
    wiki = make_wiki({"index.md": "# Home\n\nWelcome to the team.", "a.md": "---\ntype: guide\n---\nText"})
    assert listed(wiki) == ["a.md", "index.md"]


def test_gitignore_agrees_with_git(make_wiki):
    names = [
        "a",
        "draft-1",
        "draft-keep",
        "build/a",
        "x/build/a",
        "x/top",
        "top",
        "x/draft-2",
        "x/y/z",
        "tmp/a",
    ]
    ignores = {
        ".gitignore": "build/\n/top.md\n!draft-keep.md\n[\n*.log\n",
        "x/.gitignore": "!draft-2.md\ny/*\n",
    }
    wiki = make_wiki({**{f"{name}.md": "text" for name in names}, **ignores})
    (wiki.root.parent / ".gitignore").write_text("draft-*\r\n/docs/tmp\r\n")
    subprocess.run(["git", "init", "-q"], cwd=wiki.root.parent, check=True)
    kept = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard", "*.md"], cwd=wiki.root)
    assert (
        listed(wiki) == sorted(kept.decode().split()) == ["a.md", "draft-keep.md", "x/draft-2.md", "x/top.md"]
    )


@pytest.mark.parametrize(
    ("where", "pattern"), [("..", "docs/"), ("..", "/docs/**"), ("..", "*.md"), ("..", "docs/*"), (".", "*")]
)
def test_a_named_folder_is_never_ignored_as_a_whole(make_wiki, where, pattern):
    wiki = make_wiki({"a.md": "text", "x/b.md": "text", "draft.md": "text"})
    (wiki.root / where / ".gitignore").write_text(f"{pattern}\ndraft.md\n")
    assert listed(wiki) == ["a.md", "x/b.md"]


def test_links_pipes_and_loops_are_not_followed(make_wiki, tmp_path):
    wiki = make_wiki({"a.md": "text", ".trash/old.md": "text"})
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/x.md").write_text("outside")
    links = {
        "out.md": tmp_path / "outside/x.md",
        "out": tmp_path / "outside",
        "loop": ".",
        "self.md": "self.md",
    }
    for name, target in {**links, "old.md": ".trash/old.md"}.items():
        (wiki.root / name).symlink_to(target)
    os.mkfifo(wiki.root / "pipe.md")
    os.mkfifo(wiki.root / ".gitignore")
    assert listed(wiki) == ["a.md"]
    assert sorted(each.path for each in wiki.unlisted) == ["out", "out.md"]
    outside = str(tmp_path / "outside/x.md")
    for path in ["out/x.md", "loop/a.md", "../../outside/x.md", outside, "a.md\0", "", "//a.md", "x" * 5000]:
        assert wiki.find(path, OPERATOR) is None


def test_a_page_swapped_for_a_pipe_does_not_hang(make_wiki):
    wiki = make_wiki({"a.md": "text"})
    [file] = wiki.files()
    os.remove(file.location)
    os.mkfifo(file.location)
    with pytest.raises(UnreadablePage, match="not a regular file"):
        wiki.load(file)


def test_a_name_that_is_not_utf8_is_skipped_with_a_reason(make_wiki):
    wiki = make_wiki({"a.md": "text", os.fsdecode(b"caf\xe9.md"): "text"})
    assert listed(wiki) == ["a.md"]
    assert [each.reason for each in wiki.unlisted] == ["has a name that is not UTF-8"]


def test_an_accent_typed_either_way_finds_the_page(make_wiki):
    assert make_wiki({"cafe\u0301.md": "text"}).find("caf\xe9.md", OPERATOR).path == "cafe\u0301.md"


@pytest.mark.parametrize(
    ("content", "reason"), [(b"x" * (MAX_PAGE_BYTES + 1), "2,000,000 bytes"), (b"PK\0\3", "binary")], ids=len
)
def test_an_unreadable_page_names_its_cause(make_wiki, content, reason):
    wiki = make_wiki({"a.md": content})
    with pytest.raises(UnreadablePage, match=reason):
        wiki.load(wiki.file("a.md"))
    assert wiki.open("a.md", OPERATOR) is None


def test_an_edit_that_keeps_size_and_mtime_changes_the_stamp(make_wiki):
    wiki = make_wiki({"a.md": "port 7000"})
    status, stamps = (wiki.root / "a.md").stat(), set()
    for port in range(7001, 7021):
        (wiki.root / "a.md").write_text(f"port {port}")
        os.utime(wiki.root / "a.md", ns=(status.st_atime_ns, status.st_mtime_ns))
        stamps.add(wiki.files()[0].stamp)
    assert len(stamps) == 20 and wiki.files()[0].stamp in stamps


def test_a_file_system_with_whole_seconds_cannot_keep_a_fresh_stamp():
    def stamps(age):
        changed = (int(time.time()) - age) * 10**9
        status = SimpleNamespace(st_size=1, st_mtime_ns=0, st_ctime_ns=changed, st_ino=1)
        return {Stamper().stamp(status) for _ in range(2)}

    assert (len(stamps(0)), len(stamps(10))) == (2, 1)


def test_reading_writes_nothing(make_wiki):
    wiki = make_wiki({"a.md": "text"})
    before = sorted(wiki.root.parent.rglob("*"))
    summary_of(wiki.load(wiki.files()[0]), read_summaries(wiki, ""))
    assert sorted(wiki.root.parent.rglob("*")) == before
