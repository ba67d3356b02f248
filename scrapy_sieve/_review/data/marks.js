// The reader's marks. Each is held as "keep" or "drop", which stays true when the thresholds change.
// The browser's storage is the one record that all open tabs share.

const STORED = "scrapy-sieve:";
// Within double quotes, no shell gives these characters a meaning.
const SAFE_ARGUMENT = /^[\p{L}\p{N}][\p{L}\p{N}:/?#&=._~+,@%;-]{0,499}$/u;
const unstored = new Map(); // marks that the storage refused
let foreign = new Map(); // loaded marks of other reports, which saving must not lose
let foreignKey;
let restoreOptions;
let wishes = new Map();
let markable = new Map();
let atRisk = false;

function storedWishes() {
  try {
    return Object.entries(localStorage).map(([key, wish]) => [key.replace(STORED, ""), wish]);
  } catch {
    return []; // without browser storage, marks last as long as the page
  }
}

function refreshMarks() {
  const stored = new Map([...storedWishes(), ...unstored]);
  wishes = new Map([...stored].filter(([id, wish]) => wish && markable.has(id)));
  foreign = new Map(JSON.parse(stored.get(foreignKey) ?? "[]"));
  const wrong = markedRows().filter((row) => markOf(row) === "wrong").length;
  byId("marked").textContent = `${wishes.size - wrong} right, ${wrong} wrong` + (foreign.size ? `, ${foreign.size} of other reports` : "");
  byId("save").disabled = !(wishes.size + foreign.size);
  document.querySelectorAll(".card").forEach(showMark);
}

function followMarks({ rows, digest, ...index }) {
  foreignKey = `loaded into ${digest}`;
  restoreOptions = index.restoreOptions;
  markable = new Map(rows.map((row) => [row.id, row]));
  // Browsers differ on whether pages opened from files tell each other of changes.
  for (const event of ["storage", "focus"]) addEventListener(event, refreshMarks);
  addEventListener("beforeunload", (event) => atRisk && event.preventDefault());
  refreshMarks();
}

const wishOf = (mark, keep) => ((mark === "right") === keep ? "keep" : "drop");
const markedRows = () => Array.from(wishes.keys(), (id) => markable.get(id));
const isToRestore = (row) => !row.keep && markOf(row) === "wrong";

function markOf(row) {
  if (!wishes.has(row.id)) return "none";
  return wishes.get(row.id) === wishOf("right", row.keep) ? "right" : "wrong";
}

function setWish(id, wish) {
  try {
    if (wish) localStorage.setItem(STORED + id, wish);
    else localStorage.removeItem(STORED + id);
    unstored.delete(id);
  } catch {
    unstored.set(id, wish);
    atRisk = true;
  }
}

function setMark(row, mark) {
  setWish(row.id, mark && wishOf(mark, row.keep));
  refreshMarks();
}

const commandElement = (line) => element("code", {}, `scrapy-sieve ${line}`.trim());
const restoreMarked = () => commandElement(`restore --marks marks.jsonl ${restoreOptions}`);

// A crawled URL goes into a command only if pasting it can do no harm.
function restoreAdvice({ url }) {
  return SAFE_ARGUMENT.test(url ?? "") ? [commandElement(`restore "${url}" ${restoreOptions}`)] : ["save the marks and run ", restoreMarked()];
}

// A mark holds its pair, so that `tune` can score it afresh when the sieve or its settings have changed.
async function markLine(row) {
  const body = await bodyOf(row);
  const { id, url, matchedUrl, keep, reason, spider, scores } = row;
  const pair = body.source && body.isWhole && {
    title: body.title,
    published: body.published,
    text: body.text,
    matched_title: body.matchedTitle,
    matched_published: body.matchedPublished,
    matched_text: body.source,
  };
  return { mark: markOf(row), id, url, matched_url: matchedUrl, keep, reason, spider, scores, ...pair };
}

async function saveMarks() {
  refreshMarks();
  const marks = [...foreign.values(), ...(await Promise.all(markedRows().map(markLine)))];
  const file = new Blob(marks.map((mark) => `${JSON.stringify(mark)}\n`), { type: "application/jsonl" });
  element("a", { href: URL.createObjectURL(file), download: "marks.jsonl" }).click();
  atRisk = false;
  const wrong = markedRows().filter(isToRestore).length;
  notify(
    wrong && element("p", {}, `To get back the ${count(wrong, "wrong drop")}: `, restoreMarked()),
    element("p", {}, "To pick thresholds: ", commandElement("tune SAMPLE.jsonl --marks marks.jsonl")),
  );
}

async function loadMarks(file) {
  let marks;
  try {
    marks = (await file.text()).split(/[\r\n]/).filter((line) => line.trim()).map((line) => JSON.parse(line.trim()));
  } catch {
    marks = [];
  }
  if (!marks.length || !marks.every((line) => ["right", "wrong"].includes(line?.mark))) {
    return notify(`${file.name} is not a file of saved marks.`);
  }
  for (const line of marks) {
    if (markable.has(line.id)) setWish(line.id, wishOf(line.mark, line.keep));
    else foreign.set(line.id ?? JSON.stringify(line), line);
  }
  if (foreign.size) setWish(foreignKey, JSON.stringify([...foreign]));
  refreshMarks();
  const ours = marks.filter(({ id }) => markable.has(id)).length;
  notify(
    `${ours} of the ${count(marks.length, "mark")} in ${file.name} belong to this report.`,
    ours < marks.length && " The others will be saved with them.",
  );
}
