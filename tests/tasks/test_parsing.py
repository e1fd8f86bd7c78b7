from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from synvec.errors import SynvecError
from synvec.tasks.datasets.treebanks import Sentence
from synvec.tasks.parsing.lexicon import Lexicon
from synvec.tasks.parsing.network import Network
from synvec.tasks.parsing.transitions import advance, describe, initial_states, oracle
from tests.tasks.making import make_task, random_vectors, write

SMALL = {"steps": 60, "batch_size": 200, "check_every": 25, "hidden": 50}


@st.composite
def trees(draw):
    """Any tree with one root; most of the longer ones have crossing arcs."""
    order = draw(st.permutations(range(1, draw(st.integers(1, 9)) + 1)))
    head = {word: draw(st.sampled_from(order[:i] or [0])) for i, word in enumerate(order)}
    heads = [head[word] for word in sorted(head)]
    labels = [f"l{i % 3}" if h else "root" for i, h in enumerate(heads)]
    words, tags = [f"w{i}" for i in range(len(heads))], [f"t{h % 4}" for h in heads]
    return Sentence(words, tags, heads, labels, [False] * len(heads))


def encoded(sentences):
    lexicon = Lexicon({"train": sentences}, random_vectors(["w1"]), is_open=False)
    return lexicon, lexicon.encode(sentences)


def is_projective(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return not any(a < c < b < d for a, b in arcs for c, d in arcs)


def assert_oracle_rebuilds(sentences):
    _, projective = encoded(sentences)[1].derive()
    assert projective.tolist() == [is_projective(sentence.heads) for sentence in sentences]
    if projective.any():
        lexicon, bank = encoded([s for s, kept in zip(sentences, projective, strict=True) if kept])
        examples, _ = bank.derive()
        assert lexicon.legal[examples.situations, examples.moves].all()
        moves = iter(examples.moves)
        parsed = bank.parse(lambda features, _: np.array([next(moves) for _ in features]))
        assert (parsed.heads == bank.heads).all()
        assert (parsed.labels == bank.labels).all()


@given(st.lists(trees(), min_size=1, max_size=6))
def test_the_oracle_rebuilds_exactly_the_projective_trees(sentences):
    assert_oracle_rebuilds(sentences)


def test_the_oracle_rebuilds_every_projective_tree_of_ewts_dev_set(real_data):
    task = make_task("parse", real_data)
    task.prepare()
    assert_oracle_rebuilds(task.splits["dev"])


def plain_positions(stack, buffer, heads):
    def child(token, side, rank=0):
        found = [c for c, h in heads.items() if h == token and (c > token) == side]
        return ([*sorted(found, reverse=side), 0, 0])[rank]

    top, front = [*stack[::-1], 0, 0][:3], [*buffer, 0, 0, 0][:3]
    tokens = top + front
    for token in top[:2]:
        for side in (False, True):
            tokens += [child(token, side), child(token, side, 1), child(child(token, side), side)]
    return tokens


def test_features_equal_those_of_a_plain_parser(toy):
    for toy_sentence in toy[:40]:
        words, tags, heads, relations = toy_sentence[:4]
        _, bank = encoded([Sentence(words, tags, heads, relations, [False] * len(words))])
        states, only = initial_states(bank.lengths), np.array([0])
        stack, buffer, arcs = [1], list(range(2, len(words) + 2)), {}
        for _ in range(2 * len(words)):
            at = plain_positions(stack, buffer, arcs)
            expected = [*bank.words[at], *bank.tags[at], *bank.labels[at[6:]]]
            assert describe(states, only, bank.words, bank.tags)[0].tolist() == [expected]
            move = oracle(states, only, bank.heads, bank.labels)
            advance(states, only, move)
            if move[0] == 0:
                stack.append(buffer.pop(0))
            else:
                child = stack.pop(-2 if move[0] % 2 else -1)
                arcs[child] = stack[-1]


@given(st.lists(trees(), min_size=1, max_size=6), st.integers(0, 99))
def test_any_legal_moves_give_one_projective_tree_a_sentence(sentences, seed):
    lexicon, bank = encoded(sentences)
    rng = np.random.default_rng(seed)
    parsed = bank.parse(
        lambda _, s: ((1 + rng.random(lexicon.legal[s].shape)) * lexicon.legal[s]).argmax(1)
    )
    for root, length in zip(parsed.roots, bank.lengths, strict=False):
        heads = (parsed.heads[root + 1 : root + 1 + length] - root).tolist()
        assert heads.count(0) == 1
        assert 0 <= min(heads) <= max(heads) <= length
        assert is_projective(heads)


def test_the_network_and_its_gradients_equal_the_papers_formula():
    generator = torch.Generator().manual_seed(0)
    network = Network((9, 5, 4), dim=3, hidden=6, moves=7).double()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, generator=generator)
    features = torch.randint(4, (30, 48), generator=generator, dtype=torch.int32)
    words, tags, labels = network.embeddings.split([9, 5, 4])
    parts = [words[features[:, :18]], tags[features[:, 18:36]], labels[features[:, 36:]]]
    hidden = torch.cat(parts, dim=1).flatten(1) @ network.first.flatten(0, 1) + network.bias
    plain, fast = hidden**3 @ network.second, network(features)
    torch.testing.assert_close(fast, plain)
    gradients = (
        torch.autograd.grad(o.square().sum(), list(network.parameters())) for o in (fast, plain)
    )
    torch.testing.assert_close(*gradients)


