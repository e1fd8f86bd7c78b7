"""The report in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import synvec
from benchmarks.imitations import imitate_search
from tests.support import toy_overrides

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)><b>and a name that goes on for long"
# The labels that leave their figure, or that cover another label of it.
FAULTS = """() => [...document.querySelectorAll("figure svg")].flatMap((plot) => {
  const frame = plot.getBoundingClientRect();
  const labels = [...plot.querySelectorAll("text")]
    .filter((label) => label.getAttribute("opacity") !== "0" && !label.hasAttribute("stroke"))
    .map((label) => [label.textContent, label.getBoundingClientRect()])
    .filter(([text, box]) => text && box.width);
  const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
  const meet = (a, b) => shared(a, b, "left", "right") > 0 && shared(a, b, "top", "bottom") > 1;
  const isInside = (a) => shared(a, frame, "left", "right") > a.width - 1
    && shared(a, frame, "top", "bottom") > a.height - 1;
  return labels.flatMap(([text, box], at) => [
    ...(isInside(box) ? [] : [`clipped: ${text}`]),
    ...labels.slice(0, at).filter(([, b]) => meet(box, b)).map(([t]) => `overlap: ${text}, ${t}`),
  ]);
})"""


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Opens the report of some runs, which must ask for no other file and raise no error."""
    page, requests, problems = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    for event in ("pageerror", "dialog"):
        page.on(event, lambda problem: problems.append(problem))

    def open_report(*overrides, width=1280):
        page.set_viewport_size({"width": width, "height": 900})
        page.goto((synvec.compare(*overrides, f"out={tmp_path}") / "index.html").as_uri())
        return page

    yield open_report
    page.close()
    assert set(requests) == {(tmp_path / "index.html").as_uri()} and not problems


def column(page, number):
    return page.locator(f"#scores tbody tr:visible td:nth-child({number}) span").all_inner_texts()


def test_the_page_opens_with_answers_sorts_and_keeps_text_as_text(grid, tasks, show, tmp_path):
    (file := tmp_path / MARKUP).write_text(
        "dog 1 0\n<i>狐</i> 1 .1\nfox 1 .3\nin 0 1\nhorse 1 .4\n"
    )
    synvec.evaluate(f"vectors='{file}'", f"output_dir={grid}", "logger=csv", *tasks)
    page = show(f"output_dir={grid}", "words=[dog]")
    assert page.locator("h1 + #answers h3").all_inner_texts() == ["similarity", "tagging"]
    assert "synvec train model=" in page.inner_text("#answers")
    assert MARKUP in column(page, 4) and "<i>狐</i>, fox" in page.inner_text("#neighbours")
    for descending in (True, False):
        page.locator("#scores").get_by_role("button", name="tagging").click()
        scores = [float(text.lstrip("≈")) for text in column(page, 3)]
        assert scores == sorted(scores, reverse=descending) and len(set(scores)) > 1
    page.locator("#tasks").get_by_role("button", name="tagging").click()
    shown = page.locator("#plots > :visible").text_content()
    assert "accuracy" in shown and "spearman" not in shown and "<img src=" in shown
    assert page.evaluate(FAULTS) == []


@pytest.mark.parametrize(("runs", "width"), [(3, 360), (20, 800), (300, 1280)])
def test_no_label_overlaps_or_is_clipped(real, show, tmp_path, runs, width):
    imitate_search(real, tmp_path, runs)
    page = show(f"runs={tmp_path}", width=width)
    titles = page.locator("#plots h3").all_inner_texts()
    assert "By optimizer.lr" in titles and ("Importance of each setting" in titles) == (runs > 3)
    assert ("too few to weigh" in page.inner_text("#plots")) == (runs == 3)
    assert page.evaluate(FAULTS) == [] and len(column(page, 1)) == runs
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.fixture(scope="module")
def searched(tmp_path_factory, tasks):
    folder = tmp_path_factory.mktemp("searched")
    job = *tasks, "task=[tagging]", "trials=8", "finalists=1", "seeds=2", "model.epochs=4"
    synvec.tune(*(o for o in toy_overrides(folder, *job) if not o.startswith("task.similarity")))
    return folder


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("mixed", [False, True])
def test_a_search_alone_and_among_a_grid_and_a_file(
    searched, grid, tasks, show, tmp_path, mixed, width
):
    (file := tmp_path / "outside.txt").write_text("dog 1 0\nfox 1 .3\nin 0 1\nhorse 1 .4\n")
    synvec.evaluate(f"vectors={file}", f"output_dir={grid}", "logger=csv", *tasks)
    page = show(f"runs=[{searched},{grid}]" if mixed else f"runs={searched}", width=width)
    assert "the search's winner" in page.inner_text("#answers")
    for button in page.locator("#tasks button").all():
        button.click()
        assert page.evaluate(FAULTS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert "The course of the search" in page.text_content("#plots")


def test_the_filter_gives_the_rows_of_synvec_runs_or_a_hint(real, show, tmp_path):
    imitate_search(real, tmp_path, 10)
    page, rate = show(f"runs={tmp_path}"), synvec.results(f"runs={tmp_path}")["optimizer.lr"][0]
    filters = ["context.window>2, model.subsample=1e-4", "similarity > 0.3", "model.negatives<64"]
    for text in [*filters, f"optimizer.lr={rate:.6g}", "postprocess.center=false,model!=svd"]:
        page.fill("#filter", text)
        wanted = synvec.results(f"runs={tmp_path}", f"where=[{text}]")["run"]
        assert len(wanted) > 0 and set(page.locator(".code span:visible").all_inner_texts()) == {
            *wanted
        }
    for text, hint in {"gsg bound": "Write model=gsg", "windw>2": "No run has windw"}.items():
        page.fill("#filter", text)
        assert hint in page.inner_text("#shown") and len(column(page, 1)) == 10

    page.fill("#filter", filters[0])
    before = column(page, 1)
    assert 0 < page.locator("figure .faint").count() < page.locator("figure title").count()
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#shown")).to_have_text(f"{len(before)} of 10 rows")


def test_marks_name_their_rows_and_the_check_of_labels_can_fail(real, show, tmp_path):
    imitate_search(real, tmp_path, 4)
    page = show(f"runs={tmp_path}")
    assert "optimizer.lr=" in page.locator("#plots path title").first.text_content()
    page.add_style_tag(content="figure text { font-size: 40px }")
    assert {fault.partition(":")[0] for fault in page.evaluate(FAULTS)} == {"clipped", "overlap"}
