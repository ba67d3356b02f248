// One verdict beside its source.

const MOST_DIFFERENCES = 6; // of each kind, at the head of a card
const LONGEST_DIFFERENCE = 60; // characters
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

// A difference may lie below the fold of a long text, so the differences also head the card.
function differencesLine({ changed, added, removed, isReworded }) {
  const short = (text) => (text.length > LONGEST_DIFFERENCE ? `${text.slice(0, LONGEST_DIFFERENCE)}…` : text);
  const hasFigure = (text) => /[\p{N}\p{S}]/u.test(text.replace("→", ""));
  const kinds = [
    ["Changes", "changed", changed.map((pair) => pair.map(short).join(" → "))],
    ["Adds", "added", added.map(short)],
    ["Leaves out", "removed", removed.map(short)],
  ];
  const parts = kinds.flatMap(([label, className, texts]) => {
    const distinct = [...new Set(texts)].sort((a, b) => hasFigure(b) - hasFigure(a));
    const chips = (start, end) => distinct.slice(start, end).map((text) => element("bdi", { className }, text));
    const rest = distinct.length - MOST_DIFFERENCES;
    const onclick = ({ target }) => target.replaceWith(...chips(MOST_DIFFERENCES));
    const more = rest > 0 && element("button", { className: "all", onclick }, `and ${rest} more`);
    return distinct.length ? [element("span", {}, label, ...chips(0, MOST_DIFFERENCES), more)] : [];
  });
  const nothing = isReworded ? "The same words in another order" : "Adds nothing to the text";
  return element("p", { className: "additions quiet" }, ...(parts.length ? parts : [nothing]));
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
  const texts = differences(body.text, body.source, body.cut);
  const titles = body.title && body.matchedTitle ? differences(body.title, body.matchedTitle) : {};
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
    title: titles.own ?? body.title,
    text: texts.own,
  });
  const earlier =
    texts.earlier &&
    side({
      label: "Earlier, kept",
      url: row.matchedUrl,
      facts: publication(body.matchedPublished, body.matchedCredit),
      title: titles.earlier ?? body.matchedTitle,
      text: texts.earlier,
    });
  const sides = element("div", { className: "sides" }, own, earlier);
  const card = element("article", { className: "card", tabIndex: -1, row }, verdict, undo, earlier && differencesLine(texts), sides);
  showMark(card);
  return card;
}
