"""The tables and figures that go into a paper, compiled by LaTeX."""

import pytest

import synvec
from benchmarks.imitations import imitate_search
from synvec.api import run as run_command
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
    figures = [file for file in tmp_path.glob("figures/*.pdf") if "parallel" not in file.name]
    body = "".join(
        rf"\noindent\includegraphics[width=\linewidth]{{figures/{f.stem}}}\par" for f in figures
    )
    text = compiled(tmp_path, r"\input{results} See Table~\ref{tab:scores}.\par" + body, columns)
    assert "See Table 1." in text and "spearman" in text and "seconds of training" in text
    assert all(file.with_suffix(".svg").exists() for file in figures)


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


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("task=similarity x=tokens", "also differ in .*model.dim"),
        ("task=similarity x=token", "No run has token"),
        ("task=men x=tokens", "The tasks are: similarity"),
        ("task=similarity x=tokens where=[model=gsg]", "No run meets"),
        ("task=similarity x=tokens out=a.jpg", ".pdf, .svg, .png"),
    ],
)
def test_a_plot_that_would_mislead_is_refused(sizes, tmp_path, keys, message):
    with pytest.raises(synvec.SynvecError, match=message):
        run_command("plot", f"output_dir={sizes}", f"out={tmp_path}/a.pdf", *keys.split())
    assert not list(tmp_path.iterdir())
