"""Parallel text with word alignments, its one fixed split, and its words as leaves of a heap."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .corpus import Tokenizer

WORDS = 16  # of a short sentence, and so the leaves of its heap
PIECES = 8  # of a word; any further ones are dropped
BLOCK = 200  # consecutive pairs, which stand in for a document: the corpus marks none
PADDING = 1  # SentencePiece's start token, which no text is encoded to


class Pair(NamedTuple):
    source: str
    target: str
    alignment: str  # "0-0 1-2": a source word's index, and that of a target word


class Corpus(NamedTuple):
    training: list[Pair]
    validation: list[Pair]
    test: list[Pair]
    digest: str  # the start of the file's SHA-256, by which a spec pins it

    def short(self) -> "Corpus":
        def keep(pairs: list[Pair]) -> list[Pair]:
            return [pair for pair in pairs if max(len(side.split()) for side in pair[:2]) <= WORDS]

        return Corpus(keep(self.training), keep(self.validation), keep(self.test), self.digest)


def read_corpus(path: str) -> Corpus:
    """Three lines a pair, in Latin-1. Of every ten blocks one is for tuning and one for testing."""
    if not Path(path).is_file():
        raise FileNotFoundError(f"no corpus at {path}; fetch it with `python -m ara_cli.probes.fetch_corpus`")
    content = Path(path).read_bytes()
    lines = [line.decode("latin-1").lower().strip() for line in content.splitlines()]
    if len(lines) % 3:
        raise ValueError(f"{path} has {len(lines)} lines; a pair takes three: source, target and alignment")

    corpus = Corpus([], [], [], hashlib.sha256(content).hexdigest()[:12])
    split_of_block = {4: corpus.validation, 9: corpus.test}
    seen: set[str] = set()
    for index, pair in enumerate(map(Pair, lines[0::3], lines[1::3], lines[2::3])):
        # A parliament repeats its formulas, so a sentence of either language is used only once.
        if all(pair) and seen.isdisjoint([pair.source, pair.target]):
            seen.update([pair.source, pair.target])
            split_of_block.get(index // BLOCK % 10, corpus.training).append(pair)
    if not corpus.test:
        raise ValueError(f"{path} is too small: it needs at least {10 * BLOCK} different pairs")
    return corpus


def padded(sequences: list[list[int]], length: int) -> Tensor:
    return torch.tensor([(tokens + [PADDING] * length)[:length] for tokens in sequences])


def source_leaves(pairs: list[Pair], tokenizer: Tokenizer) -> Tensor:
    """(sentence, leaf, piece): a word on each leaf, as byte-pair tokens."""
    words = [word for pair in pairs for word in (pair.source.split() + [""] * WORDS)[:WORDS]]
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    pieces = padded([tokenizer.encode(word) for word in numbers], PIECES)
    return pieces[torch.tensor([numbers[word] for word in words])].view(len(pairs), WORDS, PIECES)


def filled(leaves: Tensor) -> Tensor:
    """(sentence, leaf): which leaves hold a word."""
    return leaves[..., 0] != PADDING


class WordVectors(nn.Module):
    """A word is the sum of its pieces."""

    def __init__(self, vocabulary: int, width: int, spread: float) -> None:
        super().__init__()
        self.pieces = nn.Parameter(spread * torch.randn(vocabulary, width))

    def forward(self, leaves: Tensor) -> Tensor:
        real = leaves != PADDING
        word_of_piece = real.flatten(0, 1).nonzero()[:, 0]
        words = self.pieces.new_zeros(real.shape[0] * real.shape[1], self.pieces.shape[1])
        words = words.index_add(0, word_of_piece, self.pieces.index_select(0, leaves[real]))
        return words.view(*leaves.shape[:2], -1)
