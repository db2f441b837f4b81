"""The index of one build. Its parts are cached by their content, so a patch costs only the part that it touches."""

import re
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import IO, TypeVar

import numpy as np
import xxhash

from fuzzer.execution.installation import Installation
from fuzzer.footprints.index import cache
from fuzzer.footprints.index.names import demangled, shortened
from fuzzer.footprints.index.part import Numbers, Part
from fuzzer.footprints.outline import Kernel, Outline
from fuzzer.targets.library import NativeCode
from strategies.errors import UnavailableError

FORMAT = 1  # raise it when a file would be indexed in another way, or its kernels named otherwise
POLL_SECONDS = 0.1
DEEPEST_HELPER = 12  # calls below its kernel
NO_OWNER = -1

T = TypeVar("T")


class CodeMap:
    def __init__(self, installation: Installation, library: str, native: NativeCode) -> None:
        self.folder, self._library, self.native, digests = installation.folder, library, native, installation.digests
        self._installation = installation
        self.libraries = [file for file in digests if re.fullmatch(native.files, file)]
        packages = defaultdict[str, list[str]](list)
        for file in (each for each in digests if each.endswith(".py")):
            packages[file.partition("/")[0] if "/" in file else ""].append(file)
        self._files = {  # by the name of their part in the cache
            f"{_digest([(file, digests[file]) for file in files])}.npz": files
            for files in (*([each] for each in self.libraries), *packages.values())
        }
        self.key = _digest(list(self._files))

    @property
    def is_indexed(self) -> bool:
        return all((cache.folder() / name).exists() for name in (self.key, *self._files))

    def index(self, between_steps: Callable[[], None], *, wait: bool) -> None:
        """Processes share the work. Without `wait` it returns while others are still at theirs."""
        while not self.is_indexed:
            made = [cache.make(name, partial(self._write, files, between_steps)) for name, files in self._files.items()]
            if not (all(made) and cache.make(self.key, lambda file: file.write(self._outlined().packed()))):
                if not wait:
                    return
                between_steps()
                time.sleep(POLL_SECONDS)

    @cached_property
    def parts(self) -> list[Part]:
        """One for each of the `libraries`, and then those of Python."""
        return [_read(name, lambda path: Part(**np.load(path))) for name in self._files]

    @cached_property
    def packed_outline(self) -> bytes:
        return _read(self.key, Path.read_bytes)

    @cached_property
    def outline(self) -> Outline:
        return _read(self.key, lambda _: Outline.unpacked(self.packed_outline))

    @cached_property
    def calls(self) -> tuple[Numbers, Numbers]:
        """The callers in their order, and the functions that they call."""
        firsts = np.cumsum([0, *(len(part.sizes) for part in self.parts)])
        callers, callees = np.concatenate(
            [part.calls + first for part, first in zip(self.parts, firsts, strict=False)]
        ).T
        return callers[callers != callees], callees[callers != callees]

    def callees_of(self, function: int) -> list[int]:
        return _neighbours(*self.calls, function)

    def is_called_by_more_than(self, function: int, kernels: int) -> bool:
        """Directly or not. A kernel counts once for all its dtypes."""
        users, seen, pending = set[str](), {function}, [function]
        while pending and len(users) <= kernels:
            if owner := self.outline.owners.get(number := pending.pop()):
                users.add(owner.name)
            if not owner or number == function:
                pending += (callers := set(_neighbours(*self._by_callee, number)) - seen)
                seen |= callers
        return len(users) > kernels

    @cached_property
    def _by_callee(self) -> tuple[Numbers, Numbers]:
        callers, callees = self.calls
        order = np.argsort(callees, kind="stable")
        return callees[order], callers[order]

    def address_of(self, block: int) -> tuple[Path, int]:
        """Of a native one: its library, and its address there."""
        for file, part in zip(self.libraries, self.parts, strict=False):
            if block < len(part.places):
                return Path(self.folder, file), int(part.places[block] + part.text[0] - part.text[1])
            block -= len(part.places)
        raise IndexError(block)

    def symbol(self, function: int) -> bytes:
        text, ends = self._lines_of_symbols
        return text[ends[function] + 1 : ends[function + 1]]

    @cached_property
    def _lines_of_symbols(self) -> tuple[bytes, Numbers]:
        text = b"\n".join([b"", *(part.names.tobytes() for part in self.parts if part.sizes.size), b""])
        return text, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))

    def names(self, functions: Sequence[int]) -> list[str]:
        """One without a symbol is named by its kernel, or else by its place in its file."""
        outline = self.outline
        places = np.concatenate([part.places for part in self.parts])
        files = np.repeat(np.arange(len(self.parts)), [len(part.sizes) for part in self.parts])

        def name(number: int) -> str:
            if (kernel := outline.owners.get(number)) and number in kernel.copies:
                return kernel.function
            if symbol := self.symbol(number):
                return shortened(demangled(symbol))
            place = f"+{places[outline.first_blocks[number]]:#x}" if outline.sizes[number] else ""
            return Path(self.libraries[files[number]]).name + place + (f" in {kernel.function}" if kernel else "")

        return list(map(name, functions))

    def _write(self, files: list[str], between_steps: Callable[[], None], target: IO[bytes]) -> None:
        # These take a third of a second to import, and most runs find their index in the cache.
        from fuzzer.footprints.index.machine_code import index_library
        from fuzzer.footprints.index.python_code import index_python

        if files[0] in self.libraries:
            np.savez(target, **index_library(Path(self.folder, files[0]), between_steps)._asdict())
        else:
            np.savez(target, **index_python(self.folder, files, between_steps)._asdict())
        if changed := self._installation.changed_file():  # or the cache would keep a wrong index for good
            raise UnavailableError(f"{changed} has changed since it was loaded")

    def _outlined(self) -> Outline:
        symbols, python = self._lines_of_symbols[0].split(b"\n")[1:-1], self.parts[len(self.libraries) :]
        may_be_a_kernel = re.compile(self.native.symbols).search
        named = {number: demangled(symbol) for number, symbol in enumerate(symbols) if may_be_a_kernel(symbol)}
        kernels = [Kernel(*each, []) for each in sorted(self.native.kernels_among(named))]
        self._add_helpers(kernels, len(symbols))
        return Outline(
            self.key,
            self._library,
            kernels,
            [each.decode() for each in symbols[len(symbols) - sum(len(part.sizes) for part in python) :]],
            b"".join(part.digests.tobytes() for part in self.parts),
            b"".join(part.sizes.tobytes() for part in self.parts),
            b"".join(part.places.tobytes() for part in python),
        )

    def _add_helpers(self, kernels: list[Kernel], functions: int) -> None:
        (callers, callees), owners = self.calls, np.full(functions, NO_OWNER)
        for number, kernel in enumerate(kernels):
            owners[kernel.copies] = number
        is_a_copy = owners != NO_OWNER
        for _ in range(DEEPEST_HELPER):
            least, most = np.full(functions, len(kernels)), np.full(functions, NO_OWNER)
            np.minimum.at(least, callees, owners[callers])
            np.maximum.at(most, callees, owners[callers])
            owners = np.where(is_a_copy | (least != most), owners, most)
        for helper in np.flatnonzero((owners != NO_OWNER) & ~is_a_copy).tolist():
            kernels[owners[helper]].helpers.append(helper)


def _neighbours(ordered: Numbers, others: Numbers, number: int) -> list[int]:
    return list(others[slice(*ordered.searchsorted([number, number + 1]))].tolist())


def _digest(what: object) -> str:
    return xxhash.xxh3_64_hexdigest(repr((FORMAT, what)).encode(errors="replace"))


def _read(name: str, load: Callable[[Path], T]) -> T:
    try:
        return load(path := cache.used(name))
    except (zipfile.BadZipFile, ValueError, EOFError):
        path.unlink()
        raise UnavailableError(
            f"its index in {path.parent} was damaged, and the next campaign makes it again"
        ) from None
