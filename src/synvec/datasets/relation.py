"""An analogy relation, which can be seen as questions or as word pairs."""

from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple


class Pair(NamedTuple):
    word: str
    answers: tuple[str, ...]  # any of them is right


class Question(NamedTuple):
    example: Pair
    asked: Pair


@dataclass
class Relation:
    name: str
    group: str | None = None
    listed_questions: list[Question] = field(default_factory=list)
    listed_pairs: list[Pair] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.listed_questions) + len(self.listed_pairs)

    def questions(self) -> list[Question]:
        """In a list of pairs, each serves as the example for every other."""
        return self.listed_questions or [Question(*two) for two in permutations(self.pairs(), 2)]

    def pairs(self) -> list[Pair]:
        """From questions, one pair for each distinct word, with every answer that it is given."""
        answers: dict[str, dict[str, None]] = {}
        for pair in (pair for question in self.listed_questions for pair in question):
            answers.setdefault(pair.word, {}).update(dict.fromkeys(pair.answers))
        return self.listed_pairs or [Pair(word, tuple(found)) for word, found in answers.items()]
