#include "review/compare/comparer.h"

#include "base/text.h"

bool comparer_is_numeric(const ComparedColumn *column) {
    return compare_is_number(column->branch.type) && compare_is_number(column->target.type);
}

static bool is_container(const Type *type) {
    return type_is(type, TYPE_ARRAY) || type_is(type, TYPE_MAP) || type_is(type, TYPE_STRUCT);
}

/* A field that is only named like one of these types costs no more than time. */
static bool holds_inexact(const Comparer *comparer, const ColumnSide *side) {
    static const char *const types[] = {"varchar", "json", "interval"};
    Str spelling = str_lower(comparer->out, side->type_text);
    for (size_t i = 0; i < COUNTOF(types); i++)
        if (str_find(spelling, str_from(types[i])) != STR_NOT_FOUND)
            return true;
    return false;
}

static bool is_paired(const Comparer *comparer, const ComparedColumn *column) {
    return comparer->spelling->paired && is_container(column->branch.type) &&
           !compare_is_retyped(column) && holds_inexact(comparer, &column->branch);
}

static bool has_exact_equality(const Comparer *comparer, const ColumnSide *side) {
    switch (side->type->family) {
    case TYPE_BOOLEAN:
    case TYPE_INTEGER:
    case TYPE_DECIMAL:
    case TYPE_FLOAT:
    case TYPE_BYTES:
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        return true;
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        return comparer->spelling->paired && !holds_inexact(comparer, side);
    case TYPE_TEXT:     /* under a collation, 'a' may equal 'A' */
    case TYPE_INTERVAL: /* a month equals 30 days */
    case TYPE_DOCUMENT:
    case TYPE_OTHER:
        break;
    }
    return false;
}

/* The one type in which two sorts of number are compared. */
static Str as_common_number(const Comparer *comparer, const ComparedColumn *column, Str value) {
    const Spelling *spelling = comparer->spelling;
    if (type_is(column->branch.type, TYPE_FLOAT) || type_is(column->target.type, TYPE_FLOAT))
        return spelling_fill(comparer->out, spelling->as_float, value, (Str){0});
    return value;
}

static const char *text_template(const Spelling *spelling, const ComparedColumn *column) {
    const Type *type = column->branch.type;
    bool is_nested = type_is(type, TYPE_DOCUMENT) || is_container(type);
    return is_nested && spelling->nested_text && !compare_is_retyped(column) ? spelling->nested_text
                                                                             : spelling->as_text;
}

static Str comparable(const Comparer *comparer, const ComparedColumn *column, Which which) {
    Arena *out = comparer->out;
    const ColumnSide *side = which == OF_BRANCH ? &column->branch : &column->target;
    Str value = quote_name(out, comparer->dialect, side->name);
    if (!compare_is_retyped(column) && has_exact_equality(comparer, side))
        return value;
    if (is_paired(comparer, column))
        return spelling_fill(out, comparer->spelling->paired, value, (Str){0});
    if (comparer_is_numeric(column))
        return as_common_number(comparer, column, value);
    if (!type_is(side->type, TYPE_TEXT) || compare_is_retyped(column))
        value = spelling_fill(out, text_template(comparer->spelling, column), value, (Str){0});
    return spelling_fill(out, comparer->spelling->exact_text, value, (Str){0});
}

Str comparer_side(const Comparer *comparer, Which which, const PositionVec *columns) {
    const DataDiff *diff = comparer->diff;
    Buf sql = {comparer->out};
    buf_add_c(&sql, "(select 1 as here");
    for (size_t i = 0; i < columns->len; i++) {
        Str value = comparable(comparer, diff->columns.items[columns->items[i]], which);
        buf_printf(&sql, ", %.*s as c%u", STR_ARG(value), columns->items[i]);
    }
    Str relation = quote_relation(comparer->out, comparer->dialect,
                                  which == OF_BRANCH ? diff->branch : diff->target);
    Str filter = comparer->filters[which];
    buf_printf(&sql, " from %.*s%s%.*s)", STR_ARG(relation), filter.len > 0 ? " where " : "",
               STR_ARG(filter));
    return buf_str(&sql);
}

