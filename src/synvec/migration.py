"""Read what earlier releases stored. No other module knows their formats.

The tables here describe those releases, so they never follow a change to `conf/`.
"""

import json
import logging
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import yaml

from synvec.config.building import flattened
from synvec.errors import SynvecError

log = logging.getLogger(__name__)
Flat = dict[str, Any]

_TYPED_KEYS = {
    "data.batch_size": "optimizer.batch_size",
    "data.epochs": "model.epochs",
    "data.min_pair_count": "context.min_pair_count",
    "data.negative_span": "model.negative_span",
    "data.negatives": "model.negatives",
    "data.noise_exponent": "model.noise_exponent",
    "data.shrink_window": "context.shrink_window",
    "data.single_pairs": "model.independent_negatives",
    "data.subsample": "model.subsample",
    "data.weighting": "context.weighting",
}
_NO_POSTPROCESSING = {
    "postprocess.center": False,
    "postprocess.remove_components": 0,
    "postprocess.subwords": False,
}
_PADDED_TABLES = ("words", "contexts", "predicted")


def run_record(run: Path, old: dict[str, Any]) -> dict[str, Any]:
    """Convert a `run.json` of version 1, which left much to `config.yaml`, to version 2.

    Version 1 recorded too little to know a command's run again. So a trained run gets an input,
    `run_format`, that no new run has, and no classes from which a command could be printed.
    """
    settings = _NO_POSTPROCESSING | old["settings"]
    new: Flat = old | {"code": {}, "classes": {}, "choices": {}, "execution": {}, "starts": {}}
    new |= {"config_folders": [], "import_path": []}
    new |= {"last_job": old["started"], "overrides": [], "scorings": _scorings(run)}
    with suppress(OSError, ValueError, EOFError):
        words = len(np.load(run / "vectors" / "matrix.npy", mmap_mode="r"))
        new["data"] = old.get("data", {}) | {"words": words}
    if "vectors.digest" in settings:
        inputs = {"vectors": settings.pop("vectors.digest")}
        return new | {"command": "evaluate", "settings": settings, "inputs": inputs}

    config = _flat_config(run)
    new["command"] = "train"
    new["overrides"] = old.get("overrides") or []
    new["inputs"] = {"corpus": settings.pop("corpus.digest"), "run_format": "1"}
    new["settings"] = {
        key: x for key, x in config.items() if re.fullmatch(r"corpus\.[a-z]\w*", key)
    }
    for key, value in settings.items():
        key = _TYPED_KEYS.get(key) or re.sub(r"^data\.(?=context\.|representation\.)", "", key)
        if key.endswith("._target_"):
            new["code"][key.removesuffix("._target_")] = str(value).rpartition(".")[2]
        elif key in ("model.init_from", "model.fuse_with") and value:  # a digest of the vectors
            new["inputs"][key] = value
            new["settings"][key] = new["starts"][key] = config.get(key)
        elif not key.endswith("._partial_"):
            new["settings"][key] = value
    if new["code"]["model"] == "WON":
        new["checkpoint_use"] = "`order` and task=[ordering] read it"
    return new | _roles_in_studies(run.absolute().parents[1]).get(run.name, {})


def may_be_same_run(stored: Any, new: Any) -> bool:
    """Say whether a record of version 1 has the model, the corpus and the seed of a new one."""
    is_alike = stored.labels == new.labels and stored.seed == new.seed
    return is_alike and "run_format" in stored.inputs


def _scored_trials(journal: Path) -> list[dict[str, Any]]:
    """Return the trials of version 1 that have a score, from an Optuna journal."""
    latest = {}
    with suppress(OSError, ValueError):
        for line in journal.read_bytes().split(b"\n")[:-1]:
            trial = json.loads(line).get("user_attr", {}).get("attempt", {})
            if "share" in trial:
                latest[trial["stage"], trial["number"]] = trial
    return [trial for trial in latest.values() if trial["score"] is not None]


def _roles_in_studies(outputs: Path) -> dict[str, dict[str, Any]]:
    """Return the role of each run in the studies of version 1, by the run's name."""
    roles: dict[str, Flat] = {}
    for file in sorted(outputs.glob("studies/*/journal.log")):
        roles |= _roles_in_study(file, file.stat().st_size)
    return roles


