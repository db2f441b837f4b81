"""What each operator still yields, and campaigns on big tensors."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "yields",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("reference", sa.Text(), nullable=False),
        sa.Column("op", sa.Text(), nullable=False),
        sa.Column("gain", sa.Double(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("seen", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("subject", "reference", "op", name="pk_yields"),
    )
    op.add_column("shares", sa.Column("spent", sa.Double(), nullable=False, server_default="0"))
    op.add_column("campaigns", sa.Column("big_bytes", sa.BigInteger(), nullable=True))
    if op.get_bind().dialect.name == "postgresql":  # SQLite's integers have 64 bits already
        op.alter_column("findings", "elements", type_=sa.BigInteger())
