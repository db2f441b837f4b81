"""A Paddle's public tensor APIs, and which of them the catalogue lacks."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable

import msgspec

from fuzzer.execution.sandbox import ENVIRONMENT, RUNNER
from fuzzer.targets.target import Target
from strategies.errors import InputError, UnavailableError
from strategies.model.operator import Operator

MODULES = (
    *("paddle", "paddle.linalg", "paddle.fft", "paddle.signal", "paddle.special"),
    *("paddle.nn.functional", "paddle.compat", "paddle.compat.nn.functional"),
)
# Public, but they compute nothing from a tensor's values. Each is matched against the end of a name.
NOT_TENSOR_APIS = {
    "settings": r"(get|set|enable|disable)_\w+|\w*autocast\w*|(manual_)?seed|in_dynamic_mode|is_grad_enabled",
    "files and other libraries": r"save|load|batch|\w+_dlpack|numpy|from_numpy",
    "models": r"summary|flops|create_(parameter|tensor)|check_shape|value",
    "autograd": r"grad|gradient|backward|clear_grad\w*|register_hook|retain_grads|requires_grad_|apply_?|detach_",
    "memory and devices": r"cpu|cuda|pin_memory|data_ptr|element_size|stride|reconstruct_from_|is_(contiguous|dist)",
    "dtypes": r"[fi]info|is_tensor",
    "sparse tensors": r"\w*sparse_(coo|csr|dim)|is_(sparse|dense|same_shape|selected_rows)|to_dense|dense_dim|"
    r"\w*coalesced?|nnz|cols|c?rows|indices|values",
}
_NOT_TENSOR_API = re.compile(rf"paddle\.(Tensor\.|compat\.)?({'|'.join(NOT_TENSOR_APIS.values())})")


class Inventory(msgspec.Struct, frozen=True):
    version: str
    apis: dict[str, list[str] | None]  # with the parameters, where Python can see them

    @property
    def tensor_apis(self) -> list[str]:
        return sorted(name for name in self.apis if not _NOT_TENSOR_API.fullmatch(name))

    def missing_from(self, operators: Iterable[Operator]) -> list[str]:
        covered = {api for op in operators for api in op.apis}
        return [name for name in self.tensor_apis if name not in covered]


def take_inventory(target: Target) -> Inventory:
    if target.framework != "paddle":
        raise InputError(f"the catalogue has Paddle's names, so the subject must be Paddle, not {target}.")
    command = [target.python or sys.executable, str(RUNNER / "inventory.py"), *MODULES]
    try:
        ended = subprocess.run(
            command, capture_output=True, env=os.environ | ENVIRONMENT, timeout=target.kind.start_seconds
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UnavailableError(f"target {target} cannot start: {error}") from None
    try:
        return msgspec.json.decode(ended.stdout.strip().rpartition(b"\n")[2], type=Inventory)
    except msgspec.DecodeError:
        last_words = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200] or "it printed nothing"
        raise UnavailableError(f"target {target} cannot list its APIs: {last_words}") from None
