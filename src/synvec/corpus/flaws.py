"""The limits on input, and what becomes of input that breaks a rule."""

import logging
from collections import Counter

from synvec.errors import SynvecError

MAX_TOKEN_CHARACTERS = 10_000
MAX_SENTENCE_TOKENS = 100_000
MAX_DISTINCT_TOKENS = 200_000_000
OVERLONG_TOKEN = f"a token is longer than the limit of {MAX_TOKEN_CHARACTERS:,} characters"
OVERLONG_SENTENCE = f"the sentence is longer than the limit of {MAX_SENTENCE_TOKENS:,} tokens"

log = logging.getLogger(__name__)


class Flaws:
    """Stops at malformed input or counts it, and counts whatever else the user should know."""

    def __init__(self, skip_malformed: bool) -> None:
        self.skip_malformed = skip_malformed
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def malformed(self, unit: str, place: str, problem: str) -> None:
        """Refuse a malformed sentence, line or token. If this returns, the caller skips it."""
        if not self.skip_malformed:
            raise SynvecError(
                f"{place}: {problem}. Mend the file, or set corpus.skip_malformed=true "
                f"to skip and count such {unit}s."
            )
        self.note(f"Malformed {unit}s skipped", f"{place}: {problem}")

    def note(self, what: str, place: str, count: int = 1) -> None:
        """Count something that the user is to be warned of, and keep where it first occurred."""
        if count:
            self._counts[what] += int(count)
            self._first.setdefault(what, place)

    def warnings(self) -> list[str]:
        return [
            f"{what}: {count:,} (first in {self._first[what]})."
            for what, count in self._counts.items()
        ]


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        log.warning("%s", warning)
