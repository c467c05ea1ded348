"""A small Transformer that predicts each next token."""

import torch
from torch import nn


class Transformer(nn.Module):
    def __init__(self, tokens: int = 20, width: int = 16, length: int = 12) -> None:
        super().__init__()
        self.embedding = nn.Embedding(tokens, width)
        self.positions = nn.Parameter(torch.randn(length, width) / 10)
        layer = nn.TransformerEncoderLayer(width, 2, 2 * width, dropout=0.0, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, 2, norm=nn.LayerNorm(width))
        self.head = nn.Linear(width, tokens)
        self.register_buffer("mask", torch.triu(torch.full((length, length), float("-inf")), 1))

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        length = tokens.size(1)
        hidden = self.embedding(tokens) + self.positions[:length]
        return self.head(self.encoder(hidden, self.mask[:length, :length]))
