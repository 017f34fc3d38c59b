"""The step that proves a job's files, or its share of them."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy.orm import Session

from bot.config import RepoSettings
from bot.context import Context
from bot.outcome import Outcome
from prover import files
from prover.errors import InstallError
from prover.lean import lake, toolchain
from prover.lean.process import Limits
from prover.lean.sandbox import bubblewrap
from prover.run import may_have_holes
from store import jobs, sources, steps, verdicts
from store.tables import Job, Queue
from worker import disk, limits, options, spreading, stopping
from worker.access import JobAccess
from worker.broker import Broker
from worker.lease import Lease
from worker.memory import Memory
from worker.pipeline import Pipeline
from worker.progress import Progress
from worker.scope import Scope
from workspace import checkout
from workspace.checkout import Tree
from workspace.errors import Refused
from workspace.prepare import Pull, Workspace
from workspace.remotes import Remotes

_OUTPUT_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Findings:
    outcome: Outcome = field(default_factory=lambda: Outcome(files=[]))
    context: dict[str, bytes] = field(default_factory=dict)
    """The files that it takes to state the goals again."""
    toolchain: str | None = None
    saw_private: bool = False


def prove(ctx: Context, lease: Lease) -> None:
    job = lease.job()
    lease.commit(lambda db: jobs.start(db, job.id))

    def check() -> None:
        stopping.check()
        disk.check(ctx.settings)

    try:
        with Progress(ctx, job, lease) as progress:
            findings = lease.run(_examine(ctx, job, lease, progress), check=check)
    except Refused as error:
        reason = str(error)
        lease.finish(lambda db: jobs.fail(db, job.id, reason), error=reason)
    else:
        lease.finish(lambda db: _save(db, job.id, findings))


async def _examine(ctx: Context, job: Job, lease: Lease, progress: Progress) -> Findings:
    pull = Pull(
        url=ctx.github.clone_url(job.repository),
        number=job.number,
        head=job.head_sha,
        base_ref=job.base_ref,
        private=job.private,
    )
    access = JobAccess(ctx.github, job)
    async with _workspace(ctx, access, name=str(lease.step.lease)) as workspace:
        fetched = await workspace.fetch(pull)
        if not fetched.changes and not job.only:
            return Findings()
        tree = await workspace.check_out(fetched, job.head_sha, "head")
        scope = Scope(
            root=tree.root,
            changes=fetched.changes,
            settings=RepoSettings.model_validate(job.settings),
            submodules=frozenset(tree.submodules),
        )
        limits.enforce(scope, ctx.settings)
        named = _mentioning(job.only, scope) if job.only else []
        if not (wanted := [*scope.changed, *named]):
            return Findings()
        versions = await _install_lean(wanted)
        projects = {root for file in wanted if (root := lake.root_of(file, within=tree.root))}
        sandbox = await workspace.furnish(fetched, tree, projects)
        async with Pipeline.open(scope, also=named, sandbox=sandbox) as pipeline:
            mine = _my_share(ctx, job, lease, pipeline, named)
            memory = Memory(lease, job)
            async with options.for_job(ctx, job, scope, memory) as chosen:
                outcome, _ = await pipeline.run(mine, progress.counting(chosen), progress.hear)
            context = _context(tree, pipeline, outcome)
        disk.check(ctx.settings)
    outcome = replace(outcome, files=[memory.restore(report) for report in outcome.files])
    return Findings(outcome, context, ", ".join(versions), access.saw_private)


@asynccontextmanager
async def _workspace(ctx: Context, access: JobAccess, *, name: str) -> AsyncIterator[Workspace]:
    settings = ctx.settings
    async with disk.checkouts(settings).borrow(name) as folder:
        # The prover's scratch folders go here too, so that they go with it.
        tempfile.tempdir = str(folder)
        try:
            yield Workspace(
                folder=folder,
                cache=disk.caches(settings),
                scope=disk.scope(access.job),
                remotes=Remotes(
                    home=settings.github_url,
                    hosts=settings.hosts,
                    access=access,
                    seconds=settings.max_fetch_seconds,
                ),
                bwrap=await bubblewrap(),
                limits=Limits(
                    memory=settings.max_memory_bytes,
                    seconds=settings.max_build_seconds,
                    output=_OUTPUT_BYTES,
                ),
                max_bytes=settings.max_checkout_bytes,
                mathlib_url=settings.mathlib_url,
            )
        finally:
            tempfile.tempdir = None


async def _install_lean(wanted: list[Path]) -> list[str]:
    """Here a failed download is tried again, where the prover would only report it."""
    names = sorted({toolchain.pinned(file.parent) for file in wanted})
    try:
        for name in names:
            toolchain.require_official(name)
    except InstallError as error:
        raise Refused(str(error)) from None
    return [(await toolchain.obtain(name)).version for name in names]


def _mentioning(name: str, scope: Scope) -> list[Path]:
    """The files that could declare `name`."""
    word = name.rpartition(".")[2].encode()
    return [file for file in scope.covered(files.below(scope.root)) if word in file.read_bytes()]


def _my_share(
    ctx: Context, job: Job, lease: Lease, pipeline: Pipeline, named: list[Path]
) -> list[Path]:
    """The files for this step. A job's first step hands those that are too many to new ones."""
    scope = pipeline.scope
    if given := lease.step.payload.get("files"):
        return [scope.root / name for name in given]
    affected = sorted({*pipeline.affected(), *named})
    holed = [file for file in affected if may_have_holes(file.read_text(errors="replace"))]
    size = ctx.settings.files_per_step
    _, *others = spreading.divide(holed, pipeline.modules.upstream, size=size)
    mine = sorted(set(affected).difference(*others))

    def hand_over(db: Session) -> None:
        steps.set_payload(db, lease.step, {"files": [scope.name(file) for file in mine]})
        for part in others:
            steps.add_for(db, job, "prove", Queue.SEARCH, files=[scope.name(f) for f in part])

    if others:
        lease.commit(hand_over)
        Broker(ctx.settings).wake(Queue.SEARCH)
    return mine


def _context(tree: Tree, pipeline: Pipeline, outcome: Outcome) -> dict[str, bytes]:
    searched = [tree.root / report.path for report in outcome.files if report.results]
    needed = {file for source in searched for file in pipeline.modules.upstream(source)}
    if searched:
        paths = (tree.root / name for name in tree.files)
        needed |= {path for path in paths if path.name in checkout.CONFIGURATION}
    return {
        pipeline.scope.name(file): file.read_bytes()
        for file in needed
        if file.is_file() and file.stat().st_size <= files.MAX_BYTES
    }


def _save(db: Session, job_id: int, findings: Findings) -> None:
    """Store a step's share. The last step to do so queues the publishing."""
    job, outcome = db.get_one(Job, job_id), findings.outcome
    job.toolchain = findings.toolchain
    job.saw_private |= findings.saw_private
    job.notes = list(dict.fromkeys([*job.notes, *outcome.notes]))
    sources.save(db, job.id, findings.context)
    for report in outcome.files:
        verdicts.save(db, job, report, outcome.hunks.get(report.path.as_posix(), ()))
    if not steps.unfinished(db, job.id):
        steps.add_for(db, job, "publish", Queue.QUICK)
