"""Workers read some pairs ahead, which must never change a verdict."""

import pickle
import random
from concurrent.futures import Future

import pytest

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve import _streaming as streaming
from scrapy_sieve._duplicates.verify import Evidence
from scrapy_sieve._preparing import Preparer
from tests.duplicates.verify.corpus import COPIES, NEWS


class Helpers:
    count = 2

    def __init__(self, fate="answered", question=lambda asked: asked):
        self._fate, self._question, self._preparer = fate, question, Preparer(Config())

    def ask(self, questions):
        job = Future()
        if self._fate != "queued":
            job.set_running_or_notify_cancel()
        if self._fate == "failed":
            job.set_exception(OSError("the worker died"))
        elif self._fate == "answered":
            job.set_result(self._preparer.answer(pickle.loads(pickle.dumps(questions))))
        questions[:] = map(self._question, questions)
        return job


def stream(seed):
    pairs = random.Random(seed).sample([pair for kind in (NEWS | COPIES).values() for pair in kind], 100)
    texts = [(pair.old, pair.old_title) for pair in pairs] + [(pair.new, pair.new_title) for pair in pairs]
    return [Article(text, f"https://site{n}.example/", title) for n, (text, title) in enumerate(texts)]


@pytest.fixture
def judge(monkeypatch):
    """The verdicts, and how many pairs took a worker's findings."""

    def judge(articles, helpers):
        def prepared(batches, prepare, config):
            return ((batch, prepare(batch), helpers) for batch in batches)

        adopted = []
        with monkeypatch.context() as patch, Sieve() as sieve:
            adopt = Evidence.adopt
            patch.setattr(Evidence, "adopt", lambda pair, findings: adopted.append(adopt(pair, findings)))
            patch.setattr(streaming, "prepared", prepared)
            return list(sieve.check_many(articles)), len(adopted)

    return judge


@pytest.mark.parametrize("seed", range(3))
def test_verdicts_are_the_same_with_what_workers_found(judge, seed):
    verdicts, adopted = judge(stream(seed), Helpers())
    assert verdicts == judge(stream(seed), None)[0]
    assert adopted > 10 and any(verdict.added for verdict in verdicts)


@pytest.mark.parametrize("fate", ["queued", "stuck", "failed"])
def test_no_verdict_waits_for_a_worker(judge, fate):
    assert judge(stream(0), Helpers(fate)) == judge(stream(0), None)


@pytest.mark.parametrize(
    "as_it_was",
    [
        lambda asked: asked._replace(documents=[each._replace(title="Other") for each in asked.documents]),
        lambda asked: asked._replace(recurring_clauses=[1, *asked.recurring_clauses]),
    ],
    ids=["headline", "boilerplate"],
)
def test_findings_are_not_used_once_the_pair_has_changed(judge, as_it_was):
    assert judge(stream(0), Helpers(question=as_it_was)) == judge(stream(0), None)
