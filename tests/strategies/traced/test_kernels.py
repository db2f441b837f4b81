"""Lines that call `paddle._C_ops`."""

import pytest

from strategies.traced.binding import bind
from strategies.traced.call import UnknownCallError
from strategies.traced.filling import filled
from strategies.traced.kernels.public_calls import as_public_call
from strategies.traced.syntax import parse_call
from strategies.traced.writing import write_call
from tests.commands import run_script

X = "paddle.to_tensor([[[[1.0, -2, 3], [4, 5, -6], [7, 8, 9]], [[2.0, 0, 1], [3, -1, 6], [5, 4, -2]]]])"
PAIR = "paddle.to_tensor([0.5, 2.0])"
KERNEL_CALLS = [
    f"relu({X})",
    f"sum({X}, [1], None, True)",
    f"cumprod({X}, 2, False, False)",
    f"add({X}, {X})",
    f"scale({X}, 2.0, 3.0, False)",
    f"softmax({X}, 1)",
    f"matmul({X}, {X}, True, False)",
    f"conv2d({X}, {X}, [2, 1], [1, 2], 'EXPLICIT', [1, 2], 1, 'NCHW')",
    f"conv2d({X}, {X}, [1, 1], [0, 0], 'SAME', [1, 1], 1, 'NCHW')",
    f"pool2d({X}, [2, 2], [2, 1], [1, 0], True, False, 'NCHW', 'avg', False, False, 'EXPLICIT')",
    f"pool2d({X}, [2, 1], [1, 1], [0, 0], False, True, 'NCHW', 'avg', False, True, 'EXPLICIT')",
    f"pool2d({X}, [2, 2], [1, 1], [0, 0], False, True, 'NCHW', 'max', True, False, 'EXPLICIT')",
    f"batch_norm({X}, {PAIR}, {PAIR}, {PAIR}, {PAIR}, True, 0.9, 0.001, 'NCHW', False, False)",
    f"batch_norm({X}, {PAIR}, {PAIR}, {PAIR}, {PAIR}, False, 0.9, 0.001, 'NCHW', False, False)",
    f"layer_norm({X}, None, None, 0.001, 2)",
    f"group_norm({X}, {PAIR}, {PAIR}, 0.001, 2, 'NCHW')",
    "embedding(paddle.to_tensor([1, 0]), paddle.to_tensor([[1.0], [2.0]]), -1, False)",
    "full([2], 3.0, paddle.int32, paddle.CPUPlace())",
]
COMPARING = """
import numpy as np, paddle

class list:
    def __class_getitem__(cls, members):
        return [*members]

for kernel, public in {pairs}:
    results = (paddle.utils.flatten(eval(each))[0].numpy() for each in (kernel, public))
    np.testing.assert_allclose(*results, rtol=1e-6, err_msg=public, strict=True)
"""


def test_a_kernel_gives_what_its_public_call_gives(tmp_path):
    lines = [f"paddle._C_ops.{call}" for call in KERNEL_CALLS]
    assert all(filled(bind(parse_call(line)), 0) for line in lines)
    pairs = [(line, write_call(as_public_call(parse_call(line)))) for line in lines]
    (tmp_path / "compare.py").write_text(COMPARING.format(pairs=pairs))
    done = run_script(tmp_path / "compare.py")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("rnn(1)", "no public call for the kernel rnn"),
        (f"cumprod({X}, 2, True, False)", "with such arguments"),
        (f"relu({X}, 1)", "with such arguments"),
        ("conv2d(1, 2)", "with such arguments"),
        ("adam_(1, 2, 3)", "with such arguments"),
    ],
)
def test_a_kernel_or_an_argument_that_no_public_call_has_is_named(call, cause):
    with pytest.raises(UnknownCallError, match=cause):
        bind(parse_call(f"paddle._C_ops.{call}"))


def test_a_kernels_dtype_object_gives_a_case_that_can_be_sent():
    case = filled(bind(parse_call("paddle._C_ops.gaussian([2], 0.0, 1.0, 0, Dtype('float64'), Place(cpu))")), 0)
    assert type(case.dtype) is str


def test_an_optimizers_kernel_is_its_first_step():
    states = f"{PAIR}, {PAIR}, None, Tensor([1]), Tensor([1]), None, None"
    options = "0.8, 0.7, 1e-06, 1.0, 0.25, True, False, 1000, False, False, True"
    case = filled(bind(parse_call(f"paddle._C_ops.adamw_({PAIR}, {PAIR}, to_tensor(0.5), {states}, {options})")), 0)
    wanted = {"learning_rate": 0.5, "beta1": 0.8, "beta2": 0.7, "epsilon": 1e-6, "weight_decay": 0.25, "amsgrad": True}
    assert (case.op, case.args["x_gradients"].values.tolist()) == ("optimizer.AdamW", [[0.5, 2]])
    assert case.args.items() >= wanted.items()
