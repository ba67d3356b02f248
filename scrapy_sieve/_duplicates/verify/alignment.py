"""Lines a new text up with an old one, in any order of paragraphs and in linear time."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ..._text.arrays import members
from .passage import PLACE_MASK, Passage, placed

_SEED = 4  # the glyphs that start a match; one fewer if they are words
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
    seed = _SEED if new.is_mostly_glyphs else _SEED - 1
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
            _append(blocks, best, ours, theirs)
            start, expected = best.end, best.end + best.shift
        else:
            start += 1
    return blocks


def _append(blocks: list[Block], block: Block, ours: memoryview, theirs: memoryview) -> None:
    """Where the last match only borrowed a phrase from elsewhere, this one takes its own part back."""
    start, end, shift = block
    if len(blocks) > 1 and blocks[-1].end - blocks[-1].start <= _NEAR:
        before, last = blocks[-2:]
        while start > max(last.start, before.end + before.shift - shift) and (
            ours[start - 1] == theirs[start - 1 + shift]
        ):
            start -= 1
        if abs(shift - before.shift) < abs(last.shift - before.shift) and start - last.start < _SEED:
            blocks.pop()
        else:
            start = block.start
    blocks.append(Block(start, end, shift))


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
    totals, least_anchor = new.sizes, min(_LEAST_ANCHOR, new.size // 2)
    sizes = [totals[end] - totals[start] for start, end, _ in blocks]
    joined = set()
    for number, (start, end, shift) in enumerate(blocks):
        is_anchor = sizes[number] >= least_anchor
        # The changed words may happen to stand elsewhere in the old text, so look one block further.
        for ahead in range(number + 1, min(number + 3, len(blocks))):
            later, _, later_shift = blocks[ahead]
            if later - end <= _LONGEST_EDIT >= later + later_shift - end - shift >= 0:
                joined.add(ahead)
                if sizes[number] + sizes[ahead] >= _LEAST_ANCHOR:
                    yield from _parts(Edit(end, later, end + shift, later + later_shift, True), new, old)
                break
        else:
            if is_anchor and _is_short(
                tail := (end, new.clause_end(end), end + shift, old.clause_end(end + shift))
            ):
                yield from _parts(Edit(*tail), new, old)
        if is_anchor and number not in joined:
            head = (new.clause_start(start), start, old.clause_start(start + shift), start + shift)
            if _is_short(head):
                yield from _parts(Edit(*head), new, old, at_head=True)


def _parts(edit: Edit, new: Passage, old: Passage, at_head: bool = False) -> Iterator[Edit]:
    """Two changes close together look like one. Split them at the word, or two glyphs, between them."""
    start, end, old_start, old_end, enclosed = edit
    run = 2 if new.is_mostly_glyphs else 1
    if min(end - start, old_end - old_start) >= run:
        ours, theirs = (new.spellings, old.spellings) if run == 1 else (new.pairs, old.pairs)
        among = theirs.data[old_start : old_end - run + 1].tolist()
        for at, unit in enumerate(ours.data[start : end - run + 1].tolist(), start):
            if unit in among:
                old_at = old_start + among.index(unit)
                length = min(end - at, old_end - old_at, _common_length(new, at, old, old_at)) or run
                yield from _parts(Edit(start, at, old_start, old_at, enclosed or not at_head), new, old, True)
                yield from _parts(
                    Edit(at + length, end, old_at + length, old_end, enclosed or at_head), new, old
                )
                return
    if end > start or old_end > old_start:
        yield edit


def _is_short(spans: tuple[int, int, int, int]) -> bool:
    start, end, old_start, old_end = spans
    return 0 < max(end - start, old_end - old_start) <= _LONGEST_EDIT
