"""The `cifeatures` command. Nothing heavy is imported until a command is about to run."""

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from cifeatures.cli.arguments import parse
from cifeatures.errors import DataError


def main(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        with warnings.catch_warnings():  # the commands tell of unseen values in their own notes
            warnings.filterwarnings("ignore", "Column .* has none of its values in training")
            import_module(f"{__name__}.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # whoever was reading, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (DataError, OSError) as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("There is not enough memory. Try fewer rows or columns.")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return 0


def _fail(message: str) -> int:
    from cifeatures.cli.terminal import tell

    tell(f"cifeatures: error: {message}")
    return 1
