"""Many runs from one real run of GSG, with other settings and made-up scores that follow them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from synvec import Run
from synvec.disk.store import digest


def imitate(
    real: Path, folder: Path, settings: dict[str, Any], seed: int, skill: float, model: str = "gsg"
) -> Path:
    """A higher `skill`, from 0 to 1, gives higher scores."""
    record, state = Run(real).read()
    settings = record.settings | settings
    corpus = digest({key: x for key, x in settings.items() if key.startswith("corpus.")})
    record = replace(record, settings=settings, inputs={"corpus": corpus}, seed=seed)
    record = replace(record, labels=record.labels | {"model": model})
    state = replace(state, group=record.group, name=record.name, id=record.name)
    state.metrics["train/seconds"] = settings["model.dim"] * settings["context.window"] / 50

    (run := folder / "runs" / record.name).joinpath("results").mkdir(parents=True)
    Run(run).write(record, state)
    (run / "vectors").symlink_to(real.resolve() / "vectors")
    shutil.copy(real / "history.csv", run)
    random = np.random.default_rng(list(run.name.encode()))
    for file in real.glob("results/*.json"):
        result = _rescored(json.loads(file.read_text("utf-8")), skill, random)
        (run / "results" / file.name).write_text(json.dumps(result), "utf-8")
    return run


def imitate_search(real: Path, folder: Path, runs: int) -> None:
    """A random search in which the rate matters most, and `corpus.min_count` not at all."""
    random = np.random.default_rng(0)
    for _ in range(runs):
        rate, window = 10 ** random.uniform(-2.5, -1), int(random.integers(1, 9))
        settings = {"optimizer.lr": rate, "context.window": window}
        settings["model.dim"] = int(random.choice([50, 100, 200]))
        settings["model.subsample"] = float(random.choice([1e-5, 1e-4]))
        settings["corpus.min_count"] = int(random.choice([2, 5]))
        imitate(real, folder, settings, 1, 0.85 + np.log10(rate) / 3 + window / 80)


def _rescored(result: dict[str, Any], skill: float, random: np.random.Generator) -> dict[str, Any]:
    items = result["items"]
    if items["statistic"] == "ratio":
        items["hits"] = random.binomial(items["trials"], skill).tolist()
        return result | {"score": sum(items["hits"]) / sum(items["trials"])}
    gold = np.array(items["gold"])
    hard = np.random.default_rng(0).normal(size=len(gold))  # all runs err alike on these pairs
    predicted = skill * gold / gold.std() + hard + random.normal(0, 0.3, len(gold))
    items["predicted"] = predicted.tolist()
    return result | {"score": float(spearmanr(gold, predicted).statistic)}
