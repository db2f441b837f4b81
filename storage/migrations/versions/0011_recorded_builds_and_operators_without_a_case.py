"""Builds and campaigns say whether they move statuses, and a share whether its operator has no case at all."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"
NAMES = ("framework", "device", "settings", "version", "commit")


def upgrade() -> None:
    op.add_column("builds", sa.Column("has_namesake", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("builds", sa.Column("recorded", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("campaigns", sa.Column("records", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("shares", sa.Column("has_no_case", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(
        "UPDATE builds SET has_namesake = EXISTS (SELECT 1 FROM builds other WHERE other.id != builds.id"
        " AND other.framework = builds.framework AND other.device = builds.device"
        " AND other.version = builds.version AND other.settings = builds.settings)"
    )
    # A build that only a recheck, a diff or a check has met may be someone's patch.
    fuzzing = "SELECT id FROM campaigns WHERE diff_reference IS NULL AND max_elements IS NULL"
    for table in ("pairs", "sightings"):
        for side in ("subject", "reference"):
            met = f"SELECT {side}_build_id FROM {table} WHERE campaign_id IN ({fuzzing})"
            op.execute(f"UPDATE builds SET recorded = TRUE WHERE id IN ({met})")
    # Hashes cover more bytes now. Without its old one, the build in use is known again, and is no newer than itself.
    same = " AND ".join(f'other."{name}" = builds."{name}"' for name in NAMES)
    rival = "other.files = '' OR (other.recorded AND other.id > builds.id)"
    op.execute(
        f"UPDATE builds SET files = '' WHERE recorded"
        f" AND NOT EXISTS (SELECT 1 FROM builds other WHERE {same} AND ({rival}))"
    )
