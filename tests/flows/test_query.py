"""The query flow with no model."""

import os

import pytest

from agentx_core.errors import UsageError
from agentx_core.workspace import open_workspace
from tests.support.asking import ask, live
from tests.support.fake_fleet import FakeDaemon
from tests.support.fake_github import FakeGitHub
from tests.support.fake_gitlab import FakeGitLab

QUESTION = "Is the export fix in production?"


def test_a_stale_page_is_corrected_marked_cited_and_named(make_workspace, pages, gitlab):
    answer = ask(make_workspace(pages, live(gitlab)), QUESTION)

    assert answer.answer.split("\n") == [
        '!57 in harbor/billing ("Page the export") was merged on 2026-10-07. It is deployed in staging.'
        " It is not deployed in production. (live) [export.md:9-9]",
        "The invoice export timed out for 75 minutes on 2026-10-02.",
        "The export fix reads 500 invoices at a time. [export.md:7-9]",
        "Line 9 of export.md is out of date.",
    ]
    [fact], [stale] = answer.live, answer.stale
    assert (fact.state, fact.environments) == (
        "merged",
        {"production": "not deployed", "staging": "deployed"},
    )
    assert (stale.path, stale.line, stale.page_says) == ("export.md", 9, "Merge request !57 is still open.")
    assert (answer.mode, answer.confidence, answer.flow_run_id) == ("extractive", "certain", None)


def test_without_the_live_read_what_can_change_is_marked(make_workspace, pages, gitlab):
    answer = ask(make_workspace(pages, live(gitlab)), QUESTION, live=False)

    assert "Merge request !57 is still open. (unverified" in answer.answer
    assert "(live)" not in answer.answer
    assert (answer.confidence, answer.stale, gitlab.requests) == ("partial", (), [])


@pytest.mark.parametrize(
    ("question", "expected"),
    [("Is the export fix done?", None), ("Who looks after the export?", "(unverified")],
)
def test_a_wording_that_the_detector_does_not_know_is_not_vouched_for(
    make_workspace, gitlab, question, expected
):
    page = "# Export\n\nThe export fix is !57. Kim looks after the export and has parked that for now.\n"
    answer = ask(make_workspace({"a.md": page}, live(gitlab)), question)

    assert "was merged on 2026-10-07. (live)" in answer.answer
    assert (
        (f"parked that for now. {expected}" in answer.answer) if expected else "parked" not in answer.answer
    )
    assert answer.stale == ()


@pytest.mark.parametrize("page", ["The export fix, PR #7, is done.", "- [x] Export fix (PR #7)"])
def test_closed_without_merging_is_not_done(make_workspace, page):
    with FakeGitHub() as host:
        host.merge_request(7, "Page the export", "closed")
        answer = ask(make_workspace({"a.md": f"# Export\n\n{page}\n"}, live(host)), "Is the export fix done?")

    assert [item.line for item in answer.stale] == [3]


def test_another_changes_deploy_is_not_the_answer(make_workspace, gitlab):
    page = "# Notes\n\n## Export\n\nThe export fix has no MR so far.\n\n## Logo\n\nThe logo change was !57.\n"
    answer = ask(make_workspace({"a.md": page}, live(gitlab)), QUESTION)

    assert "!57" not in answer.answer
    assert answer.confidence == "partial"


def test_another_products_release_is_not_ours(make_workspace, gitlab):
    gitlab.release("v3.3.0")
    answer = ask(
        make_workspace({"a.md": "# Rota\n"}, live(gitlab)), "What is the latest release of Kubernetes?"
    )

    assert (answer.confidence, gitlab.asked("releases")) == ("not-in-wiki", [])


def test_a_revert_that_only_the_page_knows_of_is_kept(make_workspace, gitlab):
    page = "# Export\n\nThe export fix (!57) was reverted and is not in staging.\n"
    answer = ask(make_workspace({"a.md": page}, live(gitlab)), "Is the export fix in staging?")

    assert "was reverted and is not in staging. (unverified" in answer.answer
    assert (answer.stale, answer.confidence) == ((), "partial")


def test_the_true_half_of_a_stale_sentence_is_kept(make_workspace, gitlab):
    page = "# Export\n\nExports are limited to 500 rows, and !57 is still open.\n"
    answer = ask(make_workspace({"a.md": page}, live(gitlab)), "How many rows can an export have?")

    assert "Exports are limited to 500 rows [a.md:3-3]" in answer.answer
    assert "still open" not in answer.answer


