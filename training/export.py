"""Turns stored work into a data set, with nothing of a held-out goal in the training part."""

import hashlib
import json
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session

from model.material import MATERIAL, Material, Stated
from model.prompts import Mode, Prompts
from prover.errors import InputError
from prover.results import Status
from prover.search.proof import Proof
from store import learning, sources, verdicts
from store.learning import Audience
from store.tables import Job, Verdict
from training import pairs
from training.dataset import GOAL, Folder, TrainingGoal


class NoData(InputError):
    """The store holds nothing that the audience may learn from."""


@dataclass(frozen=True)
class _Hole:
    verdict: Verdict
    job: Job
    index: int
    material: Material
    proof: Proof | None
    repaired: bool
    """The stored file has a broken proof in the hole's place, so the goal cannot be rebuilt."""

    @property
    def root(self) -> str:
        """Names a theorem across commits, however its statement is edited."""
        verdict = self.verdict
        name = verdict.key if verdict.declaration == "example" else verdict.declaration
        return f"{self.job.repository_id} {name}"

    def is_held_out(self, share: float) -> bool:
        return int.from_bytes(_digest(self.root)[:4]) < share * 2**32


def export(
    db: Session, audience: Audience, out: Path, *, templates: Prompts, held_out: float
) -> dict[str, Any]:
    """Write the data set in place of any that `out` holds, and return its summary."""
    if out.is_file() or set(out.glob("*")) - Folder(out).parts:
        raise InputError(f"{out} is in the way: it holds something other than a data set.")
    folder = Folder(out.resolve().with_name(f".{out.resolve().name}.unfinished"))
    shutil.rmtree(folder.path, ignore_errors=True)
    folder.path.mkdir(mode=0o700, parents=True)
    try:
        with ExitStack() as stack:
            writer = _Writer(db, folder, templates, stack)
            for hole in _holes(db, audience):
                if hole.is_held_out(held_out):
                    writer.hold_out(hole)
            for hole in _holes(db, audience):
                if not hole.is_held_out(held_out):
                    writer.add_for_training(hole)
        if not writer.counts:
            raise NoData(
                f"The store holds no attempts that a {audience} model may learn from. "
                "Let the bot prove some pull requests, or run `lemmabot train collect PATH`. "
                "Private repositories are exported only with --installation ID."
            )
        counts = {name: writer.counts[name] for name in writer.files}
        whose = {"audience": str(audience), "installation": audience.installation}
        summary = {**whose, **counts, "repositories": sorted(writer.repositories)}
        folder.summary.write_text(json.dumps(summary, indent=2))
        shutil.rmtree(out.resolve(), ignore_errors=True)
        folder.path.rename(out.resolve())
        return summary
    finally:
        shutil.rmtree(folder.path, ignore_errors=True)


def _holes(db: Session, audience: Audience) -> Iterator[_Hole]:
    for verdict, job in learning.trainable_verdicts(db, audience):
        result = verdicts.as_result(verdict)
        if result.data:  # Its steps were not held to avoid a `sorry`.
            continue
        proofs = result.proofs if len(result.proofs) == len(result.material) else []
        for index, material in enumerate(result.material):
            if material:
                proof = proofs[index] if proofs else None
                kept = MATERIAL.validate_python(material)
                yield _Hole(verdict, job, index, kept, proof, result.repaired)


class _Writer:
    """Writes a data set's files. What it has seen is kept on disk, so its memory does not grow."""

    def __init__(self, db: Session, folder: Folder, templates: Prompts, stack: ExitStack) -> None:
        self.counts: Counter[str] = Counter()
        self.repositories: set[str] = set()
        paths = {
            "decompositions": folder.decompositions,
            "completions": folder.completions,
            "goals": folder.pool,
            "held_out": folder.held_out,
        }
        self.files = {k: stack.enter_context(path.open("wb")) for k, path in paths.items()}
        self._db, self._folder, self._templates = db, folder, templates
        self._seen, self._reserved = (stack.enter_context(closing(_Texts())) for _ in range(2))
        self._reserved_file = stack.enter_context(folder.reserved.open("w", encoding="utf-8"))
        self._project = lru_cache(maxsize=100)(self._restore)

    def hold_out(self, hole: _Hole) -> None:
        material = hole.material
        lemmas = [*material.lemmas, *self._helpers(hole)]
        for stated in [material.root, *lemmas]:
            if self._reserved.add(stated.digest):
                print(stated.digest, file=self._reserved_file)
        # One goal for each theorem and each statement, or the gate's test would count copies.
        if not hole.repaired and all(map(self._seen.add, (hole.root, material.root.digest))):
            self._write("held_out", self._goal(hole, material.root))

    def add_for_training(self, hole: _Hole) -> None:
        if hole.material.root.digest in self._reserved:
            return
        self.repositories.add(hole.job.repository)
        goals = [] if hole.repaired else [hole.material.root, *self._helpers(hole)]
        for stated in goals:
            identity = f"{hole.job.repository_id} {stated.digest}"
            if stated.digest not in self._reserved and self._seen.add(identity):
                self._write("goals", self._goal(hole, stated))
        if hole.verdict.status is not Status.PROVED or not hole.proof:
            return
        failures = learning.failures(self._db, hole.verdict.id)
        for pair in pairs.from_proof(self._templates, hole.material, hole.proof, failures):
            line = json.dumps(pair.as_json(), ensure_ascii=False)
            reserved = any(digest in self._reserved for digest in pair.digests)
            if not reserved and self._seen.add(line):
                kind = "decompositions" if pair.mode is Mode.DECOMPOSE else "completions"
                self._write(kind, line.encode())

    def _helpers(self, hole: _Hole) -> list[Stated]:
        return list(pairs.helpers(hole.material, hole.proof).values()) if hole.proof else []

    def _goal(self, hole: _Hole, stated: Stated) -> bytes:
        goal = TrainingGoal(
            project=self._project(hole.job.id, hole.job.repository_id),
            file=hole.verdict.file,
            line=hole.verdict.line,
            hole=hole.index,
            declaration=hole.verdict.declaration,
            stated=stated,
            is_lemma=stated is not hole.material.root,
            context=hole.material.context,
        )
        return GOAL.dump_json(goal)

    def _restore(self, job_id: int, repository_id: int) -> str:
        """Write the job's files, unless another job had the very same."""
        name = f"{repository_id}-{_digest(repr(learning.snapshot(self._db, job_id))).hex()}"
        if not (self._folder.projects / name).exists():
            sources.restore(self._db, job_id, self._folder.projects / name)
        return name

    def _write(self, kind: str, line: bytes) -> None:
        self.files[kind].write(line + b"\n")
        self.counts[kind] += 1


class _Texts:
    """A set in a temporary file."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE texts (digest PRIMARY KEY) WITHOUT ROWID")

    def __contains__(self, text: str) -> bool:
        found = self._db.execute("SELECT 1 FROM texts WHERE digest = ?", [_digest(text)])
        return found.fetchone() is not None

    def add(self, text: str) -> bool:
        """Add `text`, and return whether it was new."""
        added = self._db.execute("INSERT OR IGNORE INTO texts VALUES (?)", [_digest(text)])
        return added.rowcount == 1

    def close(self) -> None:
        self._db.close()


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:12]
