"""The steps that prove a job's files, or a share of them, and the one that joins the shares."""

import logging
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy.orm import Session

from bot.config import ConfigError, RepoSettings
from bot.context import Context
from bot.publishing.outcome import Outcome
from prover import files
from prover.errors import InstallError
from prover.lean import toolchain
from prover.lean.process import Limits
from prover.lean.sandbox import bubblewrap
from prover.results import FileReport
from prover.run import may_have_holes
from review.pipeline import Pipeline, Share, candidates
from review.scope import Scope
from store import jobs, sources, steps, verdicts
from store.tables import Job, Queue, Step
from worker import disk, limits, options, splitting, stopping
from worker.access import JobAccess
from worker.broker import Broker
from worker.earlier import EarlierJobs
from worker.lease import Lease
from worker.progress import Progress
from workspace.checkout import Tree
from workspace.diff import CONFIGURATION
from workspace.errors import Refused
from workspace.prepare import Pull, Workspace
from workspace.remotes import Remotes

log = logging.getLogger(__name__)

_OUTPUT_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Findings:
    """What a step stores when it ends."""

    outcome: Outcome = field(default_factory=lambda: Outcome(files=[]))
    context: dict[str, bytes] = field(default_factory=dict)
    """The files that it takes to state the goals again."""
    toolchain: str | None = None
    saw_private: bool = False


def prove(ctx: Context, lease: Lease) -> None:
    """Fetch the job's commit, examine this step's files, and store the results."""
    job = lease.job()
    lease.commit(lambda db: jobs.start(db, job.id))
    _work(ctx, lease)


def join(ctx: Context, lease: Lease) -> None:
    """Finish as a whole what several steps found apart, and build it with its importers."""
    reports, _ = lease.read(verdicts.load, lease.job().id)
    # A file that was not read has no text.
    earlier = [report for report in reports if report.before]
    waiting = any(r.waits_for and not r.data for report in earlier for r in report.results)
    if waiting or any(report.after != report.before for report in earlier):
        _work(ctx, lease, earlier)
    else:
        lease.finish(lambda db: _save(db, lease.step, Findings()))


def _work(ctx: Context, lease: Lease, earlier: Sequence[FileReport] = ()) -> None:
    job = lease.job()

    def check() -> None:
        stopping.check()
        disk.check(ctx.settings)

    try:
        with Progress(ctx, job, lease) as progress:
            findings = lease.run(_examine(ctx, job, lease, progress, earlier), check=check)
    except (Refused, ConfigError) as error:
        reason = str(error)
        lease.finish(lambda db: jobs.fail(db, job.id, reason), error=reason)
    else:
        lease.finish(lambda db: _save(db, lease.step, findings))


async def _examine(
    ctx: Context, job: Job, lease: Lease, progress: Progress, earlier: Sequence[FileReport]
) -> Findings:
    pull = Pull(
        url=ctx.github.clone_url(job.repository),
        number=job.number,
        head=job.head_sha,
        base_ref=job.base_ref,
        private=job.private,
        branch=job.head_ref if job.merge_group else None,
    )
    access, names = JobAccess(ctx.github, job), [job.only] if job.only else []
    async with _workspace(ctx, access, name=str(lease.step.lease)) as workspace:
        fetched = await workspace.fetch(pull)
        if not (fetched.diff or names):
            return Findings()
        tree = await workspace.check_out(fetched, job.head_sha, "head")
        scope = Scope(
            root=tree.root,
            diff=fetched.diff,
            listed={*tree.files, *tree.dropped},
            settings=RepoSettings.model_validate(job.settings),
            submodules=frozenset(tree.submodules),
        )
        limits.enforce(scope, ctx.settings)
        wanted = candidates(scope, names)
        projects = {*scope.projects, *scope.owners(wanted)}
        versions = await _install_lean({*projects, *(file.parent for file in wanted)})
        sandbox = await workspace.prepare_build(fetched, tree, projects)
        async with Pipeline.open(scope, names=names, sandbox=sandbox) as pipeline:
            if earlier:
                share = Share(files=[], first=False, earlier=earlier)
            else:
                share = _my_share(ctx, job, lease, pipeline)
            earlier_jobs = EarlierJobs(lease, job)
            async with options.for_job(ctx, job, pipeline, earlier_jobs) as chosen:
                outcome, report = await pipeline.run(
                    share, progress.counting(chosen), progress.on_event
                )
            context = _context(tree, pipeline, outcome)
        disk.check(ctx.settings)
    if report.usage:
        log.info("%s", report.usage)
    outcome = replace(outcome, files=[earlier_jobs.restore(report) for report in outcome.files])
    return Findings(outcome, context, ", ".join(versions), access.saw_private)


