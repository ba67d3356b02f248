// One verdict beside its source, and one story with its copies.

const COPIES = ["repost", "excerpt", "summary"];
const MOST_ADDITIONS = 12;
const SHORTENED = 0.6; // of the source's length
const outcomeOf = (row) => (row.keep ? `kept: ${spaced(row.reason)}?` : spaced(row.reason));

function scoresLine({ scores }, words) {
  const names = limitedScores({ scores }).sort((a, b) => a.endsWith("distance") - b.endsWith("distance"));
  const parts = names.map((name) => `${spaced(name)} ${scores[name]} (limit ${scores[`${name}_limit`]})`);
  if ("overlap" in scores) parts.push(`${Math.round(100 * scores.overlap)}% copied`);
  const moved = Object.entries(words).map(([word, move]) => `${word} ${move}`);
  return [...parts, moved.join(", ")].filter(Boolean).join(" · ");
}

function side(label, url, title, marked) {
  const lang = /\p{sc=Han}/u.test(marked.textContent) ? "zh-Hans" : "";
  return element(
    "div",
    { className: "side" },
    element("p", { className: "quiet" }, element("b", {}, label), " ", urlElement(url)),
    title && element("h3", { dir: "auto", lang }, title.slice(0, 300)),
    element("div", { className: "text", dir: "auto", lang }, marked),
  );
}

function markButtons(row) {
  const marks = ["right", "wrong"];
  const show = () => buttons.forEach((button, at) => button.setAttribute("aria-pressed", markOf(row) === marks[at]));
  const buttons = marks.map((mark) => {
    const onclick = () => {
      toggleMark(row, mark);
      show();
    };
    const label = `${mark === "right" ? "Right" : "Wrong"}: ${wishOf(mark, row.keep)} it`;
    return element("button", { className: mark, onclick }, label);
  });
  show();
  return buttons;
}

// What a long copy adds may lie below the fold, so its longest additions also head the card.
function additionsLine(marked) {
  const added = new Set(Array.from(marked.querySelectorAll("ins"), (each) => each.textContent.slice(0, 80)));
  const longest = [...added].sort((a, b) => b.length - a.length).slice(0, MOST_ADDITIONS);
  const label = longest.length ? "Adds" : "Adds no new word";
  return element("p", { className: "additions quiet" }, label, ...longest.map((text) => element("bdi", {}, text)));
}

async function verdictCard(row) {
  const { text, source, title, words, cut } = await bodyOf(row);
  const [own, earlier] = differences(text, source, cut);
  const verdict = element(
    "div",
    { className: "verdict" },
    element("span", { className: row.keep ? "badge kept" : "badge" }, outcomeOf(row)),
    element("bdi", { className: "scores quiet", dir: "ltr" }, scoresLine(row, words)),
    ...markButtons(row),
  );
  const additions = earlier && additionsLine(own);
  const sides = element(
    "div",
    { className: text.length < SHORTENED * source?.length ? "sides shortened" : "sides" },
    side(row.keep ? "Kept" : "Dropped", row.url, title, own),
    earlier && side("Earlier, kept", row.matchedUrl, null, earlier),
  );
  return element("article", { className: "card", tabIndex: -1 }, verdict, additions, sides);
}

// Stories with the most sites first. The site of the article that was kept counts too.
function storiesOf(rows) {
  const copies = rows.filter((row) => row.story && !row.keep && COPIES.includes(row.reason));
  return [...groupBy(copies, (row) => row.story).values()]
    .map((members) => ({ members, sites: new Set(members.flatMap((row) => [row.matchedSite, row.site]).filter(Boolean)) }))
    .sort((a, b) => b.sites.size - a.sites.size || b.members.length - a.members.length);
}

async function storyCard({ members, sites }) {
  const { source = "" } = await bodyOf(members[0]);
  const kinds = [...groupBy(members, (row) => row.reason)].map(([reason, rows]) =>
    count(rows.length, spaced(reason), reason === "summary" ? "summaries" : undefined),
  );
  const named = [...sites].slice(0, 8).join(", ") + (sites.size > 8 ? ", …" : "");
  const facts = [kinds.join(", "), sites.size && `${count(sites.size, "site")}: ${named}`].filter(Boolean);
  const summary = element(
    "summary",
    {},
    element("b", {}, element("bdi", {}, source.slice(0, 200))),
    element("p", { className: "quiet" }, "Kept: ", urlElement(members[0].matchedUrl)),
    element("p", { className: "quiet" }, facts.join(" · ")),
  );
  const story = element("details", { className: "story" }, summary);
  story.addEventListener("toggle", async () => story.append(...(await paged(members, verdictCard))), { once: true });
  return story;
}
