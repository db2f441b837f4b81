"""Builds get their settings, and campaigns their focus and their allowed distance. Distances get a table."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

NAMED_BY = ["framework", "device", "version", "commit", "files"]
OLD_KEY = "uq_builds_framework_device_version_commit_files"
COUNTS = ("results", "identical", "subject_nearer", "reference_nearer")


def upgrade() -> None:
    op.add_column("campaigns", sa.Column("focus", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("campaigns", sa.Column("ulps", sa.BigInteger()))

    on_sqlite = op.get_bind().dialect.name == "sqlite"
    if on_sqlite:  # as in migration 0007
        op.execute("PRAGMA defer_foreign_keys = ON")
        op.execute("CREATE TEMPORARY TABLE old_builds AS SELECT * FROM builds")
        op.execute("DELETE FROM builds")
    with op.batch_alter_table("builds") as builds:
        builds.add_column(sa.Column("settings", sa.Text(), nullable=False, server_default=""))
        builds.drop_constraint(OLD_KEY, type_="unique")
        builds.create_unique_constraint(f"{OLD_KEY}_settings", [*NAMED_BY, "settings"])
    if on_sqlite:
        columns = 'id, framework, device, version, "commit", files'
        op.execute(f"INSERT INTO builds ({columns}) SELECT {columns} FROM old_builds")
        op.execute("DROP TABLE old_builds")

    op.create_table(
        "distances",
        sa.Column("campaign_id", sa.Integer(), sa.ForeignKey("campaigns.id"), primary_key=True),
        sa.Column("pair", sa.Integer(), primary_key=True),
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("op", "dtype")),
        sa.Column("backward", sa.Boolean(), primary_key=True),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in COUNTS),
        sa.Column("worst", sa.Double(), nullable=False),
    )
