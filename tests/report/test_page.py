"""The report in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import synvec

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser.new_page(offline=True)
        browser.close()


def test_the_page_stands_alone_sorts_and_keeps_text_as_text(grid, tasks, page, tmp_path):
    (file := tmp_path / MARKUP).write_text(
        "dog 1 0\n<i>狐</i> 1 .1\nfox 1 .3\nin 0 1\nhorse 1 .4\n"
    )
    synvec.evaluate(f"vectors='{file}'", f"output_dir={grid}", "logger=csv", *tasks)
    report = synvec.compare(f"output_dir={grid}", f"out={tmp_path / 'report'}", "words=[dog]")
    requests, problems = [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda problem: problems.append(problem))
    page.goto(address := (report / "index.html").as_uri())

    def column(number):
        return page.locator(f"#scores td:nth-child({number}) span").all_inner_texts()

    assert MARKUP in column(1) and "<i>狐</i>, fox" in page.inner_text("#neighbours")
    for descending in (True, False):
        page.locator("#scores").get_by_role("button", name="tagging").click()
        scores = list(map(float, column(3)))
        assert scores == sorted(scores, reverse=descending) and len(set(scores)) > 1
    widths = page.eval_on_selector_all("img", "images => images.map(i => i.naturalWidth)")
    assert len(widths) == 2 + 2 + 1 and all(widths)  # bars and times of two tasks; GSG's curves
    assert requests == [address] and not problems
