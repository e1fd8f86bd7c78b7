from collections import Counter
from math import log

import pytest

from synvec import SynvecError
from synvec.api import run


@pytest.mark.parametrize("context", ["linear", "deps"])
def test_shared_contexts_equal_a_count_of_the_printed_pairs(tmp_path, capsys, context):
    setting = "corpus=toy", f"output_dir={tmp_path}", f"context={context}", "representation=bound"
    run("contexts", *setting)
    pairs = Counter(tuple(line.split("\t")) for line in capsys.readouterr().out.splitlines())
    words, contexts = Counter(), Counter()
    for (word, name), count in pairs.items():
        words[word] += count
        contexts[name] += count

    def weight(word, name):
        chance = pairs[word, name] / words[word]
        return chance and chance * log(chance * pairs.total() / contexts[name])

    weights = {name: min(weight("dog", name), weight("fox", name)) for name in contexts}
    shared = run("explain", *setting, "words=[Dog,fox]", "count=8")
    assert [s.weight for s in shared] == pytest.approx(sorted(weights.values(), reverse=True)[:8])
    assert all(s.counts == (pairs["dog", s.name], pairs["fox", s.name]) for s in shared)
    assert capsys.readouterr().out.startswith(f"context\tdog\tfox\tweight\n{shared[0].name}\t")


@pytest.mark.parametrize(
    ("words", "message"), [("[dog]", "two words"), ("[dog,zebra]", "does not have: zebra")]
)
def test_explain_names_a_mistake(tmp_path, words, message):
    with pytest.raises(SynvecError, match=message):
        run("explain", "corpus=toy", f"output_dir={tmp_path}", f"words={words}")
