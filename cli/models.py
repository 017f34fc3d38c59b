"""`lemmabot models`."""

from typing import TYPE_CHECKING, Annotated

import typer

from cli import flags

if TYPE_CHECKING:
    from store.tables import ModelVersion
    from training.cycle import Retrainer

app = typer.Typer(help="Serve, list, promote and roll back models.", no_args_is_help=True)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8001,
) -> None:
    """Start vLLM with the model, ready to load adapters. Other options are passed on to it."""
    import os

    from model import serving
    from settings.model import ModelSettings

    settings = ModelSettings.load()
    arguments, variables = serving.vllm_command(settings, host=host, port=port, extra=context.args)
    program = serving.find_vllm()
    os.execve(program, [program, *arguments], os.environ | variables)


@app.command("list")
def list_(
    as_json: Annotated[
        bool, typer.Option("--json", help="With each version's data and settings.")
    ] = False,
) -> None:
    """List the trained versions, newest first."""
    import json

    from store import models

    with flags.retrainer().store.read() as db:
        versions = models.versions(db)
    if as_json:
        rows = [{c.name: getattr(v, c.name) for c in v.__table__.columns} for v in versions]
        print(json.dumps(rows, indent=2, default=str))
    else:
        print("\n".join(map(describe, versions)) or "No model has been trained yet.")


@app.command()
def promote(name: Annotated[str, typer.Argument(help="As `models list` shows it.")]) -> None:
    """Have a version serve the next jobs, whatever its scores."""
    from store import models

    retrainer = flags.retrainer()
    with retrainer.store.read() as db:
        version = models.finished(db, name)
    _load(retrainer, version)
    with retrainer.store.write() as db:
        models.promote(db, name)
    print(f"{name} is serving.")


@app.command()
def rollback(installation: flags.Installation = None) -> None:
    """Go back to the version before the one that is serving, or to the base model."""
    from store import models
    from store.learning import Audience

    audience = Audience(installation)
    with flags.retrainer().store.write() as db:
        models.rollback(db, audience)
        serving = models.serving(db, audience)
    print(f"{serving.name if serving else 'The base model'} is serving.")


def describe(version: ModelVersion) -> str:
    scores, said = version.scores, version.scores.get("error", "")
    if "goals" in scores:
        said = (
            f"proved {scores['candidate']} of {scores['goals']}, where {scores['against']} "
            f"proved {scores['serving']} (p = {scores['p_value']:.2g})"
        )
    return f"{version.name}  {version.state:9}  {said}".rstrip()


def _load(retrainer: Retrainer, version: ModelVersion) -> None:
    """Have the model server load the version's adapter. Raises `Unavailable` if it cannot."""
    import asyncio

    from model.client import Adapter, Client

    async def load() -> None:
        async with Client(retrainer.model) as client:
            await client.load(Adapter(version.name, version.path))

    asyncio.run(load())
