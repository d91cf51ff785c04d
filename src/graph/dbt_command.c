#include "graph/dbt_command.h"

#include "base/data.h"
#include "graph/select.h"

enum { SELECTOR_DEPTH_LIMIT = 30, SELECTOR_PART_LIMIT = 2000 };

/* Sets of resources are arrays of flags, by index. */
typedef struct {
    Arena *out, *scratch;
    const Graph *graph;
    const ResourceVec *all;
    Str indirect_selection;
    DiagVec *warnings;
    size_t parts; /* of selectors.yml that were read */
    bool failed;
} Selection;

typedef enum { SET_UNION, SET_INTERSECTION, SET_DIFFERENCE } SetOperation;

static bool *new_set(const Selection *selection) {
    return NEW_ARRAY(selection->scratch, bool, selection->all->len + 1);
}

static void combine(const Selection *selection, bool *set, SetOperation how, const bool *other) {
    for (size_t i = 0; i < selection->all->len; i++)
        set[i] = how == SET_UNION          ? set[i] || other[i]
                 : how == SET_INTERSECTION ? set[i] && other[i]
                                           : set[i] && !other[i];
}

static bool *fail(Selection *selection, Str message) {
    if (!selection->failed)
        vec_push(selection->out, selection->warnings, (Diag){.message = message});
    selection->failed = true;
    return new_set(selection);
}

/* dbt takes a test along with any of its parents, or with all of them if told to be careful. */
static void add_tests(const Selection *selection, bool *set, Str mode) {
    bool needs_all = str_is(mode, "cautious") || str_is(mode, "buildable");
    for (size_t i = 0; !str_is(mode, "empty") && i < selection->all->len; i++) {
        const Resource *test = selection->all->items[i];
        size_t picked = 0;
        for (size_t p = 0; resource_is_test(test) && p < test->parents.len; p++)
            picked += set[test->parents.items[p]->index];
        set[i] |= picked > 0 && (!needs_all || picked == test->parents.len);
    }
}

/* ---- The command line's syntax ---- */

static bool *select_term(Selection *selection, Str term, Str mode) {
    if (!graph_knows_method(term))
        return fail(selection,
                    str_format(selection->out, "what '%.*s' selects is known only at run time",
                               STR_ARG(term)));
    bool *set = new_set(selection);
    ResourceVec picked = {0};
    Diag nothing = {0};
    if (!graph_select(selection->scratch, selection->graph, &(StrVec){&term, 1, 1}, &picked,
                      &nothing))
        vec_push(selection->out, selection->warnings,
                 (Diag){.message = str_copy(selection->out, nothing.message)});
    for (size_t i = 0; i < picked.len; i++)
        set[picked.items[i]->index] = true;
    add_tests(selection, set, mode);
    return set;
}

static void add_words(Selection *selection, bool *total, Str words, Str mode) {
    while (words.len > 0) {
        Str terms = str_trim(str_take_until(&words, ' '));
        if (terms.len == 0)
            continue;
        bool *common = select_term(selection, str_take_until(&terms, ','), mode);
        while (terms.len > 0)
            combine(selection, common, SET_INTERSECTION,
                    select_term(selection, str_take_until(&terms, ','), mode));
        combine(selection, total, SET_UNION, common);
    }
}

static bool *select_all_of(Selection *selection, const StrVec *texts, Str mode) {
    bool *set = new_set(selection);
    for (size_t i = 0; i < texts->len; i++)
        add_words(selection, set, texts->items[i], mode);
    return set;
}

/* ---- selectors.yml ---- */

static bool *select_definition(Selection *selection, const Data *definition, int depth);

/* The one with this name, or the default one for an empty name. */
static const Data *find_selector(const Selection *selection, Str name) {
    const Data *selectors = data_get(graph_project(selection->graph)->selectors, "selectors");
    for (size_t i = 0; i < data_len(selectors); i++) {
        const Data *selector = data_at(selectors, i);
        if (name.len > 0 ? str_eq(data_text(data_get(selector, "name")), name)
                         : data_bool_or(data_get(selector, "default"), false))
            return data_get(selector, "definition");
    }
    return NULL;
}

static bool *select_named(Selection *selection, Str name, int depth) {
    const Data *definition = find_selector(selection, name);
    if (!definition)
        return fail(selection, str_format(selection->out, "selectors.yml has no selector '%.*s'",
                                          STR_ARG(name)));
    return select_definition(selection, definition, depth + 1);
}

/* An `exclude` among the items is taken from what the others give. */
static bool *select_items(Selection *selection, const Data *items, SetOperation how, int depth) {
    bool *set = NULL;
    bool *excluded = new_set(selection);
    for (size_t i = 0; i < data_len(items); i++) {
        const Data *item = data_at(items, i);
        const Data *exclude = data_len(item) == 1 ? data_get(item, "exclude") : NULL;
        if (exclude)
            excluded = select_items(selection, exclude, SET_UNION, depth + 1);
        else if (set)
            combine(selection, set, how, select_definition(selection, item, depth + 1));
        else
            set = select_definition(selection, item, depth + 1);
    }
    set = set ? set : new_set(selection);
    combine(selection, set, SET_DIFFERENCE, excluded);
    return set;
}

