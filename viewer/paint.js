// Paints the lines, and from afar the cards too, on a canvas. Only what is on the screen is drawn.

import { overlaps } from "./camera.js";
import { visibleText } from "./dom.js";
import { groupBy } from "./folders.js";
import { nameLines } from "./words.js";

/** @import { Area, Camera } from "./camera.js" */
/** @import { GraphNode } from "./project.js" */
/** @import { Card, Ink, Landmark, Scene, Stroke } from "./scene.js" */
/**
 * @typedef {object} Emphasis
 * @property {Set<Stroke>} lit
 * @property {Set<GraphNode>} [bright] if given, all else is dimmed
 * @property {GraphNode} [selected]
 */

/** From this scale up, cards are elements. */
export const NEAR_SCALE = 0.5;
/** From this scale up, a painted card has its name. */
const NAMED_SCALE = 0.19;
const DIMMED = 0.4;
/** Past this many, lines are hairlines, which are much quicker to paint. */
const MANY_STROKES = 700;
/** Past this many, lines only add up to a shade, which a sample of them gives as well. */
const MOST_STROKES = 9000;
const ARROW = 6;
const CORNER = 14;
/** In pixels of the screen, at any scale. */
const NAME_SIZE = 9.5;

/** The colour of each, and that when it is lit. Later ones are painted over earlier ones. */
const INKS = {
  plain: ["plain-line", "accent"],
  traced: ["traced-line", "accent"],
  unknown: ["doubted-line", "unknown-line"],
  reached: ["reached-line", "breaking-line"],
  breaking: ["breaking-line", "breaking-line"],
  broken: ["broken-line", "broken-line"],
};

/** @param {Stroke[]} strokes */
function thinned(strokes) {
  const stride = Math.ceil(strokes.length / MOST_STROKES);
  return stride > 1 ? strokes.filter((_, at) => at % stride === 0) : strokes;
}

export class Painter {
  /** @type {Map<string, string>} */ #theme = new Map();

  /** @param {HTMLCanvasElement} canvas @param {Camera} camera */
  constructor(canvas, camera) {
    this.canvas = canvas;
    this.camera = camera;
    this.fontFamily = getComputedStyle(canvas).fontFamily;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  forgetTheme() {
    this.#theme.clear();
  }

  /** A variable of theme.css. @param {string} name */
  #themed(name) {
    let value = this.#theme.get(name);
    if (value === undefined) {
      this.canvas.style.color = `var(--${name})`;
      value = getComputedStyle(this.canvas).color;
      this.#theme.set(name, value);
    }
    return value;
  }

