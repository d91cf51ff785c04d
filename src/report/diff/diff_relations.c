#include "report/diff/diff_relations.h"

#include "graph/schedule.h"
#include "report/diff/conditions.h"
#include "report/diff/text_edit.h"

enum { SECTIONS_SHOWN = 60, COLUMN_GROUPS_SHOWN = 25, NAMES_IN_REACH = 3 };

/* Old and new values that are no longer than this together share their key's line. */
enum { SHORT_SETTING = 50 };

/* Worst first. */
typedef enum {
    RANK_BREAKS_READER,
    RANK_REMOVED,
    RANK_BREAKING,
    RANK_UNKNOWN,
    RANK_EXTENDED,
    RANK_ADDED,
    RANK_SAME_DATA,
} Rank;

/* Resources by id, and columns by their relation's id and their name. */
typedef struct {
    Map columns, relations, tests, exposures, tasks;
} Downstream;

/* Columns of a relation that changed alike. The first stands for all. */
typedef struct {
    const ColumnDiff *first;
    TextEdit edit;
    Hash signature;
    StrVec names;
    VEC(size_t) positions;
} ColumnGroup;

/* Relations that changed alike. Their columns stand at the same positions. */
typedef struct {
    VEC(const RelationDiff *) members;
    Map column_groups;
    Rank rank;
    size_t order;
} RelationGroup;

/* ---- What lies downstream ---- */

static void gather(Arena *arena, Map *set, const ResourceVec *resources) {
    for (size_t i = 0; i < resources->len; i++)
        map_put(arena, set, resources->items[i]->id, &resources->items[i]->name);
}

static void gather_reach(Arena *arena, Downstream *downstream, const Reach *reach) {
    /* They are only counted, and one column is always given by the same bytes. */
    for (size_t i = 0; i < reach->columns.len; i++)
        map_add(arena, &downstream->columns,
                (Str){(const char *)&reach->columns.items[i], sizeof(ReachedColumn)});
    gather(arena, &downstream->relations, &reach->relations);
    gather(arena, &downstream->tests, &reach->tests);
    gather(arena, &downstream->exposures, &reach->exposures);
    for (size_t i = 0; i < reach->tasks.len; i++)
        map_put(arena, &downstream->tasks, reach->tasks.items[i]->id,
                &reach->tasks.items[i]->full_name);
}

static StrVec names_in(Arena *out, const Map *set) {
    StrVec names = {0};
    for (size_t i = 0; i < set->entries.len; i++)
        vec_push(out, &names, *(const Str *)set->entries.items[i].value);
    return names;
}

static void add_downstream(Document *document, const Downstream *downstream) {
    const struct {
        const Map *set;
        const char *noun;
        bool named;
    } parts[] = {
        {&downstream->columns, "column", false}, {&downstream->relations, "relation", true},
        {&downstream->tests, "test", false},     {&downstream->exposures, "exposure", true},
        {&downstream->tasks, "task", true},
    };
    Arena *arena = document->arena;
    StrVec phrases = {0};
    for (size_t i = 0; i < COUNTOF(parts); i++) {
        size_t count = parts[i].set->entries.len;
        if (count == 0)
            continue;
        Str phrase = document_count(arena, count, parts[i].noun);
        if (parts[i].named) {
            StrVec names = names_in(arena, parts[i].set);
            names.len = count < NAMES_IN_REACH ? count : NAMES_IN_REACH;
            Str listed = strvec_join(arena, &names, STR(", "));
            phrase = str_format(arena, "%.*s (%.*s%s)", STR_ARG(phrase), STR_ARG(listed),
                                count > names.len ? ", …" : "");
        }
        vec_push(arena, &phrases, phrase);
    }
    if (phrases.len > 0) {
        Str sentence = report_sentence(arena, &phrases);
        document_block(document, BLOCK_DETAIL);
        document_say(document, STYLE_FAINT, "affects %.*s", STR_ARG(sentence));
    }
}

/* ---- Grouping ---- */

static ColumnGroup describe_column(Arena *arena, const ColumnDiff *column) {
    const ColumnChange *change = &column->change;
    ColumnGroup group = {column};
    Hash hash =
        hash_mix_int(hash_mix_int(hash_str(column->variant), change->kind), column->semantic);
    if (change->kind == COLUMN_CHANGED || change->kind == COLUMN_RETYPED) {
        group.edit = text_edit_find(arena, change->was, change->now);
        hash = hash_mix_str(hash_mix(hash, group.edit.signature), change->note);
    }
    if (change->kind == COLUMN_RETYPED)
        hash = hash_mix_str(hash_mix_str(hash, change->was_type), change->now_type);
    for (size_t i = 0; i < column->breaks.len; i++)
        hash = hash_mix_str(hash, column->breaks.items[i]->id);
    group.signature = hash;
    return group;
}

