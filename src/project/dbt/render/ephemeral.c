/* ephemeral.c - put a model's ephemeral ancestors before it as CTEs, as `dbt compile` does. */
#include "base/buf.h"
#include "project/dbt/render/run.h"
#include "sql/token.h"

typedef struct {
    const Resource *resource;
    size_t next_parent;
} Visit;

static bool is_inlined(const Resource *resource, const Live *live) {
    return resource->has_sql && str_is(resource->materialization, "ephemeral") &&
           !(live && live->locate(live->context, resource, &(RelationName){0}));
}

ResourceVec engine_ephemeral_ancestors(Arena *out, const Project *project, const Resource *resource,
                                       const Live *live) {
    ResourceVec found = {0};
    bool *seen = NEW_ARRAY(out, bool, project->resources.len);
    seen[resource->index] = true;
    VEC(Visit) stack = {0};
    vec_push(out, &stack, (Visit){resource});
    while (stack.len > 0) {
        Visit *top = &vec_last(&stack);
        if (top->next_parent == top->resource->parents.len) {
            if (--stack.len > 0)
                vec_push(out, &found, top->resource);
            continue;
        }
        const Resource *parent = top->resource->parents.items[top->next_parent++];
        if (!seen[parent->index] && is_inlined(parent, live))
            vec_push(out, &stack, (Visit){parent});
        seen[parent->index] = true;
    }
    return found;
}

static bool is_word(Str sql, Token token, const char *word) {
    return str_eq_nocase(token_source(sql, &token), str_from(word));
}

Str engine_add_ctes(Arena *out, const Dialect *dialect, Str sql, const ResourceVec *ancestors,
                    const StrVec *bodies) {
    if (ancestors->len == 0)
        return sql;
    /* The last token is the end, so one that is a word has another after it. */
    const Token *tokens = token_scan(out, dialect, sql).items;
    bool has_with = is_word(sql, tokens[0], "with");
    Token last = has_with && is_word(sql, tokens[1], "recursive") ? tokens[1] : tokens[0];
    size_t at = has_with ? last.at + last.len : last.at;

    Buf whole = {out};
    buf_add(&whole, str_slice(sql, 0, at));
    buf_add_c(&whole, has_with ? "" : "with");
    for (size_t i = 0; i < bodies->len; i++)
        buf_printf(&whole, "%s %.*s as (\n%.*s\n)", i > 0 ? "," : "",
                   STR_ARG(relation_ephemeral_name(out, ancestors->items[i])),
                   STR_ARG(bodies->items[i]));
    buf_add_c(&whole, has_with ? "," : " ");
    buf_add(&whole, str_slice(sql, at, sql.len));
    return buf_str(&whole);
}

Str engine_with_ephemerals(const Project *project, const Resource *resource, Str sql,
                           const Warehouse *warehouse, Worker *worker) {
    ResourceVec ancestors = engine_ephemeral_ancestors(worker->scratch, project, resource, NULL);
    StrVec bodies = {0};
    for (size_t i = 0; i < ancestors.len; i++) {
        const Rendering *rendering = project_render(project, ancestors.items[i], warehouse, worker);
        vec_push(worker->scratch, &bodies, rendering->variants.items[0].sql);
    }
    Str whole = engine_add_ctes(worker->scratch, project->dialect, sql, &ancestors, &bodies);
    return ancestors.len > 0 ? str_copy(worker->keep, whole) : sql;
}
