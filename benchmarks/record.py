"""Run a benchmark and write its output into results.md: `python -m benchmarks.record NAME [ARGS]`

The page has a section for each benchmark, and in it an entry for each command. Recording a command
again replaces its entry. A benchmark that crashes changes nothing, but a missed target is a result.
"""

import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from datetime import date
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "benchmarks" / "results.md"


def main(argv: list[str], page: Path = PAGE) -> int:
    if not argv or {"-h", "--help"} & set(argv):
        sys.exit(__doc__)
    name, *arguments = argv
    done = subprocess.run(
        [sys.executable, "-m", f"benchmarks.{name}", *arguments], capture_output=True, text=True
    )
    print(done.stdout, end="")
    print(done.stderr, end="", file=sys.stderr)
    # Python exits with 1 after a crash, as a benchmark does after a missed target.
    crashed = done.returncode == 1 and "Traceback (most recent call last)" in done.stderr
    if crashed or done.returncode not in (0, 1) or not done.stdout.strip():
        sys.exit(f"benchmarks.{name} gave no result, so {page.name} is unchanged.")

    words = [word for argument in arguments for word in split_option(argument)]
    paths = [word for word in words if is_path(word)]
    shown = ["PATH" if word in paths else word for word in words]
    command = shlex.join(["python", "-m", f"benchmarks.{name}", *shown])
    output = textwrap.indent(without_paths(done.stdout, paths).strip("\n"), "    ")
    body = f"Recorded on {date.today()}, on {machine()}.\n\n{output}"
    page.write_text(with_entry(page.read_text("utf-8"), name, command, body), "utf-8")
    return done.returncode


def split_option(argument: str) -> list[str]:
    return argument.split("=", 1) if argument.startswith("--") else [argument]


def is_path(word: str) -> bool:
    """A bare word, such as the suite `pages`, is none even if a folder has that name."""
    return Path(word).name != word


def without_paths(text: str, paths: list[str]) -> str:
    folders = [Path(path).resolve() for path in paths] + [ROOT, Path.home(), tempfile.gettempdir()]
    absolute = {str(folder) for folder in folders} - {os.sep}
    for path in sorted(absolute, key=len, reverse=True):
        text = text.replace(path, "PATH")
    return text


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else []
    processor = models[0] if models else platform.processor() or platform.machine()
    load = f", under a load of {os.getloadavg()[1]:.1f}" if hasattr(os, "getloadavg") else ""
    return f"{os.cpu_count()} cores of {processor} with Python {platform.python_version()}{load}"


def with_entry(page: str, name: str, command: str, body: str) -> str:
    """`page` with this entry in place of the same command's, or else at the end of its section."""
    section_title = f"## {name.partition('.')[0]}\n"
    entry_title = f"### `{command}`\n"
    sections = re.split(r"(?m)^(?=## )", page)
    place = place_of(section_title, sections)
    entries = re.split(r"(?m)^(?=### )", sections[place])
    entries[place_of(entry_title, entries)] = f"{entry_title}\n{body}"
    sections[place] = joined(entries)
    return joined(sections)


def place_of(title: str, parts: list[str]) -> int:
    """The position of the part with this title, which is added if there is none."""
    if not any(part.startswith(title) for part in parts):
        parts.append(title)
    return next(place for place, part in enumerate(parts) if part.startswith(title))


def joined(parts: list[str]) -> str:
    return "\n\n".join(part.rstrip("\n") for part in parts) + "\n"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
