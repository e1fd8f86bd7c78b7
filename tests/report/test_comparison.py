import csv
import json
import re
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

import synvec
from benchmarks.imitations import imitate
from synvec.report.comparison import Comparison
from synvec.runs.printing import as_csv
from tests.support import runs_in, train, wandb_runs

UNBOUND, BOUND = "gsg linear unbound", "gsg linear bound"
AWKWARD = "=1+1 <b>a&b_[red]%|$x$.txt"


def cells(comparison, name):
    (column,) = (column for column in comparison.columns if column.name == name)
    return {row.name: cell for row, cell in column.standings.items()}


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
    records = (r for r in comparison.effect_records() if r["method"] != "best")
    effects = {r["change"]: r for r in records if r["task"] == "tagging"}
    bound, unbound, random = (tagging[name].mean.value for name in (BOUND, UNBOUND, "random"))
    assert effects["bound - unbound"]["value"] == pytest.approx(bound - unbound)
    assert effects["gsg - random"]["value"] == pytest.approx((bound + unbound) / 2 - random)


def test_a_callback_names_only_the_row_that_has_it(tmp_path, similarity):
    train(tmp_path, *similarity)
    train(tmp_path, *similarity, "callbacks=[rates]")
    plain, watched = (row.name for row in Comparison.of([tmp_path]).rows)
    assert plain == "gsg linear unbound" and "callbacks.rates" in watched


def test_a_setting_that_differs_names_the_rows(real, tmp_path):
    for window in (1, 10):
        imitate(real, tmp_path, {"context.window": window}, 1, 0.5)
    names = [row.name for row in Comparison.of([tmp_path]).rows]
    assert names == [f"{UNBOUND} context.window=1", f"{UNBOUND} context.window=10"]


def test_another_protocol_or_data_set_gets_a_column_of_its_own(grid, tasks, tmp_path):
    (tmp_path / "other.txt").write_text("dog fox 9\ndog in 1\nowl often 2\n")
    changed = "task.tagging.c=9", f"task.similarity.path={tmp_path / 'other.txt'}"
    train(grid, *tasks, "model=random", "seed=3", *changed)
    comparison = Comparison.of([grid])
    assert [c.name for c in comparison.columns] == [
        f"{task} #{n}" for task in ("similarity", "tagging") for n in (1, 2)
    ]
    assert sorted(len(column.standings) for column in comparison.columns) == [1, 1, 3, 3]
    assert any("c=9" in note for note in comparison.notes)


def test_unfinished_runs_are_marked(grid):
    with runs_in(grid)[0].editing() as state:
        state.status = "running"
    record, state = runs_in(grid)[1].read()
    record = replace(record, labels=record.labels | {"model": "gbow"})
    failed = synvec.Run(grid / "runs" / record.name)
    failed.write(record, replace(state, id="failed", status="failed", error="no longer finite"))
    out = synvec.compare(f"output_dir={grid}", f"out={grid / 'report'}")
    with (out / "results.csv").open(encoding="utf-8") as stream:
        lines = list(csv.DictReader(stream))
    unfinished = sorted(line["status"] for line in lines if line["status"] != "finished")
    assert unfinished == ["1 failed", "1 running", "1 running"]
    assert [line["score"] for line in lines if line["model"] == "gbow"] == [""]
    assert "no longer finite" in next(line["error"] for line in lines if line["model"] == "gbow")
    assert "no longer finite" in (out / "index.html").read_text("utf-8")


def test_a_later_evaluation_joins_the_row_of_its_run(grid, tasks):
    run = train(grid, "model=random", "seed=3")
    evaluate(grid, run.path, *tasks)
    comparison = Comparison.of([grid])
    assert len(comparison.rows) == 3 and len(cells(comparison, "tagging")["random"].runs) == 3


def test_a_result_without_items_is_compared_by_its_seeds_alone(grid):
    for file in grid.glob("runs/*/results/tagging.json"):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"items": {}}))
    comparison = Comparison.of([grid])
    assert len(cells(comparison, "tagging")) == 3
    assert any("tagging: " in note and "no items" in note for note in comparison.notes)


def test_the_command_writes_every_format_and_outside_names_stay_text(
    grid, tasks, tmp_path, monkeypatch, capsys
):
    (tmp_path / AWKWARD).write_text("dog 1 0\nfox 1 .2\nin 0 1\nhorse 1 .4\n")
    evaluate(grid, tmp_path / AWKWARD, *tasks)
    monkeypatch.setenv("COLUMNS", "150")
    capsys.readouterr()
    synvec.compare(f"runs={grid}", f"out={tmp_path / 'report'}")
    assert AWKWARD in capsys.readouterr().out
    texts = {file.name: file.read_text("utf-8") for file in (tmp_path / "report").glob("*.*")}
    assert f"'{AWKWARD}" in [
        line["row"] for line in csv.DictReader(texts["results.csv"].split("\n"))
    ]
    assert r"=1+1 \<b\>a\&b\_\[red\]%\|\$x\$.txt" in texts["results.md"]
    latex = r"=1+1 \textless{}b\textgreater{}a\&b\_{[}red]\%\textbar{}\$x\$.txt"
    assert latex in texts["results.tex"].replace(r"\allowbreak{}", "")
    assert "<b>a&" not in texts["index.html"] and "bound - unbound" in texts["effects.csv"]


