"""How the prover is set for a job."""

import os

from bot import plan
from bot.context import Context
from prover.options import Options
from store.tables import Job
from worker.memory import Memory
from worker.scope import Scope


def for_job(ctx: Context, job: Job, scope: Scope, memory: Memory) -> Options:
    settings = ctx.settings
    cores = len(os.sched_getaffinity(0))
    return Options(
        budget=scope.settings.budget,
        deadline=settings.max_search_seconds,
        jobs=settings.lean_jobs or max(1, cores // settings.searches),
        select=lambda declaration: scope.selects(declaration) or memory.asked_for(declaration),
        recall=memory.recall,
        share=memory.share,
        hold=plan.holder(job),
    )
