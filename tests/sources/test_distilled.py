"""With a real small teacher, which is downloaded from the Hugging Face Hub."""

import json
import shutil
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from gensim.models.fasttext import load_facebook_vectors

import synvec
from synvec import SynvecError
from synvec.api import run as run_command
from synvec.sources import teacher as teachers
from synvec.sources.snippets import choose_snippets
from synvec.vocabulary import UNKNOWN, Vocabulary
from tests.support import command, require, runs_in, toy_overrides, train

pytestmark = pytest.mark.slow
TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
FEW_WORDS = "model.teacher_words=1100"  # the teacher's first tokens are unused, and then letters
QUICK_PARTS = [
    f"model.parts.{recipe}=[experiment={recipe},model.dim=8,model.epochs=1]"
    for recipe in ("semantic", "syntactic")
]


@pytest.fixture(scope="module")
def combined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my private folder")
    (folder / "pairs.txt").write_text("dog fox 9\ndog horse 8\ndog in 1\nowl often 2\n")
    task = "task=[similarity]", f"task.similarity.path={folder / 'pairs.txt'}"
    job = "experiment=combined", "model.dim=24", FEW_WORDS, *QUICK_PARTS, *task
    return folder, job, train(folder, *job)


@pytest.mark.parametrize("name", [TEACHER, "distilbert/distilgpt2"])
def test_each_word_gets_the_mean_of_its_own_tokens(name, monkeypatch):
    monkeypatch.setattr("synvec.sources.snippets._SNIPPETS_AT_ONCE", 3)
    monkeypatch.setattr(teachers, "precision_on", lambda device: "float32")
    words = ["dog", "unwalkable", ",", "größe", "social security", "日本語", "cat"]
    snippets = [[0, 1, 2, 0], [3, 4, 5, 6], [6], [2, 0], [6, 0], [4]]
    teacher, states = teachers.find_teacher(name, None), [[] for _ in words]
    tokenizer, encoder = teacher.tokenizer, teacher._load_encoder()
    for snippet in snippets:
        texts = [" ".join(words[word] for word in snippet[:n]) for n in range(len(snippet) + 1)]
        ends = [len(tokenizer.tokenize(text)) + (name == TEACHER) for text in texts]  # and [CLS]
        found = encoder(**tokenizer(texts[-1], return_tensors="pt"))[0][0].detach().numpy()
        for word, (start, stop) in zip(snippet, pairwise(ends), strict=True):
            states[word] += list(found[start:stop])
    ours = teacher.encode(words, list(map(np.array, snippets)), "cpu", 1)
    assert ours == pytest.approx(np.array([np.mean(own, axis=0) for own in states]), abs=1e-3)


@pytest.mark.parametrize("least", [1, 2, 5])
def test_snippets_are_parts_of_sentences_that_cover_each_word(least):
    rng, vocabulary = np.random.default_rng(least), range(300)
    sentences = [rng.zipf(1.3, size) - 1 for size in rng.integers(1, 20, 200)]
    tokens = np.concatenate(sentences).astype(np.int32)
    tokens[(tokens < 0) | (tokens >= len(vocabulary))] = UNKNOWN
    offsets = np.cumsum([0, *map(len, sentences)])
    counts = np.bincount(tokens[tokens != UNKNOWN], minlength=len(vocabulary))
    counted = Vocabulary(list(map(str, vocabulary)), counts)
    corpus = SimpleNamespace(tokens=tokens, offsets=offsets, vocabulary=counted)
    chosen = choose_snippets(corpus, least)

    def spelt(ids):
        return "".join(f"[{word}]" for word in ids if word != UNKNOWN)

    text = " ".join(spelt(tokens[start:stop]) for start, stop in pairwise(offsets))
    assert all(spelt(snippet) in text for snippet in chosen if len(snippet) > 1)
    for word in vocabulary:
        wanted = np.clip((tokens == word).sum(), 1, least)
        assert sum(word in snippet for snippet in chosen) >= wanted
    assert len(chosen) < len(vocabulary) + (least - 1) * len(set(tokens))


def test_a_word_means_what_the_corpus_uses_it_for(tmp_path):
    common = ["the river flows", "money is paid", "the shore is wet", "a loan is owed"]
    common.append("a \u0301 " + "x" * 5000)  # a word with no token, and one with too many
    leads = []
    for first, second in (("bank", "place"), ("place", "bank")):
        uses = f"fish swim near the grassy {first}", f"she deposits cash at the {second}"
        sentences = [sentence.split() for sentence in [*common, *uses] * 5]
        job = "model=distilled", FEW_WORDS, "task=[]", "logger=csv", f"output_dir={tmp_path}"
        vectors = synvec.train(*job, sentences=sentences).vectors
        assert np.isfinite(vectors.matrix).all()
        leads.append(vectors.similarity("bank", "river") - vectors.similarity("bank", "money"))
    assert leads[0] > leads[1] + 0.03


