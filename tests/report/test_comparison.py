import csv
import json
import re

import numpy as np
import pytest

import synvec
from synvec.report.comparison import Comparison
from tests.support import command, runs_in, train, wandb_runs

UNBOUND, BOUND = "gsg linear unbound", "gsg linear bound"
AWKWARD = "=1+1 <b>a&b_[red]%|$x$.txt"


def cells(comparison, name):
    (column,) = (column for column in comparison.columns if column.name == name)
    return {row.name: cell for row, cell in column.cells.items()}


def evaluate(folder, vectors, *overrides):
    return synvec.evaluate(f"vectors='{vectors}'", f"output_dir={folder}", "logger=csv", *overrides)


def test_rows_are_means_over_seeds_with_marks_and_effects(grid):
    comparison = Comparison.of([grid])
    tagging = cells(comparison, "tagging")
    assert tagging.keys() == {BOUND, UNBOUND, "random"}
    scores = [run.scores["tagging"] for run in runs_in(grid) if "-bound-" in run.path.name]
    assert tagging[BOUND].mean.value == pytest.approx(np.mean(scores)) and len(scores) == 2
    assert max(tagging.values(), key=lambda cell: cell.mean.value).mark == "best"
    assert cells(comparison, "similarity")[BOUND].coverage == pytest.approx(6 / 7)
    effects = {r["change"]: r for r in comparison.effect_records() if r["task"] == "tagging"}
    bound, unbound, random = (tagging[name].mean.value for name in (BOUND, UNBOUND, "random"))
    assert effects["bound - unbound"]["value"] == pytest.approx(bound - unbound)
    assert effects["gsg - random"]["value"] == pytest.approx((bound + unbound) / 2 - random)


def test_a_setting_that_differs_names_the_rows(grid, tasks):
    train(grid, *tasks, "model.epochs=10", "context.window=1")
    names = [row.name for row in Comparison.of([grid]).rows]
    assert {f"{UNBOUND} context.window={n}" for n in (1, 5)} < set(names) and len(names) == 4


def test_another_protocol_or_data_set_gets_a_column_of_its_own(grid, tasks, tmp_path):
    (tmp_path / "other.txt").write_text("dog fox 9\ndog in 1\nowl often 2\n")
    changed = "task.tagging.c=9", f"task.similarity.path={tmp_path / 'other.txt'}"
    train(grid, *tasks, "model=gbow", *changed)
    comparison = Comparison.of([grid])
    assert [c.name for c in comparison.columns] == [
        f"{task} #{n}" for task in ("similarity", "tagging") for n in (1, 2)
    ]
    assert sorted(len(column.cells) for column in comparison.columns) == [1, 1, 3, 3]
    assert any("c=9" in note for note in comparison.notes)


def test_unfinished_runs_are_marked(grid, tasks):
    runs_in(grid)[0].update(status="running")
    with pytest.raises(synvec.SynvecError, match="finite"):
        train(grid, *tasks, "model=gbow", "optimizer.lr=1e30")
    out = synvec.compare(f"output_dir={grid}", f"out={grid / 'report'}")
    with (out / "results.csv").open(encoding="utf-8") as stream:
        lines = list(csv.DictReader(stream))
    assert sum(line["status"] == "1 unfinished" for line in lines) == 3
    assert [line["score"] for line in lines if line["model"] == "gbow"] == [""]


def test_a_later_evaluation_joins_the_row_of_its_run(grid, tasks):
    run = train(grid, "model=gbow")
    evaluate(grid, run.path, *tasks)
    comparison = Comparison.of([grid])
    assert len(comparison.rows) == 4 and "gbow linear unbound" in cells(comparison, "tagging")


def test_a_result_without_items_is_compared_by_its_seeds_alone(grid):
    for file in grid.glob("runs/*/results/tagging.json"):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"items": {}}))
    comparison = Comparison.of([grid])
    assert len(cells(comparison, "tagging")) == 3
    assert any("tagging: " in note and "no items" in note for note in comparison.notes)


def test_the_command_writes_every_format_and_outside_names_stay_text(grid, tasks, tmp_path):
    (tmp_path / AWKWARD).write_text("dog 1 0\nfox 1 .2\nin 0 1\nhorse 1 .4\n")
    evaluate(grid, tmp_path / AWKWARD, *tasks)
    done = command("compare", cwd=tmp_path, COLUMNS="150")
    assert done.returncode == 0 and AWKWARD in done.stdout and "Warning" not in done.stderr
    texts = {file.name: file.read_text("utf-8") for file in (tmp_path / "report").iterdir()}
    assert f"'{AWKWARD}" in [
        line["row"] for line in csv.DictReader(texts["results.csv"].split("\n"))
    ]
    assert r"=1+1 \<b\>a\&b\_\[red\]%\|\$x\$.txt" in texts["results.md"]
    latex = r"=1+1 \textless{}b\textgreater{}a\&b\_{[}red]\%\textbar{}\$x\$.txt"
    assert latex in texts["results.tex"]
    assert "<b>" not in texts["index.html"] and "bound - unbound" in texts["effects.csv"]


def test_the_tables_go_to_wandb(grid):
    out = synvec.compare(f"output_dir={grid}", f"out={grid / 'report'}", "logger=wandb")
    (logged,) = wandb_runs(synvec.Run(out))
    assert logged["exit_code"] == 0 and logged["summary"]["results.nrows"] == 6
    (file,) = out.glob("wandb/offline-run-*/files/media/table/results*.json")
    table = json.loads(file.read_text())
    assert {line[table["columns"].index("row")] for line in table["data"]} > {BOUND, "random"}


def test_a_folder_without_runs_is_named(tmp_path):
    with pytest.raises(synvec.SynvecError, match=re.escape(f"no run in {tmp_path}")):
        synvec.compare(f"runs=[{tmp_path}]", f"out={tmp_path / 'report'}")
    assert not list(tmp_path.iterdir())
