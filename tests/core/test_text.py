import pytest

from agentx_core.text import count, one_line, parse_time, printable, tally, timestamp


@pytest.mark.parametrize(
    "hidden", ["\x1b[2J", "\x1b]0;title\x07", "\x9b", "\r", "\u202e", "\udcff", "\U000e0041"]
)
def test_nothing_that_drives_a_terminal_is_left(hidden):
    assert printable(f"a{hidden}b\tc\n") == "ab\tc\n"


def test_joiners_stay():
    assert printable("می\u200cخواهم 👩\u200d💻") == "می\u200cخواهم 👩\u200d💻"


def test_one_line_keeps_words_apart_and_within_the_limit():
    assert one_line(" a\rb\u2028c \u200b d\n") == "a b c d"
    assert [one_line("abc def", limit) for limit in (7, 5, 1, 0)] == ["abc def", "abc…", "…", ""]


def test_count():
    assert [count(number, "page") for number in (0, 1, 1200)] == ["0 pages", "1 page", "1,200 pages"]


def test_a_noun_in_y_gets_its_plural():
    assert [count(2, "entry"), count(1, "entry"), count(2, "day")] == ["2 entries", "1 entry", "2 days"]


def test_a_stored_time_is_read_as_utc():
    for stored in ("2026-05-09T16:00+02:00", "2026-05-09T14:00"):
        assert timestamp(parse_time(stored)) == "2026-05-09T14:00:00.000Z"
    assert [parse_time(each) for each in (None, "never", "0001-01-01T00:00+14:00")] == [None] * 3


def test_a_tally_leaves_out_what_is_zero():
    assert (
        tally({"added": 1200, "failed": 0, "held": None, "a\nb": 1}, "0 read") == "0 read, 1,200 added, 1 a b"
    )
