"""The report in a real browser. The tests share three pages, since making one takes seconds."""

import operator
import os
import re
import shutil
from collections import Counter
from contextlib import contextmanager
from itertools import product

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

import synvec
from benchmarks.imitations import imitate, imitate_search
from synvec.tuning.study import Study
from tests.support import command, require, runs_in, toy_overrides

pytestmark = pytest.mark.slow
PHONE = {"width": 360, "height": 740}
LAPTOP = {"width": 1280, "height": 720}
RELATIONS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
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
# The pairs of marks in a figure whose centres are nearer than half of their width.
HIDDEN_MARKS = """(plot) => {
  const boxes = [...plot.querySelectorAll(".mark-symbol.role-mark path")]
    .map((mark) => mark.getBoundingClientRect());
  const isNear = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) < a.width / 2;
  return boxes.flatMap((a, at) => boxes.slice(0, at).filter((b) => isNear(a, b))).length;
}"""
# For each filter, the names of the rows that stay, and what the page says.
FILTERED = """(texts) => texts.map((text) => {
  const field = document.querySelector("#filter");
  field.value = text;
  field.dispatchEvent(new Event("input"));
  const names = [...document.querySelectorAll("#scores td:first-child span")];
  const shown = names.filter((name) => name.checkVisibility()).map((name) => name.textContent);
  return [shown, document.querySelector("#shown").value];
})"""


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def opened(browser, folder, *overrides):
    """Open the report of a folder's runs, which must ask for no other file and raise no error."""
    page, requests, problems = browser.new_page(offline=True, viewport=LAPTOP), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    for event in ("pageerror", "dialog"):
        page.on(event, lambda problem: problems.append(problem))
    report = synvec.compare(f"output_dir={folder}", f"out={folder / 'report'}", *overrides)
    page.goto(address := (report / "index.html").as_uri())
    yield page
    page.close()
    assert set(requests) == {address} and not problems


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture(scope="module")
def grid_page(browser, folder, trained_grid, real, tasks):
    """Three trained rows, a file, and twelve rows of three seeds on other data."""
    runs = shutil.copytree(trained_grid, folder / "grid")
    (file := folder / MARKUP).write_text("dog 1 0\n<i>狐</i> 1 .1\nfox 1 .3\nin 0 1\nhorse 1 .4\n")
    synvec.evaluate(f"vectors='{file}'", f"output_dir={runs}", "logger=csv", *tasks)
    for dim, window, seed in product((20, 30, 40), (1, 2, 3, 4), (1, 2, 3)):
        settings = {"model.dim": dim, "context.window": window}
        settings["corpus.path"] = str(folder / f"text{window % 2}.txt")
        imitate(real, runs, settings, seed, dim / 100)
    with opened(browser, runs, "words=[dog]") as page:
        yield page


@pytest.fixture(scope="module")
def crowded_page(browser, folder, real):
    imitate_search(real, folder / "crowd", 120)
    with opened(browser, folder / "crowd") as page:
        yield page


