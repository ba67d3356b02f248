// Counts and histograms. Clicking a bar calls `filter(kind, label, test)`.

const FIRST_BARS = 6;
const BY_SITE = "By site";
const BY_TOPIC = "By topic";
const MOST_LIMITS = 4;
const BINS = 20;
const SCORES = new Map([
  ["repost", { title: "Repost score", top: 1 }],
  ["summary", { title: "Summary score", top: 1 }],
  ["relevance", { title: "Relevance", top: 1 }],
  ["length", { title: "Length" }],
]);
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

const largestFirst = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length);
const rounded = (number) => String(Number(number.toPrecision(3)));
// The simhash distances have limits too, but seldom decide anything.
const limitedScores = ({ scores }) => Object.keys(scores).filter((name) => `${name}_limit` in scores && !name.endsWith("distance"));

// A panel is one stop for the Tab key, and the arrow keys move among its bars.
function panel(title, ...parts) {
  const made = element("div", { className: "panel" }, element("h2", {}, title), ...parts);
  const bars = () => [...made.querySelectorAll("button:enabled")];
  bars().forEach((bar, place) => (bar.tabIndex = place ? -1 : 0));
  made.onkeydown = (event) => {
    const next = bars()[bars().indexOf(event.target) + ARROWS[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
  return made;
}

function countsPanel(title, rows, labelsOf, filter) {
  const groups = largestFirst(groupBy(rows, labelsOf));
  const bar = ([label, members]) => {
    const onclick = () => filter(title, label, (row) => [labelsOf(row)].flat().includes(label));
    const size = element("span", {}, members.length.toLocaleString("en"));
    const made = element("button", { onclick, tabIndex: -1 }, element("bdi", {}, label), size);
    return sized(made, members.length / groups[0][1].length);
  };
  // A button in place of a single bar would save no room.
  const shown = groups.length > FIRST_BARS + 1 ? FIRST_BARS : groups.length;
  const bars = element("div", { className: "bars" }, ...groups.slice(0, shown).map(bar));
  const all = element("button", { className: "all" }, `Show all ${groups.length.toLocaleString("en")}`);
  all.onclick = () => {
    for (const group of groups.slice(shown)) bars.append(bar(group));
    bars.parentElement.classList.add("wide");
    bars.children[shown].focus();
    all.remove();
  };
  return panel(title, bars, shown < groups.length && all);
}

function histogramPanel(name, rows, filter) {
  const limitName = `${name}_limit`;
  const largest = rows.reduce((most, { scores }) => Math.max(most, scores[name], scores[limitName]), 0);
  const roundTop = largest > 1 ? BINS * Math.ceil((largest + 1) / BINS) : 1.1 * largest || 1;
  const [kind, topic] = name.split(/:(.*)/s);
  const { title: subject = spaced(kind), top = roundTop } = SCORES.get(kind) ?? {};
  const title = topic ? `${subject} to ${topic}` : subject;
  const binOf = ({ scores }) => Math.min(BINS - 1, Math.floor((BINS * scores[name]) / top + 1e-9));
  const bins = groupBy(rows, binOf);
  const tallest = largestFirst(bins)[0][1].length;
  const bars = Array.from({ length: BINS }, (_, bin) => {
    const size = bins.get(bin)?.length ?? 0;
    const label = `${title} ${rounded((bin * top) / BINS)} to ${rounded(((bin + 1) * top) / BINS)}`;
    const onclick = () => filter("score", label, (row) => limitName in row.scores && binOf(row) === bin);
    const bar = element("button", { title: `${label}: ${size}`, disabled: !size, onclick });
    // Sure copies outnumber the close calls so far that a linear scale would hide those.
    return sized(bar, Math.log1p(size) / Math.log1p(tallest));
  });
  const limits = largestFirst(groupBy(rows, ({ scores }) => scores[limitName]))
    .slice(0, MOST_LIMITS)
    .map(([limit]) => {
      const className = limit > 0.6 * top ? "limit high" : "limit";
      return sized(element("div", { className }, element("span", {}, `limit ${limit}`)), limit / top);
    });
  const axis = ["0", "log counts", rounded(top)].map((text) => element("span", {}, text));
  return panel(
    title,
    element("div", { className: "histogram" }, ...bars, ...limits),
    element("div", { className: "axis quiet" }, ...axis),
  );
}

const sitesOf = (each) => each.sites ?? [each.site || "no site"];
const topicsOf = (each) => each.topics;

// The filters by site and by topic suit verdicts and stories alike.
function countsPanels(items, areStories, filter) {
  const spiders = new Set(items.map((each) => each.spider));
  return [
    !areStories && items.length && countsPanel("By reason", items, outcomeOf, filter),
    items.some((each) => sitesOf(each).length) && countsPanel(BY_SITE, items, sitesOf, filter),
    items.some((each) => each.topics.length) && countsPanel(BY_TOPIC, items, topicsOf, filter),
    spiders.size > 1 && countsPanel("By spider", items, (row) => row.spider ?? "no spider", filter),
  ].filter(Boolean);
}

// Relevance is that to the chosen topic or, with none chosen, to each article's nearest one.
function histogramPanels(rows, topic, filter) {
  const names = [...new Set([...SCORES.keys(), ...rows.flatMap(limitedScores)])].filter((name) => !name.startsWith("relevance:"));
  return names.flatMap((kind) => {
    const name = kind === "relevance" && topic ? `relevance:${topic}` : kind;
    const scored = rows.filter(({ scores }) => name in scores && `${name}_limit` in scores);
    return scored.length ? [histogramPanel(name, scored, filter)] : [];
  });
}
