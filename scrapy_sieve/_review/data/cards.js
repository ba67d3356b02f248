// One verdict beside its source.

const MOST_DIFFERENCES = 6; // of each kind, at the head of a card
const outcomeOf = (row) => (row.keep ? `kept: ${spaced(row.reason)}?` : spaced(row.reason));
const languageOf = (text) => (/\p{sc=Han}/u.test(text) ? "zh-Hans" : "");

function scoresLine({ scores, topics }, words) {
  const names = limitedScores({ scores }).filter((name) => !(topics.length && name === "relevance"));
  const parts = names.map((name) => `${spaced(name).replace(":", " to ")} ${scores[name]} (limit ${scores[`${name}_limit`]})`);
  const moved = Object.entries(words).map(([word, move]) => `${word} ${move}`);
  return dotted(...parts, "overlap" in scores && `${Math.round(100 * scores.overlap)}% copied`, moved.join(", "));
}

function side({ label, url, facts, title, text }) {
  const lang = languageOf(text.textContent);
  return element(
    "div",
    { className: "side" },
    element("p", { className: "quiet" }, element("b", {}, label), " ", found(urlElement(url))),
    facts && element("p", { className: "facts quiet" }, element("bdi", {}, facts)),
    title && found(element("h3", { dir: "auto", lang }, title)),
    found(element("div", { className: "text", dir: "auto", lang }, text)),
  );
}

const publication = (time, credit) => dotted(time && `published ${time}`, credit && `credits ${credit}`);

// Each mark names some characters, counted as code points, and the element that shows them.
function markedUp(text, marks = []) {
  const characters = Array.from(text);
  const tags = characters.map(() => "");
  for (const [start, end, tag] of marks) tags.fill(tag, start, end);
  const marked = document.createDocumentFragment();
  for (let start = 0, end = 0; start < tags.length; start = end) {
    while (tags[end] === tags[start]) end++;
    const piece = characters.slice(start, end).join("");
    marked.append(tags[start] ? element(tags[start], {}, piece) : piece);
  }
  return marked;
}

// A difference may lie below the fold of a long text, so the differences also head the card.
function differencesList({ sentences, changes, words, marks }) {
  const kinds = [
    ["Adds", "added sentence", sentences],
    ["Changes", "changed", changes.map((pair) => pair.map((text) => text || "(nothing)").join(" → "))],
    ["New words", "added", words],
  ];
  const lines = kinds.map(([label, className, texts]) => {
    const chips = (start, end) => texts.slice(start, end).map((text) => element("bdi", { className, lang: languageOf(text) }, text));
    const onclick = ({ target }) => target.replaceWith(...chips(MOST_DIFFERENCES));
    const more = texts.length > MOST_DIFFERENCES && element("button", { className: "all", onclick }, `and ${texts.length - MOST_DIFFERENCES} more`);
    return texts.length && element("p", {}, label, ...chips(0, MOST_DIFFERENCES), more);
  });
  const nothing = marks[0].length ? "Differs only in the marked words" : "Adds nothing to the text";
  return element("div", { className: "additions quiet" }, ...(lines.some(Boolean) ? lines : [nothing]));
}

function markButton(row, mark) {
  const label = `${mark === "right" ? "Right" : "Wrong"}: ${wishOf(mark, row.keep)} it`;
  return element("button", { className: mark, onclick: () => setMark(row, markOf(row) === mark ? null : mark) }, label);
}

function showMark(card) {
  const { row } = card;
  for (const mark of ["right", "wrong"]) card.querySelector(`.${mark}`).setAttribute("aria-pressed", markOf(row) === mark);
  card.querySelector(".undo").hidden = !isToRestore(row);
}

async function verdictCard(row) {
  const body = await bodyOf(row);
  const [ownMarks = [], earlierMarks, titleMarks, earlierTitleMarks] = body.differences?.marks ?? [];
  const verdict = element(
    "div",
    { className: "verdict" },
    element("span", { className: row.keep ? "badge kept" : "badge" }, outcomeOf(row)),
    element("bdi", { className: "scores quiet", dir: "ltr" }, scoresLine(row, body.words)),
    element("span", { className: "buttons" }, markButton(row, "right"), markButton(row, "wrong")),
  );
  const undo = element("p", { className: "undo" }, "To get it back and keep it in later crawls: ", ...restoreAdvice(row));
  const crawled = dotted(body.time && `${row.keep ? "judged" : "dropped"} ${body.time}`, row.spider && `spider ${row.spider}`);
  const own = side({
    label: row.keep ? "Kept" : "Dropped",
    url: row.url,
    facts: dotted(publication(body.published, body.credit), crawled),
    title: body.title && markedUp(body.title, titleMarks),
    text: markedUp(body.text, [...ownMarks, ...body.cuts]),
  });
  const earlier =
    body.source &&
    side({
      label: "Earlier, kept",
      url: row.matchedUrl,
      facts: publication(body.matchedPublished, body.matchedCredit),
      title: body.matchedTitle && markedUp(body.matchedTitle, earlierTitleMarks),
      text: markedUp(body.source, earlierMarks),
    });
  const sides = element("div", { className: "sides" }, own, earlier);
  const card = element("article", { className: "card", tabIndex: -1, row }, verdict, undo, earlier && differencesList(body.differences), sides);
  showMark(card);
  return card;
}
