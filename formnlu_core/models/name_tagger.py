"""The name tagger: a small bidirectional LSTM over the tokens of a name box."""

from torch import Tensor, nn

from formnlu_core.models.name_tokens import Part


class NameTagger(nn.Module):
    """Takes (boxes, tokens, features). Each token gets a logit for each part, and two more: that the first-named
    entity starts there, and that it ends there. A box that names nobody has both on its leading row."""

    def __init__(self, features: int, width: int = 32, hidden: int = 44) -> None:
        super().__init__()
        self.embedding = nn.Embedding(features, width)
        nn.init.normal_(self.embedding.weight, std=0.2)
        self.context = nn.LSTM(width, hidden, num_layers=2, bidirectional=True, batch_first=True)
        self.head = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.ReLU(), nn.Linear(hidden, len(Part) + 2))

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.head(self.context(self.embedding(features).sum(dim=2))[0])
        return logits
