"""What earlier releases stored, as today's code reads it. No other module knows their formats.

The tables here describe those releases, so they never follow a change to `conf/`.
"""

import json
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import yaml

from synvec.config.building import flattened
from synvec.corpus.tokenize.version import tokenizer_version
from synvec.errors import SynvecError

log = logging.getLogger(__name__)
Flat = dict[str, Any]

_TYPED_KEYS = {
    "data.batch_size": "optimizer.batch_size",
    **{f"data.{key}": f"context.{key}" for key in ("min_pair_count", "shrink_window", "weighting")},
    **{
        f"data.{key}": f"model.{key}"
        for key in ("epochs", "negatives", "noise_exponent", "subsample", "negative_span")
    },
}
_EXECUTION = ("optimizer.merge", "optimizer.in_flight", "optimizer.private_rows")
_NO_POSTPROCESSING = {
    "postprocess.center": False,
    "postprocess.remove_components": 0,
    "postprocess.subwords": False,
}
_OPTIONS = {  # for each class whose name in lower case is not its option
    "TextCorpus": "text",
    "ConlluCorpus": "conllu",
    "JsonlCorpus": "jsonl",
    "TableCorpus": "table",
    "TokenLists": "tokens",
    "ToyCorpus": "toy",
    "WikiSample": "wiki_sample",
    "WikipediaCorpus": "wikipedia",
    "SpacyParser": "spacy",
    "StanzaParser": "stanza",
    "Dependency": "deps",
}
_RAW_TEXT = ("TextCorpus", "JsonlCorpus", "TableCorpus", "TokenLists", "Sample", "WikipediaCorpus")
_PADDED_TABLES = ("words", "contexts", "predicted")


def run_record(
    run: Path, old: dict[str, Any], identity_of: Callable[[Path], str]
) -> dict[str, Any]:
    """The content of a `run.json` of version 1, which left much to `config.yaml`, in version 2."""
    config = _flat_config(run)
    new: Flat = old | {"format_version": 2, "last_job": old["started"]}
    new |= {"overrides": [], "starts": {}}
    new |= {"code": {}, "classes": {}, "choices": {}, "execution": {}}
    new |= {"config_folders": [], "import_path": [], "scorings": _scorings(run)}
    with suppress(OSError, ValueError, EOFError):
        words = len(np.load(run / "vectors" / "matrix.npy", mmap_mode="r"))
        new["data"] = old.get("data", {}) | {"words": words}
    settings = _NO_POSTPROCESSING | old["settings"]
    if "vectors.digest" in settings:
        inputs = {"vectors": settings.pop("vectors.digest")}
        return new | {"command": "evaluate", "settings": settings, "inputs": inputs}
    new |= {"command": "train", "overrides": old.get("overrides") or []}
    new["inputs"] = {"corpus": settings.pop("corpus.digest")}
    new["settings"] = _corpus_settings(run, config) | _typed_settings(settings)
    _move_classes(new)
    if new["code"]["model"] in ("SVD", "Random"):
        _drop_steps(new)
    else:
        _complete_training(new, config)
        _move_starts(run, new, config, identity_of)
    _add_choices(new)
    _add_tokenizer(new)
    return new | _parts_in_studies(run.absolute().parents[1]).get(run.name, {})


def attempt(fields: dict[str, Any]) -> dict[str, Any]:
    """A trial of a study of version 1, in which a "long" run might be shorter than the whole."""
    if "share" not in fields:
        return fields
    new = {k: x for k, x in fields.items() if k not in ("share", "is_whole", "scoring_seconds")}
    if fields["stage"] == "long" and fields["share"] < 1:
        new |= {"outcome": "too slow", "score": None, "error": "It did not fit at full length."}
    return new


def adopted_study(
    studies: Path, ranges: dict[str, Any], gives: Callable[[list[str], str, float], bool]
) -> Path | None:
    """Version 1 named a study by too little, so it is known again by its ranges and its runs."""
    from optuna.distributions import distribution_to_json

    wanted = {name: distribution_to_json(values) for name, values in ranges.items()}
    for file in sorted(studies.glob("*/journal.log")):
        entries = _journal(file, file.stat().st_size)
        drawn = {e["param_name"]: e["distribution"] for e in entries if "param_name" in e}
        runs = [a for a in _attempts(entries) if a["share"] == 1 and a["score"] is not None]
        firsts = [a for a in runs if a["seed"] == runs[0]["seed"]]
        if (
            drawn.items() <= wanted.items()
            and firsts
            and all(gives(a["setting"], a["run"], a["score"]) for a in firsts)
        ):
            return file.parent
    return None


