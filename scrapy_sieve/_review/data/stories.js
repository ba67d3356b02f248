// Stories: how many outlets carried each, who ran it first, and what followed.

const PLURALS = { summary: "summaries" };
const followUps = ({ pages }) => pages.filter(({ role }) => role === "follow-up").length;
const wordsOfStory = ({ headline, pages }) => [headline, ...pages.flatMap(({ url, title, credit, added }) => [url, title, credit, ...added])];

function pageLine({ published, site, role, keep, title, url, credit, added }) {
  return element(
    "li",
    {},
    element("span", { className: "quiet" }, published ?? "no date"),
    element("span", {}, element("span", { className: keep ? "badge kept" : "badge", title: keep ? "Kept" : "Dropped" }, role)),
    element(
      "div",
      {},
      element("b", {}, element("bdi", {}, site)),
      " ",
      title && found(element("bdi", { lang: languageOf(title) }, title)),
      element("p", { className: "quiet" }, found(urlElement(url)), credit && found(element("bdi", {}, ` · credits ${credit}`))),
      ...added.map((sentence) => found(element("p", { dir: "auto", lang: languageOf(sentence) }, element("ins", {}, sentence)))),
    ),
  );
}

async function storyCard({ headline, coverage, pages }) {
  const kinds = [...groupBy(pages, ({ role }) => role)].map(([role, each]) => count(each.length, role, PLURALS[role]));
  const summary = element(
    "summary",
    {},
    found(element("b", {}, element("bdi", { lang: languageOf(headline) }, headline || "(no headline)"))),
    element("p", { className: "coverage" }, element("bdi", {}, coverage)),
    element("p", { className: "quiet" }, kinds.join(", ")),
  );
  const story = element("details", { className: "story" }, summary);
  const fill = async () => {
    const ids = new Set(pages.map((page) => page.story));
    const drops = state.rows.filter((row) => !row.keep && ids.has(row.story));
    const lines = element("ol", { className: "timeline" });
    for (const page of pages) lines.append(pageLine(page));
    story.append(lines, ...(await paged(drops, verdictCard)));
    revealHits(story);
  };
  story.addEventListener("toggle", fill, { once: true });
  // What the search found may lie inside.
  story.open = state.patterns.length > 0 && !holdsAll([headline], state.patterns);
  return story;
}
