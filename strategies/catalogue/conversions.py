"""Tensors from and to other things: Python's lists and numbers, NumPy's arrays, DLPack, files, and other tensors."""

import math
from typing import Any

from strategies.answers.unspecified import is_complex
from strategies.catalogue.math.elementwise import one_tensor
from strategies.draw.shapes import broadcastable_to, chance, choice, number, shape
from strategies.model.dtypes import CATEGORY, DTYPES
from strategies.model.operator import Inner, Operator, Spelling
from strategies.model.parameter_types import MODE, POSITION, SHAPE, TENSOR, WINDOW, Args, Type
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import source

# What the tensor `x` is given as.
ARRAYS = {
    "array": "x.numpy()",
    "array by columns": "x.numpy().T.copy().T",
    "array with gaps": "np.stack([x.numpy()] * 2, -1)[..., 0]",
    "array in reverse": "np.flip(np.flip(x.numpy()).copy())[...]",
}
IN_PYTHON = {"list": "x.numpy().tolist()", "tuple": "tuple(x.numpy().tolist())"}
ROWS = {"list of tensors": "list(x)", "list of arrays": "list(x.numpy())"}
GIVEN_AS = {"tensor": "x", **ARRAYS, "NumPy number": "x.numpy()[()]", **IN_PYTHON, **ROWS}
ONLY_PLACES = "it says where the result lies or what it records, and not its values"
WIDEST_ELEMENT = 16  # bytes
PYTHONS_DTYPES = {"float": "float32", "complex": "complex64", "integer": "int64", "bool": "bool"}


@arguments("x", given_as=MODE)
def data_in_any_form(draw: Draw) -> Drawn:
    given_as = choice(draw, (*GIVEN_AS, *ROWS))
    ranks = (0, 0) if given_as == "NumPy number" else (1 if given_as in (*ROWS, "tuple") else 0, 3)
    return {"x": Operand(shape(draw, *ranks, wide=False)), "given_as": given_as}


def data_of(args: Args) -> str:
    """NumPy's carrier of bfloat16 is Paddle's own convention, which holds for a whole array that is not converted."""
    if args.x.dtype == "bfloat16" and args.given_as not in (
        "tensor",
        "list of tensors",
        *(() if args.dtype else ARRAYS),
    ):
        raise ValueError("there is no such bfloat16")
    if args.given_as in (*IN_PYTHON, *ROWS) and not (args.x.size and (args.x.rank or args.given_as == "list")):
        raise ValueError("a list holds the shape only through its members")
    return GIVEN_AS[args.given_as]


def same_values(args: Args) -> str:
    data_of(args)
    own = f"torch.{PYTHONS_DTYPES[CATEGORY[args.x.dtype]]}" if args.given_as in IN_PYTHON else "x.dtype"
    return f"x.to({{dtype}} or {own})"


