from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from prover.results import Status
from settings.base import SettingsError
from store import jobs, sources, verdicts
from store.database import Store
from store.tables import Job
from tests.store.rows import PROOF, add_job, attempt, report, stored_attempts


def test_the_migration_makes_the_tables_that_the_code_declares(any_store):
    any_store.migrate()
    with any_store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Job.metadata) == []


def test_a_report_comes_back_as_it_was_saved(any_store):
    saved = report(attempts=[attempt(), attempt(valid=False, error="a\0b")], trees=[{"id": 0}])
    with any_store.write() as db:
        job = add_job(db)
        verdicts.save(db, job, saved, [range(1, 4)])
    with any_store.read() as db:
        (loaded,), hunks = verdicts.load(db, job.id)
        (verdict,) = verdicts.of_job(db, job.id)
        assert [a.error for a in stored_attempts(db, verdict.id)] == [None, "a\ufffdb"]
        assert verdict.trees == [{"id": 0}]
    assert loaded == replace(saved, results=[replace(saved.results[0], attempts=[], trees=[])])
    assert hunks == {"A.lean": [range(1, 4)]}


def test_only_checked_proofs_are_recalled_and_only_in_their_repository(any_store):
    with any_store.write() as db:
        job = add_job(db)
        verdicts.save(db, job, report("A.lean", key="proved"))
        verdicts.save(db, job, report("B.lean", key="partial", status=Status.OPEN))
        assert verdicts.recall(db, job.repository_id, "proved") == [PROOF]
        assert verdicts.recall(db, job.repository_id, "partial") is None
        assert verdicts.recall(db, job.repository_id + 1, "proved") is None


def test_jobs_that_share_sources_store_them_at_once_and_restore_them(any_store, tmp_path):
    files = {"lakefile.toml": b"name = 'a'", "A/B.lean": b"\xef\xbb\xbfdef b := 1\r\n"}

    def save(_):
        with any_store.write() as db:
            job = add_job(db)
            sources.save(db, job.id, files)
        return job.id

    with ThreadPoolExecutor(3) as pool, any_store.read() as db:
        sources.restore(db, max(pool.map(save, range(3))), tmp_path / "out")
    assert {name: (tmp_path / "out" / name).read_bytes() for name in files} == files


def test_merging_a_fork_vouches_only_for_the_commit_that_was_merged(store):
    with store.write() as db:
        for head in "ab":
            add_job(db, fork=True, head_sha=head)
        jobs.mark_merged(db, 10, 7, "b")
        assert [job.merged for job in jobs.of_pull(db, 10, 7)] == [False, True]


@pytest.mark.parametrize("url", ["mysql://u:hunter2@h/d", "hunter2", "sqlite://"])
def test_a_wrong_url_is_named_but_not_repeated(url):
    with pytest.raises(SettingsError, match="LEMMABOT_DATABASE_URL") as error:
        Store(url)
    assert "hunter2" not in str(error.value)
