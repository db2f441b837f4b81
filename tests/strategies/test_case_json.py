"""A case in an exported file."""

import msgspec
import pytest

from strategies.case_json import RELEASED_MODES, as_json, fact_key, from_json
from strategies.model.case import BigCall, Recipe
from strategies.model.modes import WORDS, Mode
from tests.cases import case, t
from tests.programs import LOST_WRITE

CALL = case("cumsum", x=t([1, 2, 3]), axis=0)


@pytest.mark.parametrize("exported", [CALL, LOST_WRITE, BigCall.of(CALL, Recipe((("x", 0),), 9, 1 << 31))])
def test_each_sort_has_the_same_keys_and_comes_back_as_it_was(exported):
    assert as_json(exported).keys() == as_json(CALL).keys()
    assert from_json(msgspec.json.encode(as_json(exported, ulps=2)).decode()) == (exported, 2)


@pytest.mark.parametrize(
    ("words", "mode", "key"),
    [
        ("a tensor in place", Mode("as_tensor"), "mode:as_tensor"),
        ("output 2 unused", Mode("unused_output", which="2"), "mode:unused_output 2"),
        ("a call of at::sum by dims", Mode("overload", which="at::sum by dims"), "mode:overload at::sum by dims"),
    ],
)
def test_a_mode_that_a_release_wrote_in_words_gets_its_key(words, mode, key):
    text = msgspec.json.encode(as_json(CALL) | {"modes": [{"key": words, "about": ""}]}).decode()
    assert from_json(text)[0].modes == (mode,)
    assert fact_key(words) == key
    assert set(RELEASED_MODES.values()) <= WORDS.keys()


@pytest.mark.parametrize("damage", [{"modes": [{"key": "sideways"}]}, {"modes": 3}, {"steps": [1]}, {"ulps": -1}])
def test_a_damaged_one_is_refused(damage):
    with pytest.raises(msgspec.ValidationError):
        from_json(msgspec.json.encode(as_json(CALL) | damage).decode())