@cache
def _journal(file: Path, size: int) -> list[dict[str, Any]]:
    """The entries of an Optuna journal. Its size tells the cache when it has grown."""
    with suppress(OSError, ValueError):
        return [json.loads(line) for line in file.read_bytes().split(b"\n")[:-1]]
    return []


def _attempts(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    saved = (entry["user_attr"].get("attempt") for entry in entries if "user_attr" in entry)
    return list({(a["stage"], a["number"]): a for a in saved if a and "share" in a}.values())


def _parts_in_studies(outputs: Path) -> dict[str, dict[str, Any]]:
    """For each run of a study of version 1, its part. Only a winner was scored on test data."""
    parts: dict[str, Flat] = {}
    for file in sorted(outputs.glob("studies/*/journal.log")):
        parts |= _parts_in_study(file, file.stat().st_size)
    return parts


@cache
def _parts_in_study(file: Path, size: int) -> dict[str, dict[str, Any]]:
    scored = [a for a in _attempts(_journal(file, size)) if a["score"] is not None]
    parts: dict[str, Flat] = {}
    tested = []
    for a in sorted(scored, key=lambda a: a["share"]):
        is_short = a["share"] < 1 and not a["is_whole"]
        parts[a["run"]] = {
            "study": file.parent.name,
            "trial": "short trial" if is_short else "trial",
        }
        results = (file.parents[2] / "runs" / a["run"] / "results").rglob("*.json")
        if any(b'"split": "test"' in result.read_bytes() for result in results):
            seeds = [b for b in scored if (b["setting"], b["share"]) == (a["setting"], a["share"])]
            tested.append((fmean(b["score"] for b in seeds), a["score"], a["run"]))
    if tested:
        parts[max(tested)[2]]["won"] = {file.parent.name: True}
    return parts


def vectors_digest(run: Path) -> str | None:
    """Compute the digest that a run of version 1 lacks, which takes reading its vectors."""
    from synvec.vectors.word_vectors import WordVectors, digest_vectors

    with suppress(SynvecError):
        return digest_vectors(WordVectors.load(run))
    return None


def remove_padding(checkpoint: dict[str, Any], dim: int) -> None:
    """Before version 2 of their tables, checkpoints held the kernels' padding."""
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
    """A checkpoint of the first release has only weights; the rest of its run tells the rest."""
    if "tables" in checkpoint:
        return
    from synvec.vectors.word_vectors import WordVectors

    vectors, labels = WordVectors.load(run), record["labels"]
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
    """Nothing says when a result was made, but the current ones came after those set aside."""
    scorings = {}
    for file in run.glob("results/*.json"):
        with suppress(OSError), file.open("rb") as stream:
            if key := re.match(rb'\{"key": "(\w+)"', stream.read(64)):
                scorings[f"{file.stem}-{key[1].decode()}"] = {"time": "0"}
    return scorings


def _typed_settings(settings: Flat) -> Flat:
    keys = dict(_TYPED_KEYS)
    if settings["model._target_"].endswith(".GSG"):
        keys["data.single_pairs"] = "model.independent_negatives"
    return {
        keys.get(key, re.sub(r"^data\.(?=context\.|representation\.)", "", key)): value
        for key, value in settings.items()
        if not key.endswith("._partial_")
    }


def _corpus_settings(run: Path, config: Flat) -> Flat:
    is_parsed = config.get("data.context.name") == "deps" and config.get(
        "corpus._target_", ""
    ).endswith(_RAW_TEXT)
    nodes = ("corpus.", "parser.") if is_parsed else "corpus."
    left_out = ("corpus._shared_", "corpus.epochs", "corpus.path.data_dir")
    settings = {k: x for k, x in config.items() if k.startswith(nodes) and k not in left_out}
    if settings:
        settings["corpus.max_tokens"] = None
    if "corpus.path" in settings:
        settings["corpus.path"] = _absolute(run, config, settings["corpus.path"])
    return settings


def _absolute(run: Path, config: Flat, path: Any) -> str:
    """The folder in which the command was typed shows in a relative `output_dir`."""
    path, outputs = Path(str(path)).expanduser(), Path(str(config.get("output_dir"))).parts
    folder = run.absolute().parents[1]
    if folder.parts[len(folder.parts) - len(outputs) :] != outputs or Path(*outputs).is_absolute():
        return str(path)
    return str(Path(*folder.parts[: len(folder.parts) - len(outputs)], path))


def _move_classes(new: dict[str, Any]) -> None:
    """A user's code was not recorded, so no command can be known to mean the same."""
    for key in [key for key in new["settings"] if key.endswith("._target_")]:
        node, path = key.removesuffix("._target_"), str(new["settings"].pop(key))
        is_known = path.startswith(("synvec.", "torch.", "pytorch_lightning."))
        is_known &= not node.startswith("callbacks.given")
        new["code"][node] = path.rpartition(".")[2] + ("" if is_known else " unrecorded")
        if is_known:
            new["classes"][node] = path


def _drop_steps(new: dict[str, Any]) -> None:
    for key in ("model.epochs", "optimizer.batch_size", "model.freeze"):
        new["settings"].pop(key, None)
    for part in ("code", "classes"):
        new[part].pop("data", None)
    new["processes"] = 1


def _complete_training(new: dict[str, Any], config: Flat) -> None:
    """Add the keys that were left out at their defaults, and drop those that had no effect."""
    settings, model = new["settings"], new["code"]["model"]
    for key, value in {"model.subwords": False, "model.freeze": False}.items():
        settings.setdefault(key, value)
    if new["code"]["data"] == "BagData":
        is_composed = settings["model.subwords"] and settings.get("model.export") != "context"
        least = 32 if is_composed and model != "CWindow" else 1
        span = settings.get("model.negative_span", 1)
        settings["model.negative_span"] = span if span > least else 1
    if settings["model.freeze"]:
        settings |= _NO_POSTPROCESSING
    if model == "WON":
        new["checkpoint_use"] = "`order` and task=[ordering] read it"
    elif model != "LSTMLM":
        settings["trainer.precision"] = "32-true"
    if config.get("score_every") and any(key.startswith("callbacks.") for key in new["code"]):
        settings["score_every"] = config["score_every"]
    ignored = ("trainer.max_epochs", "trainer.gradient_clip_", "trainer.limit_", "trainer.strategy")
    new["settings"] = {key: x for key, x in settings.items() if not key.startswith(ignored)}
    new["execution"] = {key: new["settings"].pop(key) for key in _EXECUTION if key in settings}
    nodes = config.get("trainer.num_nodes", 1)
    new["execution"] |= {"trainer.devices": new["processes"] // nodes, "trainer.num_nodes": nodes}


def _move_starts(
    run: Path, new: dict[str, Any], config: Flat, identity_of: Callable[[Path], str]
) -> None:
    """Where the settings had a start's digest, they now have its path."""
    settings = new["settings"]
    settings.setdefault("model.init_from", None)
    for key in ("model.init_from", "model.fuse_with"):
        if settings.get(key):
            new["inputs"][key], new["starts"][key] = settings[key], config.get(key)
            is_path = not str(config.get(key)).startswith("best:")
            settings[key] = _absolute(run, config, config.get(key)) if is_path else config[key]
    if stage := config.get("model.pretrain"):
        folder = run.with_name(Path(config["model.fuse_with"]).name)
        settings["model.fuse_with"] = new["starts"]["model.fuse_with"] = stage
        with suppress(SynvecError):
            new["inputs"]["model.fuse_with"] = identity_of(folder)


def _add_choices(new: dict[str, Any]) -> None:
    groups = ("corpus", "parser", "model", "context", "representation", "optimizer")
    names = {group: new["code"][group] for group in groups if group in new["classes"]}
    choices = {group: _OPTIONS.get(name, name.lower()) for group, name in names.items()}
    if "corpus.path" in new["code"]:
        choices["corpus"] = "ewt"
    if algorithm := new["code"].get("optimizer.algorithm"):
        choices["optimizer"] = algorithm.lower() if algorithm in ("Adagrad", "SMORMS3") else "sgd"
    label = new["labels"]["model"]
    if label in ("semantic", "syntactic"):
        choices["experiment"] = label
        del choices["model"]
    elif label in ("sgns", "fasttext", "ssg", "won_fused"):
        choices["model"] = label
    new["choices"] = choices


def _add_tokenizer(new: dict[str, Any]) -> None:
    """Its libraries' versions were not recorded, so they are taken to be those installed now."""
    settings = new["settings"]
    reader = new["code"].get("corpus")
    is_prose = settings.get("corpus.tokenizer", "whitespace") != "whitespace"
    is_prose &= reader != "TokenLists" and new["labels"]["context"] != "pairs"
    if (is_prose or reader == "WikiSample") and new["labels"]["context"] != "deps":
        new["inputs"]["tokenizer"] = tokenizer_version(1, settings.get("corpus.language", "en"))
