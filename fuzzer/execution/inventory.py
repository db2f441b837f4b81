"""An installed library's public tensor APIs, and which of them the catalogue lacks."""

import os
import re
import subprocess
from collections.abc import Iterable

import msgspec

from fuzzer.execution.environment import QUIET
from fuzzer.execution.interpreters import python_of
from fuzzer.execution.sandbox import FUZZER
from fuzzer.targets.target import Target
from strategies.errors import InputError, UnavailableError
from strategies.model.operator import Operator


class Inventory(msgspec.Struct, frozen=True):
    version: str
    apis: dict[str, list[str] | None]  # with the parameters, where Python can see them
    tensors: dict[str, list[str]] = {}  # each API's parameters that are documented to take a tensor
    not_on_tensors: str = ""  # see `PublicApi`

    @property
    def tensor_apis(self) -> list[str]:
        return sorted(name for name in self.apis if not re.fullmatch(self.not_on_tensors, name))

    def missing_from(self, operators: Iterable[Operator]) -> list[str]:
        covered = {api for op in operators for api in op.apis}
        return [name for name in self.tensor_apis if name not in covered]


def take_inventory(target: Target) -> Inventory:
    if (api := target.backend.public_api) is None:
        raise InputError(f"the catalogue has Paddle's names, so the subject must be Paddle, not {target}.")
    command = [python_of(target), str(FUZZER / target.library.runner_file(api.script)), *api.modules]
    try:
        ended = subprocess.run(
            command, capture_output=True, env=os.environ | QUIET, timeout=target.backend.process.start_seconds
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UnavailableError(f"target {target} cannot start: {error}") from None
    try:
        listed = msgspec.json.decode(ended.stdout.strip().rpartition(b"\n")[2], type=Inventory)
    except msgspec.DecodeError:
        last_words = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200] or "it printed nothing"
        raise UnavailableError(f"target {target} cannot list its APIs: {last_words}") from None
    return msgspec.structs.replace(listed, not_on_tensors=api.not_on_tensors)
