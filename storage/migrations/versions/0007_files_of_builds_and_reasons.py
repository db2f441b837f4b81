"""Builds get the hash of their files, sightings their environments and a diff's effect, and shares their reasons.
Operators get witnesses, and findings the columns of their explanation, which `derive_all` fills in.
"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

NAMED_BY = ["framework", "device", "version", "commit"]
OLD_KEY = "uq_builds_framework_device_version_commit"


def upgrade() -> None:
    op.add_column("campaigns", sa.Column("diff_reference", sa.Text()))
    for name in ("effect", "subject_environment", "reference_environment"):
        op.add_column("sightings", sa.Column(name, sa.Text(), nullable=False, server_default=""))
    for name in ("uncompared", "examples"):
        op.add_column("shares", sa.Column(name, sa.JSON(), nullable=False, server_default="{}"))
    for name, default in {"family": "", "basis": "", "at_fault": "subject"}.items():
        op.add_column("findings", sa.Column(name, sa.Text(), nullable=False, server_default=default))
    for name in ("ops", "source"):
        op.add_column("findings", sa.Column(name, sa.JSON(), nullable=False, server_default="[]"))

    on_sqlite = op.get_bind().dialect.name == "sqlite"
    if on_sqlite:
        # SQLite changes a constraint by making the table anew. Other tables refer to its rows, so those are put
        # aside, and are back before the transaction ends and the references are checked.
        op.execute("PRAGMA defer_foreign_keys = ON")
        op.execute("CREATE TEMPORARY TABLE old_builds AS SELECT * FROM builds")
        op.execute("DELETE FROM builds")
    with op.batch_alter_table("builds") as builds:
        builds.add_column(sa.Column("files", sa.Text(), nullable=False, server_default=""))
        builds.drop_constraint(OLD_KEY, type_="unique")
        builds.create_unique_constraint(f"{OLD_KEY}_files", [*NAMED_BY, "files"])
    if on_sqlite:
        op.execute('INSERT INTO builds (id, framework, device, version, "commit") SELECT * FROM old_builds')
        op.execute("DROP TABLE old_builds")

    op.create_table(
        "witnesses",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("subject", "reference", "op")),
        sa.Column("build_id", sa.Integer(), sa.ForeignKey("builds.id"), primary_key=True),
        sa.Column("testimony", sa.LargeBinary(), nullable=False),
    )
