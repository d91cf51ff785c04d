/* What a name means. Each scope offers candidates in its dialect's order, and the search ends at
 * the first that certainly exists. Those before it are columns that an open relation may have. */
#include "base/buf.h"
#include "plan/bind/binder.h"
#include "plan/bind/rest.h"

enum { MOST_QUALIFIERS = 3 }; /* database.schema.table */

typedef struct {
    const Scope *scope;
    AstName name;
    Str key;
    bool is_optional;

    const Node *first; /* kept apart from `others`, since there are seldom any */
    NodeVec others;
    const Scope *owner;   /* of the first */
    const Column *column; /* the first, if that is a known column */
    bool is_settled;      /* the last candidate certainly exists */
    bool is_doubtful;     /* even a lone candidate may not */
    bool is_alias;
    bool has_unusable_alias;
} Search;

void name_note_read(Binder *b, const Scope *scope, const Scope *owner, const Node *value) {
    b->reads++;
    if (owner->select)
        owner->select->last_read = b->reads;
    NodeKind kind = node_kind(value);
    if (owner != scope && (kind == EXPR_COLUMN || kind == EXPR_OUTPUT || kind == EXPR_REST))
        nodemap_add(b->arena, &b->outer_rows, value->args[0]);
}

static void offer(Binder *b, Search *search, const Scope *owner, const Node *value,
                  bool is_certain) {
    name_note_read(b, search->scope, owner, value);
    search->is_settled = is_certain;
    if (search->first) {
        vec_push(b->arena, &search->others, value);
        return;
    }
    search->first = value;
    search->owner = owner;
}

/* In `select *, 5 as b from t`, a `b` that t may have keeps the name, and the 5 becomes `b_1`. */
static const Node *earlier_namesake(Binder *b, const From *from, const Column *column) {
    for (size_t r = 0; binder_has(b, RULE_RENAMED_DUPLICATES) && r < from->ranges.len; r++) {
        const Range *range = from->ranges.items[r];
        const Columns *columns = &range->columns;
        if (range->table || !columns->rests.len ||
            columns_find(columns, column->key, NULL) != column)
            continue;
        Columns rests = {0};
        for (size_t i = 0; columns->items[i] != column; i++)
            if (columns->items[i]->is_rest)
                columns_add(b->arena, &rests, columns->items[i]);
        return columns_guess(b->plan, &rests, column->key);
    }
    return NULL;
}

static void offer_column(Binder *b, Search *search, const Scope *owner, const Column *column) {
    const Node *namesake = earlier_namesake(b, owner->from, column);
    if (namesake && namesake != column->value)
        offer(b, search, owner, namesake, false);
    if (!search->first)
        search->column = column;
    offer(b, search, owner, column->value, true);
}

static const Node *conclude(Binder *b, Search *search) {
    if (search->others.len) {
        NodeVec all = {0};
        vec_push(b->arena, &all, search->first);
        for (size_t i = 0; i < search->others.len; i++)
            vec_push(b->arena, &all, search->others.items[i]);
        const Node *value = rest_alternatives(b->plan, EXPR_FIRST_OF, &all);
        if (value != search->first)
            return value;
    }
    if (!search->first || search->is_alias || search->is_doubtful)
        return search->first;
    if (search->is_optional && !search->is_settled)
        return search->first;

    binder_note_named(b, search->first);
    const Scope *owner = search->owner;
    if (owner->select && !owner->in_unknown_call && !search->scope->in_unknown_call)
        owner->select->bare_reads++;
    if (owner->pivot_inputs)
        vec_push(b->arena, owner->pivot_inputs, search->key);
    return search->first;
}

/* ---- Ranges ---- */

