"""Paddle's spelling. The catalogue has Paddle's names, so most calls need no mapping."""

from collections.abc import Iterator
from itertools import dropwhile

from fuzzer.codegen.calls import Notation, called_by_name, into_a_buffer, spelled, with_symbol
from fuzzer.targets.library import DTYPES_OF_NUMBERS, Library
from fuzzer.targets.location import Watched
from fuzzer.targets.paddle.errors import ERRORS, native_frames
from fuzzer.targets.paddle.kernels import NATIVE_CODE
from fuzzer.targets.paddle.locations import read_recorded, read_watched
from fuzzer.targets.paddle.written_calls import written_call
from fuzzer.targets.settings import FLAG, Settings
from strategies.model.call_forms import keyword_aliases
from strategies.model.case import Case, Shape
from strategies.model.dtypes import CARRIED
from strategies.model.modes import KEYWORD_ALIAS
from strategies.model.operator import Operator
from strategies.model.source import Source
from strategies.torch_calls.apis import is_an_api
from strategies.traced.binding import signatures
from strategies.traced.syntax import Call

NOTATION = Notation("paddle", integers_as_tensor="paddle.to_tensor({})")


class Paddle(Library):
    def has(self, op: Operator) -> bool:
        return not is_an_api(op.name)

    def has_views(self, settings: Settings) -> bool:
        return dict(settings).get("FLAGS_use_stride_kernel") != "0"

    def from_array(self, array: str, dtype: str = "", device: str = "cpu") -> str:
        tensor = f"paddle.to_tensor({array})"
        return f'{tensor}.astype("{dtype}")' if dtype in CARRIED else tensor

    def from_values(self, values: str, dtype: str, device: str, *, grad: bool) -> str:
        options = [f'dtype="{dtype}"'] * (dtype not in DTYPES_OF_NUMBERS) + ["stop_gradient=False"] * grad
        return f"paddle.to_tensor({', '.join([values, *options])})"

    def as_array(self, tensor: str, dtype: str = "") -> str:
        return f'{tensor}.astype("float32").numpy()' if dtype in CARRIED else f"{tensor}.numpy()"

    def permuted(self, tensor: str, order: list[int]) -> str:
        return f"{tensor}.transpose({order})"

    def call(self, op: Operator, case: Case) -> Source:
        if written := case.as_written:
            return written_call(op, case, written, NOTATION)
        if case.form == "operator":
            return with_symbol(op, case, NOTATION)
        if case.form == "inplace" and op.calls.inplace_source:
            return spelled(op, case, op.calls.inplace_source, NOTATION)
        if op.calls.builds:
            return spelled(op, case, op.spellings[self.name], NOTATION, same=f"paddle.{case.alias or op.name}")
        usual = _usual_call(op, case)
        if spelling := op.spellings.get(self.name):
            return spelled(op, case, spelling, NOTATION, call=usual.result).after(*usual.steps)
        return usual.giving(f"paddle.to_tensor({usual.result})") if op.results.answers_in_python else usual

    def writing_call(self, op: Operator, case: Case) -> Source:
        return self.call(op, case)

    def write(self, op: Operator, case: Case, as_subject: bool) -> Source:
        return self.call(op, case)

    def strides_of(self, tensor: str) -> str:
        return f"{tensor}.get_strides()"

    def seeding(self, seed: int) -> str:
        return f"paddle.seed({seed})"

    def autocasting(self, dtype: str, device_kind: str) -> str:
        return f'paddle.amp.auto_cast(dtype="{dtype}")'

    def as_list(self, out: str) -> str:
        return f"paddle.utils.flatten({out})"

    def differentiable(self, name: str, tensor: str) -> str:
        return f"{name} = {tensor}\n{name}.stop_gradient = False"

    def grad(self, arguments: str) -> str:
        return f"paddle.grad({arguments}, allow_unused=True)"

    def keeping_a_view(self, end: str, shape: Shape, upstream: str) -> list[str]:
        name, tensor = upstream.replace("out_grad", "end"), end if "[" in end else f"{self.as_list(end)}[0]"
        return [
            f"{name} = {self.permuted(tensor, list(range(len(shape))))}",
            f"{name}.register_hook(lambda _, view={upstream}: view)  # `grad` would make it contiguous",
            name,
        ]

    def choosing_device(self, kind: str, settings: Settings) -> list[str]:
        return [self.setting_device('"gpu"' if kind == "cuda" else f'"{kind}"')]

    def test_setup(self) -> list[str]:
        return ["paddle.disable_static()", "self.addCleanup(paddle.set_device, paddle.get_device())"]

    def every_device(self) -> str:
        return 'sorted({"cpu", *paddle.device.get_available_device()})'

    def setting_device(self, name: str) -> str:
        return f"paddle.set_device({name})"

    def frames(self, log: str) -> tuple[str, ...]:
        return native_frames(log)

    def read_watched(self, log: str, error: str, operand: str) -> Watched:
        return read_watched(log, error, operand)

    def read_recorded(self, log: str) -> Iterator[Call]:
        return read_recorded(log)


def _usual_call(op: Operator, case: Case) -> Source:
    name = case.alias or op.calls.names[case.form][0]
    keywords = _keywords(op, case, name.startswith("Tensor.")) if case.modes else {}
    plain = Source((), called_by_name(op, case, name, NOTATION, keywords=keywords))
    if case.form != "out":
        return plain
    with_out = called_by_name(op, case, name, NOTATION, "out=buffer", keywords=keywords)
    return into_a_buffer(plain, with_out, NOTATION.module)


def _keywords(op: Operator, case: Case, is_method: bool) -> dict[str, str]:
    """After an alias, the positional arguments need Paddle's own keywords."""
    known, positional = keyword_aliases(op.name), op.arguments.positional
    found = {known[each.which]: each.which for each in case.modes if each.key == KEYWORD_ALIAS and each.which in known}
    found = {name: alias for name, alias in found.items() if not (is_method and name == positional[0])}
    later = list(dropwhile(lambda name: name not in found, positional))
    return {ours: theirs for theirs, ours in signatures()[op.name].items() if ours in later} | found if found else {}


PADDLE = Paddle(
    "paddle",
    ERRORS,
    devices=None,
    import_starts_devices=True,
    settings=(FLAG, "threads"),
    other_names=("paddlepaddle",),
    repository="PaddlePaddle/Paddle",
    recorder="paddle_recorded",
    native_code=NATIVE_CODE,
    runs_lines=True,
    has_integer_gradients=True,
)
