"""A finding has one cause, and a person can place it in a group."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.drop_table("causes")
    op.add_column("findings", sa.Column("apart", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("findings", sa.Column("joined_by", sa.Integer()))
    op.create_index("ix_findings_cause", "findings", ["cause"])
    op.create_index("ix_findings_joined_by", "findings", ["joined_by"])
