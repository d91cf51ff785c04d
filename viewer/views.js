// A view is the part of the graph that a route asks for: which cards, which of their columns, and
// which lines between those.

import { isHot } from "./change.js";
import { nodeLineage, reachable } from "./project.js";
import { counted } from "./words.js";

/** @import { Change } from "./change.js" */
/** @import { Column, GraphNode, Project } from "./project.js" */
/** @import { Route, RouteWords } from "./route.js" */
/**
 * @typedef {object} Strand a line from a column
 * @property {Column} from
 * @property {Column} [to] absent where it decides the rows of the whole relation
 */
/** @typedef {{from: GraphNode, to: GraphNode, strands: Strand[]}} Link */
/**
 * @typedef {object} View
 * @property {string} key equal for views that show the same
 * @property {string} kind
 * @property {RouteWords} context what a link to one of its cards must say to stay in it
 * @property {GraphNode[]} nodes
 * @property {Link[]} links
 * @property {Map<GraphNode, Column[]>} rows the columns that a card shows before it is opened
 * @property {string} [omitted] what it leaves out, in words
 * @property {Set<GraphNode>} faint cards that are only there for context
 */

/** Up to this many cards can be read without zooming far. */
const FEW_CARDS = 40;
const FEW_PARENTS = 8;
const MANY_UNREAD = 100;
const MANY_SOURCES = 1000;
const FEW_ROWS = 8;
const TRACES = ["near", "upstream", "downstream", "lineage"];

/** @param {Set<GraphNode>} shown @returns {Link[]} */
function linksAmong(shown) {
  return [...shown].flatMap((to) =>
    to.parents.filter((from) => shown.has(from)).map((from) => ({ from, to, strands: [] })),
  );
}

/**
 * @param {string} kind @param {string} name @param {RouteWords} context
 * @param {Iterable<GraphNode>} cards @param {Iterable<GraphNode>} [around] @returns {View}
 */
function plainView(kind, name, context, cards, around = []) {
  const own = new Set(cards);
  const faint = new Set([...around].filter((node) => !own.has(node)));
  const shown = new Set([...own, ...faint].filter((node) => !node.isTest));
  const links = linksAmong(shown).filter((link) => own.has(link.from) || own.has(link.to));
  return {
    key: `${kind} ${name}`,
    kind,
    context,
    nodes: [...shown],
    links,
    rows: new Map(),
    faint,
  };
}

/**
 * Adds what the tasks run. A line to each would hide the rest, so they go to where a task starts.
 * @param {View} view @param {GraphNode[]} tasks
 */
function withRuns(view, tasks) {
  const shown = new Set(view.nodes);
  const links = tasks.flatMap((task) => {
    const built = new Set(task.runs.filter((node) => !node.isTest));
    const starts = [...built].filter((node) => !node.parents.some((parent) => built.has(parent)));
    for (const node of built.size <= FEW_CARDS ? built : starts) shown.add(node);
    return starts
      .filter((to) => !task.children.includes(to))
      .map((to) => ({ from: task, to, strands: [] }));
  });
  if (links.length === 0) return view;
  return { ...view, nodes: [...shown], links: [...linksAmong(shown), ...links] };
}

/** Every line from a column of one relation to a column of the other. @param {Link} link */
export function allStrands({ from, to }) {
  const strands = [];
  for (const column of to.columns) {
    for (const input of column.inputs) {
      if (input.node === from) strands.push({ from: input, to: column });
    }
  }
  return strands;
}

/** @param {View} view @param {Set<Column>} columns */
function showColumns(view, columns) {
  for (const node of view.nodes) {
    view.rows.set(
      node,
      node.columns.filter((column) => columns.has(column)),
    );
  }
  return view;
}

/**
 * What one of the TRACES shows on each side of `start`, with it.
 * @template T @param {string} trace @param {T} start
 * @param {(item: T) => T[]} up @param {(item: T) => T[]} down
 */
function traceFrom(trace, start, up, down) {
  /** @param {(item: T) => T[]} next */
  const side = (next) =>
    trace === "near" ? new Set([start, ...next(start)]) : reachable([start], next);
  return {
    above: side(trace === "downstream" ? () => [] : up),
    below: side(trace === "upstream" ? () => [] : down),
  };
}

/** @param {Column} column @param {string} trace */
function columnView(column, trace) {
  const { above, below } = traceFrom(
    trace,
    column,
    (other) => other.inputs,
    (other) => other.outputs,
  );
  const columns = new Set([...above, ...below]);
  const deciders = new Set(trace === "upstream" ? [] : trace === "near" ? [column] : below);
  const deciding = [...deciders].flatMap((other) => other.users);
  const cards = [...columns].map((other) => other.node);
  const view = plainView(
    "column",
    `${trace} ${column.node.id} ${column.name}`,
    trace === "lineage" ? {} : { view: trace },
    cards,
    deciding,
  );
  for (const link of view.links) {
    const values = allStrands(link).filter(
      ({ from, to }) => (above.has(to) && above.has(from)) || (below.has(from) && below.has(to)),
    );
    const rows = link.to.references.filter((from) => from.node === link.from && deciders.has(from));
    link.strands = [...values, ...rows.map((from) => ({ from }))];
  }
  view.links = view.links.filter((link) => link.strands.length > 0);
  return showColumns(view, columns);
}

