"""The duplicate check of a batch: judge it against a snapshot, commit, and judge again what conflicts.

An attempt is one snapshot and its commit. Within it, articles are compared in rounds (see matcher.py).
"""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial
from typing import NamedTuple

import numpy as np

from .._screening import Screening
from .._stores.claims import Claims, Delivery
from .._stores.history import RESTORED, History
from .._text.analysis import Analyser
from .._text.cache import digest
from ..config import Config
from ..config._settings import DuplicateSettings
from ..verdict import Reason
from . import verify
from .batch import Batch
from .decision import Decision, Recorder
from .index.nomination import stored_keys, watch
from .matcher import Comparisons, Matcher
from .pages import Pages, latest_restore
from .rules import ArticleCase, Options, Rules
from .session import Session
from .topics import Topics
from .verify import Verifier

MOST_ATTEMPTS = 12
_WATCHED_ATTEMPTS = 9  # later ones do not look for candidates stored meanwhile, and the last compares nothing
_REMEMBERED_RESPONSES = 20_000


class Outcome(NamedTuple):
    """A decision that the store has accepted."""

    decision: Decision
    claim: int | None = None


class DuplicateCheck:
    """What the check keeps for the life of a sieve, and the attempts that it makes on each batch."""

    def __init__(self, config: Config, analyser: Analyser, session: Session, topic_rules: str) -> None:
        self.config, self.analyser, self.topic_rules = config, analyser, topic_rules
        self._session, self.index = session, session.index
        self.verifier, self.topics = Verifier(config, analyser), Topics(config, topic_rules)
        settings = [getattr(config, declared.name) for declared in fields(DuplicateSettings)]
        words = config.must_keep_words, config.watched_names
        self._settings_hash = digest(settings, words, config.timezone, self.index, verify.VERSION)
        self.siblings: OrderedDict[str, set[int]] = OrderedDict()
        """For each recent response, the entries of the articles that it has given so far."""

    def rules_hash(self, history: History) -> str:
        """Return a hash of what a drop depends on. After a restore, a copy may have a closer original."""
        return self._settings_hash + history.header.get(RESTORED, b"").decode()

    def run(
        self, batch: Batch, screenings: Sequence[Screening], options: Options, delivery: Delivery
    ) -> dict[int, Outcome]:
        """Decide on the articles and store the decisions. If the store fails, some numbers are missing."""
        outcomes: dict[int, Outcome] = {}
        comparisons, undecided = Comparisons(self.verifier), list(range(len(batch.articles)))
        with self._session.surviving_faults():
            for attempt in range(1, MOST_ATTEMPTS + 1):
                watching = attempt <= _WATCHED_ATTEMPTS
                with self._session.snapshot(delivery) as (history, claims):
                    if watching and history.index_end(self.index) < history.next_id:
                        continue  # a spider with another dictionary has just stored articles
                    judge = _Judge(self, batch, screenings, options, history, claims, comparisons)
                    if attempt < MOST_ATTEMPTS:
                        judge.decide(undecided)
                    else:
                        judge.keep(undecided)
                    judge.extend_index(watching=watching)
                if attempt < MOST_ATTEMPTS and claims.any_run_died():
                    continue
                shift, rejected = self._session.commit(history)
                for number, (position, decision) in judge.decided.items():
                    if position not in rejected:
                        id_ = judge.entry_id(number, shift)
                        is_claimed = claims.is_open(history.next_id + number)
                        outcomes[number] = Outcome(decision, id_ if is_claimed else None)
                        self._remember(batch.articles[number].response, id_)
                if not (undecided := [number for number in undecided if number not in outcomes]):
                    break
        return outcomes

    def _remember(self, response: str | None, id_: int | None) -> None:
        if response and id_ is not None:
            self.siblings.setdefault(response, set()).add(id_)
            if len(self.siblings) > _REMEMBERED_RESPONSES:
                self.siblings.popitem(last=False)


