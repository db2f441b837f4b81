"""Windows, mel scales and decibels. The references are NumPy and SciPy."""

from typing import Any

from strategies.answers.unspecified import is_not_finite
from strategies.catalogue.math.elementwise import one_tensor
from strategies.draw.domains import non_negative
from strategies.draw.shapes import choice, number, shape
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import FLAG, LENGTH, MODE, NUMBER, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import source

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


# Slaney's scale is linear up to 1000 Hz, which is 15 mels, and logarithmic above.
SCALES = """\
def mels(hz):
    slaney = np.where(hz < 1000, hz * 0.015, 15 + np.log(np.maximum(hz, 1) / 1000) * 27 / np.log(6.4))
    return 2595 * np.log10(1 + hz / 700) if {htk} else slaney
def hertz(mel):
    slaney = np.where(mel < 15, mel / 0.015, 1000 * 6.4 ** ((mel - 15) / 27))
    return 700 * (10 ** (mel / 2595) - 1) if {htk} else slaney"""
FILTER_BANK = source(
    SCALES,
    "knots = hertz(np.linspace(mels({f_min}), mels({f_max} or {sr} / 2), {n_mels} + 2))",
    "bins = np.arange({n_fft} // 2 + 1) * {sr} / {n_fft}",
    "bank = np.array([np.interp(bins, knots[n : n + 3], [0, 1, 0]) for n in range({n_mels})])",
    "areas = (knots[2:] - knots[:-2]) / 2 if {norm} == 'slaney' else np.linalg.norm(bank, {norm}, 1).clip(1e-12)",
    "(bank / areas[:, None]).astype({dtype})",
)
DCT = source(
    "cosines = np.cos(np.pi / {n_mels} * (np.arange({n_mels})[:, None] + 0.5) * np.arange({n_mfcc}))",
    "(cosines * (np.sqrt((1 + (np.arange({n_mfcc}) > 0)) / {n_mels}) if {norm} else 2)).astype({dtype})",
)
DECIBELS = source(
    "levels = 10 * (x.clamp(min={amin}) / max({ref_value}, {amin})).log10()",
    "levels if {top_db} is None else levels.maximum(levels.max() - {top_db})",
)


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
    of_a_spectrum("hz_to_mel", scaled_up(512), source(SCALES, "mels({x}).astype({x}.dtype)"), options={"htk": FLAG}),
    of_a_spectrum("mel_to_hz", scaled_up(8), source(SCALES, "hertz({x}).astype({x}.dtype)"), options={"htk": FLAG}),
    of_a_spectrum(
        "power_to_db",
        one_tensor,
        torch=lambda args: DECIBELS if args.top_db is not None else DECIBELS.giving("levels"),
        options={"ref_value": (1.0, 4.0), "amin": (1e-10, 0.5), "top_db": (80.0, None, 3.0)},
    ),
    audio(
        "mel_frequencies",
        numbers(),
        source(SCALES, "hertz(np.linspace(mels({f_min}), mels({f_max}), {n_mels})).astype({dtype})"),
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
        FILTER_BANK,
        options={"n_mels": (64, 1, 2, 5), "f_max": (None, 3100.0), "norm": ("slaney", 1, 2.0), **BAND},
        # A narrow filter may touch a bin by a rounding error, which its norm then blows up.
        unspecified=lambda args: args.norm != "slaney" and args.n_mels > args.n_fft / 4,
    ),
    audio("create_dct", numbers(n_mfcc=(1, 2, 4), n_mels=(1, 4, 7)), DCT, options={"norm": ("ortho", None), **DTYPE}),
    audio(
        "get_window",
        window_and_length,
        scipys_window,
        paddle=lambda args: f"{{same}}({window_of(args)}, {{win_length}}, {{fftbins}}, {{dtype}})",
        options={"fftbins": (True, False), "dtype": FLOAT_DTYPES[::-1]},
    ),
]
