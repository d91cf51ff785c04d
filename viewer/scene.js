// A view laid out: where each card stands, and the strokes that make up each line.

import { isHot } from "./change.js";
import { turnCorners } from "./fold.js";
import { groupBy } from "./folders.js";
import { arrange } from "./islands.js";
import { boundsOf } from "./layout.js";
import { allStrands } from "./views.js";
import { cardCaption, columnNote, nameLines, rowsNote } from "./words.js";

/** @import { Area } from "./camera.js" */
/** @import { Size } from "./fold.js" */
/** @import { Box, Edge } from "./layout.js" */
/** @import { Column, GraphNode } from "./project.js" */
/** @import { Link, Strand, View } from "./views.js" */
/**
 * @typedef {Box & {node: GraphNode, rows: Column[], hiddenRows: number, isOpen: boolean,
 *   nameLines: string[], headHeight: number, firstRowY: number}} Card
 * @typedef {"plain" | "traced" | "unknown" | "reached" | "breaking" | "broken"} Ink
 */
/**
 * @typedef {object} Stroke a stretch of a line: a curve between its ends, or a way by its corners
 * @property {number} x1
 * @property {number} y1
 * @property {number} x2
 * @property {number} y2
 * @property {[number, number][]} [corners]
 * @property {Area} area
 * @property {Ink} ink
 * @property {boolean} isDashed
 * @property {-1 | 0 | 1} arrow the way that its arrowhead points, if it has one
 */
/** @typedef {{link: Link, strand?: Strand, strokes: Stroke[]}} Wire */
/**
 * @typedef {{name: string, colour: string, cards: Card[]}} Landmark a name to show from afar, above
 *   the first of its cards where there is room
 */
/** @typedef {ReturnType<typeof makeScene>} Scene */

// As in cards.css.
const HEAD_HEIGHT = 50;
const NAME_LINE_HEIGHT = 16;
export const ROW_HEIGHT = 24;
const ROWS_PADDING = 5;
const HEAD_MARGINS = 78;
const ROW_MARGINS = 46;
const CODE_CHARACTER = 7.25;
const NOTE_CHARACTER = 6.4;
const NARROWEST_CARD = 168;
const WIDEST_CARD = 320;
/** In characters. A long name is wrapped, since a deep graph is short of width and not of height. */
const LONGEST_LINE = 22;

/** From the top of one card to that of the next, for a name to fit between them from afar. */
const LANDMARK_ROOM = 400;
const LANDMARK_TRIES = 4;
/** Up to this many, each line between columns gets a route of its own. */
const ROUTED_STRANDS = 600;

/** @param {View} view @param {GraphNode} node @param {boolean} isOpen @param {(text: string) => number} measure */
function makeCard(view, node, isOpen, measure) {
  const rows = isOpen ? node.columns : (view.rows.get(node) ?? []);
  const hiddenRows = rows.length > 0 ? node.columns.length - rows.length : 0;
  const notes = rowsNote(node) ? 1 : 0;
  const lines = notes + rows.length + Math.sign(hiddenRows);
  const name = nameLines(node.name, Math.max(LONGEST_LINE, node.name.length / 2.4), 3);
  const headHeight = HEAD_HEIGHT + (name.length - 1) * NAME_LINE_HEIGHT;
  let width = HEAD_MARGINS + Math.max(...name.map(measure), cardCaption(node).length * 5.8);
  for (const column of rows) {
    const text = column.name.length * CODE_CHARACTER + columnNote(column).length * NOTE_CHARACTER;
    width = Math.max(width, ROW_MARGINS + text);
  }
  /** @type {Card} */
  const card = {
    node,
    rows,
    hiddenRows,
    isOpen,
    nameLines: name,
    headHeight,
    firstRowY: headHeight + ROWS_PADDING + notes * ROW_HEIGHT,
    x: 0,
    y: 0,
    rank: 0,
    lanes: [],
    width: Math.ceil(Math.min(Math.max(width, NARROWEST_CARD), WIDEST_CARD)),
    height: headHeight + (lines > 0 ? lines * ROW_HEIGHT + 2 * ROWS_PADDING : 0),
  };
  return card;
}

/** Where a line meets a card: at its column, or else at the head. @param {Card} card @param {Column} [column] */
export function portOffset(card, column) {
  const row = column ? card.rows.indexOf(column) : -1;
  return row < 0 ? card.headHeight / 2 : card.firstRowY + (row + 0.5) * ROW_HEIGHT;
}

/** @param {View} view @param {Link} link @param {Strand} [strand] @returns {Ink} */
function inkOf(view, { from, to }, strand) {
  const mark = strand ? strand.from.mark : from.mark;
  if (mark?.label === "removed" && to.mark?.tone === "broken") return "broken";
  const isCarried =
    strand || to.kind === "exposure" || from.mark?.own?.rows.breaking || from.mark?.isReached;
  if (isHot(mark) && isHot(to.mark) && isCarried && from.kind !== "task") {
    if (from.mark?.tone === "unknown") return "unknown";
    return mark?.tone === "reached" ? "reached" : "breaking";
  }
  return view.kind === "column" ? "traced" : "plain";
}

/** Those that have no card just above them. @param {Card[]} cards */
function uncoveredCards(cards) {
  const stacks = [...groupBy(cards, (card) => card.x).values()];
  return new Set(
    stacks.flatMap((stack) =>
      stack
        .sort((a, b) => a.y - b.y)
        .filter((card, at) => at === 0 || card.y - stack[at - 1].y > LANDMARK_ROOM),
    ),
  );
}

