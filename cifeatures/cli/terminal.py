"""Results go to stdout and messages to stderr. Neither passes on a file's control characters."""

import json
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from cifeatures.wording import printable


def show(*lines: str) -> None:
    _print(lines, sys.stdout)


def tell(*lines: str) -> None:
    _print(lines, sys.stderr)


def show_json(result: Any) -> None:
    print(json.dumps(strict(result), indent=2))


def strict(result: Any) -> Any:
    """JSON has no bare Infinity, so it becomes text."""
    return json.loads(json.dumps(result), parse_constant=str)


def _print(lines: Iterable[str], stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    for line in lines:
        print(printable(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)
