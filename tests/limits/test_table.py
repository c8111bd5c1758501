import pytest

from agentx_app import hook
from agentx_app.daemon.guard import BODY_SECONDS
from agentx_core.mesh.pulling import MAX_SECONDS
from agentx_core.wiki.formats import conversion
from agentx_models.config import Config
from tests.limits.caps import under_caps
from tests.limits.table import rows, trials


def test_every_row_has_a_trial_and_the_figures_of_the_code():
    assert rows("## Sizes") == {row: trial.figures for row, trial in trials().items()}


def test_the_time_outs_are_those_of_the_code():
    config = Config()
    assert list(rows("## Time-outs").values()) == [
        (config.llm.timeout_ms / 1000,),
        (config.wiki.query.live.timeout_ms / 1000,),
        (config.wiki.sync.timeout_ms / 1000, MAX_SECONDS),
        (config.knowledge.sync.timeout_ms / 1000,),
        (BODY_SECONDS,),
        (conversion.TIMEOUT_SECONDS,),
        (hook._DEADLINE_MS / 1000, hook._CAPTURE_DEADLINE_MS / 1000),
    ]


@pytest.mark.parametrize("trial", trials().values(), ids=lambda trial: trial.work.__name__)
def test_input_at_the_limit_is_taken_and_past_it_is_not(trial, tmp_path):
    if failure := trial.run(tmp_path, full=False).failure:
        pytest.fail(failure, pytrace=False)


def test_the_cap_on_memory_stops_a_read_with_no_limit(tmp_path):
    with (tmp_path / "sparse").open("wb") as file:
        file.truncate(2_000_000_000)
    assert under_caps((tmp_path / "sparse").read_bytes).failure.endswith("MemoryError\n")
    assert not under_caps(lambda: bytes(500_000_000)).failure


def test_the_cap_on_time_stops_work_with_no_end():
    assert under_caps(lambda: any(iter(int, 1)), cpu=1).failure == "SIGXCPU"
