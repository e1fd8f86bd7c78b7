"""The one rule by which `embed` and an exported model split a text into the vectors' words.

A text is normalized. Then the vocabulary's *compounds* are found in it, from the left and the
longest first: words with punctuation (`u.s.`, `well-known`), phrases, and the words of scripts
without spaces. The rest is split into runs of letters and single other characters. So the
vocabulary itself says how its corpus was split, and no unknown word is spelt from shorter ones.

model2vec has a fast path, but only for BERT's own steps. Those cut a word at any punctuation, join
an emoji to the word beside it, and do not compose accents, so they cannot give a corpus's words.

A change to the rule needs a new `FORMAT_VERSION` in `formats/hub.py`, and a new version of each
task on texts.
"""

from itertools import compress
from typing import Any

import numpy as np
import pyarrow
import regex
from pyarrow.compute import ascii_lower, split_pattern, utf8_split_whitespace
from scipy.sparse import csr_array
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers

from synvec.corpus.tokenize.prose import INVISIBLE
from synvec.corpus.tokenize.words import ELIDED
from synvec.normalize import Normalization, has_own_case_rule
from synvec.vectors.pooling import count_items, without_surrogates

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_FIRST_LETTER = rf"[\p{{L}}\p{{N}}&&[^{_UNSPACED}]]"
# A word also has marks and joiners, and a number has separators between its digits.
_LETTER = rf"[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d&&[^{_UNSPACED}]]"
_LETTERS = rf"{_FIRST_LETTER}{_LETTER}*(?:[.,:](?<=\d.)\d{_LETTER}*)*"
_ADDRESS = r"(?:https?://|www\.)[!-~]*[a-zA-Z0-9/]"
_VISIBLE = r"[^\s\p{Cc}\u200b]"
_CLITIC = r"(?:n't|N'T|'(?:[smdSMD]|ll|re|ve|LL|RE|VE))\b"
# Spaces that a phrase has between its tokens, and that a writer leaves out.
_UNWRITTEN_SPACE = rf" (?=[',.]|n't|[{_UNSPACED}])|(?<=['{_UNSPACED}]) "
_NEEDS_NO_SPACES = regex.compile(rf"[{_UNSPACED}]|^[^\p{{L}}\p{{N}}]+$")
_IS_SPELLING = regex.compile(f"{_VISIBLE}+( {_VISIBLE}+)*").fullmatch
_IS_PLAIN = regex.compile("[a-z]+").fullmatch  # as most words are, and no step changes them


