// The reader's marks. Each is held as "keep" or "drop", which stays true when the thresholds change.

const STORED = "scrapy-sieve:";
const wishes = new Map();
let markable = new Map();
let atRisk = false;

function restoreMarks(rows) {
  markable = new Map(rows.map((row) => [row.id, row]));
  try {
    for (const [key, wish] of Object.entries(localStorage)) {
      const id = key.replace(STORED, "");
      if (markable.has(id)) wishes.set(id, wish);
    }
  } catch {
    // Without browser storage, marks last as long as the page.
  }
  showMarkCount();
}

const wishOf = (mark, keep) => ((mark === "right") === keep ? "keep" : "drop");

function markOf(row) {
  if (!wishes.has(row.id)) return "none";
  return wishes.get(row.id) === wishOf("right", row.keep) ? "right" : "wrong";
}

function setWish(id, wish) {
  if (wish) wishes.set(id, wish);
  else wishes.delete(id);
  try {
    if (wish) localStorage.setItem(STORED + id, wish);
    else localStorage.removeItem(STORED + id);
  } catch {
    atRisk = true;
  }
}

function toggleMark(row, mark) {
  setWish(row.id, markOf(row) === mark ? null : wishOf(mark, row.keep));
  showMarkCount();
}

const markedRows = () => Array.from(wishes.keys(), (id) => markable.get(id));

function showMarkCount() {
  const wrong = markedRows().filter((row) => markOf(row) === "wrong").length;
  byId("marked").textContent = `${wishes.size - wrong} right, ${wrong} wrong`;
  byId("save").disabled = !wishes.size;
}

function saveMarks() {
  const lines = markedRows().map((row) => {
    const { id, url, matchedUrl, keep, reason, scores } = row;
    return `${JSON.stringify({ mark: markOf(row), id, url, matched_url: matchedUrl, keep, reason, scores })}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  element("a", { href, download: "marks.jsonl" }).click();
  atRisk = false;
  notify("Next: scrapy-sieve tune SAMPLE.jsonl --marks marks.jsonl");
}

async function loadMarks(file) {
  let marks;
  try {
    marks = (await file.text()).split("\n").filter((line) => line.trim()).map((line) => JSON.parse(line));
  } catch {
    marks = [];
  }
  if (!marks.length || !marks.every((line) => ["right", "wrong"].includes(line?.mark))) {
    return notify(`${file.name} is not a file of saved marks.`);
  }
  const ours = marks.filter(({ id }) => markable.has(id));
  for (const { id, mark, keep } of ours) setWish(id, wishOf(mark, keep));
  showMarkCount();
  notify(`${ours.length} of the ${count(marks.length, "mark")} in ${file.name} belong to this report.`);
}

addEventListener("beforeunload", (event) => atRisk && event.preventDefault());