static bool names_table(Binder *b, const Range *range, const AstName *parts, size_t count) {
    if (!range->path)
        return false;
    bool as_written = count <= range->path->len;
    Buf qualified = {b->arena};
    for (size_t i = 0; i < count; i++) {
        as_written =
            as_written &&
            str_eq_nocase(parts[i].text, range->path->items[range->path->len - count + i].text);
        buf_add_char(&qualified, '.');
        buf_add(&qualified, parts[i].text);
    }
    Str full = str_concat(b->arena, STR("."), range->full_name);
    return as_written ||
           str_ends_with(str_lower(b->arena, full), str_lower(b->arena, buf_str(&qualified)));
}

/* Some engines let two ranges share a name, which then qualifies the columns of both. */
static const Range *merge_ranges(Binder *b, const Range *one, const Range *other) {
    Range *both = NEW(b->arena, Range);
    both->name = one->name;
    both->key = one->key;
    vec_push(b->arena, &both->inner, one);
    vec_push(b->arena, &both->inner, other);
    if (!binder_exhausted(b, 0, NULL)) {
        columns_add_all(b->arena, &both->columns, &one->columns);
        columns_add_all(b->arena, &both->columns, &other->columns);
    }
    return both;
}

static const Range *range_at_level(Binder *b, const Scope *scope, const AstName *parts,
                                   size_t count) {
    Str key = binder_key(b, parts[count - 1]);
    const Range *found = NULL;
    for (size_t i = 0; scope->from && i < scope->from->ranges.len; i++) {
        const Range *range = scope->from->ranges.items[i];
        if (str_eq(range->key, key) && (count == 1 || names_table(b, range, parts, count)))
            found = found ? merge_ranges(b, found, range) : range;
    }
    return found;
}

const Range *name_find_range(Binder *b, const Scope *scope, const AstName *parts, size_t count,
                             const Scope **owner) {
    for (; scope; scope = scope->outer) {
        const Range *range = range_at_level(b, scope, parts, count);
        *owner = scope;
        if (range)
            return range;
    }
    return NULL;
}

static const Node *where_joined(Binder *b, const Range *range, const Node *value) {
    for (size_t i = 0; i < range->optional_in.len; i++)
        value = NODE(b->plan, EXPR_IF_JOINED, 0, value, range->optional_in.items[i]);
    return value;
}

const Node *name_whole_row(Binder *b, const Range *range) {
    if (range->element)
        return range->element;
    binder_note_star(b, range);
    /* A row that found no match is NULL, which a row of NULLs is not. */
    return where_joined(b, range, make_row(b, STR("row of"), &range->columns));
}

static const Node *pseudo_column(Binder *b, const Range *range, Str key) {
    if (!range->table || !bind_rules_is_pseudo_column(b->rules, key))
        return NULL;
    return node_column(b->plan, range->row, key, NULL);
}

/* ---- Bare names ---- */

static const Node *find_parameter(Binder *b, const Scope *scope, Str key) {
    for (const Lambda *lambda = scope->lambda; lambda; lambda = lambda->outer)
        for (size_t i = 0; i < lambda->names->len; i++)
            if (str_eq(binder_key(b, lambda->names->items[i]), key))
                return lambda->parameters->args[i];
    return NULL;
}

static bool is_alternative(const Node *value, const Node *guess) {
    for (size_t i = 0; node_kind(guess) == EXPR_EITHER && i < guess->count; i++)
        if (guess->args[i] == value)
            return true;
    return false;
}

/* An alias of an aggregate or a window is no candidate where neither may stand. */
static Item *usable_alias(Binder *b, Search *search, const Scope *level) {
    if (level->aliases == ALIAS_NEVER || !level->select)
        return NULL;
    Item *item = item_find_alias(b, level, search->key);
    if (!item)
        return NULL;
    bool aggregates = item->has & ITEM_AGGREGATE;
    bool windows = item->has & ITEM_WINDOW;
    if ((!aggregates || level->allows_aggregates) && (!windows || level->allows_windows))
        return item;

    const Scope *stage = &level->select->stage;
    search->has_unusable_alias = true;
    if (level->item &&
        ((aggregates && !stage->allows_aggregates) || (windows && !stage->allows_windows))) {
        level->select->aliases_withheld++;
        search->is_doubtful = true;
    }
    return NULL;
}

