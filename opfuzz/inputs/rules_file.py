"""A user's TOML file of intended differences: one `[[rule]]` for each."""

from typing import Any

import msgspec

from fuzzer.findings.intended import Rule
from fuzzer.oracle.kinds import KINDS
from fuzzer.oracle.verdict import SIDES
from fuzzer.targets.settings import written
from fuzzer.targets.target import parse_place
from opfuzz.inputs.parsing import parse_choice, parse_choices, within
from opfuzz.inputs.toml_file import Keys, read_toml, spelled_out
from storage.tables.spec import ULPS
from strategies.case_json import fact_key
from strategies.catalogue import select
from strategies.errors import InputError
from strategies.model.dtypes import ALL_DTYPES

MAX_RULES = 1000
TEXT, TEXTS = (str, "a text in quotes"), (str | list[str], "a text in quotes, or a list of them")
KEYS: Keys = {
    **dict.fromkeys(Rule.__struct_fields__, TEXT),
    **dict.fromkeys(("ops", "family", "facts", "dtypes"), TEXTS),
    "ulps": (int, "a whole number"),
}
SYNONYMS = {"rules": "rule", "op": "ops", "operators": "ops", "dtype": "dtypes", "fact": "facts", "families": "family"}
# A rule is about a difference from the reference. No reference makes these right.
NEVER_INTENDED = ("crash", "hang", "unstable")


def read_rules(path: str) -> list[Rule]:
    return read_toml(path, _rules)


def _rules(document: dict[str, Any]) -> list[Rule]:
    top: Keys = {"rule": (list[dict[str, Any]] | dict[str, Any], "tables, each under a line [[rule]]")}
    if any(key.lower() in KEYS for key in document):
        raise InputError("each rule must stand under a line [[rule]].")
    tables = spelled_out(document, top, SYNONYMS).get("rule", [])
    tables = tables if isinstance(tables, list) else [tables]
    if len(tables) > MAX_RULES:
        raise InputError(f"it has more than {MAX_RULES:,} rules.")
    found = []
    for number, table in enumerate(tables, 1):
        try:
            found.append(_rule(spelled_out(table, KEYS, SYNONYMS)))
        except InputError as error:
            raise InputError(f"rule {number}: {error}") from None
    return found


def _rule(given: dict[str, Any]) -> Rule:
    given = {key: " ".join(value.split()) if isinstance(value, str) else value for key, value in given.items()}
    if "ops" in given or "family" in given:
        given["ops"] = [op.name for op in select(given.get("ops"), given.pop("family", None))]
    if "ulps" in given:
        within(given["ulps"], *ULPS)
        if given.setdefault("kind", "precision").lower() != "precision":
            raise InputError("'ulps' goes with the kind 'precision'.")
    if missing := [key for key in ("ops", "kind", "reason", "source") if not given.get(key)]:
        raise InputError(f"it needs {' and '.join(map(repr, missing))}.")
    given["kind"] = parse_choice(given["kind"], "kind", KINDS)
    if given["kind"] in NEVER_INTENDED:
        raise InputError(f"the kind {given['kind']!r} is never by design. `opfuzz triage` can set one finding aside.")
    given["dtypes"] = parse_choices(given.get("dtypes") or None, "dtype", ALL_DTYPES)
    given["at_fault"] = parse_choice(given.get("at_fault", SIDES[0]), "side", SIDES)
    facts = given.get("facts", [])
    given["facts"] = [
        fact_key(fact.strip()) for fact in (facts.split(",") if isinstance(facts, str) else facts) if fact.strip()
    ]
    for side in given.keys() & SIDES:
        given[side] = _place(given[side])
    return msgspec.convert(given, Rule)


def _place(typed: str) -> str:
    """Without a device, it stands for all."""
    target = parse_place(typed)
    return target.place if ":" in typed else target.framework + written(target.settings)
