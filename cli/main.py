"""The `lemmabot` command. A subcommand's module is imported only when it runs."""

import importlib
import io
import sys
import traceback
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from prover.errors import LemmabotError

# `cli/<name>.py` defines the function `<name>`, or a Typer `app` of further subcommands.
COMMANDS = {
    "prove": "Prove the holes in Lean files or folders.",
    "review": "Run the bot's pipeline on the current git branch.",
    "serve": "Run the web app, a worker and the scheduler on this machine.",
    "web": "Run the web app alone.",
    "worker": "Run a worker alone.",
    "beat": "Run the scheduler alone.",
    "setup": "Register the GitHub App.",
    "train": "Retrain the model from stored attempts.",
    "models": "List, promote and roll back models.",
    "bench": "Run a resumable benchmark, with a table and a plot.",
    "doctor": "Say what is missing, and how to mend it.",
}


class LazyGroup(TyperGroup):
    """Lists the commands from the table, and loads the one that is called."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return TyperCommand(cmd_name, help=COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        module = importlib.import_module(f"cli.{name}")
        holder = typer.Typer(add_completion=False, rich_markup_mode=None)
        if isinstance(group := getattr(module, "app", None), typer.Typer):
            holder.add_typer(group, name=name)
            return name, typer.main.get_group(holder).commands[str(name)], rest
        holder.command(name)(getattr(module, str(name)))
        return name, typer.main.get_command(holder), rest


app = typer.Typer(
    cls=LazyGroup,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"lemmabot {version('lemmabot')}")
        raise typer.Exit


@app.callback()
def lemmabot(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Prove the `sorry` specs in Lean 4 files and pull requests."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A diff of Lean code is UTF-8 in any locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        app(prog_name="lemmabot")
    except LemmabotError as error:
        print(f"lemmabot: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception:  # Python's own status, 1, would pass for "some specs are open".
        traceback.print_exc()
        sys.exit(2)
