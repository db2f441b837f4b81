from contextlib import closing

import pytest

from fuzzer.execution.changes import changed_depths, code_of
from fuzzer.execution.sandbox import Sandbox
from fuzzer.targets.target import parse_target
from strategies.catalogue import OPERATORS
from tests.interpreters import python_with_own_paddle

PATCHES = {
    "nn/functional/activation.py": "\nhardshrink.__doc__ = 'Edited.'\ndef softsign(x, name=None):\n    return x\n",
    "tensor/math.py": "\n_earlier = cumprod\ndef cumprod(*args, **options):\n    return _earlier(*args, **options)\n",
}


def test_the_nearest_change_counts_and_an_operator_that_is_new_has_none():
    before, after = {"own": [1, 2], "far": [1, 2], "same": [1, 2]}, {"own": [3, 4], "far": [1, 4], "same": [1, 2]}
    assert changed_depths(before, after | {"new": [1, 2]}) == {"own": 0, "far": 1}


@pytest.mark.slow
def test_an_edit_changes_the_operators_that_run_it_and_no_other(pair, tmp_path):
    python = python_with_own_paddle(tmp_path / "head", PATCHES)
    with closing(Sandbox(parse_target(f"paddle:cpu@{python}"), check_heap=False)) as head:
        before, after = (code_of(sandbox, list(OPERATORS)) for sandbox in (pair.sandboxes["subject"], head))
    changed = changed_depths(before, after)
    assert len(before) > 800
    assert {op for op, depth in changed.items() if depth == 0} == {"cumprod", "nn.functional.softsign"}
    assert changed["nn.Softsign"] == 1
    assert "nn.functional.hardshrink" not in changed
    assert len(changed) < 20
