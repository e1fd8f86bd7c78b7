"""The base class of the data of every model that learns from (word, context) pairs."""

from typing import Any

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
        **step_settings: Any,
    ) -> None:
        super().__init__(**step_settings)
        check_integer("context.min_pair_count", min_pair_count, 0)
        self.context = context
        self.representation = representation
        self.min_pair_count = min_pair_count
        self.needs = context.needs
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
