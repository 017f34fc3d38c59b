"""`lemmabot review`."""

from typing import Annotated

import typer

from cli import flags


def review(
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="What the branch would be merged into.  [default: main]"),
    ] = None,
    commit: Annotated[bool, typer.Option("--commit", help="Commit the proofs.")] = False,
    budget: Annotated[
        float | None,
        typer.Option(
            min=0,
            metavar="SECONDS",
            help="Time for each declaration.  [default: the repository's setting]",
        ),
    ] = None,
    deadline: flags.Deadline = None,
    jobs: flags.Jobs = None,
    model_url: flags.ModelUrl = None,
) -> None:
    """Prove the specs that this branch changed, and print the review that the bot would post.

    Exits with 0 when nothing is left, 1 when something is refuted or open, and 2 when the job
    could not be done.
    """
    import asyncio
    from dataclasses import replace
    from pathlib import Path

    from bot.outcome import Outcome
    from bot.plan import Rules, plan
    from bot.review import markdown
    from cli.progress import interruptible, progress
    from prover.options import Options
    from prover.run import Report
    from worker.branch import Branch
    from worker.pipeline import Pipeline

    branch = Branch.at(Path.cwd(), base)
    scope = branch.scope()
    settings = scope.settings
    if commit:
        branch.require_clean()
        settings = settings.model_copy(update={"mode": "commit"})
    options = Options(
        budget=settings.budget if budget is None else budget,
        deadline=deadline,
        jobs=jobs or flags.default_jobs(),
        hold=Rules(settings).holds,
    )

    async def examine() -> tuple[Outcome, Report]:
        with interruptible() as stop, progress() as listen:
            async with (
                Pipeline.open(scope) as pipeline,
                flags.with_model(replace(options, stop=stop), model_url) as chosen,
            ):
                return await pipeline.run(pipeline.affected(), chosen, listen)

    outcome, report = asyncio.run(examine())
    decided = plan(outcome, settings)
    made = branch.commit(decided) if commit and decided.texts else None
    print(markdown(outcome, settings, commit=made), end="")
    raise typer.Exit(report.exit_code)
