"""What vectors have seen stays with them, and keeps held-out text unseen."""

import json
import shutil
from dataclasses import replace

import pytest

import synvec
from synvec import SynvecError, WordVectors
from synvec.corpus.readers.toy import toy_sentences
from synvec.disk.store import Store
from synvec.report.model_card import model_card
from synvec.tasks.held_out import HeldOut
from synvec.vectors.export import export
from synvec.vectors.provenance import UNRECORDED_TEXT, Provenance
from synvec.vectors.word_vectors import digest_vectors
from tests.corpus.making import decoded, tokenized
from tests.support import assembled, runs_in, text_corpus, toy_overrides, train

LINES = [" ".join(sentence.words) for sentence in toy_sentences(6000, 0)]
TEACHERS = {"some/encoder": {"revision": "abc123", "licence": "cc-by-nc-4.0"}}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return text_corpus(tmp_path_factory.mktemp("text"), "\n".join(LINES))


@pytest.fixture(scope="module")
def saw_all(tmp_path_factory, corpus):
    return train(tmp_path_factory.mktemp("all"), *corpus, "model=svd")


@pytest.fixture(scope="module")
def spared(tmp_path_factory, corpus):
    return train(tmp_path_factory.mktemp("spared"), *corpus, "model=svd", "corpus.held_out=true")


@pytest.fixture
def task(corpus, tmp_path):
    text = tokenized(corpus[1].partition("=")[2], held_out=True)
    return HeldOut(corpus=text, parser=None, output_dir=tmp_path)


def test_a_native_export_keeps_it_through_every_use(saw_all, spared, corpus, tmp_path):
    seen = saw_all.vectors.provenance | Provenance(TEACHERS)
    native = tmp_path / "native"
    export(replace(saw_all.vectors, provenance=seen).postprocessed(center=True), "native", native)
    places = "logger=csv", f"output_dir={tmp_path}"
    (tmp_path / "pairs.txt").write_text("dog fox 1\ndog owl 2\nfox often 0\n")
    pairs = "task=[similarity]", f"task.similarity.path={tmp_path / 'pairs.txt'}"
    evaluated = synvec.evaluate(*pairs, *places, vectors=WordVectors.load(native))
    joined = synvec.combine(f"vectors=[{spared.path},{evaluated.path}]", "task=[]", *places)
    further = train(tmp_path, *corpus, f"model.init_from={native}", "model.epochs=1")
    assert evaluated.vectors.provenance == further.vectors.provenance == seen
    assert joined.vectors.provenance == seen | spared.vectors.provenance
    assert len(joined.vectors.provenance.texts) == 2
    assert all(run.record["teachers"] == TEACHERS for run in (evaluated, joined, further))
    assert "cc-by-nc-4.0" in model_card(native, WordVectors.load(native)).replace("\\", "")


def test_it_changes_no_digest(saw_all):
    bare = replace(saw_all.vectors, provenance=Provenance())
    assert digest_vectors(bare) == saw_all.state.vectors_digest


@pytest.mark.parametrize(
    ("command", "route"),
    [
        (synvec.train, "model.init_from={0}"),
        (synvec.train, "model=won model.fuse_with={0}"),
        (
            synvec.train,
            "model=combined model.parts.teacher={0} model.parts.semantic={1} "
            "model.parts.syntactic={1}",
        ),
        (synvec.tune, "model=gsg model.init_from={0}"),
    ],
)
def test_held_out_text_that_was_seen_is_refused_before_training(
    saw_all, spared, corpus, tmp_path, command, route
):
    route = route.format(saw_all.path, spared.path).split()
    with pytest.raises(SynvecError, match="parts, are trained on them"):
        command(*toy_overrides(tmp_path, *corpus, "task=[heldout]", *route))
    assert not runs_in(tmp_path)


def test_initial_vectors_that_were_spared_the_text_are_taken(spared, corpus, tmp_path):
    run = train(tmp_path, *corpus, "task=[heldout]", f"model.init_from={spared.path}")
    assert run.scores["heldout"] > 0.5


def test_the_task_takes_other_text_but_not_this_text_held_out_otherwise(
    spared, corpus, task, tmp_path
):
    task.check_unseen(assembled(tmp_path).provenance)
    (text,) = spared.vectors.provenance.texts
    task.check_unseen(Provenance(texts=frozenset([replace(text, held_out=0.1)])))
    for seen in (
        Provenance(texts=frozenset([replace(text, held_out=0.01)])),
        assembled(tmp_path, *corpus, "corpus.held_out=true", "corpus.tokenizer=prose").provenance,
        assembled(
            tmp_path, *corpus, "corpus.max_sentences=99", "corpus.lowercase=false"
        ).provenance,
    ):
        with pytest.raises(SynvecError, match="trained on them"):
            task.run(replace(spared.vectors, provenance=seen))


def test_a_run_of_an_earlier_release_gives_its_teachers_and_may_have_seen_anything(
    spared, task, tmp_path
):
    run = synvec.Run(shutil.copytree(spared.path, tmp_path / "run"))
    file = run.path / "vectors" / "vectors.json"
    header = json.loads(file.read_text())
    del header["provenance"]
    file.write_text(json.dumps(header))
    with run.editing() as state:
        state.teachers = TEACHERS
    run.vectors.save(tmp_path / "native")
    exported = WordVectors.load(tmp_path / "native")
    assert exported.provenance == Provenance(TEACHERS, frozenset([UNRECORDED_TEXT]))
    with pytest.raises(SynvecError, match="earlier release"):
        task.run(exported)

    for damaged in ([], {"teachers": {"x": 1}}, {"texts": [{"digest": "a"}]}):
        file.write_text(json.dumps(header | {"provenance": damaged}))
        with pytest.raises(SynvecError, match="are damaged"):
            WordVectors.load(run.path)


@pytest.mark.parametrize(
    ("ending", "in_capitals", "language"),
    [("1 café", "2 CAFÉ", "en"), ("ılık için", "ILIK İÇİN", "tr")],
)
def test_copies_in_upper_case_are_held_out_too(tmp_path, ending, in_capitals, language):
    lines = [f"{line} {ending}\n{line.lower().upper()} {in_capitals}\n" for line in LINES]
    (tmp_path / "text.txt").write_text("".join(lines), "utf-8")
    text = tokenized(tmp_path / "text.txt", held_out=True, digits="0", language=language)
    (task := HeldOut(corpus=text, parser=None, output_dir=tmp_path)).prepare()
    encoded = text.prepare(Store(tmp_path / "prepared"), needs="words", parser=None, threads=1)

    def spelt(sentences):
        return {" ".join(words).replace("ı", "i") for words in sentences}

    assert task.contents() and not spelt(task.contents()) & spelt(decoded(encoded))