static void offer_alias(Binder *b, Search *search, const Scope *level, const Node *value) {
    search->is_alias |= !search->first;
    offer(b, search, level, value, true);
}

static bool is_grouped_by(const Scope *level, const Node *value) {
    return value && nodemap_get(&level->select->keys, value);
}

/* What the rule comes to for one column, known or guessed, and one alias. */
static AliasRule precedence(const Scope *level, const Node *column) {
    if (level->aliases == ALIAS_AFTER_KEYS) {
        bool column_first = level->in_aggregate || is_grouped_by(level, column);
        return column_first ? ALIAS_AFTER_COLUMNS : ALIAS_FIRST;
    }
    return level->aliases == ALIAS_FIRST && level->in_aggregate ? ALIAS_UNSURE : level->aliases;
}

/* Weighs an alias against what an open relation may have under the same name. */
static void offer_guess_and_alias(Binder *b, Search *search, const Scope *level, const Node *guess,
                                  Item *item) {
    level->select->guesses++;
    const Node *alias = item_try(b, level, item);
    level->select->guesses--;
    if (alias && is_alternative(alias, guess)) {
        offer(b, search, level, alias, true);
    } else if (!alias || !item->syntax->alias.text.len) {
        offer(b, search, level, guess, false);
    } else if (rest_is_relied_on(guess, alias)) {
        offer(b, search, level, guess, true);
    } else {
        offer(b, search, level, guess, false);
        offer_alias(b, search, level, alias);
    }
}

static const Column *merged_column(const Binder *b, const From *from, Str key) {
    for (size_t i = 0; binder_has(b, RULE_USING_FIRST) && i < from->columns.len; i++)
        if (from->columns.items[i]->is_merged && str_eq(from->columns.items[i]->key, key))
            return from->columns.items[i];
    return NULL;
}

static void search_level(Binder *b, Search *search, const Scope *level) {
    Column *twin = NULL;
    const Column *known =
        level->from ? columns_find(&level->from->columns, search->key, &twin) : NULL;
    const Column *merged = twin ? merged_column(b, level->from, search->key) : NULL;
    known = merged ? merged : known;
    bool is_ambiguous = twin && !merged && !twin->is_shadowed && twin->value != known->value;
    bool alias_can_win = level->aliases != ALIAS_NEVER && level->aliases != ALIAS_AFTER_COLUMNS;
    if (known && !is_ambiguous && !alias_can_win) {
        offer_column(b, search, level, known);
        return;
    }

    const Node *column = known ? known->value : NULL;
    if (!known && level->from)
        column = columns_guess(b->plan, &level->from->columns, search->key);
    Item *item = usable_alias(b, search, level);
    AliasRule rule = item ? precedence(level, column) : ALIAS_NEVER;
    if (item && (!column || is_ambiguous || rule == ALIAS_FIRST)) {
        offer_alias(b, search, level, item_value(b, level, item));
    } else if (is_ambiguous && search->first) {
        /* The query is only valid if the open relation further in has the column. */
        search->is_settled = true;
    } else if (is_ambiguous) {
        offer(b, search, level, name_ambiguous(b, search->name, level->from, known, twin), true);
    } else if (rule == ALIAS_UNSURE) {
        const Node *both[] = {column, item_value(b, level, item)};
        offer_alias(b, search, level,
                    rest_alternatives(b->plan, EXPR_EITHER, &(NodeVec){both, 2, 2}));
    } else if (known) {
        offer_column(b, search, level, known);
    } else if (item) {
        offer_guess_and_alias(b, search, level, column, item);
    } else if (column) {
        offer(b, search, level, column, false);
    }
}

