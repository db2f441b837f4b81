"""A campaign's options become its spec. What a label or a note told gets a column: whether a campaign is local, a
shard's chunk, and whether a rule set a status.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

OPTIONS = (
    *("seed", "seconds_budget", "cases_budget", "diff_reference", "max_elements", "big_bytes"),
    *("focus", "ulps", "jobs", "recheck", "records"),
)


def upgrade() -> None:
    op.add_column("shards", sa.Column("chunk", sa.Integer()))
    own_seed = "SELECT seed FROM campaigns WHERE id = shards.campaign_id"
    op.execute(f"UPDATE shards SET chunk = seed, seed = ({own_seed}) WHERE kind = 'check'")

    op.add_column("changes", sa.Column("by_a_rule", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(
        "UPDATE changes SET by_a_rule = TRUE WHERE decision_id IS NULL"
        " AND (substr(note, 1, 11) = 'By a rule: ' OR note = 'No rule matches it any more.')"
    )

    op.add_column("campaigns", sa.Column("is_local", sa.Boolean(), nullable=False, server_default=sa.false()))
    local = "SELECT campaign_id FROM pairs WHERE substr(queue, 1, 6) = 'local.'"
    op.execute(f"UPDATE campaigns SET is_local = TRUE WHERE id IN ({local})")

    op.add_column("campaigns", sa.Column("spec", sa.JSON(), nullable=False, server_default="{}"))
    connection = op.get_bind()
    campaigns = sa.Table("campaigns", sa.MetaData(), autoload_with=connection)
    traces = set(connection.scalars(sa.text("SELECT DISTINCT campaign_id FROM chunks WHERE file = '(recorded)'")))
    for row in connection.execute(sa.select(*campaigns.c["id", *OPTIONS])).all():
        connection.execute(campaigns.update().filter_by(id=row.id).values(spec=_spec(row, row.id in traces)))
    for name in OPTIONS:
        op.drop_column("campaigns", name)


def _spec(row: Any, is_a_trace: bool) -> dict[str, Any]:
    spec = {"jobs": row.jobs, "records": row.records, "seed": row.seed}
    if row.max_elements is not None:
        return spec | {"kind": "trace" if is_a_trace else "check", "max_elements": row.max_elements, "ulps": row.ulps}
    spec |= {"time": row.seconds_budget, "cases": row.cases_budget}
    if row.big_bytes:
        return spec | {"kind": "big", "big": row.big_bytes, "recheck": row.recheck}
    spec |= {"only": row.focus, "ulps": row.ulps}
    if row.diff_reference:
        return spec | {"kind": "diff", "reference": row.diff_reference}
    return spec | {"kind": "fuzz", "recheck": row.recheck}
