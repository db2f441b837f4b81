"""Valid cases and the reference's support table; findings' ranks and groups; users' intended differences."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("valid", "valid_compared"):
        op.add_column("shares", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
    for name in ("reference_returned", "reference_refused"):
        op.add_column("shares", sa.Column(name, sa.JSON(), nullable=False, server_default="{}"))

    # `storage.findings.evidence.derive_all` fills these in.
    op.add_column("findings", sa.Column("rank", sa.Integer(), nullable=False, server_default="9"))
    op.add_column("findings", sa.Column("cause", sa.Text(), nullable=False, server_default=""))
    op.add_column("findings", sa.Column("group_id", sa.Integer(), nullable=False, server_default="0"))
    op.execute("UPDATE findings SET group_id = id")
    op.create_index("ix_findings_group_id", "findings", ["group_id"])
    op.create_table(
        "causes",
        sa.Column("finding_id", sa.Integer(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name="fk_causes_finding_id"),
        sa.PrimaryKeyConstraint("finding_id", "cause", name="pk_causes"),
    )
    op.create_index("ix_causes_cause", "causes", ["cause"])
    op.create_table(
        "rules",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("json", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_rules"),
    )
