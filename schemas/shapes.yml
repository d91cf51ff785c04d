# The source of the JSON Schemas in this folder. `python -m scripts.write_schemas` writes them.
#
#   name: string|null     One of these: a JSON type, a Shape, or else the word itself
#   name: [Shape]         A list
#   (name): integer       A field that may be absent
#   +: [Shape]            The fields of those shapes too
#   "*": integer          The type of fields whose names are not fixed
#
# Words are listed only where a new one would be a breaking change.

documents:
  error:
    about: What a command prints when it cannot run
    +: [Place]
    error: string
    hint: string|null

  diff:
    about: downwind diff --json
    +: [Comparison, Doubts]
    projects: [{+: [Project], selector: string|null}]
    relations:
      - +: [Resource]
        base_path: string|null
        project: string
        status: Status
        semantic: Semantic
        edited: boolean
        cause: string|null
        proved_with: [string]
        rows:
          semantic: Semantic
          breaking: boolean
          added: [Condition]
          removed: [Condition]
          downstream: Reach
        columns:
          - +: [WasNow]
            name: string
            change: added|removed|type_changed|logic_changed
            semantic: Semantic
            breaking: boolean
            was_type: string|null
            now_type: string|null
            variant: string|null
            note: string|null
            breaks: [string]
            downstream: Reach
        config: [{+: [WasNow], key: string, changes_data: boolean}]
        notes: [string]
    rebuild: Rebuild
    tests: NameChanges
    sources: NameChanges
    exposures: NameChanges
    dags:
      - +: [Named, Place]
        orchestrator: string
        status: Status
        schedule: WasNow
        tasks:
          - +: [Named, Place]
            status: Status
            resolved: boolean
            operator: WasNow
            sql: Semantic
            runs: AddedRemoved
            tests: AddedRemoved
            run_by_no_task: [string]
            runs_unknown: boolean
            reads: AddedRemoved
            writes: AddedRemoved
            follows: AddedRemoved
    descriptions: [{+: [Resource, WasNow], column: string|null}]
    notes: [string]

  check:
    about: downwind check --json
    +: [Judgement]

  gate:
    about: downwind gate --json
    +: [Judgement]
    rebuild: Rebuild
    notifications: [{to: string, rule: string, nodes: [string]}]

  policy-test:
    about: downwind policy test --json
    +: [Doubts]
    policy: string
    replayed: integer
    blocked: integer
    with_refusals: integer
    rules:
      - id: string
        action: string|null
        blocked: integer
        warned: integer
        fired: integer
        only_on_unknown: integer
        changes: integer
        commits: [string]

  review:
    about: downwind review --json, also when it fails
    status: string
    exit_code: integer
    since: string|null
    since_commit: string|null
    against: string|null
    target: string|null
    downstream: string|null
    summary:
      changed: integer
      planned: integer
      built: integer
      compared: integer
      proved: integer
      not_validated: integer
      findings: integer
      drift: integer
      incomplete: integer
    findings:
      - kind: string
        node: string
        id: string
        column: string|null
        path: string|null
        message: string
        count: integer|null
        examples: [Example]
        drift: boolean
        may_vary: boolean
        causes:
          - +: [WasNow]
            node: string
            column: string|null
            path: string|null
            message: string
            added: [Condition]
            removed: [Condition]
    changed: [{+: [Resource], status: string, proved: boolean, reason: string|null}]
    validated: [Standing]
    proved: [Standing]
    not_validated: [Standing]
    nodes:
      - +: [Resource, Standing]
        impact: changed|affected|same
        critical: boolean
        built: boolean
        needed_by: string|null
        hooks: [string]
        start: string|null
        start_reason: string|null
        notes: [string]
        comparison: DataComparison|null
        rerun_start: string|null
        rerun_comparison: DataComparison|null
    impact_edges: [{from: string, to: string, from_id: string, to_id: string}]
    incomplete: [{+: [Refusal], check: string}]
    baseline: {target: string|null, schema: string|null, missing: [string], drifted: [string]}
    tests: TestResults
    audits: TestResults
    warnings: [Warning]
    review_schema: ReviewSchema|null
    recall: string|null
    error: ReviewError|null

  janitor:
    about: downwind janitor --json
    target: string
    dry_run: boolean
    schemas: [{name: string, action: string, created_at: string|null}]

  snapshot:
    about: downwind snapshot --json
    baseline: string
    stored: boolean
    commit: string|null
    dbt_version: string
    compiled: integer
    refusals: [Refusal]

  history:
    about: downwind history --json
    +: [Doubts]
    relation: string
    id: string
    column: string
    path: string
    upstream: boolean
    changes: [{+: [Commit, WasNow], edits: [Edit]}]
    row_changes: [{+: [Commit, RowChange], edits: [Edit]}]
    renames: [{+: [Commit, WasNow]}]
    term_changes: [{+: [Commit], term: string, is_approval: boolean, fields: [TermEdit]}]
    terms:
      - name: string
        status: string
        last_approval: Commit|null
        approved_after_last_change: boolean
        approved_after_last_row_change: boolean
    commits_read: integer
    complete: boolean
    notes: [string]

  lock:
    about: downwind lock --json
    +: [Doubts]
    path: string
    written: boolean
    pins: integer
    scope: [string]
    added: [string]
    dropped: [string]
    accepted: [string]
    updated: [string]
    kept: [string]

  lock-check:
    about: downwind lock --check --json
    +: [Doubts]
    path: string
    passed: boolean
    needs_relock: boolean
    pins: integer
    changes:
      - +: [RowChange]
        column: string
        id: string|null
        repository: string|null
        path: string|null
        reasons: [string]
        locked: Pin|null
        now: Pin|null
        sources: AddedRemoved
        terms: [TermEdit]
        problem: string|null
        changed_by: [{+: [Commit], edits: [Edit]}]
        read_by: [string]
        accept: string
    unpinned: [string]
    gained: [string]
    notes: [{column: string, text: string}]

  build:
    about: downwind build --json
    +: [GraphCounts, Doubts]
    projects: [{+: [Project, GraphCounts], graph: string, report: string|null, page: string}]

  graph:
    about: downwind-out/graph.json
    +: [Doubts]
    project: Project
    nodes:
      - +: [Named]
        kind: string
        description: string|null
        (path): string|null
        (line): integer|null
        (relation): string
        (type): string|null
        attrs:
          (package): string|null
          (tags): [string]
          (properties_path): string|null
          (repository): string
          (test_type): string
          (table): string
          (materialization): string|null
          (external): boolean
          (open): boolean
          (complete): boolean
          (conditions): [string]
          (nullable): [string]
          (read_before): [string]
          (star_reads): [string]
          (statements): [{+: [Place], label: string|null, conditions: [integer]}]
          (known_from): string
          (formula): string|null
          (formulas): [{statement: integer, formula: string}]
          (row_conditions): [integer]
          (row_reading): string
          (aggregates_rows): boolean
          (orchestrator): string
          (dag_type): string
          (schedule): string|null
          (dag): string
          (operator): string|null
          (resolved): boolean
          (owner): string|null
          (status): string|null
          (approved): string|null
          (grain): string|null
          (synonyms): [string]
    edges: [{from: string, to: string, kind: string, (role): string, (transform): string}]

  impact:
    about: downwind impact --json
    +: [Walk]

  trace:
    about: downwind trace --json
    +: [Walk]

  explain:
    about: downwind explain --json
    +: [Doubts]
    subject: Subject
    formula: string|null
    complete: boolean
    sources: [Subject]
    steps: [{+: [Subject, Formulas], inputs: [string], row_conditions: [integer]}]
    relations: [{+: [Node], conditions: [Condition]}]

  path:
    about: downwind path --json
    +: [Doubts]
    from: Subject
    to: Subject
    found: boolean
    nodes: [Step]

  search:
    about: downwind search --json
    +: [Doubts]
    words: [string]
    may_have_more: boolean
    results: [{+: [Subject], description: string|null, score: integer, matched: string}]

  describe:
    about: downwind describe --json
    +: [Doubts]
    subject: Subject
    description: string|null
    (table): string|null
    (materialization): string|null
    (package): string|null
    (properties_path): string|null
    (tags): [string]
    (open): boolean
    (complete): boolean
    (columns):
      - {+: [Named, Formulas], type: string|null, description: string|null, known_from: string}
    (conditions): [Condition]
    (type): string|null
    (formula): string|null
    (formulas): [LabelledFormula]
    (owner): string|null
    (url): string|null
    (orchestrator): string|null
    (schedule): string|null
    (dag): string|null
    (operator): string|null
    (status): string|null
    (approved): string|null
    (grain): string|null
    upstream: [Step]
    downstream: [Step]

  define:
    about: downwind define --json
    +: [Named, Place, Doubts]
    definition: string|null
    kind: string|null
    status: string|null
    approved: string|null
    owner: string|null
    grain: string|null
    unit: string|null
    currency: string|null
    sensitivity: string|null
    synonyms: [string]
    filters: [string]
    exceptions: [string]
    broader: [string]
    narrower: [string]
    related: [string]
    columns:
      - {+: [Pin], relation: string, id: string|null, column: string|null}

  list:
    about: downwind list --json
    +: [Doubts]
    nodes: [{+: [Subject], description: string|null}]

  export:
    about: downwind export --json
    +: [Doubts]
    format: string
    text: string

  setup:
    about: downwind init, ci-setup or agent-setup, with --json
    +: [Doubts]
    files: [{path: string, status: created|updated|unchanged|kept}]
    text: string|null

  open:
    about: downwind open --json
    page: string

  serve:
    about: downwind serve --json
    url: string

  status:
    about: downwind status --json
    +: [Coverage, Doubts]
    projects:
      - +: [Project, Coverage]
        resources:
          model: integer
          seed: integer
          snapshot: integer
          source: integer
          table: integer
          data_test: integer
          unit_test: integer
          exposure: integer
          script: integer
        disabled: integer
        macros: integer
        packages: [{name: string, version: string|null, local: boolean, missing: boolean}]
    orchestrators:
      - name: string
        files: integer
        files_read: integer
        dags: integer
        tasks: integer
        resolved: integer
        with_dbt: integer
        with_sql: integer
    task_warnings: [Warning]

  render:
    about: downwind render --json
    +: [Doubts]
    models:
      - +: [Resource]
        sql: string
        approximate: string|null
        doubts: [string]
        variants: [{label: string, sql: string|null}]

  text:
    about: downwind completions --json and downwind manual --json
    text: string

  version:
    about: downwind --version --json
    version: string

  help:
    about: downwind --help --json
    help: string
    commands:
      - name: string
        summary: string
        operands: string|null
        options:
          - name: string
            letter: string|null
            value: string|null
            choices: [string]
            takes_many: boolean
            help: string

  mcp-result:
    about: What an MCP tool adds to its command's document
    exit_code: integer
    truncated: [{field: string, unit: items|bytes, shown: integer, total: integer}]

