"""Eager Paddle."""

from fuzzer.targets.backend import Backend
from fuzzer.targets.paddle import kernels
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.paddle.public_api import PUBLIC_API


class Eager(Backend):
    def watching_kernels(self, call: str) -> str:
        return kernels.watching_kernels(call)

    def kernels_in(self, log: str) -> tuple[str, ...]:
        return kernels.kernels_in(log)


BACKEND = Eager("paddle", PADDLE, test_formats=("unittest",), public_api=PUBLIC_API)
