"""Settings that are valid JSON and could not be used."""

import pytest

from agentx_core.config.loading import validate
from agentx_core.errors import ConfigError
from agentx_models.environment import Variables


def load(document):
    return validate(document, Variables(values={}), "agentx.json")[0]


@pytest.mark.parametrize("odd", ["a\0b", "a\ud83d"], ids=["nul", "surrogate"])
def test_what_no_path_or_reply_can_hold_is_refused_under_its_key(odd):
    for key, document in {
        "wiki.dir": {"wiki": {"dir": odd}},
        "wiki.corpora": {"wiki": {"corpora": {"docs": odd}}},
        "wiki.daemon.allowHosts": {"wiki": {"daemon": {"allowHosts": [odd]}}},
        "agents": {"agents": {odd: {}}},
    }.items():
        with pytest.raises(ConfigError, match=f"{key}: expected text with no NUL"):
            load(document)


def test_a_key_that_only_agentx_reads_may_hold_anything():
    assert list(load({"agents": {"ops": {"systemPrompt": "cut \ud83d"}}}).agents) == ["ops"]


def test_a_time_zone_of_many_parts_is_refused():
    with pytest.raises(ConfigError, match="expected a time zone"):
        load({"wiki": {"summaries": {"timezone": "a/" * 2000 + "b"}}})
