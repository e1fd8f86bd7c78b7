"""The tables and figures that go into a paper, compiled by LaTeX."""

from itertools import product
from types import SimpleNamespace

import pytest

import synvec
from benchmarks.imitations import imitate, imitate_search
from synvec.api import run as run_command
from synvec.report import charts
from synvec.report.comparison import Cell, Table
from synvec.report.latex import as_latex
from tests.support import compiled, toy_overrides


@pytest.mark.slow
@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_the_tables_and_figures_fit_a_column(grid, real, tasks, tmp_path, columns):
    imitate_search(real, grid, 20)
    (file := tmp_path / "a_very&long%name-of-some-outside-vectors.840B.300d.txt").write_text(
        "dog 1 0\nfox 1 .2\nin 0 1\nhorse 1 .4\nowl 0 2\noften 1 3\n"
    )
    more = "task.tagging.c=9", "logger=csv", f"output_dir={grid}"
    synvec.evaluate(f"vectors={file}", *tasks, *more)
    synvec.compare(f"runs={grid}", f"out={tmp_path}")
    figures = list(tmp_path.glob("figures/*.pdf"))
    body = "".join(rf"\noindent\includegraphics{{figures/{f.stem}}}\par" for f in figures)
    text = compiled(
        tmp_path, r"\input{results} See Table~\ref{tab:scores}.\clearpage" + body, columns
    )
    assert "See Table 1." in text and "spearman" in text and "seconds of training" in text
    assert all(file.with_suffix(".svg").exists() for file in figures)


@pytest.mark.slow
def test_thirteen_rows_of_tall_cells_all_fit(tmp_path):
    tall = Cell("≈0.512", "±0.123, 100%, 12 runs, and more of it")
    lines = [[Cell(f"name{number}", "3 runs"), tall, tall, tall] for number in range(13)]
    table = Table("Scores", "A legend. " * 30, [Cell("vectors"), *[Cell("men", "rho")] * 3], lines)
    comparison = SimpleNamespace(tables=lambda _: [table])
    (tmp_path / "results.tex").write_text(as_latex(comparison))
    text = compiled(tmp_path, r"\input{results}")
    assert all(f"name{number}" in text for number in range(13))


@pytest.mark.parametrize("suffix", ["pdf", "png"])
def test_a_word_that_no_font_has_gets_a_remedy(tmp_path, caplog, suffix):
    for word in ("λόγος", "constructor", "\U00030000"):  # the last is a Chinese sign of 2020
        assert "No installed" not in caplog.text
        chart = charts.dots([{"name": word, "group": word, "y": 1}], "uses")
        charts.save(chart, tmp_path / f"words.{suffix}")
    assert f"No installed font has {word}" in caplog.text and "fonts-noto" in caplog.text


@pytest.fixture(scope="module")
def sizes(tmp_path_factory, tasks):
    folder = tmp_path_factory.mktemp("sizes")
    grid = "model=svd", "corpus.max_tokens=1500,3e3,6000", "model.dim=4,8"
    synvec.grid(*toy_overrides(folder, *tasks[:2], "task=[similarity]", *grid))
    return folder


@pytest.mark.parametrize(
    ("suffix", "start"), [("pdf", b"%PDF"), ("svg", b"<svg"), ("png", b"\x89PNG")]
)
def test_a_learning_curve_takes_two_commands(sizes, tmp_path, capsys, suffix, start):
    keys = "task=similarity", "x=tokens", "by=model.dim", f"output_dir={sizes}"
    assert (
        run_command("plot", *keys, f"out={tmp_path}/curve.{suffix}").read_bytes().startswith(start)
    )
    points = [line.split() for line in capsys.readouterr().out.splitlines()[1:]]
    assert [point[0] for point in points] == ["4"] * 3 + ["8"] * 3
    for point, limit in zip(points, [1500, 3000, 6000] * 2, strict=True):
        assert limit - 30 < int(point[1]) <= limit and float(point[3]) < float(point[4])


def test_each_task_gets_a_panel(trained_grid, tmp_path):
    keys = "task=[similarity,tagging]", "x=representation", "where=[model=gsg]"
    figure = run_command("plot", *keys, f"runs={trained_grid}", f"out={tmp_path}/a.svg").read_text()
    assert ">similarity: spearman<" in figure and ">tagging: accuracy<" in figure


def test_a_plots_paths_start_from_its_folder(real, tmp_path):
    for name in ("a.txt", "b.txt"):
        imitate(real, tmp_path, {"model.init_from": str(tmp_path / name)}, 1, 0.5)
    keys = "task=similarity", "x=model.dim", "by=model.init_from", f"runs={tmp_path}"
    figure = run_command("plot", *keys, f"out={tmp_path}/paper/a.svg").read_text()
    assert ">../a.txt<" in figure and tmp_path.name not in figure


def test_logged_curves_are_means_over_seeds_against_epochs(real, tmp_path, capsys):
    for dim, seed in product((10, 20), (1, 2)):
        run = imitate(real, tmp_path, {"model.dim": dim}, seed, 0.5)
        score = dim / 100 + seed / 50
        logged = f"5,val/similarity,{score}\n10,train/epoch,1\n10,val/similarity,{2 * score}\n"
        (run / "history.csv").write_text(f"step,metric,value\n{logged}")
    keys = "y=val/similarity", "x=epoch", f"runs={tmp_path}", f"out={tmp_path}/a.svg"
    figure = run_command("plot", *keys, "by=model.dim").read_text()
    points = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[1:]]
    assert points == ["10 0.5 0.130", "10 1 0.260", "20 0.5 0.230", "20 1 0.460"]
    assert ">val/similarity: spearman<" in figure and 'stroke-dasharray="4,2"' in figure
    with pytest.raises(synvec.SynvecError, match=r"also differ in model\.dim"):
        run_command("plot", *keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("task=similarity x=tokens", r"also differ in model\.dim\. "),
        ("task=similarity x=token", "No run has token"),
        ("y=val/men x=epoch", "has logged val/men.*score_every=1"),
        ("y=val/men x=tokens", "epoch, seconds"),
        ("y=val/men task=similarity x=epoch", "needs one of"),
        ("task=[similarity,men] x=tokens by=model.dim", "The tasks are: similarity"),
        ("task=similarity x=tokens where=[model=gsg]", "No run meets"),
        ("task=similarity x=tokens out=a.jpg", ".pdf, .svg, .png"),
    ],
)
def test_a_plot_that_would_mislead_is_refused(sizes, tmp_path, keys, message):
    with pytest.raises(synvec.SynvecError, match=message):
        run_command("plot", f"output_dir={sizes}", f"out={tmp_path}/a.pdf", *keys.split())
    assert not list(tmp_path.iterdir())
