// Marks how a text differs from its source, in linear time and whatever the order of paragraphs.
// A token's tag names the element that shows it, and is "" where both texts have it in the same place.

const GLYPHS = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
// A dash after a letter or a digit joins words or spans a range; elsewhere it is a minus.
const SIGN = "(?:(?<![\\p{sc=Latin}\\p{N}%％-])[-+−–－＋±])?";
const FIGURE = `${SIGN}(?:\\p{Sc}${SIGN})?\\p{Nd}+(?:[.,．]\\p{Nd}+)*[%％‰]?`;
const WORD = `(?:(?![${GLYPHS}])[\\p{L}\\p{M}])+`;
const TOKEN = new RegExp(`[${GLYPHS}]|${FIGURE}|${WORD}|[\\p{S}\\p{N}%％‰]`, "gu");
const GLYPH = new RegExp(`[${GLYPHS}]`, "u");
const PHRASE = 3; // tokens in a row that count as copied
const ANCHOR = 6; // tokens in a row that tie a place in one text to a place in the other
const PASSAGE = 24; // tokens in a row that may move without changing the sense
const SMALL_EDIT = 8; // tokens
const MOST_RIVALS = 16; // places at which a repeated phrase is followed up
const LARGEST_TABLE = 250_000; // cells
const SHORTENED = 0.6; // of the source's length
let simplified = new Map();

const keyOf = (token) =>
  simplified.get(token) ?? token.normalize("NFKC").toLowerCase().replace(/,(?=\d{3}(?!\d))/g, "").replace(/[−–]/, "-");

// Tokens that cleaning cut are struck out, and take no part in the comparison.
function tokenize(text, cuts = []) {
  const isCut = new Uint8Array(text.length);
  for (const cut of cuts.slice(0, 50)) {
    const first = text.indexOf(cut);
    const start = first < text.length / 4 && first < 100 ? first : text.lastIndexOf(cut);
    if (start >= 0) isCut.fill(1, start, start + cut.length);
  }
  const all = Array.from(text.matchAll(TOKEN), ({ 0: token, index }) => ({
    key: keyOf(token),
    start: index,
    end: index + token.length,
    tag: isCut[index] ? "s" : "",
  }));
  const tokens = all.filter(({ tag }) => !tag);
  const keys = tokens.map(({ key }) => key);
  const runs = (length) => keys.map((_, at) => keys.slice(at, at + length).join(" "));
  return { text, all, tokens, keys, pairs: runs(2), phrases: runs(PHRASE) };
}

// Where wording cannot be lined up: "" in a copied phrase, "i" for a word that the other has, else `absent`.
function tagByWords(own, other, absent, byPairs = false) {
  const [words, pairs, phrases] = [other.keys, other.pairs, other.phrases].map((keys) => new Set(keys));
  own.tokens.forEach((token, at) => {
    // Any two texts share single glyphs, so it takes a pair to make a word.
    const isInPair = pairs.has(own.pairs[at]) || pairs.has(own.pairs[at - 1]);
    token.tag = isInPair || (!byPairs && !GLYPH.test(token.key) && words.has(token.key)) ? "i" : absent;
  });
  own.phrases.forEach((phrase, at) => {
    if (phrases.has(phrase)) for (const token of own.tokens.slice(at, at + PHRASE)) token.tag = "";
  });
}

function sharedRuns(own, other) {
  const places = groupBy(other.phrases.keys(), (at) => other.phrases[at]);
  const runs = [];
  let open = [];
  own.keys.forEach((key, at) => {
    open = open.filter((run) => other.keys[run.from + run.length] === key && ++run.length);
    for (const from of places.get(own.phrases[at])?.slice(0, MOST_RIVALS) ?? []) {
      if (open.length === 2 * MOST_RIVALS || open.some((run) => run.from + run.length - 1 === from)) continue;
      const run = { at, from, length: 1 };
      open.push(run);
      runs.push(run);
    }
  });
  return runs.filter(({ length }) => length >= ANCHOR);
}

