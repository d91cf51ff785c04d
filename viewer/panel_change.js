// The panel's account of a change: the whole, and that of one relation or column.

import { columnVerdict, relationVerdict, scheduleVerdict, TONES } from "./change.js";
import { make, wrappable } from "./dom.js";
import { icon } from "./icons.js";
import {
  badge,
  codeText,
  itemLink,
  lazyList,
  listSection,
  nodeItem,
  panelHeading,
  panelSection,
  refusalSection,
  remark,
  warningItem,
} from "./panel_parts.js";
import { columnHref, hrefOf, nodeHref } from "./route.js";
import { colouredSql, comparedSql } from "./sql.js";
import { counted, placeText, sentence } from "./words.js";

/** @import { Change } from "./change.js" */
/** @import { BrokenReader, ChangeData, ColumnChange, Downstream } from "./data.js" */
/** @import { DagChange, RelationChange, RowsChange, TaskChange } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { GraphNode, Project } from "./project.js" */

const NAMES_SHOWN = 6;
/** A word like this would break in half a panel, so its `was` goes above its `now`. */
const LONG_WORD = /\w{22}/;

/** @param {string | null} was @param {string | null} now */
function wasBesideNow(was, now, isBrief = false) {
  const alone = make("code", "sql", colouredSql(was ?? now ?? ""));
  const [before, after] = was && now ? comparedSql(was, now, isBrief) : [alone, alone];
  return (
    (was || now) &&
    make(
      "div",
      LONG_WORD.test(`${was} ${now}`) ? "versus stacked" : "versus",
      was && make("div", "was", make("span", "label", "was"), before),
      now && make("div", "now", make("span", "label", "now"), after),
    )
  );
}

/** @param {Downstream} reach */
function reachText({ columns, relations, tests, exposures, tasks }) {
  const lists = {
    column: columns,
    relation: relations,
    test: tests,
    exposure: exposures,
    task: tasks,
  };
  const parts = Object.entries(lists).filter(([, list]) => list.length > 0);
  const counts = parts.map(([noun, list]) => counted(list.length, noun));
  return parts.length > 0 && `reaches ${sentence(counts)}`;
}

/** @param {Child} name @param {[string, string]} verdict @param {Child} reach @param {...Child} more */
function editElement(name, [tone, label], reach, ...more) {
  const line = make("div", "line", name, badge({ tone, label }), make("span", "detail", reach));
  return make("div", "edit", line, more);
}

/** @param {GraphNode} node @param {ColumnChange} change @param {boolean} isBrief */
export function columnEdit(node, change, isBrief) {
  const column = node.findColumn(change.name);
  const { was_type: wasType, now_type: nowType } = change;
  return editElement(
    make("a", { href: column && columnHref(column) }, codeText(change.name)),
    columnVerdict(change),
    reachText(change.downstream),
    change.change === "type_changed" && wasBesideNow(wasType, nowType),
    (change.change !== "type_changed" || change.was !== change.now) &&
      wasBesideNow(change.was, change.now, isBrief),
    change.variant && remark("When: ", codeText(change.variant)),
    change.note && remark(change.note),
  );
}

/** @param {RowsChange} rows */
function rowsEdit(rows) {
  /** @param {RowsChange["added"]} conditions */
  const text = (conditions) =>
    conditions.map((one) => `${one.label} ${one.text}`).join("\n") || null;
  const [was, now] = [text(rows.removed), text(rows.added)];
  const isUnknown = rows.semantic === "indeterminate";
  if (!rows.breaking && !was && !now) return null;
  return editElement(
    make("b", "", "Rows"),
    isUnknown
      ? ["unknown", "unknown"]
      : rows.breaking
        ? ["breaking", "may differ"]
        : ["same", "same"],
    reachText(rows.downstream),
    wasBesideNow(was, now),
  );
}

/** @param {GraphNode} node @param {RelationChange} relation */
export function relationEdits(node, { status, cause, rows, columns, config, notes, proved_with }) {
  return [
    cause && remark(`Changed through ${cause}.`),
    proved_with.length > 0 && remark(`Proved together with ${sentence(proved_with)}.`),
    status === "modified" && rowsEdit(rows),
    status === "modified" && lazyList(columns, (change) => columnEdit(node, change, true), 4),
    config.map(({ key, was, now, changes_data }) =>
      editElement(
        codeText(key),
        [changes_data ? "breaking" : "edited", "config"],
        null,
        wasBesideNow(was ?? "not set", now ?? "not set"),
      ),
    ),
    notes.map((note) => remark(note)),
  ];
}

/** @param {string[]} names */
function someNames(names) {
  const rest = names.length - NAMES_SHOWN;
  return sentence(rest > 1 ? [...names.slice(0, NAMES_SHOWN), `${rest} more`] : names);
}

