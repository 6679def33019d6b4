"""The `cifeatures` command. Nothing heavy is imported until a command is about to run."""

import gc
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module

from cifeatures.cli.arguments import parse
from cifeatures.cli.interrupts import Interrupts
from cifeatures.errors import NO_MEMORY, DataError


def main(argv: Sequence[str] | None = None) -> int:
    _open_closed_streams()
    interrupts = Interrupts()
    try:
        if argv is None:  # the process is ours
            interrupts.listen()
        try:
            arguments = parse(sys.argv[1:] if argv is None else argv)
        finally:
            sys.stdout.flush()  # --help exits from here
        if argv is None and arguments.command == "dashboard":
            interrupts.leave_to_the_server()
        _run(arguments, owns_process=argv is None)
    except BaseException as error:
        # A library may turn the interrupt into an error of its own, such as ImportError.
        if interrupts.number or isinstance(error, KeyboardInterrupt):
            return interrupts.report()
        if isinstance(error, DataError | OSError | MemoryError):
            return _fail(error)
        raise
    return 0


def _open_closed_streams() -> None:
    """After `>&-`, Python has no stdout, and the next file to be opened would take its number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
            os.set_inheritable(getattr(sys, name).fileno(), True)  # for worker processes


def _run(arguments: Namespace, owns_process: bool) -> None:
    from cifeatures.cli.progress import Progress

    with warnings.catch_warnings():  # the commands tell of unseen values in their own notes
        warnings.filterwarnings("ignore", "Column .* has none of its values in training")
        with Progress("Loading"), _never_collected() if owns_process else nullcontext():
            command = import_module(f"{__name__}.{arguments.command}")
        command.run(arguments)
    sys.stdout.flush()


@contextmanager
def _never_collected() -> Iterator[None]:
    """Looking for garbage among the libraries' objects would take a fifth of a short command."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


def _fail(error: Exception) -> int:
    from cifeatures.cli.terminal import tell

    if not isinstance(error, BrokenPipeError):  # which means that `head`, say, has had enough
        with suppress(OSError):
            tell(f"cifeatures: error: {NO_MEMORY if isinstance(error, MemoryError) else error}")
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again on its way out, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return 141 if isinstance(error, BrokenPipeError) else 1
