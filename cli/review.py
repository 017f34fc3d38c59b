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
            callback=flags.check_seconds,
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
    import sys
    from dataclasses import replace
    from pathlib import Path

    from bot.publishing.checks import annotations
    from bot.publishing.outcome import Outcome
    from bot.publishing.plan import Rules, plan
    from bot.publishing.summary import markdown, title
    from cli import show
    from cli.progress import interruptible, progress
    from prover.options import Options
    from prover.run import Found, Report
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

    def show_diff(found: Found) -> None:
        local = [replace(file, path=file.path.relative_to(scope.root)) for file in found.files]
        show.print_diff(local, err=True)

    async def examine() -> tuple[Outcome, Report]:
        with interruptible() as stop, progress(show_diff, root=scope.root) as listen:
            async with (
                Pipeline.open(scope, names=options.only) as pipeline,
                flags.with_model(replace(options, stop=stop), model_url) as chosen,
            ):
                files = pipeline.named if options.only else pipeline.files
                share = Share(files=files, first=not options.only, importers=commit)
                return await pipeline.run(share, chosen, listen)

    outcome, report = asyncio.run(examine())
    report.require(options)
    unknown = [
        report.failures[Path(name)] for name in options.only if Path(name) in report.failures
    ]
    if report.unbuilt_importers:
        outcome = replace(outcome, notes=[*outcome.notes, show.preview_note(report, "--commit")])
    decided = plan(outcome, settings, obstacle=None if commit else "this run is a preview")
    made = branch.commit(decided) if decided.texts else None
    text = markdown(decided, commit=made)
    if as_json:
        conclusion = "failure" if unknown else decided.conclusion
        verdict = {"conclusion": conclusion, "title": title(decided), "summary": text}
        found = annotations(decided, frozenset(), committed=bool(made))
        show.as_json(show.document(report) | verdict | {"annotations": found, "commit": made})
    elif report.results or not unknown:
        print(text, end="")
    for sentence in unknown:
        print(f"lemmabot: {sentence}", file=sys.stderr)
    raise typer.Exit(report.exit_code)
