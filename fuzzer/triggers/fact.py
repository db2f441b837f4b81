"""A fact is one way in which a case departs from a plain one. Its key and its words are both made from its fields."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from msgspec import Struct

from strategies.model import modes
from strategies.model.case import VIEWS
from strategies.model.parameter_types import TypeName
from strategies.model.program import KEEPS_COPIES, ROLES


class Wording(NamedTuple):
    """Each is a template on the fact's fields."""

    phrase: str  # in a trigger
    general: str = ""  # in the cause of a group, without any tensor's name. By default the key.
    key: str = ""  # by default the kind


BROKEN = {
    "axis": "an axis out of range",
    "repetition": "a repeated axis",
    "index": "an index out of bounds",
    "shape": "mismatched shapes",
    "mode": "an unknown mode",
    "length": "a list of the wrong length",
    "window": "a window larger than the input",
    "emptiness": "an axis that is empty in one operand alone",
}
FORMS = {"method": "the method form", "operator": "the Python operator", "inplace": "the in-place form", "out": "out="}
SUBSCRIPT_MEMBERS = {
    "mask": "a mask",
    "tensor": "an index tensor",
    "list": "a list of indices",
    "integer": "an integer index",
    "step": "a slice with a step",
    "backward": "a negative step",
    **{member: f"{member} in the subscript" for member in ("None", "...", "True", "False")},
}
RELATIONS = {
    "view, then base": "a write to a view, then a use of its base",
    "base, then view": "a write to a base, then a use of its view",
    "two views": "a write to a view, then a use of another",
    "written view": "a write to a view",
    "overwritten operand": "a write to what an earlier call took",
    "chain": "a call that takes another's result",
    "given twice": "one tensor given twice",
    "used twice": "a value used twice",
    "unused result": "an unused result",
    "several passes": "several backward passes",
    "no_grad": "a step under no_grad",
    "control flow": "control flow",
}
VALUE_KINDS = {
    "nan": "NaN",
    "inf": "an infinity",
    "large": "a large value",
    "tiny": "a tiny value",
    "fraction": "a fraction",
    "zero": "a 0",
    "negative_zero": "-0.0",
    "negative": "a negative value",
    "ties": "equal values",
}
# By kind. Findings store the kinds and the keys, so each keeps its meaning.
WORDINGS = {
    "broken": Wording("{named}", "{named}", "broken:{value}"),
    # One tensor
    **{kind: Wording(f"{words} in {{about}}", words) for kind, words in VALUE_KINDS.items()},
    "scalar": Wording("a Python number as {about}", "a Python number"),
    "view": Wording("{about} as a view", "a view"),
    "layout": Wording("{value} {about}", key="{value}"),
    "0-d": Wording("0-d {about}", "0-d input"),
    "empty": Wording("empty {about}", "empty input"),
    "rank": Wording("{about} of rank {value} or more", key="rank>={value}"),
    "several": Wording("several elements in {about}"),
    "many": Wording("{value:,} elements or more in {about}", "many elements"),
    "int32_index": Wording("int32 {about}"),
    "negative_index": Wording("a negative value in {about}", "a negative index"),
    "skipped": Wording("the value of {value} in {about}", "an index that is skipped"),
    # Between tensors
    "broadcast": Wording("shapes that differ", "shapes that differ"),
    "lower_rank": Wording("{about} of lower rank than {value}"),
    "reflected": Wording("a Python number on the left", "the number on the left"),
    "mixed": Wording("{about} of another dtype", "mixed dtypes"),
    "mixed_scalar": Wording("{about} of another kind than the tensor", "mixed dtypes", "mixed"),
    # One argument
    "given": Wording("an explicit {about}", key="{about}"),
    "equals": Wording("{about}={value!r}", key="{about}={value}"),
    "below_zero": Wording("negative {about}", key="{about}<0"),
    "empty_list": Wording("{about}=[]", key="{about}=[]"),
    "empty_shape": Wording("a 0 in {about}", "empty input", "empty"),
    "past_int32": Wording("{about} past int32", "an axis past int32"),
    "subscript": Wording("{named}", "{value}", "item:{value}"),
    "equation": Wording("{value}", key="equation:{value}"),
    # The call
    "form": Wording("{named}", "{named}", "{value}"),
    "alias": Wording("the name {value}", key="paddle.{value}"),
    "mode": Wording("{named}", "{named}", "mode:{value} {about}"),
    "tensor_mode": Wording("{named} of {about}", "{named}", "mode:{value}"),
    "big": Wording("about {value:,} elements or more"),
    "big_index": Wording("more elements than an int32 counts"),
    # The backward pass
    "grad": Wording("the backward pass"),
    "second_order": Wording("the second order", "the second order"),
    "third_order": Wording("the third order", "the third order"),
    "frozen": Wording("no gradient for {about}", "an input without gradient"),
    "upstream": Wording("an upstream gradient of either sign"),
    "upstream_view": Wording("an upstream gradient that is {value}", "an upstream gradient that is a view"),
    # A program
    "role": Wording("{named}", "{named}", "role:{value}"),
    "relation": Wording("{named}", "{named}", "relation:{value}"),
    "calls": Wording("{value}", "{value}", "calls:{value}"),
    # No case has these. Each stands for several facts among the essential ones.
    "lost_digits": Wording("lost digits", key="lost digits"),
    "not_finite": Wording("NaN or an infinity", key="NaN or an infinity"),
    "extreme": Wording("extreme values", key="extreme values"),
}
_NAMED_VALUES: dict[str, Mapping[Any, str]] = {
    "broken": BROKEN,
    "form": FORMS,
    "subscript": SUBSCRIPT_MEMBERS,
    "mode": modes.WORDS,
    "tensor_mode": modes.WORDS,
    "role": ROLES,
    "relation": RELATIONS,
}