shapes:
  Place: {path: string|null, line: integer|null}
  Named: {name: string, id: string}
  Resource: {+: [Named], kind: string, path: string|null}
  Refusal: {+: [Place], node: string|null, reason: string, hint: string|null}
  Warning: {+: [Place], message: string, hint: string|null}
  Doubts: {warnings: [Warning], refusals: [Refusal]}
  Project:
    name: string
    kind: string
    directory: string
    dialect: string
    dialect_assumed: boolean
    target: string|null
  Coverage: {models: integer, analysed: integer}
  GraphCounts: {+: [Coverage], nodes: integer, columns: integer, edges: integer}
  Condition: {label: string, text: string}
  WasNow: {was: string|null, now: string|null}
  AddedRemoved: {added: [string], removed: [string]}
  NameChanges: {+: [AddedRemoved], modified: [string]}

  # Comparisons
  Status: added|removed|modified
  Semantic: equivalent|meaning_changed|indeterminate
  Decision: pass|review|block
  Comparison:
    base: string
    base_commit: string
    base_kind: string
    head: string|null
    head_commit: string|null
    summary:
      files_changed: integer
      relations_added: integer
      relations_removed: integer
      meaning_changed: integer
      indeterminate: integer
      equivalent: integer
      rows_changed: integer
      columns_added: integer
      columns_removed: integer
      columns_changed: integer
      breaking: integer
      broken: integer
      dags_changed: integer
      refusals: integer
    broken:
      - +: [Place]
        reader: string
        id: string
        kind: string
        relation: string
        relation_id: string
        column: string|null
  Reach:
    columns: [{relation: string, column: string}]
    relations: [string]
    tests: [string]
    exposures: [string]
    tasks: [string]
  Rebuild:
    empty: boolean
    models: [string]
    selector: string|null
    full_refresh: [string]
    state_modified: [string]
    tests: [string]
    reasons: [{+: [Resource], cause: string, reason: string}]
  Judgement:
    +: [Comparison, Doubts]
    verdict: safe|warning|destructive
    decision: Decision
    exit_code: integer
    findings:
      - +: [Place]
        rule: string
        severity: note|warning|destructive
        evidence: string
        node: string|null
        id: string|null
        column: string|null
        message: string
        fix: string|null
        cause: string|null
        steps: [string]
        owner: string|null
        decision: Decision
        fingerprint: string|null
        waived: boolean
        waiver_reason: string|null
    models:
      - +: [Resource]
        status: added|removed|modified|affected
        materialized: string|null
        on_schema_change: string|null
        safety: safe|warning|destructive|unchecked
        operations: [string]
    full_refresh: [string]
    unchecked: [string]
    waivers: [{+: [Place], fingerprint: string, reason: string, new: boolean, used: boolean}]

  # review
  Standing: {+: [Named], status: string, reason: string|null}
  Example: {key: {"*": string|null}, (was): string|null, (now): string|null}
  KeyFaults: {duplicate_keys: integer, null_rows: integer, examples: [Example]}
  DataComparison:
    method: string
    target_relation: string
    branch_rows: integer
    target_rows: integer
    cursor: string|null
    from: string|null
    same: integer|null
    changed: integer|null
    branch_only: integer|null
    target_only: integer|null
    key: [string]
    keys_tried:
      - columns: [string]
        origin: string|null
        unusable: string|null
        branch: KeyFaults
        target: KeyFaults
    columns:
      - name: string
        branch_type: string|null
        target_type: string|null
        set_aside: string|null
        changed: integer|null
        (changed_at_least): integer
        (tolerance): {absolute: number, relative: number, within: integer}
  TestResults:
    planned: integer
    passed: integer
    warned: integer
    failed: integer
    not_run: integer
    skipped: integer
    results: [{+: [Standing], failures: integer|null}]
  ReviewSchema: {name: string, dropped: boolean}
  ReviewError: {+: [Warning], code: string}

  # history and lock
  Commit:
    commit: string|null
    author: string|null
    date: string|null
    time: string|null
    subject: string|null
  Edit: {+: [WasNow], relation: string, column: string|null, conditions: AddedRemoved}
  RowChange: {conditions: AddedRemoved, checksums: [string]}
  TermEdit: {+: [WasNow], term: string, field: string}
  Pin: {formula: string|null, type: string|null}

  # The questions
  Node: {+: [Named, Place], kind: string, label: string, (repository): string}
  Subject: {+: [Node], (relation): string}
  Step:
    +: [Subject]
    depth: integer
    via: string|null
    how: string|null
    (also_via): [string]
    (formula): string
    (conditions): [string]
  Walk:
    +: [Doubts]
    subject: {+: [Subject], (formula): string}
    direction: upstream|downstream
    summary:
      columns: integer
      relations: integer
      tests: integer
      exposures: integer
      tasks: integer
      terms: integer
      not_understood: integer
    nodes: [Step]
  LabelledFormula: {label: string|null, formula: string}
  Formulas: {formula: string|null, (formulas): [LabelledFormula]}

  # downwind.yml
  Text: string|number|boolean|null
  TextList: [Text]
  Texts: Text|TextList
  Tolerance: {absolute: number|string, relative: number|string}
  Rules:
    exclude_columns: Texts
    tolerances:
      by_column: {"*": Tolerance}
      by_type: {float: Tolerance, decimal: Tolerance, integer: Tolerance}

# Here every key may be absent or null, and one that is not listed is a mistake.
settings:
  base: Text
  catalog: Text
  connections: {"*": object}
  dags: Texts
  default_schema: Text
  dialect: string
  drivers: {"*": string}
  env: Texts
  fail_on: destructive|warning|never
  ignore_models: Texts
  repositories: Texts
  review:
    +: [Rules]
    against: Text
    downstream: critical|all|none
    schema_prefix: Text
    critical_tags: Texts
    max_rows: integer|string
    models: {"*": {+: [Rules], key: Texts, cursor: Texts}}
  target: Text
  vars: object
  warning_exit_code: integer
