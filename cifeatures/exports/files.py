"""Writing files so that nobody ever finds half of one."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import uuid4

from cifeatures.errors import DataError


def write_whole(path: Path, content: bytes) -> None:
    write_together({path: content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Draft every file before the first takes its name, so that a full disk changes none."""
    try:
        with ExitStack() as drafts:
            publishers = {}
            for path, content in contents.items():
                if path.exists() and not path.is_file():  # a pipe or a device is never replaced
                    path.write_bytes(content)
                else:
                    publishers[path] = drafts.enter_context(_draft(path.resolve(), content))
            for path in publishers:
                publishers[path]()
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def _draft(path: Path, content: bytes) -> Iterator[Callable[[], None]]:
    """Put `content` on the disk beside `path`, and give a function that moves it there."""
    hidden, nameless = path.with_name(f".{uuid4().hex}.part"), _open_nameless(path.parent)

    def publish() -> None:
        if nameless is not None:  # given any folder's descriptor, Python follows the link in /proc
            os.link(f"/proc/self/fd/{nameless}", hidden, src_dir_fd=nameless)
        hidden.replace(path)

    with ExitStack() as cleanup:
        if nameless is not None:
            cleanup.callback(os.close, nameless)
        cleanup.callback(hidden.unlink, missing_ok=True)
        with hidden.open("xb") if nameless is None else open(nameless, "wb", closefd=False) as file:
            if path.exists():
                shutil.copymode(path, hidden if nameless is None else f"/proc/self/fd/{nameless}")
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # some disks say only now that they are full
        yield publish


def _open_nameless(folder: Path) -> int | None:
    """A file that vanishes even if the process is killed. Only Linux has them."""
    if not Path("/proc/self/fd").is_dir():
        return None
    try:
        return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except (AttributeError, OSError):
        return None
