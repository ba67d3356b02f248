// Building the page. Crawled strings only ever become text nodes.

const PAGE_SIZE = 20;
const byId = (id) => document.getElementById(id);
const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
const spaced = (name) => name.replaceAll("_", " ");
const dotted = (...parts) => parts.filter(Boolean).join(" · ");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function sized(made, share) {
  made.style.setProperty("--share", `${100 * share}%`);
  return made;
}

// A URL is shown, never linked, and marks that would reverse or hide part of it are spelled out.
function urlElement(url) {
  const shown = (url ?? "no URL").slice(0, 500).replace(/[\p{Cc}\p{Cf}]/gu, encodeURIComponent);
  return element("bdi", { className: "url", dir: "ltr" }, shown);
}

// A row goes into several groups if `keysOf` gives a list.
function groupBy(rows, keysOf) {
  const groups = new Map();
  for (const row of rows) {
    for (const key of [keysOf(row)].flat()) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(row);
    }
  }
  return groups;
}

// Elements for the first items, and a button that puts the next ones in its place.
async function paged(items, build, start = 0) {
  const end = start + PAGE_SIZE;
  const made = await Promise.all(items.slice(start, end).map(build));
  if (end >= items.length) return made;
  const more = element("button", { className: "more" }, `Show more (${(items.length - end).toLocaleString("en")} left)`);
  more.onclick = async () => {
    more.disabled = true;
    const next = await paged(items, build, end);
    more.replaceWith(...next);
    next.forEach(revealHits);
  };
  return [...made, more];
}

function notify(...parts) {
  byId("notice").replaceChildren(...parts.filter(Boolean));
  byId("notice").hidden = false;
}
