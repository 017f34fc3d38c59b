"""`lemmabot review`."""

from typing import Annotated

import typer

from cli import flags


def review(
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="What the branch would be merged into.  [default: main]"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this declaration. Repeatable.")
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
    no_bridge: flags.NoBridge = False,
) -> None:
    """Prove the specs that this branch changed, and print the review that the bot would post.

    Exits with 0 when nothing is left, 1 when something is refuted, open or not examined, and 2
    when the job could not be done.
    """
    import asyncio
    from dataclasses import replace
    from pathlib import Path

    from bot.publishing.checks import annotations
    from bot.publishing.outcome import Outcome
    from bot.publishing.plan import Rules, plan
    from bot.publishing.summary import markdown, title
    from cli import show
    from cli.progress import interruptible, progress
    from prover.options import Options
    from prover.run import Report
    from review.branch import Branch
    from review.pipeline import Pipeline, Share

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
        only=only or (),
        hold=Rules(settings).holds,
    )

    async def examine() -> tuple[Outcome, Report]:
        with (
            interruptible() as stop,
            progress(
                lambda found: show.print_diff(found.files, err=True), root=scope.root
            ) as listen,
        ):
            async with (
                Pipeline.open(scope, names=options.only) as pipeline,
                flags.with_model(replace(options, stop=stop), model_url) as chosen,
            ):
                files = pipeline.named if options.only else pipeline.files
                share = Share(files=files, first=not options.only, importers=commit)
                return await pipeline.run(share, chosen, listen)

    outcome, report = asyncio.run(examine())
    if report.unbuilt_importers:
        outcome = replace(outcome, notes=[*outcome.notes, show.preview_note(report, "--commit")])
    decided = plan(outcome, settings)
    made = branch.commit(decided) if commit and decided.texts else None
    text = markdown(outcome, settings, commit=made)
    if as_json:
        verdict = {"conclusion": decided.conclusion, "title": title(decided), "summary": text}
        found = annotations(decided, frozenset(), committed=bool(made))
        show.as_json(show.document(report) | verdict | {"annotations": found, "commit": made})
    else:
        print(text, end="")
    raise typer.Exit(report.exit_code)
