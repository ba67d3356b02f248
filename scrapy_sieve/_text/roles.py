"""A shallow tagger of subjects, predicates and objects, from each word's class and its place in a clause."""

from functools import cache

import numpy as np

from .analysis import Words
from .arrays import Bytes, Flags, Hashes, constant
from .lexicon import TAG_NUMBER, TAGS, hash_words
from .wordlists import packaged_lines

SUBJECT, PREDICATE, OBJECT, OTHER = range(4)

# One bit a class, so that one `&` asks about several.
_NAMES = "noun pronoun determiner verb auxiliary adjective adverb preposition linker place joiner opener edge"
_BITS = {name: 1 << number for number, name in enumerate(_NAMES.split())}
_SLOT_SHIFT = np.uint64(48)

Classes = np.ndarray[tuple[int, ...], np.dtype[np.uint16]]


def tag_roles(words: Words, opens_clause: Flags) -> Bytes:
    """The role of each word, given which words are the first of a clause."""
    own = _classes(words)
    closes_clause = np.concatenate((opens_clause[1:], opens_clause[:1]))
    before, after = np.concatenate((own[-1:], own[:-1])), np.concatenate((own[1:], own[:1]))
    before[opens_clause] = after[closes_clause] = _BITS["edge"]

    # 的 or an article makes a noun of a verb, and an auxiliary a verb of a noun.
    named = _is(own, "verb") & _is(before, "linker determiner")
    prompted = _is(own, "noun") & _is(before, "auxiliary")
    verb = ((_is(own, "verb") & ~named) | prompted) & ~_is(after, "linker")
    state = _is(own, "adjective") & _is(before, "adverb noun") & closes_clause
    head = (_is(own, "noun pronoun") & ~prompted) | named
    head &= ~_is(after, "noun linker place") & ~_is(before, "joiner")

    # A noun belongs to the last verb or preposition before it in its clause.
    preposition = _is(own, "preposition")
    marks = verb | preposition | _is(own, "opener") | opens_clause
    governor = np.maximum.accumulate(np.arange(len(own)) * marks)
    governed, oblique = verb.take(governor), preposition.take(governor)
    leads_on = _is(after, "auxiliary adverb")

    roles = np.full(len(own), OTHER, np.uint8)
    roles[head & ~oblique & ~closes_clause] = SUBJECT
    roles[head & governed & ~leads_on] = OBJECT
    roles[verb | state] = PREDICATE
    return roles


def _is(classes: Classes, names: str) -> Flags:
    return (classes & _mask(names)).astype(bool)


@cache
def _mask(names: str) -> Classes:
    return constant(sum(_BITS[name] for name in names.split()), np.uint16)


def _classes(words: Words) -> Classes:
    by_tag, listed, by_slot = _tables()
    slots = (words.spellings >> _SLOT_SHIFT).view(np.int64)
    classes = by_tag.take(words.tags)
    found = (listed.take(slots) == words.spellings).nonzero()[0]
    classes[found] = by_slot.take(slots.take(found))
    return classes


@cache
def _tables() -> tuple[Classes, Hashes, Classes]:
    """The class of each tag; and, by the top bits of its hash, each listed word and its class."""
    by_tag = np.zeros(len(TAGS), np.uint16)
    by_word: dict[str, int] = {}
    for line in packaged_lines(__file__, "role-classes.txt"):
        name, kind, *entries = line.split()
        if kind == "tags":
            by_tag[[TAG_NUMBER[tag] for tag in entries]] = _BITS[name]
        else:
            by_word.update(dict.fromkeys(entries, _BITS[name]))
    hashes = hash_words(list(by_word))
    listed, by_slot = np.zeros(1 << 16, np.uint64), np.zeros(1 << 16, np.uint16)
    listed[hashes >> _SLOT_SHIFT] = hashes
    by_slot[hashes >> _SLOT_SHIFT] = list(by_word.values())
    return by_tag, listed, by_slot
