from itertools import islice

import pytest

from strategies.catalogue import lookup
from strategies.draw.drawing import draw_sketches, shrink_sketch
from strategies.draw.focus import Focus


@pytest.mark.parametrize("trait", ["empty", "0-d", "invalid"])
@pytest.mark.parametrize("name", ["sum", "concat", "add"])
def test_a_favoured_trait_is_drawn_at_least_twice_as_often(name, trait):
    op, focus = lookup(name), Focus((trait,))
    usual, favoured = (
        len(list(focus.sketches(islice(draw_sketches(op, 0, favoured=words), 200)))) for words in ((), focus.words)
    )
    assert favoured >= 2 * usual


def test_a_favoured_sketch_shrinks_from_its_own_bytes():
    op, focus, accepted = lookup("sum"), Focus(("empty",)), []

    def is_empty_in_three_axes(sketch):
        return len(sketch.args["x"].shape) >= 3 and 0 in sketch.args["x"].shape

    drawn = (pair for pair in draw_sketches(op, 0, favoured=focus.words) if is_empty_in_three_axes(pair[0]))
    for _, entropy in islice(drawn, 5):
        accepted.clear()
        shrink_sketch(op, entropy, lambda s: is_empty_in_three_axes(s) and not accepted.append(s), lambda: True)
        assert set(accepted[-1].args["x"].shape) == {0, 1}
