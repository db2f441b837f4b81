"""Reads the log of a watched call: the Python function, the kernels, the check that failed, and its inner calls."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import msgspec

from fuzzer.runner.execute import BACKWARD_BEGINS
from fuzzer.targets.location import Location, Watched
from strategies.errors import InputError
from strategies.model.dtypes import ALL_DTYPES, CARRIER
from strategies.traced.syntax import Call, parse_call
from strategies.traced.tensors import TensorSpec

PYTHON = r'{} "[^"]*/paddle/(?!runner/)([^"]+\.py)", line (\d+), in (\w+)'
# Every call passes through these: decorators, argument checks and the tracer.
SHARED_PYTHON = ("base/", "utils/", "jit/", "framework/")
# Eager mode logs the API's key and then the kernel that it chose. A graph logs both as it builds an instruction.
KERNEL = re.compile(r"API kernel key: \[(\w+), [^,]+, (\w+)\]\n.*?\] (\w+) kernel: ")
GRAPH_KERNEL = re.compile(r"(?:Begin run op pd|Run op onednn)_op\.(\w+)")
CHECK = re.compile(r"\(at [^()]*?(paddle/(?:phi|fluid|common|pir|utils|cinn)/[^():]+):(\d+)\)")
# Wrappers call these on the way to the kernel that does their work.
PLUMBING = re.compile(
    r"(reshape|(un)?squeeze|transpose|flatten|expand|tile|slice|concat|stack|split(_with_num)?|flip|assign|cast|shape\d*"
    r"|full(_like|_int_array)?|arange|numel|imag|real|abs|scale|add|subtract|multiply|divide|sum|mean|any|all|where"
    r"|logical_\w+|(less|greater)_\w+|view_\w+|as_strided|strided_slice"
    r"|data|feed|fetch|shadow_\w+|onednn_to_\w+|empty(_like)?)(_grad)?_?"
)
MOST_KERNELS = 4  # of each pass
OTHER_DTYPE_NAMES = {"uint16": "bfloat16", "double": "float64", "boolean": "bool"}


def read_watched(log: str, error: str, operand: str) -> Watched:
    """`error` is the call's own, and `operand` the name of its first."""
    function = re.findall(PYTHON.format("Function"), log)[:1]
    raising = [each for each in re.findall(PYTHON.format("File"), log) if not each[0].startswith(SHARED_PYTHON)][-1:]
    locations = (
        *(Location("function", f"python/paddle/{file}", int(line), name) for file, line, name in function),
        *(Location("raise", f"python/paddle/{file}", int(line), name) for file, line, name in raising),
        *_kernels(log),
        *(Location("check", file, int(line), "") for file, line in CHECK.findall(error)[:1]),
    )
    docstring = re.search(r'^Docstring (".*")$', log, re.MULTILINE)
    return Watched(locations, documented_dtypes(json.loads(docstring[1]), operand) if docstring else ())


def read_recorded(log: str) -> Iterator[Call]:
    waiting: list[tuple[int, Call]] = []  # those that have begun, the innermost last
    for line in re.findall(r"^Inner call (.*)$", log, re.MULTILINE):
        with suppress(InputError, msgspec.DecodeError, StopIteration):
            depth, text, values, frozen = msgspec.json.decode(line, type=tuple[int, str, list[bytes], list[bool]])
            call = parse_call(text).map_tensors(partial(_with_values, zip(values, frozen, strict=False)))
            while waiting and waiting[-1][0] >= depth:
                yield waiting.pop()[1]
            waiting.append((depth, call))
    yield from (call for _, call in reversed(waiting))


def _with_values(recorded: Iterator[tuple[bytes, bool]], spec: TensorSpec) -> TensorSpec:
    data, frozen = next(recorded)
    if spec.dtype not in ALL_DTYPES or len(data) != math.prod(spec.shape) * CARRIER[spec.dtype].itemsize:
        raise InputError("its values do not fit")
    return msgspec.structs.replace(spec, data=data, frozen=frozen, tracked=not frozen)


def _kernels(log: str) -> Iterator[Location]:
    """In the order of their first call. The backward pass also runs forward kernels, to add up gradients."""
    forward, _, backward = log.partition(BACKWARD_BEGINS)
    for part in (forward, backward):
        found = {name: f"{name} ({backend}, {dtype})" for backend, dtype, name in KERNEL.findall(part)}
        found |= {name: name for name in GRAPH_KERNEL.findall(part)}
        names = [name for name in found if part is forward or "_grad" in name]
        for name in ([name for name in names if not PLUMBING.fullmatch(name)] or names)[-MOST_KERNELS:]:
            yield Location("kernel", None, None, found[name])


def documented_dtypes(docstring: str, operand: str) -> tuple[str, ...]:
    """Those that the operand's entry under `Args:` names. If it has none by that name, it is the first."""
    arguments = re.search(
        r"^ *(?:Args|Parameters):\s*?\n(.*?)(?=^ *(?:Returns?|Keyword \w+|Examples?):|\Z)", docstring, re.M | re.S
    )
    entries = re.split(r"^ *(\w+) *(?=\([^\n]*\) *:|:)", arguments[1] if arguments else "", flags=re.MULTILINE)[1:]
    by_name = dict(zip(entries[::2], entries[1::2], strict=True))
    entry = by_name.get(operand) or next(iter(by_name.values()), "")
    words = {OTHER_DTYPE_NAMES.get(word, word) for word in re.findall(r"\w+", entry.partition(":")[2].lower())}
    return tuple(dtype for dtype in ALL_DTYPES if dtype in words)
