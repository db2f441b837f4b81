"""On small libraries that are compiled here."""

import re
import shutil
import subprocess

import pytest

from fuzzer.footprints.index.machine_code import index_library
from fuzzer.footprints.index.names import demangled, shortened
from strategies.errors import UnavailableError
from tests.conftest import missing

pytestmark = pytest.mark.slow

SOURCE = """
#include <stdexcept>
#include <string>
int calls;
__attribute__((noinline)) float scaled(float x, float y) { return x * 2.5f + y; }
__attribute__((noinline)) int clamped(int x) { ++calls; return x < 7 ? x : calls; }
float summed(const float *x, int n) {
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += scaled(x[i], clamped(i));
    return sum;
}
int checked(int x) {
    if (x < 0) throw std::invalid_argument("negative: " + std::to_string(x) + " at " + std::to_string(__LINE__));
    return x + 1;
}
"""
MORE = """
double tables[500] = {1};
double first(int i) { return tables[i] * 3.25 + 1e9; }
const char *word() { return "a"; }
"""
WITH_DATA = """
asm(".text; .globl mixed; .type mixed,@function; mixed: .cfi_startproc; ret; .byte 6, 7, 22, 23; ret; .cfi_endproc");
"""


@pytest.fixture
def indexed(tmp_path):
    if not shutil.which("g++"):
        missing("needs g++")

    def index(source, *flags):
        command = ["g++", "-O2", "-shared", "-fPIC", *flags, "-xc++", "-", "-o", tmp_path / "lib.so"]
        subprocess.run(command, input=source.encode(), check=True)
        part = index_library(tmp_path / "lib.so")
        return part, [shortened(demangled(name)) for name in part.names.tobytes().split(b"\n")]

    return index


def changed(before, after):
    (old, _), (new, names) = before, after
    rows = zip(names, new.digests, new.sizes, strict=True)
    return {name for name, digest, size in rows if size and digest not in old.digests}


@pytest.mark.parametrize("flags", [(), ("-s",), ("-fno-plt",), ("-fcf-protection",)])
def test_moving_all_code_and_data_and_line_numbers_changes_no_function(indexed, flags):
    assert changed(indexed(SOURCE, *flags), indexed(MORE + SOURCE, *flags)) == {"first", "word"}


@pytest.mark.parametrize(
    ("old", "new", "functions"),
    [
        ("2.5f + y", "2.5f - y", {"scaled"}),
        ("2.5f", "2.75f", {"scaled"}),
        ("x < 7", "x <= 7", {"clamped"}),
        ("x < 0", "x < -1", {"checked"}),
        ('"negative: "', '"it is below zero: "', set()),
    ],
)
def test_an_edit_changes_its_own_function_alone(indexed, old, new, functions):
    assert changed(indexed(SOURCE), indexed(SOURCE.replace(old, new))) == functions


def test_blocks_that_only_make_an_error_do_not_count(indexed):
    part, names = indexed(SOURCE)
    sizes = {name: int(size) for name, size in zip(names, part.sizes, strict=True) if size}
    assert (sizes["scaled"], sizes["checked"]) == (1, 2)
    assert sizes["summed"] >= 4


def test_each_block_starts_at_an_instruction_and_calls_go_through_stubs(indexed, tmp_path):
    part, names = indexed(SOURCE)
    listing = subprocess.run(["objdump", "-d", tmp_path / "lib.so"], capture_output=True, text=True).stdout
    instructions = {int(each, 16) for each in re.findall(r"^ +(\w+):\t[^\t\n]+\t", listing, re.MULTILINE)}
    address, offset, _ = part.text
    assert set((part.places + (address - offset)).tolist()) < instructions
    assert {names[callee] for caller, callee in part.calls if names[caller] == "summed"} == {"scaled", "clamped"}


def test_a_function_that_holds_data_gets_no_breakpoint(indexed):
    part, names = indexed(SOURCE + WITH_DATA)
    assert part.sizes[names.index("mixed")] == 0


def test_a_file_that_is_no_library_is_refused(tmp_path):
    (tmp_path / "lib.so").write_text("INPUT(-lc)")
    with pytest.raises(UnavailableError, match=r"lib\.so is no library"):
        index_library(tmp_path / "lib.so")
