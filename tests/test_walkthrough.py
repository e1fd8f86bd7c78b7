"""docs/walkthrough.md, from a text file to a compiled paper."""

import re

import synvec
from synvec.corpus.readers.toy import toy_sentences
from synvec.vectors.export import export
from tests.corpus.making import write_conllu
from tests.manual import follow
from tests.support import REPOSITORY, command, require, train


def test_the_walk_through_runs_as_written(tmp_path):
    require("pdflatex")
    lines = (" ".join(sentence.words) for sentence in toy_sentences(40_000, 0))
    (tmp_path / "my.txt").write_text("\n".join(lines).replace(" .", "."))
    (tmp_path / "tagged").mkdir()
    for seed, part in enumerate(("train", "dev", "test"), 1):
        write_conllu(toy_sentences(1500, seed), tmp_path / "tagged" / f"{part}.conllu")
    export(train(tmp_path / "other").vectors, "glove", tmp_path / "glove.6B.100d.txt")

    page = REPOSITORY / "docs" / "walkthrough.md"
    printed = "".join(follow(page, tmp_path, shortened=("minutes=2", "minutes=0.3")))

    winner = re.search(r"The winner is (\S+)", printed)[1]
    assert re.search(rf"Best, and the search's winner.*\n\s+{re.escape(winner)}\n", printed)
    exported = synvec.WordVectors.load(tmp_path / "vectors.txt")
    assert (exported.matrix == synvec.Run(tmp_path / winner).vectors.matrix).all()
    paper = command("paper.pdf", "-", cwd=tmp_path, launcher=[require("pdftotext")]).stdout
    assert "Table 1: Scores" in paper and "tagging (dev): accuracy" in paper and "tokens" in paper
    assert "Overfull" not in (tmp_path / "paper.log").read_text(errors="replace")
