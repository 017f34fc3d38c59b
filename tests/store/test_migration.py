"""A database at revision 0001 opens whole."""

from dataclasses import replace
from datetime import datetime
from importlib.resources import files

import sqlalchemy as sa
from alembic import command, config

from prover.results import Edit
from store import jobs, stats, verdicts
from store.database import Store
from store.published import Published
from tests.store.rows import add_job, attempt, report, stored_attempts

THEN = datetime(2026, 1, 1)
PROOFS = [{"script": "trivial", "helpers": [], "rests_on": []}]
DETAIL = {
    "end_line": 1,
    "hole_lines": [1],
    "counterexample": None,
    "observed": {},
    "disproof": None,
    "failing_clause": None,
    "open_goals": [],
    "repaired": False,
    "held": False,
    "axioms": [],
    "replayed": False,
    "remarks": [],
    "material": [],
    "proofs": PROOFS,
    "edits": [{"start": 20, "end": 25, "replacement": "trivial"}],
}
VERDICT = {"job_id": 1, "file": "A.lean", "line": 1, "key": "k", "seconds": 1.0, "detail": DETAIL}
VERDICT |= {"trees": [{"id": 0}], "created_at": THEN}
REPORT = {"job_id": 1, "after": b"after", "hunks": [[1, 2]]}
# Every key that the first release wrote.
PUBLISHED = {
    "earlier": ["j"],
    "asked": True,
    "on_own_commit": True,
    "blobs": {"A.lean": "b"},
    "keys": ["k"],
    "commit": "c",
    "closed": True,
}
ROWS = {
    "jobs": [
        {
            "origin": "o",
            "installation_id": 1,
            "repository_id": 10,
            "repository": "acme/a",
            **dict.fromkeys(("private", "saw_private", "fork", "merged", "fresh"), False),
            **dict.fromkeys(("head_sha", "head_ref", "base_sha", "base_ref"), "a"),
            "number": 7,
            "people": ["alice"],
            "settings": {"budget": 60},
            "state": "done",
            "notes": ["A note."],
            "published": PUBLISHED,
            "created_at": THEN,
        }
    ],
    "blobs": [{"digest": "d", "content": b"theorem t : True := sorry"}],
    "sources": [{"job_id": 1, "path": path, "digest": "d"} for path in ("A.lean", "B.lean")],
    "reports": [
        REPORT | {"path": "A.lean", "errors": []},
        REPORT | {"path": "B.lean", "errors": ["B.lean:1: no"]},
    ],
    "verdicts": [
        VERDICT | {"declaration": name, "status": status, "reason": reason}
        for name, status, reason in [
            ("t", "proved", None),
            ("price", "skipped", "The hole at line 1 is data, not a proof."),
            ("late", "skipped", "There was no time to try it."),
        ]
    ],
    "attempts": [
        {
            "verdict_id": 1,
            "node": 0,
            "goal": "g",
            "stage": "complete",
            "policy": "builtin",
            "script": "trivial",
            "lemmas": [],
            "valid": True,
            "footprint": 1,
            "score": 1.0,
            "lemma_footprints": [],
            "seconds": 0.1,
            "created_at": THEN,
        }
    ],
    "proofs": [{"repository_id": 10, "key": "k", "job_id": 1, "proofs": PROOFS}],
}


def test_rows_of_the_first_revision_keep_their_values_and_are_accounted_for(database_url):
    store, first = Store(database_url), sa.MetaData()
    with store.write() as db:
        alembic = config.Config(attributes={"connection": db.connection()})
        alembic.set_main_option("script_location", str(files("migrations")))
        command.upgrade(alembic, "0001")
        first.reflect(db.connection())
        for name, rows in ROWS.items():
            db.execute(first.tables[name].insert(), rows)

    def dump():
        with store.read() as db:
            tables = (first.tables[name] for name in ROWS)
            return [db.execute(t.select().order_by(*t.primary_key)).all() for t in tables]

    before = dump()
    store.migrate()
    assert dump() == before
    with store.write() as db:
        (a, b), _ = verdicts.load(db, 1)
        assert a.results[0].edits == [Edit(20, 25, "trivial")]
        assert [gap.declaration or gap.cause for gap in a.gaps + b.gaps] == ["late", "B.lean:1: no"]
        tally = "1 file not examined, 1 not examined, 1 proved, 1 skipped"
        assert stats.tallies(db, [1])[1].text == tally
        assert (jobs.get(db, 1).built, jobs.get(db, 1).merge_group) == ([], False)
        assert verdicts.recall(db, 10, "k")[0].script == "trivial"
        job = jobs.latest(db, 10, "c")
        assert job.published == Published(**PUBLISHED | {"earlier": ("j",), "keys": ("k",)})
        job.published = replace(job.published, conclusion="success")
        verdicts.save(db, add_job(db), report(attempts=[attempt(move="close")]))
        assert [stored_attempts(db, id)[0].move for id in (1, 4)] == ["", "close"]
    with store.read() as db:
        column = sa.select(first.tables["jobs"].c.published).order_by("id")
        assert db.scalars(column).all() == [PUBLISHED | {"conclusion": "success"}, {}]
        assert jobs.get(db, 2).published == Published()
    store.close()
