"""Where a function lies in its library's repository, as far as a build tells."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from fuzzer.footprints.code_map import CodeMap
from fuzzer.sites.suspects import Suspect
from fuzzer.targets.location import Location

LOOKUP_SECONDS = 20


def located(code: CodeMap, suspect: Suspect, block: int) -> Location:
    outline, layers = code.outline, code.native.layers
    if suspect.part == "python":
        file, _, name = suspect.name.partition(":")
        line = outline.lines[block - outline.first_blocks[outline.first_of_python]]
        return Location("site", layers.python_folder + file, int(line), name)
    if found := debugged_line(*code.address_of(block), layers.native_file):
        return Location("site", *found, suspect.name)
    return Location("site", layers.file_of(code.folder, suspect.name), None, suspect.name)


def debugged_line(library: Path, address: int, own_file: str) -> tuple[str, int] | None:
    """Of the functions that are inlined there, it takes the innermost whose file matches `own_file`."""
    if not (_has_lines(library) and shutil.which("addr2line")):
        return None
    try:
        command = ["addr2line", "--inlines", "--exe", str(library), hex(address)]
        printed = subprocess.run(command, capture_output=True, timeout=LOOKUP_SECONDS, check=False).stdout
    except subprocess.TimeoutExpired:
        return None
    found = re.search(rf"({own_file}):([1-9]\d*)", printed.decode(errors="replace"))
    return (found[1], int(found.groups()[-1])) if found else None


@cache
def _has_lines(library: Path) -> bool:
    from elftools.elf.elffile import ELFFile  # slow to import

    with library.open("rb") as file:
        return bool(ELFFile(file).has_section(".debug_line"))