class Splitter:
    """Splits texts into the words of a vocabulary, whose commonest words come first."""

    def __init__(self, words: list[str], normalization: Normalization) -> None:
        self._has_phrases = bool(normalization.phrases)
        self._normalizer = _normalizer(words, normalization)
        self.words = self._words_by_spelling(words, normalization)
        pattern = Regex(_pattern(self.words, normalization.language))
        self._pre_tokenizer = pre_tokenizers.Split(pattern, "removed", invert=True)
        # A model that knows nothing passes each word on as it is spelt, whether we know it or not.
        self._tokenizer = self.tokenizer(models.Unigram([("<unknown word>", 0)], unk_id=0))

    def word_for(self, text: str) -> str:
        """Return the word or phrase that is written as `text`, or else that text."""
        return self.words.get(self._spell(*without_surrogates([text])), text)

    def split(self, text: str) -> list[str]:
        """Return the words of a text. An unknown one is given in its normalized spelling."""
        spellings = self._tokenizer.encode(without_surrogates([text])[0]).tokens
        return list(map(self.words.get, spellings, spellings))

    def count(self, texts: list[str]) -> tuple[list[str], csr_array]:
        """Return the distinct words of the texts, and a sparse matrix with each text's counts.

        Only a phrase spans a space. So without phrases, each distinct piece between spaces is
        split once, and a piece that is a word is not split at all.
        """
        column = pyarrow.array(without_surrogates(texts))
        if self._spell("I") == "i":  # the tokenizer would do it too, but now more pieces are words
            column = ascii_lower(column)
        cut = split_pattern(column, "\n") if self._has_phrases else utf8_split_whitespace(column)
        pieces, piece_counts = count_items(cut)
        is_word = np.fromiter(map(self.words.__contains__, pieces), bool)
        others = list(compress(pieces, ~is_word))
        split = self._tokenizer.encode("\n".join(others))  # one call, since each has a fixed cost
        ends = np.cumsum([len(piece) + 1 for piece in others])
        places = np.searchsorted(ends, [start for start, _ in split.offsets], "right")
        owners = np.append(np.flatnonzero(is_word), np.flatnonzero(~is_word)[places])
        found = pyarrow.array([*compress(pieces, is_word), *split.tokens], "string")
        encoded = found.dictionary_encode()
        spellings = encoded.dictionary.to_pylist()
        entries = np.ones(len(owners), np.float32), (owners, encoded.indices)
        word_counts = piece_counts @ csr_array(entries, shape=(len(pieces), len(spellings)))
        return list(map(self.words.get, spellings, spellings)), word_counts

    def tokenizer(self, model: Any) -> Tokenizer:
        """Return the rule as a tokenizer, in which `model` gives each word its number."""
        tokenizer = Tokenizer(model)
        tokenizer.normalizer = self._normalizer
        tokenizer.pre_tokenizer = self._pre_tokenizer
        compounds = [
            AddedToken(spelling, single_word=not _NEEDS_NO_SPACES.search(spelling))
            for spelling in self.words
            if not _IS_PLAIN(spelling) and len(self._pre_tokenizer.pre_tokenize_str(spelling)) > 1
        ]
        tokenizer.add_tokens(compounds)
        return tokenizer

    def _spell(self, word: str) -> str:
        """Return a word as it stands in normalized text."""
        return word if _IS_PLAIN(word) else self._normalizer.normalize_str(word)

    def _words_by_spelling(self, words: list[str], rule: Normalization) -> dict[str, str]:
        """Return the word that each spelling stands for. Of several, it is the commonest."""
        is_prose = rule.tokenizer == "prose"
        found: dict[str, str] = {}
        for word in words:
            spelling = self._spell(word)
            # A rare `no.` must not take the place of `no` at the end of every sentence.
            ends_sentence = is_prose and word.endswith(".") and spelling[:-1].rstrip(".") in found
            is_marker = word != spelling and rule(word) != word  # such as <UNK>
            is_found = _IS_SPELLING(spelling) and (rule.phrases or " " not in spelling)
            if is_found and not (ends_sentence or is_marker):
                found.setdefault(spelling, word)
        return found


def _normalizer(words: list[str], normalization: Normalization) -> Any:
    """Return the steps that these words need. Each step is a pass over the text."""
    changes = [(f"{INVISIBLE.pattern}|™", ""), ("[‘’]", "'"), ("[“”„]", '"')]
    if normalization.lowercase and has_own_case_rule(normalization.language):
        changes += [("İ|I\u0307", "i"), ("I", "ı")]
    steps = [*_replacing(changes), normalizers.NFKC()]
    changes = []
    if normalization.lowercase:
        steps.append(normalizers.Lowercase())
        if any(word.endswith("ς", 1) for word in words):  # that step knows no final sigma
            changes.append(("ς", "σ"))
    if normalization.digits is not None:
        changes.append((r"\d", normalization.digits))
    if normalization.phrases:
        changes += [(r"[_\t ]{2,}|[_\t]", " "), (_UNWRITTEN_SPACE, "")]
    return normalizers.Sequence([*steps, *_replacing(changes)])


def _replacing(changes: list[tuple[str, str]]) -> list[Any]:
    return [normalizers.Replace(Regex(pattern), new) for pattern, new in changes]


def _pattern(known: dict[str, str], language: str) -> str:
    """Return the pattern of a word that is no compound. The first choice that fits is taken."""
    choices = [_ADDRESS]
    letters = _LETTERS
    if "n't" in known or "'s" in known:
        choices.append(_CLITIC)
    if "n't" in known:
        letters += r"(?!(?<=[nN])'[tT]\b)"  # which leaves the n to the clitic
    if "cannot" not in known:
        choices.append(r"[cC]an(?=not\b)")
    if language in ELIDED:
        choices.append(ELIDED[language].pattern)
    return "|".join([*choices, letters, r"\.\.+", "--", _VISIBLE])