@cache  # the size tells it when the file has grown
def _roles_in_study(file: Path, size: int) -> dict[str, Flat]:
    """Tell the trials apart by their length, and the winner by its score on test data."""
    study = file.parent.name
    scored = _scored_trials(file)
    roles: dict[str, Flat] = {}
    tested = []
    for trial in sorted(scored, key=lambda trial: trial["share"]):
        is_short = trial["share"] < 1 and not trial["is_whole"]
        roles[trial["run"]] = {"study": study, "trial": "short trial" if is_short else "trial"}
        results = (file.parents[2] / "runs" / trial["run"] / "results").rglob("*.json")
        if any(b'"split": "test"' in result.read_bytes() for result in results):
            mean_of_seeds = fmean(
                other["score"]
                for other in scored
                if other["setting"] == trial["setting"] and other["share"] == trial["share"]
            )
            tested.append((mean_of_seeds, trial["score"], trial["run"]))
    if tested:
        *_, winner = max(tested)
        roles[winner]["won"] = {study: True}
    return roles


def vectors_digest(run: Path) -> str | None:
    """Compute the digest that a run of version 1 lacks, which takes reading its vectors."""
    from synvec.vectors.word_vectors import WordVectors, digest_vectors

    with suppress(SynvecError):
        return digest_vectors(WordVectors.load(run))
    return None


def remove_padding(checkpoint: dict[str, Any], dim: int) -> None:
    """Cut off the kernels' padding, which checkpoints held before version 2 of their tables."""
    if checkpoint.get("tables", {}).get("format_version", 1) > 1:
        return
    weights = checkpoint["state_dict"]
    shapes = [weights[name].shape for name in _PADDED_TABLES if name in weights]
    optimizers = checkpoint.get("optimizer_states", [])
    for tensors in [weights, *(state for each in optimizers for state in each["state"].values())]:
        for name, tensor in tensors.items():
            if getattr(tensor, "shape", None) in shapes and name != "squares":  # a kernel's own
                tensors[name] = tensor[:, :dim].contiguous()


def describe_tables(run: Path, record: dict[str, Any], checkpoint: dict[str, Any]) -> None:
    """Complete a checkpoint of the first release, which has only weights, from its run."""
    if "tables" in checkpoint:
        return
    from synvec.vectors.word_vectors import WordVectors

    vectors = WordVectors.load(run)
    labels = record["labels"]
    given = {key.removeprefix("model."): value for key, value in record["settings"].items()}
    given.pop("fuse_with", None)
    names = "dim export pooling x_max alpha hidden init_std sparse validate_every patience scorer"
    names += " feed mask_placed fusion_weight softmax"
    checkpoint["hyper_parameters"] = {name: given[name] for name in names.split() if name in given}
    are_words = labels["representation"] in ("unbound", None) and labels["context"] != "pairs"
    export = given.get("export", "table")
    if export == "auto":
        export = "sum" if are_words and record["code"]["model"] == "GloVe" else "word"
    exported = {"word": ["words"], "context": ["contexts"], "sum": ["words", "contexts"]}
    words = _packed(vectors.words, vectors.vocabulary.counts)
    contexts: Any = None
    if are_words:
        contexts = "words"
    elif export == "context":
        words, contexts = _packed([], []), words
    checkpoint["tables"] = {
        "format_version": 1,
        "vocabulary": words,
        "contexts": contexts,
        "normalization": vectors.normalization.settings(),
        "exported": exported.get(export, [export]),
        "earlier": None,
    }


def _packed(words: list[str], counts: Any) -> tuple[str, Any]:
    import torch

    return json.dumps(words), torch.tensor(counts)


def _flat_config(run: Path) -> Flat:
    file = run / "config.yaml"
    try:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        return flattened(yaml.load(file.read_bytes(), loader))
    except (OSError, AttributeError, yaml.YAMLError):
        log.warning(f"{file} is missing or damaged, so the run's corpus keys are not known.")
        return {}


def _scorings(run: Path) -> dict[str, Any]:
    """Date the current results after those set aside, which is all that version 1 tells."""
    scorings = {}
    for file in run.glob("results/*.json"):
        with suppress(OSError), file.open("rb") as stream:
            if key := re.match(rb'\{"key": "(\w+)"', stream.read(64)):
                scorings[f"{file.stem}-{key[1].decode()}"] = {"time": "0"}
    return scorings
