"""Other processes share a device's memory. A case that fails for lack of it has found no bug."""

import re
import time
from collections.abc import Callable

from fuzzer.codegen.rendering import Rendering
from fuzzer.targets.outcome import MEMORY_CAP_PASSED, Outcome
from fuzzer.targets.render import render_expression
from fuzzer.targets.target import Target
from strategies.errors import UnavailableError
from strategies.model.case import Tensor

ELEMENTS = 1 << 28  # float32s, so a GiB. A device without room for them is full.
BAD_LAUNCH = r"invalid (configuration )?argument|too many resources requested|CUDA error\((1|9|701)\)"
WAIT_SECONDS, PAUSE_SECONDS = 60.0, 1.0


def may_lack_room(target: Target, error: str) -> bool:
    """A plugin's device has one error for everything, and NVIDIA's libraries have several for a full GPU."""
    errors = target.library.errors
    is_suspect = error == MEMORY_CAP_PASSED or re.search(f"{errors.memory_pattern}|{errors.device_errors}", error)
    return not target.on_cpu and bool(is_suspect) and not re.search(BAD_LAUNCH, error)


def wait_for_room(target: Target, run_in_new_child: Callable[[Rendering], Outcome]) -> bool:
    """Whether it had to wait. A new child also frees what the last one held."""
    source = f"[{target.library.name}.empty([{ELEMENTS}]), x][1]"
    probe, by, waited = (
        render_expression(source, Tensor.of([0], "float32"), target),
        time.monotonic() + WAIT_SECONDS,
        False,
    )
    while (outcome := run_in_new_child(probe)).status != "returned":
        if time.monotonic() > by:
            cause = f"for a minute no GiB could be had on it ({outcome.headline[:200]})"
            raise UnavailableError(f"the device of target {target} is full or broken: {cause}.")
        time.sleep(PAUSE_SECONDS)
        waited = True
    return waited
