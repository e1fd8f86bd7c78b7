import time

from synvec.corpus.tokenize.passages import without_overlong_tokens


def test_overlong_tokens_in_a_huge_text_are_placed_in_linear_time():
    text, lines = "\n" * 30_000_000 + ("x" * 10_001 + "\n") * 1000, []
    start = time.process_time()
    assert without_overlong_tokens(text, lines.append) == "\n" * 30_001_000
    assert lines == list(range(30_000_000, 30_001_000))
    assert time.process_time() - start < 15
