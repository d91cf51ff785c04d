/* keyed.c - match rows by a key, and count the values that differ in each column.
 *
 * The work table has the key of each row that differs, its `side`, and a bit for each column that
 * changed. Writing a few integers costs far less than writing a boolean for each column. A column
 * with a tolerance has a second bit, for a value that differs but is near. */
#include "review/compare/comparer.h"

enum { ON_BOTH_SIDES, IN_BRANCH_ONLY, IN_TARGET_ONLY };
enum { BITS_IN_WORD = 30 }; /* any warehouse's `integer` holds them */

typedef struct {
    const char *word; /* the columns of the work table are named this and a number */
    PositionVec columns;
} Flags;

typedef struct {
    Comparer *comparer;
    const PositionVec *key;
    bool has_nulls;
    Flags changed; /* the compared columns outside the key */
    Flags near;    /* those of them that have a tolerance */
} Keyed;

static ComparedColumn *column_at(const Keyed *keyed, uint32_t position) {
    return keyed->comparer->diff->columns.items[position];
}

static Str match_keys(const Keyed *keyed, const char *left, const char *right) {
    const Comparer *comparer = keyed->comparer;
    Arena *out = comparer->out;
    Str template = spelling_fill(out, keyed->has_nulls ? comparer->spelling->same_key : "$1 = $2",
                                 str_format(out, "%s.c$1", left), str_format(out, "%s.c$1", right));
    return comparer_each(comparer, keyed->key, str_to_c(out, template), " and ");
}

/* Whether two values that differ are within the tolerance. A NULL, a NaN or an infinity never is.
 * The absolute gap of exact numbers is exact, so that 1.01 is within 0.01 of 1. */
static Str is_near(const Keyed *keyed, uint32_t position) {
    Arena *out = keyed->comparer->out;
    const Spelling *spelling = keyed->comparer->spelling;
    const ComparedColumn *column = column_at(keyed, position);
    Str now = str_format(out, "b.c%u", position), was = str_format(out, "t.c%u", position);
    Str exact_now = type_is(column->branch.type, TYPE_INTEGER)
                        ? spelling_fill(out, spelling->wide_integer, now, (Str){0})
                        : now;
    Str gap = str_format(out, "abs(%.*s - %.*s)", STR_ARG(exact_now), STR_ARG(was));
    Str float_gap = spelling_fill(out, spelling->as_float, gap, (Str){0});
    Str float_now = spelling_fill(out, spelling->as_float, now, (Str){0});
    Str float_was = spelling_fill(out, spelling->as_float, was, (Str){0});
    return str_format(out,
                      "coalesce(%.*s < 1e308 and (%.*s <= %.15g or "
                      "%.*s <= %.15e * greatest(abs(%.*s), abs(%.*s))), false)",
                      STR_ARG(float_gap), STR_ARG(gap), column->tolerance.absolute,
                      STR_ARG(float_gap), column->tolerance.relative, STR_ARG(float_now),
                      STR_ARG(float_was));
}

static Str flag_condition(const Keyed *keyed, const Flags *flags, uint32_t position) {
    Arena *out = keyed->comparer->out;
    Str differs = str_format(out, "(b.c%u is distinct from t.c%u)", position, position);
    const ComparedColumn *column = column_at(keyed, position);
    if (!compare_has_tolerance(column))
        return differs;
    Str near = is_near(keyed, position);
    return str_format(out, "%.*s and %s%.*s", STR_ARG(differs), flags == &keyed->near ? "" : "not ",
                      STR_ARG(near));
}

static void add_words(const Keyed *keyed, const Flags *flags, Buf *sql) {
    for (size_t i = 0; i < flags->columns.len; i++) {
        Str condition = flag_condition(keyed, flags, flags->columns.items[i]);
        buf_printf(sql, "%s case when %.*s then %d else 0 end",
                   i % BITS_IN_WORD ? "\n    +" : ",\n     ", STR_ARG(condition),
                   1 << i % BITS_IN_WORD);
        if (i + 1 == flags->columns.len || (i + 1) % BITS_IN_WORD == 0)
            buf_printf(sql, " as %s%zu", flags->word, i / BITS_IN_WORD);
    }
}

