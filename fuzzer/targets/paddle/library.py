"""Paddle's spelling. The catalogue has Paddle's names, so most calls need no mapping."""

from fuzzer.codegen.calls import Notation, called_by_name, into_a_buffer, spelled, with_symbol
from fuzzer.targets.library import Library
from fuzzer.targets.paddle.errors import ERRORS, native_frames
from strategies.model.case import Case
from strategies.model.operator import Operator
from strategies.model.source import Source

NOTATION = Notation("paddle", integers_as_tensor="paddle.to_tensor({})")


class Paddle(Library):
    def from_array(self, array: str, dtype: str = "", device: str = "cpu") -> str:
        tensor = f"paddle.to_tensor({array})"
        return f'{tensor}.astype("bfloat16")' if dtype == "bfloat16" else tensor

    def as_array(self, tensor: str, dtype: str = "") -> str:
        return f'{tensor}.astype("float32").numpy()' if dtype == "bfloat16" else f"{tensor}.numpy()"

    def permuted(self, tensor: str, order: list[int]) -> str:
        return f"{tensor}.transpose({order})"

    def call(self, op: Operator, case: Case) -> Source:
        if case.form == "operator":
            return with_symbol(op, case, NOTATION)
        if case.form == "inplace" and op.calls.inplace_source:
            return spelled(op, case, op.calls.inplace_source, NOTATION)
        usual = _usual_call(op, case)
        if spelling := op.spellings.get(self.name):
            return spelled(op, case, spelling, NOTATION, call=usual.result).after(*usual.steps)
        return usual.giving(f"paddle.to_tensor({usual.result})") if op.results.answers_in_python else usual

    def writing_call(self, op: Operator, case: Case) -> Source:
        return self.call(op, case)

    def seeding(self, seed: int) -> str:
        return f"paddle.seed({seed})"

    def as_list(self, out: str) -> str:
        return f"paddle.utils.flatten({out})"

    def differentiable(self, name: str, tensor: str) -> str:
        return f"{name} = {tensor}\n{name}.stop_gradient = False"

    def backward(self, upstream: str, inputs: str) -> list[str]:
        return [
            f"out_grad = paddle.to_tensor({upstream}).astype(outputs[0].dtype)",
            f"grads = paddle.grad(outputs, {inputs}, [out_grad], allow_unused=True)",
        ]

    def choosing_device(self, on_gpu: bool) -> list[str]:
        return [f'paddle.set_device("{"gpu" if on_gpu else "cpu"}")']

    def test_setup(self, on_gpu: bool) -> list[str]:
        return ["paddle.disable_static()", *self.choosing_device(on_gpu)]

    def gpu_count(self) -> str:
        return "paddle.to_tensor(paddle.device.cuda.device_count())"

    def frames(self, log: str) -> tuple[str, ...]:
        return native_frames(log)


def _usual_call(op: Operator, case: Case) -> Source:
    name = case.alias or op.calls.names[case.form][0]
    plain = Source((), called_by_name(op, case, name, NOTATION))
    if case.form != "out":
        return plain
    return into_a_buffer(plain, called_by_name(op, case, name, NOTATION, "out=buffer"), NOTATION.module)


PADDLE = Paddle("paddle", ERRORS, other_names=("paddlepaddle",), has_integer_gradients=True)
