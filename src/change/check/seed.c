/* seed.c - dbt empties and refills a seed's table, and never alters it. So its columns must stay,
 * and the new cells must fit the types that are set, or that were inferred from the old ones. */
#include "change/check/checker.h"
#include "change/check/sheet.h"
#include "graph/shape.h"
#include "repo/file_tree.h"

static const Rule reshaped = {"seed-columns-changed", SEVERITY_WARNING, "seed", .refreshes = true};
static const Rule mistyped = {"seed-columns-changed", SEVERITY_WARNING, "seed", NULL,
                              "Correct the cells, or change `column_types` and refresh the seed."};
static const Rule ragged = {
    "seed-columns-changed", SEVERITY_WARNING, "seed", NULL,
    "Give each row a cell for each column, and quote those that hold the delimiter."};

static Sheet read_sheet(const Subject *subject, Side side) {
    Arena *scratch = subject->checker->worker->scratch;
    FileTree *files = subject->checker->revisions->projects[side]->files;
    const Resource *seed = subject->pair->sides[side];
    Diag unread = {0};
    const FileContent *file =
        files && seed->declared ? file_tree_read(scratch, files, seed->place.path, &unread) : NULL;
    if (!file)
        return (Sheet){0};
    Str delimiter = checker_setting(seed, "delimiter");
    return sheet_read(scratch, file->text, (char)(delimiter.len > 0 ? *delimiter.ptr : ','),
                      seed->declared->len);
}

static bool is_text(unsigned looks) {
    return (looks & ~CELL_NUMBER) && (looks & ~CELL_MOMENT) && looks != CELL_BOOLEAN;
}

/* Why the new cells may not fit the column that the old ones gave, or NULL. */
static const char *misfit(const Dialect *dialect, Cells was, Cells now) {
    enum { INTEGER_BITS = 32 };
    if (is_text(was.looks))
        return dialect_in(dialect, IN_REDSHIFT) && now.longest > was.longest
                   ? "has longer text than its column was sized for"
                   : NULL;
    /* A column of nothing but NULLs is made an integer. */
    unsigned fits = was.looks ? was.looks : CELL_INTEGER;
    if (fits & CELL_DECIMAL)
        fits = CELL_NUMBER;
    if (fits & CELL_TIMESTAMP)
        fits |= CELL_DATE;
    if (was.bits <= INTEGER_BITS && now.bits > INTEGER_BITS && !(fits & CELL_DECIMAL) &&
        !dialect_in(dialect, IN_SNOWFLAKE | IN_BIGQUERY | IN_DATABRICKS))
        return "has a number that is too large for its column";
    return now.looks & ~fits ? "has cells of another type than its column, which rounds or "
                               "rejects them"
                             : NULL;
}

/* The same, for a column whose type is set. What a warehouse accepts as a date varies too much. */
static const char *misfit_for(const Dialect *dialect, const Type *type, Cells was, Cells now) {
    unsigned fresh = now.looks & ~was.looks;
    bool is_number = type_is(type, TYPE_DECIMAL) || type_is(type, TYPE_FLOAT);
    if ((is_number && fresh & ~CELL_NUMBER) ||
        (type_is(type, TYPE_INTEGER) && fresh & ~CELL_INTEGER))
        return "has cells that its type rounds or rejects";
    bool is_no_word =
        type_is(type, TYPE_BOOLEAN) || type_is(type, TYPE_DATE) || type_is(type, TYPE_TIMESTAMP);
    if (is_no_word && fresh & CELL_WORD)
        return "has cells that its type rejects";
    if (type_is(type, TYPE_INTEGER) && type->precision > 0 && now.bits > type->precision &&
        now.bits > was.bits)
        return "has a number that is too large for its type";
    bool is_too_long = type_is(type, TYPE_TEXT) && type->precision > 0 &&
                       now.longest > (size_t)type->precision && now.longest > was.longest;
    return is_too_long && !dialect_in(dialect, IN_DUCKDB) ? "has longer text than its type allows"
                                                          : NULL;
}

/* `was` has no columns where the table is made anew. */
static void check_rows(Subject *subject, const Sheet *was, const Sheet *now) {
    if (now->has_long_row && !was->has_long_row)
        checker_say(subject, &ragged, NULL,
                    "a row has more cells than the header, so the load fails");
    /* DuckDB reads the file itself. Elsewhere dbt fills such a row with NULLs. */
    else if (now->has_short_row && !was->has_short_row &&
             dialect_in(subject->checker->project->dialect, IN_DUCKDB))
        checker_say(subject, &ragged, NULL,
                    "a row has fewer cells than the header, so the load fails");
}

static void check_new_table(Subject *subject) {
    const Schema *schema = subject->head->declared;
    Sheet now = read_sheet(subject, SIDE_HEAD);
    check_rows(subject, &(Sheet){0}, &now);
    for (size_t i = 0; i < now.count; i++) {
        const char *why = misfit_for(subject->checker->project->dialect, schema->items[i].type,
                                     (Cells){0}, now.columns[i]);
        if (why)
            checker_say_at(subject, &mistyped, NULL, schema->items[i].name, str_from(why));
    }
}

static void check_cells(Subject *subject) {
    const Schema *base = subject->existing->declared, *head = subject->head->declared;
    Sheet was = read_sheet(subject, SIDE_BASE), now = read_sheet(subject, SIDE_HEAD);
    if (!was.columns || !now.columns) {
        checker_doubt(
            checker_say(subject, &reshaped, NULL,
                        "changed, and its cells cannot be compared with its table's types"),
            EVIDENCE_UNKNOWN);
        return;
    }
    check_rows(subject, &was, &now);
    for (size_t i = 0; i < head->len; i++) {
        const SchemaColumn *column = &head->items[i], *twin = schema_find(base, column->key);
        if (!twin || !twin->type != !column->type)
            continue;
        const Dialect *dialect = subject->checker->project->dialect;
        Cells earlier = was.columns[twin - base->items];
        const char *why = column->type ? misfit_for(dialect, column->type, earlier, now.columns[i])
                                       : misfit(dialect, earlier, now.columns[i]);
        if (why)
            checker_say_at(subject, column->type ? &mistyped : &reshaped, NULL, column->name,
                           str_from(why));
    }
}

void seed_check(Subject *subject) {
    if (!subject->existing || checker_always_refreshes(subject->head)) {
        checker_create(subject);
        check_new_table(subject);
        return;
    }
    checker_operate(subject, "TRUNCATE AND INSERT", (Str){0});
    column_order_keep(subject);
    for (size_t i = 0; i < subject->ripples->columns.len; i++) {
        const Ripple *ripple = subject->ripples->columns.items[i];
        Str types = retyping_describe(subject->out, ripple->types);
        if (ripple->kind == RIPPLE_ADDED)
            checker_say(subject, &reshaped, ripple, "not in the existing table, so the load fails");
        else if (ripple->kind == RIPPLE_REMOVED)
            checker_say(subject, &reshaped, ripple,
                        "removed from the file but still in the table, so the load fails or "
                        "leaves NULLs");
        else if (ripple->kind == RIPPLE_RETYPED)
            checker_say(subject, &reshaped, ripple, "retyped%.*s, but the table keeps its type",
                        STR_ARG(types));
    }
    /* DuckDB copies the file into the table by position. */
    if (subject->pair->verdict.shape & SHAPE_ORDER &&
        dialect_in(subject->checker->project->dialect, IN_DUCKDB))
        checker_say(subject, &reshaped, NULL,
                    "its columns are reordered, so cells may be loaded into the wrong ones");
    if (!hash_eq(subject->existing->content, subject->head->content))
        check_cells(subject);
}
