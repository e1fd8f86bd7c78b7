import io
import json
import random
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import synvec
from synvec import SynvecError
from synvec.api import run as run_command
from synvec.commands._question import Question
from synvec.config.composing import invoke
from synvec.questions import uses as uses_module
from synvec.questions.shift import Permutations
from tests.support import train

TOPICS = {name: [f"{name}{letter}" for letter in "abcdefghijkl"] for name in ("sea", "law", "farm")}


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """`bank` is a word of the sea before 1950, and of the law after. Nothing else changes."""
    folder, draw, rows = tmp_path_factory.mktemp("questions"), random.Random(0), []
    for year in range(1930, 1970):
        sentences = []
        for topic in draw.choices(list(TOPICS), k=40):
            own = TOPICS[topic] + ["bank"] * (topic == ("sea" if year < 1950 else "law"))
            sentences.append(" ".join(draw.choices(own, k=8)).capitalize() + ".")
        era, side = "early" if year < 1950 else "late", "xyz"[year % 3]
        rows.append([year, era, side, f"p{year // 5}", " ".join(sentences)])
    pd.DataFrame(rows, columns=["year", "era", "side", "term", "text"]).to_csv(folder / "a.csv")
    run = train(
        folder, "corpus=table", f"corpus.path={folder / 'a.csv'}", "model=svd", "model.dim=6"
    )
    return f"vectors={run.path}", f"output_dir={folder}"


def question(keys, *more):
    return Question(*invoke("shift", [*keys, *more]))


def test_shift_finds_the_word_that_changed_and_no_other(keys, capsys, tmp_path):
    table = synvec.shift(*keys, "by=era")
    columns = ["word", "shift", "p", "q", "count_a", "count_b", "neighbors_a", "neighbors_b"]
    assert list(table) == columns and len(table) == 37 and not capsys.readouterr().out
    bank = table.iloc[0]
    assert (bank.word, bank.p) == ("bank", 0.001) and bank.q < 0.05
    assert bank["shift"] > 1.5 * table["shift"][1] and table.q.between(table.p, 1).all()
    assert (bank.neighbors_a.count("sea"), bank.neighbors_b.count("law")) == (5, 5)

    asked = "groups=[year<1950,year>=1950]", "words=[Bank,farma]", "format=csv"
    run_command("shift", *keys, *asked, f"out={tmp_path}/a.svg")
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert printed["shift"][0] == pytest.approx(bank["shift"]) and len(printed) == 2
    assert ">farma<" in (tmp_path / "a.svg").read_text()


def test_a_set_phrase_does_not_take_the_other_groups_words_as_neighbours(tmp_path):
    draw, rows = random.Random(0), []
    for topic in ["sea", "law"] * 10:
        own = [draw.choices(TOPICS[topic], k=8) for _ in range(200)]
        own += [[*draw.choices(TOPICS["farm"], k=7), "bank"] for _ in range(5)]
        rows.append([topic, "\n".join(map(" ".join, own))])
    pd.DataFrame(rows, columns=["topic", "text"]).to_csv(path := tmp_path / "a.csv")
    run = train(tmp_path, "corpus=table", f"corpus.path={path}", "model=svd", "model.dim=3")
    asked = f"vectors={run.path}", f"output_dir={tmp_path}", "by=topic", "words=[bank]"
    bank = synvec.shift(*asked).iloc[0]
    assert bank.neighbors_a.count("farm") == bank.neighbors_b.count("farm") == 5


def test_random_groups_are_seldom_told_apart(keys):
    table = synvec.shift(*keys, "by=side", "where=[side!=z]")
    assert (table.p <= 0.05).mean() < 0.15 and table.q.min() > 0.05


def test_a_larger_unit_is_permuted_whole(keys):
    table = synvec.shift(*keys, "by=era", "unit=term", "words=[bank]", "permutations=9999")
    assert table.p[0] == pytest.approx(2 / len(list(combinations(range(8), 4))), abs=0.005)
    assert synvec.shift(*keys, "by=era", "unit=sentence").word[0] == "bank"


