"""The steps in order: prepare, screen, check for duplicates, give the verdict."""

import time
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator, Sequence

from . import _streaming as streaming
from ._duplicates.ahead import Helpers
from ._duplicates.check import Decision, DuplicateCheck, Terms, as_restored, is_protected
from ._duplicates.detector import Batch
from ._duplicates.match import Match, compare
from ._duplicates.pages import restored_at
from ._preparing import Prepared, Preparer
from ._screening import Screener, Screening
from ._stores import stories
from ._stores.history import History
from ._stores.records import Entry, page_keys
from ._stores.runs import ClaimWait
from ._stores.session import Claims, Delivery, Session
from .article import Article
from .cleaning import Cleaned
from .config import Config
from .verdict import Reason, Verdict

_REMEMBERED_RESPONSES = 20_000


class Sieve:
    """Judges articles against those it has kept before. Use it from one thread at a time.

    A sieve is one run. Given the name of a `run` that another sieve left unfinished, it carries that run
    on, with its claims. The run lives for as long as the process `pid` does, which is this one by default.
    """

    def __init__(
        self, config: Config | None = None, *, run: str | None = None, pid: int | None = None
    ) -> None:
        self.config = config or Config()
        self._prepare = Preparer(self.config)
        self._detector = self._prepare.detector
        self._siblings: OrderedDict[str, set[int]] = OrderedDict()
        self._session = session = Session(self.config, self._detector.catch_up, run, pid)
        try:
            self._screen = Screener(self.config, self._prepare.analyser, session.topic, session.save_topic)
        except BaseException:
            session.store.close()
            raise

    def check(
        self, text: object, url: str | None = None, title: str | None = None, date: object = None
    ) -> Verdict:
        """Judge one article, and remember it if it is kept."""
        articles = [Article.of(text, url, title, date=date)]
        return self._judge_patiently(articles, self._prepare(articles), Delivery.AT_ONCE)[0]

    def check_many(
        self, articles: Iterable[Article], *, provisional: bool = False, once: bool = False
    ) -> Iterator[Verdict]:
        """The verdicts that `check` would give, in order and faster.

        With `provisional`, the articles are forgotten again unless `settle(durable=True)` follows.
        With `once`, a page is kept at most once in this run, and an article without a URL is a page too.
        """
        delivery = Delivery.WHEN_DURABLE if provisional else Delivery.AT_ONCE
        batches = streaming.batches(articles)
        for batch, prepared, crew in streaming.prepared(batches, self._prepare, self.config):
            yield from self._judge_patiently(batch, prepared, delivery, once=once, helpers=crew)

    def claim(
        self,
        articles: Sequence[Article],
        overdue: Collection[int] = (),
        confirmed: Iterable[int] = (),
        released: Iterable[int] = (),
    ) -> list[Verdict]:
        """Judge articles whose delivery may still fail. Each `verdict.claim` must be settled.

        A copy of an unsettled article gets Reason.WAITING, unless its position is in `overdue`.
        Earlier claims can be settled in the same write, through `confirmed` and `released`.
        """
        self._session.note(confirmed, released)
        verdicts: list[Verdict] = []
        for batch in streaming.batches(articles):
            late = {number - len(verdicts) for number in overdue}
            verdicts += self._judge(batch, self._prepare(batch), Delivery.WHEN_CONFIRMED, late)[0]
        if not verdicts:
            self._session.settle(durable=False)
        return verdicts

    def settle(
        self,
        confirmed: Iterable[int] = (),
        released: Iterable[int] = (),
        durable: bool = False,
        pending: Collection[int] | None = None,
    ) -> None:
        """Report the fate of claims. `durable` says that all confirmed so far would outlive a crash.

        If the claims that are still `pending` are given, all other unsettled ones are released.
        """
        self._session.note(confirmed, released, pending)
        self._session.settle(durable=durable)

    def story(self, url: str) -> list[Entry]:
        """The article at a URL with its copies, summaries and follow-ups, earliest first."""
        return stories.story(self._session.store, self._session.namespace, url)

    def record(self, url: str) -> list[Entry]:
        """What was decided about a page, oldest first."""
        return stories.page_record(self._session.store, self._session.namespace, url)

    def known(self, urls: Sequence[str]) -> list[bool]:
        """Tell for each URL whether its page was delivered for good, or dropped as a copy of such a page."""

        def is_known(history: History, url: str) -> bool:
            entries = history.find([page_keys(url)[0]])
            return any(entry.story and not history.may_lapse(id_, entry) for id_, entry in entries.items())

        known = self._session.read(lambda history: [is_known(history, url) for url in urls])
        return known or [False] * len(urls)

    def restore(self, urls: str | Iterable[str], topic: str | None = None) -> None:
        """Keep these pages from now on, even where they would be dropped."""
        stories.restore(
            self._session.store, self._session.namespace, [urls] if isinstance(urls, str) else urls
        )

    def rate(self, texts: Sequence[str]) -> list[float]:
        """Each text's relevance from 0 to 1, where 0.5 is the threshold. Nothing is learnt or stored."""
        return self._screen.rate(texts)

    def inspect(self, articles: Iterable[Article]) -> Iterator[tuple[Verdict, Sequence[Match]]]:
        """Like `check_many`, with the closest earlier articles, even those that the thresholds pass over."""
        batches = streaming.batches(articles)
        for batch, prepared, _ in streaming.prepared(batches, self._prepare, self.config):
            verdicts, decisions = self._judge(
                batch, prepared, Delivery.AT_ONCE, range(len(batch)), thorough=True
            )
            yield from zip(verdicts, (decision.matches for decision in decisions), strict=True)

    def compare(self, article: Article, earlier: Article) -> Match | None:
        """Measure any pair, without the store. None if one of them has no words."""
        prepared = self._prepare([earlier, article], fingerprint=True)
        assert prepared.batch
        return compare(self._detector, prepared.batch, prepared.entries)

    def is_protected(self, url: str | None) -> bool:
        """Whether copies at this URL are marked instead of dropped."""
        return is_protected(url, self.config)

    def close(self) -> None:
        try:
            self._screen.save()
        finally:
            self._session.close()

    def __enter__(self) -> "Sieve":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _judge_patiently(
        self,
        articles: Sequence[Article],
        prepared: Prepared,
        delivery: Delivery,
        *,
        once: bool = False,
        helpers: Helpers | None = None,
    ) -> list[Verdict]:
        verdicts, _ = self._judge(articles, prepared, delivery, once=once, helpers=helpers)
        wait = None
        while waiting := [n for n, verdict in enumerate(verdicts) if verdict.reason is Reason.WAITING]:
            wait = wait or ClaimWait(self.config.claim_wait)
            time.sleep(wait.pause())
            again = [articles[number] for number in waiting]
            overdue = range(len(again) if wait.is_over else 0)
            answers, _ = self._judge(again, self._prepare(again), delivery, overdue, once=once)
            for number, verdict in zip(waiting, answers, strict=True):
                verdicts[number] = verdict
        return verdicts

    def _judge(
        self,
        articles: Sequence[Article],
        prepared: Prepared,
        delivery: Delivery,
        overdue: Collection[int] = (),
        *,
        once: bool = False,
        thorough: bool = False,
        helpers: Helpers | None = None,
    ) -> tuple[list[Verdict], list[Decision]]:
        screenings = self._screen(prepared.scans)
        entries = list(map(self._screened, prepared.entries, screenings))
        if prepared.batch:
            responses = [article.response for article in articles]
            terms = Terms(responses, self._siblings, overdue, once, thorough, helpers)
            decisions = self._check_duplicates(prepared.batch, entries, terms, delivery)
        else:
            decisions = list(map(Decision, self._with_restores(entries)))
        return list(map(_verdict, articles, prepared.cleaned, screenings, decisions)), decisions

    def _check_duplicates(
        self, batch: Batch, entries: list[Entry], terms: Terms, delivery: Delivery
    ) -> list[Decision]:
        def decide(history: History, claims: Claims) -> list[Decision]:
            return DuplicateCheck(self._detector, batch, entries, terms, history, claims).decide()

        decisions = self._session.judge(decide, delivery) or list(map(_unchecked, entries))
        for response, decision in zip(terms.responses, decisions, strict=True):
            if response and decision.id is not None:
                self._siblings.setdefault(response, set()).add(decision.id)
        while len(self._siblings) > _REMEMBERED_RESPONSES:
            self._siblings.popitem(last=False)
        return decisions

    def _screened(self, entry: Entry, screening: Screening) -> Entry:
        if not (entry.digest and any(screening)):
            return entry
        return entry._replace(
            keep=screening.reason is None,
            reason=screening.reason or Reason.NEW,
            stage=screening.stage,
            scores=screening.scores,
            words=screening.words,
            topics=screening.topics,
            topic_rules=self._screen.signature,
        )

    def _with_restores(self, entries: list[Entry]) -> list[Entry]:
        """Without the duplicate check, restores are all that the store is asked about."""
        if all(entry.keep for entry in entries):
            return entries
        restored = self._session.read(
            lambda history: [
                entry if entry.keep or restored_at(history, entry) is None else as_restored(entry)
                for entry in entries
            ]
        )
        return restored or entries


def _unchecked(entry: Entry) -> Decision:
    return Decision(entry._replace(reason=Reason.STORE_FAILED) if entry.keep and entry.digest else entry)


def _verdict(
    article: Article, cleaned: Cleaned | Reason, screening: Screening, decision: Decision
) -> Verdict:
    if isinstance(cleaned, Reason):
        return Verdict(True, cleaned, url=article.url, title=article.title)
    entry, original = decision.entry, decision.original
    return Verdict(
        entry.keep,
        entry.reason,
        entry.stage,
        article.url,
        article.title,
        cleaned.text,
        cleaned.cut,
        entry.story,
        entry.matched_url,
        decision.matched_text,
        dict(entry.scores),
        dict(entry.words),
        claim=decision.id if decision.is_claimed else None,
        follows=entry.follows,
        added=tuple(entry.added),
        topics=dict(entry.topics),
        published=entry.published,
        source=entry.source,
        author=entry.author,
        matched_title=original.title if original else None,
        matched_published=original.published if original else None,
        matched_source=original.source if original else None,
        unjudged=screening.unjudged,
    )
