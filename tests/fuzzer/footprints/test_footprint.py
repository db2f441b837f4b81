import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fuzzer.footprints.changes import INTO_A_CHANGE, Changes, head_starts
from fuzzer.footprints.common_code import SHARDS, CommonCode
from fuzzer.footprints.coverage import Ran
from fuzzer.footprints.footprint import Footprint
from tests.outlines import outline

LEVELS = st.dictionaries(st.integers(0, 30) | st.integers(0, 2**27), st.integers(0, 3))


def of(levels):
    return Footprint.of(*(np.array(list(each), np.int64) for each in (levels, levels.values())))


@given(LEVELS, LEVELS)
def test_two_stored_footprints_add_up_to_each_block_at_its_highest_level(one, other):
    both = Footprint.unpacked(of(one).packed()) | of(other)
    assert dict(zip(both.blocks.tolist(), both.levels.tolist(), strict=True)) == {
        block: max(one.get(block, 0), other.get(block, 0)) for block in one | other
    }


def test_a_function_that_has_become_like_another_has_changed_and_one_that_moved_has_not():
    assert outline(digests=(1, 1, 3, 4, 5)).functions_not_in(outline()).tolist() == [0, 1]
    assert outline(digests=(5, 4, 3, 2, 1)).functions_not_in(outline()).tolist() == []


def test_of_the_operators_that_run_a_changed_block_the_two_plainest_get_a_head_start():
    ran = {"layer": [0, 3, 7, 8], "plain": [3], "other": [3, 7], "untouched": [0, 7], "rare": [0, 3, 4, 7, 8]}
    given = head_starts(outline(), outline("new", (1, 9, 3, 4, 5)), {op: np.array(each) for op, each in ran.items()})
    assert given == dict.fromkeys(("plain", "other", "rare"), INTO_A_CHANGE)


def test_a_kernel_has_the_blocks_of_its_helpers_and_the_operators_that_entered_it():
    ran = Ran(outline(), {"cumprod": np.array([0, 1, 3, 8]), "prod": np.array([0, 2]), "sum": np.array([7])})
    assert [(each.name, each.blocks, each.ran, each.operators) for each in ran.kernels()] == [
        ("cumprod_grad", 2, 0, []),
        ("cumprod", 5, 4, ["cumprod", "prod"]),
    ]
    assert [(each.file, each.function, each.lines, each.missed) for each in ran.python()] == [
        ("math.py", "cumprod", 2, [12])
    ]
    changed = ran.of_changes(Changes("3.0", [4, 2, 3], ["python", "gradient"], ["math.py:old"]))
    assert str(changed) == "Changed since 3.0: 3 functions, of which cases entered 2. 1 Python function removed."
    assert (changed.functions, changed.functions_ran, changed.ran, changed.not_reached) == (
        3,
        2,
        ["python"],
        ["gradient"],
    )


def test_only_native_code_outside_kernels_becomes_common():
    common = CommonCode(outline())
    for _ in range(SHARDS):
        assert not common.blocks.size
        common.note(np.array([0, 3, 7, 7, 8]))
    assert common.blocks.tolist() == [7]


def test_a_kernel_whose_helper_alone_ran_was_not_entered():
    assert [each.ran for each in Ran(outline(), {"other": np.array([3, 4])}).kernels()] == [0, 0]
