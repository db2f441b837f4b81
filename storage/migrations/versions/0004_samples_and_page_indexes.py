"""A campaign's progress over time, and the indexes from which the web pages read without touching the rows."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "samples",
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("cases", sa.BigInteger(), nullable=False),
        sa.Column("findings", sa.Integer(), nullable=False),
        sa.Column("new_findings", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_samples_campaign_id"),
        sa.PrimaryKeyConstraint("campaign_id", "seconds", name="pk_samples"),
    )
    op.create_index("ix_findings_listing", "findings", ["group_id", "status", "rank", "hits", "id"])
    op.create_index("ix_findings_totals", "findings", ["status", "kind", "first_seen"])
    op.create_index("ix_findings_heat", "findings", ["subject", "reference", "op", "dtypes", "status"])
