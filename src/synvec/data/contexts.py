"""What the data of all context-based models has in common."""

from synvec.contexts.base import ContextType
from synvec.contexts.extractor import Extractor, contexts_are_words
from synvec.contexts.representations import Representation
from synvec.corpus.encoded import EncodedCorpus
from synvec.data.base import TrainingData
from synvec.disk.store import Store
from synvec.errors import check_integer


class ContextData(TrainingData):
    def __init__(
        self,
        *,
        context: ContextType,
        representation: Representation,
        min_pair_count: int,
        epochs: int | str,
        batch_size: int,
        seed: int,
    ) -> None:
        super().__init__(epochs=epochs, batch_size=batch_size, seed=seed)
        check_integer("context.min_pair_count", min_pair_count, 0)
        self.context, self.representation = context, representation
        self.min_pair_count, self.needs = min_pair_count, context.needs
        self.contexts_are_words = contexts_are_words(context, representation)

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int, world_size: int) -> None:
        super().prepare(corpus, store, threads, world_size)
        self.extractor = Extractor(
            corpus,
            self.context,
            self.representation,
            min_pair_count=self.min_pair_count,
            store=store,
            threads=threads,
        )
        self.vocabulary = self.extractor.words
        self.facts["contexts"] = self.extractor.key
