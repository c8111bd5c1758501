"""Issues, merge requests, searches and releases."""

import pytest

from agentx_models.reads import Read
from tests.support.fake_github import FakeGitHub
from tests.support.fake_gitlab import FakeGitLab

pytestmark = pytest.mark.anyio


async def test_a_closed_issue(github, ask):
    github.issue(12, "Add export", "closed", on="2026-10-08")
    assert (await ask(github, "issue", 12)).to_json() == {
        "read": {"kind": "issue", "repo": "example-org/app", "number": 12},
        "line": '#12 in example-org/app: "Add export" is closed since 2026-10-08',
        "url": f"{github.url}/example-org/app/issues/12",
        "state": "closed",
    }


async def test_an_open_issue_with_labels(host, ask):
    host.issue(12, "Add export", on="2026-10-02", labels=["bug", "needs review"])
    fact = await ask(host, "issue", 12)
    assert fact.line.endswith('"Add export" is open, last changed 2026-10-02, labels: bug, "needs review"')
    assert (fact.state, fact.item.since) == ("open", None)


@pytest.mark.parametrize(
    ("kind", "reason", "words"),
    [
        ("github", "not_planned", "as not planned"),
        ("github", "duplicate", "as a duplicate"),
        ("gitlab", "duplicate", "as a duplicate"),
        ("gitlab", "moved", "because it was moved"),
    ],
)
async def test_closed_need_not_mean_done(request, ask, kind, reason, words):
    host = request.getfixturevalue(kind)
    host.issue(12, "Add export", "closed", reason=reason)
    first, remembered = await ask(host, "issue", 12), await ask(host, "issue", 12)
    assert first.line.endswith(f"is closed since 2026-10-08 {words}")
    assert remembered == first and host.requests[-1].status == 304


@pytest.mark.parametrize(
    ("state", "draft", "words"),
    [
        ("merged", False, "was merged on 2026-10-07"),
        ("closed", False, "is closed since 2026-10-07, not merged"),
        ("open", True, "is open as a draft, last changed 2026-10-07"),
    ],
)
async def test_a_merge_request(host, ask, state, draft, words):
    commit = host.merge_request(7, "Fix export", state, on="2026-10-07", draft=draft)
    fact = await ask(host, "mr", 7)
    sigil, page = ("!", "-/merge_requests") if isinstance(host, FakeGitLab) else ("#", "pull")
    assert fact.line == f'{sigil}7 in example-org/app: "Fix export" {words}'
    assert (fact.state, fact.item.commit, fact.url) == (state, commit, f"{host.url}/example-org/app/{page}/7")


async def test_an_issue_number_that_is_a_pull_request(github, ask):
    commit = github.merge_request(7, "Fix export", "merged")
    fact = await ask(github, "issue", 7)
    assert (fact.item.kind, fact.state, fact.item.commit) == ("mr", "merged", commit)


async def test_a_merged_pull_request_is_not_called_closed_when_only_issues_can_be_read(github, ask):
    github.merge_request(7, "Fix export", "merged")
    github.fail("/pulls/", 403)
    fact = await ask(github, "issue", 7)
    assert (fact.item.kind, fact.state, fact.item.commit) == ("mr", "merged", None)

    unclear = {"number": 7, "title": "Fix export", "state": "closed", "pull_request": {}}
    github.fail("/issues/", 200, unclear)
    assert (await ask(github, "issue", 7)).cause == "denied"


async def test_a_pull_request_number_that_is_an_issue(github, ask):
    github.issue(12, "Add export")
    fact = await ask(github, "mr", 12)
    assert (fact.read.kind, fact.item.kind, fact.state) == ("mr", "issue", "open")


async def test_gitlab_numbers_issues_and_merge_requests_apart(gitlab, ask):
    gitlab.issue(7, "An issue")
    assert (await ask(gitlab, "mr", 7)).cause == "not-found"
    gitlab.merge_request(7, "A change")
    assert (await ask(gitlab, "issue", 7)).line.startswith('#7 in example-org/app: "An issue"')


async def test_gitlab_under_a_path_with_subgroups(ask):
    with FakeGitLab("Group/sub/billing", prefix="/gitlab") as gitlab:
        gitlab.issue(3, "Add export")
        fact = await ask(gitlab, "issue", 3, repo="group/SUB/billing")
    assert fact.read.repo == "Group/sub/billing"
    assert fact.url == f"{gitlab.url}/gitlab/Group/sub/billing/-/issues/3"
    assert gitlab.requests[0].target == "/gitlab/api/v4/projects/Group%2Fsub%2Fbilling/issues/3"


