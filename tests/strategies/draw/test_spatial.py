"""How windows lie on an input."""

from hypothesis import assume, given
from hypothesis import strategies as st

from strategies.draw.spatial import sliding

SMALL, PADDING = st.integers(1, 7), st.integers(0, 2)


@given(SMALL, SMALL, SMALL, PADDING, PADDING, st.booleans())
def test_the_features_of_windows_are_those_seen_by_laying_each_one(length, size, stride, before, after, rounds_up):
    assume(size <= before + length + after)
    last_that_fits = length + after - size
    starts = range(-before, last_that_fits + (stride if rounds_up else 1), stride)
    covered = [place for start in starts for place in range(start, start + size)]
    seen = {
        "a window that starts after the input's end": starts[-1] >= length,
        "a last window that is cut short": starts[-1] > last_that_fits,
        "a window that reaches outside the input": not set(covered) <= set(range(length)),
        "elements after the last window": covered[-1] < length - 1,
        "windows that overlap": len(set(covered)) < len(covered),
        "gaps between windows": len(set(covered)) <= covered[-1] - covered[0],
    }
    found = sliding((length,), (size,), (stride,), [(before, after)], rounds_up)
    assert set(found) == {feature for feature, holds in seen.items() if holds}
