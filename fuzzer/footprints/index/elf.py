"""What a shared library for x86-64 says of itself: where its functions lie, and what its addresses are called."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from iced_x86 import Decoder, FlowControl
from numpy.typing import NDArray

from fuzzer.footprints.index.part import Numbers
from strategies.errors import UnavailableError

SYMBOL = np.dtype([("name", "<u4"), ("info", "u1"), ("_", "u1"), ("section", "<u2"), ("value", "<i8"), ("size", "<i8")])
RELOCATION = np.dtype([("slot", "<i8"), ("type", "<u4"), ("symbol", "<u4"), ("addend", "<i8")])
FUNCTION = 2  # STT_FUNC
USUAL_UNWIND_TABLE = bytes([1, 0x1B, 0x03, 0x3B])  # version 1, with offsets of four bytes, as every linker writes it
ALIGNMENT = 16  # of a function. A compiler does not align the cold part that it splits off one.
# The C and C++ runtimes' functions that never return, and c10's.
NEVER_RETURNS = re.compile(
    rb"__cxa_(re)?throw\w*|__cxa_bad_\w+|_Unwind_Resume|abort|__assert_fail|__stack_chk_fail|_ZSt9terminatev"
    rb"|__clang_call_terminate|_ZSt\d+__(throw_|glibcxx_assert_fail).*|_ZN3c106detail\d+torch(Check|InternalAssert)Fail.*"
)


class Binary:
    """All addresses are the file's own, before it is loaded."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            try:
                elf = ELFFile(file)
                machine, self._sections = elf["e_machine"], {each.name: each.header for each in elf.iter_sections()}
            except ELFError as error:
                raise UnavailableError(f"{path.name} is no library: {error}") from None
        self._data = np.asarray(np.memmap(path, np.uint8, "r"))
        if machine != "EM_X86_64" or ".text" not in self._sections:
            raise UnavailableError(f"{path.name} has no code for x86-64")
        self.text = np.array([self._sections[".text"][each] for each in ("sh_addr", "sh_offset", "sh_size")])
        self.starts, self.ends = self._functions()
        symbols, names = self._symbols(".dynsym")
        named = self._function_names(*(self._symbols(".symtab") if ".symtab" in self._sections else (symbols, names)))
        self.names = [named.get(start, b"") for start in self.starts.tolist()]
        # Each address that code may refer to, with its name and with the function that it leads to.
        known = {start: (name, start) for start, name in zip(self.starts.tolist(), self.names, strict=True)}
        known |= {at: (names[symbol], int(symbols["value"][symbol])) for at, symbol in self._links()}
        addresses = sorted(known)
        self._known = np.array([-1, *addresses])
        rows = [(b".cold", 0), *map(known.__getitem__, addresses)]  # the first stands for every other address
        self.name_digests = np.array([zlib.crc32(name.partition(b".")[0]) for name, _ in rows], np.uint64)
        self.never_returns = np.array([bool(NEVER_RETURNS.fullmatch(name)) for name, _ in rows])
        self.is_callable = np.array([b".cold" not in name if name else not at % ALIGNMENT for name, at in rows])
        self.functions = _places_in(self.starts, np.array([at for _, at in rows]))

    def rows_of(self, addresses: Numbers) -> Numbers:
        """Their places in `name_digests`, `never_returns`, `is_callable` and `functions`."""
        return np.maximum(_places_in(self._known, addresses), 0)

    def offsets(self, addresses: Numbers, section: str = ".text") -> Numbers:
        header = self._sections[section]
        return addresses + int(header.sh_offset - header.sh_addr)

    def holds(self, section: str, addresses: Numbers) -> NDArray[np.bool_]:
        header = self._sections[section]
        return np.asarray((addresses >= header.sh_addr) & (addresses < header.sh_addr + header.sh_size))

    def code(self, start: int, end: int) -> bytes:
        return self._data[slice(*self.offsets(np.array([start, end])))].tobytes()

    def read(self, dtype: str, offsets: Numbers) -> NDArray[Any]:
        """The number at each of these offsets in the file, aligned or not."""
        return np.asarray(np.ndarray(len(self._data) - 7, dtype, self._data, strides=(1,))[offsets])

    def _bytes_of(self, section: str) -> NDArray[np.uint8]:
        header = self._sections.get(section)
        return self._data[header.sh_offset :][: header.sh_size] if header else self._data[:0]

    def _functions(self) -> tuple[Numbers, Numbers]:
        """From the unwind table, which a stripped library keeps. One that has no functions has no table."""
        if (table := self._bytes_of(".eh_frame_hdr"))[:4].tobytes() != USUAL_UNWIND_TABLE:
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        pairs = table[12:].view("<i4")[: 2 * int(table[8:12].view("<u4")[0])].astype(np.int64)
        starts, entries = pairs.reshape(-1, 2).T + self._sections[".eh_frame_hdr"].sh_addr
        ends = starts + self.read("<u4", self.offsets(entries, ".eh_frame") + 12)
        is_code = self.holds(".text", starts) & (ends > starts)
        return starts[is_code], ends[is_code]

    def _symbols(self, section: str) -> tuple[NDArray[Any], list[bytes]]:
        """NumPy reads them, since pyelftools takes ten seconds for so many."""
        symbols = self._bytes_of(section).view(SYMBOL)
        text = self._bytes_of(".dynstr" if section == ".dynsym" else ".strtab").tobytes()
        return symbols, [text[start : text.index(0, start)] for start in symbols["name"].tolist()]

    @staticmethod
    def _function_names(symbols: NDArray[Any], names: list[bytes]) -> dict[int, bytes]:
        """Of several names for one address, the first in the alphabet."""
        functions = np.flatnonzero(symbols["info"] & 15 == FUNCTION)
        named = zip(map(names.__getitem__, functions.tolist()), symbols["value"][functions].tolist(), strict=True)
        return {address: name for name, address in sorted(named, reverse=True)}

    def _links(self) -> Iterator[tuple[int, int]]:
        """Each slot that the loader fills, and each stub that jumps through one, with the number of its symbol."""
        filled = np.concatenate([self._bytes_of(each) for each in (".rela.dyn", ".rela.plt")]).view(RELOCATION)
        slots = dict(filled[filled["symbol"] > 0][["slot", "symbol"]].tolist())
        yield from slots.items()
        for section in {".plt", ".plt.sec", ".plt.got"} & self._sections.keys():
            first, size = self._sections[section].sh_addr, self._sections[section].sh_entsize or ALIGNMENT
            for each in Decoder(64, self._bytes_of(section).tobytes(), ip=first):
                if each.flow_control == FlowControl.INDIRECT_BRANCH and each.ip_rel_memory_address in slots:
                    yield each.ip - (each.ip - first) % size, slots[each.ip_rel_memory_address]


def _places_in(ordered: Numbers, wanted: Numbers) -> Numbers:
    """-1 for one that is not there."""
    places = np.searchsorted(ordered, wanted, "right") - 1
    return np.where(ordered[places] == wanted, places, -1) if ordered.size else places
