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


def speeches(keys):
    return pd.read_csv(keys[1].partition("=")[2] + "/a.csv", index_col=0)


def corpus(table, folder):
    table.to_csv(folder / "table.csv", index=False)
    return "corpus=table", f"corpus.path={folder / 'table.csv'}"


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
    vectors = asked.vectors
    shares = asked.counts.sum(axis=0) / asked.counts.sum()
    table = (vectors.unit_matrix - vectors.unit_matrix.mean(0)) * (1e-3 / (1e-3 + shares))[:, None]
    plain = []
    for text in speeches(keys).text:
        sentences = [vectors.ids(vectors.tokenize(f"{own}.")) for own in text[:-1].split(". ")]
        contexts = [
            np.mean([table[own[m]] for m in range(len(own)) if 0 < abs(m - n) <= 2], axis=0)
            for own in sentences
            for n in np.flatnonzero(own == vectors.id("bank"))
        ]
        plain += [contexts] if contexts else []
    sums = asked.uses.sums(vectors.id("bank"), asked.groups.part_of)
    assert sums.counts.tolist() == list(map(len, plain))
    assert sums.totals == pytest.approx(np.array(list(map(sum, plain))), abs=1e-4)


def test_many_periods_give_each_words_drift_and_course(keys, tmp_path):
    periods = "by=year", "bins=10", f"out={tmp_path}/a.svg"
    table = synvec.shift(*keys, *periods)
    assert set(table) == {"word", "group", "count", "neighbors", "drift", "shift", "p", "q"}
    bank = table[:4]
    assert set(bank.word) == {"bank"} and bank.group[0] == "1930<=year<1940" and len(table) == 148
    assert bank.drift[0] == 0 and abs(bank.drift[1]) < 15 and bank.drift[2:].min() > 60
    assert len(bank[["shift", "p", "q"]].drop_duplicates()) == 1 and bank.q[0] < 0.05
    assert [own[:3] for own in bank.neighbors] == ["sea", "sea", "law", "law"]
    assert ">bank<" in (tmp_path / "a.svg").read_text()

    course = synvec.axis(*keys, *periods, "poles=[seaa:lawa]", "words=[bank]")
    assert course.high[:2].max() < course.low[2:].min() and set(course.p) == {0.001}
    assert course.difference.tolist() == pytest.approx((course.score - course.score[0]).tolist())
    assert ">1950<" in (tmp_path / "a.svg").read_text()


def test_a_word_that_some_periods_lack_drifts_from_the_first_that_has_it(keys, tmp_path):
    table = speeches(keys)
    table.loc[table.year < 1940, "text"] = table.text.str.replace("ank", "ankx")
    asked = *keys, *corpus(table, tmp_path), "by=year", "bins=10"
    bank = synvec.shift(*asked).query("word == 'bank'").reset_index()
    assert bank["count"][0] == 0 and np.isnan(bank.drift[0]) and bank.neighbors[0] == ""
    assert bank.drift[1] == 0 and bank.drift[2] > 60 and bank.q[0] < 0.05
    course = synvec.axis(*asked, "poles=[seaa:lawa]", "words=[bank]")
    assert np.isnan(course.score[0]) and course.difference[1] == 0


def test_a_control_removes_a_confound_and_keeps_a_real_difference(keys, tmp_path):
    table = speeches(keys)
    table["party"] = ((table.year % 5 == 0) == (table.year < 1950)).astype(int)
    swapped = table.text.str.replace(r"\b([Ff]arma|[Ll]awa)\b", _swapped, regex=True)
    table["text"] = swapped.where(table.party == 1, table.text)
    asked = *keys, *corpus(table, tmp_path), "by=party", "words=[bank,farma]"
    within = "within=year", "bins=[1930,1950,1970]"
    assert synvec.shift(*asked).p.max() < 0.01
    found = synvec.shift(*asked, *within).set_index("word")
    assert found.p["farma"] < 0.01 < 0.05 < found.p["bank"] and abs(found["shift"]["bank"]) < 15
    placed = synvec.axis(*asked, *within, "poles=[seaa:lawa]")
    assert placed.p[0] > 0.05 and placed.p[2] < 0.01
    assert abs(placed.difference[0]) < placed.difference[2] / 4


def _swapped(match):
    return "farma" if match[0].lower() == "lawa" else "lawa"


def test_under_a_control_a_word_needs_uses_that_meet_and_its_neighbours_ignore_the_period(
    keys, tmp_path
):
    table = speeches(keys)
    table["party"] = np.where((table.year < 1950) == (table.year % 5 > 0), "x", "y")
    is_rarer = (table.era == "early") == (table.party == "y")
    table.loc[is_rarer, "text"] = table.text.str.replace("arma", "armb")
    asked = *keys, *corpus(table, tmp_path), "by=party"
    plain = synvec.shift(*asked).set_index("word")
    controlled = synvec.shift(*asked, "within=era").set_index("word")
    assert "farma" in plain.index and "farma" not in controlled.index
    assert "law" not in plain.neighbors_a["bank"] and "sea" not in plain.neighbors_b["bank"]
    first, second = controlled.loc["bank", ["neighbors_a", "neighbors_b"]]
    assert set(first.split()) & set(second.split())


