"""How the prover is set for a job."""

import os
from contextlib import AbstractAsyncContextManager

from bot.context import Context
from bot.publishing.plan import Rules
from model import material
from model.joining import joined
from prover.options import Options
from review.pipeline import Pipeline
from settings.model import ModelSettings
from store import models
from store.learning import Audience
from store.tables import Job
from training.cycle import adapter
from worker.earlier import EarlierJobs


def for_job(
    ctx: Context, job: Job, pipeline: Pipeline, earlier_jobs: EarlierJobs
) -> AbstractAsyncContextManager[Options]:
    """The prover's options for `job`, with its repository's model if a model server is set."""
    settings = ctx.settings
    cores = len(os.sched_getaffinity(0))
    using = job.published.using
    options = Options(
        budget=pipeline.scope.settings.budget,
        deadline=settings.max_search_seconds,
        jobs=settings.lean_jobs or max(1, cores // settings.searches),
        select=pipeline.selects,
        recall=earlier_jobs.recall,
        share=earlier_jobs.share,
        using={job.only: using} if job.only and using else {},
        hold=Rules.of(job).holds,
        material=material.gather,
    )
    with ctx.store.read() as db:
        version = models.for_job(db, job)
    model = ModelSettings.load()
    return joined(options, model, adapter=adapter(version), tenant=str(Audience.of(job)))