static bool *select_method(Selection *selection, const Data *definition, int depth) {
    bool is_short = !data_get(definition, "method"); /* as in `tag: daily` */
    Str method = is_short ? data_key_at(definition, 0) : data_text(data_get(definition, "method"));
    Str value = data_text(is_short ? data_at(definition, 0) : data_get(definition, "value"));
    if (str_is(method, "selector"))
        return select_named(selection, value, depth);

    bool parents = data_bool_or(data_get(definition, "parents"), false);
    bool children = data_bool_or(data_get(definition, "children"), false);
    bool needs = data_bool_or(data_get(definition, "childrens_parents"), false);
    Str up = parents ? data_text(data_get(definition, "parents_depth")) : (Str){0};
    Str down = children ? data_text(data_get(definition, "children_depth")) : (Str){0};
    Str term = needs ? str_format(selection->scratch, "@%.*s:%.*s", STR_ARG(method), STR_ARG(value))
                     : str_format(selection->scratch, "%.*s%s%.*s:%.*s%s%.*s", STR_ARG(up),
                                  parents ? "+" : "", STR_ARG(method), STR_ARG(value),
                                  children ? "+" : "", STR_ARG(down));
    Str mode = data_text(data_get(definition, "indirect_selection"));
    return select_term(selection, term, mode.len > 0 ? mode : selection->indirect_selection);
}

static bool *select_definition(Selection *selection, const Data *definition, int depth) {
    if (depth > SELECTOR_DEPTH_LIMIT || ++selection->parts > SELECTOR_PART_LIMIT)
        return fail(selection, STR("a selector in selectors.yml is too large, or includes itself"));
    if (data_is_scalar(definition))
        return select_all_of(selection, &(StrVec){(Str[]){definition->text}, 1, 1},
                             selection->indirect_selection);
    const Data *any = data_get(definition, "union"), *all = data_get(definition, "intersection");
    bool *set = any   ? select_items(selection, any, SET_UNION, depth)
                : all ? select_items(selection, all, SET_INTERSECTION, depth)
                      : select_method(selection, definition, depth);
    combine(selection, set, SET_DIFFERENCE,
            select_items(selection, data_get(definition, "exclude"), SET_UNION, depth));
    return set;
}

/* ---- The command ---- */

static bool verb_runs(const DbtCommand *command, const Resource *resource) {
    static const struct {
        ResourceKind kind;
        const char *type, *verb;
    } kinds[] = {
        {RESOURCE_MODEL, "model", "run"},
        {RESOURCE_SEED, "seed", "seed"},
        {RESOURCE_SNAPSHOT, "snapshot", "snapshot"},
        {RESOURCE_DATA_TEST, "test", "test"},
        {RESOURCE_UNIT_TEST, "unit_test", "test"},
    };
    for (size_t i = 0; i < COUNTOF(kinds); i++) {
        if (kinds[i].kind != resource->kind)
            continue;
        Str type = str_from(kinds[i].type);
        return (str_is(command->verb, "build") || str_is(command->verb, kinds[i].verb)) &&
               (command->resource_types.len == 0 ||
                strvec_contains(&command->resource_types, type) ||
                strvec_contains(&command->resource_types, STR("all"))) &&
               !strvec_contains(&command->excluded_types, type);
    }
    return false;
}

static bool *select_command(Selection *selection, const DbtCommand *command) {
    bool says_nothing = command->select.len + command->exclude.len == 0;
    if (command->selector.len > 0 || (says_nothing && find_selector(selection, (Str){0})))
        return select_named(selection, command->selector, 0);
    bool *set = select_all_of(selection, &command->select, command->indirect_selection);
    if (command->select.len == 0)
        memset(set, true, selection->all->len);
    if (command->within.len > 0)
        combine(selection, set, SET_INTERSECTION,
                select_all_of(selection, &command->within, command->indirect_selection));
    combine(selection, set, SET_DIFFERENCE,
            select_all_of(selection, &command->exclude, STR("eager")));
    return set;
}

bool dbt_command_select(Arena *out, const Graph *graph, const DbtCommand *command, bool *runs,
                        DiagVec *warnings) {
    const ResourceVec *all = &graph_project(graph)->resources;
    Selection selection = {out, arena_new(), graph, all, command->indirect_selection, warnings};
    const bool *picked = select_command(&selection, command);
    for (size_t i = 0; !selection.failed && i < all->len; i++)
        runs[i] |= picked[i] && verb_runs(command, all->items[i]);
    arena_free(selection.scratch);
    return !selection.failed;
}