  /** @param {number} size */
  #useFont(size, weight = 600) {
    this.pen.font = `${weight} ${size}px ${this.fontFamily}`;
  }

  /** Measures names as a card's head shows them. @returns {(text: string) => number} */
  ruler() {
    this.#useFont(13);
    /** @type {Record<string, number>} */
    const widths = {};
    return (text) => {
      let total = 0;
      for (const character of text) {
        widths[character] ??= this.pen.measureText(visibleText(character)).width;
        total += widths[character];
      }
      return total;
    };
  }

  /** @param {Scene} scene @param {Emphasis} emphasis */
  paint(scene, emphasis) {
    const { canvas, pen } = this;
    const { x, y, width, height, scale, visible } = this.camera;
    const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) {
      Object.assign(canvas, { width: across, height: down });
    }
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(Math.round(x), Math.round(y));
    pen.scale(scale, scale);

    const inSight = scene.strokes.filter((stroke) => overlaps(stroke.area, visible));
    const shown = thinned(inSight);
    const lit = thinned(inSight.filter((stroke) => emphasis.lit.has(stroke)));
    const crowding = Math.min(1, Math.sqrt(MANY_STROKES / shown.length));
    pen.globalAlpha = crowding * (emphasis.bright ? 0.4 : 1);
    this.#paintStrokes(shown, false);
    pen.globalAlpha = Math.min(1, Math.sqrt(MANY_STROKES / lit.length));
    this.#paintStrokes(lit, true);
    if (scale >= NEAR_SCALE) return;

    this.#useFont(NAME_SIZE / scale, 500);
    for (const card of scene.cards) {
      if (!overlaps(card, visible)) continue;
      const isDimmed = emphasis.bright?.has(card.node) === false || scene.view.faint.has(card.node);
      pen.globalAlpha = isDimmed ? DIMMED : 1;
      this.#paintCard(card, card.node === emphasis.selected);
    }
    pen.globalAlpha = 1;
    if (scale >= NAMED_SCALE) return;
    const card = emphasis.selected && scene.byNode.get(emphasis.selected);
    const selected = card && {
      name: card.node.name,
      colour: this.#themed("accent"),
      cards: [card],
    };
    this.#paintLandmarks(selected ? [selected] : scene.landmarks, scene.cards);
  }

  /** On the screen, unless the card is beside that. @param {Card} card @param {number} width @param {number} height */
  #areaAbove(card, width, height) {
    const { camera } = this;
    const middle = camera.x + (card.x + card.width / 2) * camera.scale;
    if (middle < 0 || middle > camera.width) return undefined;
    const x = Math.round(Math.min(Math.max(middle - width / 2, 4), camera.width - width - 4)) + 0.5;
    const y = Math.round(camera.y + card.y * camera.scale - height - 2) + 0.5;
    return { x, y, width, height };
  }

  /** @param {Area} area of the screen @param {Card[]} cards */
  #hidesAny({ x, y, width, height }, cards) {
    const { visible, scale } = this.camera;
    const [left, top] = [visible.x + x / scale, visible.y + y / scale];
    const hidden = { x: left, y: top, width: width / scale, height: height / scale };
    return cards.some((card) => overlaps(card, hidden));
  }

  /**
   * From afar, folders, or what is selected, are named like the regions of a map.
   * @param {Landmark[]} landmarks @param {Card[]} all
   */
  #paintLandmarks(landmarks, all) {
    const { pen } = this;
    /** @type {Area[]} */
    const taken = [];
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.#useFont(11);
    pen.textBaseline = "middle";
    pen.lineWidth = 1;
    for (const { cards, colour, ...landmark } of landmarks) {
      const name = visibleText(landmark.name);
      const [width, height] = [Math.ceil(pen.measureText(name).width) + 14, 20];
      const free = cards
        .flatMap((card) => this.#areaAbove(card, width, height) ?? [])
        .filter((area) => !taken.some((other) => overlaps(other, area)));
      const place = free.find((area) => !this.#hidesAny(area, all)) ?? free.at(0);
      if (!place) continue;
      const { x, y } = place;
      taken.push({ x: x - 4, y: y - 4, width: width + 8, height: height + 8 });
      pen.beginPath();
      pen.roundRect(x, y, width, height, 6);
      pen.fillStyle = this.#themed("surface");
      pen.strokeStyle = colour;
      pen.fill();
      pen.stroke();
      pen.fillStyle = this.#themed("text");
      pen.fillText(name, x + 7, y + height / 2 + 0.5);
    }
  }

  /** @param {Stroke[]} strokes @param {boolean} isLit */
  #paintStrokes(strokes, isLit) {
    const { pen } = this;
    const { scale } = this.camera;
    const hairline = 1 / (scale * devicePixelRatio);
    const usual = isLit ? Math.max(2, 1.5 / scale) : Math.max(1.25, hairline);
    pen.lineWidth = strokes.length > MANY_STROKES ? hairline * 0.99 : usual;
    const byInk = groupBy(strokes, (stroke) => stroke.ink);
    for (const ink of /** @type {Ink[]} */ (Object.keys(INKS))) {
      const colour = this.#themed(INKS[ink][isLit ? 1 : 0]);
      pen.strokeStyle = colour;
      pen.fillStyle = colour;
      for (const stroke of byInk.get(ink) ?? []) this.#paintStroke(stroke, scale >= NAMED_SCALE);
    }
    pen.setLineDash([]);
  }

  /** @param {Stroke} stroke @param {boolean} inDetail */
  #paintStroke({ x1, y1, x2, y2, corners, isDashed, arrow }, inDetail) {
    const { pen } = this;
    const endX = inDetail && arrow > 0 ? x2 - ARROW : x2;
    const middle = (x1 + endX) / 2;
    if (inDetail) pen.setLineDash(isDashed ? [4, 4] : []);
    pen.beginPath();
    pen.moveTo(x1, y1);
    corners?.forEach(([x, y], at) => {
      const [nextX, nextY] = corners[at + 1] ?? [x2, y2];
      pen.arcTo(x, y, nextX, nextY, CORNER);
    });
    if (corners || y1 === y2) pen.lineTo(endX, y2);
    else pen.bezierCurveTo(middle, y1, middle, y2, endX, y2);
    pen.stroke();
    if (!inDetail || arrow === 0) return;
    const [x, y] = arrow > 0 ? [x2, y2] : [x1, y1];
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(x - arrow * ARROW, y - ARROW * 0.6);
    pen.lineTo(x - arrow * ARROW, y + ARROW * 0.6);
    pen.fill();
  }

  /** @param {GraphNode} node */
  #colourOf(node) {
    if (node.mark) return this.#themed(`${node.mark.tone}-line`);
    if (node.data.refusals) return this.#themed("unknown-line");
    return node.folder?.colour ?? this.#themed("neutral");
  }

  /** @param {Card} card @param {boolean} isSelected */
  #paintCard({ node, x, y, width, height }, isSelected) {
    const { pen } = this;
    const { scale } = this.camera;
    const colour = this.#colourOf(node);
    const isNamed = scale >= NAMED_SCALE;
    pen.fillStyle = isNamed ? this.#themed("surface") : colour;
    if (!isNamed && !isSelected)
      return pen.fillRect(x, y, Math.max(width, 1 / scale), Math.max(height, 0.5 / scale));

    pen.beginPath();
    pen.roundRect(x, y, width, height, 9);
    pen.fill();
    pen.strokeStyle = isSelected ? this.#themed("accent") : colour;
    pen.lineWidth = (isSelected ? 2.5 : 1) / scale;
    pen.stroke();
    if (!isNamed) return;

    const size = NAME_SIZE / scale;
    const most = Math.max(Math.floor(height / (size * 1.15)), 1);
    const lines = nameLines(node.name, (width - size) / (size * 0.55), Math.min(most, 4));
    const top = y + Math.min(height, (lines.length + 1) * size * 1.15) / 2;
    pen.fillStyle = this.#themed("text");
    pen.textBaseline = "middle";
    lines.forEach((line, at) => {
      const lineY = top + (at - (lines.length - 1) / 2) * size * 1.15;
      pen.fillText(visibleText(line), x + size / 2, lineY, width - size);
    });
  }
}