static void offer_range(Binder *b, Search *search, const Scope *level, bool only_elements) {
    const Range *range = range_at_level(b, level, &search->name, 1);
    if (range && (range->element || (!only_elements && binder_has(b, RULE_WHOLE_ROWS))))
        offer(b, search, level, name_whole_row(b, range), true);
}

/* What a name means when no relation declares it. */
static void offer_last_resorts(Binder *b, Search *search) {
    const Scope *level = search->scope;
    for (; level && !search->is_settled; level = level->outer) {
        offer_range(b, search, level, false);
        if (level->select && level->select->level && str_is(search->key, "level")) {
            search->is_alias |= !search->first;
            offer(b, search, level, level->select->level, true);
        }
        for (size_t i = 0; !search->first && level->from && i < level->from->ranges.len; i++) {
            const Node *pseudo = pseudo_column(b, level->from->ranges.items[i], search->key);
            if (pseudo)
                offer(b, search, level, pseudo, true);
        }
    }
    if (search->is_settled || search->name.quoted)
        return;
    const Function *function = function_find(b->dialect, search->key);
    if (function_has(function, FN_BARE)) {
        const Node *call = node_call(b->plan, CALL_FUNCTION, search->key, NULL, 0);
        search->is_alias |= !search->first;
        offer(b, search, search->scope,
              function_has(function, FN_STABLE) ? call : make_draw(b, search->scope, call), true);
    }
}

static bool alias_comes_first(Binder *b, const Search *search, const Scope *level) {
    return level->aliases == ALIAS_FIRST && level->select && !level->in_aggregate &&
           item_find_alias(b, level, search->key);
}

static void search_bare(Binder *b, Search *search) {
    for (const Scope *level = search->scope; level && !search->is_settled; level = level->outer) {
        const Node *parameter = level->lambda ? find_parameter(b, level, search->key) : NULL;
        if (parameter) {
            offer_alias(b, search, level, parameter);
            return;
        }
        if (binder_has(b, RULE_ARRAY_PATHS) && !alias_comes_first(b, search, level))
            offer_range(b, search, level, !binder_has(b, RULE_RANGES_FIRST));
        if (!search->is_settled)
            search_level(b, search, level);
    }
    if (!search->is_settled)
        offer_last_resorts(b, search);
}

/* ---- Qualified names ---- */

static const Node *fields_of(Binder *b, const Node *value, const AstName *parts, size_t count) {
    for (size_t i = 0; value && i < count; i++)
        value = field_named(b, value, parts[i]);
    return value;
}

/* The column that `s.a` would take a field of, if the range s lacks `a`. */
static const Column *struct_column(Binder *b, const Scope *level, AstName name) {
    if (!binder_has(b, RULE_DOTTED_FIELDS) || !level->from)
        return NULL;
    const Column *column = columns_find(&level->from->columns, binder_key(b, name), NULL);
    return column && field_expand(b, column->value, &(Columns){0}) ? column : NULL;
}

static void search_range(Binder *b, Search *search, const Scope *level, const Range *range) {
    Column *twin;
    const Column *known = columns_find(&range->columns, search->key, &twin);
    if (twin && twin->value != known->value) {
        offer(b, search, level, name_ambiguous(b, search->name, level->from, known, twin), true);
        return;
    }
    if (known) {
        offer_column(b, search, level, known);
        return;
    }
    const Node *value = range->element ? field_named(b, range->element, search->name)
                                       : columns_guess(b->plan, &range->columns, search->key);
    if (!value)
        value = pseudo_column(b, range, search->key);
    if (value)
        offer(b, search, level, value, false);
}

/* Reads the first parts as a range and the next as its column. Returns NULL if that fails, with
 * `*lacking` set to any range that was found and `*used` to the parts that named it. */
