from synvec.corpus.tokenize.passages import without_overlong_tokens


class WatchedText(str):
    searched = 0

    def count(self, part, start, end):
        self.searched += end - start
        return super().count(part, start, end)


def test_overlong_tokens_are_placed_in_one_pass_over_the_text():
    text, lines = WatchedText(("a\n" + "x" * 10_001 + "\n") * 20), []
    assert without_overlong_tokens(text, lines.append) == "a\n\n" * 20
    assert lines == list(range(1, 40, 2))
    assert text.searched <= len(text)
