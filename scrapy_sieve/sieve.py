"""The steps in order: prepare a batch, screen it, check it for duplicates, and give the verdicts."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence

from . import _streaming as streaming
from ._duplicates.batch import Batch, PreparedArticle
from ._duplicates.check import DuplicateCheck, Outcome
from ._duplicates.decision import Decision
from ._duplicates.match import Match
from ._duplicates.matcher import match_pair
from ._duplicates.pages import latest_restore
from ._duplicates.rules import Options, is_protected
from ._duplicates.session import Session
from ._preparing import PreparedBatch, Preparer
from ._screening import Screener, Screening
from ._stores import skipping, stories
from ._stores.claims import ClaimWait, Delivery
from ._stores.records import Entry
from ._stories import Since, Story, StoryReader
from .article import Article
from .cleaning import Cleaned
from .config import Config
from .errors import SettingError
from .verdict import Reason, Verdict


class Sieve:
    """Judges articles against those it has kept before. Use it from one thread at a time.

    A sieve is one run. Given the name of a `run` that another sieve left unfinished, it carries that run
    on, with its claims. The run dies with the process `pid`, this one by default, or after two idle minutes.
    """

    def __init__(
        self, config: Config | None = None, *, run: str | None = None, pid: int | None = None
    ) -> None:
        self.config = config = config or Config()
        self._prepare = Preparer(config)
        analyser = self._prepare.analyser
        self._session = session = Session(config, analyser, run, pid)
        try:
            self._screen = Screener(config, analyser, session.topic, session.save_topic)
            self._duplicates = DuplicateCheck(config, analyser, session, self._screen.signature)
        except BaseException:
            session.store.close()
            raise

    # Judging

    def check(
        self, text: object, url: str | None = None, title: str | None = None, date: object = None
    ) -> Verdict:
        """Judge one article, and remember it if it is kept."""
        articles = [Article.of(text, url, title, date=date)]
        return self._judge_and_wait(articles, self._prepare(articles), Delivery.AT_ONCE, once=False)[0]

    def check_many(
        self, articles: Iterable[Article], *, provisional: bool = False, once: bool = False
    ) -> Iterator[Verdict]:
        """Yield the verdicts that `check` would give, in order and faster.

        With `provisional`, the articles are forgotten again unless `settle(durable=True)` follows. In
        mid-stream that covers only the batches whose verdicts have all been yielded.
        With `once`, a page is kept at most once in this run, and an article without a URL is a page too.
        """
        delivery = Delivery.WHEN_DURABLE if provisional else Delivery.AT_ONCE
        for batch, prepared in streaming.prepared(streaming.batches(articles), self._prepare, self.config):
            first_id, read_ahead = self._session.next_id, self._session.run.read_ahead if provisional else []
            read_ahead.append(first_id)
            *verdicts, last = self._judge_and_wait(batch, prepared, delivery, once=once)
            yield from verdicts
            read_ahead.remove(first_id)
            yield last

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
        self._session.run.note(confirmed, released, None)
        verdicts: list[Verdict] = []
        for batch in streaming.batches(articles):
            options = Options(overdue={number - len(verdicts) for number in overdue})
            verdicts += self._judge(batch, self._prepare(batch), Delivery.WHEN_CONFIRMED, options)[0]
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
        """Report what became of claims. `durable` says that all confirmed so far would outlive a crash.

        If the claims that are still `pending` are given, all other unsettled ones are released.
        """
        self._session.run.note(confirmed, released, pending)
        self._session.settle(durable=durable)

    def _judge(
        self, articles: Sequence[Article], prepared: PreparedBatch, delivery: Delivery, options: Options
    ) -> tuple[list[Verdict], list[Outcome]]:
        """Screen a prepared batch, check it for duplicates, and return its verdicts with their grounds."""
        screenings = self._screen(prepared.scans)
        if prepared.fingerprints:
            batch = Batch(prepared.articles, prepared.fingerprints)
            checked = self._duplicates.run(batch, screenings, options, delivery)
            unchecked_reason = Reason.STORE_FAILED
        else:
            checked = self._restored(prepared.articles, screenings)
            unchecked_reason = Reason.NEW
        outcomes = [
            checked.get(n) or _by_screening(each, unchecked_reason) for n, each in enumerate(screenings)
        ]
        return list(
            map(_verdict, articles, prepared.cleaned, prepared.articles, screenings, outcomes)
        ), outcomes

    def _judge_and_wait(
        self, articles: Sequence[Article], prepared: PreparedBatch, delivery: Delivery, *, once: bool
    ) -> list[Verdict]:
        """Judge a batch, and judge again the copies that wait for another run's delivery until none does."""
        verdicts, _ = self._judge(articles, prepared, delivery, Options(once=once))
        wait = None
        while waiting := [n for n, verdict in enumerate(verdicts) if verdict.reason is Reason.WAITING]:
            wait = wait or ClaimWait(self.config.claim_wait)
            time.sleep(wait.pause())
            again = [articles[number] for number in waiting]
            options = Options(overdue=range(len(again) if wait.is_over else 0), once=once)
            answers, _ = self._judge(again, self._prepare(again), delivery, options)
            for number, verdict in zip(waiting, answers, strict=True):
                verdicts[number] = verdict
        return verdicts

    def _restored(
        self, articles: Sequence[PreparedArticle], screenings: Sequence[Screening]
    ) -> dict[int, Outcome]:
        """Find the restored pages among those that screening drops, for a sieve with no duplicate check."""
        dropped = [number for number, screening in enumerate(screenings) if screening.reason]
        if not dropped:
            return {}
        topics = self._duplicates.topics
        restores = self._session.revise_or_none(
            lambda history: [latest_restore(history, articles[n], topics) for n in dropped]
        )
        return {
            n: Outcome(Decision(True, Reason.RESTORED, topics=topics.of_restored(screenings[n], found[1])))
            for n, found in zip(dropped, restores or (), strict=False)
            if found
        }

    # Pages and stories

    def stories(self, since: Since = None, topic: str | None = None) -> list[Story]:
        """Return the stories of a span such as "24h", or since a date or time, the most carried first."""
        return StoryReader(self._session.store, [self._session.namespace], self.config).stories(since, topic)

    def story(self, url: str) -> list[Entry]:
        """Return the article at a URL with its copies, summaries and follow-ups, in order of publication."""
        return StoryReader(self._session.store, [self._session.namespace], self.config).story(url)

    def record(self, url: str) -> list[Entry]:
        """Return what was decided about a page, oldest first."""
        return stories.page_record(self._session.store, self._session.namespace, url)

    def restore(self, urls: str | Iterable[str], topic: str | None = None) -> None:
        """Keep these pages from now on. An off-topic one goes to `topic`, or else to the nearest topic."""
        if topic is not None and topic not in self.config.topics:
            raise SettingError(f"SIEVE_TOPICS has no topic {topic!r}, only {list(self.config.topics)}")
        urls = [urls] if isinstance(urls, str) else urls
        stories.restore(self._session.store, self._session.namespace, urls, topic)

    def known(self, urls: Sequence[str]) -> list[bool]:
        """Tell for each URL whether its page was delivered for good, or dropped as a copy of such a page."""
        known = self._session.revise_or_none(
            lambda history: skipping.known(history, urls, self._screen.signature)
        )
        return known or [False] * len(urls)

    def always_fetch(self, urls: Iterable[str]) -> None:
        """Mark pages, such as lists of articles, as never `known`. The next write stores the marks."""
        self._session.always_fetch(urls)

    def is_protected(self, url: str | None) -> bool:
        """Tell whether copies at this URL are marked instead of dropped."""
        return is_protected(url, self.config)

    # Looking at the grounds of a verdict

    def rate(self, texts: Sequence[str]) -> list[float]:
        """Return each text's relevance from 0 to 1, where 0.5 is the threshold. Nothing is learnt."""
        return self._screen.rate(texts)

    def inspect(self, articles: Iterable[Article]) -> Iterator[tuple[Verdict, Sequence[Match]]]:
        """Like `check_many`, with the closest earlier articles, even those that the thresholds pass over."""
        for batch, prepared in streaming.prepared(streaming.batches(articles), self._prepare, self.config):
            options = Options(overdue=range(len(batch)), inspect=True)
            verdicts, outcomes = self._judge(batch, prepared, Delivery.AT_ONCE, options)
            yield from zip(verdicts, (outcome.decision.matches for outcome in outcomes), strict=True)

    def compare(self, article: Article, earlier: Article) -> Match | None:
        """Measure any pair, without the store. Return None if one of them has no words."""
        prepared = self._prepare([earlier, article], fingerprint=True)
        assert prepared.fingerprints
        return match_pair(
            self.config, self._duplicates.verifier, Batch(prepared.articles, prepared.fingerprints)
        )

    def close(self) -> None:
        try:
            self._screen.save()
        finally:
            self._session.close()

    def __enter__(self) -> "Sieve":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _by_screening(screening: Screening, unchecked_reason: Reason) -> Outcome:
    """Return the outcome for an article that was not checked for duplicates."""
    return Outcome(Decision(not screening.reason, screening.reason or unchecked_reason, screening.stage))


def _verdict(
    article: Article,
    cleaned: Cleaned | Reason,
    prepared: PreparedArticle,
    screening: Screening,
    outcome: Outcome,
) -> Verdict:
    if isinstance(cleaned, Reason):
        return Verdict(True, cleaned, url=article.url, title=article.title)
    decision, original = outcome.decision, outcome.decision.original
    return Verdict(
        keep=decision.keep,
        reason=decision.reason,
        stage=decision.stage,
        url=article.url,
        title=article.title,
        text=cleaned.text,
        cut=cleaned.cut,
        story=decision.story,
        matched_url=decision.matched_url,
        matched_text=decision.matched_text,
        scores=decision.all_scores(screening),
        words=dict(screening.words),
        claim=outcome.claim,
        follows=decision.follows,
        added=decision.added,
        topics=decision.all_topics(screening),
        published=prepared.published,
        source=prepared.source,
        author=prepared.author,
        matched_title=original.title if original else None,
        matched_published=original.published if original else None,
        matched_source=original.source if original else None,
        unjudged=screening.unjudged,
    )
