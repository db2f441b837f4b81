"""What one target did with one case, and what its error texts mean."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from fuzzer.runner.execute import DEVICE_ERROR
from strategies.model.case import Array
from strategies.model.dtypes import DTYPES
from strategies.text import printable

# "unprepared": the inputs could not be built, so the call never ran.
Status = Literal["returned", "raised", "unprepared", "crashed", "hung"]

CORRUPTION = "memory corruption"  # how a process ended whose allocator found its heap damaged
MEMORY_CAP_PASSED = "passes the memory cap"
# How an adapter's error starts where its framework lacks the operator, a dtype's kernel, or a way to put the call.
ABSENT, NO_KERNEL, LIMIT = (f"NotImplementedError: {words}: " for words in ("absent", "no kernel", "limit"))


class Outcome(Struct, frozen=True, omit_defaults=True):
    status: Status
    outputs: tuple[Array, ...] = ()
    changed: tuple[str, ...] = ()  # inputs that the call altered, or an in-place target that differs from the result
    gradients: tuple[Array | None, ...] | None = None
    error: str = ""  # the exception, of the backward pass if the call returned; or how the process ended
    stack: tuple[str, ...] = ()  # native frames, innermost first
    sticky: bool = False  # raised by a kernel's assertion, after which the device needs a new process

    @property
    def died(self) -> bool:
        return self.status in ("crashed", "hung")


_NO_KERNEL = re.compile(
    "|".join(
        (
            f"^{NO_KERNEL}",
            # Paddle
            r"kernel with key .* is not registered|The kernel `\w+` is not registered",
            r"Type promotion only support",
            r"(data ?type|dtype|type of)s? .*(must|should) be|must have type|holds the wrong type",
            r"only supports? .*(float|int|bool)|assert \w+\.dtype|out of range for target type",
            r"(unsupported|not support(ed)?|invalid|same) (\w+ ){0,2}(data ?type|dtype)",
            r"(data ?type|dtype) .*not (be )?support",
            r"does not have 'paddle.\w+' op registered|data type .* not inexact|is not implemented on the CPU",
            r"Check data type error for op|kernel output args \(0\) defs should equal",  # in a static graph
            # PyTorch
            r"not implemented for",
            r"(not|n't) (yet )?(support(ed)?|implemented|defined|intended).* (complex|bool|integer)",
            r"bool(ean)? (tensors?|inputs?).* not supported|could not infer output dtype",
            r"expected .*(dtype|scalar type|floating point)|can't be cast to the desired|different dtypes",
            r"unsupported (input type|ScalarType)|Boolean alpha|only implemented on integer",
            r"Low precision dtypes|\w+ did not match \w+$|Expected both inputs to be",
            r"must be either float or double|requires a complex-valued input|handles only integral",
        )
    ),
    re.IGNORECASE,
)
_NO_FUNCTION = re.compile(
    rf"^AttributeError: (module '[\w.]+'|'Tensor' object) has no attribute|^ModuleNotFoundError|^{ABSENT}"
)
_ABSENT = re.compile(
    r"^TypeError: (.*got an unexpected keyword argument|.* missing \d required positional"
    rf"|unsupported operand type|bad operand type)|^{LIMIT}"
)
_NO_DERIVATIVE = re.compile(r"doesn't have any grad|derivative for .* is not implemented")
OUT_OF_MEMORY = re.compile(r"MemoryError|bad_alloc|can't allocate memory|Fail to alloc memory")


@lru_cache(maxsize=4096)
def refuses_dtype(error: str) -> bool:
    """Whether the error only says that there is no kernel for these dtypes."""
    return bool(_NO_KERNEL.search(error))


def confuses_dtypes(error: str) -> bool:
    """How Paddle refuses operands of different dtypes that it does not promote. With one dtype it is a bug."""
    return "type of data we are trying to retrieve" in error


@lru_cache(maxsize=4096)
def lacks_api(error: str) -> bool:
    """Whether this release has no such function, method, operator or parameter."""
    return lacks_function(error) or bool(_ABSENT.search(error))


def lacks_function(error: str) -> bool:
    return bool(_NO_FUNCTION.search(error))


def misinferred(error: str) -> Literal["shape", "dtype"] | None:
    """What a framework announced of a result, where it then returned another."""
    found = re.match(r"AssertionError: infers (shape|dtype) ", error)
    return found and ("shape" if found[1] == "shape" else "dtype")


def lacks_derivative(error: str) -> bool:
    """Whether the error only says that the operator has no gradient of this order."""
    return bool(_NO_DERIVATIVE.search(error))


@lru_cache(maxsize=4096)
def ran_out_of_memory(error: str) -> bool:
    return bool(OUT_OF_MEMORY.search(error))


def headline(error: str) -> str:
    """An error on one line, without Paddle's hint and source position."""
    return " ".join(printable(re.split(r"\[Hint:|\(at [^()]*:\d+\)", error)[0]).split())


_VARIABLE = re.compile(
    rf"\[[^\]]*\]|\([-\d, ]*\)|\b(?:{'|'.join(DTYPES)}|int|float|complex)\b|-?\b(?:0x[0-9a-f]+|\d[\d.e+-]*|nan|inf)\b"
)


@lru_cache(maxsize=4096)
def stable_text(error: str) -> str:
    """An error without the numbers, shapes and dtypes in which one bug's cases differ."""
    return _VARIABLE.sub("#", headline(error))[:200]


def device_outcome(error: str, log: str) -> Outcome:
    """An assertion in a kernel is how both frameworks refuse an index out of bounds. Any other fault is a crash."""
    if assertion := re.search(r"Assertion `.*` failed.*", log) or re.search("device-side assert triggered", error):
        return Outcome("raised", error=f"RuntimeError: {assertion[0][:500]}", sticky=True)
    fault = DEVICE_ERROR.search(error)
    return Outcome("crashed", error=headline(error[fault.start() if fault else 0 :].partition("\n")[0]).rstrip("."))


def native_frames(log: str) -> tuple[str, ...]:
    """The frames of the last C++ traceback in what Paddle printed, innermost first, as bare function names."""
    traceback = log.rpartition("C++ Traceback")[2].partition("Error Message Summary")[0] if "C++ Trace" in log else ""
    return tuple(_function_name(frame) for frame in reversed(re.findall(r"^\d+ +(.+)$", traceback, re.MULTILINE)))


def _function_name(frame: str) -> str:
    while (shorter := re.sub(r"<[^<>]*>", "", frame)) != frame:
        frame = shorter
    return frame.replace("operator()", "operator").partition("(")[0].strip().rpartition(" ")[2]