/* Where a whole query could not be compared, each of its columns is listed as unknown. */
static bool says_nothing_new(const RelationDiff *relation, const ColumnDiff *column) {
    return relation->rows.semantic == SEMANTIC_INDETERMINATE &&
           column->change.kind == COLUMN_CHANGED &&
           column->change.was.len + column->change.now.len == 0;
}

/* Also mixes each column into `signature`. */
static Map group_columns(Arena *arena, const RelationDiff *relation, Hash *signature) {
    Map groups = {0};
    for (size_t i = 0; i < relation->columns.len; i++) {
        const ColumnDiff *column = &relation->columns.items[i];
        if (says_nothing_new(relation, column))
            continue;
        ColumnGroup alone = describe_column(arena, column);
        *signature = hash_mix_str(hash_mix(*signature, alone.signature), column->change.name);
        *signature = hash_mix_int(*signature, i);
        MapEntry *entry = map_entry(arena, &groups, hash_as_key(arena, alone.signature));
        if (!entry->value)
            entry->value = arena_copy(arena, &alone, sizeof alone);
        ColumnGroup *group = entry->value;
        vec_push(arena, &group->names, column->change.name);
        vec_push(arena, &group->positions, i);
    }
    return groups;
}

/* Of all that a section shows, besides the columns, the relation's name and what is downstream. */
static Hash hash_section(Arena *arena, const RelationDiff *relation) {
    Hash hash = hash_mix_int(hash_str(relation->cause), diff_report_resource(relation)->kind);
    hash = hash_mix_int(hash, relation->status);
    if (relation->status != STATUS_MODIFIED)
        return hash;
    hash = hash_mix_int(hash_mix_int(hash, relation->semantic), relation->rows.semantic);
    /* One edit to a macro shows in each model with that model's own tables. */
    hash = hash_mix(hash, relation->edited ? conditions_hash(&relation->rows)
                                           : conditions_hash_edits(arena, &relation->rows));
    for (size_t i = 0; i < relation->config.len; i++) {
        const ConfigDiff *config = &relation->config.items[i];
        hash =
            hash_mix_str(hash_mix_str(hash_mix_str(hash, config->key), config->was), config->now);
    }
    for (size_t i = 0; i < relation->notes.len; i++)
        hash = hash_mix_str(hash, relation->notes.items[i]);
    return hash;
}

static Rank rank_of(const RelationDiff *relation) {
    if (relation->status != STATUS_MODIFIED)
        return relation->status == STATUS_ADDED ? RANK_ADDED : RANK_REMOVED;
    bool breaking = relation->rows.breaking;
    for (size_t i = 0; i < relation->columns.len; i++) {
        if (relation->columns.items[i].breaks.len > 0)
            return RANK_BREAKS_READER;
        breaking |= relation->columns.items[i].breaking;
    }
    switch (relation->semantic) {
    case SEMANTIC_MEANING_CHANGED:
        return breaking ? RANK_BREAKING : RANK_EXTENDED;
    case SEMANTIC_INDETERMINATE:
        return RANK_UNKNOWN;
    case SEMANTIC_EQUIVALENT:
        break;
    }
    return RANK_SAME_DATA;
}

/* Within a rank, what was edited comes before what only follows from an edit. */
static int worst_first(const void *a, const void *b) {
    const RelationGroup *one = a;
    const RelationGroup *other = b;
    if (one->rank != other->rank)
        return one->rank < other->rank ? -1 : 1;
    if (one->members.items[0]->edited != other->members.items[0]->edited)
        return one->members.items[0]->edited ? -1 : 1;
    return one->order < other->order ? -1 : 1;
}

/* ---- Sections ---- */

static bool has_config_that_changes_data(const RelationDiff *relation) {
    for (size_t i = 0; i < relation->config.len; i++)
        if (relation->config.items[i].changes_data)
            return true;
    return false;
}

