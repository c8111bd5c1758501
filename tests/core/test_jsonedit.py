import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentx_core.jsonedit import with_value, without
from tests.support.seeded import seeded

values = st.recursive(
    st.none() | st.integers() | st.text('a",]}\\é\n', max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text('ab"', max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("before", "path", "after"),
    [
        ('{ "a" :1.50 ,"b":"\\u00e9"}', ["b"], '{ "a" :1.50 ,"b":{"x": 1}}'),
        ('{"a": [1]}', ["a", 1], '{"a": [1, {"x": 1}]}'),
        ("{}\n", ["a"], '{\n  "a": {\n    "x": 1\n  }\n}\n'),
        ('{\r\n\t"a": 1\r\n}', ["b"], '{\r\n\t"a": 1,\r\n\t"b": {\r\n\t\t"x": 1\r\n\t}\r\n}'),
    ],
)
def test_a_value_is_written_in_the_files_own_style(before, path, after):
    assert with_value(before, path, {"x": 1}) == after


@seeded()
@given(
    st.dictionaries(st.sampled_from("abc"), values),
    st.sampled_from("abc"),
    values,
    st.sampled_from([None, 4]),
)
def test_an_edit_changes_that_value_alone(inner, key, value, indent):
    text = json.dumps({"first": inner, "inner": inner}, indent=indent)
    edited = with_value(text, ["inner", key], value)
    assert json.loads(edited) == {"first": inner, "inner": inner | {key: value}}
    rest = {name: item for name, item in inner.items() if name != key}
    assert without(edited, ["inner", key]) == json.dumps({"first": inner, "inner": rest}, indent=indent)
