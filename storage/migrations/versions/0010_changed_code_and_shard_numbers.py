"""Builds get the digests of their code, and shares their gain and head start. PostgreSQL numbers shards by itself."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("builds", sa.Column("code", sa.JSON(), nullable=False, server_default="{}"))
    for name in ("gain", "head_start"):
        op.add_column("shares", sa.Column(name, sa.Double(), nullable=False, server_default="0"))
    if op.get_bind().dialect.name == "postgresql":
        op.execute("CREATE SEQUENCE shard_numbers")
        op.execute("SELECT setval('shard_numbers', max(planned) + 1, false) FROM campaigns")
