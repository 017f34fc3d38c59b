"""`lemmabot doctor`."""

from typing import Annotated

import typer

_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}


def doctor(
    install: Annotated[
        bool,
        typer.Option("--install", help="Fetch Lean and bubblewrap, and build the bridge, now."),
    ] = False,
) -> None:
    """Say what is missing, and how to mend it. Exits with 1 if something fails.

    Lean is checked for the current folder. The bot's parts count only once some are configured.
    """
    import asyncio

    from cli.checks import findings

    async def report() -> bool:
        failed = False
        async for part, verdict, text in findings(install=install):
            typer.echo(f"{typer.style(f'{verdict:5}', fg=_COLOURS[verdict])} {part:13} {text}")
            failed |= verdict == "FAIL"
        return failed

    if asyncio.run(report()):
        raise typer.Exit(1)
