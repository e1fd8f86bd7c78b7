"""The arc-standard system for many sentences at once: its moves, oracle and 48 features.

Tokens of all sentences are numbered in one series. Each sentence begins with its own root token,
and number 0 stands for no token at all, so a missing token's children are missing too.
"""

from typing import NamedTuple

import numpy as np

from synvec.corpus.encoded import offsets_of
from synvec.kernels.lanes import kernel

NOTHING = 0  # as a token, a word, a tag or a label
SHIFT = 0  # a left arc with label l is move 2l - 1, and a right arc is move 2l
STUCK = -1
POSITIONS, CHILDREN = 18, 12
FEATURES = 2 * POSITIONS + CHILDREN

# A situation is the sum of what a configuration allows. Only the last move attaches to the root.
CAN_SHIFT, CAN_JOIN, CAN_FINISH = 1, 2, 4


class States(NamedTuple):
    """The configuration of each sentence: its stack, its buffer, and the arcs made so far."""

    roots: np.ndarray  # [sentences + 1]; sentence s has the tokens roots[s] to roots[s + 1]
    stack: np.ndarray  # [tokens]; each sentence's stack grows from its root's place
    top: np.ndarray  # [sentences], the place in `stack` of the topmost token
    front: np.ndarray  # [sentences], the first token of the buffer
    heads: np.ndarray  # [tokens]
    labels: np.ndarray  # [tokens]
    children: np.ndarray  # [tokens, left or right, outermost or second]


def initial_states(lengths: np.ndarray) -> States:
    roots = offsets_of(lengths + 1) + 1
    size = roots[-1]
    return States(
        roots,
        stack=np.arange(size),
        top=roots[:-1].copy(),
        front=roots[:-1] + 1,
        heads=np.zeros(size, np.int64),
        labels=np.zeros(size, np.int64),
        children=np.zeros((size, 2, 2), np.int64),
    )


def legal_moves(joins_words: np.ndarray, joins_root: np.ndarray) -> np.ndarray:
    """Return a [situation, move] mask, given which labels may join two words, or the root."""
    situations = np.arange(2 * CAN_FINISH)[:, None]
    joins = (situations & CAN_JOIN > 0) & joins_words
    finishes = (situations & CAN_FINISH > 0) & joins_root
    arcs = np.stack([joins, joins | finishes], axis=2).reshape(len(situations), -1)
    return np.hstack([situations & CAN_SHIFT > 0, arcs])


def describe(
    states: States, sentences: np.ndarray, words: np.ndarray, tags: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each listed sentence's features (18 words, 18 tags, 12 labels) and its situation.

    The features are of the top three tokens of the stack and of the buffer, and of six descendants
    of each of the stack's top two.
    """
    places = states.top[sentences, None] - range(3)
    stack = states.stack[places * (places >= states.roots[sentences, None])]
    buffer = states.front[sentences, None] + range(3)
    buffer *= buffer < states.roots[sentences + 1, None]
    children = states.children[stack[:, :2]]  # [sentences, token, side, outermost or second]
    grandchildren = states.children[children[..., 0], range(2), :1]
    descendants = np.concatenate([children, grandchildren], axis=3).reshape(-1, CHILDREN)
    tokens = np.hstack([stack, buffer, descendants])
    features = np.hstack([words[tokens], tags[tokens], states.labels[descendants]], dtype=np.int32)

    depth = states.top[sentences] - states.roots[sentences]
    waiting = buffer[:, 0] != NOTHING
    finishing = (depth == 1) & ~waiting
    return features, CAN_SHIFT * waiting + CAN_JOIN * (depth > 1) + CAN_FINISH * finishing


@kernel
def advance(states: States, sentences: np.ndarray, moves: np.ndarray) -> None:
    """Make one legal move in each listed sentence."""
    for row, s in enumerate(sentences):
        move = moves[row]
        top = states.top[s]
        if move == SHIFT:
            states.stack[top + 1] = states.front[s]
            states.front[s] += 1
            states.top[s] += 1
            continue
        side = 1 - move % 2
        head = states.stack[top - side]
        child = states.stack[top - 1 + side]
        states.heads[child] = head
        states.labels[child] = (move + 1) // 2
        # Children attach from the inside out, so the newest is the outermost.
        states.children[head, side, 1] = states.children[head, side, 0]
        states.children[head, side, 0] = child
        states.stack[top - 1] = head
        states.top[s] -= 1


@kernel
def oracle(
    states: States, sentences: np.ndarray, heads: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Return the move towards the gold tree in each listed sentence, or `STUCK` if arcs cross."""
    moves = np.empty(len(sentences), np.int64)
    for row, s in enumerate(sentences):
        depth = states.top[s] - states.roots[s]
        buffer_heads = heads[states.front[s] : states.roots[s + 1]]
        first = states.stack[states.top[s]]
        second = states.stack[states.top[s] - 1]
        if depth > 1 and heads[second] == first:
            moves[row] = 2 * labels[second] - 1
        elif (
            depth > min(1, len(buffer_heads))
            and heads[first] == second
            and first not in buffer_heads
        ):
            moves[row] = 2 * labels[first]
        else:
            moves[row] = SHIFT if len(buffer_heads) else STUCK
    return moves
