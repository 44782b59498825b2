"""The command line. Each module of `commands` is one command, imported only when it runs."""

import sys
from importlib import import_module
from io import TextIOWrapper
from pkgutil import iter_modules
from typing import Any

import click

from steinreg.cli import commands
from steinreg.core.errors import InputError, SteinregError, unknown


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (known := self.list_commands(ctx)):
            raise _BadInput(str(unknown("command", cmd_name, known)))
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        # Left to itself, click cuts a summary short.
        command.short_help = " ".join((command.help or "").split("\n\n")[0].split())
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, TextIOWrapper):
            # A narrow encoding costs a symbol, not the answer.
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # The reader has left, as `head` does; click ends quietly.
            raise
        except OSError as error:
            raise _BadInput(f"{error.strerror or error}.") from error
        except InputError as error:
            raise _BadInput(str(error)) from error
        except SteinregError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="steinreg")
def main() -> None:
    """How far apart are two probability distributions?

    Name a distribution with a spec such as normal, 'student_t(df=5)' or 'binomial(100, 0.03)'.
    Data stand for their distribution: @FILE, @FILE:COLUMN, or a list such as 3,5,7.
    """
