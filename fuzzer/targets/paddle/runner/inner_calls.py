"""Logs the calls that a case makes inside Paddle. `fuzzer.targets.paddle.locations` reads the log."""

from __future__ import annotations

import binascii
import contextlib
import functools
import json
import math
import os
from collections.abc import Sequence
from typing import Any

import paddle
from paddle_recorded import Writer, wrap
from recorder_text import MARK

MOST_CALLS, MOST_ELEMENTS = 200, 4096


def record(apis: Sequence[str]) -> None:
    """For the rest of this process. A call is logged before it is made, since it may be the last."""
    writer, depth, left = Writer(paddle), 0, MOST_CALLS

    def log(api: str, args: Any, kwargs: Any) -> None:
        text, tensors, unlike = writer.call(api, args, kwargs)
        if not unlike and sum(math.prod(each.shape) for each in tensors) <= MOST_ELEMENTS:
            values = [binascii.b2a_base64(writer.values(each).tobytes(), newline=False).decode() for each in tensors]
            line = [depth, text.replace(MARK, ""), values, [each.stop_gradient for each in tensors]]
            os.write(2, f"\nInner call {json.dumps(line)}\n".encode())

    def recording(api: str, function: Any) -> Any:
        @functools.wraps(function)
        def recorded(*args: Any, **kwargs: Any) -> Any:
            nonlocal depth, left
            if left > 0:
                before, left = left, 0  # logging makes calls too
                with contextlib.suppress(Exception):
                    log(api, args, kwargs)
                left = before - 1
            depth += 1
            try:
                return function(*args, **kwargs)
            finally:
                depth -= 1

        return recorded

    wrap(paddle, list(apis), recording)
