"""Real text as rows: documents, cut into clauses, as byte-pair tokens."""

import os
import re
from collections.abc import Callable
from pydoc_data.topics import topics

MAX_CHARACTERS = 2_000_000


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


def train_tokenizer(texts: list[str], vocabulary: int) -> Callable[[str], list[int]]:
    """Byte-level BPE, so that any text has tokens, all below `vocabulary`."""
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # a seed keeps to one thread
    try:
        from tokenizers import ByteLevelBPETokenizer
    except ImportError:
        raise ImportError(
            "this experiment needs `pip install tokenizers` (the `corpus` extra of ara-evidence)"
        ) from None
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(texts, vocab_size=vocabulary, show_progress=False)
    return lambda text: list(tokenizer.encode(text).ids)