@pytest.mark.slow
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


def lines_of(folder):
    """Return the lines of results.csv, without drawing the report's figures."""
    return list(csv.DictReader(as_csv(Comparison.of([folder]).score_records()).splitlines()))


def test_scores_on_the_dev_split_the_test_split_and_shared_words_all_show(tmp_path, tasks):
    run = train(tmp_path, *tasks, "task.tagging.split=dev")
    on_test = evaluate(tmp_path, run.path, *tasks).scores["tagging"]
    on_dev = run.scores["tagging"]
    (tmp_path / "few.txt").write_text("dog 1\nfox 2\nin 3\nhorse 4\nthe 5\n")
    train(tmp_path, *tasks, "task.tagging.split=dev", f"shared_with=[{tmp_path / 'few.txt'}]")
    comparison = Comparison.of([tmp_path])
    (row,) = comparison.rows
    scores = {column.title: column.standings[row].mean.value for column in comparison.columns}
    assert (scores["tagging (dev)"], scores["tagging (test)"]) == (on_dev, on_test)
    assert sum("shared_with" in title for title in scores) == 2 and len(scores) == 5


def test_a_copied_run_counts_once_and_its_evaluation_joins_it(grid, tasks, tmp_path):
    def means(*folders):
        return {name: cell.mean for name, cell in cells(Comparison.of(folders), "tagging").items()}

    backup = shutil.copytree(grid, tmp_path / "backup")
    assert means(grid, backup) == means(grid)
    best = shutil.copytree(runs_in(grid)[0].path, tmp_path / "best")
    evaluate(grid, best, *tasks, "task.tagging.c=9")
    comparison = Comparison.of([grid, best])
    assert len(comparison.rows) == 3 and len(comparison.columns) == 3


def test_a_renamed_corpus_keeps_its_row_and_corpus_keys_name_rows(tmp_path):
    (tmp_path / "a.txt").write_text("The dog saw the fox .\n" * 50)
    (tmp_path / "b.txt").write_text("The dog saw the fox .\n" * 50)
    for more in (["a.txt"], ["b.txt"], ["b.txt", "seed=2"], ["b.txt", "corpus.lowercase=false"]):
        train(tmp_path, "corpus=text", f"corpus.path={tmp_path / more[0]}", *more[1:])
    rows = {row.name: len(row.runs) for row in Comparison.of([tmp_path]).rows}
    assert rows == {f"{UNBOUND} corpus.lowercase=true": 2, f"{UNBOUND} corpus.lowercase=false": 1}


def test_a_rows_overrides_lead_back_to_its_run(grid, tasks):
    train(grid, "model=sgns", "model.subwords=true", "+trainer.max_steps=3", "seed=5")
    lines = lines_of(grid)
    for overrides, path in {line["overrides"]: line["run"] for line in lines}.items():
        again = synvec.train(*shlex.split(overrides), f"output_dir={grid}", "task=[]", "logger=csv")
        assert str(again.path) == path
    (short,) = (line for line in lines if line["model"] == "sgns")
    assert short["status"].startswith("cut short at step 3 of") and float(short["seconds"]) > 0
    assert {(x["model.subwords"], x["model.epochs"]) for x in lines if x["model"] == "gsg"} == {
        ("False", "10")
    }


def test_damaged_files_are_named_and_the_rest_is_reported_and_mended(grid, tasks, caplog):
    bound, other = (r for r in runs_in(grid) if "-bound-" in r.path.name)
    files = {bound.path / "run.json": "", other.history_file: "step,metric,value\n1,train/lo"}
    files |= {other.path / "results" / "notes.json": '{"todo": 1}'}
    files |= {other.path / "results" / "._tagging.json": "\x00\x05\x16\x07"}
    files |= {other.path / "results" / "similarity.json": '{"key": "14'}
    for file, text in files.items():
        file.write_text(text)
    synvec.compare(f"runs={grid}", f"out={grid / 'report'}")
    lines = lines_of(grid)
    assert all(file.name in caplog.text for file in files)
    assert [(x["task"], x["seeds"]) for x in lines if x["row"] == BOUND] == [("tagging", "1")]
    for seed in (1, 2):
        train(grid, *tasks, f"seed={seed}", "representation=bound", "model.epochs=10")
    assert {line["seeds"] for line in lines_of(grid)} == {"2"}
    assert (other.path / "results" / "notes.json").exists()


