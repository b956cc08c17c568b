"""Short German sentences into English: one small decoder behind each of four encoders, or plain retrieval."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Literal

import torch
from torch import Tensor, nn

from .treeheap.choices import require_choice
from .treeheap.corpus import Tokenizer, train_tokenizer
from .treeheap.decoder import END, LONGEST, Translator
from .treeheap.encoders import BagEncoder, FoldEncoder, TransformerEncoder
from .treeheap.parallel import PADDING, Pair, filled, padded, read_corpus, source_leaves
from .treeheap.rows import Rows
from .treeheap.runtime import start, write_trace
from .treeheap.scores import parameter_count
from .treeheap.training import train

BATCH = 64

Encoder = Literal["fold", "frozen", "bag", "transformer", "retrieval"]


def build_encoder(encoder: Encoder) -> nn.Module:
    """The hidden sizes give each about 34,000 parameters."""
    if encoder == "fold":
        return FoldEncoder(hidden=132, gated=True)
    if encoder == "frozen":
        return FoldEncoder(hidden=175, gated=False)
    if encoder == "bag":
        return BagEncoder(hidden=264)
    return TransformerEncoder(hidden=125)


def as_rows(pairs: list[Pair], german: Tokenizer, english: Tokenizer, mismatched: bool) -> Rows:
    """The cue is the target's length. `mismatched` deals the German sentences out at random."""
    leaves = source_leaves(pairs, german)
    dealt = torch.randperm(len(pairs))
    target = padded([[*english.encode(pair.target), END] for pair in pairs], LONGEST)
    return Rows(leaves[dealt] if mismatched else leaves, target, (target != PADDING).sum(dim=1))


def batches_by_length(rows: Rows) -> Iterator[Rows]:
    """One shuffled epoch, with little padding to compute on."""
    groups = torch.split((rows.cue.cpu() + 2 * torch.rand(len(rows.cue))).argsort(), BATCH)
    for index in torch.randperm(len(groups)).tolist():
        leaves, target, lengths = (column[groups[index]] for column in rows)
        yield Rows(leaves, target[:, : int(lengths.max())], lengths)


def nearest_sentences(known: Tensor, asked: Tensor, vocabulary: int) -> list[int]:
    """For each sentence that is asked about, the known one with the most alike pieces, by TF-IDF."""

    def counts(leaves: Tensor) -> Tensor:
        pieces = leaves.flatten(1)
        return torch.zeros(len(pieces), vocabulary).scatter_add(1, pieces, (pieces != PADDING).float())

    rarity = (len(known) / (counts(known) > 0).sum(dim=0).clamp(min=1)).log()
    keys, queries = (nn.functional.normalize(counts(leaves) * rarity) for leaves in (known, asked))
    return (queries @ keys.T).argmax(dim=1).tolist()


def word_order(translations: list[str], references: list[str]) -> float:
    """Of the pairs of words that occur once in both, the share that stand in the reference's order."""
    in_order = Counter[bool]()
    for translation, reference in zip(translations, references, strict=True):
        said, wanted = translation.split(), reference.split()
        places = [wanted.index(word) for word in said if said.count(word) == wanted.count(word) == 1]
        in_order.update(first < second for first, second in combinations(places, 2))
    return in_order[True] / max(1, in_order.total())


def text_scores(translations: list[str], pairs: list[Pair]) -> dict[str, float]:
    from sacrebleu.metrics.chrf import CHRF  # of the `corpus` extra, like the tokenizer

    references = [pair.target for pair in pairs]
    return {
        "chrf": CHRF().corpus_score(translations, [references]).score,
        "word_order": word_order(translations, references),
    }


def run(
    seed: int,
    device: str,
    out: Path,
    corpus: str,
    vocabulary: int,
    encoder: Encoder,
    mismatched: bool,
    epochs: int,
    rate: float,
) -> dict[str, object]:
    require_choice("encoder", encoder, Encoder)
    where = start(seed, device)
    text = read_corpus(corpus).short()
    german = train_tokenizer([pair.source for pair in text.training], vocabulary)
    english = train_tokenizer([pair.target for pair in text.training], vocabulary)
    training, validation, test = (as_rows(pairs, german, english, mismatched) for pairs in text[:3])
    facts = {
        "sentences": {"training": len(text.training), "test": len(text.test)},
        "corpus": text.digest,
    }
    if encoder == "retrieval":
        nearest = nearest_sentences(training.observed, test.observed, vocabulary)
        return {**text_scores([text.training[index].target for index in nearest], text.test), **facts}

    training, validation, test = training.to(where), validation.to(where), test.to(where)
    model = Translator(vocabulary, build_encoder(encoder)).to(where)
    losses = train(
        model.parameters(),
        model.loss,
        lambda: batches_by_length(training),
        epochs=epochs,
        rate=rate,
        anneal=True,
    )
    write_trace(out, loss=losses)

    def test_scores() -> dict[str, float]:
        translations = [english.decode(tokens) for tokens in model.translate(test.observed)]
        return {"log_loss": model.loss(test).item(), **text_scores(translations, text.test)}

    with torch.no_grad():
        scores: dict[str, object] = {
            **test_scores(),
            "validation_loss": model.loss(validation).item(),
            "parameters": {"all": parameter_count(model), "encoder": parameter_count(model.encoder)},
        }
        if encoder == "fold" and isinstance(model.encoder, FoldEncoder):
            folded = model.encoder.fold(model.words(test.observed), filled(test.observed))
            scores["swap_share"] = folded.swaps[folded.joins].mean().item()
            model.encoder.swapping = False
            scores["no_swaps"] = test_scores()
    return {**scores, **facts}
