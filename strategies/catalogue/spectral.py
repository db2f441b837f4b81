"""Fourier transforms, their helpers, and short-time transforms."""

from dataclasses import replace
from typing import Any

from strategies.answers.unspecified import is_out_of_scale
from strategies.catalogue.creation.filling import PLACEMENT, creating
from strategies.draw.domains import positive
from strategies.draw.shapes import axes, axis, axis_or_axes, chance, choice, number, shape
from strategies.draw.spatial import perhaps_a_batch
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXES, AXIS, FLAG, LENGTH, NUMBER, TENSOR
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand

NORMS = ("backward", "forward", "ortho")
# Lengths with small factors, large ones, and none, which take different algorithms.
LENGTHS = (2, 1, 3, 4, 5, 6, 8, 9, 17)
TO_REAL = ("irfft", "hfft")  # these make 2 * (n - 1) values of n


def signal(draw: Draw, least_rank: int, name: str) -> list[int]:
    """Fewer are empty than elsewhere, because both frameworks refuse most of those."""
    x = list(shape(draw, least_rank, 4))
    return x if chance(draw, 30) else [max(n, 2 if name in TO_REAL else 1) for n in x]


def along_one(name: str) -> Arguments:
    @arguments("x", n=LENGTH, axis=AXIS, breaks=("mode",))
    def drawn(draw: Draw) -> Drawn:
        x = signal(draw, 1, name)
        return {
            "x": Operand(tuple(x)),
            "n": choice(draw, LENGTHS) if chance(draw, 45) else None,
            "axis": axis(draw, len(x)),
        }

    return drawn


def along_several(name: str, plane: bool) -> Arguments:
    least_rank = 2 if plane else 1

    @arguments("x", s=LENGTH, axes=AXES, breaks=("mode",), rank=least_rank)
    def drawn(draw: Draw) -> Drawn:
        x = signal(draw, least_rank, name)
        count = 2 if plane else number(draw, 1, len(x))
        return {
            "x": Operand(tuple(x)),
            "s": tuple(choice(draw, LENGTHS[:6]) for _ in range(count)) if chance(draw, 45) else None,
            "axes": axes(draw, len(x), count) if chance(draw, 60) else (-2, -1) if plane else None,
        }

    return drawn


@arguments("x", axes=AXES)
def to_shift(draw: Draw) -> Drawn:
    x = shape(draw, min_rank=1)
    return {"x": Operand(x), "axes": (axis_or_axes(draw, len(x)) or None) if chance(draw, 70) else None}


@arguments("n", n=LENGTH, has_operands=False)
def a_length(draw: Draw) -> Drawn:
    return {"n": choice(draw, LENGTHS)}


def framing(draw: Draw) -> Drawn:
    n_fft = choice(draw, (4, 5, 8, 6))
    window = number(draw, 2, n_fft) if chance(draw, 40) else None
    return {
        "n_fft": n_fft,
        "hop_length": number(draw, 1, window or n_fft) if chance(draw, 60) else None,
        "win_length": window,
        "window": Operand((window or n_fft,)) if chance(draw, 50) else None,
    }


@arguments("x", "n_fft", n_fft=NUMBER, window=TENSOR, breaks=("mode",))
def to_frame(draw: Draw) -> Drawn:
    args = framing(draw)
    return {"x": Operand((*perhaps_a_batch(draw, 50), args["n_fft"] + number(draw, 0, 8))), **args}


@arguments("x", "n_fft", n_fft=NUMBER, window=TENSOR, rank=2)
def frames(draw: Draw) -> Drawn:
    args, onesided, count = framing(draw), not chance(draw, 40), number(draw, 2, 4)
    x = (*perhaps_a_batch(draw, 50), args["n_fft"] // 2 + 1 if onesided else args["n_fft"], count)
    length = number(draw, 1, (args["hop_length"] or 1) * (count - 1)) if chance(draw, 30) else None
    # A window shorter than the frame leaves the signal's first samples uncovered, unless centring cuts them off.
    center = bool(args["win_length"]) or not chance(draw, 40)
    flags = {"center": center, "onesided": onesided, "return_complex": not onesided and chance(draw, 50)}
    if args["window"] and not flags["return_complex"]:
        args["window"] = replace(args["window"], real=True)
    return {"x": Operand(x), **args, "length": length, **flags}


def spectral(name: str, strategy: Arguments, torch: Spelling = "", **traits: Any) -> Operator:
    """Where NaN lands in the transform of an infinity depends on the algorithm."""
    traits = {"accumulates": True, "normwise": True, "unspecified": is_out_of_scale, **traits}
    return Operator(name, "fft", strategy, torch, **traits)


def transform(name: str, suffix: str) -> Operator:
    options: dict[str, tuple[Any, ...]]
    if not suffix:
        options = {"n": (None,), "axis": (-1,), "norm": NORMS}
        return spectral(f"fft.{name}", along_one(name), "{same}({x}, {n}, {axis}, {norm})", options=options, out=True)
    options = {"s": (None,), "axes": ((-2, -1) if suffix == "2" else None,), "norm": NORMS}
    strategy = along_several(name, plane=suffix == "2")
    return spectral(f"fft.{name}{suffix}", strategy, "{same}({x}, {s}, {axes}, {norm})", options=options, out=True)


def frequencies(name: str, **traits: Any) -> Operator:
    options = {"d": (1.0, 0.5, 3.0), "dtype": (None, "float32", "float64"), **PLACEMENT}
    return creating(f"fft.{name}", a_length, "{same}({n}, {d}, dtype={dtype})", family="fft", options=options, **traits)


FRAMING = {"hop_length": (None,), "win_length": (None,), "window": (None,), "center": (True, False), "normalized": FLAG}
# PyTorch frames with `as_strided`, which shares out the gradient of an expanded tensor in its own way.
FRAMED = "{x}.contiguous(), {n_fft}, {hop_length}, {win_length}, {window}, {center}"


OPERATORS = [
    *(
        transform(name, suffix)
        for name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
        for suffix in ("", "2", "n")
    ),
    *(
        spectral(
            f"fft.{name}",
            to_shift,
            "{same}({x}, {axes})",
            options={"axes": (None,)},
            exact=True,
            only_moves=True,
            unspecified=None,
        )
        for name in ("fftshift", "ifftshift")
    ),
    frequencies("fftfreq", out=True),
    frequencies("rfftfreq", out=True),
    spectral(
        "signal.stft",
        to_frame,
        f"torch.stft({FRAMED}, {{pad_mode}}, {{normalized}}, {{onesided}}, return_complex=True)",
        options={**FRAMING, "pad_mode": ("reflect", "constant"), "onesided": (None, None, False, True)},
        method=True,
    ),
    spectral(
        "signal.istft",
        frames,
        f"torch.istft({FRAMED}, {{normalized}}, {{onesided}}, {{length}}, {{return_complex}})",
        options={**FRAMING, "onesided": (True, False), "length": (None,), "return_complex": FLAG},
        domains={"window": positive},
        method=True,
    ),
]
