// The data with its positions resolved, and each link known from both ends.

import { groupByFolder } from "./folders.js";

/** @import { ColumnData, DagData, Formula, NodeData, NodeDetails, PageData, TermData } from "./data.js" */
/** @import { Change, ColumnMark, NodeMark } from "./change.js" */
/** @import { Folder } from "./folders.js" */
/** @typedef {{data: TermData, relations: GraphNode[], columns: Column[]}} Term */
/** @typedef {{data: DagData, tasks: GraphNode[]}} Dag */

const BINDS_PRIMARY = 9;
/** Shared, since there are very many columns. @type {never[]} */
const NO_LINKS = [];
Object.freeze(NO_LINKS);

export class Column {
  /** @type {Column[]} */ inputs = NO_LINKS;
  /** @type {Column[]} These come with the details. */ outputs = NO_LINKS;
  /** @type {GraphNode[]} So do those whose rows it decides, and its tests. */ users = NO_LINKS;
  /** @type {ColumnMark | undefined} */ mark;

  /** @param {GraphNode} node @param {ColumnData} data */
  constructor(node, data) {
    this.node = node;
    this.data = data;
    this.name = data.name;
  }

  get fullName() {
    return `${this.node.name}.${this.name}`;
  }

  /** @returns {Formula[]} */
  get formulas() {
    const { copies, formulas = [] } = this.data;
    return copies === undefined ? formulas : [{ text: [[copies, 0]], binds: BINDS_PRIMARY }];
  }
}

/** A relation, an exposure, a test or a task. All but tests have a card. */
export class GraphNode {
  /** @type {GraphNode[]} */ parents = [];
  /** @type {GraphNode[]} */ children = [];
  /** @type {GraphNode[]} */ tests = [];
  /** @type {GraphNode[]} Those that run it. */ tasks = [];
  /** @type {GraphNode[]} What a task runs. */ runs = [];
  /** @type {Column[]} */ references = [];
  /** @type {Folder | undefined} */ folder;
  /** @type {Dag | undefined} */ dag;
  /** @type {NodeMark | undefined} */ mark;

  /** @param {NodeData} data */
  constructor(data) {
    this.data = data;
    this.id = data.id;
    this.name = data.name;
    this.kind = data.kind;
    this.isTest = data.kind.endsWith("_test");
    this.columns = (data.columns ?? []).map((column) => new Column(this, column));
  }

  /** @param {string} name */
  findColumn(name) {
    const folded = name.toLowerCase();
    return (
      this.columns.find((column) => column.name === name) ??
      this.columns.find((column) => column.name.toLowerCase() === folded)
    );
  }

  /** @param {GraphNode} parent */
  addParent(parent) {
    if (parent === this || this.parents.includes(parent)) return;
    this.parents.push(parent);
    (this.isTest ? parent.tests : parent.children).push(this);
  }
}

/** @template T @param {(T | null)[]} all @param {number[] | undefined} positions @returns {T[]} */
export function atPositions(all, positions = []) {
  return positions.map((position) => all[position]).filter((item) => item != null);
}

/** @template T @param {T[]} links @param {T} link */
function withLink(links, link) {
  if (links === NO_LINKS) return [link];
  links.push(link);
  return links;
}

export class Project {
  /** @type {Change | undefined} */ change;

  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.entries = data.nodes.map((node) => node && new GraphNode(node));
    const listed = this.entries.filter((node) => node !== null);
    this.columns = listed.flatMap((node) => node.columns);
    for (const node of listed) this.#link(node);

    const tasks = data.tasks.map((task) => new GraphNode({ ...task, kind: "task" }));
    /** @type {Dag[]} */
    this.dags = data.dags.map((dag) => ({ data: dag, tasks: atPositions(tasks, dag.tasks) }));
    this.#linkTasks(tasks);
    /** @type {Term[]} */
    this.terms = data.terms.map((term) => ({
      data: term,
      relations: atPositions(this.entries, term.relations),
      columns: atPositions(this.columns, term.columns),
    }));

    this.nodes = [...listed, ...tasks];
    this.byId = new Map(this.nodes.map((node) => [node.id, node]));
    this.cards = this.nodes.filter((node) => !node.isTest);
    // On the page of a change, colour says what changed and nothing else.
    const models = this.cards.filter((node) => node.kind === "model");
    this.folders = data.change || models.length === 0 ? [] : groupByFolder(models);
  }

  /** Adds all that the first picture can do without. @param {(NodeDetails | null)[]} details */
  addDetails(details) {
    this.entries.forEach((node, position) => {
      const { columns, ...rest } = details[position] ?? {};
      if (!node) return;
      Object.assign(node.data, rest);
      columns?.forEach((column, at) => {
        Object.assign(node.columns[at].data, column);
      });
    });
    for (const node of this.nodes) {
      for (const column of node.references) column.users = withLink(column.users, node);
      for (const column of node.columns) {
        for (const input of column.inputs) input.outputs = withLink(input.outputs, column);
      }
    }
  }

  /** By its id, or else by its name. @param {string} name */
  find(name) {
    return this.byId.get(name) ?? this.cards.find((node) => node.name === name);
  }

  /** For what only the base of a change has. @param {GraphNode} node */
  addCard(node) {
    this.nodes.push(node);
    this.cards.push(node);
    this.byId.set(node.id, node);
  }

  /** @param {GraphNode} node */
  #link(node) {
    for (const parent of atPositions(this.entries, node.data.parents)) node.addParent(parent);
    node.references = atPositions(this.columns, node.data.references);
    for (const column of node.columns) {
      const { copies, inputs } = column.data;
      const all =
        copies === undefined ? inputs?.map((at) => this.columns[at]) : [this.columns[copies]];
      if (all) column.inputs = all.includes(column) ? all.filter((input) => input !== column) : all;
    }
  }

  /** @param {GraphNode[]} tasks */
  #linkTasks(tasks) {
    this.data.tasks.forEach((data, position) => {
      const task = tasks[position];
      task.dag = this.dags[data.dag];
      task.runs = atPositions(this.entries, data.runs);
      for (const next of atPositions(tasks, data.precedes)) next.addParent(task);
      for (const written of atPositions(this.entries, data.writes)) written.addParent(task);
      for (const read of atPositions(this.entries, data.reads)) {
        if (!task.children.includes(read)) task.addParent(read);
      }
      for (const node of task.runs) node.tasks.push(task);
    });
  }
}

/**
 * All that `next` leads to from `starts`, with those, nearest first.
 * @template T @param {Iterable<T>} starts @param {(item: T) => T[]} next
 */
export function reachable(starts, next) {
  const seen = new Set(starts);
  for (const item of seen) for (const other of next(item)) seen.add(other);
  return seen;
}

/** With what it runs, if it is a task. @param {GraphNode} node */
export function nodeLineage(node) {
  const below = reachable([node], (other) => other.children);
  return new Set([...reachable([node], (other) => other.parents), ...below, ...node.runs]);
}
