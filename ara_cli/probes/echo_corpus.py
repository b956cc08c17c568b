"""The flagged echo on clauses of real text, in byte-pair tokens, padded to a heap of 16 leaves."""

import hashlib
from pathlib import Path

import torch

from .treeheap.corpus import clauses, read_documents, train_tokenizer
from .treeheap.flag_echo import train_and_score
from .treeheap.rows import Rows, flagged_rows, shared_rows
from .treeheap.runtime import start

LEAVES = 16
# Above 8, since a shorter row and its mirror image do not overlap, and one route can read both.
HELD_OUT_LENGTHS = {9, 12, 15}
MAX_ROWS, MIN_ROWS = 6144, 32

Piece = tuple[int, ...]


def padded_rows(pieces: set[Piece], padding: int, mirror_share: float) -> Rows:
    """The whole heap is mirrored, padding included."""
    if len(pieces) < MIN_ROWS:
        raise ValueError(f"the corpus is too small: a split has {len(pieces)} rows, and needs {MIN_ROWS}")
    tokens = torch.tensor([piece + (padding,) * (LEAVES - len(piece)) for piece in sorted(pieces)])
    return flagged_rows(tokens[torch.randperm(len(tokens))[:MAX_ROWS]], mirror_share)


def run(
    seed: int,
    device: str,
    out: Path,
    corpus: str,
    vocabulary: int,
    epochs: int,
    state_weight: float,
    entropy_weight: float,
    freeze_gate: bool,
    mirror_share: float,
) -> dict[str, object]:
    where = start(seed, device)
    documents = read_documents(corpus)
    shuffled = [documents[index] for index in torch.randperm(len(documents)).tolist()]
    quarter = len(shuffled) // 4
    known, held_out = clauses(shuffled[quarter:]), clauses(shuffled[:quarter])
    encode = train_tokenizer(known, vocabulary).encode
    padding = vocabulary  # one past the tokenizer's last token

    def pieces(texts: list[str]) -> set[Piece]:
        """A clause that is longer than the heap fills several."""
        return {
            tuple(ids[at : at + LEAVES]) for ids in map(encode, texts) for at in range(0, len(ids), LEAVES)
        }

    # Documents quote each other, so a held-out row also has to be absent from the known documents.
    seen = pieces(known)
    new = pieces(held_out) - seen
    odd = {piece for piece in seen | new if len(piece) in HELD_OUT_LENGTHS}
    training, test, ood = (
        padded_rows(split, padding, mirror_share).to(where) for split in (seen - odd, new - odd, new & odd)
    )

    scores = train_and_score(
        training,
        test,
        ood,
        canonical=ood.target,
        out=out,
        vocabulary=vocabulary + 1,
        padding=padding,
        epochs=epochs,
        state_weight=state_weight,
        entropy_weight=entropy_weight,
        freeze_gate=freeze_gate,
    )
    training_lengths, ood_lengths = (
        (rows.target != padding).sum(1, keepdim=True) for rows in (training, ood)
    )
    return {
        **scores,
        "held_out_rows_trained": shared_rows(training.target, torch.cat([test.target, ood.target])),
        "ood_lengths_trained": shared_rows(training_lengths, ood_lengths),
        "rows": {"training": len(training.target), "test": len(test.target), "ood": len(ood.target)},
        # pydoc_data changes with the Python version, and is outside the fingerprint.
        "corpus_sha256": hashlib.sha256("\0".join(documents).encode()).hexdigest(),
    }
