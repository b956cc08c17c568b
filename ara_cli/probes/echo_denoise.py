"""Restoring masked and replaced leaves, measured against the best that any model could do.

Each row is one of a few phrases, so its leaves say something about each other.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from .treeheap.echo import WIDTH, Echo, fit, hits, state_scores
from .treeheap.routes import share
from .treeheap.rows import Rows
from .treeheap.runtime import start, write_trace

LEAVES = 4
MASKED, REPLACED = 0.2, 0.1  # the chance of each, for every leaf


class Repair(Echo):
    """An echo whose state comes from a kernel that reads `span` leaves at once, and moves none."""

    def __init__(self, vocabulary: int, span: int) -> None:
        hidden = 2 * span * WIDTH
        kernel = nn.Sequential(
            nn.Linear(span * WIDTH, hidden),
            nn.GELU(),
            nn.Linear(hidden, hidden),
            nn.GELU(),
            nn.Linear(hidden, span * WIDTH),
        )
        super().__init__(vocabulary + 1, kernel)  # the last token is the mask
        self.span = span

    def forward(self, rows: Rows) -> tuple[Tensor, Tensor]:
        leaves = self.write(rows.observed)
        return self.router(leaves.view(-1, self.span * WIDTH)).view_as(leaves), leaves.new_zeros(())


def noise_channel(vocabulary: int) -> Tensor:
    """The chance of each observed token, given the true one."""
    same = torch.eye(vocabulary)
    tokens = (1 - MASKED - REPLACED) * same + REPLACED * (1 - same) / (vocabulary - 1)
    return torch.cat([tokens, torch.full((vocabulary, 1), MASKED)], dim=1)


def draw(count: int, book: Tensor, channel: Tensor) -> Rows:
    canonical = book[torch.randint(len(book), (count,))]
    observed = torch.multinomial(channel[canonical.flatten()], 1).view_as(canonical)
    return Rows(observed, canonical, cue=canonical[:, :0])


def posterior(observed: Tensor, book: Tensor, channel: Tensor) -> Tensor:
    """Bayes' rule over all phrases: the chance of each true token, (row, leaf, token)."""
    likelihood = channel[book[None], observed[:, None]].prod(dim=-1)
    phrases = likelihood / likelihood.sum(dim=1, keepdim=True)
    return torch.einsum("rp,plt->rlt", phrases, one_hot(book, len(channel)).float())


def accuracies(correct: Tensor, rows: Rows, mask: int) -> dict[str, float]:
    masked, intact = rows.observed == mask, rows.observed == rows.target
    return {
        "accuracy": share(correct),
        "masked": share(correct[masked]),
        "replaced": share(correct[~masked & ~intact]),
        "intact": share(correct[intact]),
    }


def run(
    seed: int, device: str, out: Path, epochs: int, vocabulary: int, phrases: int, state_weight: float
) -> dict[str, dict[str, float]]:
    where = start(seed, device)
    codes = torch.randperm(vocabulary**LEAVES)[:phrases]
    book = codes[:, None] // vocabulary ** torch.arange(LEAVES) % vocabulary
    channel = noise_channel(vocabulary)
    training, test = draw(65536, book, channel).to(where), draw(8192, book, channel)
    best = posterior(test.observed, book, channel).to(where)
    test = test.to(where)

    model, baseline = Repair(vocabulary, span=LEAVES), Repair(vocabulary, span=1)
    losses = fit(model, training, epochs=epochs, rate=0.005, anneal=True, state_weight=state_weight)
    baseline_losses = fit(baseline, training, epochs=epochs, rate=0.005, anneal=True)
    write_trace(out, loss=losses, no_context_loss=baseline_losses)

    # No state is nearer to the canonical one, on average, than the posterior mean of the embeddings.
    best_state = best @ model.embeddings[:vocabulary]
    return {
        "model": {
            **accuracies(hits(model, test), test, vocabulary),
            **state_scores(model, model(test)[0], test.target),
        },
        "best": {
            **accuracies(best.argmax(dim=-1) == test.target, test, vocabulary),
            **state_scores(model, best_state, test.target),
        },
        "no_context": accuracies(hits(baseline, test), test, vocabulary),
    }