@pytest.fixture(scope="module")
def search_page(browser, folder, tasks):
    """A real search, in which one trial diverges and another is stopped."""
    recipes = ["model.epochs=4", "optimizer.lr=500", "model.epochs=400000"]
    space = {"recipes": recipes, "params": {"context.window": [1, 2, 3]}}
    (folder / "space.yaml").write_text(yaml.safe_dump(space))
    job = "task=[tagging]", *tasks[2:], "trials=4", "finalists=1", "seeds=1", "minutes=0.1"
    overrides = toy_overrides(folder / "search", *job, f"space={folder / 'space.yaml'}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Study, "seconds", lambda self: 0)  # so that a slow machine changes nothing
        synvec.tune(*(override for override in overrides if "epochs" not in override))
    with opened(browser, folder / "search") as page:
        yield page


@pytest.fixture(autouse=True)
def unchanged_pages(request):
    """Undo what a test did to the pages that it shares."""
    pages = [request.getfixturevalue(x) for x in request.fixturenames if x.endswith("_page")]
    yield
    for page in pages:
        page.set_viewport_size(LAPTOP)
        page.fill("#filter", "")


def cells(page):
    """Return each row's texts by their columns' titles."""
    titles, *rows = page.locator("#scores tr").evaluate_all(
        "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.firstChild.innerText))"
    )
    return [dict(zip(titles, row, strict=True)) for row in rows]


def number(text):
    return float(text.lstrip("≈") or "nan")


def assert_readable(page):
    for size in (PHONE, LAPTOP):
        page.set_viewport_size(size)
        for button in page.locator("#tasks button").all():
            button.dispatch_event("click")
            assert page.evaluate(FAULTS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_the_page_opens_with_answers_sorts_and_keeps_text_as_text(grid_page):
    page = grid_page
    assert page.locator("#answers").bounding_box()["y"] < 250
    assert "synvec train model=" in page.inner_text("#answers")
    assert page.inner_text("#gap").startswith("Is a gap real?")
    assert any(MARKUP in row["vectors"] for row in cells(page))
    assert "<i>狐</i>, fox" in page.inner_text("#neighbours")
    for descending in (True, False):
        page.locator("#scores").get_by_role("button", name="tagging").click()
        scores = [number(row["tagging"]) for row in cells(page)[:4]]
        assert scores == sorted(scores, reverse=descending) and len(set(scores)) > 1
    page.locator("#tasks").get_by_role("button", name="tagging").click()
    shown = page.locator("#plots > :visible").text_content()
    assert "spearman" not in shown and "<img src=" in shown


def test_every_filter_gives_the_rows_whose_cells_meet_it(grid_page):
    rows = cells(grid_page)
    titles = [title for title in rows[0] if title.startswith(("similarity", "tagging"))]
    assert len(titles) == 3 and "(" in titles[0]
    wanted = {}
    for title, sign in product([*titles, "seconds", "model.dim"], RELATIONS):
        holds = getattr(operator, RELATIONS[sign])
        for limit in {number(row[title]) for row in rows if row[title]}:
            met = [row for row in rows if holds(number(row[title]), limit)]
            wanted[f"{title}{sign}{limit}"] = met
    small = [row for row in rows if row["model"] == "gsg" and number(row["model.dim"]) < 30]
    for text in ("model=GSG Model.Dim < 3e1", "where=[model=gsg,model.dim<30]"):
        wanted[text] = small
    wanted[f"model=gsg {titles[0]} > -1"] = [
        r for r in rows if r[titles[0]] and r["model"] == "gsg"
    ]
    wanted["tagging/score>0, model!=svd"] = [row for row in rows if row["tagging"]]
    found = grid_page.evaluate(FILTERED, list(wanted))
    for (text, met), (names, said) in zip(wanted.items(), found, strict=True):
        assert names == [row["vectors"] for row in met], text
        assert said == f"{len(met)} of 16 rows"


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("bound", "Write representation=bound."),
        ("gsg bound", "Write a key, a sign and a value"),
        ("tagging>", "Write a key, a sign and a value"),
        ("windw>2", "No row has windw. Did you mean context.window"),
        ("zq=1", "Write a column's title or a setting."),
        ("model.dim>big", "model.dim needs a number."),
        ("representation=bund", "No row has representation=bund. They have: "),
    ],
)
def test_another_filter_gets_a_short_hint(grid_page, text, hint):
    grid_page.fill("#filter", text)
    said = grid_page.inner_text("#shown")
    assert hint in said and len(said) < 120
    assert grid_page.locator("#scores tbody tr:visible").count() == 16


def test_the_filter_dims_marks_and_is_kept_after_back(grid_page):
    page = grid_page
    page.fill("#filter", "model=random")
    bright = page.locator("#plots path:not(.faint) title").all_text_contents()
    assert bright and all("random" in label for label in bright)
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#shown")).to_have_text("1 of 16 rows")