/* NULL if there is nothing to say of them. */
static const char *describe_rows(const RelationDiff *relation) {
    bool has_conditions = relation->rows.added.len + relation->rows.removed.len > 0;
    switch (relation->rows.semantic) {
    case SEMANTIC_EQUIVALENT:
        return has_conditions ? "are the same, but the columns below see other inputs" : NULL;
    case SEMANTIC_MEANING_CHANGED:
        return !has_conditions && has_config_that_changes_data(relation)
                   ? "may differ, as its config does"
                   : "may differ";
    case SEMANTIC_INDETERMINATE:
        break;
    }
    return has_conditions ? "may differ as shown, and in ways that could not be compared"
                          : "and columns could not be compared, for a reason given below";
}

static void add_rows(Document *document, const RelationGroup *group) {
    const RelationDiff *first = group->members.items[0];
    const char *verdict = describe_rows(first);
    if (!verdict)
        return;
    bool is_same = first->rows.semantic == SEMANTIC_EQUIVALENT;
    document_labelled(document, BLOCK_ITEM, is_same ? STYLE_FAINT : STYLE_WARNING, "rows");
    document_add(document, STYLE_PLAIN, str_from(verdict));
    conditions_add(document, &first->rows);
    Arena *scratch = arena_spare(document->arena);
    Downstream downstream = {0};
    for (size_t i = 0; i < group->members.len; i++)
        gather_reach(scratch, &downstream, &group->members.items[i]->rows.reach);
    add_downstream(document, &downstream);
    arena_reset(scratch);
}

/* The added column that reads like a removed one. Empty if there is none. */
static Str likely_new_name(const RelationDiff *relation, const ColumnChange *removed) {
    for (size_t i = 0; i < relation->columns.len && removed->was.len > 0; i++) {
        const ColumnChange *change = &relation->columns.items[i].change;
        if (change->kind == COLUMN_ADDED && str_eq(change->now, removed->was))
            return change->name;
    }
    return (Str){0};
}

static void add_new_names(Document *document, const RelationDiff *relation,
                          const ColumnGroup *removed) {
    StrVec names = {0};
    for (size_t i = 0; i < removed->positions.len; i++) {
        Str name =
            likely_new_name(relation, &relation->columns.items[removed->positions.items[i]].change);
        if (name.len == 0)
            return;
        vec_push(document->arena, &names, name);
    }
    document_say(document, STYLE_PLAIN, ", apparently renamed to ");
    document_names(document, &names, (size_t)2 * REPORT_NAMES_SHOWN);
}

static void add_column_names(Document *document, const ColumnGroup *columns) {
    static const struct {
        const char *label;
        Style style;
    } labels[] = {
        [COLUMN_ADDED] = {"added", STYLE_GOOD},
        [COLUMN_REMOVED] = {"removed", STYLE_BAD},
        [COLUMN_RETYPED] = {"retyped", STYLE_WARNING},
        [COLUMN_CHANGED] = {"changed", STYLE_WARNING},
    };
    const ColumnDiff *first = columns->first;
    const ColumnChange *change = &first->change;
    document_labelled(document, BLOCK_ITEM, labels[change->kind].style, labels[change->kind].label);
    document_names(document, &columns->names, (size_t)2 * REPORT_NAMES_SHOWN);
    if (change->kind == COLUMN_RETYPED && change->was_type.len > 0 && change->now_type.len > 0)
        document_say(document, STYLE_PLAIN, " from %.*s to %.*s", STR_ARG(change->was_type),
                     STR_ARG(change->now_type));
    if (first->variant.len > 0)
        document_say(document, STYLE_FAINT, " (%.*s)", STR_ARG(first->variant));
    if (first->semantic == SEMANTIC_INDETERMINATE)
        document_say(document, STYLE_WARNING, ", not understood");
}

static void add_formulas(Document *document, const RelationGroup *group,
                         const ColumnGroup *columns) {
    const ColumnChange *change = &columns->first->change;
    if (change->kind == COLUMN_ADDED && columns->names.len == 1 && group->members.len == 1) {
        TextEdit edit = text_edit_find(document->arena, (Str){0}, change->now);
        text_edit_show(document, &edit, "was", "now");
    } else if (!str_eq(change->was, change->now)) {
        if (columns->names.len > 1 && columns->edit.now.len > 0)
            document_say(document, STYLE_FAINT, ", each edited like the first");
        text_edit_show(document, &columns->edit, "was", "now");
    }
    if (change->note.len > 0) {
        document_block(document, BLOCK_DETAIL);
        document_add(document, STYLE_PLAIN, change->note);
    }
}

