"""Kernels on disk are today's code, and a bad cache costs only a compile."""

import sys
from importlib import import_module
from pathlib import Path
from time import time

import numba
import pytest

import cifeatures
from cifeatures import kernel_cache

SOURCES = {
    "toy_constants": "STEP = 1\n",
    "toy_unrelated": "OTHER = 1\n",
    "toy_subroutines": """
from cifeatures import (
    toy_constants,
)
from cifeatures.jit import subroutine

@subroutine
def step(number):
    return number + toy_constants.STEP
""",
    "toy_kernels": """from cifeatures.toy_subroutines import step
from cifeatures.jit import kernel

@kernel
def double(number):
    return 2 * step(number)
""",
}


class Toy:
    """Four more modules of the package, in a folder of their own."""

    def __init__(self, folder):
        self.folder = folder
        for name, source in SOURCES.items():
            (folder / f"{name}.py").write_text(source)

    def edit(self, name, old, new):
        (self.folder / f"{name}.py").write_text(SOURCES[name].replace(old, new))

    def forget(self):
        for name in SOURCES:
            sys.modules.pop(f"cifeatures.{name}", None)
            vars(cifeatures).pop(name, None)

    def start(self):
        """The kernel, as a new process would import it."""
        self.forget()
        kernel_cache.STARTED = time()
        import_module("cifeatures.toy_unrelated")
        return import_module("cifeatures.toy_kernels").double

    def run(self, number=10):
        kernel = self.start()
        return kernel(number), "loaded" if kernel.stats.cache_hits else "compiled"


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setattr(cifeatures, "__path__", [*cifeatures.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(kernel_cache, "STARTED", kernel_cache.STARTED)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    toy = Toy(tmp_path)
    yield toy
    toy.forget()


def test_a_kernel_is_compiled_again_only_after_a_change_that_can_affect_it(toy):
    assert [toy.run(), toy.run(0.25)] == [(22, "compiled"), (2.5, "compiled")]
    toy.edit("toy_unrelated", "1", "2")
    assert [toy.run(), toy.run(0.25)] == [(22, "loaded"), (2.5, "loaded")]
    toy.edit("toy_subroutines", "+", "-")
    assert toy.run() == (18, "compiled")
    toy.edit("toy_constants", "1", "2")
    assert [toy.run(), toy.run()] == [(16, "compiled"), (16, "loaded")]
    assert len(list(toy.folder.rglob("*.kernel"))) == 2


def test_a_process_that_outlives_an_upgrade_does_not_pass_on_its_old_code(toy):
    kernel = toy.start()
    toy.edit("toy_constants", "1", "2")
    assert kernel(10) == 22
    assert toy.run() == (24, "compiled")


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content.replace(b"\x7fELF", b"\0\0\0\0")[:-1] + b"?",
    ],
)
def test_a_damaged_file_is_replaced(toy, damage):
    toy.run()
    [path] = toy.folder.rglob("*.kernel")
    path.write_bytes(damage(path.read_bytes()))
    assert [toy.run(), toy.run()] == [(22, "compiled"), (22, "loaded")]


def test_a_full_disk_does_not_bring_back_the_old_code(toy, monkeypatch):
    def refuse(*_):
        raise OSError("No space left on device")

    toy.run()
    toy.edit("toy_constants", "1", "2")
    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert [toy.run(), toy.run()] == [(24, "compiled")] * 2


def test_no_folder_need_be_writable(toy, monkeypatch):
    (toy.folder / "__pycache__").touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(toy.folder / "__pycache__"))
    assert [toy.run(), toy.run()] == [(22, "compiled")] * 2
