import json
import random
from collections import Counter
from datetime import date
from itertools import chain

import pandas as pd
import pytest
from gensim.models.phrases import Phrases
from hypothesis import given
from hypothesis import strategies as st

import synvec
from synvec.corpus import base
from synvec.corpus.readers.toy import toy_sentences
from synvec.disk.store import Store
from synvec.errors import SynvecError
from synvec.tasks.held_out import HeldOut
from tests.corpus.making import corpus, decoded, prepare, tokenized, written
from tests.support import text_corpus, train

ROWS = [
    {"year": 1900, "party": "Whig", "text": "One cat. One dog."},
    {"year": 1950, "party": "Green Left", "text": "Two a\ufdd0.\n\nTwo b."},
    {"year": None, "party": "Whig", "text": "Three."},
    {"year": 2000, "party": "Whig", "text": "Four."},
]


def saved(folder, kind):
    path, table = folder / f"rows.{kind}", pd.DataFrame(ROWS)
    if kind == "jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    elif kind == "parquet":
        table.assign(image=b"\xff\x00", vector=[[1.0]] * 4).to_parquet(path)
    else:
        table.to_csv(path)
    return "jsonl" if kind == "jsonl" else "table", path


def first_words(encoded):
    return " ".join(sentence[0] for sentence in decoded(encoded))


@pytest.mark.parametrize("tokenizer", ["prose", "wrapped"])
@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
def test_where_chooses_documents_without_reading_again(tmp_path, kind, tokenizer, monkeypatch):
    source = saved(tmp_path, kind)

    def chosen(*where):
        return first_words(prepare(corpus(*source, where=where, tokenizer=tokenizer), tmp_path))

    assert chosen() == "one one two two three four"
    monkeypatch.delattr(base, "transcribe")
    assert chosen("year>=1946") == "two two four"
    assert chosen("party=Whig", "year!=1900") == "four"
    assert chosen("Party = Green Left", f"file=rows.{kind}") == "two two"
    with pytest.raises(
        SynvecError, match=r"no column yaer. They have: file, folder, year, party\."
    ):
        chosen("yaer>1")
    with pytest.raises(SynvecError, match=r"Green Left \(1\), Whig \(3\)"):
        chosen("party=Tory")


def test_files_and_a_treebanks_documents_have_their_names(tmp_path):
    for name, text in {"old/a.txt": "one", "new/a.txt": "two\nthree", "new/b.txt": "four"}.items():
        (tmp_path / "texts" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "texts" / name).write_text(text)
    where = ["folder=new", "file=a.txt"]
    assert first_words(prepare(tokenized(tmp_path / "texts", where=where), tmp_path)) == "two three"
    (tmp_path / "texts/new/b.txt").rename(tmp_path / "texts/new/c.txt")
    assert (
        first_words(prepare(tokenized(tmp_path / "texts", where="file=c.txt"), tmp_path)) == "four"
    )

    rows = [f"1\t{w}\t{lemma}\tNOUN\t_\t_\t0\troot\t_\t_\n\n" for w, lemma in ("Aa", "B_", "Cx")]
    trees = written(tmp_path, f"# newdoc id = p\n{rows[0]}# newdoc id = q\n{rows[1]}{rows[2]}")
    assert first_words(prepare(corpus("conllu", trees, where="id=q"), tmp_path)) == "b c"
    assert first_words(prepare(corpus("conllu", trees, form="lemma"), tmp_path)) == "a b x"


