"""A stored case says what sort it is, and a trigger holds its symptoms. Modes, and the reasons why cases were not
compared, have keys where they were words.
"""

import contextlib
import json
import re
import zlib
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

from strategies.case_json import fact_key, released_mode, tagged

revision = "0013"
down_revision = "0012"

OTHER_PASS = {"value": "gradient", "gradient": "value"}
REASONS = {
    "both sides raise": "BOTH_REFUSED",
    "the input is invalid on purpose": "REFUSED_AS_INVALID",
    "the case is a failure": "UNCONFIRMED",
    ".* fails on it too": "INHERITED",
    ".* fails alone": "FAILS_ALONE",
    "the program's values part .*": "CUT_SHORT",
    "the subject notices a write .*": "NOTICES_A_WRITE",
    r"the (\w+) cannot make the inputs": "UNPREPARED",
    r"the (\w+) lacks the function": "NO_FUNCTION",
    r"the (\w+) lacks this form or parameter": "NO_CALL",
    r"the (\w+)'s mapping has no such call": "NO_MAPPING",
    r"opfuzz has a fault in the (\w+)'s mapping": "FAULTY_MAPPING",
    r"the (\w+) has no kernel": "NO_KERNEL",
    r"the (\w+) does not mix these dtypes": "MIXED_DTYPES",
    r"the (\w+) has no derivative": "NO_DERIVATIVE",
    r"the (\w+) refuses a number .*": "OUT_OF_RANGE",
    r"the (\w+) takes input that is invalid on purpose": "TAKEN_THOUGH_INVALID",
    r"only the (\w+) raises": "ONLY_ONE_RAISES",
    r"the (\w+) takes no tensor for an integer argument": "ONLY_ONE_RAISES",
    "Paddle makes another call .*": "MISREAD",
}


def upgrade() -> None:
    rewrite("evidence", "json", ["finding_id"], lambda text: json.dumps(finding(json.loads(text))))
    rewrite("rules", "json", ["number"], lambda text: json.dumps(rule(json.loads(text))))
    rewrite("witnesses", "testimony", ["subject", "reference", "op", "build_id"], testimony)
    convert_reasons()


def convert_reasons() -> None:
    key = sa.column("campaign_id", sa.Integer), sa.column("pair", sa.Integer), sa.column("op", sa.Text)
    shares = sa.table("shares", *key, sa.column("uncompared", sa.JSON), sa.column("examples", sa.JSON))
    for row in op.get_bind().execute(sa.select(shares).where(sa.cast(shares.c.uncompared, sa.Text) != "{}")).all():
        counts = Counter[str]()
        for words, cases in row.uncompared.items():
            counts[reason(words)] += cases
        examples = {reason(words): example for words, example in row.examples.items()}
        update = shares.update().filter_by(campaign_id=row.campaign_id, pair=row.pair, op=row.op)
        op.get_bind().execute(update.values(uncompared=counts, examples=examples))


@cache
def reason(words: str) -> str:
    found = ((re.fullmatch(pattern, words), name) for pattern, name in REASONS.items())
    return next((" ".join((name, *match.groups())) for match, name in found if match), "UNSPECIFIED")


def rewrite(name: str, column: str, key: list[str], convert: Callable[[Any], Any]) -> None:
    table, connection = sa.table(name, *map(sa.column, [column, *key])), op.get_bind()
    for row in connection.execute(sa.select(*(table.c[each] for each in key))).mappings().all():
        stored = connection.scalar(sa.select(table.c[column]).filter_by(**row))
        # A damaged one stays so.
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError, zlib.error):
            connection.execute(table.update().filter_by(**row).values({column: convert(stored)}))


def rule(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"facts": list(map(fact_key, fields.get("facts", ())))}


def testimony(packed: bytes) -> bytes:
    fields = msgspec.msgpack.decode(zlib.decompress(packed))
    for witness in fields["witnesses"]:
        convert_trial(witness["trial"])
    return zlib.compress(msgspec.msgpack.encode(fields), 1)


def finding(fields: dict[str, Any]) -> dict[str, Any]:
    for failure in (fields["failure"], *(fields.get("variants") or ())):
        for verdict in (failure["verdict"], *failure["trial"].get("verdicts", ())):
            verdict["ulps"] = failure["trial"]["case"].get("ulps") if verdict.get("basis") == "ulps" else None
        convert_trial(failure["trial"])
    for fact in fields["facts"]:
        if fact["kind"] in ("mode", "tensor_mode") and (mode := released_mode(fact["value"])):
            fact.update(value=mode["key"], about=fact.get("about") or mode["which"])
    convert_trigger(fields["trigger"], fields["failure"]["verdict"])
    return fields


def convert_trial(trial: dict[str, Any]) -> None:
    trial.update({name: tagged(trial[name]) for name in ("case", "alone") if trial.get(name)})


def convert_trigger(trigger: dict[str, Any], verdict: dict[str, Any]) -> None:
    """A clause that is left without a symptom gets the finding's own, once its errors have been read anew."""
    if verdict["ulps"] is not None:
        trigger["clauses"] = [{"facts": [], "dtypes": trigger["dtypes"]}]
    is_backward = "grad" in trigger["clauses"][0]["facts"]
    for clause in trigger["clauses"]:
        clause["facts"] = sorted(map(fact_key, clause["facts"]))
        if verdict["kind"] in OTHER_PASS and ("grad" in clause["facts"]) != is_backward:
            clause["symptom"] = {"fault": OTHER_PASS[verdict["kind"]], "side": verdict.get("side", "subject")}
    for measure in (each["measure"] for conditions in trigger.get("conditions", ()) for each in conditions):
        measure[1] = fact_key(measure[1]) if measure[0] == "fact" else measure[1]
