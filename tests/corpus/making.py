"""Corpora as the YAML files define them, and their encodings as plain lists."""

from functools import cache
from itertools import pairwise
from pathlib import Path

from hydra import compose, initialize_config_dir
from hydra.utils import get_class

from synvec.config.building import settings as plain
from synvec.disk.store import Store
from synvec.vocabulary import UNKNOWN

CONF = Path(__file__).parents[2] / "conf"


@cache
def defaults(kind):
    with initialize_config_dir(str(CONF), version_base="1.3"):
        return plain(compose(overrides=[f"+corpus={kind}", "+seed=1"]).corpus)


def corpus(kind, path=None, **settings):
    node = {**defaults(kind), "min_count": 1, **settings, **({"path": path} if path else {})}
    return get_class(node.pop("_target_"))(**node)


def tokenized(path, **settings):
    return corpus("text", path, tokenizer="whitespace", **settings)


def prepare(source, folder, needs="words", parser=None, threads=1):
    return source.prepare(Store(folder / "prepared"), needs=needs, parser=parser, threads=threads)


def by_sentence(encoded, values):
    return [list(values[start:end]) for start, end in pairwise(encoded.offsets)]


def decoded(encoded):
    """The sentences, with None for each rare word."""
    words = encoded.vocabulary.words
    return by_sentence(encoded, [None if id == UNKNOWN else words[id] for id in encoded.tokens])


def written(folder, content, name="corpus.txt"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_conllu(sentences, path):
    with path.open("w", encoding="utf-8") as stream:
        stream.write("# synthetic: drawn from synvec's toy grammar\n")
        for sentence in sentences:
            stream.writelines([*_rows(sentence), "\n"])


def _rows(sentence):
    columns = zip(*sentence, strict=True)
    for number, (word, tag, head, relation) in enumerate(columns, start=1):
        yield f"{number}\t{word}\t{word}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
