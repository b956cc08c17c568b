"""The one small decoder: a GRU that attends to an encoder's memory."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .encoders import WIDTH
from .parallel import PADDING, WordVectors, filled
from .rows import Rows

START, END = PADDING, 2  # SentencePiece's own two, which no text is encoded to
LONGEST = 48  # tokens of a translation, its end included


class Translator(nn.Module):
    def __init__(self, vocabulary: int, encoder: nn.Module) -> None:
        super().__init__()
        self.words = WordVectors(vocabulary, WIDTH, spread=0.5)
        self.tokens = nn.Parameter(0.3 * torch.randn(vocabulary, WIDTH))  # both read and written
        self.begin = nn.Linear(WIDTH, WIDTH)
        self.recur = nn.GRU(WIDTH, WIDTH, batch_first=True)
        self.query = nn.Linear(WIDTH, WIDTH)
        self.mix = nn.Linear(2 * WIDTH, WIDTH)
        self.encoder = encoder

    def encode(self, leaves: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The memory, its slots in use, and the GRU's first state."""
        memory, used = self.encoder(self.words(leaves), filled(leaves))
        memory = functional.layer_norm(memory, [WIDTH])
        mean = (memory * used[..., None]).sum(dim=1) / used.sum(dim=1, keepdim=True)
        return memory, used, self.begin(mean).tanh()[None]

    def decode(self, previous: Tensor, memory: Tensor, used: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """A vector for the token after each of `previous`, and the GRU's last state."""
        steps, state = self.recur(functional.embedding(previous, self.tokens), state)
        fits = self.query(steps) @ memory.mT / WIDTH**0.5
        read = fits.masked_fill(~used[:, None], -torch.inf).softmax(dim=-1) @ memory
        return self.mix(torch.cat([steps, read], dim=-1)), state

    def loss(self, rows: Rows) -> Tensor:
        """Nats for each target token."""
        previous = functional.pad(rows.target[:, :-1], (1, 0), value=START)
        vectors, _ = self.decode(previous, *self.encode(rows.observed))
        real = rows.target != PADDING
        return functional.cross_entropy(vectors[real] @ self.tokens.T, rows.target[real])

    @torch.no_grad()
    def translate(self, leaves: Tensor) -> list[list[int]]:
        """Always the likeliest next token."""
        memory, used, state = self.encode(leaves)
        written = [leaves.new_full((len(leaves), 1), START)]
        ended = torch.zeros_like(written[0], dtype=torch.bool)
        while len(written) <= LONGEST and not ended.all():
            vectors, state = self.decode(written[-1], memory, used, state)
            written.append((vectors @ self.tokens.T).argmax(dim=-1))
            ended |= written[-1] == END
        sentences = functional.pad(torch.cat(written[1:], dim=1), (0, 1), value=END).tolist()
        return [tokens[: tokens.index(END)] for tokens in sentences]
