// Marks what one text has and another lacks, in linear time and whatever the order of paragraphs.

const GLYPHS = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const TOKEN = new RegExp(`[${GLYPHS}]|\\p{N}+(?:[.,]\\p{N}+)*|(?:(?![${GLYPHS}])[\\p{L}\\p{M}])+`, "gu");
const GLYPH = new RegExp(`[${GLYPHS}]`, "u");
const RUN = 3; // tokens in a row that count as copied
let simplified = new Map();

function tokenize(text) {
  const tokens = Array.from(text.matchAll(TOKEN), ({ 0: token, index }) => ({
    key: simplified.get(token) ?? token.normalize("NFKC").toLowerCase().replaceAll(",", ""),
    start: index,
    end: index + token.length,
  }));
  const runs = (length) => tokens.map((_, at) => tokens.slice(at, at + length).map(({ key }) => key).join(" "));
  return { text, tokens, runs: [runs(1), runs(2), runs(RUN)] };
}

// For each token: "" if it is copied, "i" if the other text has the word elsewhere, else `absent`.
function compare(own, other, absent) {
  const [words, pairs, runs] = other.runs.map((keys) => new Set(keys));
  const tags = own.tokens.map(({ key }, at) => {
    // Any two texts share single glyphs, so it takes a pair to make a word.
    const known = GLYPH.test(key) ? pairs.has(own.runs[1][at]) || pairs.has(own.runs[1][at - 1]) : words.has(key);
    return known ? "i" : absent;
  });
  own.runs[2].forEach((run, at) => runs.has(run) && tags.fill("", at, at + RUN));
  return tags;
}

function strikeCuts({ text, tokens }, tags, cuts) {
  const isCut = new Uint8Array(text.length);
  for (const cut of cuts.slice(0, 50)) {
    const first = text.indexOf(cut);
    const start = first < text.length / 4 && first < 100 ? first : text.lastIndexOf(cut);
    if (start >= 0) isCut.fill(1, start, start + cut.length);
  }
  return tags.map((tag, at) => (isCut[tokens[at].start] ? "s" : tag));
}

function markedUp({ text, tokens }, tags) {
  const marked = document.createDocumentFragment();
  let written = 0;
  for (let first = 0, last = 0; first < tokens.length; first = ++last) {
    while (tags[last + 1] === tags[first]) last++;
    if (!tags[first]) continue;
    const [start, end] = [tokens[first].start, tokens[last].end];
    marked.append(text.slice(written, start), element(tags[first], {}, text.slice(start, end)));
    written = end;
  }
  marked.append(text.slice(written));
  return marked;
}

// The new text and its source, marked up. A text with no source has only its cuts marked.
function differences(text, source, cuts) {
  const own = tokenize(text);
  if (source === undefined) return [markedUp(own, strikeCuts(own, own.tokens.map(() => ""), cuts))];
  const other = tokenize(source);
  return [markedUp(own, strikeCuts(own, compare(own, other, "ins"), cuts)), markedUp(other, compare(other, own, "del"))];
}
