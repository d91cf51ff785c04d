/* columns.c - a relation's columns, as far as its statements declare them.
 *
 * Invariant: the list is closed only if it is what every statement of the relation sees. */
#include "project/plain/relations.h"

enum { MOST_LIKE_DEPTH = 100 };

static const SchemaColumn rest = {.is_rest = true};

typedef struct {
    Arena *out;
    Schema columns;
    Map positions; /* from a key to its index */
} Columns;

static SchemaColumn *find(const Columns *columns, Str key) {
    const size_t *index = map_get(&columns->positions, key);
    return index ? &columns->columns.items[*index] : NULL;
}

static void add(Columns *columns, SchemaColumn column) {
    if (find(columns, column.key))
        return;
    map_put(columns->out, &columns->positions, column.key,
            arena_copy(columns->out, &columns->columns.len, sizeof(size_t)));
    vec_push(columns->out, &columns->columns, column);
}

static void add_all(Columns *columns, const Schema *schema) {
    for (size_t i = 0; i < schema->len; i++)
        add(columns, schema->items[i]);
}

static void apply_edit(Columns *columns, const ColumnEdit *edit) {
    SchemaColumn *column = find(columns, edit->column.key);
    switch (edit->kind) {
    case STATEMENT_ADD_COLUMN:
        add(columns, edit->column);
        break;
    case STATEMENT_RETYPE_COLUMN:
        if (column)
            column->type = edit->column.type;
        break;
    case STATEMENT_DROP_COLUMN:
    case STATEMENT_RENAME_COLUMN: {
        Columns kept = {columns->out};
        SchemaColumn renamed = edit->renamed;
        renamed.type = column ? column->type : NULL;
        for (size_t i = 0; i < columns->columns.len; i++) {
            if (&columns->columns.items[i] != column)
                add(&kept, columns->columns.items[i]);
            else if (edit->kind == STATEMENT_RENAME_COLUMN)
                add(&kept, renamed);
        }
        *columns = kept;
        break;
    }
    case STATEMENT_RENAME_TABLE:
    case STATEMENT_ALTER_OTHER:
        break;
    }
}

/* The same names, in an order that is not known, among others, and with no types. */
static void loosen(Columns *loose, const Schema *schema) {
    add(loose, rest);
    for (size_t i = 0; i < schema->len; i++)
        add(loose, (SchemaColumn){schema->items[i].name, schema->items[i].key});
}

static bool same_columns(const Schema *a, const Schema *b) {
    for (size_t i = 0; i < a->len && a->len == b->len; i++)
        if (!str_eq(a->items[i].key, b->items[i].key) ||
            !type_same(a->items[i].type, b->items[i].type))
            return false;
    return a->len == b->len;
}

static void declare(Arena *out, Relation *relation, int depth);

static Columns created_columns(Arena *out, const Event *event, int depth) {
    Columns columns = {out};
    for (size_t i = 0; i < event->step->like.len; i++) {
        Relation *model = event->like[i].relation;
        if (model && depth < MOST_LIKE_DEPTH)
            declare(out, model, depth + 1);
        const Schema *copied =
            model && model->resource.declared ? model->resource.declared : schema_unknown();
        /* Only the columns that a relation ends with are known. */
        if (event->like[i].changes_ahead > 0)
            loosen(&columns, copied);
        else
            add_all(&columns, copied);
    }
    add_all(&columns, &event->step->columns);
    return columns;
}

/* Whether a statement that came before may have seen other columns than are left. */
static bool unsettles(const ColumnEdit *edit) {
    return edit->kind == STATEMENT_DROP_COLUMN || edit->kind == STATEMENT_RENAME_COLUMN ||
           edit->kind == STATEMENT_RETYPE_COLUMN;
}

static void declare(Arena *out, Relation *relation, int depth) {
    if (relation->columns_begun)
        return;
    relation->columns_begun = true;

    Columns columns = {out}, loose = {out};
    bool created = false, written = false, from_query = false, unsettled = false;
    for (size_t i = 0; i < relation->events.len; i++) {
        const Event *event = relation->events.items[i];
        const Step *step = event->step;
        if (step_creates(step)) {
            Columns made = created_columns(out, event, depth);
            unsettled |= created ? !same_columns(&columns.columns, &made.columns) : written;
            loosen(&loose, &columns.columns);
            from_query = !created && !step->declares_columns;
            columns = made;
            created = true;
        }
        for (size_t e = 0; e < step->edits.len; e++) {
            unsettled |= written && unsettles(&step->edits.items[e]);
            from_query &= step->edits.items[e].kind == STATEMENT_ALTER_OTHER;
            apply_edit(&columns, &step->edits.items[e]);
        }
        if (step->kind == STEP_WRITE)
            loosen(&loose, &step->columns);
        written |= step_has_query(step);
    }

    if (created && !unsettled && from_query)
        return;
    if (!created || unsettled) {
        loosen(&loose, &columns.columns);
        columns = loose;
    }
    relation->resource.declared = arena_copy(out, &columns.columns, sizeof(Schema));
}

void relation_declare_columns(Arena *out, Relation *relation) {
    declare(out, relation, 0);
}
