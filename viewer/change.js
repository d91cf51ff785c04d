// Marks each node and column with what a change does to it.
//
// Invariant: "same" is only ever said of what the diff proved, and nothing above it reaches.

import { groupBy } from "./folders.js";
import { Column, GraphNode, reachable } from "./project.js";

/** @import { ChangeData, ColumnChange, Downstream, NodeData } from "./data.js" */
/** @import { RelationChange, Status, TaskChange } from "./data.js" */
/** @import { Project } from "./project.js" */
/** @typedef {"broken" | "breaking" | "unknown" | "reached" | "added" | "edited" | "same"} Tone */
/** @typedef {{tone: Tone, label: string, changes: ColumnChange[]}} ColumnMark */
/**
 * @typedef {object} NodeMark
 * @property {Tone} tone
 * @property {string} label
 * @property {RelationChange} [own]
 * @property {TaskChange} [task]
 * @property {boolean} [isReached] by a change above it
 * @property {string} [reason] why it must be rebuilt
 */
/** @typedef {{data: ChangeData, nodes: GraphNode[]}} Change */

/** The worst first. @type {Tone[]} */
export const TONES = ["broken", "breaking", "unknown", "reached", "added", "edited", "same"];

/** Whether its data may differ. @param {{tone: Tone} | undefined} mark */
export function isHot(mark) {
  return mark !== undefined && TONES.indexOf(mark.tone) <= TONES.indexOf("reached");
}

/** @param {{tone: Tone} | undefined} mark @param {Tone} tone */
function isMilder(mark, tone) {
  return !mark || TONES.indexOf(mark.tone) > TONES.indexOf(tone);
}

/** @param {GraphNode} node @param {Tone} tone @param {string} label */
function markNode(node, tone, label) {
  if (!node.mark || isMilder(node.mark, tone)) node.mark = { ...node.mark, tone, label };
  return node.mark;
}

/** @param {Column} column @param {Tone} tone @param {string} label */
function markColumn(column, tone, label) {
  if (!column.mark || isMilder(column.mark, tone)) {
    column.mark = { tone, label, changes: column.mark?.changes ?? [] };
  }
  return column.mark;
}

/** @param {RelationChange} relation @returns {[Tone, string]} */
export function relationVerdict(relation) {
  if (relation.status === "added") return ["added", "added"];
  if (relation.status === "removed") return ["breaking", "removed"];
  if (relation.semantic === "indeterminate") return ["unknown", "not understood"];
  if (relation.semantic === "equivalent") return ["same", "proved equivalent"];
  const { rows, columns, config } = relation;
  const breaks =
    rows.breaking ||
    columns.some((column) => column.breaking) ||
    config.some((setting) => setting.changes_data);
  const onlyAdds = !breaks && columns.some((column) => column.change === "added");
  return onlyAdds ? ["added", "columns added"] : ["breaking", "meaning changed"];
}

/** @param {ColumnChange} column @returns {[Tone, string]} */
export function columnVerdict(column) {
  if (column.change === "added") return ["added", "added"];
  if (column.change === "removed") return ["breaking", "removed"];
  if (column.change === "type_changed") return ["breaking", "retyped"];
  if (column.semantic === "indeterminate") return ["unknown", "unknown"];
  return column.breaking ? ["breaking", "changed"] : ["same", "proved equivalent"];
}

/** @param {{status: Status}} change of a DAG or a task @returns {[Tone, string]} */
export function scheduleVerdict({ status }) {
  return status === "added"
    ? ["added", status]
    : ["breaking", status === "removed" ? status : "changed"];
}

/** What only the base has gets a card too. @param {Project} project @param {Pick<NodeData, "id" | "name" | "kind" | "path">} data */
function cardFor(project, { id, name, kind, path }) {
  const known = project.byId.get(id);
  const node = known ?? new GraphNode({ id, name, kind, path });
  if (!known) project.addCard(node);
  return node;
}

/** @param {Project} project @param {RelationChange} relation */
function markRelation(project, relation) {
  const node = cardFor(project, relation);
  markNode(node, ...relationVerdict(relation)).own = relation;
  for (const change of relation.columns) {
    let column = node.findColumn(change.name);
    if (!column) {
      column = new Column(node, { name: change.name, type: change.was_type ?? undefined });
      node.columns.push(column);
    }
    markColumn(column, ...columnVerdict(change)).changes.push(change);
  }
  return node;
}

