"""`scrapy-sieve restore`: dropped items written back out, and their pages kept from now on."""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from .._addresses import page_address
from .._duplicates.index.fingerprints import Fingerprinter
from .._escaping import inert
from .._rejects import json_line
from .._review.history import Archive, open_archive
from .._review.rejections import Rejection, rejected_article, text_of, topic_scores
from .._stores import stories
from .._stores.history import DEFAULT_NAMESPACE, open_history
from .._text.analysis import Analyser
from ..article import Article
from ..config import Config
from ..errors import InputError
from ..sieve import Sieve
from ..verdict import Reason, Verdict
from .options import (
    add_encoding_option,
    add_rejects_option,
    add_setting_options,
    archive_if_any,
    read_config,
    refuse_unknown_topic,
    rejects_files,
)
from .reading import read_marks, read_rejects
from .writing import refuse_overwriting, replacing

Line = Mapping[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("urls", nargs="*", metavar="URL", help="any address of a page that was dropped")
    parser.add_argument(
        "--marks",
        action="append",
        default=[],
        metavar="FILE",
        help="restore the drops that are marked wrong in this file from a report; may be repeated",
    )
    parser.add_argument(
        "--topic",
        metavar="NAME",
        help="the named topic that gets the pages; an off-topic page goes to the nearest one by default",
    )
    parser.add_argument(
        "-o", "--output", default="-", metavar="FILE", help="the items, as JSON Lines; defaults to stdout"
    )
    add_rejects_option(parser)
    add_encoding_option(parser)
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    if not (options.urls or options.marks):
        raise InputError("give the URLs to restore, or --marks FILE")
    config = read_config(options)
    paths = rejects_files(options.rejects, config, options.spider)
    refuse_overwriting([*paths, *options.marks, f"{config.store}/data.mdb"], [options.output])
    wrong = [mark for mark in read_marks(options.marks) if mark["mark"] == "wrong" and not mark["keep"]]
    if not (options.urls or wrong):
        _say("No drop is marked wrong, so there is nothing to restore.")
        return
    named = [url.strip() for url in options.urls]
    urls = list(dict.fromkeys(filter(None, [*named, *(text_of(mark.get("url")) for mark in wrong)])))
    lines = _lines_of(named, wrong, read_rejects(paths, options.encoding))
    refuse_unknown_topic(options.topic, config.topics)

    opened = archive_if_any(config, options, writable=True) if paths else open_archive(config, writable=True)
    with opened as archive:
        if lines:  # or a second try, after the rejects have rotated, would empty the first one's output
            with replacing(options.output) as file:
                file.writelines(json_line(_item(line, options.topic, config)) for line in lines)
            _say(f"Items written to {'stdout' if options.output == '-' else options.output}: {len(lines):,}")
        if any(
            line["reason"] == Reason.OFF_TOPIC and not _topics(line, options.topic, config) for line in lines
        ):
            _say("An off-topic item has no topic. If its spider has named topics, add --topic or --spider.")
        _say_missing(urls, lines, archive)
        if archive is None:
            _say("Later crawls may drop these pages again, since there is no store; name it with --store.")
        elif config.dry_run:
            _say("The store stays as it was, since SIEVE_DRY_RUN is set.")
        else:
            for namespace, count in _restore(archive, urls, lines, options.topic, config).items():
                _say(f"Pages that later crawls will keep in the namespace {namespace}: {count:,}")
    if unnamed := sum(not mark.get("url") for mark in wrong):
        _say(f"Marked drops that have no URL by which later crawls could know them: {unnamed:,}")
    if not lines:
        raise InputError("no item was written; name the rejects file that has the drops with --rejects FILE")


def _lines_of(urls: Sequence[str], marks: Sequence[Line], lines: Iterable[Line]) -> list[Line]:
    """Return the latest line for each text that was dropped from these pages, and for each marked drop.

    Several articles can share a URL, so a mark stands for its whole page only if its own line is gone.
    """
    ids = {str(mark.get("id")) for mark in marks}
    pages = set(map(page_address, filter(None, urls)))
    marked_pages = {page_address(text_of(mark.get("url")) or "") for mark in marks}
    latest, marked = {}, set()
    for line in lines:
        page = page_address(line.get("url") or "")
        if not line["keep"] and (page in pages or page in marked_pages):
            key = page, line.get("title"), repr(line["item"].get(line["text_field"]))
            latest[key] = line
            if ids and Rejection.of(line).id in ids:
                marked.add(key)
    pages |= marked_pages - {"", *(page for page, _, _ in marked)}
    return [line for key, line in latest.items() if key in marked or key[0] in pages]


def _topics(line: Line, topic: str | None, config: Config) -> list[str]:
    """Return the topics that get a restored item: those that took it and the one named, or else the nearest.

    As in a crawl, the first topic in the settings is the nearest if none came near.
    """
    names = [topic, *(line.get("topics") or ())] if topic else Rejection.of(line).topics
    if not names and line["reason"] == Reason.OFF_TOPIC:
        names = list(config.topics)[:1]
    return list(dict.fromkeys(filter(None, names)))


def _item(line: Line, topic: str | None, config: Config) -> dict[str, Any]:
    """Return the item as the spider yielded it. If a named topic gets it, a verdict on it says which."""
    rejection = Rejection.of(line)
    names = _topics(line, topic, config)
    if not names:
        return dict(line["item"])
    scores = {name: score for name, (score, _) in topic_scores(rejection.scores).items()}
    verdict = Verdict(
        True,
        Reason.RESTORED,
        url=rejection.url,
        title=rejection.title,
        topics={name: scores.get(name, 0.0) for name in names},
        published=rejection.published,
        source=rejection.source,
        author=text_of(line.get("author")),
    )
    return {**line["item"], config.verdict_field or "sieve": verdict.to_dict()}


def _restore(
    archive: Archive, urls: Sequence[str], lines: Sequence[Line], topic: str | None, config: Config
) -> Counter[str]:
    """Restore each page in the namespaces that dropped it, or else in all. Count the pages by namespace."""
    by_page = defaultdict(list)
    for line in lines:
        by_page[page_address(line.get("url") or "")].append(line)
    chosen: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for url in urls:
        names = (name for line in by_page[page_address(url)] for name in _topics(line, topic, config))
        own_topic = next(names, topic)
        dropping = [name for name, each in archive.records(url).items() if not all(e.keep for e in each)]
        for namespace in dropping or archive.namespaces or [DEFAULT_NAMESPACE]:
            chosen[namespace, own_topic].append(url)
    for (namespace, own_topic), pages in chosen.items():
        stories.restore(archive.store, namespace, pages, own_topic)
        articles = [rejected_article(line) for url in pages for line in by_page[page_address(url)]]
        if articles and _store_articles(archive, articles, own_topic, replace(config, namespace=namespace)):
            # Storing them used up the restore, and the next crawl must still deliver them.
            stories.restore(archive.store, namespace, pages, own_topic)
    return Counter(namespace for (namespace, _), pages in chosen.items() for _ in pages)


def _store_articles(archive: Archive, articles: Sequence[Article], topic: str | None, config: Config) -> bool:
    """Store restored articles now, so that they are listed and have copies though no crawl returns to them.

    Return False, and leave that to the next crawl, if these settings would have to index the store anew.
    """
    with open_history(archive.store, str(config.namespace)) as history:
        if not history.index_end(Fingerprinter(config, Analyser(config)).signature):
            return False
    if topic and topic not in config.topics:  # it is a spider's own, and only its name matters here
        config = replace(config, topics={topic: {"names": [topic]}})
    with Sieve(config) as sieve:
        list(sieve.check_many(articles))
    return True


def _say_missing(urls: Sequence[str], lines: Sequence[Line], archive: Archive | None) -> None:
    found = {page_address(line["url"]) for line in lines if line.get("url")}
    for url in urls:
        if page_address(url) not in found:
            is_unknown = archive and not (archive.records(url) or archive.taken_for(url))
            advice = ", and the store has no record of it: check the URL" if is_unknown else ""
            _say(f"No rejects file has {inert(url)}{advice}")


def _say(message: str) -> None:
    print(message, file=sys.stderr)
