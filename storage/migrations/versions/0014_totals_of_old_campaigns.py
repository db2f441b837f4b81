"""Tables for the totals of old campaigns. They start empty: only the end of a campaign folds others."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    def key(name: str, table: str) -> sa.Column[int]:
        return sa.Column(name, sa.Integer(), sa.ForeignKey(f"{table}.id"), primary_key=True, autoincrement=False)

    op.add_column("sightings", sa.Column("folded", sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "campaign_totals",
        key("campaign_id", "campaigns"),
        sa.Column("folded", sa.Boolean(), nullable=False),
        sa.Column("totals", sa.LargeBinary(), nullable=False),
        sa.Column("findings", sa.Text(), nullable=False),
    )
    op.create_table(
        "operator_totals",
        sa.Column("op", sa.Text(), primary_key=True),
        sa.Column("cases", sa.BigInteger(), nullable=False),
        sa.Column("compared", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "build_totals",
        key("subject_build_id", "builds"),
        key("reference_build_id", "builds"),
        sa.Column("findings", sa.Text(), nullable=False),
        sa.Column("operators", sa.LargeBinary(), nullable=False),
    )
    op.create_table("replay_totals", key("build_id", "builds"), sa.Column("findings", sa.Text(), nullable=False))
    op.create_table(
        "distance_totals",
        key("campaign_id", "campaigns"),
        sa.Column("pair", sa.Integer(), primary_key=True),
        sa.Column("results", sa.BigInteger(), nullable=False),
        sa.Column("identical", sa.BigInteger(), nullable=False),
        sa.Column("lines", sa.LargeBinary(), nullable=False),
    )
