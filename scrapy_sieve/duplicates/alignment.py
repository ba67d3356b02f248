"""Lines a new text up with an old one, in any order of paragraphs and in linear time."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ..text.arrays import members
from .passage import PLACE_MASK, Passage, Span, placed

_NEAR = 30  # units by which a match may skip ahead and still be the same passage going on
_LEAST_JUMP = 6  # the size that a match elsewhere needs, so as not to be chance
_LEAST_ANCHOR = 12  # the size of shared text that shows two sentences to be the same one
_LONGEST_EDIT = 10  # units
_TRIED_PLACES = 3
_STRIDE = 512


class Block(NamedTuple):
    """Units that the two texts share."""

    start: int
    end: int
    shift: int  # what to add to get the old text's positions


class Edit(NamedTuple):
    """Units of the new text that stand where others stood in the old. Either side may be empty."""

    start: int
    end: int
    old_start: int
    old_end: int
    enclosed: bool = False
    """Whether shared text stands on both sides, rather than a clause's edge on one."""


def align(new: Passage, old: Passage) -> list[Block]:
    if (place := old.spellings.tobytes().find(new.spellings.tobytes())) % 8 == 0 and new.length:
        return [Block(0, new.length, place // 8)]
    seed = 4 if new.is_mostly_glyphs else 3
    least_jump = _LEAST_JUMP if new.is_mostly_glyphs else _LEAST_JUMP // 2
    grams, old_grams = new.grams(seed), old.grams(seed)
    if not len(grams) or not len(old_grams):
        return []
    index = placed(old_grams)
    shared = members(grams, old_grams).tobytes()
    places, hashes, ours, theirs = index.data, grams.data, new.spellings.data, old.spellings.data
    blocks: list[Block] = []
    start = expected = 0
    while (start := shared.find(1, start)) >= 0:
        best, best_merit = None, 0
        jump = ours[start : start + least_jump]
        for place in _places(places, hashes[start], expected):
            near = 0 <= place - expected <= _NEAR
            if near or (len(jump) == least_jump and jump == theirs[place : place + least_jump]):
                length = _common_length(new, start, old, place)
                if length > 0 and (merit := length + _LEAST_JUMP * near) > best_merit:
                    best, best_merit = Block(start, start + length, place - start), merit
        if best:
            blocks.append(best)
            start, expected = best.end, best.end + best.shift
        else:
            start += 1
    return blocks


def _places(index: memoryview, gram: int, expected: int) -> list[int]:
    """A few places of an n-gram in the old text: those around where the last match ended."""
    middle = bisect_left(index, gram | expected)
    around = index[max(0, middle - _TRIED_PLACES) : middle + _TRIED_PLACES]
    return [place for entry in around if (place := entry ^ gram) <= PLACE_MASK]


def _common_length(new: Passage, start: int, old: Passage, place: int) -> int:
    most = min(new.length - start, old.length - place)
    for done in range(0, most, _STRIDE):
        end = min(most, done + _STRIDE)
        differs = new.spellings[start + done : start + end] != old.spellings[place + done : place + end]
        if (first := differs.tobytes().find(1)) >= 0:
            return done + int(first)
    return most


def edits(blocks: list[Block], new: Passage, old: Passage) -> Iterator[Edit]:
    """The short changes beside shared blocks: between two of them, or between one and its clause's edge."""
    joined = set()
    for number, block in enumerate(blocks):
        old_end, is_anchor = block.end + block.shift, _size(block, new) >= min(_LEAST_ANCHOR, new.size // 2)
        # The changed words may happen to stand elsewhere in the old text, so look one block further.
        for ahead, later in enumerate(blocks[number + 1 : number + 3], number + 1):
            if (
                later.start - block.end <= _LONGEST_EDIT
                and 0 <= later.start + later.shift - old_end <= _LONGEST_EDIT
            ):
                joined.add(ahead)
                if _size(block, new) + _size(later, new) >= _LEAST_ANCHOR:
                    yield Edit(block.end, later.start, old_end, later.start + later.shift, enclosed=True)
                break
        else:
            tail = Edit(block.end, new.clause_end(block.end), old_end, old.clause_end(old_end))
            yield from _if_short(tail) if is_anchor else ()
        if is_anchor and number not in joined:
            old_start = block.start + block.shift
            head = Edit(new.clause_start(block.start), block.start, old.clause_start(old_start), old_start)
            yield from _if_short(head)


def _size(block: Block, new: Passage) -> int:
    return Span(new, block.start, block.end).size()


def _if_short(edit: Edit) -> Iterator[Edit]:
    if 0 < max(edit.end - edit.start, edit.old_end - edit.old_start) <= _LONGEST_EDIT:
        yield edit
