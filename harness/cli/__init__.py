"""The `harness` command. Each public module here is one command, and imports its work only when called."""

import contextlib
import errno
import importlib
import io
import pkgutil
import signal
import sys
import traceback
from typing import NoReturn

import typer

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Interrupted(BaseException):
    """Unlike KeyboardInterrupt, typer lets this through, so the last line can explain the exit code."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, _interrupt)
    try:
        _application(sys.argv[1:2])(prog_name="harness")
    except _Interrupted as interrupt:
        _leave(128 + interrupt.args[0], " ".join(["interrupted.", *getattr(interrupt, "__notes__", [])]))
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        _leave(2, ". ".join([cause, *getattr(error, "__notes__", []) * (error.errno in _NO_ROOM)]))
    except ValueError as error:
        _leave(2, str(error))
    except Exception as error:
        traceback.print_exc()
        _leave(3, f"harness itself failed with {type(error).__name__}.")


def _application(first_word: list[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)
    app.callback(help="Turn statements about models into measured verdicts, and watch them across commits.")(
        lambda: None
    )
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    for name in [word for word in first_word if word in names] or names:
        module = importlib.import_module(f".{name}", __name__)
        command = getattr(module, f"{name}_", None) or getattr(module, name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, context_settings=getattr(module, "CONTEXT", None))(command)
    return app


def _interrupt(number: int, _: object) -> NoReturn:
    # A second signal must not cut the clean-up short.
    for ignored in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ignored, signal.SIG_IGN)
    raise _Interrupted(number)


def _leave(code: int, message: str) -> NoReturn:
    from harness.reports.plain import printable

    with contextlib.suppress(OSError):
        print(f"Exit {code}: {printable(' '.join(message.splitlines()))}", file=sys.stderr)
    sys.exit(code)
