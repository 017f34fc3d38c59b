"""How the prover is set for a job."""

import os
from contextlib import AbstractAsyncContextManager

from bot.context import Context
from bot.publishing import plan
from model import material
from model.joining import joined
from prover.options import Options
from review.pipeline import Pipeline
from settings.model import ModelSettings
from store import models
from store.learning import Audience
from store.tables import Job
from training.cycle import adapter
from worker.memory import Memory


def for_job(
    ctx: Context, job: Job, pipeline: Pipeline, memory: Memory
) -> AbstractAsyncContextManager[Options]:
    """With the model that serves the job's repository, if a server is set."""
    settings = ctx.settings
    cores = len(os.sched_getaffinity(0))
    using = job.published.using
    options = Options(
        budget=pipeline.scope.settings.budget,
        deadline=settings.max_search_seconds,
        jobs=settings.lean_jobs or max(1, cores // settings.searches),
        select=pipeline.selects,
        recall=memory.recall,
        share=memory.share,
        using={job.only: using} if job.only and using else {},
        hold=plan.holder(job),
        material=material.gather,
    )
    with ctx.store.read() as db:
        version = models.for_job(db, job)
    model = ModelSettings.load()
    return joined(options, model, adapter=adapter(version), tenant=str(Audience.of(job)))
