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
_STRIDE = 256  # bytes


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
    if (place := old.packed.find(new.packed)) % 8 == 0 and new.length:
        return [Block(0, new.length, place // 8)]
    seed = _SEED if new.is_mostly_glyphs else _SEED - 1
    least_jump = _LEAST_JUMP if new.is_mostly_glyphs else _LEAST_JUMP // 2
    grams, old_grams = new.grams(seed), old.grams(seed)
    if not len(grams) or not len(old_grams):
        return []
    shared, index, hashes = members(grams, old_grams).tobytes(), placed(old_grams).data, grams.data
    blocks: list[Block] = []
    start = expected = 0
    while (start := shared.find(1, start)) >= 0:
        best_merit = best_place = best_length = 0
        # Only a few places of an n-gram are tried: those around where the last match ended.
        middle = bisect_left(index, (gram := hashes[start]) | expected)
        for entry in index[max(0, middle - _TRIED_PLACES) : middle + _TRIED_PLACES]:
            if (place := entry ^ gram) <= PLACE_MASK and (length := _common_length(new, start, old, place)):
                near = 0 <= place - expected <= _NEAR
                if (near or length >= least_jump) and (merit := length + _LEAST_JUMP * near) > best_merit:
                    best_merit, best_place, best_length = merit, place, length
        if best_merit:
            _append(blocks, Block(start, start + best_length, best_place - start), new, old)
            expected = best_place + best_length
        start += best_length or 1
    return blocks


def _append(blocks: list[Block], block: Block, new: Passage, old: Passage) -> None:
    """Where the last match only borrowed a phrase from elsewhere, this one takes its own part back."""
    start, end, shift = block
    if len(blocks) > 1 and blocks[-1].end - blocks[-1].start <= _NEAR:
        (before, last), ours, theirs = blocks[-2:], new.spellings.data, old.spellings.data
        while start > max(last.start, before.end + before.shift - shift) and (
            ours[start - 1] == theirs[start - 1 + shift]
        ):
            start -= 1
        if abs(shift - before.shift) < abs(last.shift - before.shift) and start - last.start < _SEED:
            blocks[-1] = Block(start, end, shift)
            return
    blocks.append(block)


def _common_length(new: Passage, start: int, old: Passage, place: int) -> int:
    at, shift, ours, theirs = 8 * start, 8 * (place - start), new.packed, old.packed
    while True:
        own, other = ours[at : at + _STRIDE], theirs[at + shift : at + shift + _STRIDE]
        if own != other or len(own) < _STRIDE:
            # The lowest bit that differs, or else one that marks the end of the shorter.
            bits = int.from_bytes(own, "little") ^ int.from_bytes(other, "little")
            bits |= 1 << 8 * min(len(own), len(other))
            return at // 8 + ((bits & -bits).bit_length() - 1) // 64 - start
        at += _STRIDE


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
