"""Mel scales and decibels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from strategies.model.dtypes import Values

if TYPE_CHECKING:
    from torch import Tensor


def mels(hz: Values | float, htk: bool) -> Values:
    """Slaney's scale is linear up to 1000 Hz, which is 15 mels, and logarithmic above."""
    slaney = np.where(hz < 1000, hz * 0.015, 15 + np.log(np.maximum(hz, 1) / 1000) * 27 / np.log(6.4))
    return 2595 * np.log10(1 + hz / 700) if htk else slaney


def hertz(mel: Values, htk: bool) -> Values:
    slaney = np.where(mel < 15, mel / 0.015, 1000 * 6.4 ** ((mel - 15) / 27))
    return 700 * (10 ** (mel / 2595) - 1) if htk else slaney


def hz_to_mel(x: Values, htk: bool) -> Values:
    return mels(x, htk).astype(x.dtype)


def mel_to_hz(x: Values, htk: bool) -> Values:
    return hertz(x, htk).astype(x.dtype)


def mel_frequencies(n_mels: int, f_min: float, f_max: float, htk: bool, dtype: str) -> Values:
    return hertz(np.linspace(mels(f_min, htk), mels(f_max, htk), n_mels), htk).astype(dtype)


def filter_bank(
    sr: int, n_fft: int, n_mels: int, f_min: float, f_max: float | None, htk: bool, norm: str | float, dtype: str
) -> Values:
    knots = mel_frequencies(n_mels + 2, f_min, f_max or sr / 2, htk, "float64")
    bins = np.arange(n_fft // 2 + 1) * sr / n_fft
    bank = np.array([np.interp(bins, knots[n : n + 3], [0, 1, 0]) for n in range(n_mels)])
    areas = (knots[2:] - knots[:-2]) / 2 if norm == "slaney" else np.linalg.norm(bank, float(norm), 1).clip(1e-12)
    return (bank / areas[:, None]).astype(dtype)


def create_dct(n_mfcc: int, n_mels: int, norm: str | None, dtype: str) -> Values:
    cosines = np.cos(np.pi / n_mels * (np.arange(n_mels)[:, None] + 0.5) * np.arange(n_mfcc))
    return (cosines * (np.sqrt((1 + (np.arange(n_mfcc) > 0)) / n_mels) if norm else 2)).astype(dtype)


def power_to_db(x: Tensor, ref_value: float, amin: float, top_db: float | None) -> Tensor:
    levels = 10 * (x.clamp(min=amin) / max(ref_value, amin)).log10()
    return levels if top_db is None else levels.maximum(levels.max() - top_db)
