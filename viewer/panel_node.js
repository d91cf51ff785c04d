// The panel's pages for a relation or a task, and for a column.

import { composeColumn, ownPhrase, phraseText } from "./compose.js";
import { make, wrappable } from "./dom.js";
import { nodeGlyph } from "./icons.js";
import { brokenItem, columnEdit, relationEdits, taskEdits } from "./panel_change.js";
import {
  badge,
  codeText,
  columnItem,
  conditionList,
  cutRemark,
  factList,
  foldedPart,
  itemLink,
  lazyList,
  listSection,
  nodeItem,
  panelHeading,
  panelSection,
  prose,
  refusalSection,
  remark,
  termItem,
  testItem,
} from "./panel_parts.js";
import { reachable } from "./project.js";
import { columnHref, hrefOf, nodeHref } from "./route.js";
import { colouredSql, phraseElement } from "./sql.js";
import { counted, kindNoun, placeText, sentence } from "./words.js";

/** @import { Column, GraphNode, Project } from "./project.js" */

const FEW_CONDITIONS = 6;
const KNOWN_FROM = {
  documentation: "It is known from the documentation.",
  reader: "It is known because a reader names it.",
  guess: "A reader names it, and may mean a column of another relation.",
};

/** @param {Project} project @param {GraphNode} node */
function nodeChange(project, node) {
  const { own, task, reason } = node.mark ?? {};
  const broken = project.change?.data.broken.filter((reader) => reader.id === node.id) ?? [];
  return (
    (own || task || reason || broken.length > 0) &&
    panelSection(
      "In this change",
      broken.map((reader) => brokenItem(project, reader)),
      own && relationEdits(node, own),
      task && taskEdits(task),
      reason && remark(`To be rebuilt: ${reason}.`),
      own?.semantic === "equivalent" && remark("It gives the same data from the same inputs."),
    )
  );
}

/** @param {Column} column */
function ownColumnItem(column) {
  const detail = badge(column.mark) ?? column.data.type?.toLowerCase();
  return itemLink(columnHref(column), null, codeText(column.name), detail);
}

/** @param {GraphNode} node */
function sqlSection({ data }) {
  const content = () => [
    make("code", { class: "sql listing", tabindex: "0" }, colouredSql(data.sql ?? "")),
    data.sql_cut && cutRemark("render"),
  ];
  return data.sql && make("section", "", foldedPart("Rendered SQL", content));
}

/** @param {Project} project @param {GraphNode} node */
export function nodePanel(project, node) {
  const { data, dag } = node;
  const isTask = node.kind === "task";
  const refused = project.change?.data.refusals.filter((refusal) => refusal.node === node.name);
  const terms = project.terms.filter(
    (term) => term.relations.includes(node) || term.columns.some((column) => column.node === node),
  );
  return [
    panelHeading([nodeGlyph(node), kindNoun(node), badge(node.mark)], node.name),
    prose(data.description),
    factList({
      Repository: data.repository,
      File: codeText(placeText(data)),
      Table: codeText(data.table),
      "Built as": data.materialization !== node.kind && data.materialization,
      Operator: codeText(data.operator),
      "Part of": dag && make("a", { href: hrefOf({ dag: dag.data.id }) }, dag.data.name),
      Tags: data.tags?.join(", "),
    }),
    isTask && data.incomplete && remark("Some of what it runs is only known at run time."),
    refusalSection(project, refused?.length ? refused : (data.refusals ?? [])),
    nodeChange(project, node),
    data.conditions && panelSection("Conditions on its rows", conditionList(project, node)),
    listSection("Columns", node.columns, ownColumnItem, 12),
    data.open && remark("It may have other columns too: nothing declares them all."),
    listSection("Runs", node.runs, (run) => (run.isTest ? testItem(run) : nodeItem(run))),
    listSection(isTask ? "Comes after" : "Reads", node.parents, nodeItem),
    listSection(isTask ? "Comes before" : "Read by", node.children, nodeItem),
    listSection("Run by", node.tasks, nodeItem),
    listSection("Tests", node.tests, testItem, 4),
    listSection("Business terms", terms, termItem),
    sqlSection(node),
  ];
}

/** @param {Project} project @param {Column} column */
function formulaSections(project, column) {
  const { formulas } = column;
  if (formulas.length === 0) return null;
  const own = formulas.map((formula) => ownPhrase(project, formula.text));
  const { phrase, parts } = composeColumn(project, column);
  const addsNothing = parts.length === 0 && phraseText(phrase) === phraseText(own[0]);
  return [
    panelSection(
      "Formula",
      formulas.map(({ label, cut }, at) => [
        formulas.length > 1 && label && make("span", "label", label),
        phraseElement(own[at]),
        cut && cutRemark("explain"),
      ]),
    ),
    !addsNothing &&
      panelSection(
        "In terms of its sources",
        phraseElement(phrase),
        lazyList(parts, (part) =>
          make(
            "div",
            "part",
            remark("where ", codeText(part.column.fullName), " is"),
            phraseElement(part.phrase),
          ),
        ),
      ),
  ];
}

/** @param {Project} project @param {GraphNode} node @param {boolean} isOpen */
function conditionsOnTheWay(project, node, isOpen) {
  const count = make("span", "detail", counted(node.data.conditions?.length ?? 0, "condition"));
  const summary = [make("span", "name", wrappable(node.name)), count];
  return foldedPart(summary, () => conditionList(project, node), isOpen);
}

/** @param {Project} project @param {Column} column */
export function columnPanel(project, column) {
  const { node, data, mark } = column;
  const above = [...reachable([column], (other) => other.inputs)];
  const below = [...reachable([column], (other) => other.outputs)];
  const onTheWay = [...new Set(above.map((other) => other.node))];
  const unclear = onTheWay.filter((other) => other.data.incomplete).map((other) => other.name);
  const sources = above.filter((other) => other !== column && other.formulas.length === 0);
  const users = [...new Set(below.flatMap((other) => other.users))];
  const shaping = onTheWay.filter((other) => other.data.conditions);
  const hasFewConditions =
    shaping.flatMap((other) => other.data.conditions).length <= FEW_CONDITIONS;
  const isSource =
    column.formulas.length === 0 &&
    unclear.length === 0 &&
    !mark?.changes.length &&
    !node.data.earlier;
  const relation = make("a", { href: nodeHref(node) }, wrappable(node.name));
  return [
    panelHeading([nodeGlyph(node), relation, badge(mark)], column.name),
    prose(data.description),
    factList({ Type: codeText(data.type) }),
    isSource &&
      remark("No SQL here writes this column. ", data.known_from && KNOWN_FROM[data.known_from]),
    unclear.length > 0 &&
      make(
        "p",
        "notice unknown",
        `Lineage may be missing: ${sentence(unclear)} was not fully understood.`,
      ),
    mark?.changes.length &&
      panelSection(
        "In this change",
        mark.changes.map((change) => columnEdit(node, change, false)),
      ),
    formulaSections(project, column),
    listSection("Source columns", sources, columnItem),
    listSection("Conditions on the way", shaping, (other) =>
      conditionsOnTheWay(project, other, hasFewConditions),
    ),
    listSection("Flows into", below.slice(1), columnItem),
    listSection(
      "Decides the rows of",
      users.filter((user) => !user.isTest),
      nodeItem,
    ),
    listSection(
      "Tests",
      column.users.filter((user) => user.isTest),
      testItem,
    ),
    listSection(
      "Business terms",
      project.terms.filter((term) => term.columns.includes(column)),
      termItem,
    ),
  ];
}
