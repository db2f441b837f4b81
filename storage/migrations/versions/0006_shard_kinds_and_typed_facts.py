"""A shard says what kind it is, and a finding's facts have fields where they were keys."""

import contextlib
import json
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

ROWS_AT_ONCE = 1000
PLAIN_KEYS = {
    *("nan", "inf", "large", "tiny", "fraction", "zero", "negative_zero", "negative", "ties", "scalar", "view", "0-d"),
    *("empty", "several", "many", "int32_index", "negative_index", "broadcast", "lower_rank", "reflected", "mixed"),
    *("past_int32", "big", "big_index", "grad", "second_order", "frozen", "upstream"),
}
KIND_OF_VALUE = {
    **dict.fromkeys(("transposed", "sliced", "expanded"), "layout"),
    **dict.fromkeys(("method", "operator", "inplace", "out"), "form"),
}
KIND_OF_PREFIX = {"broken:": "broken", "item:": "subscript", "equation:": "equation", "paddle.": "alias"}
# Until this schema, a parameter's name was all that told its type.
TYPE_OF_NAME = {
    **dict.fromkeys(("axis", "axis0", "axis1", "axis2", "start_axis", "stop_axis", "dim", "dim1", "dim2"), "axis"),
    **{"source": "axis", "destination": "axis", "axes": "axes", "perm": "axes"},
    **dict.fromkeys(("kernel_size", "stride", "padding", "dilation", "output_padding", "scale_factor"), "window"),
    **dict.fromkeys(("output_size", "size", "shape"), "shape"),
    **dict.fromkeys(("offset", "starts", "ends", "start"), "position"),
    **{name: name for name in ("keepdim", "dtype", "data_format")},
}
ARGUMENT = re.compile(r"(\w+)(<0|=.*)?", re.DOTALL)


def upgrade() -> None:
    op.add_column("shards", sa.Column("kind", sa.Text(), nullable=False, server_default="fuzz"))
    op.execute("UPDATE shards SET kind = 'recheck' WHERE cases = 0")
    op.execute("UPDATE shards SET kind = 'check' WHERE op = '(calls)'")

    evidence, connection, done = sa.table("evidence", sa.column("finding_id"), sa.column("json")), op.get_bind(), 0
    in_order = sa.select(evidence).order_by(evidence.c.finding_id).limit(ROWS_AT_ONCE)
    while rows := connection.execute(in_order.where(evidence.c.finding_id > done)).all():
        for done, text in rows:
            with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):  # a damaged one stays so
                finding = json.loads(text)
                finding["facts"] = [fact_of(key) for key in finding["facts"]]
                connection.execute(evidence.update().filter_by(finding_id=done).values(json=json.dumps(finding)))


def fact_of(key: str) -> dict[str, Any]:
    """A key does not say which tensor it is about."""
    if key in PLAIN_KEYS:
        return {"kind": key}
    if key in KIND_OF_VALUE:
        return {"kind": KIND_OF_VALUE[key], "value": key}
    if rank := re.fullmatch(r"rank>=(\d)", key):
        return {"kind": "rank", "value": int(rank[1])}
    for prefix, kind in KIND_OF_PREFIX.items():
        if key.startswith(prefix):
            return {"kind": kind, "value": key.removeprefix(prefix)}
    if (argument := ARGUMENT.fullmatch(key)) is None:
        return {"kind": "mode", "value": key}
    name, rest = argument[1], argument[2] or ""
    fact = {"about": name, "type": TYPE_OF_NAME.get(name)}
    if kind_of_rest := {"": "given", "<0": "below_zero", "=[]": "empty_list"}.get(rest):
        return fact | {"kind": kind_of_rest}
    return fact | {"kind": "equals", "value": {"True": True, "False": False, "0": 0}.get(rest[1:], rest[1:])}
