"""`lemmabot prove`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from cli import flags


def prove(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Lean files or folders, or FILE:LINE.")
    ],
    write: Annotated[
        bool, typer.Option("--write", help="Write the proofs into the files.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    budget: flags.Budget = 60,
    deadline: flags.Deadline = None,
    jobs: flags.Jobs = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this declaration. Repeatable.")
    ] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="Also write skeletons, with open lemmas as sorry.")
    ] = False,
    repair: Annotated[
        bool, typer.Option("--repair", help="Treat proofs that no longer compile as holes.")
    ] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Search anew, whatever earlier runs have stored.")
    ] = False,
    axiom: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Allow this axiom too. Repeatable.")
    ] = None,
    decompose: Annotated[bool, typer.Option(help="Look for lemmas and invariants.")] = True,
    seed: Annotated[int, typer.Option(help="Seed of the random tests.")] = 0,
    trees: Annotated[bool, typer.Option("--trees", help="Add the search trees to --json.")] = False,
    model_url: flags.ModelUrl = None,
    no_bridge: flags.NoBridge = False,
) -> None:
    """Prove the holes in Lean files or folders, and print the diff.

    Exits with 0 when nothing is left, 1 when something is refuted, open or not examined, and 2
    when the job could not be done.
    """
    import asyncio

    from cli import show
    from cli.progress import prove_with_progress
    from prover.options import Options
    from prover.run import Found

    paths, lines = _places(paths)
    options = Options(
        budget=budget,
        deadline=deadline,
        jobs=jobs or flags.default_jobs(),
        only=only or (),
        lines=lines,
        write=write,
        partial=partial,
        repair=repair,
        store=True,
        fresh=fresh,
        axioms=axiom or (),
        decompose=decompose,
        seed=seed,
    )
    shown = ""

    def show_first(found: Found) -> None:
        nonlocal shown
        shown = show.diffs(found.files)
        show.print_diff(found.files, err=as_json)

    report = asyncio.run(prove_with_progress(paths, options, model_url, show_first))
    report.require(options)
    if as_json and report.unbuilt_importers:
        report.notes.append(show.preview_note(report, "--write"))
    if as_json:
        show.as_json(show.document(report, trees=trees))
    else:
        show.as_text(report, wrote=write, shown=shown)
    show.troubles(report)
    raise typer.Exit(report.exit_code)


def _places(given: list[Path]) -> tuple[list[Path], dict[Path, list[int]]]:
    """Split `FILE:LINE` and `FILE:LINE:COLUMN` arguments into the paths, and each file's lines.

    A file that is also given whole, or through its folder, gets no lines.
    """
    paths, whole, lines = [], [], dict[Path, list[int]]()
    for path in given:
        found = re.fullmatch(r"(.+\.lean):(\d{1,9})(?::\d+)?:?", str(path))
        if found and not path.exists():
            path = Path(found[1])
            lines.setdefault(path.resolve(), []).append(int(found[2]))
        else:
            whole.append(path.resolve())
        paths.append(path)
    return paths, {f: at for f, at in lines.items() if not any(map(f.is_relative_to, whole))}
