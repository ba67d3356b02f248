// The page's state, and the controls that change it.

const ORDERS = {
  verdicts: {
    closest: ["Closest calls first", (a, b) => a.margin - b.margin || a.turn - b.turn],
    spread: ["Spread over the scores, for tuning", (a, b) => a.turn - b.turn],
    surest: ["Surest first", (a, b) => b.margin - a.margin || a.turn - b.turn],
    latest: ["Latest first", (a, b) => b.time - a.time || a.turn - b.turn],
  },
  stories: {
    carried: ["Most outlets first", () => 0],
    followed: ["Most follow-ups first", (a, b) => followUps(b) - followUps(a)],
    latest: ["Latest first", (a, b) => b.time - a.time],
  },
};
const TYPING_PAUSE = 200; // milliseconds
const IN_SIGHT = 120; // pixels of a card
const MARGIN = 4; // pixels above the card that a key moved to
const state = { rows: [], filters: new Map(), patterns: [], tab: "verdicts", orders: {}, drawing: 0 };

const areStoriesShown = () => state.tab === "stories";
const shownFilters = () => [...state.filters].filter(([kind]) => !areStoriesShown() || [BY_SITE, BY_TOPIC].includes(kind));

function setFilter(kind, label, test) {
  if (test) state.filters.set(kind, { label, test });
  else state.filters.delete(kind);
  if (kind === BY_TOPIC) byId("histograms").replaceChildren(...histogramPanels(state.rows, label, setFilter));
  draw();
}

async function showTab(tab) {
  state.drawing++;
  byId("list").setAttribute("aria-busy", true);
  if (tab === "stories") Object.assign(state, await (state.unpacking ??= unpack("stories")));
  document.body.className = state.tab = tab;
  for (const each in ORDERS) byId(`${each}-tab`).setAttribute("aria-pressed", each === tab);
  const options = Object.entries(ORDERS[tab]).map(([value, [label]]) => new Option(label, value, false, value === state.orders[tab]));
  byId("order").replaceChildren(...options);
  byId("period").textContent = state.note ?? "";
  byId("counts").replaceChildren(...countsPanels(areStoriesShown() ? state.stories : state.rows, areStoriesShown(), setFilter));
  await draw();
}

// Where the part of the window that the toolbar leaves free begins.
const freeTop = () => Math.max(0, byId("toolbar").getBoundingClientRect().bottom);

async function draw() {
  const drawing = ++state.drawing;
  const isLatest = () => drawing === state.drawing;
  const [list, status, marking] = [byId("list"), byId("status"), byId("marking").value];
  list.setAttribute("aria-busy", true);
  const filters = shownFilters();
  const chip = ([kind, { label }]) => element("button", { title: "Remove this filter", onclick: () => setFilter(kind) }, `${label} ×`);
  byId("filters").replaceChildren(...filters.map(chip));

  const every = areStoriesShown() ? state.stories : state.rows;
  let items = every.filter((each) => filters.every(([, { test }]) => test(each)));
  state.patterns = patternsOf(byId("search").value);
  if (areStoriesShown()) {
    items = items.filter((story) => holdsAll(wordsOfStory(story), state.patterns));
  } else {
    items = items.filter((row) => ["any", markOf(row)].includes(marking));
    const goOn = (share) => isLatest() && (status.textContent = `Searching, ${Math.round(100 * share)}%`);
    if (state.patterns.length) items = await search(items, state.patterns, goOn);
    if (!items || !isLatest()) return;
  }
  items.sort(ORDERS[state.tab][(state.orders[state.tab] = byId("order").value)][1]);
  const cards = await paged(items, areStoriesShown() ? storyCard : verdictCard);
  if (!isLatest()) return;
  status.textContent = areStoriesShown() ? count(items.length, "story", "stories") : count(items.length, "verdict");
  const nothing = every.length ? "Nothing matches." : areStoriesShown() ? "There are no stories." : "Nothing was dropped.";
  const wasScrolled = list.getBoundingClientRect().top < freeTop();
  list.replaceChildren(...(cards.length ? cards : [nothing]));
  revealHits(list);
  if (wasScrolled) scrollTo(0, 0);
  list.setAttribute("aria-busy", false);
}

// A card is in sight if its buttons are, or a readable part of its texts.
function isInSight(card) {
  const shows = (part) => {
    const { top, bottom, height } = part.getBoundingClientRect();
    return Math.min(bottom, innerHeight) - Math.max(top, freeTop()) >= Math.min(height, IN_SIGHT) - 1;
  };
  return shows(card.querySelector(".verdict")) || shows(card);
}

function moveTo(card) {
  card.focus({ preventScroll: true });
  const { top, bottom } = card.getBoundingClientRect();
  if (top < freeTop() || bottom > innerHeight) {
    scrollBy(0, top - MARGIN);
    scrollBy(0, Math.min(0, card.getBoundingClientRect().top - freeTop() - MARGIN));
  }
  if (card.nextElementSibling?.matches(".more")) card.nextElementSibling.click();
}

function onKey(event) {
  const { key, target, repeat } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, select")) return;
  if (key === "/") {
    event.preventDefault();
    return byId("search").focus();
  }
  const step = { j: 1, k: -1, r: 1, w: 1 }[key];
  const mark = { r: "right", w: "wrong" }[key];
  if (!step || (mark && repeat)) return;
  const cards = [...document.querySelectorAll("#list > .card, details[open] > .card")];
  const card = target.closest(".card");
  // Only a card that the reader sees is marked. Otherwise the key picks one that is in sight.
  const isSeen = card && isInSight(card);
  if (isSeen && mark) setMark(card.row, mark);
  const next = isSeen ? cards[cards.indexOf(card) + step] : (cards.find(isInSight) ?? cards[0]);
  if (next) moveTo(next);
}

function listen() {
  let typing;
  byId("search").oninput = () => {
    state.drawing++;
    byId("list").setAttribute("aria-busy", true);
    clearTimeout(typing);
    typing = setTimeout(draw, TYPING_PAUSE);
  };
  byId("order").onchange = byId("marking").onchange = draw;
  for (const tab in ORDERS) byId(`${tab}-tab`).onclick = () => showTab(tab);
  byId("save").onclick = saveMarks;
  byId("load").onclick = () => byId("marks-file").click();
  byId("marks-file").onchange = async ({ target }) => {
    await loadMarks(target.files[0]);
    target.value = "";
    draw();
  };
  document.addEventListener("keydown", onKey);
  // The toolbar grows as it wraps, and whatever scrolls into view must stop below it.
  new ResizeObserver(([{ target }]) => document.body.style.setProperty("--toolbar", `${target.offsetHeight}px`)).observe(byId("toolbar"));
}

async function start() {
  const index = await unpack("index");
  const rows = (state.rows = index.rows);
  simplified = new Map(Object.entries(index.simplified));
  traditional = groupBy(simplified.keys(), (glyph) => simplified.get(glyph));
  const kept = rows.filter((row) => row.keep).length;
  byId("total").textContent =
    count(rows.length - kept, "dropped article") + (kept ? `, and ${kept.toLocaleString("en")} that other thresholds would drop` : "");
  byId("files").textContent = `scrapy-sieve report of ${index.files.join(", ")}`;
  if (kept) state.orders.verdicts = "spread";
  byId("histograms").append(...histogramPanels(rows, null, setFilter));
  followMarks(index);
  listen();
  await showTab("verdicts");
}

addEventListener("unhandledrejection", ({ reason }) =>
  notify(`This report is incomplete, or the browser is older than 2023: ${reason}`),
);
start();