def test_copies_count_once_and_documents_without_a_value_are_counted(keys, tmp_path, caplog):
    table = speeches(keys)
    undated = table[:3].assign(era=None)
    crowded = corpus(pd.concat([table, undated, *[table[::10]] * 4]), tmp_path)
    with caplog.at_level("INFO", "synvec"):
        found = synvec.shift(*keys, *crowded, "by=era")
    assert "Took 40 of 59 documents. 3 lacked a value of era." in caplog.text
    assert "16 were copies" in caplog.text
    plain = synvec.shift(*keys, "by=era").set_index("word").loc[found.word]
    assert found.count_a.tolist() == plain.count_a.tolist()
    assert found.p.tolist() == pytest.approx(plain.p.tolist(), abs=0.05)


def test_a_result_does_not_depend_on_how_a_unit_is_cut_into_rows(keys, tmp_path):
    table = speeches(keys)
    table["text"] = table.text.str.replace(". ", ".\n\n", regex=False)
    table["text"] = table.text.where(table.side == "x", table.text.str.split("\n\n"))
    asked = *keys, "by=side", "unit=year"
    cut = synvec.shift(*asked, *corpus(table.explode("text"), tmp_path))
    pd.testing.assert_frame_equal(cut, synvec.shift(*asked))


def test_dates_are_cut_in_years(keys, tmp_path):
    table = speeches(keys)
    table["date"] = ["2020-06-30", "2020-07-01", "2020-12-31", "2021-01-01"] * 10
    groups = question(keys, *corpus(table, tmp_path), "by=date", "bins=0.5").groups
    assert groups.names == ["2020<=date<2020.5", "2020.5<=date<2021", "2021<=date<2021.5"]
    assert np.bincount(groups.of_unit).tolist() == [10, 20, 10]


def test_a_words_uses_include_those_inside_phrases(tmp_path):
    filler = " ".join(f"w{number}" for number in range(60))
    texts = [f"{filler} income w{n} the income tax {filler}\nnew york tax w{n}" for n in range(8)]
    text = corpus(pd.DataFrame({"year": range(8), "text": texts}), tmp_path)
    (tmp_path / "phrases.txt").write_text("income tax\nnew york\n")
    phrases = f"corpus.phrases={tmp_path}/phrases.txt", "corpus.tokenizer=whitespace"
    run = train(tmp_path, *text, *phrases, "model=random")
    keys = f"vectors={run.path}", f"output_dir={tmp_path}"
    found = synvec.axis(*keys, "poles=[w1:w2]", "words=[Tax,tax,income_tax,york]")
    assert found[["word", "count"]].values.tolist() == [["tax", 16], ["income_tax", 8], ["york", 8]]
    shown = synvec.passages(*keys, "words=[income_tax,york]", "count=8")
    assert shown.year.dtype.kind == "i"
    assert shown.passage[:8].str.fullmatch(r"\.\.\. .* the income tax .* \.\.\.").all()


def test_a_corpus_that_changed_after_training_is_refused(tmp_path):
    table = pd.DataFrame({"year": range(9), "text": "a cat sat .\na dog sat"})
    text = corpus(table, tmp_path)
    run = train(tmp_path, *text, "model=random")
    corpus(table.assign(text="a dog sat .\na dog sat .\na dog sat"), tmp_path)
    asked = f"vectors={run.path}", f"output_dir={tmp_path}", "words=[dog]"
    with pytest.raises(SynvecError, match=r"has changed since the vectors.*corpus\.path"):
        synvec.passages(*asked)
    assert synvec.passages(*asked, text[1]).passage.is_unique


def test_a_column_with_a_thousand_values_needs_bins(keys, tmp_path):
    table = pd.DataFrame({"likes": range(1000), "text": "seaa seab"})
    with pytest.raises(SynvecError, match=r"likes gives 1000\. Set bins.* 0 \(1\).* 999 \(1\)"):
        synvec.shift(*keys, *corpus(table, tmp_path), "by=likes")


def test_an_axis_places_a_word_by_group(keys, tmp_path):
    asked = "poles=[seaa:lawa,seab:lawb]", "words=[bank,seac,lawc]", f"out={tmp_path}/a.pdf"
    table = synvec.axis(*keys, *asked, "by=era")
    assert list(table) == ["word", "group", "score", "low", "high", "count", "difference", "p"]
    early, late, *others = table.itertuples()
    assert (early.group, late.group) == ("early", "late") and early.high < 0 < late.low
    assert early.difference == late.difference == late.score - early.score and late.p == 0.001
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
    assert set(synvec.passages(*asked).year) == {2, 3}
    assert set(map(int, synvec.passages(*asked, "corpus.where=[year<2]").year)) == {1}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("by=ear", "no column ear. They have: file, folder, year, era"),
        ("by=era where=[year<1940]", r"era gives 1.* early \(10\)"),
        ("by=year bins=[1900,1930,1950]", r"1900<=year<1930 is empty. Set other bins.* 1930 \(1"),
        ("by=year bins=[1950,1930]", "rising numbers"),
        ("by=year within=year bins=10", "bins needs one column"),
        ("groups=[year<1950]", "needs two groups"),
        ("by=era bins=10", "Only numbers and dates"),
        ("by=era within=year bins=10", "never meet.*cannot be answered from this corpus"),
        ("groups=[year<1900,year>1950]", r"No document meets year<1900.* 1930 \(1\).* 1969"),
        ("groups=[year<1960,year>1950]", "in both groups"),
        ("by=era where=[year>1947,year<1953]", r"too few.*early \(units: 2\), late \(units: 3"),
        ("by=term unit=term", "too few units"),
        ("by=era words=[zebra]", "does not have: zebra"),
        ("by=era min_count=9999", "uses to compare in each"),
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
