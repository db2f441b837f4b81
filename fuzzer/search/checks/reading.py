"""From a line to what a check can run. A line that holds no such thing gets its outcome here."""

from typing import NamedTuple

import msgspec

from fuzzer.codegen.validate import MAX_RANK, validate
from fuzzer.search.checks.lines import MAX_NOTE, CheckedLine
from strategies.case_json import from_json
from strategies.catalogue import lookup
from strategies.errors import InputError
from strategies.model.case import Case
from strategies.model.dtypes import ALL_DTYPES, DTYPES
from strategies.torch_calls.apis import is_an_api
from strategies.traced.binding import bind
from strategies.traced.call import Traced
from strategies.traced.mutating import elements
from strategies.traced.syntax import UnreadableError, parse_call
from strategies.traced.tensors import BadValuesError
from strategies.traced.torch_lines import bind_torch


class WholeCase(NamedTuple):
    """From an exported finding."""

    case: Case
    ulps: int | None


def read_line(line: CheckedLine, text: str, max_elements: int, reads_files: bool) -> Traced | WholeCase | None:
    if text.startswith('{"'):
        return _whole_case(line, text, max_elements)
    return _call(line, text, max_elements, reads_files)


def read_case(text: str) -> WholeCase:
    try:
        case, ulps = from_json(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it holds no case: {str(error)[:MAX_NOTE]}") from None
    validate(lookup(case.op), case)
    return WholeCase(case, ulps)


def _whole_case(line: CheckedLine, text: str, max_elements: int) -> WholeCase | None:
    try:
        whole = read_case(text)
    except InputError as error:
        line.end("unreadable", str(error))
        return None
    line.api = whole.case.op
    if sum(tensor.size for _, tensor in whole.case.tensors) > max_elements:
        line.end("too_large", f"it has more than {max_elements:,} elements")
        return None
    return whole


def _call(line: CheckedLine, text: str, max_elements: int, reads_files: bool) -> Traced | None:
    try:
        call = parse_call(text, reads_files=reads_files)
        line.api = call.api[:MAX_NOTE]
        traced = bind_torch(call) if is_an_api(call.api) else bind(call)
    except UnreadableError as error:
        line.column = error.column
        line.end("unreadable", error.cause)
        return None
    except InputError as error:
        line.end("unreadable" if isinstance(error, BadValuesError) else "unknown_op", str(error))
        return None
    specs, wanted = traced.specs, traced.args.get(traced.op.parameters.dtype)
    known = ALL_DTYPES if traced.op.takes_float8 else DTYPES
    if any(len(spec.shape) > MAX_RANK for spec in specs):
        line.end("too_large", f"a tensor has more than {MAX_RANK} axes")
    elif elements(traced) > max_elements:
        line.end("too_large", f"it has more than {max_elements:,} elements")
    elif strange := [dtype for dtype in (*(spec.dtype for spec in specs), wanted or known[0]) if dtype not in known]:
        where = f" for {traced.op.name}" if strange[0] in ALL_DTYPES else ""
        line.end("unsupported", f"opfuzz has no dtype {str(strange[0])[:40]}{where}")
    else:
        return traced
    return None
