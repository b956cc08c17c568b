"""The echo on spans of real text. A coin reverses the text and leaves the padding; the words must tell which.

Spans start and end anywhere in a sentence, so that no capital or full stop gives the direction away.
"""

from pathlib import Path
from typing import Literal

import torch
from torch import Tensor, nn

from .treeheap.choices import require_choice
from .treeheap.corpus import Tokenizer, train_tokenizer
from .treeheap.echo import Echo, fit
from .treeheap.flat import FlatEcho
from .treeheap.gate import small_logits
from .treeheap.parallel import PADDING, Pair, padded, read_corpus
from .treeheap.routes import choose, route_scores, share
from .treeheap.rows import Rows, shared_rows
from .treeheap.runtime import start, write_trace
from .treeheap.scores import echo_scores

LEAVES = 16
HELD_OUT_LENGTHS = [9, 12, 15]
TRAINED_LENGTHS = [8, 10, 11, 13, 14, 16]
TEST_ROWS = 1024
TOKENIZER_SENTENCES = 2000
GATE_WIDTH = 16

Reads = Literal["neighbours", "ends"]


def lengths(tokens: Tensor) -> Tensor:
    return (tokens != PADDING).sum(dim=1)


def reversal(tokens: Tensor) -> Tensor:
    """(row, slot): the leaf that each slot reads when only the text is reversed."""
    slots, length = torch.arange(LEAVES, device=tokens.device), lengths(tokens)[:, None]
    return torch.where(slots < length, length - 1 - slots, slots)


class DirectionGate(nn.Module):
    """Scores each token's fit before the next, and weighs the row as given against the row reversed."""

    def __init__(self, vocabulary: int, reads: Reads) -> None:
        super().__init__()
        self.before, self.after = (small_logits(vocabulary, GATE_WIDTH, spread=0.1) for _ in range(2))
        self.reads = reads

    def forward(self, tokens: Tensor) -> Tensor:
        if self.reads == "ends":
            last = tokens.gather(1, lengths(tokens)[:, None] - 1)
            tokens = torch.cat([tokens[:, :1], last], dim=1)
        before, after = (nn.functional.embedding(tokens, table) for table in (self.before, self.after))
        as_given, reverse = before[:, :-1] * after[:, 1:], before[:, 1:] * after[:, :-1]
        joined = (tokens[:, 1:] != PADDING)[..., None]
        return torch.stack([(fits * joined).sum(dim=(1, 2)) for fits in (as_given, reverse)], dim=1)


class TextRoutes(nn.Module):
    """Two learned routes and a gate. A slot finds its leaf by its distance from either end of the text.

    Without `by_length` the far end is the heap's, so that all lengths share one permutation.
    """

    def __init__(self, gate: DirectionGate, by_length: bool) -> None:
        super().__init__()
        self.gate, self.by_length = gate, by_length
        self.from_start, self.from_end = (small_logits(2, 3 * LEAVES, spread=1.0) for _ in range(2))

    def route_logits(self) -> Tensor:
        """(length - 1, route, slot, leaf)"""
        leaves = torch.arange(LEAVES, device=self.from_start.device)
        slots, last = leaves[:, None], leaves[:, None, None]
        end = last if self.by_length else torch.full_like(last, LEAVES - 1)
        forwards = self.from_start[:, None, leaves - slots + LEAVES]
        backwards = self.from_end[:, leaves + slots - end + LEAVES]
        return (forwards + backwards).transpose(0, 1)

    def each_route(self, tokens: Tensor) -> Tensor:
        """(row, route, slot, leaf)"""
        return self.route_logits().softmax(dim=-1).index_select(0, lengths(tokens) - 1)

    def forward(self, rows: Rows) -> tuple[Tensor, Tensor]:
        gates, entropy = choose(self.gate(rows.observed))
        return (gates[..., None, None] * self.each_route(rows.observed)).sum(dim=1), entropy