def test_a_question_in_a_faq_brings_its_answer(make_workspace):
    page = "# FAQ\n\n**What is the export limit?**\n\nIt is 500 rows.\n"
    assert "It is 500 rows." in ask(make_workspace({"a.md": page}), "What is the export limit?").answer


@pytest.mark.parametrize(
    ("page", "question", "kept"),
    [
        ("Since !57, port 443 is open and port 80 is closed.", "Is port 443 open?", "port 443 is open"),
        (
            "Streaming was added in !57. Files are not kept past 7 days.",
            "Are files still kept?",
            "7 days. [a.md",
        ),
        (
            "The export fix is !57. The import fix has no MR yet.",
            "Is the import fix in production?",
            "no MR yet",
        ),
    ],
)
def test_a_read_about_something_else_neither_hides_nor_settles_the_answer(
    make_workspace, gitlab, page, question, kept
):
    answer = ask(make_workspace({"a.md": f"# Notes\n\n{page}\n"}, live(gitlab)), question)

    assert kept in answer.answer
    assert answer.stale == ()
    assert answer.confidence == "partial"


def test_an_issue_that_the_page_gives_no_number_is_searched_for(make_workspace, gitlab):
    gitlab.issue(5, "Calendar invite has the wrong organiser", "closed")
    page = "# Calendar\n\nThe calendar invite bug is still open.\n"
    answer = ask(make_workspace({"a.md": page}, live(gitlab)), "Is the calendar invite bug still open?")

    assert "is closed since" in answer.answer
    assert "is still open. (unverified" in answer.answer


def test_an_entry_of_a_timeline_is_not_stale_once_a_later_one_follows_it(make_workspace, gitlab):
    page = "# DNS outage\n\n- 09:40 !57 is up for review\n- 10:05 !57 merged\n"
    answer = ask(make_workspace({"a.md": page}, live(gitlab)), "What happened in the DNS outage?")

    assert (len(answer.live), answer.stale) == (1, ())


def test_whether_an_issue_exists_is_asked_of_the_tracker(make_workspace, gitlab):
    gitlab.issue(5, "Emoji truncation in titles")
    page = "# Emoji truncation\n\nNobody has filed an issue for this yet.\n"
    answer = ask(make_workspace({"a.md": page}, live(gitlab)), "Is there an issue for the emoji truncation?")

    assert '#5 "Emoji truncation in titles" is open' in answer.answer
    assert "for this yet. (unverified" in answer.answer


def test_a_failed_read_is_said_and_the_answer_still_comes(make_workspace, pages, gitlab):
    gitlab.fail(status=500)
    answer = ask(make_workspace(pages, live(gitlab)), QUESTION)

    assert "Could not check the deploy of merge request 57 in harbor/billing" in answer.answer
    assert "is still open. (unverified" in answer.answer
    assert (len(answer.live_failed), answer.live, answer.confidence) == (1, (), "partial")


def test_where_nothing_is_recorded_not_deployed_is_never_said(make_workspace):
    page = "# Export\n\nThe export fix is !57. It is not deployed to production yet.\n"
    with FakeGitLab() as host:
        host.merge_request(57, "Page the export", "merged")
        answer = ask(make_workspace({"export.md": page}, live(host)), QUESTION)

    assert "not known" in answer.answer
    assert "not deployed" not in answer.answer
    assert (answer.stale, answer.confidence) == ((), "partial")
    assert answer.gaps == ("Whether merge request 57 runs in production.",)


def test_an_ambiguous_number_is_not_guessed(make_workspace):
    with FakeGitHub("acme/app", "acme/site") as host:
        answer = ask(
            make_workspace({"a.md": "# Login\n\nThe login bug #12 is open.\n"}, live(host)), "Login bug?"
        )

    assert "it could be in acme/app or acme/site" in answer.answer
    assert host.requests == []


def test_a_page_settles_which_repository_the_question_means(make_workspace):
    page = "# Login\n\nThe login bug is acme/site#12.\n"
    with FakeGitHub("acme/app", "acme/site") as host:
        host.issue(12, "Login loops", "closed", repo="acme/site")
        answer = ask(make_workspace({"a.md": page}, live(host)), "Is the login bug #12 fixed?")

    assert [(fact.read.repo, fact.state) for fact in answer.live] == [("acme/site", "closed")]
    assert answer.live_failed == ()


