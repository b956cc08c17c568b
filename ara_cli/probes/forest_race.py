"""How soon does the forest of `echo_forest` undo unseen programs, while a semantic loss competes?

The semantic task is to name a row's topic, which is that of one of its tokens, drawn at random. It says
nothing of order, and its noise never dies away.
"""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, layer_norm, mse_loss

from .echo_forest import TRAINED, UNSEEN, VOCABULARY, draw
from .treeheap.echo import WIDTH, Echo, exact
from .treeheap.forest import FRONT, LEAVES, MIRROR, NOTHING, Forest
from .treeheap.routes import route_scores
from .treeheap.rows import Rows, shared_rows
from .treeheap.runtime import start, write_trace
from .treeheap.training import train

TOPICS = 8
PHRASE = 3  # tokens in the time phrase
STATE_WEIGHT = 2.0
CRITERION = 0.98
STEPS_A_LOOK = 10
BATCH = 128


class Reader(Echo):
    """The echo with a forest as its router, and one more tree, which names the topic."""

    def __init__(self) -> None:
        forest = Forest()
        super().__init__(VOCABULARY, forest)
        self.forest = forest
        self.semantic = nn.Linear(LEAVES * WIDTH, TOPICS)

    def semantic_loss(self, state: Tensor, canonical: Tensor) -> Tensor:
        drawn = torch.randint(LEAVES, (len(canonical), 1)).to(canonical.device)
        # Normalised, or the task would be harder in the arms whose embeddings grow.
        features = layer_norm(state, [WIDTH]).flatten(1) / LEAVES
        return cross_entropy(self.semantic(features), canonical.gather(1, drawn)[:, 0] % TOPICS)

    def label_loss(self, rows: Rows, observed: Tensor, canonical: Tensor) -> Tensor:
        """On programs of one step at most, each operator is told which kind of step is its own to undo."""
        simple = (rows.cue != NOTHING).sum(dim=1) <= 1
        kinds, observed, canonical = rows.cue[simple].amax(dim=1), observed[simple], canonical[simple]
        loss = observed.new_zeros(())
        for operator, kind in [(self.forest.mirror, MIRROR), (self.forest.time, FRONT)]:
            wanted = torch.where((kinds == kind)[:, None, None], canonical, observed)
            loss = loss + mse_loss(operator()[0][kinds] @ observed, wanted)
        return loss


def separate_losses(model: Reader, rows: Rows, labels: bool, semantic_weight: float) -> Tensor:
    """Writing, reading and the topic each train their own tree, and never reach an operator."""
    tokens = torch.arange(VOCABULARY, device=rows.target.device)
    write = cross_entropy(model.embeddings @ model.embeddings.T / WIDTH**0.5, tokens)
    read = cross_entropy(model.decoder(model.embeddings.detach()), tokens)
    observed, canonical = model.write(rows.observed).detach(), model.write(rows.target).detach()
    state = model.forest(rows, compose_only=labels)[0] @ observed
    structure = mse_loss(state, canonical)
    if labels:
        structure = structure + model.label_loss(rows, observed, canonical)
    semantic = model.semantic_loss(state.detach(), rows.target)
    return write + read + STATE_WEIGHT * structure + semantic_weight * semantic


def one_loss(model: Reader, rows: Rows, labels: bool, semantic_weight: float) -> Tensor:
    """Every term reaches every parameter that it depends on."""
    observed, canonical = model.write(rows.observed), model.write(rows.target).detach()
    state = model.forest(rows)[0] @ observed
    read = cross_entropy(model.decoder(state.flatten(0, 1)), rows.target.flatten())
    structure = mse_loss(state, canonical)
    if labels:
        structure = structure + model.label_loss(rows, observed, canonical)
    return read + STATE_WEIGHT * structure + semantic_weight * model.semantic_loss(state, rows.target)


def run(
    seed: int,
    device: str,
    out: Path,
    separate: bool,
    labels: bool,
    semantic_weight: float,
    steps: int,
    rate: float,
) -> dict[str, float]:
    where = start(seed, device)
    slots = torch.arange(LEAVES)
    moves = torch.stack([slots, slots.flip(0), slots.roll(PHRASE)])  # by kind of step
    training, unseen = draw(6144, TRAINED, moves).to(where), draw(256, UNSEEN, moves).to(where)
    test = draw(4096, TRAINED, moves).to(where)
    model = Reader().to(where)
    loss = separate_losses if separate else one_loss
    looks: list[float] = []

    def batches_then_look() -> Iterator[Rows]:
        for chosen in torch.randint(len(training.target), (STEPS_A_LOOK, BATCH)):
            yield Rows(*(column[chosen] for column in training))
        looks.append(exact(model, unseen))

    losses = train(
        model.parameters(),
        lambda rows: loss(model, rows, labels, semantic_weight),
        batches_then_look,
        epochs=steps // STEPS_A_LOOK,
        rate=rate,
    )
    write_trace(out, loss=losses, unseen_exact=looks)

    reached = [look * STEPS_A_LOOK for look, score in enumerate(looks, start=1) if score >= CRITERION]
    # Without labels, either operator may have become the mirror.
    mirrors = (
        route_scores(operator.route.softmax(dim=-1), moves[MIRROR])["route_confidence"]
        for operator in (model.forest.mirror, model.forest.time)
    )
    return {
        "steps_to_criterion": min(reached, default=steps),  # a run that never gets there counts as the budget
        "solved": float(bool(reached)),
        "unseen_exact": looks[-1],
        "mirror_route": max(mirrors),
        "semantic_loss": model.semantic_loss(model(test)[0], test.target).item(),
        "unseen_programs_trained": shared_rows(training.cue, unseen.cue),
    }
