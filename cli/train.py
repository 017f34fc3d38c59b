"""`lemmabot train`."""

import asyncio
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import flags
from cli.models import describe
from prover.errors import InputError

if TYPE_CHECKING:
    from training.stage import Stage

app = typer.Typer(help="Retrain the model from stored attempts.", no_args_is_help=True)

HOME = Path("lemmabot-training")

Data = Annotated[Path, typer.Option(metavar="FOLDER", help="What `train export` wrote.")]
Out = Annotated[Path, typer.Option(metavar="FOLDER", help="Run again with it to resume.")]
BaseModel = Annotated[str | None, typer.Option(metavar="NAME", help="On the Hub, or a folder.")]
Start = Annotated[Path | None, typer.Option(metavar="FOLDER", help="The adapter to go on from.")]


@app.command()
def collect(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Lean files or folders.")],
    blank: Annotated[
        bool, typer.Option("--blank", help="Make goals of finished theorems.")
    ] = False,
    public: Annotated[bool, typer.Option("--public", help="Every model may learn it.")] = False,
    installation: flags.Installation = None,
    budget: flags.Budget = 60,
    jobs: flags.Jobs = None,
    model_url: flags.ModelUrl = None,
) -> None:
    """Prove the holes in files, and store the attempts. The files do not change.

    Without --public or --installation they count as private, and train no model that is served.
    """
    from cli.progress import interruptible
    from prover.options import Options
    from store.learning import COLLECTED, Audience
    from training.collect import collect

    if public and installation is not None:
        raise InputError("Give --public or --installation, not both.")
    audience, store = (
        Audience(None if public else installation or COLLECTED),
        flags.retrainer().store,
    )
    counts = Counter[str]()

    async def run() -> None:
        with interruptible() as stop:
            plain = Options(budget=budget, jobs=jobs or flags.default_jobs(), stop=stop)
            async with flags.with_model(plain, model_url) as options:
                async for file, report in collect(store, paths, audience, options, blank=blank):
                    if isinstance(report, str):
                        counts["failed"] += 1
                        print(f"lemmabot: {report}", file=sys.stderr)
                    else:
                        proved = sum(result.status == "proved" for result in report.results)
                        counts.update(goals=len(report.results), proved=proved)
                        print(f"{file}: {proved} of {len(report.results)} proved", flush=True)
                for note in options.notes():
                    print(note)
                if usage := options.usage():
                    print(usage)

    asyncio.run(run())
    print(f"Stored {counts['goals']} new goals, {counts['proved']} proved, as {audience} data.")
    raise typer.Exit(2 if counts["failed"] else 0)


@app.command()
def export(
    out: Annotated[Path, typer.Option(metavar="FOLDER")] = HOME / "data",
    installation: flags.Installation = None,
) -> None:
    """Write pairs and goals as JSONL: from public code, and one installation's if it is named."""
    from store import learning

    retrainer, audience = flags.retrainer(), learning.Audience(installation)
    if installation is None:
        with retrainer.store.read() as db:
            audience = learning.default_audience(db)
    summary = retrainer.export(audience, out).facts()
    print(
        "Wrote {decompositions} decompositions, {completions} completions, {goals} goals and "
        "{held_out} held-out goals for the {audience} model to {out}.".format(**summary, out=out)
    )


@app.command()
def sft(
    data: Data = HOME / "data",
    out: Out = HOME / "sft",
    base_model: BaseModel = None,
    adapter: Start = None,
) -> None:
    """Train an adapter on the verified pairs."""
    _train("sft", data, out, base_model, adapter)


@app.command()
def rl(
    data: Data = HOME / "data",
    out: Out = HOME / "rl",
    base_model: BaseModel = None,
    adapter: Start = None,
) -> None:
    """Train with GRPO and replay, by default from the adapter that `train sft` wrote."""
    usual = HOME / "sft" / "adapter"
    _train("rl", data, out, base_model, adapter or (usual if usual.exists() else None))


@app.command("eval")
def evaluate(
    adapter: Annotated[Path, typer.Argument(help="What `train sft` or `train rl` wrote.")],
    data: Data = HOME / "data",
    promote: Annotated[bool, typer.Option("--promote", help="If it is better.")] = False,
    model_url: flags.ModelUrl = None,
) -> None:
    """Add an adapter as a version, and compare it with the serving model on held-out goals."""
    from settings.model import ModelSettings
    from training.dataset import Folder

    retrainer = replace(flags.retrainer(), model=ModelSettings.load(url=model_url))
    folder = Folder.exported(data)
    folder.check()
    asyncio.run(retrainer.require_server())
    print(
        describe(
            asyncio.run(retrainer.evaluate(retrainer.register(adapter), folder, promote=promote))
        )
    )


@app.command()
def replay() -> None:
    """Retry open goals now, as the scheduler does."""
    from training.replay import replay

    print(f"Proved {asyncio.run(replay(flags.retrainer()))} goals that were open.")


def _train(stage: Stage, data: Path, out: Path, base: str | None, start: Path | None) -> None:
    from settings.training import TrainSettings
    from training.dataset import Folder
    from training.stage import launch, origin

    folder = Folder.exported(data)
    base = base or (origin(start)["settings"]["base_model"] if start else None)
    settings = TrainSettings.load(base_model=base)
    print(f"The adapter is in {asyncio.run(launch(stage, folder, out, settings, start))}.")