/** @param {TaskChange} task */
export function taskEdits({ status, operator, sql, run_by_no_task: abandoned, ...task }) {
  const lists = {
    runs: task.runs,
    "runs the tests": task.tests,
    reads: task.reads,
    writes: task.writes,
    follows: task.follows,
  };
  const isModified = status === "modified";
  return [
    Object.entries(lists).map(([verb, { added, removed }]) => [
      added.length > 0 && remark(`It now ${verb} ${someNames(added)}.`),
      removed.length > 0 && remark(`It no longer ${verb} ${someNames(removed)}.`),
    ]),
    abandoned.length > 0 &&
      make("p", "notice breaking", `No task is known to run ${someNames(abandoned)} any more.`),
    isModified && sql !== "equivalent" && remark("Its SQL changed."),
    isModified && operator.was !== operator.now && wasBesideNow(operator.was, operator.now),
  ];
}

/** @param {Project} project @param {DagChange} dag */
function dagEdits(project, dag) {
  const [tone, label] = scheduleVerdict(dag);
  const { was, now } = dag.schedule;
  const glyph = make("span", "glyph", icon("dag"));
  const href = dag.status === "removed" ? undefined : hrefOf({ dag: dag.id });
  return make(
    "div",
    "changed",
    itemLink(href, glyph, wrappable(dag.name), badge({ tone, label })),
    dag.status === "modified" &&
      was !== now &&
      wasBesideNow(was ?? "no schedule", now ?? "no schedule"),
    lazyList(dag.tasks, (task) => {
      const node = project.byId.get(task.id);
      const name = make("a", { href: node && nodeHref(node) }, codeText(task.name));
      return editElement(name, scheduleVerdict(task), null, taskEdits(task));
    }),
  );
}

/** @param {Project} project @param {BrokenReader} broken */
export function brokenItem(project, broken) {
  const reader = project.byId.get(broken.id);
  const gone = broken.column ? `${broken.relation}.${broken.column}` : broken.relation;
  const href = reader && !reader.isTest && nodeHref(reader);
  return make(
    "div",
    "notice broken",
    make("p", "", make("a", { href }, wrappable(broken.reader)), " still reads ", codeText(gone)),
    remark(codeText(placeText(broken))),
  );
}

/** @param {ChangeData} data */
function rebuildSection({ rebuild }) {
  if (rebuild.empty) return panelSection("Rebuild", remark("Nothing needs to run."));
  const { models, tests, state_modified: naive, full_refresh: stale } = rebuild;
  const command = `dbt build --select ${rebuild.selector}`;
  return panelSection(
    "Rebuild",
    remark(
      `${counted(models.length, "relation")} and ${counted(tests.length, "test")}`,
      naive.length > models.length && `, where state:modified+ would build ${naive.length}`,
      ".",
    ),
    make("code", { class: "sql command", tabindex: "0" }, command),
    stale.length > 0 && remark("With ", codeText("--full-refresh"), `: ${sentence(stale)}.`),
  );
}

/** @param {ChangeData} data @returns {string[]} */
function otherChanges(data) {
  const kinds = { test: data.tests, source: data.sources, exposure: data.exposures };
  return [
    ...data.notes,
    ...Object.entries(kinds).flatMap(([kind, changes]) =>
      Object.entries(changes).flatMap(([how, names]) =>
        names.map((name) => `The ${kind} ${name} was ${how}.`),
      ),
    ),
    ...data.descriptions.map(
      ({ name, column }) => `The description of ${column ? `${name}.${column}` : name} changed.`,
    ),
  ];
}

/** @param {Project} project @param {Change} change */
export function changePanel(project, { data, nodes }) {
  const edited = nodes.flatMap((node) => {
    const own = node.mark?.own;
    return own ? [{ node, own, rank: TONES.indexOf(relationVerdict(own)[0]) }] : [];
  });
  // Of the others, nothing is known but their refusals.
  const differing = edited.filter(
    ({ own }) =>
      own.semantic === "meaning_changed" ||
      own.status !== "modified" ||
      own.config.length > 0 ||
      [own.rows, ...own.columns].some((part) => part.semantic === "meaning_changed"),
  );
  const proved = edited.filter(
    ({ own }) => own.semantic === "equivalent" && own.config.length === 0,
  );
  const affected = nodes.filter((node) => !node.mark?.own && !node.mark?.task);
  const files = counted(data.summary.files_changed, "file");
  const compared = `${data.head ?? "The working tree"} against ${data.base}`;
  const commit = data.base_commit ? ` (${data.base_commit.slice(0, 8)})` : "";
  const rebuild = rebuildSection(data);
  if (project.data.project.kind !== "dbt") rebuild.querySelector(".command")?.remove();
  return [
    panelHeading(
      `${compared}${commit} · ${files} changed`,
      project.data.verdict ?? "",
      project.data.selection && remark("Only the changes of the selected resources are shown."),
    ),
    listSection("Will fail", data.broken, (broken) => brokenItem(project, broken), 4),
    refusalSection(project, data.refusals),
    listSection(
      "Changed",
      differing.sort((a, b) => a.rank - b.rank),
      ({ node, own }) => make("div", "changed", nodeItem(node), relationEdits(node, own)),
    ),
    listSection("Schedules", data.dags, (dag) => dagEdits(project, dag), 4),
    listSection("Proved equivalent", proved, ({ node }) => nodeItem(node)),
    listSection("Affected downstream", affected, nodeItem),
    rebuild,
    listSection("Also", otherChanges(data), (text) => remark(text)),
    listSection("Warnings", project.data.warnings, warningItem, 3),
  ];
}