/* `pattern` for each of the words, whose name is $1. */
static Str each_word(const Keyed *keyed, const Flags *flags, const char *pattern) {
    Buf sql = {keyed->comparer->out};
    for (size_t i = 0; i < flags->columns.len; i += BITS_IN_WORD) {
        Str name = str_format(sql.arena, "%s%zu", flags->word, i / BITS_IN_WORD);
        buf_add(&sql, spelling_fill(sql.arena, pattern, name, (Str){0}));
    }
    return buf_str(&sql);
}

static Str is_flagged(const Keyed *keyed, const Flags *flags, size_t index) {
    Arena *out = keyed->comparer->out;
    Str bit = spelling_fill(out, keyed->comparer->spelling->both_bits,
                            str_format(out, "%s%zu", flags->word, index / BITS_IN_WORD),
                            str_format(out, "%d", 1 << index % BITS_IN_WORD));
    return str_format(out, "side = %d and %.*s <> 0", ON_BOTH_SIDES, STR_ARG(bit));
}

static bool find_differences(const Keyed *keyed) {
    Comparer *comparer = keyed->comparer;
    Buf sql = {comparer->out};
    buf_add_c(&sql, "select ");
    buf_add(&sql, comparer_each(comparer, keyed->key, "coalesce(b.c$1, t.c$1) as c$1", ", "));
    buf_printf(
        &sql,
        ",\n    case when t.here is null then %d when b.here is null then %d else %d end as side",
        IN_BRANCH_ONLY, IN_TARGET_ONLY, ON_BOTH_SIDES);
    add_words(keyed, &keyed->changed, &sql);
    add_words(keyed, &keyed->near, &sql);
    Str branch = comparer_side(comparer, OF_BRANCH, &comparer->compared);
    Str target = comparer_side(comparer, OF_TARGET, &comparer->compared);
    Str on = match_keys(keyed, "b", "t");
    buf_printf(&sql, "\nfrom %.*s b\nfull outer join %.*s t on %.*s\n", STR_ARG(branch),
               STR_ARG(target), STR_ARG(on));
    buf_add_c(&sql, "where b.here is null or t.here is null");
    buf_add(&sql, comparer_each(comparer, &keyed->changed.columns,
                                " or (b.c$1 is distinct from t.c$1)", ""));
    return comparer_fill_work(comparer, buf_str(&sql));
}

typedef struct {
    Buf sql;
    VEC(int64_t *) counts;
} Counting;

static void add_count(Counting *counting, Str condition, int64_t *count) {
    buf_printf(&counting->sql, "%s cast(sum(case when %.*s then n end) as bigint) as count%zu",
               counting->counts.len > 0 ? ",\n      " : "select", STR_ARG(condition),
               counting->counts.len);
    vec_push(counting->sql.arena, &counting->counts, count);
}

static bool count_differences(const Keyed *keyed) {
    Comparer *comparer = keyed->comparer;
    Arena *out = comparer->out;
    DataDiff *diff = comparer->diff;
    Counting counting = {{out}};
    Str any = each_word(keyed, &keyed->changed, " or $1 <> 0");
    add_count(&counting, str_format(out, "side = %d", IN_BRANCH_ONLY), &diff->branch_only.count);
    add_count(&counting, str_format(out, "side = %d", IN_TARGET_ONLY), &diff->target_only.count);
    add_count(&counting, str_format(out, "side = %d and (false%.*s)", ON_BOTH_SIDES, STR_ARG(any)),
              &diff->changed);
    for (size_t i = 0; i < keyed->changed.columns.len; i++)
        add_count(&counting, is_flagged(keyed, &keyed->changed, i),
                  &column_at(keyed, keyed->changed.columns.items[i])->changed.count);
    for (size_t i = 0; i < keyed->near.columns.len; i++)
        add_count(&counting, is_flagged(keyed, &keyed->near, i),
                  &column_at(keyed, keyed->near.columns.items[i])->tolerated);
    Str words = str_concat(out, each_word(keyed, &keyed->changed, ", $1"),
                           each_word(keyed, &keyed->near, ", $1"));
    buf_printf(&counting.sql,
               "\nfrom (select side%.*s, count(*) as n from %.*s group by side%.*s) w",
               STR_ARG(words), STR_ARG(comparer->work), STR_ARG(words));

    int64_t *counts = NEW_ARRAY(out, int64_t, counting.counts.len);
    if (!comparer_count(comparer, buf_str(&counting.sql), counts, counting.counts.len))
        return false;
    for (size_t i = 0; i < counting.counts.len; i++)
        *counting.counts.items[i] = counts[i];
    return true;
}