def test_the_sums_of_uses_are_the_plain_ones(keys):
    asked = question(keys, "by=era", "window=2")
    uses, vectors = asked.uses, asked.vectors
    texts = pd.read_csv(keys[1].partition("=")[2] + "/a.csv").text
    shares = vectors.vocabulary.counts / vectors.vocabulary.counts.sum()
    table = (vectors.unit_matrix - vectors.unit_matrix.mean(0)) * (1e-3 / (1e-3 + shares))[:, None]
    plain = []
    for text in texts:
        sentences = [vectors.ids(vectors.tokenize(f"{own}.")) for own in text[:-1].split(". ")]
        contexts = [
            (row, np.mean([table[own[m]] for m in range(len(own)) if 0 < abs(m - n) <= 2], axis=0))
            for own in sentences
            for n, row in enumerate(own)
        ]
        style = sum(x for _, x in contexts) / (len(contexts) + uses_module._SHORT_DOCUMENT)
        plain.append([x - style for row, x in contexts if row == vectors.id("bank")])
    sums = uses.by_unit(vectors.id("bank"), asked.groups.unit_of)
    assert sums.counts.tolist() == [len(own) for own in plain if own]
    totals = np.array([sum(own) for own in plain if own]) @ uses._mapping
    assert sums.totals == pytest.approx(totals, abs=1e-3)
    means, counts = Permutations(asked.groups, 30, seed=1).means(sums)
    early = sums.units < 20
    assert means[0, 0] == pytest.approx(totals[early].sum(0) / sums.counts[early].sum(), abs=1e-4)
    assert (counts.sum(axis=0) == sums.counts.sum()).all() and len(set(counts[0])) > 5


def test_an_axis_places_a_word_by_group(keys, tmp_path):
    asked = "poles=[seaa:lawa,seab:lawb]", "words=[bank,seac,lawc]", f"out={tmp_path}/a.pdf"
    table = synvec.axis(*keys, *asked, "by=era")
    assert list(table) == ["word", "group", "score", "low", "high", "count"]
    early, late, *others = table.itertuples()
    assert (early.group, late.group) == ("early", "late") and early.high < 0 < late.low
    assert [row.score > 0 for row in others] == [False, False, True, True]
    assert synvec.axis(*keys, *asked)["count"][0] == table["count"][:2].sum()
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_passages_are_the_texts_own_with_their_documents(keys, capsys, tmp_path):
    table = synvec.passages(*keys, "words=[bank]", "by=era", "count=3", f"out={tmp_path}/a.png")
    texts = pd.read_csv(keys[1].partition("=")[2] + "/a.csv", index_col="year").text
    assert table.group.tolist() == table.era.tolist() == ["early"] * 3 + ["late"] * 3
    for row in table.itertuples():
        assert "bank" in row.passage.lower() and row.passage[:-2] in texts[int(row.year)]
    run_command("passages", *keys, "words=[bank]", "where=[year=1931]", "count=1")
    header, line = capsys.readouterr().out.splitlines()
    assert header.split()[:2] == ["word", "year"] and line.split()[:2] == ["bank", "1931"]


def test_a_file_of_vectors_needs_its_text_named(keys, tmp_path):
    run_command("export", keys[0], f"out={tmp_path}/v.txt")
    outside = f"vectors={tmp_path}/v.txt", keys[1], "by=era"
    with pytest.raises(SynvecError, match="corpus=table"):
        synvec.shift(*outside)
    text = "corpus=table", f"corpus.path={keys[1].partition('=')[2]}/a.csv"
    assert synvec.shift(*outside, *text).word[0] == "bank"


