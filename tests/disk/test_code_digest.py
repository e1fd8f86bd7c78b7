import os
import subprocess
import sys
from datetime import timedelta
from functools import partial
from importlib import import_module, invalidate_caches, reload

import pytest
import torch
from pytorch_lightning.callbacks import LambdaCallback, Timer

from synvec.disk.code_digest import code_digest, import_folder, object_digest
from synvec.disk.store import Store

PARTS = """
import functools
from dataclasses import dataclass
import numpy as np
import lab.helpers
import torch_utils
from lab import listed
from bases import Base

SCALE, TABLE, WEIGHTS = 101, {"a": 102}, np.array([103])

@functools.cache
def cached(x): return x + 104

@dataclass(frozen=True)
class Part(Base):
    size: int = 105
    limit = 106

    def loss(self, x, margin=107):
        # a comment
        scaled = [cached(y) * SCALE + 108 for y in TABLE.values() if y in {1, "b", "c"}]
        return scaled, lab.helpers.scale(), torch_utils.VALUE, listed.VALUE, WEIGHTS

    @property
    def wide(self): return 109

    @staticmethod
    def alone():
        import late
        return late.VALUE + 110

class Other(Base):
    pass
"""
FILES = {
    "parts.py": PARTS,
    "bases.py": "class Base:\n    def inherited(self): return 111\n",
    "late.py": "import parts\nVALUE = 112\n",
    "torch_utils.py": "try:\n    import absent.too\nexcept ImportError:\n    VALUE = 113\n",
    "lab/helpers.py": "from .deep.inner import VALUE\ndef scale(): return VALUE + 114\n",
    "lab/listed.py": "VALUE = 115\n",
    "lab/deep/__init__.py": "VALUE = 116\n",
    "lab/deep/inner.py": "VALUE = 117\n",
    "lab/plots.py": "VALUE = 200\n",
    "unrelated.py": "VALUE = 200\n",
}


def forget_the_modules():
    for name in list(sys.modules):
        if name.partition(".")[0] in ("parts", "bases", "late", "torch_utils", "lab", "unrelated"):
            del sys.modules[name]
    invalidate_caches()


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write the files, with one replacement."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)

    def write(old="", new=""):
        for name, text in FILES.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text.replace(old, new))

    yield write
    forget_the_modules()


@pytest.fixture(params=["module", "notebook"])
def load(request, write):
    """Return the class as a new process would have it, after one replacement in the code."""

    def load(old="", new=""):
        write(old, new)
        forget_the_modules()
        if request.param == "module":
            return import_module("parts").Part
        notebook = {"__name__": "__main__"}
        exec(PARTS.replace(old, new), notebook)
        return notebook["Part"]

    return load


def test_an_edit_to_any_code_that_a_class_uses_shows(load):
    digests = [code_digest(load(str(number), "0")) for number in range(100, 118)]
    assert len(set(digests)) == len(digests)


def test_comments_and_other_files_do_not_count(load):
    before = code_digest(load())
    assert code_digest(load("# a comment", "\n\n")) == code_digest(load("200", "0")) == before


def test_neither_running_the_code_nor_other_imports_change_the_digest(load):
    part = load()
    before = code_digest(part)
    part().loss(1)
    part.alone()
    import_module("unrelated")
    import_module("lab.plots")
    assert code_digest(part) == before


def test_a_notebooks_other_cells_do_not_count():
    notebook = {"__name__": "__main__"}
    exec("class Part:\n    def loss(self, batch): return batch.words", notebook)
    before = code_digest(notebook["Part"])
    exec("batch, words = 1, 2", notebook)
    assert code_digest(notebook["Part"]) == before


@pytest.mark.slow
def test_another_process_finds_the_same_digest(load, tmp_path):
    part = load()
    start = PARTS if part.__module__ == "__main__" else "from parts import Part"
    code = f"{start}\nimport synvec.disk.code_digest as c; print(c.code_digest(Part))"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.strip() == code_digest(part)


def test_only_a_users_class_has_a_digest_and_a_folder(write, tmp_path):
    write()
    parts = import_module("parts")
    assert code_digest(parts.Part) != code_digest(parts.Other)
    assert import_folder(parts.Part) == str(tmp_path)
    for kind in (Store, Timer, timedelta, dict):
        assert code_digest(kind) is import_folder(kind) is None


def test_an_edit_counts_once_its_code_may_be_running(write, monkeypatch):
    write()
    parts = import_module("parts")
    before = code_digest(parts.Part)
    write("108", "0")
    assert code_digest(parts.Part) == before  # as in the later jobs of a multirun
    monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)
    in_a_notebook = code_digest(parts.Part)
    assert len({before, in_a_notebook, code_digest(reload(parts).Part)}) == 3


def test_old_code_never_takes_the_digest_of_its_edited_file(write, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    write()
    parts = import_module("parts")
    os.utime(parts.__cached__, (0, 0))  # the import was long ago
    (tmp_path / "parts.py").write_text(PARTS.replace("108", "0"))
    assert code_digest(parts.Part) != code_digest(reload(parts).Part)


def scaling(factor):
    return LambdaCallback(on_train_end=lambda trainer, model: model.words.data.mul_(factor))


@pytest.mark.parametrize(
    "make",
    [
        lambda n: Timer(timedelta(seconds=n)),
        scaling,
        lambda n: scaling(torch.tensor(n)),
        lambda n: LambdaCallback(on_train_end=[None, lambda *_: 1, lambda *_: 2][n]),
        lambda n: LambdaCallback(on_train_end=partial(print, end=" " * n)),
        lambda n: LambdaCallback(on_train_end=Timer(timedelta(seconds=n)).on_train_end),
    ],
)
def test_callbacks_are_told_apart_by_all_that_they_hold(make):
    assert object_digest(make(1)) == object_digest(make(1)) != object_digest(make(2))
