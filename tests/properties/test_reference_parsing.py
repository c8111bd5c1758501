from hypothesis import given
from hypothesis import strategies as st

from agentx_core.rules.references import find_references
from tests.support.seeded import seeded

# How it is written, its kind, and its repository's name or address.
FORMS = [
    ("#{}", None, None),
    ("!{}", "mr", None),
    ("GH-{}", None, None),
    ("PR {}", "mr", None),
    ("PR#{}", "mr", None),
    ("merge request !{}", "mr", None),
    ("issue {}", "issue", None),
    ("bug #{}", "issue", None),
    ("acme/web-site#{}", None, "acme/web-site"),
    ("acme/money/billing!{}", "mr", "acme/money/billing"),
    ("https://git.example/acme/app/pull/{}", "mr", "https://git.example/acme/app"),
    ("<https://git.example/a/b/c/-/issues/{}>", "issue", "https://git.example/a/b/c"),
    ("[#5](https://git.example/a/b/-/merge_requests/{}#note_9)", "mr", "https://git.example/a/b"),
]
LOOKALIKES = [
    *("`#{}`", "<!-- !{} -->", "&#{};", "[[Runbook#{}]]", "[steps](guide.md#{})", "https://h.example/p#{}"),
    *("step #{}", "C#{}", "wow!{}", "#{}.5", "#{}px", "#0{}"),
]
AROUND = ["see {} first", "({})", "**{}**", "問題 {} はまだ", "fixed by {}.", "{}, they said", "| {} |"]
# A number such as 112233 is taken for a colour.
NUMBERS = st.integers(1, 999_999_999).filter(lambda number: len(str(number)) != 6)


@seeded(300)
@given(st.lists(st.sampled_from([*"#![]()`<>/ 120a.\n", "PR", "issue", "https://h/a/b/pull/"])).map("".join))
def test_any_text_gives_references_that_lie_in_it_in_order(text):
    end = 0
    for item in find_references(text):
        assert end <= item.start < item.end <= len(text)
        assert str(item.number) in text[item.start : item.end]
        end = item.end


@seeded(200)
@given(
    st.lists(
        st.tuples(st.sampled_from(FORMS) | st.sampled_from(LOOKALIKES), NUMBERS, st.sampled_from(AROUND)),
        max_size=6,
    ),
    st.sampled_from(["; ", "\n\nThen: ", " — "]),
)
def test_exactly_the_planted_references_are_found_among_lookalikes(planted, between):
    parts, expected = [], []
    for form, number, around in planted:
        written, *meaning = [form] if isinstance(form, str) else form
        parts.append(around.format(written.format(number)))
        expected += [(number, *meaning)] if meaning else []

    found = find_references(between.join(parts))
    assert [(each.number, each.kind, each.repo or each.url) for each in found] == expected
