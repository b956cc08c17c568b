"""Real text as rows: documents, cut into clauses, as byte-pair tokens."""

import io
import re
from pydoc_data.topics import topics
from typing import Protocol

MAX_CHARACTERS = 2_000_000


class Tokenizer(Protocol):
    def encode(self, text: str, /) -> list[int]: ...

    def decode(self, tokens: list[int], /) -> str: ...


def read_documents(path: str) -> list[str]:
    """The start of a UTF-8 file, split at blank lines or, if it has none, into lines.

    With no path: the topics of Python's own `help()`.
    """
    if not path:
        return [topics[name] for name in sorted(topics)]
    with open(path, encoding="utf-8") as file:
        text = file.read(MAX_CHARACTERS).strip()
    blocks = re.split(r"\n\s*\n", text)
    return blocks if len(blocks) > 1 else text.splitlines()


def clauses(documents: list[str]) -> list[str]:
    """The distinct clauses that hold a letter; the rest are rules and table borders."""
    parts = (part for document in documents for part in re.split(r"(?<=[.,;:])\s+|\n\s*\n", document))
    return sorted({" ".join(part.split()) for part in parts if any(map(str.isalpha, part))})


def train_tokenizer(texts: list[str], vocabulary: int) -> Tokenizer:
    """A BPE learned from `texts`. Its tokens are all below `vocabulary`."""
    try:
        import sentencepiece
    except ModuleNotFoundError:
        raise ModuleNotFoundError(
            "this experiment needs `pip install sentencepiece` (the `corpus` extra of ara-evidence)"
        ) from None
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        model_type="bpe",
        vocab_size=vocabulary,
        hard_vocab_limit=False,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
    )
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
