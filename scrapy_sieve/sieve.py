"""The steps in order: clean, analyse, relevance, duplicates, verdict."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence

from . import streaming
from .article import Article
from .cleaning import Cleaned
from .config import Config
from .crawled import host_of
from .duplicates.finding import Finding
from .duplicates.outcome import Circumstances, Outcome
from .ledger import Delivery, Ledger
from .preparing import Prepared, Preparer, batches
from .screening import Screen, Screening
from .verdict import Reason, Verdict

_POLL_SECONDS = 0.05
_KEPT = (Reason.NEW, Reason.VERSION, Reason.WAITING, Reason.STORE_FAILED)


class Sieve:
    """Judges articles against those it has kept before. Use it from one thread at a time."""

    def __init__(self, config: Config | None = None) -> None:
        self.config = config or Config()
        self._prepare = Preparer(self.config)
        self._ledger = Ledger(self._prepare.tools)
        try:
            self._screen = Screen(self.config, self._prepare, self._ledger)
        except BaseException:
            self._ledger.close()
            raise
        urls = (domain if "//" in domain else f"//{domain}" for domain in self.config.protected_domains)
        self._protected = tuple("." + host_of(url).lstrip("*.") for url in urls)

    def check(
        self, text: object, url: str | None = None, title: str | None = None, date: object = None
    ) -> Verdict:
        """Judge one article, and remember it if it is kept."""
        return next(self.check_many([Article.of(text, url, title, date=date)]))

    def check_many(self, articles: Iterable[Article], *, provisional: bool = False) -> Iterator[Verdict]:
        """The verdicts that `check` would give, in order and several times faster.

        With `provisional`, the articles are forgotten again unless `settle(durable=True)` follows.
        """
        delivery = Delivery.WHEN_DURABLE if provisional else Delivery.AT_ONCE
        for batch, prepared in streaming.prepared(batches(articles), self._prepare, self.config):
            verdicts = self._judge(batch, prepared, delivery)
            deadline = time.monotonic() + self.config.claim_wait
            while waiting := [n for n, verdict in enumerate(verdicts) if verdict.reason is Reason.WAITING]:
                time.sleep(_POLL_SECONDS)
                again = [batch[number] for number in waiting]
                overdue = range(len(again) if time.monotonic() >= deadline else 0)
                for number, verdict in zip(
                    waiting, self._judge(again, self._prepare(again), delivery, overdue), strict=True
                ):
                    verdicts[number] = verdict
            yield from verdicts

    def claim(self, articles: Sequence[Article], overdue: Collection[int] = ()) -> list[Verdict]:
        """Judge articles whose delivery may still fail. Each `verdict.claim` must be settled.

        A copy of an unsettled article gets Reason.WAITING, unless its position is in `overdue`.
        """
        verdicts: list[Verdict] = []
        for batch in batches(articles):
            late = {number - len(verdicts) for number in overdue}
            verdicts += self._judge(batch, self._prepare(batch), Delivery.WHEN_CONFIRMED, late)
        return verdicts

    def settle(
        self, confirmed: Iterable[int] = (), released: Iterable[int] = (), durable: bool = False
    ) -> None:
        """Report the fate of claims. `durable` says that all confirmed so far would outlive a crash."""
        self._ledger.settle(confirmed, released, durable=durable)

    def rate(self, texts: Sequence[str]) -> list[float]:
        """Each text's relevance from 0 to 1, where 0.5 is the threshold. Nothing is learnt or stored."""
        return self._screen.rate(texts)

    def inspect(self, articles: Iterable[Article]) -> Iterator[tuple[Verdict, Sequence[Finding]]]:
        """Like `check_many`, with the closest earlier articles, even those that the thresholds pass over."""
        for batch, prepared in streaming.prepared(batches(articles), self._prepare, self.config):
            steps = self._steps(batch, prepared, Delivery.AT_ONCE, range(len(batch)), thorough=True)
            for article, cleaned, screening, outcome in steps:
                yield self._verdict(article, cleaned, screening, outcome), outcome.findings if outcome else ()

    def is_protected(self, url: str | None) -> bool:
        """Whether copies at this URL are marked instead of dropped."""
        return bool(self._protected) and f".{host_of(url)}".endswith(self._protected)

    def close(self) -> None:
        try:
            self._screen.save()
        finally:
            self._ledger.close()

    def __enter__(self) -> "Sieve":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _judge(
        self,
        articles: Sequence[Article],
        prepared: Prepared,
        delivery: Delivery,
        overdue: Collection[int] = (),
    ) -> list[Verdict]:
        claiming = delivery is Delivery.WHEN_CONFIRMED
        return [self._verdict(*step, claiming) for step in self._steps(articles, prepared, delivery, overdue)]

    def _steps(
        self,
        articles: Sequence[Article],
        prepared: Prepared,
        delivery: Delivery,
        overdue: Collection[int],
        *,
        thorough: bool = False,
    ) -> Iterator[tuple[Article, Cleaned | Reason, Screening, Outcome | None]]:
        screenings = self._screen(prepared)
        outcomes: Sequence[Outcome | None] = [None] * len(articles)
        if prepared.batch:
            circumstances = [
                Circumstances(
                    screening.reason is None, self.is_protected(article.url), n in overdue, article.response
                )
                for n, (article, screening) in enumerate(zip(articles, screenings, strict=True))
            ]
            outcomes = self._ledger.judge(prepared.batch, circumstances, delivery, thorough=thorough) or [
                Outcome(Reason.STORE_FAILED) if circumstance.eligible else None
                for circumstance in circumstances
            ]
        return zip(articles, prepared.cleaned, screenings, outcomes, strict=True)

    def _verdict(
        self,
        article: Article,
        cleaned: Cleaned | Reason,
        screening: Screening,
        outcome: Outcome | None,
        claiming: bool = False,
    ) -> Verdict:
        if isinstance(cleaned, Reason):
            return Verdict(True, cleaned, url=article.url, title=article.title)
        outcome = outcome or Outcome(screening.reason or Reason.NEW, stage=screening.stage)
        if outcome.reason is Reason.SEEN:
            keep = not self.config.drop_seen
        else:
            keep = outcome.reason in _KEPT or outcome.is_new_entry
        return Verdict(
            keep,
            outcome.reason,
            outcome.stage,
            article.url,
            article.title,
            cleaned.text,
            cleaned.cut,
            outcome.story,
            outcome.matched_url,
            outcome.matched_text,
            {**outcome.scores, **screening.scores},
            dict(screening.words),
            outcome.id if claiming and outcome.is_new_entry else None,
        )