def test_the_parser_learns_fine_tunes_a_copy_and_skips_punctuation(toy_treebank, learnt):
    task = make_task("parse", path=toy_treebank, **SMALL)
    result = task.run(learnt)
    assert 0.85 < result.metrics["las"] <= result.metrics["uas"] == result.score
    assert sum(result.items["trials"]) == sum(t != "PUNCT" for s in task.scored for t in s.tags)
    assert sum(result.items["trials"]) < result.total
    assert "gold tags" in " ".join(result.notes)
    numbers, start = Lexicon(task.splits, learnt, is_open=True).pretrained()
    moved = np.abs(
        task.network.embeddings.detach().numpy()[numbers] - task.settings.vector_scale * start
    ).max(axis=1)
    assert 0.01 < np.median(moved) < 0.3


def test_the_frozen_parser_keeps_the_vectors_and_never_sees_a_tag(toy_treebank, learnt, unlearnt):
    task = make_task("parse_frozen", path=toy_treebank, **SMALL)
    bad, good = task.run(unlearnt), task.run(learnt)
    assert good.interval[0] > bad.interval[1]
    numbers, start = Lexicon(task.splits, learnt, is_open=True, learns_words=False).pretrained()
    assert np.array_equal(task.network.embeddings.detach()[numbers], 0.3 * start)
    other_tags = make_task("parse_frozen", path=toy_treebank, column=2, **SMALL).run(learnt)
    assert other_tags.items == good.items
    assert "read no tags" in " ".join(good.notes)


def test_the_frozen_parser_learns_from_vectors_that_share_a_direction(toy_treebank, learnt):
    task = make_task("parse_frozen", path=toy_treebank, **SMALL)
    shifted = replace(learnt, matrix=learnt.unit_matrix + np.resize([10, -10], learnt.dim))
    assert task.run(shifted).score > task.run(learnt).score - 0.05


def test_the_papers_preset_runs_and_predicted_tags_are_named(toy_treebank, learnt):
    task = make_task("parse_paper", path=toy_treebank, column="upos", gold_tags=False, **SMALL)
    result = task.run(learnt)
    assert (result.protocol["lr"], result.protocol["vocabulary"]) == (0.01, "closed")
    assert result.score > 0.5
    assert "predicted tags" in " ".join(result.notes)


def test_a_diverging_parser_stops(toy_treebank, learnt):
    with pytest.raises(SynvecError, match=r"not finite at step \d+. Lower task.parse.lr"):
        make_task("parse", path=toy_treebank, lr=1e30, **SMALL).run(learnt)


def test_a_file_without_trees_is_refused(tmp_path):
    with pytest.raises(SynvecError, match="holds no dependency trees"):
        make_task("parse", path=write(tmp_path / "tags.txt", "a X\n\n" * 12)).prepare()