@asynccontextmanager
async def _workspace(ctx: Context, access: JobAccess, *, name: str) -> AsyncIterator[Workspace]:
    settings = ctx.settings
    async with disk.checkouts(settings).temporary(name) as folder:
        # The prover's scratch folders go here too, so that they go with it.
        tempfile.tempdir = str(folder)
        try:
            yield Workspace(
                folder=folder,
                cache=disk.caches(settings),
                cache_prefix=disk.cache_prefix(access.job),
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


async def _install_lean(folders: set[Path]) -> list[str]:
    """Install the Lean that each folder pins, and return the versions.

    The prover would too, but would only report a failed download. Here the step is tried again.
    """
    names = sorted({toolchain.pinned(folder) for folder in folders})
    try:
        for name in names:
            toolchain.require_official(name)
    except InstallError as error:
        raise Refused(str(error)) from None
    return [(await toolchain.obtain(name)).version for name in names]


def _my_share(ctx: Context, job: Job, lease: Lease, pipeline: Pipeline) -> Share:
    """The work for this step. If the files are many, a job's first step hands some to new steps."""
    if "files" not in lease.step.payload and not _hand_over(ctx, job, lease, pipeline):
        return Share(files=pipeline.files, importers=not job.merge_group)
    payload = lease.step.payload
    return Share(
        files=[pipeline.scope.root / name for name in payload["files"]],
        first=payload.get("first", False),
        importers=not (payload.get("join") or job.merge_group),
        alone=False,
    )


def _hand_over(ctx: Context, job: Job, lease: Lease, pipeline: Pipeline) -> bool:
    """Divide the files among steps, this one included. False if one is enough."""
    modules, name = pipeline.modules, pipeline.scope.name
    with_holes = [file for file in pipeline.files if may_have_holes(files.glance(file))]
    _, *others = splitting.divide(with_holes, modules.upstream, size=ctx.settings.files_per_step)
    if not others:
        return False
    # Proofs from different steps can meet in an importer, or be awaited across steps.
    imported = modules.upstream(*with_holes)
    imports_holes = any(may_have_holes(files.glance(file)) for file in imported)
    linked = imports_holes or bool(modules.importers(with_holes))
    mine = sorted(set(pipeline.files).difference(*others))
    payload = {"files": list(map(name, mine)), "first": True, "join": linked}

    def divide(db: Session) -> None:
        steps.set_payload(db, lease.step, payload)
        for part in others:
            steps.add_for(db, job, "prove", Queue.SEARCH, files=list(map(name, part)), join=linked)

    lease.commit(divide)
    lease.step.payload = payload
    Broker(ctx.settings).wake(Queue.SEARCH)
    return True


def _context(tree: Tree, pipeline: Pipeline, outcome: Outcome) -> dict[str, bytes]:
    """The texts of the modules that the searched files import, and of Lake's own files."""
    searched = [tree.root / report.path for report in outcome.files if report.results]
    needed = pipeline.modules.upstream(*searched)
    if searched:
        paths = (tree.root / name for name in tree.files)
        needed |= {path for path in paths if path.name in CONFIGURATION}
    return {
        pipeline.scope.name(file): file.read_bytes()
        for file in needed
        if file.is_file() and file.stat().st_size <= files.MAX_BYTES
    }


def _save(db: Session, step: Step, findings: Findings) -> None:
    """Store a step's share. The last step to do so queues the joining, or else the publishing."""
    job, outcome = db.get_one(Job, step.job_id), findings.outcome
    job.toolchain = findings.toolchain or job.toolchain
    job.saw_private |= findings.saw_private
    job.notes = list(dict.fromkeys([*job.notes, *outcome.notes]))
    job.built = [*job.built, *outcome.built]
    sources.save(db, job.id, findings.context)
    for report in outcome.files:
        verdicts.save(db, job, report, outcome.hunks.get(report.path.as_posix(), ()))
    if steps.unfinished(db, job.id):
        return
    if step.payload.get("join"):
        steps.add_for(db, job, "join", Queue.SEARCH)
    else:
        steps.add_for(db, job, "publish", Queue.QUICK)
