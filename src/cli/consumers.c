#include "cli/consumers.h"

#include "base/path.h"
#include "change/lock/rules.h"
#include "cli/workspace/repositories.h"
#include "graph/join.h"

/* Stands in for a lockfile that cannot be read: a pin for each column of ours that it reads. */
static bool list_reads(const Checkout *checkout, const Diff *diff, Consumer *consumer,
                       Diag *error) {
    Invocation *invocation = checkout->workspace->invocation;
    Arena *arena = invocation->arena;
    JoinInput both[] = {{checkout->name, {0}, repositories_load(checkout, error)},
                        {diff->base->name, {0}, diff->base}};
    if (!both[0].project)
        return false;
    const Project *joined =
        join_projects(arena, invocation->pool, &(JoinInputVec){both, COUNTOF(both)}, &(DiagVec){0});
    Pinner pinner = {arena, invocation->pool, graph_new(arena, joined)};
    Reads reads;
    reads_find(&pinner, &(StrVec){0}, &reads, error);
    for (size_t g = 0; g < reads.groups.len; g++) {
        const PinGroup *group = &reads.groups.items[g];
        const Resource *relation = group->columns.relation;
        for (size_t i = 0; relation && !relation->member->is_own && i < group->columns.keys.len;
             i++) {
            Pin pin = {group->table, group->columns.keys.items[i], relation->original->id};
            if (group->lists_columns && str_is(pin.column, MEANING_REST))
                pin.type = STR("(" MEANING_REST ")");
            vec_push(arena, &consumer->lockfile.pins, arena_copy(arena, &pin, sizeof pin));
        }
    }
    return true;
}

static void judge_checkout(Reliance *reliance, const Checkout *checkout, DiagVec *unread) {
    Arena *arena = reliance->head.arena;
    FileTree *files = checkout->workspace->head.files;
    Str path = path_join(arena, checkout->directory, STR(LOCK_FILE));
    if (!file_tree_exists(files, path))
        files = file_tree_disk(files);
    if (!file_tree_exists(files, path))
        return;
    Consumer consumer = {checkout->name};
    const FileContent *content = file_tree_read(arena, files, path, &consumer.unreadable);
    if (!content ||
        !lockfile_read(arena, path, content->text, &consumer.lockfile, &consumer.unreadable)) {
        consumer.unreadable.place.path = path_join(arena, checkout->root, path);
        Diag error = {0};
        if (!list_reads(checkout, reliance->diff, &consumer, &error))
            vec_push(arena, unread, consumer.unreadable);
    }
    reliance_check_consumer(reliance, &consumer);
}

static bool may_change_data(const Diff *diff) {
    for (size_t i = 0; i < diff->relations.len; i++)
        if (diff->relations.items[i].semantic != SEMANTIC_EQUIVALENT &&
            diff->relations.items[i].base)
            return true;
    return false;
}

void consumers_judge(Workspace *workspace, const Diff *diff, FindingVec *findings,
                     RefusalVec *refusals) {
    Arena *arena = workspace->invocation->arena;
    Reliance reliance = reliance_begin(arena, workspace->invocation->pool, diff, findings);
    reliance_check_terms(&reliance);
    DiagVec unread = {0};
    CheckoutVec checkouts =
        repositories_open(workspace, workspace->base.files, diff->base->directory, &unread);
    for (size_t i = 1; i < checkouts.len; i++)
        judge_checkout(&reliance, &checkouts.items[i], &unread);

    const DiagVec *lost_terms = &reliance.base.glossary->unreadable;
    for (size_t i = 0; i < lost_terms->len; i++)
        vec_push(arena, &unread, lost_terms->items[i]);
    for (size_t i = 0; i < unread.len && may_change_data(diff); i++)
        vec_push(arena, refusals, (Refusal){.why = unread.items[i]});
}
