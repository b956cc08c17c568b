"""Five parameter trees with a loss each, against the same parameters under one loss.

A program of up to three steps mirrors a row or moves its closing time phrase to the front. Models train on
programs of at most two steps, and are tested on three.
"""

from copy import deepcopy
from itertools import product
from pathlib import Path

import torch
from torch import Tensor

from .treeheap.echo import Echo, echo_loss, exact, fit, state_scores
from .treeheap.forest import FRONT, KINDS, LEAVES, MIRROR, NOTHING, STEPS, Forest, own_losses
from .treeheap.routes import route_scores, share
from .treeheap.rows import Rows, shared_rows
from .treeheap.runtime import start, write_trace

VOCABULARY = 64
PROGRAMS = list(product(KINDS, repeat=STEPS))
TRAINED = [program for program in PROGRAMS if NOTHING in program]
UNSEEN = [program for program in PROGRAMS if NOTHING not in program]


def perform(tokens: Tensor, programs: Tensor, moves: Tensor) -> Tensor:
    for kinds in programs.T:
        tokens = tokens.gather(1, moves[kinds])
    return tokens


def draw(count: int, programs: list[tuple[int, ...]], moves: Tensor) -> Rows:
    canonical = torch.randint(VOCABULARY, (count, LEAVES))
    chosen = torch.tensor(programs)[torch.randint(len(programs), (count,))]
    return Rows(perform(canonical, chosen, moves), canonical, chosen)


def tree_scores(forest: Forest, moves: Tensor) -> dict[str, float]:
    def confidence(logits: Tensor, wanted: Tensor | list[int]) -> float:
        return route_scores(logits.softmax(dim=-1), wanted)["route_confidence"]

    undo = moves.argsort()
    return {
        "mirror_route": confidence(forest.mirror.route, undo[MIRROR]),
        "time_route_undoes": confidence(forest.time.route, undo[FRONT]),
        "time_route_repeats": confidence(forest.time.route, moves[FRONT]),
        "mirror_trigger": confidence(forest.mirror.trigger, [int(kind == MIRROR) for kind in KINDS]),
        "time_trigger": confidence(forest.time.trigger, [int(kind == FRONT) for kind in KINDS]),
        "last_step_first": confidence(forest.compose, list(reversed(range(STEPS)))),
    }


def run(
    seed: int, device: str, out: Path, epochs: int, phrase: int, state_weight: float, entropy_weight: float
) -> dict[str, object]:
    where = start(seed, device)
    slots = torch.arange(LEAVES)
    moves = torch.stack([slots, slots.flip(0), slots.roll(phrase)])  # by kind of step
    training, test, unseen = (
        draw(count, programs, moves).to(where)
        for count, programs in [(6144, TRAINED), (1024, TRAINED), (1024, UNSEEN)]
    )
    trees = Forest()
    forest = Echo(VOCABULARY, trees).to(where)
    shared = deepcopy(forest)
    untrained = echo_loss(shared, test).item()

    losses, scores = {}, {}
    for name, model, loss in [("forest", forest, own_losses), ("shared", shared, echo_loss)]:
        # The arms are paired: the same start, the same rows, and the same order of batches.
        with torch.random.fork_rng(devices=[]):
            losses[f"{name}_loss"] = fit(
                model, training, loss, epochs=epochs, state_weight=state_weight, entropy_weight=entropy_weight
            )
        scores[name] = {
            "test_exact": exact(model, test),
            "unseen_exact": exact(model, unseen),
            "cross_entropy_drop": untrained - echo_loss(model, test).item(),
            **state_scores(model, model(unseen)[0], unseen.target),
        }
    write_trace(out, **losses)

    # The score of going through the steps backwards, but repeating each in place of undoing it.
    repeated = perform(unseen.observed, unseen.cue.flip(1), moves.to(where))
    return {
        **scores,
        **tree_scores(trees, moves),
        "apply_again_exact": share((repeated == unseen.target).all(dim=1)),
        "unseen_programs_trained": shared_rows(training.cue, unseen.cue),
    }