def test_rows_that_differ_in_composed_words_are_noted(grid):
    assert not any("composed" in note for note in Comparison.of([grid]).notes)
    file = runs_in(grid)[0].path / "results" / "similarity.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"composed": 2}))
    assert any("subwords: from 0 to 2 of 7" in note for note in Comparison.of([grid]).notes)


def test_the_answer_is_the_cheapest_row_that_is_known_to_be_close(real, tmp_path):
    for seed in range(3):
        for width, skill in {400: 1.0, 200: 0.97, 80: 0.95, 50: 0.4}.items():
            imitate(real, tmp_path, {"model.dim": width}, seed, skill)
    (answer,) = Comparison.of([tmp_path], margin=0.1).answers
    best, cheapest = answer.picks
    assert cheapest.name.endswith("model.dim=80") and "model.dim=50" not in best.name
    assert len(Comparison.of([tmp_path], margin=0.001).answers[0].picks) == 1


def rewrite(run, change, task="similarity"):
    file = run / "results" / f"{task}.json"
    result = json.loads(file.read_text())
    change(result)
    file.write_text(json.dumps(result))


def knowing(known, total=300):
    """Only the first pairs have a prediction, and those beyond 60 are guesses."""

    def change(result):
        items = result["items"]
        guesses = np.random.default_rng(0).normal(size=total).tolist()
        items["predicted"] = (items["predicted"][:60] + guesses[60:])[:known] + [None] * (
            total - known
        )
        score = spearmanr(items["gold"][:known], items["predicted"][:known]).statistic
        result |= {"score": score, "covered": known, "total": total}

    return change


def test_rows_that_skip_different_items_have_no_verdict_against_each_other(real, tmp_path):
    for dim, skill, known in [(1, 12, 60), (2, 60, 300), (3, 0, 300), (4, 99, 4)]:
        rewrite(imitate(real, tmp_path, {"model.dim": dim}, 1, skill), knowing(known))
    lines = lines_of(tmp_path)
    narrow, *wide, tiny = lines
    best = max(wide, key=lambda line: float(line["score"]))
    assert float(narrow["score"]) > float(best["score"]) and best["verdict"] == "best"
    assert narrow["verdict"] == tiny["verdict"] == "" and float(narrow["coverage"]) == 0.2
    assert all(float(x["score"]) == synvec.Run(x["run"]).scores["similarity"] for x in lines)
    (answer,) = Comparison.of([tmp_path]).answers
    assert answer.picks[0].run == best["run"] and "no verdict" in answer.remark
    listed = synvec.results(f"runs={tmp_path}", "sort=similarity")
    assert listed.run[0] == best["run"] and listed["model.dim"].tolist()[2:] == [1, 4]
    assert listed["similarity/coverage"][2] == 0.2


def test_a_task_that_one_seed_has_shows_that_seed(grid, tasks):
    run = train(
        grid, "task=[ws353]", tasks[1].replace("similarity.", "ws353.", 1), "model=random", "seed=2"
    )
    comparison = Comparison.of([grid])
    (pick,) = next(answer for answer in comparison.answers if answer.title == "ws353").picks
    (line,) = (record for record in comparison.score_records() if record.get("task") == "ws353")
    assert pick.run == line["run"] == str(run.path) and "1 run," in pick.figures
    assert "seed=2" in line["overrides"] and (line["tokens"], line["words"]) > (6000, 0)
    again = synvec.train(*shlex.split(pick.command)[2:])
    assert again.path == run.path and again.scores == run.scores and not wandb_runs(again)


def test_items_of_a_users_own_kind_give_a_score_without_an_interval(real, tmp_path):
    run = imitate(real, tmp_path, {}, 1, 0.5)
    rewrite(run, lambda result: result.update(items={"statistic": "mine", "values": [1]}))
    (line,) = lines_of(tmp_path)
    assert float(line["score"]) == synvec.Run(run).scores["similarity"] and line["low"] == ""


def test_where_chooses_runs_and_figures_of_an_earlier_report_go(grid, tmp_path):
    figures = tmp_path / "report" / "figures"
    synvec.compare(f"runs={grid}", f"out={figures.parent}")
    assert (figures / "tagging-by-model.pdf").exists()
    (figures / "mine.pdf").touch()
    synvec.compare(f"runs={grid}", "where=[model=gsg]", f"out={figures.parent}")
    lines = csv.DictReader((figures.parent / "results.csv").read_text("utf-8").splitlines())
    assert {line["model"] for line in lines} == {"gsg"} and (figures / "mine.pdf").exists()
    assert not (figures / "tagging-by-model.pdf").exists()
