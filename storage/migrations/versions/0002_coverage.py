"""Each operator's share of valid cases, and the reference's half of the support table."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("valid", "valid_compared"):
        op.add_column("shares", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
    for name in ("reference_returned", "reference_refused"):
        op.add_column("shares", sa.Column(name, sa.JSON(), nullable=False, server_default="{}"))
