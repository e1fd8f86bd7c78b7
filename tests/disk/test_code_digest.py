import subprocess
import sys
from datetime import timedelta
from importlib import import_module

import pytest
import torch
from pytorch_lightning.callbacks import LambdaCallback, Timer

from synvec.disk.code_digest import code_digest, object_digest
from synvec.models.gsg import GSG

PARTS = """
import functools
from dataclasses import dataclass
import numpy as np
import helpers
from helpers import imported

SCALE, TABLE, WEIGHTS, CACHE = 2, {"a": 1}, np.array([1.5]), {}

@functools.cache
def cached(x): return x + 10

def unused(): return 20

class Base:
    def inherited(self): return 30

@dataclass(frozen=True)
class Part(Base):
    size: int = 40
    limit = 50

    def loss(self, x, margin=60):
        # a comment
        CACHE[x] = [cached(y) * SCALE + 70 for y in TABLE.values() if y in {1, "b", "c"}]
        return imported() + helpers.qualified() + WEIGHTS

    @property
    def wide(self): return 80

    @staticmethod
    def alone():
        import late
        return late.VALUE
"""
FILES = {
    "parts.py": PARTS,
    "helpers.py": "def imported(): return 90\ndef qualified(): return 100\n",
    "late.py": "VALUE = 110\n",
}


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    """The class, after one replacement in its files."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)

    def load(old="", new=""):
        for name, text in FILES.items():
            (tmp_path / name).write_text(text.replace(old, new))
            sys.modules.pop(name.removesuffix(".py"), None)
        return import_module("parts").Part

    yield load
    for name in FILES:
        sys.modules.pop(name.removesuffix(".py"), None)


@pytest.mark.parametrize(
    "old", ["= 2,", '"a": 1', "1.5", "+ 10", "30", "40", "50", "60", "70", "80", "90", "100", "110"]
)
def test_an_edit_to_anything_that_a_class_uses_shows(loaded, old):
    edited = old.replace("0", "1").replace("2", "3").replace(": 1", ": 2").replace(".5", ".6")
    assert code_digest(loaded()) != code_digest(loaded(old, edited))


@pytest.mark.parametrize(("old", "new"), [("return 20", "return 21"), ("# a comment", "\n\n")])
def test_other_edits_do_not(loaded, old, new):
    assert code_digest(loaded()) == code_digest(loaded(old, new))


def test_neither_running_the_code_nor_another_process_changes_it(loaded, tmp_path):
    before = code_digest(part := loaded())
    part().loss(1)
    code = "import parts, synvec.disk.code_digest as c; print(c.code_digest(parts.Part))"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert code_digest(part) == before == printed.strip() and code_digest(GSG) is None


def scaling(factor):
    return LambdaCallback(on_train_end=lambda trainer, model: model.words.data.mul_(factor))


@pytest.mark.parametrize(
    "make",
    [
        lambda n: Timer(timedelta(seconds=n)),
        scaling,
        lambda n: scaling(torch.tensor(n)),
        lambda n: LambdaCallback(on_train_end=[None, lambda *_: 1, lambda *_: 2][n]),
    ],
)
def test_callbacks_are_told_apart_by_all_that_they_hold(make):
    assert object_digest(make(1)) == object_digest(make(1)) != object_digest(make(2))
