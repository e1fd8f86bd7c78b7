import signal

import pytest

from synvec.runs.summary import print_summary
from tests.forking import Forked, forked
from tests.support import has_logged_a_loss, runs_in, toy_overrides, train, wandb_runs


@pytest.mark.slow
def test_a_multirun_says_little_about_each_job_and_ends_with_a_ranking(tmp_path, similarity):
    grid = toy_overrides(tmp_path, *similarity, "context.window=1,2,3", "model.epochs=4")
    done = forked("train", "-m", *grid, cwd=tmp_path)
    said = [line for line in done.stderr.splitlines() if line and not line.startswith("warning")]
    assert done.returncode == 0 and len(said) == 1 + 3 * 2 + 1, done.stderr  # reading, jobs, total
    assert said[2].startswith("#0 context.window=1: similarity ")
    _, title, header, *lines, last = done.stdout.splitlines()
    assert title == "3 runs, by similarity:" and "context.window" in header.split()
    scores = {str(run.path): run.scores["similarity"] for run in runs_in(tmp_path)}
    assert [scores[line.split()[-1]] for line in lines] == sorted(scores.values(), reverse=True)
    assert last.endswith(lines[0].split()[-1])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "asked"),
    [(signal.SIGTERM, "--run"), (signal.SIGINT, "-m"), (signal.SIGTERM, "trainer=ddp_cpu")],
)
def test_a_stopped_command_saves_and_then_dies_by_the_signal(tmp_path, number, asked):
    """W&B's agent counts any positive status as a failure, and soon gives up."""
    job = toy_overrides(tmp_path, "logger=wandb", "model.epochs=100000")
    process = Forked("train", asked, *job, cwd=tmp_path)
    process.wait_until(lambda: has_logged_a_loss(tmp_path))
    done = process.finish(sending=number)
    assert done.returncode == -number and "saved at step" in done.stderr
    (run,) = runs_in(tmp_path)
    assert run.checkpoint.exists() and wandb_runs(run)[0]["exit_code"] is not None


def test_a_single_jobs_summary_counts_composed_items(tmp_path, similarity, capsys):
    pairs = tmp_path / "pairs.txt"
    pairs.write_text(pairs.read_text().replace("zzz", "horsey"))
    run = train(tmp_path, *similarity, "model.subwords=true", "+trainer.max_steps=3")
    capsys.readouterr()
    print_summary(run, run.vectors, ["similarity"])
    summary = capsys.readouterr().out
    assert "6 of 6 (1 composed)" in summary and "cut short at step 3 of" in summary
