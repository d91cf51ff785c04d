#include "change/state_modified.h"

#include "change/settings_diff.h"

static bool is_modified(Arena *scratch, const Pair *pair) {
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    return pair_is_edited(pair) || pair_is_relocated(pair) ||
           !strvec_equal(&base->fqn, &head->fqn) || !hash_eq(base->source, head->source) ||
           base->is_dormant != head->is_dormant || settings_differ_for_dbt(scratch, pair);
}

ResourceVec state_modified_find(const Revisions *revisions, Worker *worker) {
    const ResourceVec *all = &revisions->projects[SIDE_HEAD]->resources;
    bool *modified = NEW_ARRAY(worker->scratch, bool, all->len);
    ResourceVec built = {0};
    for (size_t i = 0; i < all->len; i++) {
        const Resource *head = all->items[i];
        const Pair *pair = pair_of(revisions, head);
        if (!pair_is_relation(pair))
            continue;
        for (size_t j = 0; j < head->parents.len; j++)
            modified[i] |= modified[head->parents.items[j]->index];
        modified[i] = modified[i] || is_modified(worker->scratch, pair);
        if (modified[i] && head->kind != RESOURCE_SOURCE && head->kind != RESOURCE_TABLE &&
            !pair_is_materialized(pair, SIDE_HEAD, "ephemeral"))
            vec_push(worker->keep, &built, head);
    }
    return built;
}
