/* plain.c - run the statements that write one relation of a plain SQL project, with the names in
 * them moved. */
#include "project/plain/relations.h"
#include "review/build/task.h"

static const Relation *relation_of(const Resource *resource) {
    return resource->reader;
}

static bool ends_with_drop(const Relation *relation) {
    return relation->events.len > 0 && vec_last(&relation->events)->step->kind == STEP_DROP;
}

/* A DROP in another file may as well run first. */
static bool is_temporary(const Relation *relation) {
    const EventVec *events = &relation->events;
    return relation->temporary ||
           (ends_with_drop(relation) && events->items[0]->file == vec_last(events)->file &&
            (step_creates(events->items[0]->step) ||
             (events->len > 2 && step_creates(events->items[1]->step))));
}

static const Relation *plain_relation(const Project *project, const Resource *resource) {
    bool is_plain = resource && project->kind == PROJECT_PLAIN && resource->kind != RESOURCE_SCRIPT;
    return is_plain ? relation_of(resource) : NULL;
}

bool build_is_temporary(const Project *project, const Resource *resource) {
    const Relation *relation = plain_relation(project, resource);
    return relation && is_temporary(relation);
}

bool build_skips_drop(const Project *project, const Resource *resource) {
    const Relation *relation = plain_relation(project, resource);
    return relation && ends_with_drop(relation) && !relation->temporary;
}

static const char *obstacle(const Event *event, const Event *first) {
    const Step *step = event->step;
    if (diag_failed(&step->error))
        return "one of its statements is not understood";
    if (step->placeholder.len > 0)
        return "a program fills in part of its SQL when it runs";
    if (step->also_script)
        return "one of its statements writes other tables too";
    if (step->is_partitioned || step->shares_rows)
        return "it shares its rows with other tables";
    if (step->kind == STEP_DEFINE && first && first->file != event->file &&
        first->step->kind == STEP_DEFINE)
        return "two files create it, and either may be the one that runs";
    for (size_t i = 0; i < step->edits.len; i++)
        if (step->edits.items[i].kind == STATEMENT_RENAME_TABLE)
            return "it is renamed";
    for (size_t i = 0; i < step->reads.len; i++) {
        const Link *link = &event->reads[i];
        bool is_other = link->relation && link->relation != event->relation;
        if (link->is_cut ||
            (is_other && link->changes_ahead > (is_temporary(link->relation) ? 1U : 0U)))
            return "it reads a table that is changed again later";
    }
    return NULL;
}

bool plain_supports(Arena *out, const Resource *resource, Diag *why) {
    const Relation *relation = relation_of(resource);
    const Event *creation = NULL;
    if (relation->feeders.len > 0)
        return diag_set(out, why, resource->place, "a statement about '%.*s' also writes it",
                        STR_ARG(relation->feeders.items[0]->resource.name));
    for (size_t i = 0; i < relation->events.len; i++) {
        const Event *event = relation->events.items[i];
        const char *what = obstacle(event, creation);
        if (what)
            return diag_set(out, why, (Place){event->file->path, event->step->line}, "%s", what);
        creation = !creation && step_creates(event->step) ? event : creation;
    }
    return true;
}

/* ---- Moving names ---- */

typedef struct {
    Task *task;
    const Event *event;
    Str sql;
    Buf moved;
    size_t copied;
} Mover;

static void replace(Mover *mover, const Token *first, const Token *end, Str text) {
    buf_add(&mover->moved, str_slice(mover->sql, mover->copied, first->at));
    buf_add(&mover->moved, text);
    mover->copied = end[-1].at + end[-1].len;
}

static const Link *link_at(const Mover *mover, const MentionVec *mentions, const Link *links,
                           const Token *token) {
    for (size_t i = 0; i < mentions->len; i++)
        if (mentions->items[i].at - mover->event->step->offset - token->at < token->len)
            return &links[i];
    return NULL;
}

