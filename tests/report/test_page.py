"""The report in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import synvec
from benchmarks.imitations import imitate_search

MARKUP = "<img src=x onerror=alert(1)><b>and a name that goes on for long"
# The labels that leave their figure, or that cover another label of it.
FAULTS = """() => [...document.querySelectorAll(".js-plotly-plot")].flatMap((plot) => {
  const frame = plot.getBoundingClientRect();
  const labels = [...plot.querySelectorAll("text")]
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
    assert requests == [(tmp_path / "index.html").as_uri()] and not problems


def column(page, number):
    return page.locator(f"#scores tbody tr:visible td:nth-child({number}) span").all_inner_texts()


def test_the_page_opens_with_answers_sorts_and_keeps_text_as_text(grid, tasks, show, tmp_path):
    (file := tmp_path / MARKUP).write_text(
        "dog 1 0\n<i>狐</i> 1 .1\nfox 1 .3\nin 0 1\nhorse 1 .4\n"
    )
    synvec.evaluate(f"vectors='{file}'", f"output_dir={grid}", "logger=csv", *tasks)
    page = show(f"output_dir={grid}", "words=[dog]")
    assert page.locator("h1 + #answers h3").all_inner_texts() == ["similarity", "tagging"]
    assert "synvec train corpus=toy model=" in page.inner_text("#answers")
    assert MARKUP in column(page, 4) and "<i>狐</i>, fox" in page.inner_text("#neighbours")
    for descending in (True, False):
        page.locator("#scores").get_by_role("button", name="tagging").click()
        scores = [float(text.lstrip("≈")) for text in column(page, 3)]
        assert scores == sorted(scores, reverse=descending) and len(set(scores)) > 1
    page.locator("#tasks").get_by_role("button", name="tagging").click()
    assert "accuracy" in page.text_content("#plots") and "<img src=" in page.text_content("#plots")
    assert page.evaluate(FAULTS) == []


@pytest.mark.parametrize(("runs", "width"), [(3, 420), (40, 800), (300, 1280)])
def test_no_label_overlaps_or_is_clipped(real, show, tmp_path, runs, width):
    imitate_search(real, tmp_path, runs)
    page = show(f"runs={tmp_path}", width=width)
    titles = page.locator("#plots h3").all_inner_texts()
    assert "By optimizer.lr" in titles and ("Importance of each setting" in titles) == (runs > 3)
    assert page.locator(".parcoords .y-axis").count() == (6 if runs > 3 else 0)
    assert page.evaluate(FAULTS) == [] and len(column(page, 1)) == runs
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_filtering_hovering_and_that_the_check_of_labels_can_fail(real, show, tmp_path):
    imitate_search(real, tmp_path, 10)
    page, runs = show(f"runs={tmp_path}"), synvec.results(f"runs={tmp_path}")
    page.fill("#filter", "context.window>2 model.subsample=1e-4 gsg")
    wanted = (runs["context.window"] > 2) & (runs["model.subsample"] == 1e-4)
    assert 0 < len(column(page, 1)) == wanted.sum() < 10

    page.locator("#plots .point").first.hover(force=True)
    assert "optimizer.lr=" in page.locator(".hovertext").text_content()

    crowded = {"yaxis.automargin": False, "yaxis.tickfont.size": 40}
    page.locator(".js-plotly-plot").first.evaluate("(p, to) => Plotly.relayout(p, to)", crowded)
    assert {fault.partition(":")[0] for fault in page.evaluate(FAULTS)} == {"clipped", "overlap"}
