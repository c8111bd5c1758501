"""Targets that take a text and call a parser directly."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

from agentx_core.errors import AgentxError
from agentx_core.files import decode, encode_like
from agentx_core.wiki.page import Folder, load_page
from agentx_models.pages import PLAIN_STORE, Page, PageFile
from fuzz.targets import DATA, ROOT, Harness

MARKDOWN = b"""# Refunds {#top}

See [[Billing#Fees|fees]], [the form](../forms/a%20b.md "title"), ![chart](c.png), <https://example.com/a>
and [a label]. %% a comment %% <a href="other.md">More</a> &amp; `code` **bold** ~~gone~~[^1]

[a label]: other.md#part
[^1]: A note.

> [!NOTE] Quoted
> - [x] Done
>   1. Nested

!!! warning "Careful"
    Indented text.

Heading
-------

| A | B |
|:--|--:|
| 1 | 2 |

```sh
echo hi
```
<!-- hidden -->
"""
HEADERS = (
    b"---\ntitle: Refunds\ntags: [a, b]\naliases:\n  - Returns\nslug: /x/y\nupdated: 2026-10-01\n"
    b"access: shared\nshared_with: [ops]\nrelated: [Billing]\nstale_after: 2027-01-01\nlang: de\n---\n",
    b'+++\ntitle = "Refunds"\ndate = 2026-10-01T10:00:00Z\ntags = ["a"]\n[extra]\nn = 1\n+++\n',
)
CLAIMS = (
    b"Issue #12 is still open, and PR #7 was merged on 2026-10-01 but is not deployed to production yet.",
    b"The latest release is v1.4.2. Staging runs 1.5.0-rc.1. Billing 2.0 has not been released.",
    b"Blocked by https://github.com/acme/billing/issues/12 and acme/billing#13 (closed). Waiting for !4.",
    b"## Open issues\n\n- [ ] #12 export\n- ~~#13~~ fixed\n\n| Issue | State |\n|-|-|\n| GH-14 | open |\n",
    b"Until [the fix][1] lands, use the workaround. It is in review.\n\n[1]: https://github.com/a/b/pull/9",
)
SECRETS = (
    b'password = "hunter2hunter2"\nAPI_KEY: ' + b"a1B2" * 8,
    b"postgres://ann:s3cretpw9@db.example.com/x?token=" + b"a1B2" * 6,
    b"curl -u ann:s3cretpw9 -H 'Authorization: Bearer " + b"a1B2" * 8 + b"' --password s3cretpw9",
    b"-----BEGIN RSA " + b"PRIVATE KEY-----\n" + b"MIIa1B2c" * 8 + b"\n-----END RSA PRIVATE KEY-----",
    b"ghp_" + b"a1B2" * 9 + b' {"secret": "x9Y8z7W6v5"} <password>x9Y8z7W6</password> | token | x9Y8z7W6 |',
)
ROWS = b"""# The team's facts.
[[fact]]
id = "k_1"
kind = "note"
about = ["app:ledger", "host:db-1"]
text = "The ledger closes at midnight."
created_at = 2026-10-01T10:00:00Z
confirmed_by = ["ann"]
later = {a = [1, 2.5]}

[[fact]]
about = "app:orders"
text = '''Orders are
exported daily.'''
"""


def pages(scratch: Path) -> Harness:
    from agentx_core.wiki.links import written_links
    from agentx_core.wiki.markdown import blocks, lead_sentence
    from agentx_core.wiki.outline import outline
    from agentx_core.wiki.overview import expiry_of
    from agentx_core.wiki.passages import split_passages

    def check(label: str, data: bytes) -> None:
        assert decode(encode_like(data, decode(data))) == decode(data), "saving changes the text"
        page = _page(scratch, label, data)
        last = max(len(page.lines), 1)
        for part in (*blocks(page), *split_passages(page, 100)):
            assert 1 <= part.line_start <= part.line_end <= last, "a range is outside the page"
        for link in written_links(outline(page.lines, page.body_start, page.dialect)):
            assert 1 <= link.line <= last, "a link is outside the page"
        expiry_of(page)
        "".join((lead_sentence(page), page.title, *page.names, *page.links, *page.tags)).encode()

    stored = [("agentx.md", file.read_bytes()) for file in DATA.glob("agentx-folder/**/graph/[a-z]*/*.md")]
    return Harness([*_pages(), ("plain.md", MARKDOWN.decode().encode("utf-16")), *stored], check)


def markdown(scratch: Path) -> Harness:
    from agentx_app.console.wiki_markdown import Target, is_too_long, render_page
    from tests.support.console import HOSTILE, assert_inert

    def check(label: str, data: bytes) -> None:
        if not is_too_long(page := _page(scratch, label, data)):
            html = render_page(page, lambda link: Target("page", "/console/wiki"), range(3, 9)).html
            html.encode()
            assert_inert(SimpleNamespace(text=str(html).lower()))

    return Harness([*_pages(), ("plain.md", f"[a]({HOSTILE}) {HOSTILE}\n```{HOSTILE}".encode())], check)


def rules(scratch: Path) -> Harness:
    from agentx_core.rules.intents import intent_of
    from agentx_core.rules.references import find_references
    from agentx_core.verify.scanning import detect
    from agentx_models.reads import Repository

    url = "https://github.com/acme/billing"
    listed = [Repository(repo="acme/billing", host="github", web_url=url, environments=("staging",))]

    def check(label: str, data: bytes) -> None:
        text, page = decode(data), _page(scratch, label, data)
        intent_of(text[:2000], ["staging"])
        for reference in find_references(text):
            assert 0 <= reference.start < reference.end <= len(text), "a reference is outside the text"
        for statement in detect(page, listed).statements:
            assert 1 <= statement.line <= len(page.lines), "a statement is outside the page"

    return Harness([("plain.md", claim) for claim in CLAIMS], check)


def search(scratch: Path) -> Harness:
    from agentx_core.search.analysis import index_terms, spellings, stemming_language, without_markup
    from agentx_core.search.results import search_results
    from agentx_core.services import open_services
    from agentx_core.workspace import open_workspace
    from agentx_models.pages import Viewer

    for number, text in enumerate((MARKDOWN, *CLAIMS)):
        (scratch / f"{number}.md").write_bytes(text)
    index = open_services(open_workspace(scratch), scratch).index
    index.refresh()

    def check(label: str, data: bytes) -> None:
        text = data.decode(errors="surrogateescape")
        index_terms(without_markup(text), stemming_language(text))
        spellings(text)
        search_results(index, text[:2000], Viewer(), 5)

    asked = ("Is #12 open?", 'refunds "the form" v1.4.2 fooBar a_b', "Wie läuft die Rückzahlung? 返金の方法")
    return Harness([("query", each.encode()) for each in asked], check)


def secrets(scratch: Path) -> Harness:
    from agentx_core.secrets import mask
    from agentx_core.text import one_line, printable

    def check(label: str, data: bytes) -> None:
        text = data.decode(errors="surrogateescape")
        masked = mask(text)
        assert mask(masked) == masked, "masking again changes it"
        assert masked.count("\n") == text.count("\n"), "a line moved"
        assert printable(printable(text)) == printable(text), "a control is left"
        assert len(one_line(text, 50).splitlines()) <= 1, "it is not one line"

    return Harness([("text", each) for each in SECRETS], check)


def settings(scratch: Path) -> Harness:
    """Settings are only read and written here, so an address in them is never called."""
    from agentx_core.config.editing import set_setting, unset_setting
    from agentx_core.jsonedit import with_value, without
    from agentx_core.jsonfile import parse_json
    from agentx_core.workspace import open_workspace

    sample = (DATA / "agentx-folder/agentx.json").read_bytes()

    def check(label: str, data: bytes) -> None:
        (scratch / "agentx.json").write_bytes(data if label == "agentx.json" else sample)
        (scratch / ".env").write_bytes(data if label == ".env" else b"")
        if label == "set":
            key, _, value = data.decode(errors="surrogateescape").replace("\0", "").partition(" = ")
            set_setting(scratch, key, value)
            _surely(open_workspace, scratch)
            unset_setting(scratch, key)
        if label == "agentx.json" and isinstance(value := parse_json(text := decode(data), label), dict):
            for key in list(value)[:5]:
                changed = json.loads(with_value(text, [key], [1]))
                assert json.dumps(changed) == json.dumps(value | {key: [1]}), "another value changed"
                assert list(json.loads(without(text, [key]))) == [each for each in value if each != key]
        open_workspace(scratch).config.model_dump_json()

    edits = ('wiki.query.live.sources[0].repos = ["a/b"]', "wiki.query.live.maxReads = 5", "node.name = Dock")
    files = [("agentx.json", sample), ("agentx.json", (ROOT / "examples/agentx.json").read_bytes())]
    variables = (".env", b"GITLAB_TOKEN='a b'\nexport B=${A}\n# c\nAGENTX_AGENT_ID=ops\n")
    return Harness([*files, variables, *(("set", each.encode()) for each in edits)], check)


def times(scratch: Path) -> Harness:
    from pydantic import ValidationError

    from agentx_core.absorb.backlog import Period
    from agentx_core.analytics.filters import since_ms
    from agentx_core.capture.untyped import epoch_ms
    from agentx_core.facts.volatility import check_time
    from agentx_core.memory.times import days_since
    from agentx_core.mesh.names import day_of
    from agentx_core.mining.capturing import days_in
    from agentx_core.schedules.timing import last_tick, next_tick
    from agentx_models.job_settings import JobConfig

    def check(label: str, data: bytes) -> None:
        text, now = data.decode(errors="surrogateescape").removeprefix("at: "), datetime.now(UTC)
        for parse in (since_ms, epoch_ms, check_time, days_since, day_of, days_in):
            with suppress(AgentxError):
                parse(text)
        with suppress(AgentxError):
            Period.of(text, text)
        with suppress(ValidationError):
            job = JobConfig.model_validate({"schedule": "30 2 * * *", label: text})
            assert (next_tick(job, now) or now) >= now >= (last_tick(job, now) or now), "ticks out of order"

    moments = (b"at: 30d", b"at: 2026-10-01", b"at: 2026-10-01T10:00:00+02:00", b"at: 7")
    crons = (b"*/5 1-3 L * MON-FRI", b"0 0 29 2 5#2", b"@daily")
    seeds = [*(("agent", each) for each in moments), *(("schedule", each) for each in crons)]
    return Harness([*seeds, ("timezone", b"Europe/Paris")], check)


def rows(scratch: Path) -> Harness:
    """A file of knowledge rows, as it comes from the team's repository and as it is edited."""
    from agentx_core.knowledge.rows import parse_facts, render_facts
    from agentx_core.team.sharing import parsed, shared

    def check(label: str, data: bytes) -> None:
        facts = parsed(data, label)
        shared(facts)
        written = render_facts(facts)
        written.encode()
        assert render_facts(_surely(parse_facts, written, label, "team")) == written, "rows do not read back"

    seed = (ROOT / "agentx_core/knowledge/seed.toml").read_bytes()[:1500].rpartition(b"[[fact]]")[0]
    return Harness([("lane.toml", ROWS), ("seed.toml", seed)], check)


def _surely(read, *arguments):
    """What we wrote ourselves must not be refused."""
    try:
        return read(*arguments)
    except AgentxError as error:
        raise AssertionError(str(error)) from None


def _pages() -> list[tuple[str, bytes]]:
    return [(name, header + MARKDOWN) for name in ("plain.md", "plain.mdx", "vault.md") for header in HEADERS]


def _page(scratch: Path, name: str, data: bytes) -> Page:
    (scratch / name).write_bytes(data)
    file = PageFile(name, PLAIN_STORE, f"guide/{name}", str(scratch / name), "")
    return load_page(file, Folder("docs", name == "agentx.md", name == "vault.md"))
