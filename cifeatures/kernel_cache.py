"""Compiled kernels on disk, in place of numba's `cache=True`.

Numba's own cache overlooks changes to subroutines and constants in other files, and fails on a
damaged file or a full disk. Here a file is used only if its checksum fits both its content and
today's source, and whatever goes wrong costs a compile.
"""

import logging
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from time import time
from typing import Any

import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.serialize import dumps

STARTED = time() - logging.makeLogRecord({}).relativeCreated / 1000  # about when Python did
_IMPORT = re.compile(r"\n(?:from|import) (cifeatures[\w.]*)(?: import (\([^)]*|.*))?")


class KernelCache(NullCache):
    """A file for each signature of one kernel, in the folder that numba would choose."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            store = CompileResultCacheImpl(self.function)
            content = self._path(store, signature, context).read_bytes()
            checksum, compiled = content[:32], content[32:]
            if checksum == self._checksum(compiled):
                context.refresh()
                return store.rebuild(context, pickle.loads(compiled))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            store = CompileResultCacheImpl(self.function)
            if store.check_cachable(result):
                compiled = dumps(store.reduce(result))
                path = self._path(store, signature, result.target_context)
                path.write_bytes(self._checksum(compiled) + compiled)

    def _path(self, store: Any, signature: Any, context: Any) -> Path:
        variant = signature, context.codegen().magic_tuple(), sys.implementation.cache_tag
        name = f"{self.function.__module__}.{self.function.__name__}"
        suffix = sha256(repr(variant).encode()).hexdigest()[:16]
        return Path(store.locator.get_cache_path(), f"{name}.{suffix}.kernel")

    def _checksum(self, compiled: bytes) -> bytes:
        recipe = numba.__version__, np.__version__, *_sources(self.function.__module__)
        return sha256(compiled + "".join(recipe).encode()).digest()


def _sources(module: str) -> list[str]:
    """The source of `module`, and of all of this package that it imports, however indirectly."""
    sources, waiting = {}, [module]
    while waiting:
        if (name := waiting.pop()) in sources or name not in sys.modules:
            continue
        path = Path(str(sys.modules[name].__file__))
        sources[name], status = path.read_text("utf-8"), path.stat()
        if STARTED < max(status.st_mtime, status.st_ctime) <= time():
            raise OSError(f"{path} has changed, so it may not be the code that is running.")
        for parent, members in _IMPORT.findall("\n" + sources[name]):
            waiting += [parent, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))]
    return list(sources.values())
