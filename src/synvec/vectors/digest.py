"""Naming vectors by their content."""

import hashlib
from dataclasses import asdict

from synvec.store import digest
from synvec.vectors.word_vectors import WordVectors


def digest_vectors(vectors: WordVectors) -> str:
    matrix = hashlib.sha256(vectors.matrix.data).hexdigest()
    return digest([vectors.words, matrix, asdict(vectors.normalization)])