/** @param {Project} project @param {ChangeData} data */
function markBroken(project, data) {
  for (const broken of data.broken) {
    const reader = project.byId.get(broken.id);
    const relation = project.byId.get(broken.relation_id);
    if (!reader) continue;
    markNode(reader, "broken", "will fail");
    if (!relation) continue;
    reader.addParent(relation);
    const column = broken.column ? relation.findColumn(broken.column) : undefined;
    if (column && !reader.references.includes(column)) reader.references.push(column);
  }
}

/**
 * The diff gives names, so they are looked up among what lies below the change.
 * @param {GraphNode} node @param {RelationChange} relation @param {Map<string, GraphNode[]>} all
 */
function markReach(node, { rows, columns }, all) {
  /** @type {Set<GraphNode> | undefined} */
  let below;
  /** @param {string} name */
  const named = (name) => {
    const namesakes = all.get(name) ?? [];
    if (namesakes.length < 2) return namesakes;
    below ??= reachable(node.children, (other) => other.children);
    const likely = namesakes.filter((other) => below?.has(other));
    return likely.length > 0 ? likely : namesakes;
  };
  /** @param {Downstream} reach */
  const mark = (reach) => {
    for (const other of [...reach.relations, ...reach.exposures, ...reach.tasks].flatMap(named)) {
      markNode(other, "reached", "affected").isReached = true;
    }
    for (const { relation, column } of reach.columns) {
      for (const found of named(relation).map((other) => other.findColumn(column))) {
        if (found && found.mark?.tone !== "added") markColumn(found, "reached", "affected");
      }
    }
  };
  for (const change of [rows, ...columns]) mark(change.downstream);
}

/** @param {Project} project @param {ChangeData} data */
function markRebuilt(project, data) {
  for (const { id, cause, reason } of data.rebuild.reasons) {
    const node = project.byId.get(id);
    if (!node) continue;
    const isReached = cause === "reads_change" || cause === "unknown";
    if (cause === "unknown") markNode(node, "unknown", "may differ");
    if (isReached) markNode(node, "reached", "affected").isReached = true;
    (node.mark ?? markNode(node, "edited", "to rebuild")).reason = reason;
  }
}

/** The diff leaves a column out only if it is proved equivalent. @param {GraphNode} node */
function markProvedColumns(node) {
  const { own, isReached, tone } = node.mark ?? {};
  const hasSameRows =
    own?.status === "modified" &&
    own.rows.semantic === "equivalent" &&
    own.semantic !== "indeterminate" &&
    !own.config.some((setting) => setting.changes_data);
  if (!hasSameRows || isReached || tone === "broken" || node.findColumn("*")) return;
  for (const column of node.columns) {
    if (column.data.known_from === undefined) markColumn(column, "same", "proved equivalent");
  }
}

/** @param {Project} project @param {ChangeData} data @returns {Change} */
export function markChange(project, data) {
  const changed = data.relations.map((relation) => markRelation(project, relation));
  for (const [id, parents] of Object.entries(project.data.former_parents ?? {})) {
    for (const parent of parents.map((other) => project.byId.get(other))) {
      if (parent) project.byId.get(id)?.addParent(parent);
    }
  }
  for (const task of data.dags.flatMap((dag) => dag.tasks)) {
    markNode(cardFor(project, { ...task, kind: "task" }), ...scheduleVerdict(task)).task = task;
  }
  markBroken(project, data);
  const byName = groupBy(project.cards, (node) => node.data.full_name ?? node.name);
  changed.forEach((node, position) => {
    markReach(node, data.relations[position], byName);
  });
  markRebuilt(project, data);
  for (const { node: name } of data.refusals) {
    for (const node of byName.get(name ?? "") ?? []) markNode(node, "unknown", "not understood");
  }
  // With a selection, a change above may not have been reported.
  if (!project.data.selection) changed.forEach(markProvedColumns);
  return { data, nodes: project.cards.filter((node) => node.mark) };
}
