"""The operators, one family to a module."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from strategies.catalogue import binary, comparison, elementwise, indexing, reductions, scans, scatter, shape, sorting
from strategies.errors import InputError, unknown
from strategies.operator import Operator

OPERATORS: dict[str, Operator] = {
    op.name: op
    for family in (elementwise, binary, comparison, reductions, scans, sorting, shape, indexing, scatter)
    for op in family.OPERATORS
}

_BY_ANY_NAME = {name.lower(): op for op in OPERATORS.values() for name in (op.name, *op.apis)}
_SEE_ALL = "`opfuzz ops` lists them."


def lookup(name: str) -> Operator:
    """The operator with this name or API name."""
    if name in OPERATORS:
        return OPERATORS[name]
    typed = name.strip().lower()
    for spelling in (typed, f"paddle.{typed}", f"paddle.tensor.{typed}"):
        if spelling in _BY_ANY_NAME:
            return _BY_ANY_NAME[spelling]
    raise unknown("operator", name.strip().rpartition(".")[2] if "paddle." in typed else name, OPERATORS, _SEE_ALL)


def select(patterns: str | Iterable[str] | None) -> list[Operator]:
    """The operators that names, API names or shell patterns pick, in catalogue order. Commas separate them too."""
    if patterns is None:
        return list(OPERATORS.values())
    parts = (patterns if isinstance(patterns, str) else ",".join(patterns)).replace(",", " ").split()
    if not parts:
        raise InputError(f"no operator is named. {_SEE_ALL}")
    picked = {op for part in parts for op in _matching(part)}
    return [op for op in OPERATORS.values() if op in picked]


def _matching(pattern: str) -> list[Operator]:
    if not set(pattern) & set("*?["):
        return [lookup(pattern)]
    by_api = pattern.lower().startswith("paddle.")
    names = _BY_ANY_NAME if by_api else OPERATORS
    if matches := [op for name, op in names.items() if fnmatchcase(name, pattern.lower())]:
        return matches
    raise InputError(f"no operator matches {pattern[:100]!r}. {_SEE_ALL}")
