// The short texts that cards and panels have in common.

/** @import { Place } from "./data.js" */
/** @import { Column, GraphNode } from "./project.js" */

/** toLocaleString would load a locale, which delays the first picture. @param {number} count */
export function grouped(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** "1 model" or "1,200 models". @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${grouped(count)} ${nounFor(count, noun)}`;
}

/** @param {number} count @param {string} noun */
export function nounFor(count, noun) {
  return count === 1 ? noun : `${noun.replace(/y$/, "ie")}s`;
}

/** "a, b and c". @param {string[]} parts */
export function sentence(parts) {
  return parts.length < 2 ? parts.join("") : `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}`;
}

/**
 * A name broken after its underscores and dots, in lines of about `room` characters. If it needs
 * more than `most` lines, its middle gives way.
 * @param {string} name @param {number} room @param {number} most
 */
export function nameLines(name, room, most) {
  if (name.length <= room) return [name];
  const lines = [""];
  for (const word of name.match(new RegExp(`[^_. ]{1,${Math.ceil(room)}}[_. ]*|[_. ]+`, "gu")) ??
    []) {
    const last = lines[lines.length - 1];
    if (last === "" || last.length + word.length <= room + 1) lines[lines.length - 1] += word;
    else lines.push(word);
  }
  if (lines.length <= most) return lines;
  const half = Math.max(Math.floor(room / 2), 1);
  if (most === 1) return [`${name.slice(0, half - 1)}…${name.slice(-half)}`];
  return [...lines.slice(0, most - 1), `…${name.slice(1 - 2 * half)}`];
}

/** @param {Place} place */
export function placeText({ path, line }) {
  return path && line ? `${path}:${line}` : (path ?? "");
}

/** @param {GraphNode} node */
export function kindNoun(node) {
  if (node.data.earlier) return "earlier state";
  return node.kind === "external" ? "outside table" : node.kind.replace("_", " ");
}

/** The line below a card's name. @param {GraphNode} node */
export function cardCaption(node) {
  if (node.mark) return node.mark.label;
  if (node.data.refusals) return "not understood";
  const { materialization, operator, open } = node.data;
  const what = operator ?? (node.kind === "model" ? materialization : undefined) ?? kindNoun(node);
  const columns = counted(node.columns.length, "column").replace(" ", open ? "+ " : " ");
  return node.columns.length > 0 ? `${what} · ${columns}` : what;
}

/** What a card says of a change to its rows. @param {GraphNode} node */
export function rowsNote(node) {
  const own = node.mark?.own;
  return own?.status === "modified" && own.rows.semantic === "meaning_changed"
    ? "rows may differ"
    : "";
}

/** What stands beside a column's name. @param {Column} column */
export function columnNote({ mark, data, node }) {
  if (mark) return mark.tone === "same" ? "" : mark.label;
  return node.mark ? "" : (data.type ?? "").toLowerCase().slice(0, 16);
}
