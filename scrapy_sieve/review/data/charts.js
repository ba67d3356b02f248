// Counts and histograms. Clicking a bar calls `filter(kind, label, test)`.

const MOST_BARS = 200;
const MOST_LIMITS = 4;
const BINS = 20;
const SCORES = new Map([
  ["repost", { title: "Repost score", top: 1 }],
  ["summary", { title: "Summary score", top: 1 }],
  ["relevance", { title: "Relevance", top: 1 }],
  ["length", { title: "Length" }],
  ["stage1_distance", { title: "Stage 1 distance" }],
  ["stage2_distance", { title: "Stage 2 distance" }],
]);

const panel = (title, ...parts) => element("div", { className: "panel" }, element("h2", {}, title), ...parts);
const largestFirst = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length);
const rounded = (number) => String(Number(number.toPrecision(3)));
const limitedScores = ({ scores }) => Object.keys(scores).filter((name) => `${name}_limit` in scores);

function countsPanel(title, rows, labelOf, filter) {
  const groups = largestFirst(groupBy(rows, labelOf));
  const bars = groups.slice(0, MOST_BARS).map(([label, members]) => {
    const onclick = () => filter(title, label, (row) => labelOf(row) === label);
    const size = element("span", {}, members.length.toLocaleString("en"));
    return sized(element("button", { onclick }, element("bdi", {}, label), size), members.length / groups[0][1].length);
  });
  const rest = groups.length > MOST_BARS && element("p", { className: "quiet" }, `and ${groups.length - MOST_BARS} more`);
  return panel(title, element("div", { className: "bars" }, ...bars, rest));
}

function histogramPanel(name, rows, filter) {
  const limitName = `${name}_limit`;
  const largest = rows.reduce((most, { scores }) => Math.max(most, scores[name], scores[limitName]), 0);
  const roundTop = largest > 1 ? BINS * Math.ceil((largest + 1) / BINS) : 1.1 * largest || 1;
  const { title = spaced(name), top = roundTop } = SCORES.get(name) ?? {};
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

function overview(rows, filter) {
  const names = new Set([...SCORES.keys(), ...rows.flatMap(limitedScores)]);
  const scored = [...names].map((name) => [name, rows.filter(({ scores }) => name in scores && `${name}_limit` in scores)]);
  return [
    countsPanel("By reason", rows, outcomeOf, filter),
    countsPanel("By site", rows, (row) => row.site || "no site", filter),
    ...scored.filter(([, held]) => held.length).map(([name, held]) => histogramPanel(name, held, filter)),
  ];
}
