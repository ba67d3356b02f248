// Stories: who ran each one first, who copied it, and what followed.

const MOST_SITES = 8;
const PLURALS = { summary: "summaries" };
let timelines;

// The stories of these rows, those that the most sites ran first.
async function storiesOf(rows) {
  timelines ??= (await unpack("stories")).timelines;
  return [...groupBy(rows.filter((row) => row.story !== null), (row) => row.story)]
    .map(([number, drops]) => {
      const members = timelines[number];
      return { drops, members, sites: new Set(members.map(({ site }) => site).filter(Boolean)) };
    })
    .sort((a, b) => b.sites.size - a.sites.size || b.members.length - a.members.length);
}

function memberLine({ published, site, role, title, url, credit, added }) {
  const found = (made) => highlighted(made, state.patterns);
  return element(
    "li",
    {},
    element("span", { className: "quiet" }, published ?? "no date"),
    element("span", {}, element("span", { className: role === "follow-up" || role === "article" ? "badge kept" : "badge" }, role)),
    element(
      "div",
      {},
      element("b", {}, element("bdi", {}, site)),
      " ",
      title && found(element("bdi", { lang: languageOf(title) }, title)),
      element("p", { className: "quiet" }, found(urlElement(url)), credit && element("bdi", {}, ` · credits ${credit}`)),
      ...added.map((sentence) => element("p", { dir: "auto", lang: languageOf(sentence) }, element("ins", {}, sentence))),
    ),
  );
}

async function storyCard({ drops, members, sites }) {
  const { source = "" } = await bodyOf(drops[0]);
  const kept = members.find(({ role }) => role === "article") ?? members[0];
  const kinds = [...groupBy(members.filter((member) => member !== kept), ({ role }) => role)].map(([role, each]) =>
    count(each.length, role, PLURALS[role]),
  );
  const named = [...sites].slice(0, MOST_SITES).join(", ") + (sites.size > MOST_SITES ? ", …" : "");
  const [first] = members;
  const undated = members.filter(({ published }) => !published).length;
  const earliest = dotted(`Earliest: ${first.site || "no site"}, ${first.published}`, undated && `${undated} with no date`);
  const summary = element(
    "summary",
    {},
    highlighted(element("b", {}, element("bdi", {}, kept.title || source.slice(0, 200))), state.patterns),
    first.published && element("p", { className: "earliest" }, earliest),
    element("p", { className: "quiet" }, "Kept: ", urlElement(kept.url)),
    element("p", { className: "quiet" }, dotted(kinds.join(", "), sites.size && `${count(sites.size, "site")}: ${named}`)),
  );
  const story = element("details", { className: "story" }, summary);
  const fill = async () => {
    story.append(element("ol", { className: "timeline" }, ...(await paged(members, memberLine))), ...(await paged(drops, verdictCard)));
    revealHits(story);
  };
  story.addEventListener("toggle", fill, { once: true });
  return story;
}
