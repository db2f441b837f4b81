"""The call itself as source: each form in Paddle, and the mapping in PyTorch. The last line is the result."""

from typing import Any

from strategies.model.case import INFINITY, MINUS_INFINITY, Argument, Case, Tensor
from strategies.model.operator import Operator, Spelling
from strategies.model.subscripts import SUBSCRIPT, subscript_source

SEEDING = {"paddle": "paddle.seed", "torch": "torch.manual_seed"}
# A mapping computes with shapes and looks up modes. The minimizer and the broken rules hand it invalid ones.
INVALID_ARGUMENTS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
MAPPING_HAS_NO_CALL = "the mapping has no call for these arguments"
REFUSAL = f'raise ValueError("{MAPPING_HAS_NO_CALL}")\nNone'
WRITE_INTO_BUFFER = """\
result = {name}({parts})
buffer = paddle.zeros_like(result) if paddle.is_tensor(result) else tuple(map(paddle.zeros_like, result))
{name}({parts}, out=buffer)
buffer"""
FROM_NUMPY = "[torch.from_numpy(np.array(each)) for each in (result if isinstance(result, tuple) else [result])]"


def call_source(op: Operator, case: Case, framework: str) -> str:
    return _seeding(op, case, framework) + _call(op, case, framework)


def as_function(op: Operator, case: Case) -> tuple[str, str]:
    """Paddle's call as a function `forward` of the case's tensors, for a tracer; and the list to call it with."""
    names = ", ".join(name for name, tensor in case.tensors if tensor.layout != "scalar")
    *steps, result = _call(op, case, "paddle").splitlines()
    body = "".join(f"\n    {line}" for line in (*steps, f"return {result}"))
    return f"{_seeding(op, case, 'paddle')}def forward({names}):{body}", f"[{names}]"


def _seeding(op: Operator, case: Case, framework: str) -> str:
    return f"{SEEDING[framework]}({case.seed})\n" if op.random else ""


def _call(op: Operator, case: Case, framework: str) -> str:
    if case.form == "operator":
        return op.symbol.format_map({name: _operand(name, case.args[name]) for name in op.arguments.positional})
    if framework == "paddle":
        spelling = (case.form == "inplace" and op.inplace_source) or op.paddle
        return _spelled(op, case, spelling, framework) if spelling else _by_name(op, case, framework)
    if op.numpy:
        lines, newline, result = _spelled(op, case, op.numpy, "numpy").rpartition("\n")
        return f"{lines}{newline}result = {result}\n{FROM_NUMPY}"
    return _spelled(op, case, op.torch, framework) if op.torch else _by_name(op, case, framework)


def _spelled(op: Operator, case: Case, spelling: Spelling, library: str) -> str:
    args = op.bind(case)
    try:
        template = spelling if isinstance(spelling, str) else spelling(args)
    except INVALID_ARGUMENTS:
        return REFUSAL
    fields = {name: _argument(name, value, library) for name, value in vars(args).items()}
    fields["same"] = f"torch.{op.name}"
    if "{call}" in template:
        lines, newline, fields["call"] = _by_name(op, case, library).rpartition("\n")
        return lines + newline + template.format_map(fields)
    return template.format_map(fields)


def _by_name(op: Operator, case: Case, framework: str) -> str:
    parts = [_argument(name, case.args[name], framework) for name in op.arguments.positional]
    parts += [f"{name}={_argument(name, case.args[name], framework)}" for name in op.options if name in case.args]
    name = op.name if framework == "torch" else case.alias or op.names[case.form][0]
    if name.startswith("Tensor."):
        return f"{parts[0]}.{name.removeprefix('Tensor.')}({', '.join(parts[1:])})"
    if case.form == "out":
        return WRITE_INTO_BUFFER.format(name=f"paddle.{name}", parts=", ".join(parts))
    return f"{framework}.{name}({', '.join(parts)})"


def _operand(name: str, value: Argument) -> str:
    source = _argument(name, value, "")
    return f"({source})" if source.startswith("-") else source  # -2 ** x is not (-2) ** x


def _argument(name: str, value: Argument, library: str) -> str:
    if isinstance(value, Tensor):
        return (
            number(value.values.item())
            if value.layout == "scalar"
            else name + ".numpy(force=True)" * (library == "numpy")
        )
    if name == SUBSCRIPT:
        return subscript_source(value)
    if isinstance(value, tuple):
        return f"[{', '.join(_argument(f'{name}{i}', item, library) for i, item in enumerate(value))}]"
    if name == "dtype" and value is not None and library == "torch":
        return f"torch.{value}"
    return number(float(value)) if value in (INFINITY, MINUS_INFINITY) else number(value)


def number(value: Any) -> str:
    if isinstance(value, complex):
        return f"complex({number(value.real)}, {number(value.imag)})"
    text = repr(value)
    return text.replace("nan", "np.nan").replace("inf", "np.inf") if isinstance(value, float) else text