class Fact(Struct, frozen=True, omit_defaults=True):
    kind: str  # see `WORDINGS`
    about: str = ""  # the tensor or the argument
    value: bool | int | str | None = None
    type: TypeName | None = None  # of that argument's parameter

    def __post_init__(self) -> None:
        if self.kind not in WORDINGS:
            raise ValueError(f"unknown kind of fact {self.kind[:40]!r}")

    @property
    def key(self) -> str:
        """What triggers and rules know it by. It names no tensor, because NaN in x and NaN in y are one bug."""
        template = WORDINGS[self.kind].key
        return template.format(about=self.about, value=self.value).rstrip() if template else self.kind

    @property
    def phrase(self) -> str:
        return self._worded(WORDINGS[self.kind].phrase)

    @property
    def in_general(self) -> str:
        return self._worded(WORDINGS[self.kind].general) or self.key

    def _worded(self, template: str) -> str:
        named = _NAMED_VALUES.get(self.kind, {}).get(str(self.value), "").format(which=self.about)
        return template.format(about=self.about, value=self.value, named=named)


Facts = dict[str, Fact]  # by key

NEEDED_TENSOR = Fact("mode", value=KEEPS_COPIES.key).key
ACROSS_VIEWS = ("relation:view, then base", "relation:base, then view", "relation:two views")
# Beside any of these keys, a fact says nothing more.
_IMPLIED_BY = {
    "large": ("inf",),
    "fraction": ("tiny",),
    "zero": ("negative_zero",),
    "several": ("many", "empty", "expanded", "ties", "broadcast"),
    "broadcast": ("lower_rank", "0-d"),
    "lower_rank": ("0-d",),
    "scalar": ("reflected",),
    "operator": ("reflected",),
    "view": VIEWS,
    "ties": ("expanded", "many"),
    "rank>=2": ("rank>=3", "transposed"),
    **{f"rank>={rank}": (f"rank>={rank + 1}",) for rank in range(3, 6)},
    "relation:used twice": ("relation:given twice",),
    "relation:written view": ACROSS_VIEWS,
    "role:view": (*ACROSS_VIEWS, "relation:written view"),
    "role:write": (*ACROSS_VIEWS, "relation:written view", "relation:overwritten operand", NEEDED_TENSOR),
    "relation:overwritten operand": (NEEDED_TENSOR,),
    "role:backward": ("relation:several passes", "role:derivative", NEEDED_TENSOR),
}


def by_key(found: Iterable[Fact]) -> Facts:
    return {fact.key: fact for fact in found}


def worth_saying(found: Facts) -> Facts:
    detailed = {fact.about for fact in found.values() if fact.kind in ("below_zero", "empty_list")}
    return {
        key: fact
        for key, fact in found.items()
        if found.keys().isdisjoint(_IMPLIED_BY.get(key, ())) and not (fact.kind == "given" and fact.about in detailed)
    }


def has_several_dtypes(found: Facts) -> bool:
    """With a second dtype in play, the first operand's says little about a failure."""
    return "mixed" in found or any(fact.type == "dtype" for fact in found.values())
