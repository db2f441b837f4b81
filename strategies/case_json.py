"""A case in an exported JSON file. All sorts have the same keys there, and a file of any release can be read."""

import re
from typing import Annotated, Any

import msgspec

from strategies.model.case import AnyCase, Case

KEYS = (
    *("op", "args", "form", "grad", "broken", "repeat", "alias", "frozen", "order", "seed", "recipe", "modes"),
    *("upstream", "ulps", "steps", "only", "written"),
)
# Up to schema 0010, a mode and its fact were both stored as these words.
RELEASED_MODES = {
    "a tensor in place": "as_tensor",
    "a tensor as a member": "member_as_tensor",
    "this spelling of the call": "as_written",
    "under no_grad": "no_grad",
    "a write to a tensor that the backward pass needs": "keeps_copies",
    "places in memory": "places",
    "an unknown first dimension": "unknown_first",
    "unknown later dimensions": "unknown_later",
    "a saved parameter in place": "weight",
    "inputs that are saved parameters": "weights",
    "values between calls that are no outputs": "hidden",
    "a pass that is switched off": "without_pass",
    "an earlier call with other values": "other_values",
    "an earlier call with other sizes": "other_sizes",
    "an earlier call with another Python argument": "other_argument",
    "the plain graph": "plain_graph",
    "the saving of the model": "reloaded",
    r"output (\d) unused": "unused_output",
    "a call of (.+)": "overload",
}


def as_json(case: Case, ulps: int | None = None) -> dict[str, Any]:
    """`ulps` is the distance that it was allowed, if it was compared bit for bit."""
    fields = msgspec.structs.asdict(case) | {"ulps": ulps}
    fields["steps"] = [msgspec.to_builtins(step) | {"call": as_json(step.call)} for step in case.steps]
    fields["modes"] = [{"key": mode.key, "about": mode.about} | msgspec.to_builtins(mode) for mode in case.modes]
    return {key: fields.get(key) for key in KEYS}


class _Mode(msgspec.Struct):
    key: str


class _Step(msgspec.Struct):
    call: "_Fields"


class _Fields(msgspec.Struct):
    """Those that are read before the sort is known."""

    modes: list[_Mode] = []
    steps: list[_Step] = []
    ulps: Annotated[int, msgspec.Meta(ge=0)] | None = None


def from_json(text: str) -> tuple[Case, int | None]:
    """With its `ulps`."""
    ulps = msgspec.json.decode(text, type=_Fields).ulps
    return msgspec.convert(tagged(msgspec.json.decode(text)), AnyCase), ulps


def tagged(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields as the database holds them."""
    sort = "program" if fields.get("steps") else "big" if fields.get("recipe") else "call"
    steps = [step | {"call": tagged(step["call"])} for step in fields.get("steps") or ()]
    modes = [mode | (released_mode(mode["key"]) or {}) for mode in fields.get("modes", ())]
    return fields | {"sort": sort, "steps": steps, "modes": modes}


def released_mode(words: str) -> dict[str, str] | None:
    found = ((re.fullmatch(pattern, words), key) for pattern, key in RELEASED_MODES.items())
    return next(({"key": key, "which": "".join(match.groups())} for match, key in found if match), None)


def fact_key(released: str) -> str:
    """Today's key of a fact that a rule or a trigger names."""
    mode = released_mode(released)
    return f"mode:{mode['key']} {mode['which']}".rstrip() if mode else released