static void add_columns(Document *document, const RelationGroup *group,
                        const ColumnGroup *columns) {
    Arena *arena = document->arena;
    add_column_names(document, columns);
    if (columns->first->change.kind == COLUMN_REMOVED && group->members.len == 1)
        add_new_names(document, group->members.items[0], columns);
    add_formulas(document, group, columns);
    StrVec readers = report_names(arena, &columns->first->breaks);
    if (readers.len > 0) {
        document_block(document, BLOCK_DETAIL);
        document_add(document, STYLE_BAD, STR("breaks"));
        document_add(document, STYLE_PLAIN, STR(" "));
        document_names(document, &readers, REPORT_NAMES_SHOWN);
    }
    Arena *scratch = arena_spare(arena);
    Downstream downstream = {0};
    for (size_t i = 0; i < group->members.len; i++) {
        const RelationDiff *member = group->members.items[i];
        for (size_t j = 0; j < columns->positions.len; j++)
            gather_reach(scratch, &downstream,
                         &member->columns.items[columns->positions.items[j]].reach);
    }
    add_downstream(document, &downstream);
    arena_reset(scratch);
}

static void add_column_groups(Document *document, const RelationGroup *group) {
    static const ColumnChangeKind worst_to_mildest[] = {COLUMN_REMOVED, COLUMN_RETYPED,
                                                        COLUMN_CHANGED, COLUMN_ADDED};
    const Map *groups = &group->column_groups;
    StrVec others = {0};
    size_t shown = 0;
    for (size_t k = 0; k < COUNTOF(worst_to_mildest); k++) {
        for (size_t i = 0; i < groups->entries.len; i++) {
            const ColumnGroup *columns = groups->entries.items[i].value;
            ColumnChangeKind kind = columns->first->change.kind;
            if (kind != worst_to_mildest[k])
                continue;
            if (shown++ < COLUMN_GROUPS_SHOWN || kind == COLUMN_ADDED)
                add_columns(document, group, columns);
            else
                for (size_t j = 0; j < columns->names.len; j++)
                    vec_push(document->arena, &others, columns->names.items[j]);
        }
    }
    if (others.len > 0) {
        document_labelled(document, BLOCK_ITEM, STYLE_WARNING, "also");
        document_names(document, &others, (size_t)2 * REPORT_NAMES_SHOWN);
        document_say(document, STYLE_FAINT, ", which --json describes");
    }
}

static void add_setting(Document *document, const char *before, Str value) {
    document_say(document, STYLE_PLAIN, "%s%s", before, value.len > 0 ? "" : "unset");
    document_add(document, STYLE_NAME, value);
}

static void add_config(Document *document, const ConfigDiff *config) {
    document_labelled(document, BLOCK_ITEM, config->changes_data ? STYLE_WARNING : STYLE_FAINT,
                      "config");
    /* Its values under the other answers are known only by a hash. */
    const Str doubted = STR(" (unrendered)");
    if (str_ends_with(config->key, doubted) &&
        (str_starts_with(config->was, STR("#")) || str_starts_with(config->now, STR("#")))) {
        document_add(document, STYLE_NAME,
                     str_slice(config->key, 0, config->key.len - doubted.len));
        document_say(document, STYLE_PLAIN, " differs under another target or environment");
        return;
    }
    document_add(document, STYLE_NAME, config->key);
    if (str_eq(config->was, config->now))
        return;
    if (config->was.len + config->now.len <= SHORT_SETTING) {
        add_setting(document, " was ", config->was);
        add_setting(document, ", and is now ", config->now);
    } else {
        TextEdit edit = text_edit_find(document->arena, config->was, config->now);
        text_edit_show(document, &edit, "was", "now");
    }
}

static void add_verdict(Document *document, const RelationGroup *group) {
    static const struct {
        Style style;
        const char *words;
    } verdicts[] = {
        [RANK_BREAKS_READER] = {STYLE_BAD, "breaks a reader"},
        [RANK_REMOVED] = {STYLE_BAD, "removed"},
        [RANK_BREAKING] = {STYLE_WARNING, "meaning changed"},
        [RANK_UNKNOWN] = {STYLE_WARNING, "indeterminate"},
        [RANK_EXTENDED] = {STYLE_GOOD, "nothing breaking"},
        [RANK_ADDED] = {STYLE_GOOD, "added"},
        [RANK_SAME_DATA] = {STYLE_GOOD, "same data"},
    };
    document_add(document, STYLE_PLAIN, STR(": "));
    document_add(document, verdicts[group->rank].style, str_from(verdicts[group->rank].words));
}

