import pytest

from synvec.runs.summary import print_summary
from tests.forking import forked
from tests.support import runs_in, toy_overrides, train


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


def test_a_single_jobs_summary_counts_composed_items(tmp_path, similarity, capsys):
    pairs = tmp_path / "pairs.txt"
    pairs.write_text(pairs.read_text().replace("zzz", "horsey"))
    run = train(tmp_path, *similarity, "model.subwords=true", "+trainer.max_steps=3")
    capsys.readouterr()
    print_summary(run, run.vectors, ["similarity"])
    summary = capsys.readouterr().out
    assert "6 of 6 (1 composed)" in summary and "cut short at step 3 of" in summary
