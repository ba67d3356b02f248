"use strict";
// The packed drops: an index, and chunks of texts that are unpacked when first needed.

const POLL = 20; // milliseconds
const chunks = new Map();

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

// A large page is in use while the browser still reads its later chunks.
async function unpack(id) {
  while (document.readyState === "loading" && !document.getElementById(id)?.nextSibling) {
    await new Promise((resolve) => setTimeout(resolve, POLL));
  }
  const packed = new Response(fromBase64(document.getElementById(id).textContent));
  return new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).json();
}

function chunkOf(row) {
  if (!chunks.has(row.chunk)) chunks.set(row.chunk, unpack(`chunk${row.chunk}`));
  return chunks.get(row.chunk);
}

function bodyIn({ texts, bodies }, row) {
  const body = bodies[row.place];
  return { ...body, text: texts[body.text], source: texts[body.source] };
}

async function bodyOf(row) {
  return bodyIn(await chunkOf(row), row);
}
