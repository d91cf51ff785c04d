// Finds relations, columns, tasks and terms by the words of their names and descriptions.

import { eventTarget, fill, make, shellPart } from "./dom.js";
import { icon, nodeGlyph } from "./icons.js";
import { columnHref, hrefOf, nodeHref } from "./route.js";
import { counted, kindNoun } from "./words.js";

/** @import { GraphNode, Project } from "./project.js" */
/**
 * @typedef {object} Findable
 * @property {string} name
 * @property {string} folded its name in lower case
 * @property {string} fullName the same, with its relation
 * @property {string} about its description, in lower case
 * @property {string} detail
 * @property {string | GraphNode} look
 * @property {() => string} href
 */

const MOST_RESULTS = 30;

/**
 * @param {{name: string, description?: string}} item @param {string} detail
 * @param {string | GraphNode} look @param {() => string} href @returns {Findable}
 */
function findable({ name, description = "" }, detail, look, href) {
  const folded = name.toLowerCase();
  const fullName = look === "column" ? `${detail.toLowerCase()}.${folded}` : folded;
  return { name, folded, fullName, about: description.toLowerCase(), detail, look, href };
}

/** In the order that breaks ties. @param {Project} project */
function findablesOf({ cards, terms, dags }) {
  return [
    ...cards.map((node) =>
      findable(node.data, node.dag?.data.name ?? kindNoun(node), node, () => nodeHref(node)),
    ),
    ...terms.map(({ data }) => findable(data, "term", "term", () => hrefOf({ term: data.name }))),
    ...dags.map(({ data }) => findable(data, data.noun, "dag", () => hrefOf({ dag: data.id }))),
    ...cards.flatMap((node) =>
      node.columns.map((column) =>
        findable(column.data, node.name, "column", () => columnHref(column)),
      ),
    ),
  ];
}

/** 0 unless it has every word. @param {Findable} item @param {string[]} words */
function scoreOf({ folded, fullName, about, look }, words) {
  let score = 0;
  for (const word of words) {
    const at = folded.indexOf(word);
    const startsWord = at === 0 || (at > 0 && "_. ".includes(folded[at - 1]));
    if (folded === word || fullName === word) score += 10;
    else if (at >= 0) score += (startsWord ? 5 : 3) + word.length / folded.length;
    else if (fullName.includes(word)) score += 2;
    else if (about.includes(word)) score += 1;
    else return 0;
  }
  // A column's relation alone would bring up all of its columns, before better results.
  return look === "column" ? score * 0.6 : score;
}

export class Search {
  input = /** @type {HTMLInputElement} */ (shellPart("query"));
  list = shellPart("results");
  /** @type {Project | undefined} */ #project;
  /** @type {Findable[] | undefined} Made when first needed. */ #items;
  /** @type {Findable[]} */ #results = [];
  #active = 0;

  constructor() {
    this.input.addEventListener("input", () => this.#find());
    this.input.addEventListener("focus", () => {
      this.input.select();
      this.#find();
    });
    this.input.addEventListener("blur", () => this.#setOpen(false));
    this.input.addEventListener("keydown", (event) => this.#press(event));
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
    this.list.addEventListener("click", (event) => {
      const option = eventTarget(event, "[role=option]");
      if (option) this.#go(this.#results[[...this.list.children].indexOf(option)]);
    });
  }

  /** @param {Project} project */
  use(project) {
    this.#project = project;
    this.#items = undefined;
    if (!this.list.hidden) this.#find();
  }

  /** @param {boolean} isOpen */
  #setOpen(isOpen) {
    this.list.hidden = !isOpen;
    this.input.setAttribute("aria-expanded", `${isOpen}`);
  }

  #find() {
    const words = this.input.value.toLowerCase().split(/\s+/).filter(Boolean);
    this.#results = [];
    this.#setOpen(words.length > 0);
    if (!this.#project || words.length === 0) return;
    this.#items ??= findablesOf(this.#project);
    const found = this.#items
      .map((item) => ({ item, score: scoreOf(item, words) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score);
    this.#results = found.slice(0, MOST_RESULTS).map(({ item }) => item);
    const rest = found.length - MOST_RESULTS;
    fill(
      this.list,
      this.#results.map(({ name, detail, look }, position) =>
        make(
          "li",
          { role: "option", id: `result-${position}` },
          typeof look === "string" ? make("span", "glyph", icon(look)) : nodeGlyph(look),
          make("span", "name", name),
          make("span", "detail", detail),
        ),
      ),
      found.length === 0 && make("li", "remark", "No name or description has these words."),
      rest > 0 &&
        make("li", "remark", `${counted(rest, "more result")}. Add a word to narrow them.`),
    );
    this.#activate(0);
  }

  /** @param {number} position */
  #activate(position) {
    this.#active = (position + this.#results.length) % this.#results.length;
    this.list.querySelectorAll("[role=option]").forEach((option, at) => {
      option.setAttribute("aria-selected", `${at === this.#active}`);
      if (at !== this.#active) return;
      option.scrollIntoView({ block: "nearest" });
      this.input.setAttribute("aria-activedescendant", option.id);
    });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "ArrowDown") this.#activate(this.#active + 1);
    else if (event.key === "ArrowUp") this.#activate(this.#active - 1);
    else if (event.key === "Enter") this.#go(this.#results[this.#active]);
    else if (event.key === "Escape") shellPart("stage").focus();
    else return;
    event.preventDefault();
  }

  /** @param {Findable | undefined} item */
  #go(item) {
    if (!item) return;
    shellPart("stage").focus();
    location.hash = item.href();
  }
}
