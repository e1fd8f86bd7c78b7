"""A small seeded grammar of English-like sentences, with trees, tags, chunks and entities.

Verbs choose their nouns, and nouns their adjectives, by topic, so there are classes to learn.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

_NOUNS = {
    "person": "scientist teacher farmer doctor painter sailor baker student",
    "animal": "dog cat horse fox rabbit goat owl wolf",
    "food": "bread cheese soup apple rice cake pear honey",
    "tool": "hammer telescope knife brush ladder rope needle spoon",
    "text": "book letter poem report story note essay song",
    "place": "garden kitchen forest village market harbour school field",
}
_ADJECTIVES = {
    "person": "young clever kind tired",
    "animal": "wild small hungry brown",
    "food": "fresh sweet warm ripe",
    "tool": "heavy sharp new rusty",
    "text": "long short strange famous",
    "place": "quiet busy distant green",
}
_FRAMES = [  # the verbs, their subject and their object
    ("cooks eats buys tastes", "person", "food"),
    ("reads writes copies sends", "person", "text"),
    ("repairs carries borrows cleans", "person", "tool"),
    ("feeds trains watches follows", "person", "animal"),
    ("meets thanks helps visits", "person", "person"),
    ("chases bites fears hunts", "animal", "animal"),
    ("steals smells chews finds", "animal", "food"),
    ("sleeps runs jumps hides", "animal", None),
    ("sings laughs works waits", "person", None),
]
_MODIFIERS = [("in near behind", "place"), ("with without", "tool"), ("for", "person")]
_NAMES = {  # a topic's entity type, and the choices for each word of a name
    "person": [
        ("PER", ["Anna Boris Chen Dara Emil Farah", "Novak Okafor Silva Tanaka"]),
        ("PER", ["Anna Boris Chen Dara Emil Farah"]),
        ("ORG", ["Acme Borealis Cobalt Delta", "Guild Institute Company"]),
    ],
    "place": [("LOC", ["Oslo Lima Cairo Delhi Quito Hanoi"])],
}


@dataclass(eq=False)
class _Word:
    form: str
    tag: str
    relation: str
    chunk: str
    entity: str = "O"
    head: "_Word | None" = None


class ToySentence(NamedTuple):
    words: list[str]
    tags: list[str]  # universal parts of speech
    heads: list[int]  # as in CoNLL-U: from 1, with 0 for the root
    relations: list[str]
    chunks: list[str]  # IOB2
    entities: list[str]  # IOB2


class Grammar:
    def __init__(self, seed: int) -> None:
        # Only `random()` is promised to give the same numbers in every version of Python.
        self._random = random.Random(seed).random

    def sentence(self) -> ToySentence:
        words = self._clause()
        return ToySentence(
            [word.form for word in words],
            [word.tag for word in words],
            [words.index(word.head) + 1 if word.head else 0 for word in words],
            [word.relation for word in words],
            [word.chunk for word in words],
            [word.entity for word in words],
        )

    def _clause(self) -> list[_Word]:
        verbs, subject, thing = self._choose(_FRAMES)
        verb = _Word(self._one_of(verbs), "VERB", "root", "B-VP")
        words = self._noun_phrase(subject, "nsubj", verb)
        if self._random() < 0.2:
            adverb = self._one_of("often never rarely quickly")
            words.append(_Word(adverb, "ADV", "advmod", "B-ADVP", head=verb))
        words.append(verb)
        if thing:
            words += self._noun_phrase(thing, "obj", verb)
        if self._random() < 0.5:
            words += self._prepositional_phrase(verb)
        return [*words, _Word(".", "PUNCT", "punct", "O", head=verb)]

    def _prepositional_phrase(self, verb: _Word) -> list[_Word]:
        prepositions, topic = self._choose(_MODIFIERS)
        phrase = self._noun_phrase(topic, "obl", verb)
        noun = next(word for word in phrase if word.head is verb)
        return [_Word(self._one_of(prepositions), "ADP", "case", "B-PP", head=noun), *phrase]

    def _noun_phrase(self, topic: str, relation: str, verb: _Word) -> list[_Word]:
        if topic in _NAMES and self._random() < 0.3:
            return self._name(topic, relation, verb)
        noun = _Word(self._one_of(_NOUNS[topic]), "NOUN", relation, "I-NP", head=verb)
        words = [_Word(self._one_of("the the this every"), "DET", "det", "B-NP", head=noun)]
        if self._random() < 0.4:
            words.append(_Word(self._one_of(_ADJECTIVES[topic]), "ADJ", "amod", "I-NP", head=noun))
        return [*words, noun]

    def _name(self, topic: str, relation: str, verb: _Word) -> list[_Word]:
        kind, parts = self._choose(_NAMES[topic])
        given, *others = map(self._one_of, parts)
        first = _Word(given, "PROPN", relation, "B-NP", f"B-{kind}", verb)
        return [
            first,
            *(_Word(form, "PROPN", "flat", "I-NP", f"I-{kind}", first) for form in others),
        ]

    def _one_of(self, words: str) -> str:
        return self._choose(words.split())

    def _choose(self, choices: Sequence[Any]) -> Any:
        return choices[int(self._random() * len(choices))]
