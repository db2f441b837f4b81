"""Files of traced calls, read in flat memory however long they are."""

import io
import math
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain, filterfalse, repeat
from pathlib import Path
from typing import TextIO, cast

import msgspec

from fuzzer.search.checks.reading import read_case
from opfuzz.inputs.small_files import refuse_utf16
from storage.campaigns.chunks import Chunk, packed
from strategies.errors import InputError
from strategies.model.dtypes import ALL_DTYPES
from strategies.torch_calls.apis import is_an_api
from strategies.traced.seeds import seeds_by_operator
from strategies.traced.syntax import MAX_LINE, UnreadableError, is_blank, parse_call
from strategies.traced.tensors import TensorSpec
from strategies.traced.writing import write_call

# The first chunks are short, so that a small file keeps every core busy. Later ones spread the cost of a shard.
FIRST_LINES, MOST_LINES, MOST_CHARACTERS = 250, 10_000, 1 << 21
TYPED, STDIN = "(typed)", "(stdin)"
MOST_SENT = 150_000  # elements of a file, for a worker. As text, so many doubles nearly fill a line.
EXPORT_START = re.compile(r'\s*\{\s*("|$)')


class Exported(msgspec.Struct):
    """What a check needs of `export --format json`."""

    case: msgspec.Raw
    subject: str = ""
    reference: str = ""


class Spool:
    """The chunks of some inputs, in a temporary file. All input is read before anything starts, or any lock is held."""

    def __init__(self, inputs: Sequence[str], *, for_workers: bool = False) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.chunks = self.calls = self.of_pytorch = 0
        self._for_workers = for_workers
        self.pairs: set[tuple[str, str]] = set()  # on which the exported findings among the inputs were met
        typed = [each for each in inputs if _is_a_call(each)]
        for call in typed:
            try:
                parse_call(call, reads_files=True)
            except UnreadableError as error:
                raise InputError(f"cannot read the call at {error}.") from None
        self._add(TYPED, iter(" ".join(call.splitlines()) for call in typed))
        for path in (each for each in inputs if each not in typed):
            self._add(STDIN if path == "-" else path, self._calls_in(path))
        if inputs and not self.calls:
            raise InputError(f"there is no call in {', '.join(inputs)}.")

    def __iter__(self) -> Iterator[Chunk]:
        self._file.seek(0)
        return (msgspec.json.decode(line, type=Chunk) for line in self._file)

    def _calls_in(self, path: str) -> Iterator[str]:
        """An exported finding is one line, which holds its case."""
        lines, blank = read_lines(path), 0
        while (first := next(lines, None)) is not None and is_blank(first):
            blank += 1
        yield from repeat("", blank)
        if first and EXPORT_START.match(first):
            finding = _exported_finding(path, chain([first], lines))
            self.pairs.add((finding.subject, finding.reference))
            yield msgspec.json.format(bytes(finding.case), indent=-1).decode()
        elif first:
            yield from chain([first], lines)

    def _add(self, name: str, lines: Iterator[str]) -> None:
        first_line, lines = 1, map(_with_its_files_values, lines) if self._for_workers else lines
        while piece := _next_piece(lines, min(max(self.calls // 8, FIRST_LINES), MOST_LINES)):
            if calls := sum(not is_blank(line) for line in piece):
                self._file.write(msgspec.json.encode(Chunk(_encodable(name), first_line, calls, packed(piece))) + b"\n")
                self.chunks, self.calls = self.chunks + 1, self.calls + calls
                self.of_pytorch += sum(is_an_api(line.lstrip()) for line in piece)
            first_line += len(piece)


def chunks_of(name: str, calls: list[str], size: int) -> list[Chunk]:
    pieces = ((start, calls[start : start + size]) for start in range(0, len(calls), size))
    return [Chunk(name, start + 1, len(piece), packed(piece)) for start, piece in pieces]


def read_lines(path: str) -> Iterator[str]:
    """Of an overlong line, only enough to tell that it is."""
    try:
        with _opened(path) as file:
            while line := file.readline(MAX_LINE + 2):
                yield line.removesuffix("\n")
                while line and not line.endswith("\n"):
                    line = file.readline(MAX_LINE)
    except OSError as error:
        raise InputError(f"{path[:200]}: {error.strerror}.") from None


def seed_chunks(paths: Sequence[str], operators: Sequence[str]) -> tuple[list[Chunk], int]:
    """One chunk for each of these operators that has seeds, and the number of lines that can be none."""
    seeds, unusable = seeds_by_operator(chain.from_iterable(map(read_lines, paths)))
    name = _encodable(", ".join(paths))
    chunks = [Chunk(name, 1, len(seeds[op]), packed(seeds[op]), op) for op in operators if op in seeds]
    if not chunks:
        raise InputError(f"{name} has no call of the operators to run. `opfuzz check` says what each line lacks.")
    return chunks, unusable


def _exported_finding(path: str, lines: Iterator[str]) -> Exported:
    text = bytearray()
    for line in filterfalse(is_blank, lines):
        text += line.strip().encode()
        if len(text) > MAX_LINE:
            raise InputError(f"{path[:200]} is longer than the {MAX_LINE:,} characters that a case may have.")
    try:
        finding = msgspec.json.decode(text, type=Exported)
        read_case(bytes(finding.case).decode())
    except (msgspec.DecodeError, RecursionError, InputError) as error:
        raise InputError(f"{path[:200]} is not what `export --format json` writes: {str(error)[:200]}") from None
    return finding


def _with_its_files_values(line: str) -> str:
    """A worker reads no file. A line that cannot take the values stays as it is, and the worker says so."""
    if "npy" not in line.lower():
        return line
    try:
        return write_call(parse_call(line, reads_files=True).map_tensors(_if_it_fits_a_line))
    except InputError:
        return line


def _if_it_fits_a_line(spec: TensorSpec) -> TensorSpec:
    if spec.file and (math.prod(spec.shape) > MOST_SENT or spec.dtype not in ALL_DTYPES):
        raise InputError(f"{spec.file} does not fit a line.")
    return spec


def _is_a_call(given: str) -> bool:
    try:
        return "(" in given and not Path(given).exists()
    except (OSError, ValueError):  # longer than any path
        return True


def _opened(path: str) -> AbstractContextManager[TextIO]:
    binary = sys.stdin.buffer if path == "-" else Path(path).expanduser().open("rb")
    try:
        refuse_utf16(cast(io.BufferedReader, binary).peek(2))
    except InputError as error:
        binary.close()
        raise InputError(f"{STDIN if path == '-' else path[:200]}: {error}") from None
    return io.TextIOWrapper(binary, encoding="utf-8-sig", errors="replace")


def _next_piece(lines: Iterator[str], most: int) -> list[str]:
    piece, size = [], 0
    for line in lines:
        piece.append(line)
        size += len(line)
        if len(piece) == most or size > MOST_CHARACTERS:
            break
    return piece


def _encodable(name: str) -> str:
    return name.encode(errors="replace").decode()
