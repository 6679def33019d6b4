"""Results go to stdout and messages to stderr. Neither passes on a file's control characters."""

import json
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from cifeatures.trees.text import printable


def show(*lines: str) -> None:
    _print(lines, sys.stdout)


def tell(*lines: str) -> None:
    _print(lines, sys.stderr)


def show_json(result: Any) -> None:
    strict = json.loads(json.dumps(result), parse_constant=str)  # JSON has no bare Infinity
    print(json.dumps(strict, indent=2))


def _print(lines: Iterable[str], stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    for line in lines:
        print(printable(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)