static bool find_lone_keys(const Keyed *keyed, int side, Tally *tally) {
    Comparer *comparer = keyed->comparer;
    const char *condition = str_to_c(comparer->out, str_format(comparer->out, "side = %d", side));
    return tally->count == 0 ||
           comparer_examples(comparer, comparer->work, condition, keyed->key, &tally->examples);
}

/* The first keys of each column that changed, as one small relation. */
static Str example_keys(const Keyed *keyed) {
    const Comparer *comparer = keyed->comparer;
    Str key = comparer_each(comparer, keyed->key, "c$1", ", ");
    Buf sql = {comparer->out};
    for (size_t i = 0; i < keyed->changed.columns.len; i++) {
        uint32_t position = keyed->changed.columns.items[i];
        if (column_at(keyed, position)->changed.count == 0)
            continue;
        Str condition = is_flagged(keyed, &keyed->changed, i);
        buf_printf(&sql, "%s(select %u as place, %.*s from %.*s where %.*s order by %.*s limit %d)",
                   sql.len > 0 ? "\n    union all " : "", position, STR_ARG(key),
                   STR_ARG(comparer->work), STR_ARG(condition), STR_ARG(key), EXAMPLES_KEPT);
    }
    return buf_str(&sql);
}

static void add_texts_by_place(const Comparer *comparer, const char *prefix,
                               const PositionVec *changed, Buf *sql) {
    buf_add_c(sql, "case e.place");
    for (size_t i = 0; i < changed->len; i++) {
        Str text = comparer_column_text(comparer, prefix, changed->items[i]);
        buf_printf(sql, " when %u then %.*s", changed->items[i], STR_ARG(text));
    }
    buf_add_c(sql, " end");
}

/* One more reading of each side serves all the columns. */
static bool find_changed_values(const Keyed *keyed) {
    Comparer *comparer = keyed->comparer;
    Arena *out = comparer->out;
    PositionVec changed = {0}, read = {0};
    for (size_t i = 0; i < keyed->key->len; i++)
        vec_push(out, &read, keyed->key->items[i]);
    for (size_t i = 0; i < keyed->changed.columns.len; i++) {
        if (column_at(keyed, keyed->changed.columns.items[i])->changed.count > 0) {
            vec_push(out, &changed, keyed->changed.columns.items[i]);
            vec_push(out, &read, keyed->changed.columns.items[i]);
        }
    }
    if (changed.len == 0)
        return true;

    Buf sql = {out};
    buf_add_c(&sql, "select e.place,\n    ");
    add_texts_by_place(comparer, "t.", &changed, &sql);
    buf_add_c(&sql, " as old_value,\n    ");
    add_texts_by_place(comparer, "b.", &changed, &sql);
    buf_add_c(&sql, " as new_value,\n    ");
    buf_add(&sql, comparer_texts(comparer, "e.", keyed->key));
    Str keys = example_keys(keyed);
    buf_printf(&sql, "\nfrom (%.*s) e", STR_ARG(keys));
    for (Which which = OF_BRANCH; which <= OF_TARGET; which++) {
        const char *alias = which == OF_BRANCH ? "b" : "t";
        Str side = comparer_side(comparer, which, &read), on = match_keys(keyed, "e", alias);
        buf_printf(&sql, "\njoin %.*s %s on %.*s", STR_ARG(side), alias, STR_ARG(on));
    }
    buf_add_c(&sql, "\norder by e.place");
    buf_add(&sql, comparer_each(comparer, keyed->key, ", e.c$1", ""));

    Rows rows = {0};
    if (!connection_query(out, comparer->connection, buf_str(&sql), &rows, comparer->error))
        return false;
    for (size_t i = 0; i < rows.rows.len; i++) {
        const StrVec *row = &rows.rows.items[i];
        int64_t position = 0;
        if (!str_to_int(row->items[0], &position) ||
            (size_t)position >= comparer->diff->columns.len)
            continue;
        StrVec values = comparer_values(comparer, row, 1, 3);
        Example example = {comparer_values(comparer, row, 3, row->len), values.items[0],
                           values.items[1]};
        vec_push(out, &column_at(keyed, (uint32_t)position)->changed.examples, example);
    }
    return true;
}

