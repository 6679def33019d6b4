"""Telling whether two machines have the same code. Two checkouts may share a version number."""

from functools import cache
from hashlib import sha256
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
NEVER_ON_A_WORKER = ("bundled", "cli", "dashboard")


@cache
def fingerprint() -> str:
    digest = sha256()
    for parts in sorted(path.relative_to(PACKAGE).parts for path in PACKAGE.rglob("*.py")):
        if parts[0] not in NEVER_ON_A_WORKER:
            digest.update(PACKAGE.joinpath(*parts).read_text("utf-8").encode())
    return digest.hexdigest()
