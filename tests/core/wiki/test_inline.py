import pytest

from agentx_core.wiki.inline import plain_text


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a<br>b", "a b"),
        ("a<BR />b", "a b"),
        ("a<ul><li>b</li><li>c</li></ul>", "a b c"),
        ("H<sub>2</sub>O and <b>b</b>old", "H2O and bold"),
        ("`a<br>b`", "a<br>b"),
    ],
)
def test_only_tags_that_break_a_line_separate_words(source, expected):
    assert plain_text(source) == expected
