// The page's state, and the controls that change it.

const ORDERS = {
  closest: (a, b) => a.margin - b.margin || a.turn - b.turn,
  spread: (a, b) => a.turn - b.turn,
  surest: (a, b) => b.margin - a.margin || a.turn - b.turn,
};
const TYPING_PAUSE = 200; // milliseconds
const state = { rows: [], filters: new Map(), tab: "verdicts", drawing: 0 };

function setFilter(kind, label, test) {
  if (test) state.filters.set(kind, { label, test });
  else state.filters.delete(kind);
  const chips = [...state.filters].map(([each, { label }]) =>
    element("button", { title: "Remove this filter", onclick: () => setFilter(each) }, `${label} ×`),
  );
  byId("filters").replaceChildren(...chips);
  draw();
}

async function draw() {
  const drawing = ++state.drawing;
  const isLatest = () => drawing === state.drawing;
  const [list, status, marking, query] = [byId("list"), byId("status"), byId("marking").value, byId("search").value.trim()];
  list.setAttribute("aria-busy", true);
  for (const tab of ["verdicts", "stories"]) byId(`${tab}-tab`).setAttribute("aria-pressed", tab === state.tab);

  const tests = [...state.filters.values()].map(({ test }) => test);
  let rows = state.rows.filter((row) => tests.every((test) => test(row)) && ["any", markOf(row)].includes(marking));
  if (query) {
    rows = await search(rows, query, (share) => isLatest() && (status.textContent = `Searching, ${Math.round(100 * share)}%`));
    if (!rows) return;
  }
  rows.sort(ORDERS[byId("order").value]);
  const stories = state.tab === "stories" && storiesOf(rows);
  const cards = await (stories ? paged(stories, storyCard) : paged(rows, verdictCard));
  if (!isLatest()) return;
  status.textContent = stories ? count(stories.length, "story", "stories") : count(rows.length, "verdict");
  list.replaceChildren(...(cards.length ? cards : [state.rows.length ? "Nothing matches." : "Nothing was dropped."]));
  list.setAttribute("aria-busy", false);
}

function onKey({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || target.matches("input, select")) return;
  const cards = [...document.querySelectorAll("#list > .card, details[open] > .card")];
  const card = target.closest(".card");
  const mark = { r: ".right", w: ".wrong" }[key];
  if (mark) card?.querySelector(mark).click();
  const step = { j: 1, k: -1, r: 1, w: 1 }[key];
  const next = step && cards[card ? cards.indexOf(card) + step : 0];
  if (!next) return;
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
  if (next.nextElementSibling?.matches(".more")) next.nextElementSibling.click();
}

function listen() {
  let typing;
  byId("search").oninput = () => {
    byId("list").setAttribute("aria-busy", true);
    clearTimeout(typing);
    typing = setTimeout(draw, TYPING_PAUSE);
  };
  byId("order").onchange = byId("marking").onchange = draw;
  for (const tab of ["verdicts", "stories"]) {
    byId(`${tab}-tab`).onclick = () => {
      state.tab = tab;
      draw();
    };
  }
  byId("save").onclick = saveMarks;
  byId("load").onclick = () => byId("marks-file").click();
  byId("marks-file").onchange = async ({ target }) => {
    await loadMarks(target.files[0]);
    target.value = "";
    draw();
  };
  document.addEventListener("keydown", onKey);
}

async function start() {
  const index = await unpack("index");
  const rows = (state.rows = index.rows);
  simplified = new Map(Object.entries(index.simplified));
  const kept = rows.filter((row) => row.keep).length;
  byId("total").textContent =
    count(rows.length - kept, "dropped article") + (kept ? `, and ${kept.toLocaleString("en")} that other thresholds would drop` : "");
  byId("files").textContent = `scrapy-sieve report of ${index.files.join(", ")}`;
  if (kept) byId("order").value = "spread";
  if (rows.length) byId("overview").append(...overview(rows, setFilter));
  restoreMarks(rows);
  listen();
  await draw();
}

addEventListener("unhandledrejection", ({ reason }) =>
  notify(`This report is incomplete, or the browser is older than 2023: ${reason}`),
);
start();
