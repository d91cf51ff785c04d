/* ephemeral.c - put a model's ephemeral ancestors before it as CTEs, as `dbt compile` does. */
#include "base/buf.h"
#include "project/dbt/render/run.h"
#include "sql/token.h"

typedef struct {
    const Resource *resource;
    size_t next_parent;
} Visit;

/* Those that `resource` reads through ephemeral models alone, each after its own parents. */
static ResourceVec ephemeral_ancestors(Arena *out, const Project *project,
                                       const Resource *resource) {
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
        if (!seen[parent->index] && parent->has_sql && str_is(parent->materialization, "ephemeral"))
            vec_push(out, &stack, (Visit){parent});
        seen[parent->index] = true;
    }
    return found;
}

static bool is_word(Str sql, Token token, const char *word) {
    return str_eq_nocase(str_slice(sql, token.at, token.at + token.len), str_from(word));
}

Str engine_with_ephemerals(const Project *project, const Resource *resource, Str sql,
                           const Warehouse *warehouse, Worker *worker) {
    ResourceVec ancestors = ephemeral_ancestors(worker->scratch, project, resource);
    if (ancestors.len == 0)
        return sql;
    /* The last token is the end, so one that is a word has another after it. */
    const Token *tokens = token_scan(worker->scratch, project->dialect, sql).items;
    bool has_with = is_word(sql, tokens[0], "with");
    Token last = has_with && is_word(sql, tokens[1], "recursive") ? tokens[1] : tokens[0];
    size_t at = has_with ? last.at + last.len : last.at;

    Buf out = {worker->keep};
    buf_add(&out, str_slice(sql, 0, at));
    buf_add_c(&out, has_with ? "" : "with");
    for (size_t i = 0; i < ancestors.len; i++) {
        const Resource *ancestor = ancestors.items[i];
        Str name = relation_ephemeral_name(worker->scratch, ancestor);
        Str body = project_render(project, ancestor, warehouse, worker)->variants.items[0].sql;
        buf_printf(&out, "%s %.*s as (\n%.*s\n)", i > 0 ? "," : "", STR_ARG(name), STR_ARG(body));
    }
    buf_add_c(&out, has_with ? "," : " ");
    buf_add(&out, str_slice(sql, at, sql.len));
    return buf_str(&out);
}