def test_names_stay_beside_scores_and_every_row_is_shown(grid_page, tmp_path):
    page = grid_page
    table = page.locator(".scores")
    assert table.evaluate("(table) => table.scrollHeight <= table.clientHeight")
    page.pdf(path=tmp_path / "page.pdf")
    printed = command("-layout", "page.pdf", "-", cwd=tmp_path, launcher=[require("pdftotext")])
    for row in cells(page):
        figures = [re.escape(row[title]) for title in list(row)[1:5] if row[title]]
        place = row["vectors"].partition(".")[0]
        assert re.search(rf"\b{place}\. .*" + " +".join(figures), printed.stdout)
    page.set_viewport_size(PHONE)
    last = page.locator("#scores tbody tr").last.locator("td")
    last.nth(3).evaluate("(cell) => cell.scrollIntoView({ inline: 'end' })")
    name, score = last.first.bounding_box(), last.nth(3).bounding_box()
    assert 0 <= name["x"] <= score["x"] - name["width"] + 1
    assert score["x"] + score["width"] <= PHONE["width"]


def test_every_figure_names_its_measure_and_near_scores_stay_apart(grid_page):
    assert_readable(grid_page)
    figures = grid_page.locator("#plots svg").all_text_contents()
    assert all(re.search(r"similarity.*spearman|tagging: accuracy", text) for text in figures)
    for button in grid_page.locator("#tasks button").all():
        button.dispatch_event("click")
        by_setting = grid_page.locator("figure:visible", has_text="-by-").locator("svg")
        assert set(by_setting.evaluate_all(f"(plots) => plots.map({HIDDEN_MARKS})")) == {0}
    by_time = grid_page.locator("figure", has_text="tagging-seconds.pdf")
    legend = by_time.locator(".role-legend-label").all_text_contents()
    shapes = by_time.locator(".role-legend-symbol path").evaluate_all(
        "(marks) => marks.map((mark) => mark.getAttribute('d'))"
    )
    assert re.match(r"\d+\. gsg", legend[0]) and len(set(shapes)) == len(legend) == 3


def test_no_absolute_path_is_in_the_page_or_a_figure(grid_page, folder):
    report = folder / "grid" / "report"
    for file in [report / "index.html", *report.glob("figures/*.svg")]:
        assert not re.search(rf"(?<![\w.])/{folder.parts[1]}/", file.read_text("utf-8")), file
    assert "../../text1.txt" in grid_page.text_content("#plots")
    assert all((report / row["run"] / "run.json").exists() for row in cells(grid_page))


def test_many_rows_stay_readable_and_the_check_of_labels_can_fail(crowded_page):
    page = crowded_page
    assert_readable(page)
    assert "By optimizer.lr" in page.inner_text("#plots") and len(cells(page)) == 120
    assert "optimizer.lr=" in page.locator("#plots path title").first.text_content()
    page.add_style_tag(content="figure text { font-size: 40px }")
    assert {fault.partition(":")[0] for fault in page.evaluate(FAULTS)} == {"clipped", "overlap"}


def test_a_real_search_is_followed_to_its_page(search_page, folder):
    page = search_page
    statuses = Counter(run.read()[1].status for run in runs_in(folder / "search"))
    assert statuses["failed"] == statuses["stopped"] == 1 and len(cells(page)) == statuses.total()
    expect(page.locator("#search svg")).to_be_in_viewport(ratio=0.9)
    assert "A short trial cannot win" in page.inner_text("#search")
    assert "short trial" in page.text_content("#search svg")
    assert "linear scale" in page.get_attribute("#search [aria-label^=X-axis]", "aria-label")
    assert "the search's winner" in page.inner_text("#answers")
    notes = page.locator("#notes li").all_text_contents()
    for setting, outcome in {"lr=500": "diverged", "epochs=": "too slow"}.items():
        (note,) = (note for note in notes if outcome in note)
        assert setting in note
    assert not any("failed" in note for note in notes)
    names = page.locator("#scores td:first-child").all_text_contents()
    page.fill("#filter", "search=Short Trial")
    shown = page.locator("#scores td:first-child:visible").all_text_contents()
    assert shown == [name for name in names if "short trial" in name] and shown
    assert_readable(page)
