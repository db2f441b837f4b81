"""The ways in which Paddle lets one call an operator, and its names for each."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, get_args

from strategies.model.case import Case, Form
from strategies.model.dtypes import COMPLEX
from strategies.model.source import Source

WRITING_FORMS: tuple[Form, ...] = ("inplace", "out")


def form_of(name: str) -> Form:
    if name.endswith("_") and not name.endswith("__"):
        return "inplace"
    return "method" if name.startswith("Tensor.") else "function"


@dataclass(frozen=True)
class CallForms:
    name: str
    public: bool = True  # False for a user's own kernel, which has no name in Paddle
    builds: bool = False  # a case builds an object and uses it, so it is more than a traced line can say
    eager_only: bool = False  # no graph or program holds it. That goes for all that `builds` too.
    uses: tuple[str, ...] = ()  # other public names, without `paddle.`, that its cases test on the way
    method: bool | None = None  # by default only a top-level function is a method too
    aliases: tuple[str, ...] = ()  # more names of the same call, without `paddle.`
    out: bool = False  # the function takes `out=`
    no_out_with: str = ""  # an option under which it has no one result to write there
    inplace: bool = False  # as a method `x.name_(...)`
    inplace_function: bool = False  # as a function `paddle.name_(...)`
    inplace_source: str | Source = ""  # an in-place form that is no call
    symbol: str = ""  # the Python operator, as source: "{x} / {y}"
    dunders: tuple[str, ...] = ()  # the methods behind `symbol`
    scalar_in_calls: bool = True  # False where only the Python operator takes a number in place of a tensor
    reshapes: bool = False  # the in-place form may change the shape
    retypes: bool = False  # the in-place form may change the dtype

    @cached_property
    def last_name(self) -> str:
        """The name without its modules."""
        return self.name.rpartition(".")[2]

    @cached_property
    def names(self) -> dict[Form, tuple[str, ...]]:
        """The names of each form, without `paddle.`, the usual one first. Some forms have none."""
        if self.builds:
            return dict.fromkeys(get_args(Form), ()) | {"function": (self.name, *self.aliases)}
        usual = (
            (f"Tensor.{self.last_name}", self.name == self.last_name if self.method is None else self.method),
            (f"Tensor.{self.last_name}_", self.inplace),
            (f"{self.name}_", self.inplace_function),
        )
        every = dict.fromkeys([self.name, *(name for name, exists in usual if exists), *self.aliases])
        names = {form: tuple(name for name in every if form_of(name) == form) for form in get_args(Form)}
        return names | {"out": (self.name,) if self.out else ()}

    @cached_property
    def forms(self) -> tuple[Form, ...]:
        """The plainest comes first."""
        nameless = {"operator": self.symbol, "inplace": self.inplace_source}
        return tuple(form for form, names in self.names.items() if names or nameless.get(form))

    @property
    def fits_a_graph(self) -> bool:
        return not (self.builds or self.eager_only)

    @cached_property
    def apis(self) -> tuple[str, ...]:
        """The public Paddle names that the operator's cases call."""
        if not self.public:
            return ()
        names = [name for names in self.names.values() for name in names] + [f"Tensor.__{d}__" for d in self.dunders]
        return tuple(f"paddle.{name}" for name in dict.fromkeys([*names, *self.uses]))

    def can_spell(self, case: Case, positional: int) -> bool:
        """Whether Paddle has the case's form for its arguments. The operator has so many `positional` parameters."""
        if case.form not in self.forms or (case.grad and case.form in WRITING_FORMS):
            return False
        if case.form == "out" and case.args.get(self.no_out_with):
            return False
        if case.alias and case.alias not in self.names[case.form]:
            return False
        scalars = [tensor for _, tensor in case.tensors if tensor.layout == "scalar"]
        if case.form == "operator":
            return len(scalars) < len(case.tensors) and len(case.args) == positional
        # Where Paddle's functions take a number, they document `int` and `float`, and never as the first argument.
        if scalars and (not self.scalar_in_calls or case.tensors[0][1] is scalars[0] or scalars[0].dtype in COMPLEX):
            return False
        # Writing into overlapping memory has no defined result.
        return case.form != "inplace" or bool(case.operands and case.operands[0].layout not in ("expanded", "scalar"))


IN_PLACE: dict[str, Any] = {"inplace": True, "inplace_function": True}  # for a declaration: both in-place names


@cache
def _aliases() -> dict[str, dict[str, str]]:
    lines = (line.split() for line in files(__package__).joinpath("keywords.txt").read_text().splitlines())
    return {op: {pair.split("=")[0]: pair.split("=")[1] for pair in pairs} for op, *pairs in lines if op != "#"}


def keyword_aliases(op: str) -> dict[str, str]:
    """The other keywords that Paddle takes, such as `dim=` for `axis=`, each with the catalogue's name."""
    return _aliases().get(op, {})