// Shared runs that use no token twice, the longest chosen first, in the order of the new text.
function anchorsOf(own, other) {
  const [ownTaken, otherTaken] = [own, other].map(({ keys }) => new Uint8Array(keys.length));
  const anchors = [];
  for (const { at, from, length } of sharedRuns(own, other).sort((a, b) => b.length - a.length)) {
    for (let start = 0, end = 0; start < length; start = ++end) {
      while (end < length && !ownTaken[at + end] && !otherTaken[from + end]) end++;
      if (end - start < ANCHOR) continue;
      ownTaken.fill(1, at + start, at + end);
      otherTaken.fill(1, from + start, from + end);
      anchors.push({ at: at + start, from: from + start, length: end - start });
    }
  }
  return anchors.sort((a, b) => a.at - b.at);
}

// The anchors that keep their order and hold the most tokens: a longest increasing subsequence.
function unmoved(anchors) {
  const tails = [];
  for (const anchor of anchors) {
    for (let from = anchor.from; from < anchor.from + anchor.length; from++) {
      let [low, high] = [0, tails.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (tails[middle].from < from) low = middle + 1;
        else high = middle;
      }
      tails[low] = { anchor, from, before: tails[low - 1] };
    }
  }
  const found = new Set();
  for (let link = tails.at(-1); link; link = link.before) found.add(link.anchor);
  return found;
}

// The stretches of tokens between neighbouring anchors that are neighbours in the source too.
function gapsBetween(anchors, own, other) {
  const ends = [{ at: 0, from: 0, length: 0 }, ...anchors, { at: own.keys.length, from: other.keys.length }];
  const rank = new Map([...ends].sort((a, b) => a.from - b.from).map((anchor, place) => [anchor, place]));
  return ends.slice(1).flatMap((after, place) => {
    const before = ends[place];
    if (rank.get(after) !== rank.get(before) + 1) return [];
    return [[own.tokens.slice(before.at + before.length, after.at), other.tokens.slice(before.from + before.length, after.from)]];
  });
}

// The fewest edits that turn one stretch into the other, as pairs of added and removed tokens.
function editsOf(own, other) {
  const width = other.length + 1;
  const costs = new Uint32Array((own.length + 1) * width);
  for (let a = own.length; a >= 0; a--) {
    for (let b = other.length; b >= 0; b--) {
      const cell = a * width + b;
      if (a === own.length || b === other.length) costs[cell] = own.length - a + other.length - b;
      else if (own[a].key === other[b].key) costs[cell] = costs[cell + width + 1];
      else costs[cell] = 1 + Math.min(costs[cell + width], costs[cell + 1], costs[cell + width + 1]);
    }
  }
  const edits = [{ added: [], removed: [] }];
  for (let a = 0, b = 0; a < own.length || b < other.length; ) {
    const cell = a * width + b;
    const isSame = own[a]?.key === other[b]?.key;
    const adds = a < own.length && costs[cell + width] < costs[cell];
    const removes = b < other.length && costs[cell + 1] < costs[cell];
    if (isSame) {
      edits.push({ added: [], removed: [] });
      a++;
      b++;
    } else {
      if (adds || !removes) edits.at(-1).added.push(own[a++]);
      if (!adds) edits.at(-1).removed.push(other[b++]);
    }
  }
  const likeness = 1 - costs[0] / Math.max(own.length, other.length);
  return { likeness, edits: edits.filter(({ added, removed }) => added.length || removed.length) };
}

// Whether an anchor goes on from the one before it in the source too, but for a small edit.
function goesOn(before, after) {
  const skipped = before && after && after.from - before.from - before.length;
  return skipped >= 0 && skipped <= SMALL_EDIT;
}

