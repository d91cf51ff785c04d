// Reads the data that src/report/graph/page.c put in the page. It is JSON as it stands, or else
// lines that each hold a part of that, compressed and in base64.

import { shellPart } from "./dom.js";

/** @param {string} line */
function inflateLine(line) {
  const binary = atob(line);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).text();
}

/** Takes it out of the page, which then need not hold it twice. @param {"outline" | "details"} id */
export async function unpackData(id) {
  const element = shellPart(id);
  const text = element.textContent ?? "";
  element.remove();
  if (!text.startsWith("\n")) return JSON.parse(text);
  const parts = await Promise.all(text.slice(1).split("\n").map(inflateLine));
  return JSON.parse(parts.join(""));
}
