"""Eager Paddle."""

from fuzzer.framework import Framework

FRAMEWORK = Framework("paddle", "paddle", has_in_place_forms=True, has_unittest=True)