def test_a_resample_draws_whole_documents_and_its_seeds_form_one_group(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(
        "".join(json.dumps({"text": f"d{n} a b\nd{n} c", "n": n}) + "\n" for n in range(60))
    )
    job = "corpus=jsonl", f"corpus.path={path}", "corpus.min_count=1", "corpus.resample=true"
    runs = [train(tmp_path, *job, "corpus.where=[n<40]", "model=random", f"seed={n}") for n in "12"]
    counts = [[run.vectors.count(f"d{n}") for n in range(60)] for run in runs]
    assert counts[0] != counts[1] and runs[0].record["group"] == runs[1].record["group"]
    for own in counts:
        assert sum(own[:40]) == sum(own) == 80 and max(own) > 2 and not any(n % 2 for n in own)
    with pytest.raises(SynvecError, match="only one"):
        prepare(tokenized(written(tmp_path, "a b"), resample=True), tmp_path)


def test_found_phrases_are_gensims(tmp_path):
    draw = random.Random(0)
    pieces = [*(f"w{n}" for n in range(150)), "New York", "york city", "a a", "so ,"]
    lines = [" ".join(draw.choices(pieces, k=draw.randint(1, 9))) for _ in range(1500)]
    ours = prepare(
        tokenized(written(tmp_path, "\n".join(lines)), phrases="auto", min_count=5), tmp_path
    )
    sentences = [line.lower().split() for line in lines]
    theirs = Phrases(sentences, min_count=5, threshold=10).freeze()
    assert theirs.phrasegrams.pop("so_,") and "new_york" in theirs.phrasegrams
    assert {p.replace(" ", "_") for p in ours.normalization.phrases} == set(theirs.phrasegrams)
    assert decoded(ours) == [theirs[sentence] for sentence in sentences]


WORDS = st.lists(st.sampled_from("abC"), min_size=1, max_size=4).map(" ".join)


@given(st.lists(WORDS, max_size=5), st.lists(WORDS, min_size=1, max_size=6))
def test_given_phrases_are_joined_as_the_vectors_rule_joins_them(tmp_path_factory, phrases, lines):
    folder, lines = tmp_path_factory.mktemp("phrases"), [*lines, " ".join(lines)]
    listed = written(folder, "\r\n".join(phrases), "phrases.txt")
    encoded = prepare(tokenized(written(folder, "\n".join(lines)), phrases=str(listed)), folder)
    assert decoded(encoded) == [encoded.normalization.joined(x.lower().split()) for x in lines]


def test_vectors_split_text_as_their_corpus_was_split(tmp_path):
    (listed := tmp_path / "phrases.txt").write_text("Social Security\nnew york city\n")
    text = "don't cut social security in new york city\nsocial work in new york .\n" * 20
    run = train(tmp_path, *text_corpus(tmp_path, text), f"corpus.phrases={listed}", "model=random")
    vectors = synvec.WordVectors.load(run.path)
    words = ["don't", "cut", "social_security", "in", "new", "york", ".", "zzz"]
    assert vectors.tokenize("Don't cut Social Security in New York. ZZZ") == words
    assert (vectors.count("Social Security"), vectors.count("in"), vectors.count("zzz")) == (
        20,
        40,
        0,
    )
    texts = ["don't", "social security", ["Social", "Security"]]
    wanted = [vectors[word].tolist() for word in ("don't", "social_security", "social_security")]
    assert vectors.embed(texts).tolist() == vectors.to_sklearn().transform(texts).tolist() == wanted

    (table := tmp_path / "texts.csv").write_text(
        "text,label\n" + "don't,a\nsocial security,b\n" * 6
    )
    result = synvec.task("classification", vectors, f"task.classification.path={table}").run(
        vectors
    )
    assert (result.score, result.metrics["token_coverage"]) == (1, 1)
    with pytest.raises(SynvecError, match="context=linear"):
        train(tmp_path, "corpus.phrases=auto", "context=deps")


def test_held_out_sentences_are_never_trained_on_and_reward_learning(tmp_path):
    lines = [" ".join(sentence.words) for sentence in toy_sentences(30_000, 0)]
    job = *text_corpus(tmp_path, "\n".join(lines)), "task=[heldout]"
    scores = [train(tmp_path, *job, f"model={m}").scores["heldout"] for m in ("random", "svd")]
    assert scores[0] == pytest.approx(0.5, abs=0.05) and scores[1] > scores[0] + 0.1

    text = tokenized(tmp_path / job[1].partition("=")[2], held_out=True)
    (task := HeldOut(corpus=text, parser=None, output_dir=tmp_path)).prepare()
    trained = decoded(
        text.prepare(Store(tmp_path / "prepared"), needs="words", parser=None, threads=1)
    )
    held, kept = (set(map(tuple, own)) for own in (task.contents(), trained))
    assert 0.02 < len(task.contents()) / len(lines) < 0.08 and not held & kept
    assert Counter(chain(*trained, *task.contents())) == Counter(" ".join(lines).lower().split())
    with pytest.raises(SynvecError, match="only `train` and `tune`"):
        synvec.evaluate("vectors=none", "task=[heldout]", f"output_dir={tmp_path}")


def test_a_folder_is_read_without_our_own_output_and_twins_are_counted(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    for name in ("a.txt", "a.json", "b.txt", "b.json", "c.txt"):
        (tmp_path / name).write_text("one two three\n" * 9)
    job = "corpus=text", "corpus.path=.", "model=random"
    first = train("outputs", *job)
    synvec.compare()
    assert "read twice (try a glob: *.txt): 2 " in caplog.text
    assert train("outputs", *job).path == first.path
    assert train("outputs", *job, "corpus.path=**/*").record["data"]["tokens"] == 135


def test_a_flat_list_of_words_is_refused(tmp_path):
    with pytest.raises(SynvecError, match="single words"):
        synvec.train(f"output_dir={tmp_path}", sentences=["the", "dog", "don't", "runs."] * 99)


@pytest.mark.parametrize(
    "listed",
    [
        "health care\nAcme Inc.\nroute 66\n\nblue moon\n",
        "health_care\nAcme_Inc.\nroute_66\nblue_moon",
        "phrase,count\nhealth care,12\nAcme Inc.,3\nroute 66,1\nblue moon,1\n",
        ',phrase,count\n0,health care,12\n1,"Acme Inc.",3\n2,route 66,1\n3,blue moon,1\n',
        "health_care\t0.5\t7\nacme inc.\t1e-3\t7\nroute 66\t2\t7\nblue moon\t1\t7\n",
        '"count","phrase"\n"1,200",health care\n3, Acme Inc.\n1,route 66\n1,blue moon',
        "phrase;score\nhealth care;0,5\nAcme Inc.;3\nroute 66;1\nblue moon;1\n;\n",
    ],
)
def test_a_phrase_file_is_read_as_people_save_it(tmp_path, caplog, listed):
    text = written(tmp_path, "Acme Inc. sells health care on Route 66 under a moon so blue")
    source = corpus("text", text, phrases=str(written(tmp_path, listed, "phrases.csv")))
    assert decoded(prepare(source, tmp_path))[0][:5] == [
        *("acme_inc.", "sells", "health_care", "on", "route_66")
    ]
    assert "joined nowhere: 1, such as ['blue moon']" in caplog.text


def test_a_list_of_phrases_may_have_commas(tmp_path):
    listed = written(tmp_path, "Portland, Oregon\nAcme, Inc.", "phrases.txt")
    source = corpus(
        "text", written(tmp_path, "Acme, Inc. in Portland, Oregon"), phrases=str(listed)
    )
    assert decoded(prepare(source, tmp_path)) == [["acme_,_inc.", "in", "portland_,_oregon"]]


def test_a_continued_run_keeps_the_phrases_of_its_initial_vectors(tmp_path):
    keys = "corpus=text", "corpus.min_count=1", "model.dim=4"
    old = written(tmp_path, "new york has health care\n" * 9, "old.txt")
    listed = written(tmp_path, "new york\nhealth care", "old-phrases.txt")
    first = train(tmp_path, *keys, f"corpus.path={old}", f"corpus.phrases={listed}", "model=random")
    new = written(tmp_path, "we love new york in spring time\n" * 7, "new.txt")
    continued = *keys, f"corpus.path={new}", f"model.init_from={first.path}", "model.epochs=1"
    vectors = train(tmp_path, *continued).vectors
    assert (vectors.count("new york"), vectors.count("york")) == (7, 0)
    assert vectors.tokenize("health care in New York") == ["health_care", "in", "new_york"]

    own = corpus("text", new, phrases=str(written(tmp_path, "spring time", "new-phrases.txt")))
    both = own.prepare(
        Store(tmp_path), needs="words", parser=None, threads=1, inherited_phrases=["new york"]
    )
    assert decoded(both)[0] == ["we", "love", "new_york", "in", "spring_time"]


def test_questions_are_asked_of_a_pandas_table_as_of_its_file(tmp_path):
    table = pd.DataFrame({"Review": ["a cat sat", "a dog sat", "a dog ran"] * 3})
    table["day"] = ["31.12.2019", "01.01.2020", None] * 3
    keys = "corpus.field=Review", "corpus.date_format=%d.%m.%Y", "corpus.min_count=1", "task=[]"
    place = f"output_dir={tmp_path}"
    run = synvec.train(*keys, "model=random", place, sentences=table)
    found = synvec.passages(f"vectors={run.path}", "words=[a]", "where=[2020<=day<2021]", place)
    assert set(zip(found.passage, found.day, strict=True)) == {("a dog sat", date(2020, 1, 1))}
