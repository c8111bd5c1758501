import pytest

from agentx_core.rules.references import find_references
from agentx_core.rules.repositories import choose_for
from agentx_models.reads import Repository

APP = Repository(repo="acme/app", host="github", web_url="https://github.com/acme/app")
SITE = Repository(repo="acme/web-site", host="github", web_url="https://github.com/acme/web-site")
BILLING = Repository(
    repo="acme/money/billing", host="gitlab", web_url="https://git.example/lab/acme/money/billing"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#12 is open", [(None, 12, None)]),
        ("See (#12), then !7.", [(None, 12, None), ("mr", 7, None)]),
        ("PR 7, PR#8, pr-9 and MR !10", [("mr", n, None) for n in (7, 8, 9, 10)]),
        ("pull request 7 and merge request number 8", [("mr", 7, None), ("mr", 8, None)]),
        ("Issue 12 and bug #13", [("issue", 12, None), ("issue", 13, None)]),
        ("PRs #7, #8 and #9", [("mr", n, None) for n in (7, 8, 9)]),
        ("acme/app#12 and acme/money/billing!7", [(None, 12, "acme/app"), ("mr", 7, "acme/money/billing")]),
        ("**#12** and _!7_ and \\#13", [(None, 12, None), ("mr", 7, None), (None, 13, None)]),
        ("GH-12", [(None, 12, None)]),
        ("Is #1 still open?", [(None, 1, None)]),
        ("Is #123 about the red button?", [(None, 123, None)]),
        ("問題#12はまだ開いています", [(None, 12, None)]),
        ("https://github.com/acme/app/pull/7/files.", [("mr", 7, None)]),
        ("[#99](https://github.com/acme/app/issues/12#issuecomment-5)", [("issue", 12, None)]),
        ("<https://git.example/g/p/-/merge_requests/7>", [("mr", 7, None)]),
    ],
)
def test_references_are_found(text, expected):
    assert [(item.kind, item.number, item.repo) for item in find_references(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "color: #123456;",
        "The brand colour is #333.",
        "Use #112233 or #000 or #1a2b3c.",
        "# 12 steps",
        "See [the steps](#12) and [more](guide.md#12-steps) and guide.md#3.",
        "[[Runbook#12]]",
        "Run `git show #12` or ``a ` !7``.",
        "&#12; and &#8212;",
        "Step #2 comes after rule #1; see order #4411 and build #88.",
        "It is our #1 priority.",
        "We issue 3 refunds a day.",
        "We merged 4 PRs 2 weeks ago.",
        "https://example.com/page#12",
        "[#12](https://jira.example/browse/X-12)",
        "C#11 and F#8",
        "x != 7 and wow!7",
        "#12.5 and #3rd",
        "<!-- #12 -->",
        "#12345678901234567890",
    ],
)
def test_lookalikes_are_not_references(text):
    assert find_references(text) == []


def choice(text, listed, *context):
    return choose_for(find_references(text)[0], text, context, listed)


@pytest.mark.parametrize(
    ("text", "context", "repo"),
    [
        ("ACME/App#12", "", "acme/app"),
        ("billing#12", "", "acme/money/billing"),
        ("#12 in acme/app is open", "acme/web-site", "acme/app"),
        ("!7 is open", "", "acme/money/billing"),
        ("#12 is open", "Notes on the web site.", "acme/web-site"),
        ("https://git.example/lab/acme/money/billing/-/issues/3", "", "acme/money/billing"),
    ],
)
def test_the_repository_is_chosen(text, context, repo):
    assert choice(text, [APP, SITE, BILLING], context) == (repo, None)


def test_another_trackers_number_is_not_ours():
    for text in ("The upstream issue #12 is open", "Twilio support ticket #12 is open"):
        assert "another tracker" in choice(text, [APP]).problem


def test_ambiguity_is_said():
    assert choice("#12", [APP, SITE]) == (
        None,
        "it could be in acme/app or acme/web-site; name the repository",
    )


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("other/thing#12", ""),
        ("#12 in other/thing is open", ""),
        ("https://github.com/other/thing/issues/12", ""),
        ("https://mirror.example/acme/app/issues/12", ""),
        ("#12 is open", "Its repository is other/thing."),
    ],
)
def test_another_repositorys_number_is_not_taken_for_the_only_listed_one(text, context):
    assert "is not listed" in choice(text, [APP], context).problem
