"""A copy of a build's native code with a breakpoint on each block, and the log of those that were hit.

Both are files in memory, which children open. `fuzzer.runner.footprints` is their side. A process runs one batch at a
time, so all its sandboxes of one build share them.
"""

import fcntl
import mmap
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from fuzzer.footprints.code_map import CodeMap
from fuzzer.footprints.index.part import Numbers
from fuzzer.runner.footprints import BREAKPOINT, FIRST_KEY, FIRST_TURN, NOBODY

NO_BLOCKS = np.zeros(0, np.int64)

_rounds = count()


class Breakpoints:
    def __init__(self, code: CodeMap) -> None:
        from fuzzer.footprints.handler import handler_code  # its assembler is slow to import

        self._handler = handler_code()
        self._copy, self._log = (os.memfd_create(f"opfuzz-{name}") for name in ("code", "footprints"))
        for descriptor in (self._copy, self._log):
            weakref.finalize(self, os.close, descriptor)
        fcntl.fcntl(self._log, fcntl.F_SETFL, os.O_APPEND)
        native, python = code.parts[: len(code.libraries)], code.parts[len(code.libraries) :]
        self._libraries = [
            self._copied(Path(code.folder, file), *part.text.tolist())
            for file, part in zip(code.libraries, native, strict=True)
        ]
        shifts = (offset_in_copy - offset for *_, offset, offset_in_copy in self._libraries)
        self._places = np.concatenate([part.places + np.int64(by) for part, by in zip(native, shifts, strict=True)])
        self._code = np.frombuffer(mmap.mmap(self._copy, 0, mmap.MAP_SHARED | mmap.MAP_POPULATE), np.uint8)
        self._originals = self._code[self._places]
        self._code[self._places] = BREAKPOINT
        firsts = np.cumsum([len(self._places), *(len(part.places) for part in python)])
        lines = np.concatenate([part.lines + np.array([0, by]) for part, by in zip(python, firsts, strict=False)])
        self._lines, self._blocks_of_lines = lines[np.argsort(lines[:, 0])].T.copy()
        self._folder, self._round, self._removed = code.folder, next(_rounds), [NO_BLOCKS]

    def orders(self, *, python: bool) -> dict[str, Any]:
        """For the next batch. What ran since the last one, such as the oracle's cases, is to be hit again."""
        self.set(self._blocks(self._read()))
        files = {name: f"/proc/{os.getpid()}/fd/{each}" for name, each in (("copy", self._copy), ("log", self._log))}
        child = {"libraries": self._libraries, "handler": self._handler, "folder": self._folder}
        return files | child | {"python": python, "round": self._round}

    def hits(self) -> dict[int, Numbers]:
        """The blocks that each case of that batch was the first to run, by its place. Python's may repeat."""
        logged = self._read()
        if not (is_hit := logged >= 0).any():
            return {}
        turns = np.append(NOBODY, logged[~is_hit])[np.cumsum(~is_hit)][is_hit]
        blocks = self._blocks(logged[is_hit])
        self._removed.append(blocks)
        self.set(blocks[turns == NOBODY])
        cases = np.unique(turns[(turns != NOBODY) & (blocks >= 0)])[::-1].tolist()
        return {FIRST_TURN - turn: blocks[(turns == turn) & (blocks >= 0)] for turn in cases}

    def set(self, blocks: Numbers) -> None:
        """On those that are native."""
        self._code[self._places[self._native(blocks)]] = BREAKPOINT

    def set_all_but(self, blocks: Numbers) -> None:
        self.set(np.concatenate([*self._removed, self._blocks(self._read())]))
        blocks = self._native(blocks)
        self._code[self._places[blocks]] = self._originals[blocks]
        self._round, self._removed = next(_rounds), [blocks]

    def set_again(self, blocks: Numbers) -> None:
        """Lines of Python are then logged again too."""
        self.set(blocks)
        self._round = next(_rounds)

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Afterwards the same blocks have breakpoints as before, so a shard's watch goes on undisturbed."""
        self.set(self._blocks(self._read()))
        removed = self._native(np.concatenate(self._removed))
        lacking = removed[self._code[self._places[removed]] != BREAKPOINT]
        try:
            yield
        finally:
            self.set_all_but(lacking)

    def is_native(self, block: int) -> bool:
        return block < len(self._places)

    def _native(self, blocks: Numbers) -> Numbers:
        return blocks[(blocks >= 0) & (blocks < len(self._places))]

    def _read(self) -> Numbers:
        logged = os.pread(self._log, os.fstat(self._log).st_size // 8 * 8, 0)
        os.ftruncate(self._log, 0)
        return np.frombuffer(logged, np.int64)

    def _blocks(self, logged: Numbers) -> Numbers:
        """-1 for what is no block, such as a line that only raises an error."""
        blocks, line = (np.searchsorted(each, logged, "right") - 1 for each in (self._places, self._lines))
        python = np.where(self._lines[line] == logged, self._blocks_of_lines[line], -1)
        return np.where(logged >= FIRST_KEY, python, np.where(self._places[blocks] == logged, blocks, -1))

    def _copied(self, path: Path, address: int, offset: int, size: int) -> tuple[str, int, int, int, int]:
        """Appends the pages that hold its code. Gives their address, size, and offsets in the file and in the copy."""
        before, start, done = offset % mmap.PAGESIZE, os.lseek(self._copy, 0, os.SEEK_END), 0
        offset, size = offset - before, -(-(before + size) // mmap.PAGESIZE) * mmap.PAGESIZE
        with path.open("rb") as file:
            while done < size and (sent := os.sendfile(self._copy, file.fileno(), offset + done, size - done)):
                done += sent
        os.ftruncate(self._copy, start + size)
        return str(path), address - before, size, offset, start
