// The picture: holds the scene, the camera and what is emphasised, and draws at most once a frame.

import { Camera } from "./camera.js";
import { CardLayer } from "./cards.js";
import { shellPart } from "./dom.js";
import { NEAR_SCALE, Painter } from "./paint.js";
import { nodeLineage, reachable } from "./project.js";
import { makeScene, portOffset, ROW_HEIGHT } from "./scene.js";

/** @import { Spot } from "./cards.js" */
/** @import { Emphasis } from "./paint.js" */
/** @import { Column, GraphNode } from "./project.js" */
/** @import { Scene, Wire } from "./scene.js" */
/** @import { View } from "./views.js" */

const READING_SCALE = 0.9;

export class Stage {
  element = shellPart("stage");
  camera = new Camera(() => this.drawSoon());
  painter = new Painter(/** @type {HTMLCanvasElement} */ (shellPart("lines")), this.camera);
  cards = new CardLayer(shellPart("cards"), this.camera);
  /** @type {Scene | undefined} */ scene;
  /** @type {Spot | undefined} */ selected;
  /** @type {Spot | undefined} */ #hovered;
  /** @type {Emphasis} */ #emphasis = { lit: new Set() };
  /** @type {Set<Column> | undefined} */ #traced;
  /** The cards that were opened or closed by hand, by id. @type {Set<string>} */
  #toggled = new Set();
  showsAllColumns = false;
  #frame = 0;

  constructor() {
    this.#measure();
    new ResizeObserver(() => this.#measure()).observe(this.element);
  }

  #measure() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const { camera } = this;
    if (width === camera.width && height === camera.height) return;
    const [right, down] = [(width - camera.width) / 2, (height - camera.height) / 2];
    const bounds = this.scene?.bounds;
    const wasFitted =
      bounds && camera.fittedTo(bounds).scale === camera.scale && camera.shows(bounds);
    Object.assign(camera, { width, height });
    if (wasFitted) camera.jumpTo(camera.fittedTo(bounds));
    else camera.panBy(right, down);
  }