/** @param {GraphNode} node @param {boolean} hasRoom */
function changedRows(node, hasRoom) {
  const notable = node.columns.filter(({ mark }) => mark && mark.tone !== "same");
  const own = notable.filter(({ mark }) => mark?.changes.length);
  if (hasRoom && node.mark?.own && node.columns.length <= FEW_ROWS) return node.columns;
  return (hasRoom && notable.length <= FEW_ROWS ? notable : own).slice(0, FEW_ROWS);
}

/** @param {Change} change */
function changeView({ nodes }) {
  const hasRoom = nodes.length <= FEW_CARDS;
  const parents = nodes.flatMap((node) => (node.mark?.own || node.mark?.task ? node.parents : []));
  const around = new Set(parents).size <= FEW_PARENTS && hasRoom ? parents : [];
  const view = plainView("change", "", { view: "change" }, nodes, around);
  for (const link of view.links) {
    if (!link.from.columns.some((column) => isHot(column.mark))) continue;
    const rows = link.to.references.filter((from) => from.node === link.from);
    const strands = [...allStrands(link), ...rows.map((from) => ({ from }))];
    link.strands = strands.filter(({ from }) => isHot(from.mark));
  }
  return showColumns(view, new Set(nodes.flatMap((node) => changedRows(node, hasRoom))));
}

/** @param {Project} project @param {GraphNode} node */
function bestViewOf(project, node) {
  if (node.mark && project.change && project.change.nodes.length <= FEW_CARDS) return "change";
  if (node.runs.length > 0) return "near";
  if (project.cards.length <= FEW_CARDS) return "project";
  return nodeLineage(node).size <= FEW_CARDS ? "lineage" : "near";
}

/**
 * Some projects declare thousands of sources, which would hide all else. Search still finds them.
 * @param {GraphNode[]} cards @returns {[GraphNode[], string]} those to leave out, and in words
 */
function crowdOf(cards) {
  const sources = cards.filter((node) => ["source", "external"].includes(node.kind) && !node.mark);
  const unread = sources.filter((node) => node.children.length === 0);
  if (sources.length - unread.length > MANY_SOURCES) {
    return [sources, `${counted(sources.length, "source")} and outside tables`];
  }
  if (unread.length <= MANY_UNREAD) return [[], ""];
  return [unread, `${counted(unread.length, "source")} that nothing reads`];
}

/** @param {Project} project @param {GraphNode} [selected] */
function projectView({ cards }, selected) {
  const [crowd, omitted] = crowdOf(cards);
  const hidden = new Set(crowd);
  const name = selected && hidden.delete(selected) ? selected.id : "";
  const shown = cards.filter((node) => !hidden.has(node));
  return { ...plainView("project", name, { view: "project" }, shown), omitted };
}

/** @param {GraphNode[]} nodes */
function neighboursOf(nodes) {
  return nodes.flatMap((node) => [...node.parents, ...node.children]);
}

/** @param {Project} project @param {Route} route @returns {View} */
export function viewOf(project, { node, column, term, dag, folder, view }) {
  if (column) return columnView(column, view && TRACES.includes(view) ? view : "lineage");
  if (folder) {
    const around = neighboursOf(folder.nodes);
    const hasRoom = new Set(around).size <= folder.nodes.length + FEW_CARDS;
    const context = { folder: folder.path };
    return plainView("folder", folder.path, context, folder.nodes, hasRoom ? around : []);
  }
  if (dag) {
    const around = neighboursOf(dag.tasks);
    return withRuns(
      plainView("dag", dag.data.id, { dag: dag.data.id }, dag.tasks, around),
      dag.tasks,
    );
  }
  if (term) {
    const cards = [...term.relations, ...term.columns.map((bound) => bound.node)];
    const shown = plainView("term", term.data.id, {}, cards, neighboursOf(cards));
    return showColumns(shown, new Set(term.columns));
  }

  const kind = view ?? (node ? bestViewOf(project, node) : "change");
  if (node && TRACES.includes(kind)) {
    const { above, below } = traceFrom(
      kind,
      node,
      (other) => other.parents,
      (other) => other.children,
    );
    const traced = plainView(kind, node.id, { view }, [...above, ...below]);
    return kind === "upstream" ? traced : withRuns(traced, [node]);
  }
  if (project.change && kind === "change") return changeView(project.change);
  return projectView(project, node);
}
