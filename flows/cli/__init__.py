"""The `formnlu` command. Its modules import nothing heavy until a command runs, so that each starts quickly."""

import io
import sys
from typing import Any

import typer

from flows.cli import analyst, demo, experiments, extract, models, review, runs, status
from formnlu_core.errors import FormnluError

COMMAND_MODULES = (demo, extract, runs, status, analyst, review, models, experiments)


def build_command() -> Any:
    app = typer.Typer(
        help="Turns ASX substantial-holder notices (Forms 603, 604 and 605) into shareholding records.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in COMMAND_MODULES:
        module.register(app)
    command: Any = typer.main.get_command(app)
    for subcommand in command.commands.values():
        for parameter in subcommand.params:
            flag = max(parameter.opts, key=len)
            if flag.startswith("--") and not parameter.envvar:
                parameter.envvar = f"FORMNLU_{flag.removeprefix('--').replace('-', '_').upper()}"
    return command


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name with an accent must not end a run in an ASCII locale
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_command()(prog_name="formnlu")
    except FormnluError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
