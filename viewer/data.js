// The shape of explain.json, as src/report/graph/page_data.c writes it. Nodes are referred to by
// their position in `nodes`, and columns by their position among the columns of all nodes.

/**
 * Where a formula names a column: the column, the least precedence that needs no parentheses there
 * (-1 if the name must stay), and its spelling unless that is `relation.column`.
 * @typedef {[number, number, string?]} SpanData
 */
/** @typedef {(string | SpanData)[]} Pieces */
/**
 * @typedef {{text: Pieces, binds: number, label?: string, shortened?: boolean,
 *   cut?: boolean}} Formula
 */
/** @typedef {{label: string, text: Pieces, variant?: string}} Condition */
/** @typedef {{path?: string | null, line?: number | null}} Place */
/** @typedef {Place & {node: string | null, reason: string, hint: string | null}} Refusal */
/** @typedef {Place & {message: string, hint: string | null}} Warning */

/**
 * @typedef {object} ColumnData
 * @property {string} name
 * @property {string} [type]
 * @property {string} [description]
 * @property {"documentation" | "reader" | "guess"} [known_from]
 * @property {number} [copies] stands for `inputs` and `formulas`, where it only copies one column
 * @property {number[]} [inputs]
 * @property {Formula[]} [formulas]
 */

/**
 * @typedef {object} NodeData
 * @property {string} id
 * @property {string} name
 * @property {string} kind
 * @property {string | null} [path]
 * @property {number | null} [line]
 * @property {string} [description]
 * @property {string} [materialization]
 * @property {string} [operator]
 * @property {string} [full_name] of a task, with its DAG
 * @property {string} [table]
 * @property {string[]} [tags]
 * @property {boolean} [earlier] it is a relation of the project, as a cycle reads it
 * @property {boolean} [open] it may have other columns too
 * @property {boolean} [incomplete] not all that defines it was understood
 * @property {string} [repository] where several are joined
 * @property {boolean} [variants] its statements are alternatives, and the first is a full build
 * @property {number[]} [parents]
 * @property {number[]} [nullable] the parents on the side of an outer join that may find no row
 * @property {number[]} [references] the columns that decide its rows, or that a test checks
 * @property {ColumnData[]} [columns]
 * @property {Condition[]} [conditions]
 * @property {boolean} [conditions_cut]
 * @property {string} [sql]
 * @property {boolean} [sql_cut]
 * @property {Refusal[]} [refusals]
 */

/**
 * What `nodes` leaves to `details`, and the viewer then adds to it.
 * @typedef {Pick<NodeData, "path" | "line" | "description" | "table" | "tags" | "incomplete" |
 *   "repository" | "variants" | "nullable" | "conditions" | "conditions_cut" | "sql" | "sql_cut"> &
 *   {columns?: Pick<ColumnData, "description" | "formulas">[]}} NodeDetails
 */

/**
 * @typedef {Place & {id: string, name: string, orchestrator: string, noun: string,
 *   description?: string, timetable?: string, tasks?: number[]}} DagData
 * @typedef {Place & {id: string, name: string, full_name: string, operator?: string,
 *   dag: number,
 *   incomplete?: boolean, precedes?: number[], runs?: number[], reads?: number[],
 *   writes?: number[]}} TaskData
 * @typedef {Place & {id: string, name: string, description?: string, owner?: string,
 *   status?: string, grain?: string, relations?: number[], columns?: number[],
 *   related?: number[], broader?: number[]}} TermData
 */

// A change is the document of `diff --json`, which docs/json.md describes.

/**
 * @typedef {"added" | "removed" | "modified"} Status
 * @typedef {"equivalent" | "meaning_changed" | "indeterminate"} Semantic
 * @typedef {{columns: {relation: string, column: string}[], relations: string[], tests: string[],
 *   exposures: string[], tasks: string[]}} Downstream
 * @typedef {{name: string, change: "added" | "removed" | "type_changed" | "logic_changed",
 *   semantic: Semantic, breaking: boolean, was: string | null, now: string | null,
 *   was_type: string | null, now_type: string | null, variant: string | null,
 *   note: string | null, downstream: Downstream}} ColumnChange
 * @typedef {{semantic: Semantic, breaking: boolean, added: {label: string, text: string}[],
 *   removed: {label: string, text: string}[], downstream: Downstream}} RowsChange
 * @typedef {{key: string, was: string | null, now: string | null,
 *   changes_data: boolean}} ConfigChange
 * @typedef {Place & {id: string, name: string, kind: string,
 *   status: Status, semantic: Semantic, cause: string | null,
 *   proved_with: string[], rows: RowsChange, columns: ColumnChange[], config: ConfigChange[],
 *   notes: string[]}} RelationChange
 * @typedef {Place & {reader: string, id: string, relation: string, relation_id: string,
 *   column: string | null}} BrokenReader
 * @typedef {{added: string[], removed: string[]}} ListChange
 * @typedef {ListChange & {modified: string[]}} NamedChanges
 * @typedef {{was: string | null, now: string | null}} WasAndNow
 * @typedef {Place & {id: string, name: string, status: Status, operator: WasAndNow, sql: Semantic,
 *   runs: ListChange, tests: ListChange, reads: ListChange, writes: ListChange,
 *   follows: ListChange, run_by_no_task: string[]}} TaskChange
 * @typedef {{id: string, name: string, status: Status, schedule: WasAndNow,
 *   tasks: TaskChange[]}} DagChange
 */

/**
 * @typedef {object} ChangeData
 * @property {string} base
 * @property {string | null} base_commit
 * @property {string | null} head
 * @property {{files_changed: number}} summary
 * @property {RelationChange[]} relations
 * @property {BrokenReader[]} broken
 * @property {DagChange[]} dags
 * @property {{empty: boolean, models: string[], selector: string | null, tests: string[],
 *   full_refresh: string[], state_modified: string[],
 *   reasons: {id: string, cause: string, reason: string}[]}} rebuild
 * @property {NamedChanges} tests
 * @property {NamedChanges} sources
 * @property {NamedChanges} exposures
 * @property {{name: string, column: string | null, was: string | null,
 *   now: string | null}[]} descriptions
 * @property {string[]} notes
 * @property {Refusal[]} refusals
 */

/**
 * @typedef {object} PageData
 * @property {{name: string, kind: "dbt" | "sql", dialect: string}} project
 * @property {(NodeData | null)[]} nodes
 * @property {(NodeDetails | null)[]} [details] for each node; the page holds them apart
 * @property {DagData[]} dags
 * @property {TaskData[]} tasks
 * @property {TermData[]} terms
 * @property {Warning[]} warnings
 * @property {Refusal[]} refusals of whole files
 * @property {ChangeData} [change]
 * @property {string} [verdict] the change in a few words
 * @property {boolean} [selection] the change is only of some resources
 * @property {Record<string, string[]>} [former_parents] by the id of each removed relation
 */

export {};