Str comparer_each(const Comparer *comparer, const PositionVec *columns, const char *template,
                  const char *separator) {
    Buf sql = {comparer->out};
    for (size_t i = 0; i < columns->len; i++) {
        Str position = str_format(comparer->out, "%u", columns->items[i]);
        buf_add_c(&sql, i > 0 ? separator : "");
        buf_add(&sql, spelling_fill(comparer->out, template, position, (Str){0}));
    }
    return buf_str(&sql);
}

Str comparer_text(const Comparer *comparer, Str value) {
    Str text = spelling_fill(comparer->out, comparer->spelling->as_text, value, (Str){0});
    return str_format(comparer->out, "substring(%.*s, 1, %d)", STR_ARG(text), LONGEST_EXAMPLE + 1);
}

Str comparer_column_text(const Comparer *comparer, const char *prefix, uint32_t position) {
    Str value = str_format(comparer->out, "%sc%u", prefix, position);
    if (is_paired(comparer, comparer->diff->columns.items[position]))
        value = spelling_fill(comparer->out, comparer->spelling->unpaired, value, (Str){0});
    return comparer_text(comparer, value);
}

Str comparer_texts(const Comparer *comparer, const char *prefix, const PositionVec *columns) {
    Buf sql = {comparer->out};
    for (size_t i = 0; i < columns->len; i++) {
        Str text = comparer_column_text(comparer, prefix, columns->items[i]);
        buf_printf(&sql, "%s%.*s as v%u", i > 0 ? ", " : "", STR_ARG(text), columns->items[i]);
    }
    return buf_str(&sql);
}

bool comparer_count(Comparer *comparer, Str sql, int64_t *counts, size_t count) {
    Rows rows = {0};
    if (!connection_query(comparer->out, comparer->connection, sql, &rows, comparer->error))
        return false;
    bool is_valid = rows.rows.len == 1 && rows.rows.items[0].len == count;
    for (size_t i = 0; is_valid && i < count; i++) {
        Str text = rows.rows.items[0].items[i];
        counts[i] = 0;
        is_valid = !text.ptr || str_to_int(text, &counts[i]);
    }
    return is_valid || diag_set(comparer->out, comparer->error, (Place){0},
                                "the warehouse did not answer a count with a whole number");
}

bool comparer_fill_work(Comparer *comparer, Str query) {
    Str sql = str_format(comparer->out, "%s %.*s as\n%.*s", comparer->spelling->create_table,
                         STR_ARG(comparer->work), STR_ARG(query));
    return connection_execute(comparer->out, comparer->connection, sql, comparer->error);
}

StrVec comparer_values(const Comparer *comparer, const StrVec *row, size_t first, size_t end) {
    StrVec values = {0};
    for (size_t i = first; i < end; i++) {
        Str value = row->items[i];
        if (value.len > 0)
            value =
                target_hide_secrets(comparer->out, connection_target(comparer->connection), value);
        size_t size = 0;
        for (size_t kept = 0; kept < LONGEST_EXAMPLE && size < value.len; kept++)
            text_next_character(value, &size);
        if (size < value.len)
            value = str_concat(comparer->out, str_slice(value, 0, size), STR("…"));
        vec_push(comparer->out, &values, value);
    }
    return values;
}

bool comparer_examples(Comparer *comparer, Str source, const char *condition,
                       const PositionVec *columns, ExampleVec *examples) {
    Str texts = comparer_texts(comparer, "", columns);
    Str order = comparer_each(comparer, columns, "c$1", ", ");
    Str sql = str_format(comparer->out, "select %.*s\nfrom %.*s e\nwhere %s order by %.*s limit %d",
                         STR_ARG(texts), STR_ARG(source), condition, STR_ARG(order), EXAMPLES_KEPT);
    Rows rows = {0};
    if (!connection_query(comparer->out, comparer->connection, sql, &rows, comparer->error))
        return false;
    for (size_t i = 0; i < rows.rows.len; i++) {
        StrVec values = comparer_values(comparer, &rows.rows.items[i], 0, columns->len);
        vec_push(comparer->out, examples, (Example){values});
    }
    return true;
}

bool comparer_adds_up(const Comparer *comparer) {
    return comparer->rows[OF_BRANCH] - comparer->diff->branch_only.count ==
           comparer->rows[OF_TARGET] - comparer->diff->target_only.count;
}
