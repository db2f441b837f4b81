"""What a script has changed in Paddle as a whole. A call that is checked alone runs without those changes."""

from __future__ import annotations

import functools
import os
import re
import sys
from collections.abc import Callable
from typing import Any

from wrapping import wrap_all

COMPAT = "the script has called enable_compat(), so it may mean PyTorch's call of that name"
AUTOCAST = "it ran under auto_cast. Trace with a subject such as paddle:cpu+amp=bfloat16"
DEFAULT_DTYPE = "it ran under another default dtype than float32"


class GlobalState:
    def __init__(self, has_autocast: bool, is_users: Callable[[str], bool]) -> None:
        """`has_autocast` says whether the subject has."""
        self.has_autocast, self.is_users = has_autocast, is_users
        self.variables = dict(os.environ)
        self.lasting = ""  # a change that holds for the rest of the script

    def before_the_import(self) -> None:
        self.note_flags([name for name, value in os.environ.items() if self.variables.get(name) != value])

    def watch(self, paddle: Any) -> None:
        self.paddle, self.no_autocast = paddle, paddle.base.core.AmpLevel.O0
        self.tracer = paddle.base.framework._dygraph_tracer
        wrap_all(paddle, ["paddle.enable_compat", "paddle.compat.enable_torch_proxy"], self.enabling_compat)
        wrap_all(paddle, ["paddle.set_flags"], self.setting_flags)

    def enabling_compat(self, _: str, function: Any) -> Any:
        @functools.wraps(function)
        def enable(*args: Any, **kwargs: Any) -> Any:
            self.lasting = COMPAT
            return function(*args, **kwargs)

        return enable

    def setting_flags(self, _: str, function: Any) -> Any:
        @functools.wraps(function)
        def set_flags(flags: Any) -> Any:
            if not self.is_users(sys._getframe(1).f_code.co_filename):  # Paddle sets some, and sets them back
                return function(flags)
            before = self.paddle.get_flags(list(flags))
            function(flags)
            self.note_flags(
                [name for name, value in self.paddle.get_flags(list(flags)).items() if before[name] != value]
            )

        return set_flags

    def note_flags(self, changed: list[str]) -> None:
        if name := next((each for each in changed if re.fullmatch(r"FLAGS_\w+", each, re.ASCII)), None):
            self.lasting = self.lasting or f"the script sets {name}. Give --subject that setting too"

    def follows(self, api: str, file: str) -> bool:
        """Whether a call from that file is recorded."""
        return bool(self.paddle.in_dynamic_mode())

    def unlike(self, tensors: list[Any], file: str) -> str:
        """Why a call on these tensors may do something else alone. Empty if it does not."""
        if self.lasting:
            return self.lasting
        if not self.has_autocast and self.tracer()._amp_level != self.no_autocast:
            return AUTOCAST
        follows_the_default = self.paddle.get_default_dtype() != "float32"
        return DEFAULT_DTYPE if follows_the_default and not any("float" in str(t.dtype) for t in tensors) else ""
