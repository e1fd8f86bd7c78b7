from itertools import pairwise

import numpy as np
import pytest

from synvec.corpus.readers.toy import toy_sentences
from tests.corpus.making import write_conllu
from tests.tasks.making import random_vectors, vectors_of, write, write_collection


@pytest.fixture(scope="session")
def toy():
    return list(toy_sentences(4000, seed=1))


@pytest.fixture(scope="session")
def toy_treebank(toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("synthetic") / "toy.conllu"
    write_conllu(toy, path)
    return path


@pytest.fixture(scope="session")
def learnt():
    """Vectors from the synthetic corpus's text alone: an SVD of left and right neighbours."""
    sentences = [[word.lower() for word in s.words] for s in toy_sentences(60_000, seed=2)]
    ids = {word: i for i, word in enumerate(dict.fromkeys(w for s in sentences for w in s))}
    counts = np.zeros((len(ids), len(ids)))
    for first, second in (pair for sentence in sentences for pair in pairwise(sentence)):
        counts[ids[first], ids[second]] += 1
    profiles = np.hstack([counts, counts.T])
    profiles = np.sqrt(profiles / profiles.sum(axis=1, keepdims=True))
    left, values, _ = np.linalg.svd(profiles, full_matrices=False)
    return vectors_of(dict(zip(ids, left[:, :16] * values[:16], strict=True)))


@pytest.fixture(scope="session")
def unlearnt(learnt):
    return random_vectors(learnt.words)


@pytest.fixture(scope="session")
def settings(toy, toy_treebank, learnt, tmp_path_factory):
    folder, words = tmp_path_factory.mktemp("tasks"), [w for w in learnt.words if w.isalpha()]
    pairs = "".join(f"{words[i]}\t{words[i + 20]}\n" for i in range(20))
    texts = "".join(f"{len(s.words) % 2}\t{' '.join(s.words)}\n" for s in toy[:90])
    sentences = [" ".join(s.words) for s in toy[:30]]
    rated = "".join(f"{words[i]}\t{sentences[i]}\t{i % 5}\n" for i in range(30))
    collection = dict(enumerate(sentences)), dict(enumerate(words[:12]))
    return {
        "sentence_pairs": {"path": write(folder / "rated", rated)},
        "retrieval": {
            "path": write_collection(
                folder / "beir", *collection, test=[(i, i, 1) for i in range(12)]
            )
        },
        "similarity": {
            "path": write(
                folder / "s", "".join(f"{words[i]} {words[i + 1]} {i}\n" for i in range(9))
            )
        },
        "analogy": {"path": write(folder / "pairs", pairs)},
        "bats": {"path": folder / "pairs"},
        "tagging": {"path": toy_treebank},
        "mlp_pos": {"path": toy_treebank, "epochs": 1},
        "parse": {"path": toy_treebank, "steps": 3, "batch_size": 50},
        "classification": {"path": write(folder / "texts", texts)},
    }
