"""What the sieve makes of the corpus. `python -m tests.duplicates.verify.outcomes` rewrites expected.tsv."""

from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scrapy_sieve import Article, Config, Sieve, Verdict
from scrapy_sieve._duplicates.match import Match
from scrapy_sieve._duplicates.verify import VERSION, summary_objection
from tests.duplicates.verify.corpus import COPIES, NEWS

EXPECTED = Path(__file__).with_name("expected.tsv")
FIRST_URL = "https://first.example/a"
HEADER = (
    f"# Verifier {VERSION}: pair, reason, stages, follows, objection, repost, summary, likelihood, overlap"
)


class Outcome(NamedTuple):
    verdict: Verdict
    match: Match | None
    """The verifier's reading of the pair, whether or not the index asks for it."""

    @property
    def objection(self):
        return summary_objection(self.match.evidence)

    def facts(self):
        stages = "1" * self.match.for_stage1 + "2" * self.match.for_stage2
        follows = f"adds {len(self.verdict.added)}" if self.verdict.follows else ""
        objection = " ".join((self.objection or "").split())
        return [each or "-" for each in (self.verdict.reason.value, stages, follows, objection)]

    def scores(self):
        evidence = self.match.evidence
        return [self.match.repost, self.match.summary, evidence.likelihood, round(evidence.overlap, 3)]


@cache
def outcome_of(pair):
    start = datetime(2025, 3, 3, 8)
    dates = (None, None) if pair.days is None else (start, start + timedelta(pair.days))
    old = Article.of(pair.old, FIRST_URL, pair.old_title, date=dates[0])
    new = Article.of(pair.new, "https://second.example/b", pair.new_title, date=dates[1])
    with Sieve(Config(must_keep_words=pair.must_keep)) as sieve:
        _, verdict = sieve.check_many([old, new])
        return Outcome(verdict, sieve.compare(new, old))


def outcomes(kind):
    pairs = NEWS.get(kind) or COPIES[kind]
    return {f"{kind} {number}": outcome_of(pair) for number, pair in enumerate(pairs)}


def rewrite():
    lines = [HEADER]
    for kind in (*NEWS, *COPIES):
        for name, outcome in outcomes(kind).items():
            lines.append("\t".join([name, *outcome.facts(), *map(str, outcome.scores())]))
            if outcome.verdict.keep != (kind in NEWS):
                print("Judged wrongly:", lines[-1])
    EXPECTED.write_text("\n".join([*lines, ""]), encoding="utf-8")
    print("If scores have changed since the last release, raise the verifier's VERSION and run this again.")


if __name__ == "__main__":
    rewrite()