def test_the_parts_are_runs_that_further_weights_reuse(combined, monkeypatch):
    folder, job, run = combined
    parts = {part.record["labels"]["model"]: part for part in runs_in(folder)}
    assert parts.keys() == {"distilled", "semantic", "syntactic", "combined"}
    revision = parts["distilled"].record["settings"]["model.revision"]
    assert run.record["teachers"] == {TEACHER: {"revision": revision, "licence": "apache-2.0"}}
    assert len(revision) == 40 and parts["distilled"].record["settings"]["model.dim"] == 384
    seconds = synvec.results(f"runs={folder}").set_index("model").seconds
    assert seconds["combined"] > seconds.drop("combined").sum()
    assert run.vectors.similarity("dog", "horse") > run.vectors.similarity("dog", "often") + 0.2

    monkeypatch.delattr(teachers.Teacher, "encode")  # its output is in the store
    assert train(folder, "model=distilled", FEW_WORDS).vectors.dim == 12
    synvec.tune(*toy_overrides(folder, *job, "trials=2", "finalists=1", "seeds=1"))
    made = [(r.record["labels"]["model"], r.record["settings"]) for r in runs_in(folder)]
    assert sum(model == "semantic" for model, _ in made) == 1
    assert len({own["model.weights.semantic"] for model, own in made if model == "combined"}) == 3


def test_the_report_says_that_a_teacher_read_more(combined, tmp_path):
    _, job, run = combined
    train(tmp_path, *job[-2:])
    train(tmp_path, *job[-2:], "model.dim=24", f"model.init_from={run.path}")
    report = synvec.compare(f"runs=[{run.path},{tmp_path}]", f"out={tmp_path / 'report'}")
    assert "has read far more text" in (report / "index.html").read_text()
    assert (report / "results.tex").read_text().count("pretrained teacher") == 2


def test_other_libraries_load_the_exports_and_give_the_same_vectors(combined, tmp_path):
    from model2vec import StaticModel
    from sentence_transformers import SentenceTransformer

    vectors, hub, binary = combined[2].vectors, tmp_path / "hub", tmp_path / "model.bin"
    for format, out in (("hub", hub), ("fasttext", binary)):
        run_command("export", f"vectors={combined[2].path}", f"format={format}", f"out={out}")
    texts = [*vectors.words, "The DOG in  the Fox."]
    for model in (SentenceTransformer(str(hub), device="cpu"), StaticModel.from_pretrained(hub)):
        assert model.encode(texts) == pytest.approx(vectors.embed(texts), abs=1e-5)
    (tmp_path / "words").write_text("dog doggish")
    printing = f"{require('fasttext')} print-word-vectors {binary} < words"
    lines = command(printing, cwd=tmp_path, launcher=["sh", "-c"]).stdout.splitlines()
    keyed = load_facebook_vectors(binary)
    for word, *values in map(str.split, lines):
        assert np.array(values, float) == pytest.approx(vectors[word], abs=1e-3)
        assert keyed[word] == pytest.approx(vectors[word], abs=1e-4)
    card = (hub / "README.md").read_text()
    assert len(lines) == 2 and "private" not in card and "experiment=combined" in card
    score = f"| spearman | {combined[2].scores['similarity']:.3f}"
    assert all(x in card for x in ("license: apache-2.0", "corpus=toy", score))


def test_a_teacher_in_a_folder_is_known_by_its_files_and_its_code_never_runs(tmp_path):
    teacher = teachers.find_teacher(TEACHER, None)
    for part in (teacher.tokenizer, teacher._load_encoder()):
        part.save_pretrained(folder := tmp_path / "teacher")
    job = "model=distilled", FEW_WORDS, f"model.teacher={folder}"
    first = train(tmp_path, *job)
    assert np.allclose(first.vectors.matrix, train(tmp_path, *job[:2]).vectors.matrix, atol=1e-4)

    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.A", "AutoModel": "own.B"}}
    (folder / "config.json").write_text(json.dumps(own))
    with pytest.raises(SynvecError, match="has changed"):
        train(tmp_path, *job, f"model.revision={first.record['settings']['model.revision']}")
    with pytest.raises(SynvecError, match="cannot be used"):
        train(tmp_path, *job)
    assert not (tmp_path / "ran").exists()
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("model.teacher=no/such/folder", "The teacher no/such/folder cannot be used"),
        ("model.snippets=0", "model.snippets"),
        ("model.teacher_words=-1", "model.teacher_words"),
        ("+model.weights.more=1", "one weight for each part"),
        ("model.weights.semantic=-1", "0 or more"),
    ],
)
def test_a_mistake_shows_before_any_training(tmp_path, key, message):
    with pytest.raises(SynvecError, match=message):
        train(tmp_path, "experiment=combined", key)
    assert not runs_in(tmp_path)


def test_without_the_extra_the_error_has_the_command(tmp_path, monkeypatch):
    monkeypatch.setattr(teachers, "find_spec", lambda name: None)
    with pytest.raises(SynvecError, match=r"pip install '\.\[distill\]'"):
        train(tmp_path, "experiment=combined")
