"""`experiment=texts`. The slow tests have a tiny teacher, in a folder."""

import json
import sys

import numpy as np
import pytest
import torch

from synvec import SynvecError
from synvec.config.composing import invoke
from synvec.models.texts import TextModel
from synvec.sources.teacher import Teacher
from synvec.training.trained_model import load_model
from tests.support import prepared, train
from tests.training.test_resume import curves, stop

TOPICS = [
    [f"{topic}{letter}" for letter in "abcdefghijkl"] for topic in ("cat", "sea", "law", "oak")
]
ALONE = "model.teacher=null"


def sentence(random, topic):
    return f"The {' '.join(random.choice(TOPICS[topic % len(TOPICS)], 5))}."


def documents(count, sentences=3):
    random = np.random.default_rng(0)
    return [" ".join(sentence(random, n) for _ in range(sentences)) for n in range(count)]


def job(folder, lines, *overrides, name="texts.txt"):
    (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    corpus = "corpus=text", f"corpus.path={folder / name}", "corpus.min_count=1"
    return "experiment=texts", *corpus, "optimizer.batch_size=32", *overrides


def asked(source):
    """Each sentence that looks for its passage, with that passage."""
    data = source.data
    words = np.array(data.vocabulary.words)
    return {
        " ".join(words[data.tokens[slice(*own)]]): " ".join(words[data.tokens[slice(*passage)]])
        for own, passage in zip(data.asked, data.passages, strict=True)
    }


def separation(vectors):
    """How much nearer words of one topic are than others, which is 0 for random rows."""
    rows = vectors.unit_matrix[vectors.ids(np.ravel(TOPICS).tolist())]
    topics = np.arange(len(rows)) // len(TOPICS[0])
    first, second = np.triu_indices(len(rows), 1)
    cosines = (rows[first] * rows[second]).sum(axis=1)
    is_shared = topics[first] == topics[second]
    return cosines[is_shared].mean() - cosines[~is_shared].mean()


def plain_loss(model, batch):
    bags = np.split(batch.words.numpy(), batch.offsets[1:].numpy())
    vectors = [model.table.detach().double().numpy()[bag].sum(axis=0) for bag in bags]
    taught, count = len(batch.targets), len(batch.is_inside)

    def cosine(first, second):
        return first @ second / np.linalg.norm(first) / np.linalg.norm(second)

    total = sum(1 - cosine(vectors[i], batch.targets[i].numpy()) for i in range(taught))
    own = vectors[taught : taught + count]
    rests = [passage - own[i] for i, passage in enumerate(vectors[taught + count :])]
    for i in range(count):
        odds = [np.exp(cosine(own[i], rest) / model.temperature) for rest in rests]
        rivals = [odds[j] for j in range(count) if not batch.is_inside[i, j]]
        rest = len(bags[taught + count + i]) - len(bags[taught + i])
        weight = min(1, rest / model.data.reach) ** 2
        total -= model.cloze_weight * weight * np.log(odds[i] / sum(rivals))
    return total


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("texts")
    overrides = job(folder, documents(60), ALONE, "model.epochs=6", "optimizer.lr=0.1")
    return overrides, train(folder, *overrides)


def test_words_of_the_same_documents_end_up_together_and_common_words_stay_short(trained):
    vectors = trained[1].vectors
    assert separation(vectors) > 0.3
    lengths = np.linalg.norm(vectors.matrix, axis=1)
    assert lengths[vectors.id("the")] < lengths[vectors.ids(TOPICS[0])].min()
    assert vectors.provenance.teachers == {}


def test_the_checkpoint_gives_the_vectors(trained):
    run = trained[1]
    for model in load_model(run), TextModel.load_from_checkpoint(run.checkpoint):
        assert model.word_vectors().words == run.vectors.words
        assert np.array_equal(model.word_vectors().matrix, run.vectors.matrix)


def test_a_resumed_run_ends_as_an_unbroken_one(trained, tmp_path, monkeypatch):
    overrides, whole = trained
    stop(monkeypatch, 8, tmp_path, *overrides)
    resumed = train(tmp_path, *overrides)
    assert np.array_equal(resumed.vectors.matrix, whole.vectors.matrix)
    assert curves(resumed) == curves(whole)


def test_the_recipe_keeps_every_word_and_the_lengths_of_the_rows():
    config, _ = invoke("train", ["experiment=texts"])
    assert config.corpus.min_count == 1 and not config.get("task")
    assert not any(config.postprocess.values())


def test_the_loss_is_its_equation_and_a_batch_follows_from_its_step(tmp_path):
    source = prepared(tmp_path, *job(tmp_path, documents(20), ALONE, "model.cloze_weight=0.5"))
    batch = source.data.batch(1, 0)
    assert torch.equal(batch.words, source.data.batch(1, 0).words)
    assert not torch.equal(batch.words, source.data.batch(0, 0).words)
    assert source.model.loss(batch).item() == pytest.approx(plain_loss(source.model, batch), 1e-4)
    # No two sentences are alike, so a passage holds a sentence if it holds its words.
    bags = [str(bag.tolist())[1:-1] + "," for bag in batch.words.tensor_split(batch.offsets[1:])]
    own, passages = np.split(np.char.add(" ", bags), 2)
    holds = np.array([[one in passage for passage in passages] for one in own])
    assert batch.is_inside.any()
    assert (batch.is_inside.numpy() | np.eye(len(own), dtype=bool) == holds).all()


def test_an_epoch_asks_each_sentence_once(tmp_path):
    data = prepared(tmp_path, *job(tmp_path, documents(40), ALONE)).data
    found = []
    for batch in data.batches(range(data.steps_per_epoch)):
        bags = batch.words.tensor_split(batch.offsets[1:])[: len(batch.weights)]
        found += [tuple(bag.tolist()) for bag in bags]
    assert len(found) == len(set(found)) == len(data.asked) > 110


TEXTS = ["Cats purr. Dogs bark.", "Alone here.", "Ships sail. Seas rise."]
WRAPPED = ["Cats purr. Dogs", "bark.", "", "Alone here.", " ", "", "Ships", "sail. Seas rise."]


@pytest.mark.parametrize(
    ("name", "lines", "overrides"),
    [
        ("a.txt", TEXTS, []),
        ("a.txt", ["\ufeff", *(f"{text}\r\n\r" for text in TEXTS)], []),
        ("a.txt", [*TEXTS, *TEXTS], []),
        ("a.txt", WRAPPED, ["corpus.tokenizer=wrapped"]),
        (
            "a.jsonl",
            [json.dumps({"text": x.replace(". ", ".\n")}) for x in TEXTS],
            ["corpus=jsonl"],
        ),
        (
            "a.csv",
            ["kept,text", "no,Not this. Nor that.", *(f"yes,{text}" for text in TEXTS)],
            ["corpus=table", "corpus.where=['kept=yes']"],
        ),
    ],
)
def test_a_line_or_a_row_is_a_document(tmp_path, name, lines, overrides):
    source = prepared(tmp_path, *job(tmp_path, lines, ALONE, *overrides, name=name))
    first, second = "cats purr . dogs bark .", "ships sail . seas rise ."
    expected = {"cats purr .": first, "dogs bark .": first}
    assert asked(source) == expected | {"ships sail .": second, "seas rise .": second}


def test_words_without_a_row_and_held_out_sentences_leave_the_documents_whole(tmp_path):
    lines = [f"Rare{n} word{n}. {text}" for n, text in enumerate(documents(200))]
    selection = "corpus.min_count=2", "corpus.held_out=true"
    source = prepared(tmp_path, *job(tmp_path, lines, ALONE, *selection))
    assert 700 < source.data.corpus.n_sentences < 800
    for passage in asked(source).values():
        assert len({word[:3] for word in passage.split()} - {"the", "."}) == 1


def test_one_huge_document_and_copies_of_another_give_batches_of_the_usual_size(tmp_path):
    huge = " ".join([*documents(300), *np.random.default_rng(0).choice(TOPICS[0], 3000)])
    lines = [huge, *["Buy now. Prices fall."] * 2000]
    source = prepared(tmp_path, *job(tmp_path, lines, ALONE, "data.reach=20"))
    data = source.data
    assert len(data.asked) < 1000 and data.counts[data.vocabulary.id("buy")] == 1
    for batch in data.batches(range(data.steps_per_epoch)):
        assert batch.n_tokens <= 32 * (64 + 20 + 64 + 20)
        assert 0 < source.model.loss(batch).item() < 32 * 10


@pytest.mark.parametrize(
    "lines", [documents(30, sentences=1), ["word " * 100, "other " * 100], TEXTS[:1] * 50]
)
def test_no_teacher_and_no_documents_to_tell_apart_is_refused_before_training(tmp_path, lines):
    with pytest.raises(SynvecError, match=r"documents of two sentences.*corpus\.document=file"):
        train(tmp_path, *job(tmp_path, lines, ALONE))
    assert not (tmp_path / "runs").exists()


def test_the_lines_of_a_file_can_be_one_document(tmp_path):
    lines = documents(60, sentences=1)
    assert (
        len(asked(prepared(tmp_path, *job(tmp_path, lines, ALONE, "corpus.document=file")))) == 60
    )


@pytest.mark.parametrize(
    "override",
    ["corpus.resample=true", "model.temperature=0", "corpus.document=row"],
)
def test_a_setting_that_cannot_work_is_named(tmp_path, override):
    with pytest.raises(SynvecError, match=override.partition("=")[0]):
        train(tmp_path, *job(tmp_path, TEXTS, ALONE, override))


def test_subwords_are_ignored_so_that_a_sweep_or_a_search_may_vary_them(tmp_path):
    quick = job(tmp_path, TEXTS, ALONE, "model.epochs=1")
    assert train(tmp_path, *quick, "model.subwords=true").path == train(tmp_path, *quick).path


@pytest.mark.slow
def test_two_processes_train_one_model(trained, tmp_path):
    run = train(tmp_path, *trained[0], "trainer=ddp_cpu")
    assert run.record["processes"] == 2 and separation(run.vectors) > 0.3


def test_no_teacher_needs_none_of_a_teachers_libraries(trained, tmp_path, monkeypatch):
    for name in "transformers", "sentence_transformers", "huggingface_hub":
        monkeypatch.setitem(sys.modules, name, None)
    assert train(tmp_path, *trained[0], "model.epochs=1").has_vectors


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("teacher")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", ".", "submarine"]
    tokens += ["cat", "sea", "law", "oak", *(f"##{letter}" for letter in "abcdefghijkl")]
    BertTokenizer(vocab={token: row for row, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder)
    (folder / "README.md").write_text("---\nlicense: mit\n---\n")
    return folder


@pytest.mark.slow
def test_a_teacher_reads_a_bounded_sample_once_and_adds_its_words(teacher, tmp_path, monkeypatch):
    read = []

    def encode_texts(self, texts, *options, encode=Teacher.encode_texts):
        read.extend(texts)
        return encode(self, texts, *options)

    monkeypatch.setattr(Teacher, "encode_texts", encode_texts)
    lines = [*documents(200, sentences=1), "The 😀 😢."]
    overrides = job(tmp_path, lines, f"model.teacher={teacher}", "data.teacher_tokens=700")
    source = prepared(tmp_path, *overrides)
    assert 690 < sum(len(text.split()) for text in read if " " in text) <= 700
    batch = source.data.batch(0, 0)
    before = source.model.loss(batch).item()
    assert before == pytest.approx(plain_loss(source.model, batch), 1e-4)

    read.clear()
    run = train(tmp_path, *overrides, "seed=2", "model.epochs=10")
    narrow = train(tmp_path, *overrides, "model.dim=4")
    assert read == [] and narrow.vectors.dim == 4
    assert load_model(run).loss(batch).item() < before / 2
    assert run.vectors["submarine"].any() and "##a" not in run.vectors
    first, second = run.vectors.unit_matrix[run.vectors.ids(["😀", "😢"])]
    assert first @ second < 0.9  # though both are the teacher's unknown token
    revision = run.record["settings"]["model.revision"]
    assert run.vectors.provenance.teachers == {
        str(teacher): {"revision": revision, "licence": "mit"}
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "dim", "message"),
    [(TEXTS[:1] + documents(9), 17, "at most 16"), (["кошка спит дома"], 8, "multilingual")],
)
def test_a_teacher_that_does_not_suit_is_refused(teacher, tmp_path, lines, dim, message):
    with pytest.raises(SynvecError, match=message):
        train(tmp_path, *job(tmp_path, lines, f"model.teacher={teacher}", f"model.dim={dim}"))
