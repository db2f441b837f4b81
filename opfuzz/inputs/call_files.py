"""Files of traced calls, read in flat memory however long they are."""

import io
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import TextIO

import msgspec

from storage.campaigns.chunks import Chunk, packed
from strategies.errors import InputError
from strategies.traced.seeds import seeds_by_operator
from strategies.traced.syntax import MAX_LINE, UnreadableError, is_blank, parse_call

# The first chunks are short, so that a small file keeps every core busy. Later ones spread the cost of a shard.
FIRST_LINES, MOST_LINES, MOST_CHARACTERS = 250, 10_000, 1 << 21
TYPED, STDIN = "(typed)", "(stdin)"


class Spool:
    """The chunks of some inputs, in a temporary file. All input is read before anything starts, or any lock is held."""

    def __init__(self, inputs: Sequence[str]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.chunks = self.calls = 0
        typed = [each for each in inputs if _is_a_call(each)]
        for call in typed:
            try:
                parse_call(call)
            except UnreadableError as error:
                raise InputError(f"cannot read the call at {error}.") from None
        self._add(TYPED, iter(" ".join(call.splitlines()) for call in typed))
        for path in (each for each in inputs if each not in typed):
            self._add(STDIN if path == "-" else path, read_lines(path))
        if not self.calls:
            raise InputError(f"there is no call in {', '.join(inputs)}.")

    def __iter__(self) -> Iterator[Chunk]:
        self._file.seek(0)
        return (msgspec.json.decode(line, type=Chunk) for line in self._file)

    def _add(self, name: str, lines: Iterator[str]) -> None:
        first_line = 1
        while piece := _next_piece(lines, min(max(self.calls // 8, FIRST_LINES), MOST_LINES)):
            if calls := sum(not is_blank(line) for line in piece):
                self._file.write(msgspec.json.encode(Chunk(_encodable(name), first_line, calls, packed(piece))) + b"\n")
                self.chunks, self.calls = self.chunks + 1, self.calls + calls
            first_line += len(piece)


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


def _is_a_call(given: str) -> bool:
    try:
        return "(" in given and not Path(given).exists()
    except (OSError, ValueError):  # longer than any path
        return True


def _opened(path: str) -> AbstractContextManager[TextIO]:
    binary = sys.stdin.buffer if path == "-" else Path(path).expanduser().open("rb")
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
