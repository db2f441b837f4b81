"""Footprints, which replace the digests of each operator's Python."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "outlines",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("outline", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_outlines"),
    )
    op.create_table(
        "footprints",
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("pair", sa.Integer(), nullable=False),
        sa.Column("build_id", sa.Integer(), nullable=False),
        sa.Column("outline", sa.Text(), nullable=False),
        sa.Column("op", sa.Text(), nullable=False),
        sa.Column("cases", sa.BigInteger(), nullable=False),
        sa.Column("footprint", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["build_id"], ["builds.id"], name="fk_footprints_build_id"),
        sa.PrimaryKeyConstraint("campaign_id", "pair", "build_id", "outline", "op", name="pk_footprints"),
    )
    op.create_table(
        "changed_code",
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("pair", sa.Integer(), nullable=False),
        sa.Column("outline", sa.Text(), nullable=False),
        sa.Column("changes", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_changed_code_campaign_id"),
        sa.PrimaryKeyConstraint("campaign_id", "pair", "outline", name="pk_changed_code"),
    )
    op.add_column("pairs", sa.Column("unwatched", sa.Text()))
    op.drop_column("builds", "code")
