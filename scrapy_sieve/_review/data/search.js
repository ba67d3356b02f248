// Finding words in either Chinese script, and showing where they stand.

const MOST_HITS = 300; // marked in one text
const FULL_WIDTH = 0xfee0; // what lies between a printable ASCII character and its wide form
let simplified = new Map();
let traditional = new Map();

// One pattern a word. It matches the text as it is written, so a hit's place needs no mapping back.
function patternsOf(query) {
  const anyForm = (character) => {
    const plain = simplified.get(character) ?? character;
    const wide = /[!-~]/.test(plain) ? [String.fromCodePoint(plain.codePointAt(0) + FULL_WIDTH)] : [];
    const forms = [character, plain, ...wide, ...(traditional.get(plain) ?? [])];
    return `[${forms.map((form) => `\\u{${form.codePointAt(0).toString(16)}}`).join("")}]`;
  };
  const narrowed = query.replace(/[！-～]/g, (character) => character.normalize("NFKC"));
  return narrowed.split(/\s+/).filter(Boolean).map((word) => new RegExp(Array.from(word, anyForm).join(""), "giu"));
}

const holdsAll = (fields, patterns) => patterns.every((word) => fields.some((field) => field?.search(word) >= 0));

// The rows that hold every word, or null once `goOn`, told the share searched, says no.
async function search(rows, patterns, goOn) {
  const rowsFound = [];
  let chunk;
  for (const [number, row] of rows.entries()) {
    if (row.chunk !== rows[number - 1]?.chunk) {
      chunk = await chunkOf(row);
      if (!goOn(number / rows.length)) return null;
    }
    const { title, matchedTitle, text, source } = bodyIn(chunk, row);
    if (holdsAll([row.url, row.matchedUrl, title, matchedTitle, text, source], patterns)) rowsFound.push(row);
  }
  return rowsFound;
}

// Marks the search's hits. One may run through several marked differences, so each text node gets its part.
function found(parent) {
  const { patterns } = state;
  if (!patterns.length) return parent;
  const text = parent.textContent;
  const isHit = new Uint8Array(text.length);
  for (const word of patterns) {
    for (const { 0: hit, index } of [...text.matchAll(word)].slice(0, MOST_HITS)) isHit.fill(1, index, index + hit.length);
  }
  const walker = document.createTreeWalker(parent, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  let offset = 0;
  for (const node of nodes) {
    const hits = isHit.subarray(offset, (offset += node.length));
    const parts = [];
    for (let start = 0, end = 0; start < hits.length; start = end) {
      while (hits[end] === hits[start]) end++;
      parts.push(hits[start] ? element("mark", {}, node.data.slice(start, end)) : node.data.slice(start, end));
    }
    node.replaceWith(...parts);
  }
  return parent;
}

// A long text scrolls in its own box, where its first hit may be out of sight.
function revealHits(parent) {
  for (const box of parent.querySelectorAll(".text")) {
    const hit = box.querySelector("mark");
    if (hit && hit.offsetTop + hit.offsetHeight > box.clientHeight) box.scrollTop = hit.offsetTop - box.clientHeight / 3;
  }
}