/* A bare name that the project does not make is in the target's schema, if that has it. */
static bool place_outside_table(Mover *mover, const Token *token, const Link *link) {
    Task *task = mover->task;
    Str written = token_source(mover->sql, token);
    RelationName name = build_deployed_name(task->arena, task->project, &(Resource){0});
    if (link->schema.len > 0)
        name.schema = quote_folded(task->arena, task->dialect, link->schema);
    name.identifier = token->kind == TOKEN_QUOTED
                          ? token_decode_name(task->arena, task->dialect, written)
                          : quote_folded(task->arena, task->dialect, written);
    StoredKind kind;
    if (!task_describe(task, name, &kind, NULL))
        return false;
    if (kind != STORED_NOTHING)
        replace(mover, token, token + 1, task_relation(task, name));
    return true;
}

static void place_relation(Mover *mover, const Token *token, const Token *next,
                           const Resource *resource, bool takes_alias) {
    Task *task = mover->task;
    RelationName name, deployed = build_deployed_name(task->arena, task->project, resource);
    if (!task_locate(task, resource, &name))
        name = deployed;
    replace(mover, token, next, task_relation(task, name));
    if (takes_alias)
        buf_add(&mover->moved,
                rewrite_alias(task, mover->sql, next, deployed.identifier, name.identifier));
}

/* `shop.orders.id` becomes `orders.id`, which holds wherever the table is. */
static void shorten_column(Mover *mover, const Token *token, const Token *next,
                           const StrVec *keys) {
    Task *task = mover->task;
    Str key = project_table_key(task->arena, task->project, keys->items, keys->len - 1);
    if (project_find_table(task->project, key) && next - token > 3)
        replace(mover, token, next - 3, (Str){0});
}

/* A foreign key would tie a deployed table to ours. Returns the token after it, or `token`. */
static const Token *skip_foreign_key(Str sql, const Token *token) {
    const Token *at = token + guard_is_word(sql, token, ",");
    if (guard_is_word(sql, at, "constraint") && at[1].kind != TOKEN_END)
        at += 2;
    if (!guard_is_word(sql, at, guard_is_word(sql, token, ",") ? "foreign" : "references"))
        return token;
    bool is_past_name = false;
    for (int depth = 0; at->kind != TOKEN_END; at++) {
        bool goes_on = guard_is_word(sql, at,
                                     "on|delete|update|cascade|restrict|no|action|set|match|"
                                     "full|simple|deferrable|initially|deferred|immediate|(|.") ||
                       guard_is_word(sql, at - 1, "set|.|references") ||
                       (guard_is_word(sql, at, "not") && guard_is_word(sql, at + 1, "deferrable"));
        if (depth == 0 && is_past_name && !goes_on)
            break;
        is_past_name |= guard_is_word(sql, at, "references");
        depth += guard_is_word(sql, at, "(") - guard_is_word(sql, at, ")");
    }
    return at;
}

static bool move_name(Mover *mover, const Token *first, const Token *token, const Token *next,
                      const StrVec *keys) {
    const Event *event = mover->event;
    const Step *step = event->step;
    Str sql = mover->sql;
    const Link *like = link_at(mover, &step->like, event->like, token);
    const Link *link = like ? like : link_at(mover, &step->reads, event->reads, token);
    if (step->target.keys.len > 0 && step->target.at - step->offset - token->at < token->len) {
        bool takes_alias = step->kind == STEP_WRITE && !guard_is_word(sql, first, "truncate") &&
                           !str_starts_with(step->verb, STR("INSERT"));
        place_relation(mover, token, next, mover->task->resource, takes_alias);
    } else if (link && link->relation) {
        place_relation(mover, token, next, &link->relation->resource,
                       !like && token > first && !guard_is_word(sql, token - 1, "table"));
    } else if (link && keys->len == 1) {
        return place_outside_table(mover, token, link);
    } else if (!link && keys->len > 2) {
        shorten_column(mover, token, next, keys);
    }
    return true;
}

