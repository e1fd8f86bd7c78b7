import zlib

import pytest

from synvec.config.building import build
from synvec.config.composing import compose
from synvec.contexts.extractor import Extractor
from synvec.disk.store import Store


@pytest.fixture(scope="session")
def extractor_of(tmp_path_factory):
    """From sentences of (word, head, relation), a context type and a representation."""
    folder = tmp_path_factory.mktemp("contexts")
    config = compose("contexts", ["corpus=conllu"]).corpus

    def make(sentences, context, representation, min_count=1, min_pair_count=0):
        text = "\n".join(
            "".join(
                f"{i}\t{w}\t_\t_\t_\t_\t{h}\t{r}\t_\t_\n" for i, (w, h, r) in enumerate(rows, 1)
            )
            for rows in sentences
        )
        (path := folder / f"{zlib.crc32(text.encode())}.conllu").write_text(text)
        store = Store(folder / "store")
        corpus = build(config, path=str(path), min_count=min_count)
        encoded = corpus.prepare(store, needs=context.needs, parser=None, threads=1)
        return Extractor(
            encoded, context, representation, min_pair_count=min_pair_count, store=store, threads=2
        )

    return make