// Tags both texts, and gives the edits: a word put in or taken out counts even if it stands elsewhere too.
function align(own, other, isShortened) {
  tagByWords(own, other, "ins");
  tagByWords(other, own, isShortened ? "span" : "del", isShortened);
  const anchors = anchorsOf(own, other);
  const inOrder = unmoved(anchors);
  const isInPlace = (anchor) => inOrder.has(anchor) || anchor.length >= PASSAGE;
  for (const anchor of anchors) {
    const tag = isInPlace(anchor) || isShortened ? "" : "i";
    for (let step = 0; step < anchor.length; step++) {
      for (const token of [own.tokens[anchor.at + step], other.tokens[anchor.from + step]]) Object.assign(token, { tag, isAnchored: true });
    }
  }
  const firm = anchors.filter((anchor, n) => isInPlace(anchor) || goesOn(anchors[n - 1], anchor) || goesOn(anchor, anchors[n + 1]));
  return gapsBetween(firm, own, other).flatMap(([ours, theirs]) => {
    if (ours.length * theirs.length > LARGEST_TABLE) return [];
    const { likeness, edits } = editsOf(ours, theirs);
    const isSmall = Math.max(ours.length, theirs.length) <= SMALL_EDIT;
    const isWhole = !isShortened && !(ours.length && theirs.length) && ![...ours, ...theirs].some((token) => token.isAnchored);
    if (!(isSmall || isWhole || likeness >= 0.5)) return [];
    for (const token of [...ours, ...theirs]) token.tag = "";
    for (const { added, removed } of edits) {
      for (const token of added) token.tag = "ins";
      for (const token of removed) token.tag = isShortened && removed.length > SMALL_EDIT ? "span" : "del";
    }
    return edits;
  });
}

// Runs of tokens with one tag.
function* stretches(tokens) {
  for (let first = 0, last = 0; first < tokens.length; first = ++last) {
    while (tokens[last + 1]?.tag === tokens[first].tag) last++;
    yield tokens.slice(first, last + 1);
  }
}

const spelling = ({ text }, tokens) => (tokens.length ? text.slice(tokens[0].start, tokens.at(-1).end) : "");

function markedUp(read, renamed = {}) {
  const marked = document.createDocumentFragment();
  let written = 0;
  for (const tokens of stretches(read.all)) {
    const tag = renamed[tokens[0].tag] ?? tokens[0].tag;
    if (!tag) continue;
    marked.append(read.text.slice(written, tokens[0].start), element(tag, {}, spelling(read, tokens)));
    written = tokens.at(-1).end;
  }
  marked.append(read.text.slice(written));
  return marked;
}

// Both texts marked up, and the differences as strings, the weightiest first.
// A text with no source has only its cuts marked.
function differences(text, source, cuts) {
  const own = tokenize(text, cuts);
  if (!source) return { own: markedUp(own) };
  const other = tokenize(source);
  const isShortened = own.keys.length < SHORTENED * other.keys.length && other.keys.length > PASSAGE;
  const edits = align(own, other, isShortened);
  const swaps = edits.filter(({ added, removed }) => added.length && removed[0]?.tag === "del");
  const swapped = new Set(swaps.flatMap(({ added, removed }) => [...added, ...removed]));
  // A word slipped into copied text, such as a negation, says more than a long footer does.
  const slipped = new Set(edits.flatMap(({ added, removed }) => [added, removed]).filter(({ length }) => length <= PHRASE).flat());
  const tagged = (read, tag) =>
    [...stretches(read.all)]
      .filter(([first]) => first.tag === tag && !swapped.has(first))
      .sort((a, b) => slipped.has(b[0]) - slipped.has(a[0]) || b.length - a.length)
      .map((tokens) => spelling(read, tokens));
  return {
    own: markedUp(own),
    // A short text leaves out most of its source, so there the colour goes to what it took.
    earlier: markedUp(other, isShortened ? { "": "u", i: "u" } : {}),
    changed: swaps.map(({ added, removed }) => [spelling(other, removed), spelling(own, added)]),
    added: tagged(own, "ins"),
    removed: tagged(other, "del"),
    isReworded: own.tokens.some(({ tag }) => tag === "i"),
  };
}
