"""Two pages of the manual as they are written, from a wheel and on real text."""

import lzma
import re
from itertools import islice

import pandas as pd
import pytest

import synvec
from synvec.vectors.export import export
from tests.manual import follow
from tests.support import REPOSITORY, command, require, train

pytestmark = pytest.mark.slow


def test_the_walk_through_leads_from_a_text_to_a_paper(tmp_path, real_data, from_a_wheel):
    require("pdflatex")
    with lzma.open(real_data / "corpus" / "english.txt.xz", "rt", encoding="utf-8") as stream:
        (tmp_path / "my.txt").write_text("".join(islice(stream, 1500)), "utf-8")
    with lzma.open(real_data / "corpus" / "english-parsed.conllu.xz", "rt") as stream:
        sentences = "".join(islice(stream, 1500)).split("\n\n")[:-1]
    (tmp_path / "tagged").mkdir()
    for first, part in enumerate(("train", "dev", "test")):
        text = "".join(f"{sentence}\n\n" for sentence in sentences[first::3])
        (tmp_path / "tagged" / f"{part}.conllu").write_text(text, "utf-8")
    other = train(
        tmp_path / "other", "model=random", "corpus=text", f"corpus.path={tmp_path}/my.txt"
    )
    export(other.vectors, "glove", tmp_path / "glove.6B.100d.txt")

    page = REPOSITORY / "docs" / "walkthrough.md"
    printed = "".join(follow(page, tmp_path, **from_a_wheel.variables))

    winner = re.search(r"The winner is (\S+)", printed)[1]
    assert re.search(rf"Best, and the search's winner.*\n\s+\S*{re.escape(winner)}\n", printed)
    exported = synvec.WordVectors.load(tmp_path / "vectors.txt")
    best = synvec.results(f"output_dir={tmp_path / 'outputs'}", "sort=tagging")["run"][0]
    assert (exported.matrix == synvec.Run(best).vectors.matrix).all()
    paper = command("paper.pdf", "-", cwd=tmp_path, launcher=[require("pdftotext")]).stdout
    assert "Table 1: Scores" in paper and "tagging (dev): accuracy" in paper and "tokens" in paper
    assert "Overfull" not in (tmp_path / "paper.log").read_text(errors="replace")


def test_the_study_of_a_corpus_gives_its_tables_and_figures(tmp_path, real_data, from_a_wheel):
    table = pd.read_csv(real_data / "corpus" / "speeches.csv.xz")
    table.assign(text=table.text.str[:8000]).to_csv(tmp_path / "speeches.csv", index=False)
    page = REPOSITORY / "docs" / "questions.md"
    printed = "".join(follow(page, tmp_path, **from_a_wheel.variables))
    course = re.findall(
        r"^(security|power|defense) +(\d+<=year<\d+) ", printed.split("drift")[0], re.M
    )
    assert len(course) == 33 and len({period for _, period in course}) == 11
    assert "neighbors_b" in printed and "Republican" in printed and "of 3 runs" in printed
    parties = pd.read_csv(tmp_path / "parties.csv")
    assert len(parties) > 100 and parties["shift"].is_monotonic_decreasing
    assert (parties.q >= parties.p).all() and parties.neighbors_a.notna().all()
    assert {file.stem for file in tmp_path.glob("*.pdf")} == {"course", "drift", "words"}
