"""A stored case says what sort it is, its modes have keys where they were words, and a trigger holds its symptoms."""

import contextlib
import json
import zlib
from collections.abc import Callable
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

from strategies.model.case_json import fact_key, released_mode, tagged

revision = "0013"
down_revision = "0012"

OTHER_PASS = {"value": "gradient", "gradient": "value"}


def upgrade() -> None:
    rewrite("evidence", "json", ["finding_id"], lambda text: json.dumps(finding(json.loads(text))))
    rewrite("rules", "json", ["number"], lambda text: json.dumps(rule(json.loads(text))))
    rewrite("witnesses", "testimony", ["subject", "reference", "op", "build_id"], testimony)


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
