"""`python -m tests.torch_apis` writes what the strategies know of the installed PyTorch's signatures.

An operator gets the API that its mapping calls, and each kindred one that gives the same results on drawn cases.
"""

import json
import subprocess
import sys
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from fuzzer.execution.sandbox import Sandbox
from fuzzer.oracle.tolerance import differing, rounding_tolerance
from fuzzer.targets.compat.single_calls import mapping_of, namesake, spelling_of
from fuzzer.targets.render import render
from fuzzer.targets.target import parse_target
from strategies.catalogue import OPERATORS
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import Filler, Variant
from strategies.model.modes import AS_IN_TORCH, TORCH_NAME, Mode
from strategies.torch_calls import apis
from strategies.torch_calls.binding import bound, calls_in

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "strategies/torch_calls"
APIS = "Each API, then its signatures. A parameter is written name:KINDS=default, with the letters of `apis.py`."
CALLERS = "Each operator, then the APIs of PyTorch that its cases call."
TORCH = parse_target("torch:cpu")
SKETCHES = 80
LAYERS = {"binary_cross_entropy": "bce", "binary_cross_entropy_with_logits": "bcewithlogits", "interpolate": "upsample"}
# Their mappings stand for something that PyTorch does not have, or repeat another operator's.
OTHER_FAMILIES = ("sparse", "optimizer", "schedule", "distribution", "geometric")


def text_of(header, lines):
    return "".join(f"{line}\n" for line in (f"# {header}", "# `python -m tests.torch_apis` writes this file.", *lines))


def installed():
    command = [sys.executable, "-m", "tests.torch_signatures"]
    return json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)


def signatures(described):
    return text_of(APIS, (each["line"] for each in described.values()))


def cases_of(op, count=SKETCHES, seed=1):
    dtypes = [each for each in ("float32", "float32", "int64", "complex64") if each in op.parameters.dtypes]
    sketches = (sketch for sketch, _ in islice(draw_sketches(op, seed), count) if not sketch.broken)
    variants = [Variant(dtype, "ordinary", dtype, op.forms[0]) for dtype in dtypes]
    drawn = (Filler(op, sketch).case(variants[n % len(variants)]) for n, sketch in enumerate(sketches))
    return [replace(case, modes=(AS_IN_TORCH,)) for case in drawn if case.form == op.forms[0]]


def plain_name(name):
    last = name.rpartition(".")[2].rstrip("_")
    return LAYERS.get(last, last).lower().replace("_", "").removesuffix("loss" * name.startswith("torch.nn."))


def claims(op, cases):
    """The APIs that it could have, each with how good its claim is. The least is the best."""
    outermost = Counter()
    for case in cases:
        mapping = mapping_of(op, case)
        calls = [each for each in calls_in(mapping, tuple(name for name, _ in case.inputs)) if bound(each)]
        for call in calls[:1]:
            is_whole = not mapping.steps and mapping.result.count("(") <= 1 + sum(
                each.text.count("(") for each in (*call.positional, *call.named.values())
            )
            outermost[call.api.name, is_whole] += 1
    is_judged_by_position = op.results.invariant or op.results.random
    for (name, is_whole), count in outermost.items():
        is_namesake = plain_name(name) == plain_name(f"torch.{op.name}")
        if is_whole or (is_namesake and not is_judged_by_position) or op.results.answers_in_python:
            yield (
                (0 if is_namesake else 1, not op.name.startswith("compat."), -len(op.parameters.options), -count),
                name,
            )
    if any(namesake(op, case) for case in cases):
        yield (2, True, 0, 0), f"torch.{op.name}"


def kin_of(name, described):
    def root(name):
        target = described[name]["alias_of"] or ""
        target = next(
            (each for each in (target, f"torch.{target}", f"torch.Tensor.{target}") if each in described), name
        )
        function = f"torch.{target.rpartition('.')[2].rstrip('_')}"
        if target.startswith(apis.METHOD) and described.get(function, {}).get("alias_of"):
            return root(function)
        return plain_name(target)

    roots = {root(each) for each in described if plain_name(each) == plain_name(name)}
    kin = [each for each in described if each != name and described[each]["documented"] and root(each) in roots]
    return [each for each in kin if each.endswith("_") >= name.endswith("_") and "__" not in each]


@np.errstate(all="ignore")
def agree(op, one, other):
    """A call in place keeps its tensor's dtype and shape, so only its values count. Random calls get one seed."""
    if "empty" in op.name or len(one.outputs) != len(other.outputs):
        return [each.shape for each in one.outputs] == [each.shape for each in other.outputs]
    return all(
        a.shape == b.shape and not differing(a.values, b.values, 10 * rounding_tolerance(b.values, "float32")).any()
        for a, b in zip(one.outputs, other.outputs, strict=True)
    )


def outcomes(sandbox, op, cases, *modes):
    """By the place of each case that can be spelled so, and on which PyTorch returns."""
    spelled = {
        n: each for n, case in enumerate(cases) if spelling_of(op, each := replace(case, modes=case.modes + modes))
    }
    ran = {n: sandbox.run([render(op, case, TORCH)])[0] for n, case in spelled.items()}
    return {n: outcome for n, outcome in ran.items() if outcome.status == "returned"}


def with_its_kin(sandbox, op, cases, api, described, taken):
    """Empty if PyTorch takes none of the cases."""
    known = apis.callers()  # spelling a case reads this
    known[op.name] = names = (api,)
    if not (usual := outcomes(sandbox, op, cases)):
        return ()
    for other in (each for each in kin_of(api, described) if each not in taken):
        known[op.name] = (*names, other)
        theirs = outcomes(sandbox, op, cases, Mode(TORCH_NAME, which=other))
        if (both := usual.keys() & theirs.keys()) and all(agree(op, usual[n], theirs[n]) for n in both):
            names = known[op.name]

    def oddness(name):
        own = apis.api_named(name)
        is_unlike = own.is_layer or own.last_name != apis.api_named(api).last_name
        return is_unlike, not described[name]["documented"], own.is_method, ("nn." in name) != ("nn." in op.name)

    return sorted(names, key=oddness)


def callers(described, sandbox):
    candidates = [op for op in OPERATORS.values() if not (op.calls.builds or op.family in OTHER_FAMILIES)]
    cases = {op: cases_of(op) for op in candidates if not op.name.startswith("incubate.")}
    wishes = [(claim, op, api) for op in cases for claim, api in claims(op, cases[op])]
    found, taken = {}, set()
    for _, op, api in sorted(wishes, key=lambda wish: wish[0]):
        if (
            op not in found
            and api not in taken
            and (names := with_its_kin(sandbox, op, cases[op], api, described, taken))
        ):
            found[op] = names
            taken.update(names)
    return text_of(CALLERS, (" ".join([op.name, *found[op]]) for op in cases if op in found))


if __name__ == "__main__":
    (FOLDER / "apis.txt").write_text(signatures(described := installed()))
    with closing(Sandbox(TORCH, check_heap=False)) as sandbox:
        sandbox.ready()
        (FOLDER / "callers.txt").write_text(callers(described, sandbox))
