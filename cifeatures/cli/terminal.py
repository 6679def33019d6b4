"""Results go to stdout and messages to stderr. Neither passes on a file's control characters."""

import json
import shutil
import sys
from collections.abc import Iterable
from typing import Any, TextIO, TypeVar

from tqdm import tqdm

from cifeatures.trees.text import printable

Item = TypeVar("Item")


def show(*lines: str) -> None:
    _print(lines, sys.stdout)


def tell(*lines: str) -> None:
    _print(lines, sys.stderr)


def show_json(result: Any) -> None:
    strict = json.loads(json.dumps(result), parse_constant=str)  # JSON has no bare Infinity
    print(json.dumps(strict, indent=2))


def with_progress(steps: Iterable[Item], label: str, total: int | None) -> Iterable[Item]:
    """A bar on stderr, if that is a terminal."""
    width, height = shutil.get_terminal_size()  # tqdm hides if a terminal reports no size
    return tqdm(
        steps, label, total, leave=False, ncols=width - 1, nrows=height, unit=" steps", disable=None
    )


def _print(lines: Iterable[str], stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    for line in lines:
        print(printable(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)
