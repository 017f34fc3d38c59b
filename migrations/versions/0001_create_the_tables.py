"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "blobs",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_blobs"),
    )
    op.create_table(
        "deliveries",
        sa.Column("guid", sa.Text(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("guid", name="pk_deliveries"),
    )
    op.create_index("ix_deliveries_received_at", "deliveries", ["received_at"])

    op.create_table(
        "jobs",
        sa.Column("id", BIG, nullable=False),
        sa.Column("origin", sa.Text(), nullable=True),
        sa.Column("installation_id", BIG, nullable=False),
        sa.Column("repository_id", BIG, nullable=False),
        sa.Column("repository", sa.Text(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("saw_private", sa.Boolean(), nullable=False),
        sa.Column("fork", sa.Boolean(), nullable=False),
        sa.Column("merged", sa.Boolean(), nullable=False),
        sa.Column("number", BIG, nullable=False),
        sa.Column("people", sa.JSON(), nullable=False),
        sa.Column("head_sha", sa.Text(), nullable=False),
        sa.Column("head_ref", sa.Text(), nullable=False),
        sa.Column("base_sha", sa.Text(), nullable=False),
        sa.Column("base_ref", sa.Text(), nullable=False),
        sa.Column("toolchain", sa.Text(), nullable=True),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("only", sa.Text(), nullable=True),
        sa.Column("fresh", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.Column("published", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=True),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sa.UniqueConstraint("origin", name="uq_jobs_origin"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_created_at", "jobs", ["created_at"])
    op.create_index("ix_jobs_head_sha", "jobs", ["head_sha"])
    op.create_index("ix_jobs_installation_id", "jobs", ["installation_id"])
    op.create_index("ix_jobs_repository_id_number", "jobs", ["repository_id", "number"])
    op.create_index("ix_jobs_state", "jobs", ["state"])

    op.create_table(
        "model_versions",
        sa.Column("id", BIG, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("installation_id", BIG, nullable=True),
        sa.Column("base_model", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("scores", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("promoted_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_model_versions"),
        sa.UniqueConstraint("name", name="uq_model_versions_name"),
    )
    op.create_index("ix_model_versions_installation_id", "model_versions", ["installation_id"])

    op.create_table(
        "proofs",
        sa.Column("repository_id", BIG, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("job_id", BIG, nullable=False),
        sa.Column("proofs", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_proofs_job_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("repository_id", "key", "job_id", name="pk_proofs"),
    )
    op.create_index("ix_proofs_job_id", "proofs", ["job_id"])

    op.create_table(
        "reports",
        sa.Column("job_id", BIG, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("after", sa.LargeBinary(), nullable=False),
        sa.Column("errors", sa.JSON(), nullable=False),
        sa.Column("hunks", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_reports_job_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("job_id", "path", name="pk_reports"),
    )
    op.create_table(
        "sources",
        sa.Column("job_id", BIG, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["digest"], ["blobs.digest"], name="fk_sources_digest"),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_sources_job_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("job_id", "path", name="pk_sources"),
    )
    op.create_index("ix_sources_digest", "sources", ["digest"])

    op.create_table(
        "steps",
        sa.Column("id", BIG, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("queue", sa.String(16), nullable=False),
        sa.Column("job_id", BIG, nullable=True),
        sa.Column("installation_id", BIG, nullable=False),
        sa.Column("repository_id", BIG, nullable=False),
        sa.Column("lane", sa.Text(), nullable=True),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("tries", BIG, nullable=False),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=True),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_steps_job_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_steps"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_steps_finished_at", "steps", ["finished_at"])
    op.create_index("ix_steps_job_id", "steps", ["job_id"])
    op.create_index(
        "ix_steps_lane",
        "steps",
        ["lane"],
        unique=True,
        sqlite_where=sa.text("state = 'running'"),
        postgresql_where=sa.text("state = 'running'"),
    )
    op.create_index(
        "ix_steps_repository_id_queue_started_at", "steps", ["repository_id", "queue", "started_at"]
    )
    op.create_index(
        "ix_steps_state_queue_repository_id_id", "steps", ["state", "queue", "repository_id", "id"]
    )

    op.create_table(
        "verdicts",
        sa.Column("id", BIG, nullable=False),
        sa.Column("job_id", BIG, nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("line", BIG, nullable=False),
        sa.Column("declaration", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("detail", sa.JSON(), nullable=False),
        sa.Column("trees", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_verdicts_job_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_verdicts"),
    )
    op.create_index("ix_verdicts_created_at", "verdicts", ["created_at"])
    op.create_index("ix_verdicts_job_id", "verdicts", ["job_id"])
    op.create_index("ix_verdicts_key", "verdicts", ["key"])
    op.create_index("ix_verdicts_status_created_at", "verdicts", ["status", "created_at"])

    op.create_table(
        "attempts",
        sa.Column("id", BIG, nullable=False),
        sa.Column("verdict_id", BIG, nullable=False),
        sa.Column("node", BIG, nullable=False),
        sa.Column("goal", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("policy", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("script", sa.Text(), nullable=False),
        sa.Column("lemmas", sa.JSON(), nullable=False),
        sa.Column("prompt", sa.Text(), nullable=True),
        sa.Column("reply", sa.Text(), nullable=True),
        sa.Column("valid", sa.Boolean(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("footprint", BIG, nullable=False),
        sa.Column("lemma_footprints", sa.JSON(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["verdict_id"], ["verdicts.id"], name="fk_attempts_verdict_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_attempts"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_attempts_valid_id", "attempts", ["valid", "id"])
    op.create_index("ix_attempts_verdict_id", "attempts", ["verdict_id"])
