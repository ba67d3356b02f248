"""Splits analysed texts into sentences."""

import numpy as np

from ..._text.analysis import Words
from ..._text.arrays import Flags, Positions
from ..._text.folding import LETTER, STOP

_LONGEST_ABBREVIATION = 3  # letters, as in "Sen."


def sentence_bounds(words: Words) -> tuple[Positions, Flags]:
    """Return the words at which sentences start, then the end; and whether each ends in a full stop."""
    folded, count = words.folded, len(words.starts)
    marks = (folded.kinds == STOP).nonzero()[0]
    after = words.starts.searchsorted(marks)
    texts = folded.bounds[1:].searchsorted(marks, "right")
    inside = (after > words.bounds[texts]).nonzero()[0]
    marks, after, is_last = marks[inside], after[inside], (after == words.bounds[texts + 1])[inside]

    before, following, codes = (
        words.starts[after - 1],
        words.starts.take(after, mode="clip"),
        folded.codes[marks],
    )
    runs_on = (folded.codes[following] - ord("a") < 26) & ~folded.capitals[following]
    runs_on &= folded.kinds[before] == LETTER
    is_short = (marks - before <= _LONGEST_ABBREVIATION) & folded.capitals[before] & (codes == ord("."))
    is_short &= (marks - before == 1) | ~folded.capitals[marks - 1]
    ends = is_last | ~(runs_on | is_short)

    opens, stopped = np.zeros((2, count + 1), bool)
    opens[words.bounds] = opens[after[ends]] = True
    stopped[after[ends & ((codes == ord(".")) | (codes == ord("。")))]] = True
    bounds = opens.nonzero()[0]
    return bounds, stopped[bounds[1:]]
