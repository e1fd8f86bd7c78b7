"""A small seeded grammar of English-like sentences, with trees and tags.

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
_GIVEN_NAMES = "Anna Boris Chen Dara Emil Farah"
_NAMES = {  # a topic's kinds of name, each with the choices for each of its words
    "person": [
        [_GIVEN_NAMES, "Novak Okafor Silva Tanaka"],
        [_GIVEN_NAMES],
        ["Acme Borealis Cobalt Delta", "Guild Institute Company"],
    ],
    "place": [["Oslo Lima Cairo Delhi Quito Hanoi"]],
}


@dataclass(eq=False)
class _Word:
    form: str
    tag: str
    relation: str
    head: "_Word | None" = None


class ToySentence(NamedTuple):
    words: list[str]
    tags: list[str]  # universal parts of speech
    heads: list[int]  # as in CoNLL-U: from 1, with 0 for the root
    relations: list[str]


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
        )

    def _clause(self) -> list[_Word]:
        verbs, subject, thing = self._choose(_FRAMES)
        verb = _Word(self._one_of(verbs), "VERB", "root")
        words = self._noun_phrase(subject, "nsubj", verb)
        if self._random() < 0.2:
            adverb = self._one_of("often never rarely quickly")
            words.append(_Word(adverb, "ADV", "advmod", head=verb))
        words.append(verb)
        if thing:
            words += self._noun_phrase(thing, "obj", verb)
        if self._random() < 0.5:
            words += self._prepositional_phrase(verb)
        return [*words, _Word(".", "PUNCT", "punct", head=verb)]

    def _prepositional_phrase(self, verb: _Word) -> list[_Word]:
        prepositions, topic = self._choose(_MODIFIERS)
        phrase = self._noun_phrase(topic, "obl", verb)
        noun = next(word for word in phrase if word.head is verb)
        return [_Word(self._one_of(prepositions), "ADP", "case", head=noun), *phrase]

    def _noun_phrase(self, topic: str, relation: str, verb: _Word) -> list[_Word]:
        if topic in _NAMES and self._random() < 0.3:
            return self._name(topic, relation, verb)
        noun = _Word(self._one_of(_NOUNS[topic]), "NOUN", relation, head=verb)
        words = [_Word(self._one_of("the the this every"), "DET", "det", head=noun)]
        if self._random() < 0.4:
            words.append(_Word(self._one_of(_ADJECTIVES[topic]), "ADJ", "amod", head=noun))
        return [*words, noun]

    def _name(self, topic: str, relation: str, verb: _Word) -> list[_Word]:
        given, *others = map(self._one_of, self._choose(_NAMES[topic]))
        first = _Word(given, "PROPN", relation, head=verb)
        return [first, *(_Word(form, "PROPN", "flat", head=first) for form in others)]

    def _one_of(self, words: str) -> str:
        return self._choose(words.split())

    def _choose(self, choices: Sequence[Any]) -> Any:
        return choices[int(self._random() * len(choices))]