static void add_heading(Document *document, const RelationGroup *group) {
    Arena *arena = document->arena;
    const RelationDiff *first = group->members.items[0];
    const Resource *resource = diff_report_resource(first);
    const char *noun = report_resource_noun(resource);
    document_section(document, false);
    if (group->members.len == 1) {
        if (resource->kind != RESOURCE_MODEL)
            document_say(document, STYLE_PLAIN, "%s ", noun);
        document_add(document, STYLE_NAME, resource->name);
        add_verdict(document, group);
        document_say(document, STYLE_FAINT, "  (%.*s)", STR_ARG(resource->place.path));
        return;
    }
    document_add(document, STYLE_PLAIN, document_count(arena, group->members.len, noun));
    add_verdict(document, group);
    if (first->status == STATUS_MODIFIED)
        document_say(document, STYLE_FAINT, "  (each changed like the first)");
    StrVec names = {0};
    for (size_t i = 0; i < group->members.len; i++)
        vec_push(arena, &names, diff_report_resource(group->members.items[i])->name);
    document_block(document, BLOCK_ITEM);
    document_names(document, &names, (size_t)3 * REPORT_NAMES_SHOWN);
}

static void add_remark(Document *document, const char *label, Str text) {
    document_labelled(document, BLOCK_ITEM, STYLE_FAINT, label);
    document_add(document, STYLE_PLAIN, text);
}

static void add_section(Document *document, const RelationGroup *group) {
    const RelationDiff *first = group->members.items[0];
    bool is_alone = group->members.len == 1;
    add_heading(document, group);
    if (first->cause.len > 0)
        add_remark(document, "through", first->cause);
    if (first->status == STATUS_MODIFIED) {
        if (is_alone && first->base && first->head &&
            !str_eq(first->base->place.path, first->head->place.path))
            add_remark(document, "moved",
                       str_concat(document->arena, STR("from "), first->base->place.path));
        add_rows(document, group);
        add_column_groups(document, group);
        for (size_t i = 0; i < first->config.len; i++)
            add_config(document, &first->config.items[i]);
    } else if (is_alone && first->columns.len > 0 && first->columns.items[0].change.key.len > 0) {
        StrVec names = {0};
        for (size_t i = 0; i < first->columns.len; i++)
            vec_push(document->arena, &names, first->columns.items[i].change.name);
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "columns");
        document_names(document, &names, (size_t)2 * REPORT_NAMES_SHOWN);
    }
    for (size_t i = 0; i < first->notes.len && (is_alone || first->status == STATUS_MODIFIED); i++)
        add_remark(document, "note", first->notes.items[i]);
}

bool diff_relations_is_quiet(const RelationDiff *relation) {
    return relation->status == STATUS_MODIFIED && relation->semantic == SEMANTIC_EQUIVALENT &&
           relation->config.len == 0;
}

void diff_relations_add(Document *document, const Diff *diff) {
    Arena *arena = document->arena;
    Map signatures = {0};
    VEC(RelationGroup) groups = {0};
    for (size_t i = 0; i < diff->relations.len; i++) {
        const RelationDiff *relation = &diff->relations.items[i];
        if (diff_relations_is_quiet(relation))
            continue;
        Hash signature = hash_section(arena, relation);
        Map columns = {0};
        if (relation->status == STATUS_MODIFIED)
            columns = group_columns(arena, relation, &signature);
        const MapEntry *entry = map_entry(arena, &signatures, hash_as_key(arena, signature));
        size_t order = (size_t)(entry - signatures.entries.items);
        if (order >= groups.len)
            vec_push(arena, &groups, (RelationGroup){{0}, columns, rank_of(relation), order});
        vec_push(arena, &groups.items[order].members, relation);
    }
    vec_sort(&groups, worst_first);

    StrVec others = {0};
    for (size_t i = 0; i < groups.len; i++) {
        if (i < SECTIONS_SHOWN)
            add_section(document, &groups.items[i]);
        for (size_t j = 0; i >= SECTIONS_SHOWN && j < groups.items[i].members.len; j++)
            vec_push(arena, &others, diff_report_resource(groups.items[i].members.items[j])->name);
    }
    if (others.len > 0) {
        document_section(document, false);
        document_add(document, STYLE_PLAIN, document_count(arena, others.len, "more relation"));
        document_say(document, STYLE_FAINT, "  (see them with --select or --json)");
        document_block(document, BLOCK_ITEM);
        document_names(document, &others, (size_t)3 * REPORT_NAMES_SHOWN);
    }
}