async def test_a_missing_number_is_never_said_not_to_exist(host, ask):
    failed = await ask(host, "issue", 99)
    assert failed.cause == "not-found" and "missing or private" in failed.reason
    assert set(failed.to_json()) == {"read", "reason"}


async def test_a_search_finds_at_most_eight_issues_and_no_merge_request(host, ask):
    for number in range(1, 12):
        host.issue(number, f"Export timeout {number}", "closed")
    host.issue(20, "Something else")
    host.merge_request(30, "Export timeout fix")
    fact = await ask(host, "search", words="export timeout")
    assert len(fact.found) == 8 and all(item.number < 12 for item in fact.found)
    assert fact.line.startswith('Issues in example-org/app that match "export timeout": #')


async def test_a_search_with_no_hit(host, ask):
    fact = await ask(host, "search", words="請求書")
    assert (fact.found, fact.line) == ((), 'No issue in example-org/app matches "請求書"')


async def test_search_words_cannot_widen_the_scope(ask):
    with FakeGitHub("example-org/app", "other/private") as github:
        github.issue(1, "salary repo other private", repo="other/private")
        source = github.source(repos=["example-org/app"])
        fact = await ask(source, "search", words='salary OR repo:other/private "NOT" &q=#')
    assert fact.read == Read(kind="search", repo="example-org/app", words="salary repo other private q")
    assert github.requests[0].query["q"] == "salary repo other private q repo:example-org/app is:issue"
    assert fact.found == ()


async def test_hits_from_another_repository_are_dropped(github, ask):
    hit = {
        "number": 1,
        "title": "Leak",
        "state": "open",
        "repository_url": f"{github.url}/repos/x/example-org/app",
    }
    github.fail("/search/", 200, {"items": [hit]})
    assert (await ask(github, "search", words="leak")).found == ()


async def test_an_unfinished_search_is_not_an_empty_one(github, ask):
    github.fail("/search/", 200, {"items": [], "incomplete_results": True})
    assert (await ask(github, "search", words="export")).cause == "timeout"


async def test_the_three_newest_releases_by_date_without_drafts(host, ask):
    host.release("v2.3.0", on="2026-10-05", name="Autumn")
    host.release("v2.0.0", on="2026-07-01")
    host.release("v2.4.0-rc1", on="2026-10-07", prerelease=True)
    host.release("v2.2.0", on="2026-09-01")
    host.release("v3.0.0", on="2027-01-01", draft=True)
    assert (await ask(host, "release")).line == (
        "Newest releases of example-org/app: prerelease v2.4.0-rc1 published 2026-10-07; "
        'v2.3.0 "Autumn" published 2026-10-05; v2.2.0 published 2026-09-01'
    )


async def test_prereleases_do_not_hide_the_newest_full_release(host, ask):
    host.release("v2.3.0", on="2026-10-01")
    for number in range(1, 5):
        host.release(f"v2.4.0-rc{number}", prerelease=True)
    releases = (await ask(host, "release")).releases
    assert [release.tag for release in releases] == ["v2.4.0-rc4", "v2.4.0-rc3", "v2.4.0-rc2", "v2.3.0"]


async def test_nor_does_a_whole_page_of_prereleases(host, ask):
    host.release("v2.3.0", on="2026-10-01")
    for number in range(1, 32):
        host.release(f"v2.4.0-rc{number}", prerelease=True)
    assert [release.tag for release in (await ask(host, "release")).releases[2:]] == ["v2.4.0-rc29", "v2.3.0"]


async def test_a_repository_may_have_only_prereleases(host, ask):
    host.release("v1.0.0-rc1", prerelease=True)
    assert [release.tag for release in (await ask(host, "release")).releases] == ["v1.0.0-rc1"]


async def test_a_search_of_a_repository_out_of_sight_says_missing_or_private(github, ask):
    github.token = "a-token-that-the-reader-lacks"
    failed = await ask(github, "search", words="export")
    assert failed.cause == "not-found" and "missing or private" in failed.reason


async def test_tags_are_never_called_newest(host, ask):
    assert (await ask(host, "release")).line == "example-org/app has no release and no tag"
    for name in ("v1.9.0", "v1.10.0", "old", "v1.10.0-rc1", "v1.2.0"):
        host.tag(name)
    fact = await ask(host, "release")
    assert fact.line.endswith("its tags, which carry no date, include v1.10.0, v1.10.0-rc1, v1.9.0")
    assert {release.published for release in fact.releases} == {None}


async def test_releases_with_very_many_files_are_read_a_few_at_a_time(github, ask):
    github.release("v1.0.0")
    github.fail(r"releases\?per_page=30", 200, b" " * 9_000_000)
    assert (await ask(github, "release")).releases[0].tag == "v1.0.0"
