"""Windows, mel scales and decibels. The references are NumPy and SciPy."""

from typing import Any

from strategies.answers.unspecified import is_not_finite
from strategies.catalogue.math.elementwise import one_tensor
from strategies.catalogue.references.audio import (
    create_dct,
    filter_bank,
    hz_to_mel,
    mel_frequencies,
    mel_to_hz,
    power_to_db,
)
from strategies.draw.domains import non_negative
from strategies.draw.shapes import choice, number, shape
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import FLAG, LENGTH, MODE, NUMBER, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import inlined

WINDOWS = (
    *("hann", "hamming", "blackman", "bartlett", "nuttall", "bohman", "cosine", "triang", "taylor", "tukey"),
    *(("tukey", 0.25), ("gaussian", 2.0), ("kaiser", 4.0), ("exponential", None, 2.0), ("general_gaussian", 1.5, 2.0)),
)
FLOAT_DTYPES = ("float32", "float64")


def numbers(**choices: tuple[Any, ...]) -> Arguments:
    types: dict[str, Any] = dict.fromkeys(choices, NUMBER)

    @arguments(*choices, has_operands=False, **types)
    def drawn(draw: Draw) -> Drawn:
        return {name: choice(draw, each) for name, each in choices.items()}

    return drawn


@arguments("window", "win_length", window=MODE, win_length=LENGTH, has_operands=False)
def window_and_length(draw: Draw) -> Drawn:
    return {"window": choice(draw, WINDOWS), "win_length": number(draw, 1, 9)}


def scaled_up(factor: int) -> Arguments:
    @arguments("x")
    def drawn(draw: Draw) -> Drawn:
        return {"x": Operand(shape(draw), structure=lambda values: values * factor)}

    return drawn


def window_of(args: Args) -> str:
    return "tuple({window})" if isinstance(args.window, tuple) else "{window}"


def scipys_window(args: Args) -> str:
    """Its values are written in, since importing SciPy would take each child a second."""
    from scipy.signal import get_window

    return f"np.array({get_window(args.window, args.win_length, args.fftbins).tolist()}, {{dtype}})"


def audio(name: str, strategy: Arguments, numpy: Spelling = "", **traits: Any) -> Operator:
    traits = {"eager_only": True, "normwise": True, "accumulates": True, **traits}
    return Operator(f"audio.functional.{name}", "audio", strategy, numpy=numpy, **traits)


def of_a_spectrum(name: str, strategy: Arguments, numpy: Spelling = "", **traits: Any) -> Operator:
    traits = {
        "dtypes": FLOAT_DTYPES,
        "differentiable": False,
        "unspecified": is_not_finite,
        "normwise": False,
        **traits,
    }
    return audio(name, strategy, numpy, domains={"x": non_negative}, **traits)


RATES, DTYPE = (8000, 22050), {"dtype": FLOAT_DTYPES}
BAND = {"f_min": (0.0, 50.0), "htk": FLAG, **DTYPE}

OPERATORS = [
    of_a_spectrum("hz_to_mel", scaled_up(512), lambda _: inlined(hz_to_mel), options={"htk": FLAG}),
    of_a_spectrum("mel_to_hz", scaled_up(8), lambda _: inlined(mel_to_hz), options={"htk": FLAG}),
    of_a_spectrum(
        "power_to_db",
        one_tensor,
        torch=lambda _: inlined(power_to_db),
        options={"ref_value": (1.0, 4.0), "amin": (1e-10, 0.5), "top_db": (80.0, None, 3.0)},
    ),
    audio(
        "mel_frequencies",
        numbers(),
        lambda _: inlined(mel_frequencies),
        options={"n_mels": (64, 1, 2, 5), "f_max": (11025.0, 800.0), **BAND},
    ),
    audio(
        "fft_frequencies",
        numbers(sr=RATES, n_fft=(2, 3, 8, 9)),
        "np.fft.rfftfreq({n_fft}, 1 / {sr}).astype({dtype})",
        options=DTYPE,
    ),
    audio(
        "compute_fbank_matrix",
        numbers(sr=RATES, n_fft=(16, 32, 64)),
        lambda _: inlined(filter_bank),
        options={"n_mels": (64, 1, 2, 5), "f_max": (None, 3100.0), "norm": ("slaney", 1, 2.0), **BAND},
        # A narrow filter may touch a bin by a rounding error, which its norm then blows up.
        unspecified=lambda args: args.norm != "slaney" and args.n_mels > args.n_fft / 4,
    ),
    audio(
        "create_dct",
        numbers(n_mfcc=(1, 2, 4), n_mels=(1, 4, 7)),
        lambda _: inlined(create_dct),
        options={"norm": ("ortho", None), **DTYPE},
    ),
    audio(
        "get_window",
        window_and_length,
        scipys_window,
        paddle=lambda args: f"{{same}}({window_of(args)}, {{win_length}}, {{fftbins}}, {{dtype}})",
        options={"fftbins": (True, False), "dtype": FLOAT_DTYPES[::-1]},
    ),
]
