"""A finding may wait for its explanation, which a shard of its own gives it."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("findings", sa.Column("explained", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.create_index("ix_findings_explained", "findings", ["explained"])
    op.add_column("pairs", sa.Column("explaining", sa.Double(), nullable=False, server_default="0"))
    op.add_column("shards", sa.Column("finding", sa.Integer()))