def test_reads_past_the_limit_are_reported(make_workspace):
    page = "# Bugs\n\n" + "".join(f"- Login bug #{number} is open.\n" for number in (1, 2, 3))
    with FakeGitHub() as host:
        for number in (1, 2, 3):
            host.issue(number, "Bug")
        answer = ask(make_workspace({"a.md": page}, live(host, maxReads=2)), "Which login bugs are open?")

    assert len(host.requests) == len(answer.live) == 2
    assert "maxReads" in answer.live_failed[0].reason
    assert answer.live_asked == 3


def test_releases_and_the_fleet(make_workspace):
    page = "# Versions\n\nThe latest release is v2.3.0.\n\nAll machines run AgentX 1.2.0.\n"
    with FakeGitHub() as host, FakeDaemon(version="1.4.0") as daemon:
        host.release("v2.3.0", on="2026-09-01")
        host.release("v2.4.0")
        workspace = make_workspace({"a.md": page}, live(host, daemon))
        release = ask(workspace, "What is the latest release?")
        fleet = ask(workspace, "Which AgentX version do the machines run?")

    assert "v2.4.0" in release.claims[0].text
    assert "runs 1.4.0" in fleet.claims[0].text
    assert [item.line for item in release.stale] == [3, 5]


def test_with_no_page_the_tracker_is_searched(make_workspace, pages, gitlab):
    gitlab.issue(48, "Dark mode for the portal")
    answer = ask(make_workspace(pages, live(gitlab)), "What is the status of dark mode?")

    assert answer.answer.startswith("No wiki page covers this;")
    assert '#48 "Dark mode for the portal" is open' in answer.answer
    assert (answer.basis, answer.status, answer.confidence) == ("search", "ok", "partial")


@pytest.mark.parametrize("question", ["Hello there!", "What is a monad?"])
def test_small_talk_costs_no_read(make_workspace, pages, gitlab, question):
    answer = ask(make_workspace(pages, live(gitlab)), question)

    assert (answer.status, answer.confidence, gitlab.requests) == ("no-candidates", "not-in-wiki", [])
    assert answer.gaps == (question,)


def test_a_list_comes_with_the_line_that_opens_it(make_workspace):
    page = "# Release\n\n## Steps\n\nA release takes two steps:\n\n1. Tag the commit.\n2. Promote it.\n"
    [claim] = ask(make_workspace({"a.md": page}), "Which steps does a release take?").claims

    assert claim.text == "Steps:\nA release takes two steps:\n1. Tag the commit.\n2. Promote it."
    assert claim.citations[0].place == "a.md:5-8"


def test_a_row_comes_with_its_header_and_reads_without_markup(make_workspace):
    row = "| **Datasets** <a name='d'></a> | 3 \\(per [group](g.md)\\) |"
    page = f"| Quota | Limit |\n|---|---|\n| Users | 9 |\n{row}\n"
    [claim] = ask(make_workspace({"a.md": page}), "What is the datasets limit?").claims

    assert claim.text == "| Quota | Limit |\n| Datasets | 3 (per group) |"
    assert [citation.place for citation in claim.citations] == ["a.md:4-4", "a.md:1-1"]


def test_an_authors_comment_is_not_given_as_an_answer(make_workspace):
    pages = {
        ".obsidian/app.json": "{}",
        "a.md": "# Rota\n\nThe rota changes on Mondays. %% Ask Kim. %% It lasts a week.\n",
    }
    answer = ask(make_workspace(pages), "When does the rota change?")

    assert answer.claims[0].text == "The rota changes on Mondays. It lasts a week."


def test_the_allowance_goes_to_the_best_section_of_a_long_page(make_workspace):
    filler = "".join(f"## Part {number}\n\n{'Other words here. ' * 30}\n\n" for number in range(60))
    answer = ask(
        make_workspace({"a.md": f"# Ops\n\n{filler}## Pool\n\nBuilds run on pool-b.\n"}),
        "Where do builds run?",
    )

    assert [(item.quote, item.heading_path) for item in answer.citations] == [
        ("Builds run on pool-b.", ("Ops", "Pool"))
    ]