static bool moved_sql(Task *task, const Event *event, Str *moved) {
    const Step *step = event->step;
    Mover mover = {task, event, step->sql, {task->arena}};
    const Token *first = token_scan(task->arena, task->dialect, step->sql).items;
    for (const Token *token = first, *next; token->kind != TOKEN_END; token = next) {
        StrVec keys = {0};
        next = step->kind == STEP_DECLARE ? skip_foreign_key(step->sql, token) : token;
        if (next == token && step->temporary && token->at < step->target.at - step->offset &&
            guard_is_word(step->sql, token, "temp|temporary|local|global|volatile"))
            next++;
        if (next > token) {
            replace(&mover, token, next, (Str){0});
            continue;
        }
        next = rewrite_read_name(task, step->sql, token, &keys);
        if (next == token)
            next++;
        else if (!move_name(&mover, first, token, next, &keys))
            return false;
    }
    buf_add(&mover.moved, str_slice(step->sql, mover.copied, step->sql.len));
    *moved = buf_str(&mover.moved);
    return true;
}

/* ---- Running them ---- */

static bool run_event(Task *task, const Event *event) {
    Str sql;
    if (!moved_sql(task, event, &sql))
        return false;
    StatementVec statements = script_parse(task->arena, task->dialect, sql);
    if (statements.len != 1)
        return task_refuse(task, "one of its statements is not understood");
    const Statement *statement = &statements.items[0];
    Effect effect = guard_effect(task, sql, statement);
    if (effect != (event->step->kind == STEP_QUERY ? EFFECT_READS : EFFECT_OWN))
        return task_refuse(task, "its `%.*s` may write outside the review's schema",
                           STR_ARG(statement->keywords));
    sql = str_slice(sql, statement->at, statement->end);
    if (event->step->kind != STEP_QUERY)
        return task_run(task, sql);
    return RUN(task, "create table {name} as\n{query}", {"name", task->name}, {"query", sql});
}

/* Whether its statements say all that is in it, or only change rows that come from elsewhere. */
static bool is_made_whole(const Relation *relation) {
    bool is_created = false, is_filled = false;
    for (size_t i = 0; i < relation->events.len; i++) {
        const Step *step = relation->events.items[i]->step;
        is_created |= step_creates(step);
        is_filled |= step->kind == STEP_QUERY || step->kind == STEP_DEFINE ||
                     str_starts_with(step->verb, STR("INSERT")) ||
                     str_starts_with(step->verb, STR("MERGE"));
    }
    return is_created && is_filled;
}

static bool has_query(const Relation *relation) {
    for (size_t i = 0; i < relation->events.len; i++)
        if (relation->events.items[i]->step->kind == STEP_QUERY)
            return true;
    return false;
}

bool plain_build(Task *task) {
    const Relation *relation = relation_of(task->resource);
    bool is_copied = !is_made_whole(relation);
    if (is_copied && !start_from_deployed(task))
        return false;
    if (is_copied && task->node->start == START_FULL)
        return task_refuse(task, "its statements only change rows that it has no copy of, as %.*s",
                           STR_ARG(task->node->start_reason));
    bool exists = is_copied;
    for (size_t i = 0; i < relation->events.len; i++) {
        const Event *event = relation->events.items[i];
        const Step *step = event->step;
        /* A last DROP only tidies up a temporary table, which its readers still need. */
        bool is_needless =
            step->kind == STEP_DROP
                ? !exists || is_copied || i + 1 == relation->events.len
                : step->kind == STEP_SCRIPT ||
                      (step->kind == STEP_DECLARE && (is_copied || has_query(relation))) ||
                      (step->kind == STEP_ALTER && is_copied);
        if (is_needless)
            continue;
        if (!run_event(task, event))
            return false;
        exists = step->kind != STEP_DROP;
    }
    return true;
}
