from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzer.targets.target import Target, parse_target
from opfuzz.inputs.parsing import parse_duration, parse_id, parse_moment
from strategies.errors import InputError, OpfuzzError


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [("90", 90), ("60s", 60), (" 5 Min ", 300), ("1h30m", 5400), ("1.5h", 5400), ("1d 2h", 93600), (2.5, 2.5)],
)
def test_durations(typed, seconds):
    assert parse_duration(typed) == seconds


@pytest.mark.parametrize(
    "typed", ["", "0", "-5s", "1:30", "nan", "1e999", "5ms", "1h30", "9" * 5000, "a1" * 49 + "!", float("nan")]
)
def test_what_is_no_duration_is_refused(typed):
    with pytest.raises(InputError, match="duration"):
        parse_duration(typed)


def test_moments():
    assert parse_moment("2026-12-24T08:00+02:00") == datetime(2026, 12, 24, 6, tzinfo=UTC)
    assert parse_moment("2026/12/24") == parse_moment("20261224") == datetime(2026, 12, 24).astimezone()
    assert parse_moment("Yesterday").date() == datetime.now().date() - timedelta(days=1)
    assert abs(datetime.now(UTC) - timedelta(hours=12) - parse_moment("12 hours ago")) < timedelta(minutes=1)


def test_targets():
    assert parse_target("Paddle") == Target("paddle", "cpu")
    assert parse_target("torch:cuda:1").place == "torch:cuda"
    assert str(parse_target("paddle:cpu@/bin/sh")) == "paddle:cpu@/bin/sh"


@given(st.text() | st.from_regex(r"[0-9a-z:@~/#. -]{0,12}", fullmatch=True))
@pytest.mark.parametrize("parse", [parse_duration, parse_moment, parse_target, lambda text: parse_id(text, "finding")])
def test_any_text_is_read_or_refused_in_one_line(parse, text):
    try:
        result = parse(text)
    except OpfuzzError as error:
        result = str(error)
    assert "\n" not in str(result)
