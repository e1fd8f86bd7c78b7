"""Dependency contexts: a word's head and its dependents.

Punctuation is kept. Prepositions are collapsed for unbound contexts too, and a noun with several
takes the first. Conjunctions are not collapsed.
"""

from dataclasses import dataclass

import numpy as np

from synvec.contexts.base import ContextBags, ContextType
from synvec.corpus.encoded import NO_HEAD, Block, EncodedCorpus
from synvec.errors import check_flag
from synvec.kernels.lanes import kernel

# What a relation does when prepositions are collapsed.
_OTHER, _CASE, _CASE_MARKED, _PREPOSITION, _OBJECT = range(5)
_ROLES = {
    "case": _CASE,  # UD: the preposition hangs from its noun
    "nmod": _CASE_MARKED,
    "obl": _CASE_MARKED,
    "nmod:poss": _OTHER,  # its `case` is the possessive 's
    "prep": _PREPOSITION,  # Stanford and ClearNLP: the noun hangs from its preposition
    "agent": _PREPOSITION,
    "dative": _PREPOSITION,
    "pobj": _OBJECT,
}


@dataclass(frozen=True, kw_only=True)
class Dependency(ContextType):
    """A label is twice the arc's type, plus one when it is seen from the dependent.

    Arc types are the corpus's relations, then one `prep_<word>` for each word of its vocabulary.
    """

    needs = "trees"
    collapse_prepositions: bool

    def __post_init__(self) -> None:
        check_flag("context.collapse_prepositions", self.collapse_prepositions)

    def neighbors(
        self,
        corpus: EncodedCorpus,
        block: Block,
        visible: np.ndarray,
        shrink: np.random.Generator | None = None,
    ) -> ContextBags:
        assert block.heads is not None
        starts = block.offsets[:-1].repeat(np.diff(block.offsets))
        heads = np.where(block.heads == NO_HEAD, NO_HEAD, starts + block.heads)
        types = np.array(block.relations)
        if self.collapse_prepositions:
            roles = np.array([_role(name) for name in corpus.relation_names or []], np.int8)
            _collapse(block.tokens, heads, types, roles)
        return ContextBags(*_arcs_both_ways(visible, heads, types))

    def label_name(self, corpus: EncodedCorpus, label: int) -> str:
        relations = corpus.relation_names or []
        arc, is_inverse = divmod(label, 2)
        word = arc - len(relations)
        name = relations[arc] if word < 0 else f"prep_{corpus.vocabulary.words[word]}"
        return f"{name}-1" if is_inverse else name


def _role(relation: str) -> int:
    relation = relation.lower()
    return _ROLES.get(relation, _ROLES.get(relation.partition(":")[0], _OTHER))


@kernel
def _collapse(tokens: np.ndarray, heads: np.ndarray, types: np.ndarray, roles: np.ndarray) -> None:
    """Join each noun to its preposition's governor, and cut the preposition loose.

    A preposition outside the vocabulary has no name to give, so it keeps its arcs.
    """
    old_heads, old_types = heads.copy(), types.copy()
    for child in range(len(tokens)):
        head = old_heads[child]
        if head == NO_HEAD or old_heads[head] == NO_HEAD:
            continue
        pattern = roles[old_types[child]], roles[old_types[head]]
        if pattern == (_CASE, _CASE_MARKED):
            preposition, noun = child, head
        elif pattern == (_OBJECT, _PREPOSITION):
            preposition, noun = head, child
        else:
            continue
        if tokens[preposition] >= 0 and types[noun] == old_types[noun]:
            heads[noun], types[noun] = old_heads[head], len(roles) + tokens[preposition]
            heads[preposition] = NO_HEAD


@kernel
def _arcs_both_ways(
    tokens: np.ndarray, heads: np.ndarray, types: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Return the arrays of `ContextBags`, with a pair at each end of each visible arc."""
    arcs = np.empty(len(tokens), np.int64)
    n_arcs = 0
    cursors = np.zeros(len(tokens), np.int64)  # each token's number of pairs, then its next slot
    for child in range(len(tokens)):
        if heads[child] != NO_HEAD and tokens[child] >= 0 and tokens[heads[child]] >= 0:
            arcs[n_arcs] = child
            n_arcs += 1
            cursors[child] += 1
            cursors[heads[child]] += 1
    words = np.empty(len(tokens), np.int32)
    offsets = np.zeros(len(tokens) + 1, np.int64)
    bags = 0
    for i in range(len(tokens)):
        degree = cursors[i]
        cursors[i] = offsets[bags]
        words[bags] = tokens[i]
        offsets[bags + 1] = offsets[bags] + degree
        bags += degree > 0
    contexts, labels = np.empty(2 * n_arcs, np.int32), np.empty(2 * n_arcs, np.int32)
    for child in arcs[:n_arcs]:
        head = heads[child]
        contexts[cursors[head]], labels[cursors[head]] = tokens[child], 2 * types[child]
        contexts[cursors[child]], labels[cursors[child]] = tokens[head], 2 * types[child] + 1
        cursors[head] += 1
        cursors[child] += 1
    return words[:bags], offsets[: bags + 1], contexts, labels
