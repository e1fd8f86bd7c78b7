"""Slow and plainly right: the contexts of sentences of (word, head, relation)."""

from collections import Counter

from hypothesis import strategies as st

RELATIONS = ["nsubj", "case", "obl", "obl:agent", "nmod", "nmod:poss", "prep", "agent", "pobj"]


@st.composite
def trees(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 9)) + 1)))
    heads = {node: draw(st.sampled_from(order[:i])) if i else 0 for i, node in enumerate(order)}
    words, relations = st.sampled_from("aaabbcdefghij"), st.sampled_from(RELATIONS)
    return [(draw(words), heads[node], draw(relations)) for node in sorted(order)]


# The first tree sees to it that there is a pair, whatever the minimum count.
treebanks = st.lists(trees(), max_size=6).map(lambda rest: [[("a", 0, "x"), ("a", 1, "x")], *rest])


def vocabulary(sentences, min_count):
    counts = Counter(word for rows in sentences for word, _, _ in rows)
    return {word for word, count in counts.items() if count >= min_count}


def linear_bags(rows, known, window, close_gaps):
    words = [word for word, _, _ in rows if word in known or not close_gaps]
    bags = []
    for i, word in enumerate(words):
        near = [j for j in range(len(words)) if 0 < abs(j - i) <= window and words[j] in known]
        bags.append((word, [(words[j], f"{j - i:+d}") for j in near]))
    return [(word, contexts) for word, contexts in bags if word in known and contexts]


def dependency_bags(rows, known, collapse):
    word = {i: row[0] for i, row in enumerate(rows, 1)}
    arcs = {i: (head, relation) for i, (_, head, relation) in enumerate(rows, 1) if head}
    for preposition, noun, governor in _prepositions(dict(arcs)) if collapse else []:
        if word[preposition] in known and not arcs[noun][1].startswith("prep_"):
            arcs[noun] = governor, f"prep_{word[preposition]}"
            arcs.pop(preposition, None)
    bags = []
    for i in word:
        contexts = [(word[child], label) for child, (head, label) in arcs.items() if head == i]
        contexts += [(word[arcs[i][0]], f"{arcs[i][1]}-1")] if i in arcs else []
        bags.append((word[i], [context for context in contexts if context[0] in known]))
    return [(word, contexts) for word, contexts in bags if word in known and contexts]


def _prepositions(arcs):
    for child, (head, relation) in arcs.items():
        governor, above = arcs.get(head, (None, None))
        if relation == "case" and above in ("obl", "obl:agent", "nmod"):
            yield child, head, governor
        if relation == "pobj" and above in ("prep", "agent"):
            yield head, child, governor


def named_bags(extractor):
    """The product's M, in words."""
    bags = extractor.bags(0, extractor.corpus.n_sentences)
    names = [extractor.contexts.words[context] for context in bags.contexts]
    spans = zip(bags.words, bags.offsets, bags.offsets[1:], strict=False)
    return [(extractor.words.words[word], names[first:last]) for word, first, last in spans]
