"""Batches of signals, images and volumes, in either channel order, and the windows that slide over them."""

from collections.abc import Iterator
from typing import Any

from strategies.draw.shapes import LARGE, chance, choice, favours, number
from strategies.model.case import Shape, Tensor
from strategies.model.parameter_types import Args
from strategies.model.parameters import Draw
from strategies.model.source import Source, as_source

# By the number of spatial axes: channels first, then channels last.
FORMATS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}
CHANNELS_LAST = {name: bool(last) for names in (*FORMATS.values(), ("NCW", "NWC")) for last, name in enumerate(names)}
CHANNELS_LAST |= {"NC": False}

Sides = list[tuple[int, int]]  # the padding before and after each spatial axis


def batch_size(draw: Draw) -> int:
    return 0 if chance(draw, 8) else choice(draw, (1, 1, 1, 2, 3))


def perhaps_a_batch(draw: Draw, percent: int) -> Shape:
    size = batch_size(draw)
    return (size,) if chance(draw, percent) else ()


def channel_count(draw: Draw) -> int:
    return (
        0
        if chance(draw, 3)
        else 17
        if chance(draw, 3)
        else choice(draw, (1, 4, 6, 8, 16) if favours(draw, LARGE) else (1, 1, 2, 2, 3, 4))
    )


def extents(draw: Draw, least: Shape) -> Shape:
    """Spatial sizes of at least `least`, now and then with a wide last axis or an empty one."""
    sizes = [
        max(each, 1) + number(draw, 0, ((40, 14, 5) if favours(draw, LARGE) else (5, 4, 2))[len(least) - 1])
        for each in least
    ]
    if chance(draw, 4):
        sizes[-1] += 30
    if chance(draw, 3):
        sizes[number(draw, 0, len(sizes) - 1)] = 0
    return tuple(sizes)


def image_shape(batch: int, channels: int, sizes: Shape, data_format: str | None = None) -> Shape:
    return (batch, *sizes, channels) if data_format and CHANNELS_LAST[data_format] else (batch, channels, *sizes)


def per_axis(draw: Draw, axes: int, choices: tuple[int, ...]) -> int | Shape:
    """One number for all axes, or a list."""
    return tuple(choice(draw, choices) for _ in range(axes)) if chance(draw, 50) else choice(draw, choices)


def spread(value: Any, axes: int) -> Shape:
    sizes = value if isinstance(value, tuple) else (value,) * axes
    if len(sizes) != axes or not all(isinstance(each, int) for each in sizes):
        raise ValueError(f"{value!r} is not one size for each of {axes} axes")
    return sizes


def padding(draw: Draw, most: Shape, data_format: str, *, words: tuple[str, ...] = (), uneven: bool = True) -> Any:
    """In Paddle's spellings: a number, one for each axis, two for each, pairs for all of x's axes, or a word."""
    kind = choice(draw, ("number", "number", "axes", "axes", *(("sides", "pairs") if uneven else ()), *words))
    if kind in words:
        return kind
    if kind == "number":
        return number(draw, 0, min(most))
    if kind == "axes":
        return tuple(number(draw, 0, each) for each in most)
    pairs = tuple((number(draw, 0, each), number(draw, 0, each)) for each in most)
    if kind == "sides" or len(most) == 1:
        return sum(pairs, ())
    return ((0, 0), *pairs, (0, 0)) if CHANNELS_LAST[data_format] else ((0, 0), (0, 0), *pairs)


def sides(value: Any, sizes: Shape, window: Shape, strides: Shape, last: bool = False) -> Sides:
    """What any spelling of padding comes to. `window` counts the gaps of a dilation."""
    axes = len(sizes)
    if isinstance(value, str):
        totals = [max((-(-n // s) - 1) * s + k - n, 0) for n, k, s in zip(sizes, window, strides, strict=True)]
        return {"SAME": [(total // 2, total - total // 2) for total in totals], "VALID": [(0, 0)] * axes}[value.upper()]
    if isinstance(value, tuple) and value and isinstance(value[0], tuple):
        others, pairs = ((value[0], value[-1]), value[1:-1]) if last else (value[:2], value[2:])
        value = sum(pairs, ()) if others == ((0, 0), (0, 0)) and len(pairs) == axes else None
    if isinstance(value, tuple) and len(value) == 2 * axes:
        return list(zip(value[::2], value[1::2], strict=True))
    return [(each, each) for each in spread(value, axes)]


def sliding(sizes: Shape, window: Shape, strides: Shape, amounts: Sides, rounds_up: bool = False) -> Iterator[str]:
    """How the windows lie on the input. With `rounds_up`, the last one need not fit."""
    for length, size, stride, (before, after) in zip(sizes, window, strides, amounts, strict=True):
        room = before + length + after - size
        if stride < 1:
            raise ValueError("the windows do not move")
        steps = -(-room // stride) if rounds_up else room // stride
        start = steps * stride - before  # of the last window
        holds = {
            "a window that starts after the input's end": start >= length,
            "a last window that is cut short": start + size > length + after,
            "a window that reaches outside the input": before > 0 or start + size > length,
            "elements after the last window": start + size < length,
            "windows that overlap": steps > 0 and stride < size,
            "gaps between windows": steps > 0 and stride > size,
            "a window less than a stride too large": -stride < room < 0,
        }
        yield from (feature for feature, is_true in holds.items() if is_true)


def is_last(args: Args) -> bool:
    return CHANNELS_LAST[getattr(args, "data_format", None) or "NCHW"]


def is_no_channels_last(value: Any) -> bool:
    return not (isinstance(value, str) and CHANNELS_LAST.get(value))


def spatial_sizes(args: Args, axes: int) -> Shape:
    x: Tensor = args.x
    if x.rank != axes + 2:  # PyTorch would read it as one sample without a batch
        raise ValueError(f"x has not {axes} spatial axes")
    return x.shape[1:-1] if is_last(args) else x.shape[2:]


def padded(source: str, amounts: Sides, value: str = "0") -> str:
    """PyTorch lists the last axis first."""
    return f"torch.nn.functional.pad({source}, {[n for pair in reversed(amounts) for n in pair]}, value={value})"


def channels_first(args: Args, written: str | Source) -> Source:
    """Makes PyTorch's spelling, which has one result, follow the case's `data_format`."""
    if not is_last(args):
        return as_source(written)
    moved = as_source(written).passing("x", "{x}.movedim(-1, 1).contiguous()")
    return moved.giving(f"({moved.result}).movedim(1, -1)")
