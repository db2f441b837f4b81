"""Reading errors. Each library lists its own wordings, and this adds those of Python and of opfuzz's adapters."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from msgspec.structs import replace

from fuzzer.codegen.calls import MAPPING_FAILS, MAPPING_HAS_NO_CALL
from fuzzer.targets.outcome import Excuse, Outcome, Reading
from strategies.text import printable

# How an adapter's error starts where its back end lacks the operator, a dtype's kernel, or a way to put the call.
ABSENT, NO_KERNEL, LIMIT = (f"NotImplementedError: {words}: " for words in ("absent", "no kernel", "limit"))
NEVER = "(?!)"

_NO_FUNCTION = (
    rf"^AttributeError: (module '{{module}}[\w.]*'|'Tensor' object) has no attribute|^ModuleNotFoundError|^{ABSENT}"
)
_NO_CALL = (
    r"^TypeError: (.*got an unexpected keyword argument|.* missing \d required positional"
    rf"|unsupported operand type|bad operand type)|^{LIMIT}"
)
_MISINFERRED = re.compile(r"AssertionError: infers (shape|dtype) ")  # as an adapter says it


@dataclass(frozen=True, eq=False)
class ErrorTexts:
    """Each field holds regular expressions."""

    module: str  # the library's. An attribute that any other lacks is no absent API.
    no_kernel: tuple[str, ...]  # in any letter case
    no_call: tuple[str, ...] = ()
    no_derivative: tuple[str, ...] = ()
    mixed_dtypes: tuple[str, ...] = ()
    out_of_range: tuple[str, ...] = ()
    out_of_memory: tuple[str, ...] = ()  # the host's or a device's
    device_errors: str = NEVER  # a failure of the device or of its libraries, as against a check of the framework's
    overwritten: str = NEVER
    afterword: str = NEVER  # where an error goes on with what a headline leaves out
    code: str = NEVER  # this and `check` capture that field of a `Reading`
    check: str = NEVER
    shared_check: str = NEVER  # in the path of a check that many kernels pass through
    dispatch_frame: str = NEVER  # every call passes through it
    shared_frame: str = NEVER

    @cached_property
    def memory_pattern(self) -> str:
        return "|".join(("MemoryError", "bad_alloc", *self.out_of_memory))

    @cached_property
    def _excuses(self) -> dict[Excuse, re.Pattern[str]]:
        """The first that matches counts."""
        return {
            "no function": re.compile(_NO_FUNCTION.format(module=self.module)),
            "no call": re.compile("|".join((_NO_CALL, *self.no_call))),
            "no mapping": re.compile(MAPPING_HAS_NO_CALL),
            "faulty mapping": re.compile(f"^RuntimeError: {MAPPING_FAILS}"),
            "no derivative": re.compile("|".join(self.no_derivative) or NEVER),
            "mixed dtypes": re.compile("|".join(self.mixed_dtypes) or NEVER),
            "out of range": re.compile("|".join(self.out_of_range) or NEVER),
            "no kernel": re.compile("|".join((f"^{NO_KERNEL}", *self.no_kernel)), re.IGNORECASE),
        }

    def read(self, outcome: Outcome) -> Outcome:
        """The outcome with its `reading`."""
        if not outcome.error:
            return outcome
        return replace(outcome, reading=_reading(self, outcome.error, outcome.cause, outcome.stack))

    def headline(self, error: str) -> str:
        return " ".join(printable(" ".join(re.split(self.afterword, error, maxsplit=1)[0].split())).split())

    def excuse(self, error: str) -> Excuse | None:
        return next((excuse for excuse, pattern in self._excuses.items() if pattern.search(error)), None)


@lru_cache(maxsize=8192)
def _reading(texts: ErrorTexts, error: str, cause: str, stack: tuple[str, ...]) -> Reading:
    headline, inferred = texts.headline(error), _MISINFERRED.match(error)
    frame = stack[0] if stack and not re.search(texts.dispatch_frame, stack[0]) else ""
    return Reading(
        headline=headline,
        cause=texts.headline(cause),
        code=_captured(texts.code, headline),
        excuse=texts.excuse(error),
        out_of_memory=bool(re.search(texts.memory_pattern, error)),
        overwritten=bool(re.search(texts.overwritten, error)),
        misinferred=inferred and ("shape" if inferred[1] == "shape" else "dtype"),
        check=_captured(texts.check, error),
        check_is_shared=bool(re.search(texts.shared_check, error)),
        frame=frame,
        frame_is_shared=bool(frame and re.match(texts.shared_frame, frame)),
    )


def _captured(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found[1] if found else ""
