"""How a case's dense tensor becomes a sparse one. Its zeros are the elements that are not stored."""

from functools import partial
from textwrap import indent
from typing import Any

import numpy as np

from strategies.answers.unspecified import is_out_of_scale
from strategies.draw.shapes import choice, number, shape
from strategies.model.case import Shape, Tensor
from strategies.model.dtypes import Values
from strategies.model.operator import Inner, Operator
from strategies.model.parameter_types import MODE, Args
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Source, source

# "rows" is COO whose last axis is dense. "unsorted" has the elements in reverse, and "duplicates" each as two terms.
LAYOUTS = ("coo", "coo", "csr", "csr", "csr", "rows", "unsorted", "duplicates")
STORED_PERCENTS = (100, 50, 50, 25, 0)


def thinned(percent: int, seed: int, values: Values) -> Values:
    return np.where(np.random.default_rng(seed).random(values.shape) * 100 < percent, values, 0)


def sparse_operand(draw: Draw, sizes: Shape) -> Operand:
    return Operand(sizes, structure=partial(thinned, choice(draw, STORED_PERCENTS), number(draw, 0, 99)))


def layout_and_shape(draw: Draw, layouts: tuple[str, ...] = LAYOUTS) -> tuple[str, Shape]:
    layout = choice(draw, layouts)
    ranks = {"csr": (2, 3), "rows": (2, 4)}.get(layout, (1, 4))
    return layout, shape(draw, *ranks, wide=False)


@arguments("x", layout=MODE, rank=2)
def one_sparse(draw: Draw) -> Drawn:
    layout, x = layout_and_shape(draw)
    return {"x": sparse_operand(draw, x), "layout": layout}


def made_sparse(name: str, tensor: Tensor, layout: str) -> list[str]:
    """Statements that leave it in `sparse_NAME`."""
    rank, sparse = tensor.rank, f"sparse_{name}"
    if layout not in LAYOUTS or rank not in {"csr": (2, 3), "rows": range(2, 10)}.get(layout, range(1, 10)):
        raise ValueError("a tensor of this rank has no such layout")
    if layout == "csr":
        return [f"{sparse} = {name}.to_sparse_csr()"]
    lines = [f"{sparse} = {name}.to_sparse_coo({rank - (layout == 'rows')})"]
    if layout in REBUILT:
        made = f"paddle.sparse.sparse_coo_tensor({REBUILT[layout]}, {name}.shape, stop_gradient={name}.stop_gradient)"
        lines += (f"places, values = {sparse}.indices(), {sparse}.values()", f"{sparse} = {made}")
    return lines


def stored(name: str, layout: str) -> str:
    """In PyTorch: which elements are stored."""
    return f"({name} != 0).any(-1, keepdim=True)" if layout == "rows" else f"({name} != 0)"


def tensors_among(args: Args, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in names if isinstance(getattr(args, name), Tensor))


def in_paddle(args: Args, names: tuple[str, ...], call: Source, dense: bool = False) -> Source:
    """Unless its result is `dense` already, that is made dense."""
    names = tensors_among(args, names)
    lines = [line for name in names for line in made_sparse(name, getattr(args, name), args.layout)]
    for name in names:
        call = call.passing(name, f"sparse_{name}")
    if args.layout == "csr" and args.is_differentiated:
        lines = [*CSR_CONVERSIONS, *(f"sparse_{name} = ToCsr.apply({name})" for name in names)]
        return call.giving(call.result if dense else f"FromCsr.apply({call.result})").after(*lines)
    return call.giving(call.result if dense else f"{call.result}.to_dense()").after(*lines)


def in_torch(args: Args, names: tuple[str, ...], call: Source) -> Source:
    """Only a stored element has a gradient, and no zero has a sign."""
    for name in tensors_among(args, names):
        made_sparse(name, getattr(args, name), args.layout)
        call = call.passing(name, f"{name}.where({stored(name, args.layout)}, torch.zeros_like({name}))")
    return call


def conversion(name: str, forward: str, backward: str) -> str:
    methods = (("forward(ctx, x)", forward), ("backward(ctx, upstream)", backward))
    body = "\n".join(f"@staticmethod\ndef {head}:\n{indent(lines, ' ' * 4)}" for head, lines in methods)
    return f"class {name}(paddle.autograd.PyLayer):\n{indent(body, ' ' * 4)}"


def splits_badly(args: Args) -> bool:
    return args.layout == "duplicates" and (args.x.dtype in ("bool", "uint8") or is_out_of_scale(args))


# Paddle's functions have gradients in CSR, but its conversions pass none on. These do.
CSR_CONVERSIONS = (
    conversion("ToCsr", "return x.to_sparse_csr()", "return upstream.to_dense()"),
    conversion(
        "FromCsr",
        "ctx.stored = x.detach()\nreturn x.to_dense()",
        "return paddle.sparse.mask_as(upstream.contiguous(), ctx.stored)",
    ),
)
REBUILT = {
    "unsorted": "places.flip(1), values.flip(0)",
    "duplicates": "paddle.concat([places, places], 1), paddle.concat([values + values, -values])",
}
# A nudge makes a zero a stored element, so no finite difference shows the gradient.
SPARSE: dict[str, Any] = {"eager_only": True, "surrogate_gradient": True, "unspecified": splits_badly}

TO_DENSE = Operator(
    "Tensor.to_dense",
    "sparse",
    one_sparse,
    lambda args: in_torch(args, ("x",), source("{x}")),
    lambda args: in_paddle(args, ("x",), source("{x}")),
    options={"layout": LAYOUTS},
    uses=("sparse.sparse_coo_tensor",),
    exact=True,
    **SPARSE,
)


def converting(*names: str) -> Inner:
    return Inner(TO_DENSE, each=names)
