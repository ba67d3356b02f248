"""The networks as torch fits them. The package runs them in numpy."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from scrapy_sieve._duplicates.verify.measures import TERM_BITS, Terms
from scrapy_sieve._duplicates.verify.model import WEIGHT_STEP
from scrapy_sieve._text.arrays import owners

from .tables import Table

_NETWORKS, _WORD_SIZE, _HIDDEN, _SIGNS = 6, 8, 32, 12
_EPOCHS, _BATCH = 4, 128
_RATE, _DECAY, _WORD_RATE = 0.008, 0.05, 0.05
# There are few labels, so much is blurred or hidden: measures, terms, and at times all of a pair's wording.
_NOISE, _DROPOUT, _TERM_DROPOUT, _WORDING_DROPOUT = 0.15, 0.1, 0.4, 0.15
_WORD_LEVELS = 31


class Layer(nn.Module):
    """A linear layer for each network."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weights = nn.Parameter((torch.rand(_NETWORKS, inputs, outputs) * 2 - 1) / inputs**0.5)
        self.biases = nn.Parameter(torch.zeros(_NETWORKS, 1, outputs))

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return torch.baddbmm(self.biases, values, self.weights)

    def exported(self, scale: "Scale | None" = None) -> np.ndarray:
        """Return whole numbers of WEIGHT_STEP. The scale of the first inputs is worked into them."""
        weights, biases = self.weights.detach().clone(), self.biases.detach()
        if scale:
            weights[:, : len(scale.mean)] /= scale.spread[:, None]
            biases = biases - scale.mean[None] @ weights[:, : len(scale.mean)]
        return np.rint(torch.cat([weights, biases], 1).numpy() / WEIGHT_STEP).astype(np.int32)


class Scale:
    """Standardises measures, and blurs them."""

    def __init__(self, measures: np.ndarray) -> None:
        self.mean, self.spread = torch.tensor(measures.mean(0)), torch.tensor(measures.std(0) + 0.02)

    def __call__(self, measures: np.ndarray) -> torch.Tensor:
        values = (torch.from_numpy(measures) - self.mean) / self.spread
        return (values + _NOISE * torch.randn_like(values)).expand(_NETWORKS, -1, -1)


class Networks(nn.Module):
    def __init__(self, table: Table) -> None:
        super().__init__()
        self.words = nn.EmbeddingBag(1 << TERM_BITS, _WORD_SIZE, mode="sum", sparse=True)
        nn.init.zeros_(self.words.weight)
        self.by_wording = nn.Linear(_WORD_SIZE, 2)  # only teaches the word table
        self.sentence_scale, self.pair_scale = Scale(table.sentences), Scale(table.pairs)
        self.sentence_hidden = Layer(table.sentences.shape[1] + _WORD_SIZE, _HIDDEN)
        self.sentence_output = Layer(_HIDDEN, _SIGNS)
        self.pair_hidden = Layer(table.pairs.shape[1] + 2 * _SIGNS, _HIDDEN)
        self.pair_output = Layer(_HIDDEN, 1)

    def forward(self, table: Table) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Return logits: that each pair is a copy; that each sentence is news, and furniture; and the
        same two from its wording alone."""
        count, owner = len(table.pairs), torch.from_numpy(owners(table.bounds))
        wording, shown = self._wording(table.terms), torch.rand(_NETWORKS, count, 1) >= _WORDING_DROPOUT
        inputs = torch.cat([self.sentence_scale(table.sentences), wording * shown[:, owner]], 2)
        signs = self.sentence_output(self.sentence_hidden(inputs).relu())

        evidence, nothing = signs.relu(), torch.zeros(_NETWORKS, count, _SIGNS)
        strongest = nothing.scatter_reduce(1, owner[None, :, None].expand_as(evidence), evidence, "amax")
        total = nothing.index_add(1, owner, evidence).log1p()
        inputs = functional.dropout(torch.cat([self.pair_scale(table.pairs), strongest, total], 2), _DROPOUT)
        copy = self.pair_output(functional.dropout(self.pair_hidden(inputs).relu(), 2 * _DROPOUT))
        return copy[:, :, 0], signs[:, :, :2], self.by_wording(wording)

    def _wording(self, terms: Terms) -> torch.Tensor:
        shown = (torch.rand(len(terms.rows)) > _TERM_DROPOUT).numpy().nonzero()[0]
        sums = self.words(*map(torch.from_numpy, (terms.rows[shown], shown.searchsorted(terms.bounds[:-1]))))
        scale = (1 + np.diff(terms.bounds)) ** -0.5 / (1 - _TERM_DROPOUT)
        return sums * torch.from_numpy(scale).float()[:, None]

    def exported(self) -> dict[str, np.ndarray]:
        words = self.words.weight.detach().numpy()
        scale = np.abs(words).max() / _WORD_LEVELS
        return {
            "words": np.rint(words / scale).astype(np.int8),
            "word_scale": np.array(scale, float),
            "sentence_hidden": self.sentence_hidden.exported(self.sentence_scale),
            "sentence_output": self.sentence_output.exported(),
            "pair_hidden": self.pair_hidden.exported(self.pair_scale),
            "pair_output": self.pair_output.exported(),
        }


def fit(table: Table, labels: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Return the model's arrays. A pair's weight is how often it is drawn in an epoch."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.sparse.check_sparse_tensor_invariants.disable()
    chance, networks = np.random.default_rng(0), Networks(table.take(weights.nonzero()[0]))
    counts = ((weights + chance.random(len(weights))).astype(int) for _ in range(_EPOCHS))
    draws = np.concatenate([chance.permutation(np.arange(len(weights)).repeat(each)) for each in counts])
    batches = np.array_split(draws, len(draws) // _BATCH)
    layers = [value for name, value in networks.named_parameters() if not name.startswith("words")]
    optimisers = [
        torch.optim.AdamW(layers, weight_decay=_DECAY),
        torch.optim.Adagrad(networks.words.parameters(), _WORD_RATE, initial_accumulator_value=1e-4),
    ]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimisers[0], _RATE, total_steps=len(batches))
    for batch in batches:
        networks.zero_grad()
        _loss(networks, table.take(batch), torch.from_numpy(labels[batch]).float()).backward()
        for optimiser in optimisers:
            optimiser.step()
        schedule.step()
    return networks.exported()


def _loss(networks: Networks, table: Table, labels: torch.Tensor) -> torch.Tensor:
    def entropy(logits: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(logits, wanted.expand_as(logits), reduction="none")

    copy, sentences, by_wording = networks(table)
    wanted = torch.from_numpy(table.sentence_labels)
    # A pair with many labelled sentences should not count for many pairs.
    shares = ~wanted.isnan() / torch.from_numpy(np.diff(table.bounds)[owners(table.bounds)]).sqrt()[:, None]
    of_sentences = entropy(sentences, wanted.nan_to_num()).mean(0) / 2 + entropy(
        by_wording, wanted.nan_to_num()
    )
    return entropy(copy, labels).mean() + (of_sentences * shares).sum() / len(labels)
