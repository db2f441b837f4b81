"""Builds get the digests of their code, and shares their head start and last yield. PostgreSQL numbers the shards."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("builds", sa.Column("code", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("shares", sa.Column("head_start", sa.Double(), nullable=False, server_default="0"))
    op.add_column("shares", sa.Column("last_spent", sa.Double(), nullable=False, server_default="0"))
    op.add_column("shares", sa.Column("last_groups", sa.Integer(), nullable=False, server_default="0"))
    with op.batch_alter_table("yields") as yields:
        yields.drop_column("seen")  # hashes that only the schedule read
    if op.get_bind().dialect.name == "postgresql":
        op.execute("CREATE SEQUENCE shard_numbers")
        op.execute("SELECT setval('shard_numbers', max(planned) + 1, false) FROM campaigns")