def test_an_edit_that_keeps_size_and_time_is_seen(make_workspace):
    workspace = make_workspace({"db.md": "# Ledger\n\nThe ledger listens on port 7001.\n"})
    file = workspace.root / "docs/db.md"
    assert "7001" in ask(workspace, "Which port does the ledger listen on?").answer
    before = file.stat()
    file.write_text("# Ledger\nThe ledger listens on port 7002.\n\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert "7002. [db.md:2-2]" in ask(workspace, "Which port does the ledger listen on?").answer


def test_a_page_cannot_mark_itself_live(make_workspace):
    answer = ask(
        make_workspace({"a.md": "# Ledger\n\nThe ledger is healthy (live).\n"}), "Is the ledger healthy?"
    )

    assert "healthy" in answer.answer
    assert "(live)" not in answer.answer


def test_a_secret_is_masked_and_the_quote_is_still_in_the_file(make_workspace):
    page = "# Ledger\n\nThe ledger database is at postgres://app:made-up-pw9@db.example/x today.\n"
    answer = ask(make_workspace({"a.md": page}), "Where is the ledger database?")

    assert "made-up-pw9" not in answer.model_dump_json()
    assert answer.citations[0].quote in page


def test_an_unreadable_page_does_not_block_the_rest(make_workspace, pages):
    answer = ask(make_workspace({**pages, "bad.md": b"\x00\x01\x02" * 50}), "How long are backups kept?")

    assert "35 days" in answer.answer
    assert "bad.md" in answer.warnings[0]


@pytest.mark.parametrize("question", ["", " \n\x1b[0m", "x" * 2001])
def test_an_empty_or_endless_question_is_refused(make_workspace, question):
    with pytest.raises(UsageError):
        ask(make_workspace(), question)


class TestAgentXFolder:
    @pytest.fixture
    def workspace(self, agentx_folder):
        return open_workspace(agentx_folder)

    def test_the_owner_reads_a_private_page(self, workspace):
        answer = ask(workspace, "What is the Cloudmere price ceiling?", agent="ops-agent")
        assert answer.citations[0].place == "decisions/cloudmere-price-ceiling.md:12-12"

    @pytest.mark.parametrize("options", [{}, {"method": "catalog"}, {"linked": 5}, {"deep": True}])
    def test_another_agent_learns_nothing_of_it(self, workspace, options):
        answer = ask(
            workspace, "What price ceiling has the hosting contract?", agent="support-agent", **options
        )
        assert "cloudmere" not in answer.model_dump_json().lower()

    def test_naming_another_agent_does_not_widen_access(self, agentx_folder, monkeypatch):
        monkeypatch.setenv("AGENTX_AGENT_ID", "support-agent")
        workspace = open_workspace(agentx_folder)
        for question, secret in [
            ("Cloudmere price ceiling?", "4,800"),
            ("Where are dumps kept?", "harbor-dumps"),
        ]:
            assert secret not in ask(workspace, question, agent="ops-agent").model_dump_json()

    def test_a_shared_page_is_cited_by_its_store_unless_own_only(self, workspace):
        question = "When is the staging database reset?"
        assert (
            ask(workspace, question, agent="support-agent").citations[0].path
            == "@ops-agent/places/staging-cluster.md"
        )
        assert ask(workspace, question, agent="support-agent", own_only=True).citations == ()

    def test_notes_are_searched_for_their_writer_only(self, workspace):
        question = "In which bucket are the nightly dumps kept?"
        [citation, *_] = ask(workspace, question, agent="ops-agent").citations
        assert (citation.path, citation.type) == ("note:reference_backup_bucket.md", "note")
        for options in ({"agent": "support-agent"}, {"notes": False}, {"method": "catalog"}):
            assert "harbor-dumps" not in ask(workspace, question, **options).model_dump_json()

    def test_a_page_about_the_subject_beats_one_that_links_to_it(self, workspace):
        answer = ask(workspace, "How long is the grace period?", agent="support-agent")
        assert "14 days" in answer.claims[0].text

    def test_linked_pages_are_opened_one_hop_away(self, workspace):
        answer = ask(workspace, "What does the release checklist say?", linked=1, max_candidates=1)
        assert answer.walked[0].title == "Release Checklist"
        assert [page.hop for page in answer.walked] == [0, 1]

    def test_the_catalog_method_walks_links(self, workspace):
        answer = ask(workspace, "What does the release checklist say?", method="catalog")
        assert [(page.title, page.hop) for page in answer.walked] == [
            ("Release Checklist", 0),
            ("Staging Cluster", 1),
            ("Harbor Billing", 2),
        ]
        assert answer.method == "catalog"


@pytest.mark.parametrize("aside", ["_Source: the idle exit design_", "[^1]: The idle exit design."])
def test_a_line_of_sources_does_not_lead_the_answer(make_workspace, aside):
    page = f"# Daemon\n\nThe daemon exits once it has been idle for a minute.\n\n## Notes\n\n{aside}\n"
    answer = ask(make_workspace({"daemon.md": page}), "idle exit")
    assert [citation.line_start for citation in answer.citations] == [3]