def cut_spans(pairs: list[Pair], tokenizer: Tokenizer, count: int, allowed: list[int]) -> Tensor:
    """Distinct spans of the English sentences, in random order: up to `count`, of the allowed lengths."""
    spans: dict[tuple[int, ...], None] = {}
    for index in torch.randperm(len(pairs)).tolist():
        tokens = tokenizer.encode(pairs[index].target)
        at = int(torch.randint(1, 4, ()))
        while at + (length := allowed[int(torch.randint(len(allowed), ()))]) < len(tokens):
            spans[tuple(tokens[at : at + length])] = None
            at += length
        if len(spans) >= count:
            break
    if not spans:
        raise ValueError(f"no sentence of the corpus is long enough for a span of {min(allowed)} tokens")
    return padded([list(span) for span in spans][:count], LEAVES)


def without(spans: Tensor, known: Tensor) -> Tensor:
    seen = set(map(tuple, known.tolist()))
    return spans[torch.tensor([tuple(span) not in seen for span in spans.tolist()])]


def reverse_some(canonical: Tensor, reversed_share: float) -> Rows:
    """The cue says which rows were reversed. It is for scoring: no model reads it."""
    flags = torch.rand(len(canonical)) < reversed_share
    observed = torch.where(flags[:, None], canonical.gather(1, reversal(canonical)), canonical)
    return Rows(observed, canonical, flags.long())


@torch.no_grad()
def router_scores(router: TextRoutes, rows: Rows) -> dict[str, float]:
    """Either route may be the reversal. The routes alone decide which, so the gate can be wrong."""
    routes, text = router.each_route(rows.observed), rows.observed != PADDING
    backwards = reversal(rows.observed)
    wanted = torch.cat([backwards.gather(1, backwards)[text], backwards[text]])

    def scores_if(reversing: int) -> dict[str, float]:
        return route_scores(torch.cat([routes[:, 1 - reversing][text], routes[:, reversing][text]]), wanted)

    reversing = max(0, 1, key=lambda route: scores_if(route)["route_confidence"])
    chose_to_reverse = router.gate(rows.observed).argmax(dim=-1) == reversing
    return {**scores_if(reversing), "gate_accuracy": share(chose_to_reverse == rows.cue.bool())}


def run(
    seed: int,
    device: str,
    out: Path,
    corpus: str,
    vocabulary: int,
    rows: int,
    random_tokens: bool,
    flat: bool,
    reads: Reads,
    by_length: bool,
    reversed_share: float,
    epochs: int,
    rate: float,
    state_weight: float,
    entropy_weight: float,
) -> dict[str, object]:
    require_choice("reads", reads, Reads)
    where = start(seed, device)
    text = read_corpus(corpus)
    tokenizer = train_tokenizer([pair.target for pair in text.training[:TOKENIZER_SENTENCES]], vocabulary)
    known = cut_spans(text.training, tokenizer, rows, TRAINED_LENGTHS)
    new_text = without(cut_spans(text.test, tokenizer, TEST_ROWS, TRAINED_LENGTHS), known)
    new_lengths = cut_spans(text.test, tokenizer, TEST_ROWS, HELD_OUT_LENGTHS)
    if random_tokens:
        known = torch.where(known == PADDING, PADDING, torch.randint(PADDING + 1, vocabulary, known.shape))
    training, test, ood = (
        reverse_some(spans, reversed_share).to(where) for spans in (known, new_text, new_lengths)
    )

    model: Echo
    if flat:
        model = FlatEcho(vocabulary, LEAVES, padding=PADDING)
    else:
        model = Echo(vocabulary, TextRoutes(DirectionGate(vocabulary, reads), by_length), padding=PADDING)
    losses = fit(
        model,
        training,
        epochs=epochs,
        batch=128,
        rate=rate,
        anneal=True,
        state_weight=state_weight,
        entropy_weight=entropy_weight,
    )
    write_trace(out, loss=losses)
    scores: dict[str, object] = {
        **echo_scores(model, test, ood, ood.target),
        "held_out_rows_trained": shared_rows(known, torch.cat([new_text, new_lengths])),
        "ood_lengths_trained": shared_rows(lengths(known)[:, None], lengths(new_lengths)[:, None]),
        "corpus": text.digest,
    }
    if isinstance(model.router, TextRoutes):
        scores |= router_scores(model.router, ood)
    return scores
