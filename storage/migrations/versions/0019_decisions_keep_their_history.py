"""A decision has an author, and one that is undone stays in the history."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("decisions", sa.Column("who", sa.Text(), nullable=False, server_default=""))
    op.add_column("decisions", sa.Column("spared", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("changes", sa.Column("who", sa.Text(), nullable=False, server_default=""))
    op.add_column("changes", sa.Column("action", sa.Text(), nullable=False, server_default=""))
    op.add_column("changes", sa.Column("void", sa.Boolean(), nullable=False, server_default=sa.false()))