/**
 * For each sizeable folder, the largest first. Its name goes where it hides no card, or else in the
 * middle of its tallest stack.
 * @param {Card[]} cards @returns {Landmark[]}
 */
function landmarksOf(cards) {
  const uncovered = uncoveredCards(cards);
  const folders = [...groupBy(cards, (card) => card.node.folder)];
  folders.sort((a, b) => b[1].length - a[1].length);
  return folders.flatMap(([folder, members]) => {
    if (!folder || members.length < cards.length / 80) return [];
    const stacks = [...groupBy(members, (card) => card.x).values()];
    const [tallest] = stacks.sort((a, b) => b.length - a.length);
    const middle = tallest.sort((a, b) => a.y - b.y)[Math.floor(tallest.length / 2)];
    const clear = stacks.flat().filter((card) => uncovered.has(card));
    return [
      {
        name: folder.name,
        colour: folder.colour,
        cards: [...clear.slice(0, LANDMARK_TRIES), middle],
      },
    ];
  });
}

/** Lines that share a stretch share its stroke, which is then painted once. */
class StrokeSet {
  /** @type {Map<string, Stroke>} */ strokes = new Map();

  /**
   * @param {Card} from @param {Card} to @param {number[]} heights in each layer, from the left
   * @param {Ink} ink @param {boolean} isDashed
   */
  route(from, to, heights, ink, isDashed) {
    const first = Math.min(from.rank, to.rank);
    const isForward = from.rank < to.rank;
    const strokes = [];
    for (let step = 1; step < heights.length; step++) {
      const [y1, y2] = [heights[step - 1], heights[step]];
      const [{ right: x1, turn }, { left: x2, right }] = from.lanes.slice(
        first + step - 1,
        first + step + 1,
      );
      const isLast = step === heights.length - 1;
      const arrow = isForward ? (isLast ? 1 : 0) : step === 1 ? -1 : 0;
      const corners = turn && turnCorners(turn, y1, y2);
      strokes.push(this.#shared({ x1, y1, x2, y2, corners, ink, isDashed, arrow }));
      if (!isLast)
        strokes.push(this.#shared({ x1: x2, y1: y2, x2: right, y2, ink, isDashed, arrow: 0 }));
    }
    return strokes;
  }

  /** @param {Omit<Stroke, "area">} wanted */
  #shared({ x1, y1, x2, y2, corners, ink, isDashed, arrow }) {
    const key = `${x1} ${y1} ${y2} ${ink} ${isDashed} ${arrow}`;
    let stroke = this.strokes.get(key);
    if (!stroke) {
      const [left, right] = corners ? [corners[3][0], corners[0][0]] : [x1, x2];
      const area = {
        x: left,
        y: Math.min(y1, y2) - 1,
        width: right - left,
        height: Math.abs(y2 - y1) + 2,
      };
      stroke = { x1, y1, x2, y2, corners, area, ink, isDashed, arrow };
      this.strokes.set(key, stroke);
    }
    return stroke;
  }
}

/**
 * @param {View} view @param {Set<GraphNode>} opened the cards that show all their columns
 * @param {(text: string) => number} measure the width of a card's name
 * @param {Size} room @param {number} [keptLength] see layOut
 */
export function makeScene(view, opened, measure, room, keptLength) {
  const cards = view.nodes.map((node) => makeCard(view, node, opened.has(node), measure));
  const byNode = new Map(cards.map((card) => [card.node, card]));
  const endsOf = (/** @type {Link} */ link) =>
    /** @type {Card[]} */ ([byNode.get(link.from), byNode.get(link.to)]);
  const routesEach =
    view.links.reduce((total, link) => total + link.strands.length, 0) <= ROUTED_STRANDS;

  /** @type {Edge[]} */
  const edges = [];
  const lines = view.links.flatMap((link) => {
    const [from, to] = endsOf(link);
    const isSoft = link.from.kind === "task" || link.to.kind === "task";
    /** @param {Strand} [strand] */
    const addEdge = (strand) => {
      const fromOffset = portOffset(from, strand?.from);
      edges.push({ from, to, isSoft, fromOffset, toOffset: portOffset(to, strand?.to) });
      return edges[edges.length - 1];
    };
    const shared = routesEach && link.strands.length > 0 ? undefined : addEdge();
    const isOpen = view.kind !== "change" && from.isOpen && to.isOpen;
    const strands = link.strands.length === 0 && isOpen ? allStrands(link) : link.strands;
    return (strands.length > 0 ? strands : [undefined]).map((strand) => ({
      link,
      strand,
      edge: shared ?? addEdge(strand),
    }));
  });

  const bandLength = arrange(cards, edges, room, keptLength);
  const strokes = new StrokeSet();
  /** @type {Wire[]} */
  const wires = lines.map(({ link, strand, edge }) => {
    const [from, to] = endsOf(link);
    const ends = [from.y + portOffset(from, strand?.from), to.y + portOffset(to, strand?.to)];
    const [left, right] = from.rank < to.rank ? ends : ends.reverse();
    const heights = [left, ...(edge.passes ?? []).map((slot) => slot.y), right];
    const isDashed = strand ? !strand.to : edge.isSoft && link.from.kind !== link.to.kind;
    return {
      link,
      strand,
      strokes: strokes.route(from, to, heights, inkOf(view, link, strand), isDashed),
    };
  });
  const all = [...strokes.strokes.values()];
  return {
    view,
    cards,
    wires,
    strokes: all,
    landmarks: view.kind === "project" ? landmarksOf(cards) : [],
    bounds: boundsOf([...cards, ...all.map((stroke) => stroke.area)]),
    bandLength,
    byNode,
  };
}
