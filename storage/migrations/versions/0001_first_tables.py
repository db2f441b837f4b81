"""Builds, campaigns, shards, counts, findings and their sightings."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "builds",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("framework", sa.Text(), nullable=False),
        sa.Column("device", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("commit", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_builds")),
        sa.UniqueConstraint(
            "framework", "device", "version", "commit", name=op.f("uq_builds_framework_device_version_commit")
        ),
    )
    op.create_table(
        "campaigns",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("reference", sa.Text(), nullable=False),
        sa.Column("operators", sa.JSON(), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("seconds_budget", sa.Double(), nullable=True),
        sa.Column("cases_budget", sa.BigInteger(), nullable=True),
        sa.Column("started", sa.DateTime(), nullable=False),
        sa.Column("ended", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_campaigns")),
    )
    op.create_table(
        "findings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("signature", sa.Text(), nullable=False),
        sa.Column("op", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("reference", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("call", sa.Text(), nullable=False),
        sa.Column("elements", sa.Integer(), nullable=False),
        sa.Column("dtypes", sa.Text(), nullable=False),
        sa.Column("evidence", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("hits", sa.BigInteger(), nullable=False),
        sa.Column("first_campaign_id", sa.Integer(), nullable=False),
        sa.Column("first_seen", sa.DateTime(), nullable=False),
        sa.Column("last_seen", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["first_campaign_id"], ["campaigns.id"], name=op.f("fk_findings_first_campaign_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_findings")),
        sa.UniqueConstraint("signature", name=op.f("uq_findings_signature")),
    )
    op.create_index(op.f("ix_findings_first_campaign_id"), "findings", ["first_campaign_id"], unique=False)
    op.create_index(op.f("ix_findings_first_seen"), "findings", ["first_seen"], unique=False)
    op.create_index(op.f("ix_findings_kind"), "findings", ["kind"], unique=False)
    op.create_index(op.f("ix_findings_op"), "findings", ["op"], unique=False)
    op.create_index(op.f("ix_findings_status"), "findings", ["status"], unique=False)
    op.create_table(
        "operator_counts",
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("op", sa.Text(), nullable=False),
        sa.Column("cases", sa.BigInteger(), nullable=False),
        sa.Column("compared", sa.BigInteger(), nullable=False),
        sa.Column("skipped", sa.BigInteger(), nullable=False),
        sa.Column("unconfirmed", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name=op.f("fk_operator_counts_campaign_id")),
        sa.PrimaryKeyConstraint("campaign_id", "op", name=op.f("pk_operator_counts")),
    )
    op.create_table(
        "shards",
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("subject_build_id", sa.Integer(), nullable=False),
        sa.Column("reference_build_id", sa.Integer(), nullable=False),
        sa.Column("cases", sa.BigInteger(), nullable=False),
        sa.Column("ended", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name=op.f("fk_shards_campaign_id")),
        sa.ForeignKeyConstraint(["reference_build_id"], ["builds.id"], name=op.f("fk_shards_reference_build_id")),
        sa.ForeignKeyConstraint(["subject_build_id"], ["builds.id"], name=op.f("fk_shards_subject_build_id")),
        sa.PrimaryKeyConstraint("campaign_id", "number", name=op.f("pk_shards")),
    )
    op.create_table(
        "support",
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("op", sa.Text(), nullable=False),
        sa.Column("dtypes", sa.Text(), nullable=False),
        sa.Column("returned", sa.BigInteger(), nullable=False),
        sa.Column("refused", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name=op.f("fk_support_campaign_id")),
        sa.PrimaryKeyConstraint("campaign_id", "op", "dtypes", name=op.f("pk_support")),
    )
    op.create_table(
        "sightings",
        sa.Column("finding_id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("subject_build_id", sa.Integer(), nullable=False),
        sa.Column("reference_build_id", sa.Integer(), nullable=False),
        sa.Column("hits", sa.BigInteger(), nullable=False),
        sa.Column("last_seen", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name=op.f("fk_sightings_campaign_id")),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name=op.f("fk_sightings_finding_id")),
        sa.ForeignKeyConstraint(["reference_build_id"], ["builds.id"], name=op.f("fk_sightings_reference_build_id")),
        sa.ForeignKeyConstraint(["subject_build_id"], ["builds.id"], name=op.f("fk_sightings_subject_build_id")),
        sa.PrimaryKeyConstraint(
            "finding_id", "campaign_id", "subject_build_id", "reference_build_id", name=op.f("pk_sightings")
        ),
    )
    op.create_index(op.f("ix_sightings_campaign_id"), "sightings", ["campaign_id"], unique=False)
