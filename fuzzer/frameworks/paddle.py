"""Eager Paddle."""

from fuzzer.targets.backend import Framework

FRAMEWORK = Framework("paddle", "paddle", has_in_place_forms=True, has_unittest=True)
