"""The arc-standard system for many sentences at once: its moves, oracle and 48 features.

Tokens of all sentences are numbered in one series. Each sentence begins with its own root token,
and number 0 stands for no token at all, so a missing token's children are missing too.
"""

from typing import NamedTuple

import numpy as np

from synvec.kernels.lanes import kernel

NOTHING = 0  # as a token, a word, a tag or a label
SHIFT = 0  # a left arc with label l is move 2l - 1, and a right arc is move 2l
STUCK = -1
POSITIONS, CHILDREN = 18, 12
FEATURES = 2 * POSITIONS + CHILDREN

# What a configuration allows, as a sum of these. Only the last move attaches to the root.
CAN_SHIFT, CAN_JOIN, CAN_FINISH = 1, 2, 4


class States(NamedTuple):
    roots: np.ndarray  # [sentences + 1]; sentence s has the tokens roots[s] to roots[s + 1]
    stack: np.ndarray  # [tokens]; each sentence's stack grows from its root's place
    top: np.ndarray  # [sentences], the place in `stack` of the topmost token
    front: np.ndarray  # [sentences], the first token of the buffer
    heads: np.ndarray  # [tokens]
    labels: np.ndarray  # [tokens]
    children: np.ndarray  # [tokens, left or right, outermost or second]


def initial_states(lengths: np.ndarray) -> States:
    roots = np.concatenate([[0], np.cumsum(lengths + 1)]).astype(np.int64) + 1
    size = roots[-1]
    heads, labels, children = (np.zeros(s, np.int64) for s in (size, size, (size, 2, 2)))
    return States(
        roots, np.arange(size), roots[:-1].copy(), roots[:-1] + 1, heads, labels, children
    )


def legal_moves(inner: np.ndarray, rooted: np.ndarray) -> np.ndarray:
    """[situation, move], given for each label whether it may join two words or the root."""
    situations = np.arange(2 * CAN_FINISH)[:, None]
    joins, finishes = (situations & CAN_JOIN > 0) & inner, (situations & CAN_FINISH > 0) & rooted
    arcs = np.stack([joins, joins | finishes], axis=2).reshape(len(situations), -1)
    return np.hstack([situations & CAN_SHIFT > 0, arcs])


@kernel
def describe(
    states: States, sentences: np.ndarray, words: np.ndarray, tags: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The features (18 words, 18 tags, 12 labels) and the situation of each listed sentence."""
    features = np.empty((len(sentences), FEATURES), np.int32)
    situations = np.empty(len(sentences), np.int64)
    for row, s in enumerate(sentences):
        for slot, token in enumerate(_positions(states, s)):
            features[row, slot], features[row, POSITIONS + slot] = words[token], tags[token]
            if slot >= POSITIONS - CHILDREN:
                features[row, POSITIONS + CHILDREN + slot] = states.labels[token]
        depth, waiting = states.top[s] - states.roots[s], states.front[s] < states.roots[s + 1]
        finishing = depth == 1 and not waiting
        situations[row] = CAN_SHIFT * waiting + CAN_JOIN * (depth > 1) + CAN_FINISH * finishing
    return features, situations


@kernel
def _positions(states: States, s: int) -> np.ndarray:
    """The top three of stack and buffer, then six descendants of each of the top two."""
    tokens = np.zeros(POSITIONS, np.int64)
    for i in range(3):
        if states.top[s] - i >= states.roots[s]:
            tokens[i] = states.stack[states.top[s] - i]
        if states.front[s] + i < states.roots[s + 1]:
            tokens[3 + i] = states.front[s] + i
    for i in range(2):
        for side in range(2):
            at, outermost = 6 + 6 * i + 3 * side, states.children[tokens[i], side, 0]
            tokens[at], tokens[at + 1] = outermost, states.children[tokens[i], side, 1]
            tokens[at + 2] = states.children[outermost, side, 0]
    return tokens


@kernel
def advance(states: States, sentences: np.ndarray, moves: np.ndarray) -> None:
    """Make one legal move in each listed sentence."""
    for row, s in enumerate(sentences):
        move, top = moves[row], states.top[s]
        if move == SHIFT:
            states.stack[top + 1] = states.front[s]
            states.front[s] += 1
            states.top[s] += 1
            continue
        side = 1 - move % 2
        head, child = states.stack[top - side], states.stack[top - 1 + side]
        states.heads[child], states.labels[child] = head, (move + 1) // 2
        # Children attach from the inside out, so the newest is the outermost.
        states.children[head, side, 1] = states.children[head, side, 0]
        states.children[head, side, 0] = child
        states.stack[top - 1] = head
        states.top[s] -= 1


@kernel
def oracle(
    states: States, sentences: np.ndarray, heads: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """The move towards the gold tree in each listed sentence; `STUCK` if arcs cross."""
    moves = np.empty(len(sentences), np.int64)
    for row, s in enumerate(sentences):
        depth, waiting = (
            states.top[s] - states.roots[s],
            heads[states.front[s] : states.roots[s + 1]],
        )
        first, second = states.stack[states.top[s]], states.stack[states.top[s] - 1]
        if depth > 1 and heads[second] == first:
            moves[row] = 2 * labels[second] - 1
        elif depth > min(1, len(waiting)) and heads[first] == second and first not in waiting:
            moves[row] = 2 * labels[first]
        else:
            moves[row] = SHIFT if len(waiting) else STUCK
    return moves