def test_a_strangers_run_cannot_name_what_reads_its_corpus(tmp_path):
    run = train(tmp_path, "model=random")
    call = {"_target_": "os.mkdir", "path": f"{tmp_path}/ran"}
    record = run.record
    record["classes"]["corpus"] = "os.mkdir"
    record["choices"]["parser"] = "${oc.env:HOME}"
    record["settings"] |= {
        "corpus._target_": "os.mkdir",
        "corpus.digits": call,
        "corpus.where": [call],
        "import_path": [str(tmp_path)],
    }
    (run.path / "run.json").write_text(json.dumps(record))
    assert len(synvec.passages(f"vectors={run.path}", "words=[dog]", f"output_dir={tmp_path}")) == 5
    assert not (tmp_path / "ran").exists()


def test_a_parsers_model_that_a_run_names_is_loaded_only_on_request(keys, tmp_path):
    run = synvec.Run(shutil.copytree(keys[0].partition("=")[2], tmp_path / "run"))
    record = run.record
    record["choices"]["parser"] = "spacy"
    record["settings"] |= {"corpus.form": "lemma", "parser.model": "their_package"}
    (run.path / "run.json").write_text(json.dumps(record))
    with pytest.raises(SynvecError, match=r"parser.model=their_package.*with parser=spacy"):
        synvec.shift(f"vectors={run.path}", keys[1], "by=era")


def test_a_question_reads_the_runs_corpus_from_any_folder_with_typed_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.csv").write_text("year,body\n" + "1,a cat sat\n2,a dog sat\n3,a dog ran\n" * 9)
    corpus = "corpus=table", "corpus.path=notes.csv", "corpus.field=body", "corpus.where=[year>1]"
    run = train(tmp_path, *corpus, "model=random")
    monkeypatch.chdir(run.path)
    asked = "vectors=.", f"output_dir={tmp_path}", "words=[a]", "count=99"
    assert set(map(int, synvec.passages(*asked).year)) == {2, 3}
    assert set(map(int, synvec.passages(*asked, "corpus.where=[year<2]").year)) == {1}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("by=ear", "no column ear. They have: file, folder, year, era"),
        ("by=side", r"side has 3.* x \(13\), y \(14\), z \(13\)"),
        ("groups=[year<1900,year>1950]", r"No document meets year<1900.* 1930 \(1\).* 1969"),
        ("groups=[year<1960,year>1950]", "in both groups"),
        ("by=era where=[year>1947,year<1953]", "early has 2 units and late has 3 units"),
        ("by=era unit=side", "values of side are in both: x, y, z"),
        ("by=era words=[zebra]", "does not have: zebra"),
        ("by=era min_count=9999", "the most is"),
        ("by=era out=a.jpg", ".pdf, .svg, .png"),
        ("count=3", "needs two groups"),
    ],
)
def test_a_question_that_has_no_answer_says_why(keys, asked, message):
    with pytest.raises(SynvecError, match=message):
        synvec.shift(*keys, *asked.split())


def test_neighbours_of_several_runs_and_a_map(tmp_path, capsys):
    runs = [train(tmp_path, "model=fasttext", f"seed={seed}") for seed in (1, 2, 3)]
    listed, least = ",".join(str(run.path) for run in runs), runs[0].vectors.count("dog")
    capsys.readouterr()
    run_command(
        "neighbors", f"vectors=[{listed}]", "words=[dog,dogz]", f"min_count={least}", "count=4"
    )
    known, composed = capsys.readouterr().out.splitlines()
    found = [[near for near, _ in run.vectors.neighbors("dog", 4, least)] for run in runs]
    for near, _, count, *_ in (part.split() for part in known[5:].split("), ")):
        assert (
            int(count) == sum(near in own for own in found) and runs[0].vectors.count(near) >= least
        )
    assert composed.startswith("dogz (not in the vocabulary; composed")
    run_command("plot", f"vectors={runs[0].path}", "words=[dog,in]", f"out={tmp_path}/map.svg")
    assert f">{runs[0].vectors.neighbors('dog')[0][0]}<" in (tmp_path / "map.svg").read_text()
