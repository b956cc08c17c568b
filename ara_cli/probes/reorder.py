"""When and where do the words of a short German sentence change places in its English translation?

The words lie on the leaves of a heap. Two of them change places exactly when the node that joins them swaps
its children, so the word alignments tell each node how many of its pairs keep their order and how many cross.
"""

from pathlib import Path
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, one_hot

from .treeheap.choices import require_choice
from .treeheap.corpus import Tokenizer, train_tokenizer
from .treeheap.fold import RELUCTANCE, Fold
from .treeheap.heap import internal_count, level
from .treeheap.parallel import WORDS, Pair, WordVectors, filled, read_corpus, source_leaves
from .treeheap.rows import Rows
from .treeheap.runtime import start, write_trace
from .treeheap.scores import auc, parameter_count
from .treeheap.swaps import address_bits, ancestors, leaf_routes
from .treeheap.training import train

DEPTH = level(WORDS)
NODES = internal_count(DEPTH)
WIDTH, HIDDEN = 16, 32
BATCH = 128

Model = Literal["heap", "oracle", "ngram"]
Shuffle = Literal["nothing", "words", "labels"]


def english_places(pairs: list[Pair]) -> Tensor:
    """(sentence, leaf): the mean index of the English words that a word is aligned to, or NaN if none."""
    links = [
        (row, *map(int, link.split("-"))) for row, pair in enumerate(pairs) for link in pair.alignment.split()
    ]
    rows, words, places = torch.tensor(links).T
    totals, counts = (
        torch.zeros(len(pairs), WORDS).index_put((rows, words), values, accumulate=True)
        for values in (places.float(), torch.ones(len(places)))
    )
    return totals / counts


def halves() -> Tensor:
    """(side, internal node, leaf): 1 where the leaf lies in the node's left, or right, subheap."""
    below = one_hot(ancestors(DEPTH), NODES).float()
    right = address_bits(DEPTH)[..., None]
    return torch.stack([(below * side).sum(dim=1).T for side in (1 - right, right)])


def joints() -> Tensor:
    """For each internal node, the first leaf of its right subheap."""
    return halves()[1].argmax(dim=-1)


def pair_counts(places: Tensor) -> Tensor:
    """(sentence, internal node, 2): of the pairs of words that a node joins, those kept and those crossed."""
    left, right = halves()
    joined = (left[:, :, None] * right[:, None]).flatten(1)
    earlier = (places[:, :, None] < places[:, None]).float()
    return torch.stack([order.flatten(1) @ joined.T for order in (earlier, earlier.mT)], dim=-1)


def should_swap(counts: Tensor) -> Tensor:
    return counts[..., 1] > counts[..., 0]


def as_rows(pairs: list[Pair], tokenizer: Tokenizer) -> Rows:
    """The cue says whether any node should swap. Only the oracle reads it."""
    counts = pair_counts(english_places(pairs))
    return Rows(source_leaves(pairs, tokenizer), counts, should_swap(counts).any(dim=1).long())


def shuffle_words(rows: Rows) -> Rows:
    order = (torch.rand(len(rows.cue), WORDS) + ~filled(rows.observed)).argsort()  # padding stays last
    return rows._replace(observed=rows.observed.take_along_dim(order[..., None], dim=1))


def shuffle_labels(rows: Rows) -> Rows:
    """Among sentences of one length, which leaves a model all that length and address can tell."""
    lengths = filled(rows.observed).sum(dim=1)
    first, second = ((lengths + torch.rand(len(lengths)) / 2).argsort() for _ in range(2))
    return Rows(rows.observed[first], rows.target[second], rows.cue[second])


class HeapGate(nn.Module):
    def __init__(self, vocabulary: int, told: bool = False) -> None:
        super().__init__()
        self.words = WordVectors(vocabulary, WIDTH, spread=0.1)
        self.fold = Fold(WIDTH, HIDDEN)
        self.address = nn.Parameter(torch.zeros(NODES))
        self.told = told

    def forward(self, rows: Rows) -> Tensor:
        """(sentence, internal node): the logit of a swap."""
        logits: Tensor = self.fold(self.words(rows.observed), filled(rows.observed)).logits + self.address
        if self.told:
            # In a sentence that keeps its order, the oracle rules out every swap.
            return logits - 10 * (1 - rows.cue[:, None])
        return logits


