"""Writing a file so that nobody ever finds half of it."""

import shutil
from pathlib import Path
from uuid import uuid4

from cifeatures.errors import DataError


def write_whole(path: Path, content: bytes) -> None:
    """Write beside `path` and then rename, so a failure leaves any earlier file as it was."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            path.write_bytes(content)
            return
        real = path.resolve()
        draft = real.with_name(f".{uuid4().hex}.part")
        try:
            with draft.open("xb") as file:
                if real.exists():
                    shutil.copymode(real, draft)
                file.write(content)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}.") from error
