"""Results go to stdout and messages to stderr. Neither passes on a file's control characters."""

import json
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
    print(json.dumps(result, indent=2))


def with_progress(steps: Iterable[Item], label: str, total: int | None) -> Iterable[Item]:
    """A bar on stderr, if that is a terminal."""
    return tqdm(steps, desc=label, total=total, unit=" steps", leave=False, disable=None)


def _print(lines: Iterable[str], stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    for line in lines:
        print(printable(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)