  /** @param {View} view */
  #layOut(view) {
    const keptLength = this.scene?.view === view ? this.scene.bandLength : undefined;
    const isOpen = (/** @type {GraphNode} */ node) =>
      node.columns.length > 0 && this.#toggled.has(node.id) !== this.showsAllColumns;
    const hadFocus = this.element.contains(document.activeElement);
    this.scene = makeScene(
      view,
      new Set(view.nodes.filter(isOpen)),
      this.painter.ruler(),
      this.camera.room,
      keptLength,
    );
    this.#hovered = undefined;
    this.cards.clear();
    if (hadFocus) this.element.focus();
    return this.scene;
  }

  /**
   * A view with the key of the last one keeps the camera, even if its project was read again.
   * @param {View} view @param {Spot} [selected] @param {boolean} [isNewData]
   */
  show(view, selected, isNewData) {
    const earlier = this.scene;
    const isSame = earlier?.view.key === view.key;
    if (!isSame) this.#toggled.clear();
    const scene = earlier && isSame && !isNewData ? earlier : this.#layOut(view);
    this.selected = selected;
    this.#emphasise();

    const card = selected && scene.byNode.get(selected.node);
    const whole = this.camera.fittedTo(scene.bounds);
    const isLarge = ["project", "folder", "change", "near"].includes(view.kind);
    if (!isSame) {
      const isLost = card && isLarge && whole.scale < NEAR_SCALE;
      this.camera.jumpTo(isLost ? this.camera.centredOn(card, READING_SCALE) : whole);
    } else if (card && !isNewData && !this.#isReadable(selected)) {
      this.camera.glideTo(this.#poseFor(selected));
    }
    this.draw();
  }

  fit() {
    if (this.scene) this.camera.glideTo(this.camera.fittedTo(this.scene.bounds));
  }

  /** Opens or closes a card, which stays where it is on the screen. @param {GraphNode} node */
  toggle(node) {
    const before = this.scene?.byNode.get(node);
    if (!this.scene || !before) return;
    if (!this.#toggled.delete(node.id)) this.#toggled.add(node.id);
    const after = this.#layOut(this.scene.view).byNode.get(node) ?? before;
    const { scale } = this.camera;
    this.#emphasise();
    this.camera.panBy((before.x - after.x) * scale, (before.y - after.y) * scale);
    this.draw();
    this.cards.focus(after);
  }

  toggleAll() {
    if (!this.scene) return;
    this.showsAllColumns = !this.showsAllColumns;
    this.#toggled.clear();
    const { bounds } = this.#layOut(this.scene.view);
    const whole = this.camera.fittedTo(bounds);
    this.#emphasise();
    const isLost = this.selected && whole.scale < NEAR_SCALE;
    this.camera.jumpTo(isLost && this.selected ? this.#poseFor(this.selected) : whole);
    this.draw();
  }

  /** @param {Spot} spot */
  #areaOf({ node, column }) {
    const card = this.scene?.byNode.get(node);
    if (!card) return this.camera.visible;
    const y = card.y + portOffset(card, column) - ROW_HEIGHT;
    return { x: card.x, y, width: card.width, height: 2 * ROW_HEIGHT };
  }

  /** @param {Spot} spot */
  #isReadable(spot) {
    return this.camera.scale >= NEAR_SCALE && this.camera.shows(this.#areaOf(spot));
  }

  /** @param {Spot} spot */
  #poseFor(spot) {
    return this.camera.centredOn(this.#areaOf(spot), Math.max(this.camera.scale, READING_SCALE));
  }

  /** Brings it into sight, and gives it the keyboard's focus. @param {Spot} spot */
  focus(spot) {
    const card = this.scene?.byNode.get(spot.node);
    if (!card) return;
    if (!this.#isReadable(spot)) this.camera.jumpTo(this.#poseFor(spot));
    this.hover(spot);
    this.draw();
    this.cards.focus(card, spot.column);
  }

  /** The card at a point of the screen. @param {number} x @param {number} y */
  cardAt(x, y) {
    const { scale, visible } = this.camera;
    const [sceneX, sceneY] = [visible.x + x / scale, visible.y + y / scale];
    const slack = Math.min(3 / scale, 10);
    return this.scene?.cards.find(
      (card) =>
        Math.abs(sceneX - card.x - card.width / 2) <= card.width / 2 + slack &&
        Math.abs(sceneY - card.y - card.height / 2) <= card.height / 2 + slack,
    );
  }

  /** @param {Spot} [spot] */
  hover(spot) {
    if (spot?.node === this.#hovered?.node && spot?.column === this.#hovered?.column) return;
    this.#hovered = spot;
    this.#emphasise();
    this.drawSoon();
  }

  #emphasise() {
    if (!this.scene) return;
    const { wires, view } = this.scene;
    const { selected } = this;
    const spot = this.#hovered ?? (selected?.column ? undefined : selected);
    const isAmongOthers = ["project", "folder", "dag"].includes(view.kind);
    const bright = selected && isAmongOthers ? nodeLineage(selected.node) : undefined;
    const above = spot?.column && reachable([spot.column], (column) => column.inputs);
    const below = spot?.column && reachable([spot.column], (column) => column.outputs);

    /** @param {Wire} wire */
    const isLit = ({ link, strand }) => {
      if (above && below)
        return strand && (below.has(strand.from) || (strand.to && above.has(strand.to)));
      if (bright && spot === selected) return bright.has(link.from) && bright.has(link.to);
      return link.from === spot?.node || link.to === spot?.node;
    };
    const lit = new Set(wires.filter(isLit).flatMap((wire) => wire.strokes));
    this.#emphasis = { lit, bright, selected: selected?.node };
    this.#traced = above && below && new Set([...above, ...below]);
  }

  drawSoon() {
    this.#frame ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    if (!this.scene) return;
    this.painter.paint(this.scene, this.#emphasis);
    this.cards.show(this.scene, this.selected, this.#emphasis.bright, this.#traced);
  }
}