/* ---- Whether the key is one ---- */

static bool find_faults(Comparer *comparer, Str source, const PositionVec *key, KeyFaults *faults) {
    Arena *out = comparer->out;
    Str has_null = comparer_each(comparer, key, "c$1 is null", " or ");
    Str faulty = FILL(out,
                      "(select {key}, count(*) as n from {source} s\n"
                      "    group by {key} having count(*) > 1 or {has_null})",
                      {"key", comparer_each(comparer, key, "c$1", ", ")}, {"source", source},
                      {"has_null", has_null});
    Str sql = FILL(out,
                   "select count(case when n > 1 then 1 end) as repeated_keys, "
                   "cast(sum(case when {has_null} then n end) as bigint) as null_rows\n"
                   "from {faulty} f",
                   {"has_null", has_null}, {"faulty", faulty});
    int64_t counts[2];
    if (!comparer_count(comparer, sql, counts, COUNTOF(counts)))
        return false;
    *faults = (KeyFaults){{counts[0]}, counts[1]};
    return counts[0] == 0 ||
           comparer_examples(comparer, faulty, "n > 1", key, &faults->repeated.examples);
}

static bool check_side(Comparer *comparer, Which which, const PositionVec *key, KeyCheck *check) {
    return find_faults(comparer, comparer_side(comparer, which, key), key,
                       which == OF_BRANCH ? &check->branch : &check->target);
}

/* Against a unique target, a key that repeats in the branch either matches one row twice, and
 * upsets the totals, or is among the keys that only the branch has. So the join has mostly checked
 * it already. */
static bool check_branch(const Keyed *keyed, KeyCheck *check) {
    Comparer *comparer = keyed->comparer;
    if (keyed->has_nulls || !comparer_adds_up(comparer))
        return check_side(comparer, OF_BRANCH, keyed->key, check);
    Str lone = str_format(comparer->out, "(select * from %.*s where side = %d)",
                          STR_ARG(comparer->work), IN_BRANCH_ONLY);
    return comparer->diff->branch_only.count == 0 ||
           find_faults(comparer, lone, keyed->key, &check->branch);
}

static bool forget_differences(Comparer *comparer) {
    DataDiff *diff = comparer->diff;
    diff->changed = diff->branch_only.count = diff->target_only.count = 0;
    for (size_t i = 0; i < diff->columns.len; i++)
        diff->columns.items[i]->changed.count = diff->columns.items[i]->tolerated = 0;
    Str sql = str_concat(comparer->out, STR("drop table "), comparer->work);
    return connection_execute(comparer->out, comparer->connection, sql, comparer->error);
}

bool compare_keyed(Comparer *comparer, const PositionVec *key, KeyCheck *check) {
    /* With repeats on both sides, the join could be as large as their product. */
    if (!check_side(comparer, OF_TARGET, key, check))
        return false;
    if (check->target.repeated.count > 0)
        return check_side(comparer, OF_BRANCH, key, check);

    /* A NULL in the branch alone matches nothing, under either equality. */
    Keyed keyed = {comparer, key, check->target.null_rows > 0, {"changed"}, {"near"}};
    for (size_t i = 0; i < comparer->compared.len; i++) {
        uint32_t position = comparer->compared.items[i];
        if (positions_contain(key, position))
            continue;
        vec_push(comparer->out, &keyed.changed.columns, position);
        if (compare_has_tolerance(column_at(&keyed, position)))
            vec_push(comparer->out, &keyed.near.columns, position);
    }
    if (!find_differences(&keyed) || !count_differences(&keyed) || !check_branch(&keyed, check))
        return false;
    if (check->branch.repeated.count > 0)
        return forget_differences(comparer);

    comparer->diff->method = METHOD_KEYED;
    comparer->diff->shown = check->columns;
    return find_lone_keys(&keyed, IN_BRANCH_ONLY, &comparer->diff->branch_only) &&
           find_lone_keys(&keyed, IN_TARGET_ONLY, &comparer->diff->target_only) &&
           find_changed_values(&keyed);
}
