"""Ways to reach the product that many tests share."""

import json
import os
import shutil
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

import synvec
from synvec.config.composing import invoke
from synvec.jobs import pipeline

REPOSITORY = Path(__file__).parents[1]
SYNVEC = [sys.executable, "-m", "synvec"]
TOY = ["corpus=toy", "corpus.size=6000", "corpus.min_count=2", "model.dim=12", "model.epochs=2"]
TOY += ["model.hidden=16", "model.subsample=0", "threads=1", "trainer.enable_progress_bar=false"]
TOY += ["postprocess.center=false"]
TRAINED_MODELS = ["gsg", "gbow", "glove", "sgns", "ssg", "cwindow", "won", "lstmlm"]


def toy_overrides(folder, *overrides):
    """A small, quick job. Later overrides replace earlier ones of the same key."""
    given = [*TOY, "task=[]", "logger=csv", f"output_dir={folder}", *overrides]
    if any(o.startswith("corpus=") for o in overrides):
        given.remove("corpus.size=6000")
    return list({override.partition("=")[0]: override for override in given}.values())


def train(folder, *overrides, **objects):
    return synvec.train(*toy_overrides(folder, *overrides), **objects)


def assembled(folder, *overrides):
    """A job that has read its corpus, and so has its whole record."""
    job = pipeline.assemble(*invoke("train", toy_overrides(folder, *overrides)))
    job.read_corpus()
    return job


def prepared(folder, *overrides):
    """A job's data and model, ready to train."""
    job = assembled(folder, *overrides)
    job.prepare_source()
    job.source.build_model()
    return job.source


def text_corpus(folder, text):
    """The overrides that train on these tokenised lines."""
    path = folder / f"corpus-{zlib.crc32(text.encode())}.txt"
    path.write_text(text, "utf-8")
    return "corpus=text", f"corpus.path={path}", "corpus.tokenizer=whitespace", "corpus.min_count=1"


def command(*arguments, cwd, launcher=SYNVEC, **variables):
    return subprocess.run(
        [*launcher, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )


def runs_in(folder):
    return [synvec.Run(path) for path in sorted((folder / "runs").glob("*"))]


def has_logged_a_loss(folder):
    return any("train/loss" in file.read_text() for file in folder.glob("runs/*/history.csv"))


def wandb_runs(run):
    """What the W&B client wrote for a run directory: one entry each time it was started."""
    return [_read_wandb(file) for file in sorted(run.path.glob("wandb/offline-run-*/*.wandb"))]


def _read_wandb(file):
    found = {"history": [], "artifacts": [], "exit_code": None}
    for record in _records(file.read_bytes()):
        kind = record.WhichOneof("record_type")
        if kind == "run":
            found |= {"id": record.run.run_id, "group": record.run.run_group}
            found["config"] = _items(record.run.config.update)
        elif kind == "history":
            found["history"].append(_items(record.history.item))
        elif kind == "artifact":
            found["artifacts"].append(record.artifact.type)
        elif kind == "exit":
            found["exit_code"] = record.exit.exit_code
    found["summary"] = {key: value for row in found["history"] for key, value in row.items()}
    return found


def _items(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def _records(content):
    """A LevelDB log: pieces with 7-byte headers, in blocks of 32 KiB."""
    from wandb.proto.wandb_internal_pb2 import Record

    at, pieces = 7, b""
    while at + 7 <= len(content):
        if -at % 32768 < 7:
            at += -at % 32768
        _, size, kind = struct.unpack_from("<IHB", content, at)
        pieces, at = pieces + content[at + 7 : at + 7 + size], at + 7 + size
        if kind in (1, 4) and at <= len(content):  # whole, or a last piece
            yield Record.FromString(pieces)
            pieces = b""


def require(program):
    """A program that is missing skips a test, except in CI."""
    if not (path := shutil.which(program)):
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"{program} is not installed")
    return path


def compiled(folder, body, columns="twocolumn"):
    """The text of an article with this body, in which nothing may stick out."""
    preamble = rf"\documentclass[{columns}]{{article}}\usepackage{{booktabs,graphicx}}"
    (folder / "paper.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    for _ in range(2):
        done = command("-halt-on-error", "paper.tex", cwd=folder, launcher=[require("pdflatex")])
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout
    assert "too large" not in done.stdout
    return command("paper.pdf", "-", cwd=folder, launcher=[require("pdftotext")]).stdout