class _Judge:
    """Decides on articles against one snapshot, in which each sees the earlier ones of its batch."""

    def __init__(
        self,
        check: DuplicateCheck,
        batch: Batch,
        screenings: Sequence[Screening],
        options: Options,
        history: History,
        claims: Claims,
        comparisons: Comparisons,
    ) -> None:
        self._check, self._batch, self._screenings, self._history = check, batch, screenings, history
        config, signatures = check.config, (check.rules_hash(history), check.topic_rules)
        self._matcher = matcher = Matcher(
            config, check.index, comparisons, batch, history, wide=options.inspect
        )
        self._pages = Pages(batch.articles, history, matcher, check.analyser, config.repost_strictness)
        self._rules = Rules(
            config, options, batch, history, claims, self._pages, matcher, check.topics, signatures
        )
        self._recorder = Recorder(batch, history, claims, check.topics, check.index, *signatures)
        self._once = options.once
        self._siblings: dict[str, set[int]] = {}
        self._watched = np.zeros(len(batch.articles), bool)
        self.decided: dict[int, tuple[int, Decision]] = {}
        """By article number: the position of its change in the commit, and its decision."""

    def decide(self, numbers: list[int]) -> None:
        """Settle what the pages' own records can. Then compare the rest, in as many rounds as it takes."""
        self._pages.read_ahead(numbers)
        undecided = self._decide_in_order(numbers, self._may_need_no_index, self._rules.without_index)
        while undecided:
            self._matcher.start_round(undecided)
            undecided = self._decide_in_order(undecided, self._matcher.is_current, self._with_matches)

    def keep(self, numbers: list[int]) -> None:
        """Give up on articles whose decisions always conflict: keep them without comparing them."""
        for number in numbers:
            case = self._open_case(number)._replace(earlier={})
            self._history.start_change(self._history.next_id + number)  # without the conditions set so far
            self._record(case, self._rules.by_screening(case, None) or self._rules.new(case))

    def entry_id(self, number: int, shift: int = 0) -> int | None:
        """Return the id of the entry under which a decided article was kept, now or before."""
        decision, first_new_id = self.decided[number][1], self._history.next_id
        id_ = decision.known_id
        if id_ is None and decision.keep and decision.story and decision.reason is not Reason.WAITING:
            id_ = first_new_id + number
        return id_ + shift if id_ is not None and id_ >= first_new_id else id_

    def _decide_in_order(
        self,
        numbers: list[int],
        is_ready: Callable[[int], bool],
        rule: Callable[[ArticleCase], Decision | None],
    ) -> list[int]:
        """Apply a rule to each ready article. Return the rest, with the later ones at their pages."""
        left, deferred_pages = [], set[str]()
        for number in numbers:
            article = self._batch.articles[number]
            pages = article.families if article.page else (article.digest,)
            may_go = is_ready(number) and deferred_pages.isdisjoint(pages)
            if may_go and (decision := rule(case := self._open_case(number))):
                self._record(case, decision)
            else:
                left.append(number)
                deferred_pages.update(pages)
        return left

    def _may_need_no_index(self, number: int) -> bool:
        return bool(self._screenings[number].reason) or self._pages.has_same_text(number)

    def _with_matches(self, case: ArticleCase) -> Decision:
        decision = self._rules.without_index(case) or self._rules.by_matches(case)
        # A copy stays a copy whatever else is stored meanwhile, but a kept article may turn out to be one.
        self._watched[case.number] = decision.indexed
        return decision

    def _open_case(self, number: int) -> ArticleCase:
        """Start an article's change, and gather what the history has on its page."""
        article, history = self._batch.articles[number], self._history
        history.start_change(history.next_id + number)
        earlier = self._pages.with_same_text(number) if article.page or self._once else {}
        restore = latest_restore(history, article, self._check.topics)
        return ArticleCase(
            number, article, self._screenings[number], earlier, restore, self._siblings_of(article.response)
        )

    def _siblings_of(self, response: str | None) -> set[int]:
        if not response:
            return set()
        if response not in self._siblings:
            self._siblings[response] = set(self._check.siblings.get(response, ()))
        return self._siblings[response]

    def _record(self, case: ArticleCase, decision: Decision) -> None:
        # Without `once`, nothing would ever look up the drop of an article that has no URL.
        if decision.keep or decision.known_id is not None or case.article.page or self._once:
            self._recorder.record(case.number, decision, case.screening, case.earlier)
        self.decided[case.number] = self._history.finish_change(), decision
        self._matcher.mark_decided(case.number, indexed=decision.indexed)
        if case.article.response and (id_ := self.entry_id(case.number)) is not None:
            self._siblings_of(case.article.response).add(id_)

    def extend_index(self, *, watching: bool) -> None:
        """Index the kept articles. With `watching`, the commit rejects one that a new arrival resembles."""
        prints, first_id = self._batch.fingerprints, self._history.next_id
        keys, ids = stored_keys(prints.keys, self._matcher.indexed, first_id)
        watched = partial(watch, prints, self._watched, first_id) if watching else None
        self._history.extend_index(self._check.index, keys, ids, watch=watched)
