import pytest

from agentx_core.knowledge.entities import entity


@pytest.mark.parametrize(
    "written", ["host: ::1", "::1", "//server/share", "c: /temp", "İl: Ankara", "App: x"]
)
def test_an_entity_reads_back_as_it_was_stored(written):
    stored = entity(written)
    assert written.split()[-1] in stored and entity(stored) == stored