def loses_a_part(args: Args) -> bool:
    """Python refuses to make a real number of a complex one, and NumPy to wrap a Python integer."""
    wanted, dtype = getattr(args, "dtype", None), args.x.dtype
    if not wanted:
        return False
    wraps = (
        CATEGORY[wanted] == "integer"
        and (args.x.holding(args.x.values, wanted).values != args.x.values.real // 1).any()
    )
    return (CATEGORY[dtype] == "complex" and CATEGORY[wanted] != "complex") or bool(wraps)


def converting(name: str, strategy: Arguments, paddle: Spelling, torch: Spelling, **traits: Any) -> Operator:
    traits = {"exact": True, "eager_only": True, "constants": ("x",), "method": False, **traits}
    return Operator(name, "conversion", strategy, torch, paddle, **traits)


def from_data(name: str, *excused: str, **traits: Any) -> Operator:
    return converting(
        name,
        data_in_any_form,
        lambda args: f"{{same}}({data_of(args)}{', dtype={dtype}' if args.dtype else ''})",
        same_values,
        options={"given_as": tuple(GIVEN_AS), "dtype": (*[None] * len(DTYPES), *DTYPES)},
        excused=dict.fromkeys(excused, ONLY_PLACES),
        unspecified=loses_a_part,
        **traits,
    )


def from_an_array(name: str, *excused: str) -> Operator:
    def paddle(args: Args) -> str:
        if args.x.dtype == "bfloat16":
            raise ValueError("NumPy has no bfloat16")
        return f"{{same}}({ARRAYS[args.given_as]})"

    return converting(
        name,
        one_tensor,
        paddle,
        "x.clone()",
        options={"given_as": tuple(ARRAYS)},
        excused=dict.fromkeys(excused, ONLY_PLACES),
    )


@arguments("x")
def one_element(draw: Draw) -> Drawn:
    return {"x": Operand((1,) * number(draw, 1, 3) if chance(draw, 20) else ())}  # mostly as a loss is


@arguments("x", "place", place=Type("position", starred=True))
def tensor_and_place(draw: Draw) -> Drawn:
    x = tuple(max(size, 1) for size in shape(draw, max_rank=3, wide=False))
    place = tuple(number(draw, 0, size - 1) for size in x)
    others = [(number(draw, 0, math.prod(x) - 1),), *([()] if math.prod(x) == 1 else [])]
    return {"x": Operand(x), "place": choice(draw, (place, *others))}


@arguments("x", "y")
def target_and_source(draw: Draw) -> Drawn:
    x = shape(draw)
    return {"x": Operand(x), "y": Operand(x)}


@arguments("x", source=TENSOR, shape=SHAPE, stride=WINDOW, offset=POSITION)
def target_and_window(draw: Draw) -> Drawn:
    x, sizes = Operand(shape(draw, wide=False)), shape(draw, 1, 3, wide=False)
    if chance(draw, 30):
        return {"x": x, "source": None if chance(draw, 25) else Operand(sizes)}
    strides = None if chance(draw, 30) else tuple(number(draw, 0, 3) for _ in sizes)
    offset = choice(draw, (0, 0, WIDEST_ELEMENT))
    extent = max(math.prod(sizes), 1 + 3 * sum(sizes)) + offset
    return {"x": x, "source": Operand((extent,)), "shape": sizes, "stride": strides, "offset": offset}


@arguments("x", "shape", shape=SHAPE)
def tensor_and_new_shape(draw: Draw) -> Drawn:
    return {"x": Operand(shape(draw, wide=False)), "shape": shape(draw, max_rank=3, wide=False)}


@arguments("shape", "other", shape=SHAPE, other=SHAPE, has_operands=False)
def two_broadcasting_shapes(draw: Draw) -> Drawn:
    full = shape(draw, wide=False)
    return {name: broadcastable_to(draw, full) for name in ("shape", "other")}


TO = {
    "dtype": "{dtype}",
    "keyword": "dtype={dtype}",
    "place and dtype": "x.place, {dtype}",
    "tensor": "paddle.zeros([1], {dtype})",
}
RESIZED = source(
    "flat = torch.cat([x.flatten(), x.new_zeros(int(np.prod({shape})))])",
    "flat[: int(np.prod({shape}))].reshape({shape})",
)


def in_python(library: str, value: str) -> str:
    return f"{library}(np.array({value}))"


def as_python(function: str, strategy: Arguments) -> Operator:
    spellings = (in_python(library, f"{function}(x)") for library in ("paddle.to_tensor", "torch.from_numpy"))
    drops_a_part = is_complex if function in ("int", "float") else None
    return converting(f"Tensor.__{function}__", strategy, *spellings, unspecified=drops_a_part)


def window_of_the_source(args: Args) -> str:
    """Paddle counts the offset in bytes."""
    if not args.source:
        return "x.new_zeros(0)"
    if args.shape is None and (args.stride is not None or args.offset):
        raise ValueError("strides and an offset need a shape")
    if args.shape is None:
        return "source.clone()"
    strides = "torch.empty({shape}).stride()" if args.stride is None else "{stride}"
    return f"source.contiguous().as_strided({{shape}}, {strides}, {{offset}} // source.element_size())"


TO_TENSOR = from_data("to_tensor", "place", "stop_gradient")

OPERATORS = [
    TO_TENSOR,
    from_data("as_tensor", "device", "requires_grad", "pin_memory", inner=Inner(TO_TENSOR)),
    from_data("asarray", "device", "copy", "requires_grad", inner=Inner(TO_TENSOR)),
    from_an_array("from_numpy"),
    from_an_array("from_dlpack", "device", "copy"),
    converting("to_dlpack", one_tensor, "paddle.from_dlpack({call})", "x.clone()"),
    converting(
        "save",
        one_tensor,
        source(
            "import io",
            "file = io.BytesIO()",
            "{same}(obj=[dict(x=x)], path=file, protocol={protocol})",
            "file.seek(0)",
            "paddle.load(file)[0]['x']",
        ),
        "x.clone()",
        options={"protocol": (4, 2, 3)},
        uses=("load",),
        builds=True,
    ),
    converting(
        "Tensor.to",
        one_tensor,
        lambda args: f"x.to({TO[args.given]})",
        "x.to({dtype})",
        options={"dtype": DTYPES, "given": tuple(TO)},
        required=("dtype",),
        constants=(),
    ),
    converting(
        "Tensor.item",
        tensor_and_place,
        in_python("paddle.to_tensor", "x.item(*{place})"),
        in_python("torch.from_numpy", "(x if len({place}) > 1 else x.flatten())[tuple({place})].item()"),
    ),
    *(as_python(function, one_element) for function in ("bool", "int", "float", "complex")),
    as_python("len", one_tensor),
    converting(
        "tolist",
        one_tensor,
        in_python("paddle.to_tensor", "{call}"),
        in_python("torch.from_numpy", "x.tolist()"),
        method=True,
    ),
    converting(
        "Tensor.copy_",
        target_and_source,
        source("target = x.clone()", "target.copy_(y, True)", "target"),
        "x.clone().copy_(y)",
        constants=("x", "y"),
        builds=True,
    ),
    converting(
        "Tensor.resize_",
        tensor_and_new_shape,
        "x.clone().resize_(shape={shape}, fill_zero=True)",
        RESIZED,
        builds=True,
    ),
    converting(
        "Tensor.set_",
        target_and_window,
        "",
        window_of_the_source,
        options={"source": (None,), "shape": (None,), "stride": (None,), "offset": (0,)},
        constants=("x", "source"),
        reshapes=True,
        unspecified=lambda args: bool(args.source) and args.shape is not None and args.source.layout != "contiguous",
    ),
    converting(
        "broadcast_shape",
        two_broadcasting_shapes,
        "paddle.to_tensor(np.array({call}, 'int64'))",
        "torch.tensor(torch.broadcast_shapes({shape}, {other}), dtype=torch.int64)",
        aliases=("broadcast_shapes",),
    ),
]