class Ngrams(nn.Module):
    """Logistic regression on the pieces in each half of a node, and on the two words where they meet."""

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.in_half = WordVectors(vocabulary, 2 * DEPTH, spread=0)
        self.at_joint = WordVectors(vocabulary, 2, spread=0)
        self.address = nn.Parameter(torch.zeros(NODES))
        self.vocabulary = vocabulary
        # Bigrams are hashed into as many weights as make it the size of the heap gate.
        self.bigrams = nn.Parameter(
            torch.zeros(parameter_count(HeapGate(vocabulary)) - parameter_count(self))
        )

    def forward(self, rows: Rows) -> Tensor:
        sides = halves()
        before, after = joints() - 1, joints()
        levels = [level(node) for node in range(NODES)]
        weights = self.in_half(rows.observed).unflatten(-1, (2, DEPTH))[..., levels]
        unigrams = (weights * sides.permute(2, 0, 1).to(weights.device)).sum(dim=(1, 2))
        joint, first_pieces = self.at_joint(rows.observed), rows.observed[..., 0]
        bigrams = (first_pieces[:, before] * self.vocabulary + first_pieces[:, after]) % len(self.bigrams)
        logits: Tensor = unigrams + joint[:, before, 0] + joint[:, after, 1] + self.bigrams[bigrams]
        return logits + self.address - RELUCTANCE


def order_loss(logits: Tensor, counts: Tensor) -> Tensor:
    """The log-loss of each pair's order in English, with every node that joins a pair weighing the same."""
    pairs = counts.sum(dim=-1)
    losses = -(counts[..., 0] * logsigmoid(-logits) + counts[..., 1] * logsigmoid(logits))
    return (losses[pairs > 0] / pairs[pairs > 0]).mean()


def english_order(swaps: Tensor, places: Tensor) -> float:
    """Make the swaps, and give the share of aligned pairs that then stand as they do in English."""
    moved = places.gather(1, leaf_routes(swaps.float()).argmax(dim=-1))
    earlier = moved[:, :, None] < moved[:, None]
    return int(earlier.triu().sum()) / int(earlier.sum())


def run(
    seed: int,
    device: str,
    out: Path,
    corpus: str,
    vocabulary: int,
    model: Model,
    shuffle: Shuffle,
    epochs: int,
    rate: float,
) -> dict[str, object]:
    require_choice("model", model, Model)
    require_choice("shuffle", shuffle, Shuffle)
    where = start(seed, device)
    text = read_corpus(corpus).short()
    tokenizer = train_tokenizer([pair.source for pair in text.training], vocabulary)
    training, validation, test = (as_rows(pairs, tokenizer) for pairs in text[:3])
    if shuffle == "words":
        training, validation, test = map(shuffle_words, (training, validation, test))
    elif shuffle == "labels":
        training = shuffle_labels(training)
    training, validation = training.to(where), validation.to(where)

    gate = Ngrams(vocabulary) if model == "ngram" else HeapGate(vocabulary, told=model == "oracle")
    losses = train(
        gate.to(where).parameters(),
        lambda rows: order_loss(gate(rows), rows.target),
        lambda: training.batches(BATCH),
        epochs=epochs,
        rate=rate,
        anneal=True,
    )
    write_trace(out, loss=losses)

    logits = gate(test.to(where)).detach().cpu()
    joins = filled(test.observed)[:, joints()]
    wanted, places = should_swap(test.target), english_places(text.test)
    aligned = test.target.sum(dim=-1) > 0
    # The chance that some node swaps rises with this sum.
    some_swap = (-logsigmoid(-logits) * joins).sum(dim=1)
    return {
        "where_auc": auc(logits[aligned], wanted[aligned]),
        "when_auc": auc(some_swap, test.cue.bool()),
        "order": {
            "unchanged": english_order(torch.zeros_like(joins), places),
            "gated": english_order((logits > 0) & joins, places),
            "forced": english_order((logits <= 0) & joins, places),
            "best": english_order(wanted, places),
        },
        "validation_loss": order_loss(gate(validation), validation.target).item(),
        "parameters": parameter_count(gate),
        "sentences": {
            "training": len(text.training),
            "test": len(text.test),
            "reordered": int(test.cue.sum()),
        },
        "corpus": text.digest,
    }
