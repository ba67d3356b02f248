"""`scrapy-sieve store`: looking after a store."""

import argparse
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from .._rejects import json_line
from .._stores import open_store, store_exists, transfer, upkeep
from .._stores.base import Store
from .._stores.history import namespaces
from .._stores.migration import migrate
from ..config import Config
from ..errors import SettingError, StoreError
from ..sieve import Sieve
from .options import add_encoding_option, add_setting_options, read_config
from .reading import read_rows
from .writing import refuse_overwriting, replacing

Action = Callable[[Store, Config, argparse.Namespace], int | None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def add(name: str, action: Action, purpose: str) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        command.set_defaults(action=action)
        add_setting_options(command)
        return command

    add("stats", _stats, "count what each namespace holds")
    add("check", _check, "read the whole store and report damage")
    add("forget", _forget, "remove pages, so that their copies pass").add_argument(
        "urls", nargs="+", metavar="URL"
    )
    add("prune", _prune, "remove old articles and free their space").add_argument(
        "--older-than", metavar="DAYS", help="defaults to SIEVE_MAX_AGE_DAYS"
    )
    add("compact", _compact, "shrink an LMDB file that no crawl is using")
    add("export", _export, "write the store as JSON Lines").add_argument(
        "-o", "--output", default="-", metavar="FILE", help="may end in .gz; defaults to stdout"
    )
    importing = add("import", _import, "add an export to the store")
    importing.add_argument("input", metavar="FILE", help="- is stdin")
    add_encoding_option(importing)


def run(options: argparse.Namespace) -> int | None:
    config = read_config(options)
    if config.store is None:
        raise SettingError("name a store with --store, or run the command in a Scrapy project")
    if options.action is not _import and not store_exists(config.store):
        raise StoreError(f"there is no store at {config.store}")
    only_looks = options.action in (_stats, _check, _export)
    action: Action = options.action
    with closing(open_store(config.store, dry_run=only_looks or config.dry_run)) as store:
        return action(store, config, options)


def _chosen(store: Store, config: Config) -> list[str]:
    """Return the namespace that the settings name, or else all of them, in the present format."""
    held = namespaces(store)
    if config.namespace and config.namespace not in held:
        raise StoreError(f"{store.name} has no namespace {config.namespace!r}, only {held}")
    chosen = [config.namespace] if config.namespace else held
    for namespace in chosen:
        migrate(store, namespace)
    return chosen


def _stats(store: Store, config: Config, options: argparse.Namespace) -> None:
    chosen, size = _chosen(store, config), store.size()
    print(store.name if size is None else f"{store.name}  {size / 1e6:.1f} MB")
    line = "{:<24}{:>10}{:>10}{:>11}  {:<12}{}".format
    print(line("namespace", "articles", "copies", "in flight", "oldest", "newest"))
    for namespace in chosen:
        found = upkeep.census(store, namespace)
        days = (
            time.strftime("%Y-%m-%d", time.gmtime(at)) if at else "-" for at in (found.oldest, found.newest)
        )
        print(line(namespace, found.articles, found.copies, found.in_flight, *days))


def _check(store: Store, config: Config, options: argparse.Namespace) -> int:
    # Reading through a damaged file could kill the process, so the tables wait for the file to pass.
    found = store.problems() or [
        f"{namespace}: {problem}"
        for namespace in _chosen(store, config)
        for problem in upkeep.problems(store, namespace)
    ]
    print("\n".join(found) or f"{store.name} is whole")
    return 1 if found else 0


def _forget(store: Store, config: Config, options: argparse.Namespace) -> int:
    count = sum(upkeep.forget(store, namespace, set(options.urls)) for namespace in _chosen(store, config))
    print(f"entries forgotten: {count}" if count else "nothing is stored under that URL")
    return 0 if count else 1


def _prune(store: Store, config: Config, options: argparse.Namespace) -> None:
    days = replace(config, max_age_days=options.older_than or config.max_age_days).max_age_days
    before = None if days is None else time.time() - days * upkeep.SECONDS_A_DAY
    print(f"entries removed: {sum(upkeep.prune(store, name, before) for name in _chosen(store, config))}")


def _compact(store: Store, config: Config, options: argparse.Namespace) -> None:
    before = store.size()
    for namespace in _chosen(store, replace(config, namespace=None)):
        upkeep.prune(store, namespace, None)
    store.compact()
    after = store.size()
    print(
        f"{before / 1e6:.1f} MB to {after / 1e6:.1f} MB"
        if before and after
        else "Redis frees space by itself"
    )


def _export(store: Store, config: Config, options: argparse.Namespace) -> None:
    refuse_overwriting([f"{config.store}/data.mdb"], [options.output])
    with replacing(options.output) as file:
        file.writelines(map(json_line, transfer.export_rows(store, _chosen(store, config))))


def _import(store: Store, config: Config, options: argparse.Namespace) -> None:
    rows = ((row.place, row.fields) for row in read_rows([options.input], None, options.encoding))
    for namespace, count in transfer.import_rows(store, rows).items():
        Sieve(replace(config, namespace=namespace)).close()  # opening it builds the index
        print(f"{namespace}: articles added: {count}")
