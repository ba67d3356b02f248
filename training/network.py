"""The networks as torch fits them. The package runs them in numpy."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from scrapy_sieve._duplicates.verify.measures import TERM_BITS, Terms
from scrapy_sieve._duplicates.verify.model import WEIGHT_STEP
from scrapy_sieve._text.arrays import owners

from .tables import Table

P = dict(
    networks=4,
    dims=8,
    hidden=32,
    signs=12,
    epochs=6,
    batch=128,
    rate=0.008,
    decay=0.05,
    wrate=0.04,
    acc=1e-4,
    tdrop=0.4,
    wdrop=0.15,
    sl=0.5,
    aux=1,
    drop=0.1,
    wl2=0.0,
)


class Layer(nn.Module):
    """One linear layer for each network."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weights = nn.Parameter((torch.rand(P["networks"], inputs, outputs) * 2 - 1) / inputs**0.5)
        self.biases = nn.Parameter(torch.zeros(P["networks"], 1, outputs))

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return torch.baddbmm(self.biases, values.expand(P["networks"], -1, -1), self.weights)

    def exported(self, mean: torch.Tensor | None = None, spread: torch.Tensor | None = None) -> np.ndarray:
        """Return whole numbers of WEIGHT_STEP, for inputs whose last columns are not standardised."""
        weights, biases = self.weights.detach().clone(), self.biases.detach()
        if mean is not None:
            weights[:, : len(mean)] /= spread[:, None]
            biases = biases - mean[None] @ weights[:, : len(mean)]
        return np.rint(torch.cat([weights, biases], 1).numpy() / WEIGHT_STEP).astype(np.int32)


class Networks(nn.Module):
    def __init__(self, table: Table) -> None:
        super().__init__()
        self.words = nn.EmbeddingBag(1 << TERM_BITS, P["dims"], mode="sum", sparse=True)
        nn.init.zeros_(self.words.weight)
        self.sentence_scale, self.pair_scale = (
            (torch.tensor(each.mean(0)), torch.tensor(each.std(0) + 0.02))
            for each in (table.sentences, table.pairs)
        )
        self.sentence_hidden = Layer(table.sentences.shape[1] + P["dims"], P["hidden"])
        self.sentence_output = Layer(P["hidden"], P["signs"])
        self.by_wording = nn.Linear(P["dims"], 2)
        self.pair_hidden = Layer(table.pairs.shape[1] + 2 * P["signs"], P["hidden"])
        self.pair_output = Layer(P["hidden"], 1)

    def forward(self, table: Table) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each network's logits: that a pair is a copy; that a sentence is news, and furniture."""
        sentences, pairs = (
            (torch.from_numpy(values) - mean) / spread
            for values, (mean, spread) in (
                (table.sentences, self.sentence_scale),
                (table.pairs, self.pair_scale),
            )
        )
        wording = self._wording(table.terms)
        shown = (torch.rand(P["networks"], len(pairs), 1) >= P["wdrop"])[:, owners(table.bounds)]
        inputs = torch.cat([sentences.expand(P["networks"], -1, -1), wording * shown], 2)
        signs = self.sentence_output(self.sentence_hidden(inputs).relu())
        self.aux = self.by_wording(wording)
        evidence, owner = signs.relu(), torch.from_numpy(owners(table.bounds))
        nothing = torch.zeros(P["networks"], len(pairs), P["signs"])
        strongest = nothing.scatter_reduce(1, owner[None, :, None].expand_as(evidence), evidence, "amax")
        total = nothing.index_add(1, owner, evidence).log1p()
        inputs = functional.dropout(
            torch.cat([pairs.expand(P["networks"], -1, -1), strongest, total], 2), P["drop"]
        )
        return self.pair_output(functional.dropout(self.pair_hidden(inputs).relu(), 2 * P["drop"]))[
            :, :, 0
        ], signs[:, :, :2]

    def _wording(self, terms: Terms) -> torch.Tensor:
        """Many terms are hidden at random, so that none is relied on."""
        shown = (torch.rand(len(terms.rows)) > P["tdrop"]).numpy().nonzero()[0]
        sums = self.words(
            torch.from_numpy(terms.rows[shown]).long(),
            torch.from_numpy(shown.searchsorted(terms.bounds[:-1])),
        )
        scale = (1 + np.diff(terms.bounds)) ** -0.5 / (1 - P["tdrop"])
        return sums * torch.from_numpy(scale).float()[:, None]

    def exported(self) -> dict[str, np.ndarray]:
        words = self.words.weight.detach().numpy()
        scale = np.abs(words).max() / 31
        return {
            "words": np.rint(words / scale).astype(np.int8),
            "word_scale": np.array(scale, float),
            "sentence_hidden": self.sentence_hidden.exported(*self.sentence_scale),
            "sentence_output": self.sentence_output.exported(),
            "pair_hidden": self.pair_hidden.exported(*self.pair_scale),
            "pair_output": self.pair_output.exported(),
        }


def fit(table: Table, labels: np.ndarray, weights: np.ndarray, seed: int = 0) -> dict[str, np.ndarray]:
    """Return the model's arrays. A pair's weight is how often it is drawn in an epoch."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    chance, networks = np.random.default_rng(seed), Networks(table.take(weights.nonzero()[0]))
    draws = [
        chance.permutation(
            np.arange(len(weights)).repeat((weights + chance.random(len(weights))).astype(int))
        )
        for _ in range(P["epochs"])
    ]
    batches = np.array_split(np.concatenate(draws), sum(map(len, draws)) // P["batch"])
    dense = [value for name, value in networks.named_parameters() if not name.startswith("words")]
    optimisers = [
        torch.optim.AdamW(dense, weight_decay=P["decay"]),
        torch.optim.Adagrad(
            networks.words.parameters(), P["wrate"], initial_accumulator_value=P.get("acc", 1e-6)
        ),
    ]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimisers[0], P["rate"], total_steps=len(batches))
    torch.sparse.check_sparse_tensor_invariants.disable()
    for batch in batches:
        part = table.take(batch)
        copy, sentences = networks(part)
        wanted = torch.from_numpy(part.sentence_labels)
        # A pair with many labelled sentences should not count for many pairs.
        shares = ~wanted.isnan() / torch.from_numpy(np.diff(part.bounds)[owners(part.bounds)]).sqrt()[:, None]
        loss = _loss(copy, torch.from_numpy(labels[batch]).float()).sum()
        loss += P["sl"] * (_loss(sentences, wanted.nan_to_num()) * shares).sum()
        loss += P.get("aux", 0) * P["networks"] * (_loss(networks.aux, wanted.nan_to_num()) * shares).sum()
        networks.zero_grad()
        (loss / copy.numel()).backward()
        for optimiser in optimisers:
            optimiser.step()
        schedule.step()
    return networks.exported()


def _loss(logits: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    return functional.binary_cross_entropy_with_logits(logits, wanted.expand_as(logits), reduction="none")
