"""On the real Paddle."""

import shutil
import subprocess

import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

from fuzzer.execution.starting import start_pair
from fuzzer.findings.cause import cause_of
from fuzzer.footprints.breakpoints import NO_BLOCKS
from fuzzer.footprints.index.names import bare
from fuzzer.footprints.lookout import Lookout
from fuzzer.sites.source_files import debugged_line
from fuzzer.targets.render import render
from fuzzer.targets.target import parse_pair
from strategies.catalogue import lookup
from tests.cases import backward, case, index, t
from tests.conftest import missing
from tests.engine import finding_in

F = "nn.functional."
RANK_5 = {"x": t(np.arange(1, 9).reshape(1, 1, 2, 2, 2)), "axis": (3, 2)}


@pytest.fixture(scope="module")
def pair(watched):
    with start_pair(*parse_pair("paddle:cpu", None)) as pair:
        yield pair


@pytest.mark.parametrize(
    ("call", "symbol", "file"),
    [
        (backward(case("kthvalue", x=t(1), k=1)), "phi::KthvalueGradKernel", "kernels/kthvalue_grad_kernel.h"),
        (case(F + "hardshrink", x=t([0.5])), "phi::HardShrinkKernel", "kernels/activation_kernel.h"),
        (case("argwhere", x=t(1)), "phi::NonZeroInferMeta", "infermeta/unary.h"),
        (case("hypot", x=t([1e30]), y=t([1])), "hypot", "python/paddle/tensor/math.py"),
    ],
    ids=lambda value: getattr(value, "op", ""),
)
def test_the_site_comes_first_with_its_file(pair, call, symbol, file):
    site = finding_in(pair, call).locations[0]
    assert (site.kind, site.symbol) == ("site", symbol)
    assert site.file.endswith(file)


def test_a_shared_helper_joins_two_kernels(pair):
    one, other = (cause_of(finding_in(pair, backward(case(name, **RANK_5)))) for name in ("max", "amax"))
    assert one.place == other.place == "phi::funcs::ReduceGradFunctor"


def test_where_no_branch_decides_it_is_the_kernel_that_is_wrong_alone(pair):
    found = finding_in(pair, case("frac", x=t([2**53 + 1], "int64")))
    assert found.sites[0].symbol == "phi::TruncKernel"
    assert "trunc(x)" in found.single_call
    assert [each.name for each in found.locations if each.kind == "kernel"] == ["trunc"]


def test_a_crash_inside_another_operator_has_that_ones_cause(pair):
    one, other = (
        finding_in(pair, backward(case(name, x=(t([1]), t([2]))), frozen=("x0",)))
        for name in ("meshgrid", "cartesian_prod")
    )
    assert cause_of(one) == cause_of(other)


def test_a_shards_breakpoints_are_as_they_were(pair):
    sandbox, call = pair.sandboxes["subject"], case("gather", x=t([1]), index=index([0]))
    (lookout := Lookout.of(sandbox)).can_watch(sandbox)

    def native_hits(call):
        sandbox.run([render(lookup(call.op), call, sandbox.target)], lookout.conditions(python=False))
        return lookout.breakpoints.hits().get(0, NO_BLOCKS)

    lookout.breakpoints.set_all_but(NO_BLOCKS)
    first = native_hits(call)
    wrong = case(F + "hardshrink", x=t([0.5]))
    assert finding_in(pair, wrong).sites
    assert not np.intersect1d(native_hits(call), first).size
    entered = lookout.code.outline.functions_of(native_hits(wrong)).tolist()
    assert "hard_shrink" in {owner.name for each in entered if (owner := lookout.code.outline.owners.get(each))}


@pytest.mark.parametrize(
    ("name", "in_the_source"),
    [
        ("void phi::Reduce<phi::CPUContext, float, phi::Max<float> >(phi::CPUContext const&)", "phi::Reduce"),
        ("float* phi::(anonymous namespace)::Pool<float>::operator()(int) const", "phi::Pool"),
        ("abs_ad_func[abi:cxx11](paddle::Tensor const&)", "abs_ad_func"),
    ],
)
def test_a_bare_name(name, in_the_source):
    assert bare(name) == in_the_source


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "found"), [(["-g"], ("paddle/phi/twice.cc", 2)), ([], None)])
def test_debug_information_gives_the_line(tmp_path, flags, found):
    if not shutil.which("g++"):
        missing("needs g++")
    (source := tmp_path / "paddle/phi/twice.cc").parent.mkdir(parents=True)
    source.write_text('\nextern "C" int twice(int x) { return 2 * x; }\n')
    subprocess.run(["g++", "-shared", "-fPIC", *flags, source, "-o", library := tmp_path / "lib.so"], check=True)
    with library.open("rb") as file:
        [symbol] = ELFFile(file).get_section_by_name(".dynsym").get_symbol_by_name("twice")
    assert debugged_line(library, symbol["st_value"], r"paddle/phi/[\w/.]+") == found