static const Node *find_in_range(Binder *b, Search *search, const AstName *parts, size_t count,
                                 const Range **lacking, size_t *used) {
    size_t most = count - 1 < MOST_QUALIFIERS ? count - 1 : MOST_QUALIFIERS;
    Str first_key = search->key;
    for (const Scope *level = search->scope; level; level = level->outer) {
        if (level->lambda && find_parameter(b, level, first_key))
            return NULL;
        for (size_t length = most; length > 0; length--) {
            const Range *range = range_at_level(b, level, parts, length);
            if (!range)
                continue;
            search->name = parts[length];
            search->key = binder_key(b, parts[length]);
            search_range(b, search, level, range);
            if (!search->first) {
                *used = *lacking ? *used : length;
                *lacking = *lacking ? *lacking : range;
                continue;
            }
            const Column *rival = NULL;
            if (!search->is_settled && length == 1 && !binder_has(b, RULE_RANGES_FIRST))
                rival = struct_column(b, level, parts[0]);
            if (rival)
                offer(b, search, level, field_named(b, rival->value, search->name), true);
            return fields_of(b, conclude(b, search), parts + length + 1, count - length - 1);
        }
        if (level->outer && struct_column(b, level, parts[0]))
            return NULL;
    }
    return NULL;
}

static const Node *next_value(Binder *b, const Scope *scope, const AstName *parts, size_t count) {
    NodeVec sequence = {0};
    for (size_t i = 0; i + 1 < count; i++)
        vec_push(b->arena, &sequence, node_keyword(b->plan, binder_key(b, parts[i])));
    return make_draw(
        b, scope, node_call(b->plan, CALL_FUNCTION, STR("nextval"), sequence.items, sequence.len));
}

static const Node *report_unresolved(Binder *b, const Search *search, size_t count) {
    if (count > 1)
        return name_missing_range(b, search->scope, search->name);
    if (search->has_unusable_alias) {
        binder_problem(b, search->name.at,
                       "'%.*s' names an aggregate or a window, which "
                       "cannot be used here",
                       STR_ARG(search->name.text))
            ->diag.hint = STR("Compute it in a CTE, and use it in the query that reads the CTE.");
        return make_error(b, search->key);
    }
    const Scope *level = search->scope;
    while (level->outer && !level->from)
        level = level->outer;
    return name_missing(b, search->name, level->from ? &level->from->columns : &(Columns){0},
                        (Str){0});
}

static const Node *resolve(Binder *b, Search *search, const AstName *parts, size_t count,
                           bool reports) {
    search->name = parts[0];
    search->key = binder_key(b, parts[0]);
    const Range *lacking = NULL;
    size_t used = 0;
    if (count > 1) {
        Search qualified = *search;
        const Node *value = find_in_range(b, &qualified, parts, count, &lacking, &used);
        if (value) {
            search->column = qualified.column;
            return value;
        }
    }

    bool may_be_field = binder_has(b, RULE_DOTTED_FIELDS) &&
                        (!lacking || struct_column(b, search->scope, parts[0]));
    if (count == 1 || may_be_field) {
        search_bare(b, search);
        const Node *value = fields_of(b, conclude(b, search), parts + 1, count - 1);
        if (count > 1)
            search->column = NULL;
        if (value)
            return value;
    }
    if (count > 1 && binder_has(b, RULE_NEXTVAL) &&
        str_eq_nocase(parts[count - 1].text, STR("nextval")))
        return next_value(b, search->scope, parts, count);
    if (!reports)
        return NULL;
    return lacking ? name_missing(b, parts[used], &lacking->columns, lacking->name)
                   : report_unresolved(b, search, count);
}

const Node *name_find(Binder *b, const Scope *scope, const AstName *parts, size_t count,
                      bool is_optional, const Column **column) {
    Search search = {.scope = scope, .is_optional = is_optional};
    const Node *value = resolve(b, &search, parts, count, false);
    if (column)
        *column = search.column;
    return value;
}

const Node *name_bind(Binder *b, const Scope *scope, const AstName *parts, size_t count,
                      const Column **column) {
    Search search = {.scope = scope};
    const Node *value = resolve(b, &search, parts, count, true);
    if (column)
        *column = search.column;
    return value;
}
