"""Plausible rows."""

import uuid
from pathlib import Path

from prover.results import Edit, FileReport, Result, Status
from prover.search.attempt import Attempt, Stage
from prover.search.proof import Helper, Lemma, Proof
from store import jobs
from store.tables import StoredAttempt

PROOF = Proof("simp [nil]", (Helper(Lemma("nil", ": [1] ++ [] = [1]"), "rfl"),))


def add_job(db, **columns):
    usual = {
        "origin": uuid.uuid4().hex,
        "installation_id": 1,
        "repository_id": 10,
        "repository": "acme/specs",
        "private": False,
        "fork": False,
        "number": 7,
        "head_sha": "a" * 40,
        "head_ref": "specs",
        "base_sha": "b" * 40,
        "base_ref": "main",
    }
    return jobs.add(db, **usual | columns)


def stored_attempts(db, verdict_id):
    return db.query(StoredAttempt).filter_by(verdict_id=verdict_id).order_by(StoredAttempt.id).all()


def attempt(**fields):
    usual = {
        "node": 0,
        "goal": ": True",
        "stage": Stage.COMPLETE,
        "policy": "builtin",
        "version": None,
        "script": "trivial",
        "lemmas": (PROOF.helpers[0].lemma,),
        "prompt": None,
        "reply": None,
        "valid": True,
        "error": None,
        "footprint": 3,
        "lemma_footprints": (2,),
        "score": 0.5,
        "seconds": 0.01,
    }
    return Attempt(**usual | fields)


def report(path="A.lean", text="theorem t : True := sorry\r\n", **fields):
    usual = {
        "file": Path(path),
        "line": 1,
        "end_line": 1,
        "hole_lines": [1],
        "declaration": "t",
        "key": "k",
        "status": Status.PROVED,
        "proofs": [PROOF],
        "edits": [Edit(20, 25, "trivial")],
    }
    after = text.replace("sorry", "trivial")
    return FileReport(path=Path(path), before=text, after=after, results=[Result(**usual | fields)])
