"""The entry point: finds the command, and turns each way it can end into an exit code."""

import gc
import io
import os
import pwd
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

import click

from fleet.cli.commands import GROUPS, MODULES
from fleet.errors import InputError, Mistake
from fleet.inventory.wording import Refusal
from fleet.report.text import show_mistakes

EXIT_MISTAKE = 2
EXIT_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        function = f"{cmd_name}_" if cmd_name in ("import", "set") else cmd_name  # Python has those names
        command: click.Command = getattr(import_module(f"fleet.cli.{MODULES[cmd_name]}"), function)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, MODULES))
        for title, names in GROUPS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{each.name:{width}}", each.get_short_help_str(80)) for each in commands]
                )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if (
            args
            and args[0] not in (*MODULES, *ctx.help_option_names, "--version")
            and not ctx.resilient_parsing
        ):
            if args[0].startswith("-"):
                raise InputError(Mistake(args[0], "options go after the command", "as in `fleet hosts -v`"))
            meant = get_close_matches(args[0], MODULES, n=1)
            hint = f"did you mean `fleet {meant[0]}`?" if meant else "see `fleet --help`"
            raise InputError(Mistake("", f'there is no command "{args[0]}"', hint))
        return super().parse_args(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fleet-statusline", prog_name="fleet")
def fleet() -> None:
    """Make Claude Code show which server it runs on, and ask before risky commands there.

    fleet installs a status line, and any permission rules that you choose, on each host over SSH. To start,
    run `fleet add HOST...`, with --prod for production, and then `fleet deploy`. Or try `fleet demo` first.
    """


def main() -> None:
    # Start-up makes many objects and frees none; collecting as often as usual slows it by a fifth.
    gc.set_threshold(250_000)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # else it reads every installed package's metadata
    _replace_closed_streams()
    _stand_in_for_missing_account()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _signals_as_ctrl_c():
            code = _run(sys.argv[1:])
            sys.stdout.flush()
    except OSError as error:  # this machine's own trouble, such as a full disk behind stdout
        mistake = Mistake(str(error.filename or ""), error.strerror or str(error))
        with suppress(OSError):  # stderr may have the same trouble
            show_mistakes("", [mistake], as_json=False)
        os._exit(1)  # a normal exit would try stdout again
    gc.freeze()  # skip the garbage collection at exit, which only costs time
    sys.exit(code)


def _replace_closed_streams() -> None:
    """Open /dev/null for each. It takes the free descriptor, which a connection would get otherwise."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115


def _stand_in_for_missing_account() -> None:
    """A container's `--user` has no account, and Paramiko and pathlib then need these variables."""
    try:
        pwd.getpwuid(os.getuid())
    except KeyError:
        os.environ.setdefault("USER", str(os.getuid()))
        os.environ.setdefault("HOME", "/")


@contextmanager
def _signals_as_ctrl_c() -> Iterator[None]:
    """Let SIGTERM and SIGHUP clean up as Ctrl-C does, and then end by that signal, as the sender expects."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        # A terminal that closes sends two, and the second must not cut the clean-up short.
        if len(received) == 1:
            raise KeyboardInterrupt

    for number in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, interrupt)
    try:
        yield
    finally:
        if received:
            with suppress(OSError):
                sys.stdout.flush()
            signal.signal(received[0], signal.SIG_DFL)
            signal.raise_signal(received[0])


def _run(arguments: list[str]) -> int:
    """A command returns its exit code, or None for 0."""
    try:
        return int(fleet.main(arguments, prog_name="fleet", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return EXIT_MISTAKE
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "fleet"
        mistakes: tuple[Mistake, ...] = (Mistake("", error.format_message(), f"see `{path} --help`"),)
    except InputError as error:
        mistakes = error.mistakes
    except Refusal as refusal:  # of a word on the command line
        mistakes = (Mistake("", refusal.message, refusal.hint),)
    except click.Abort:
        return EXIT_INTERRUPTED
    show_mistakes(arguments[0], mistakes, as_json="--json" in arguments)
    return EXIT_MISTAKE
