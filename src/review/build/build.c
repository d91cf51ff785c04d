/* build.c - name the resources of a pass, and build each as soon as what it reads is there. */
#include <pthread.h>
#include <time.h>

#include "base/text.h"
#include "review/build/task.h"
#include "review/warehouse/interrupt.h"

enum { CONCURRENCY_LIMIT = 64 };

typedef enum { JOB_WAITS, JOB_RUNS, JOB_IS_OVER } JobState;

typedef struct {
    BuildNode *node;
    VEC(const BuildNode *) needs; /* of this pass or of one under it */
    JobState state;
} Job;

typedef struct {
    Site site;
    BuildResult *result;
    Job *jobs; /* one for each node */
    VEC(Job *) order;

    pthread_mutex_t lock; /* of the states, what follows, and the result's `lost` */
    pthread_cond_t changed;
    size_t first_waiting, relations_left;
} Schedule;

const BuildNode *build_find(const BuildResult *result, Str id) {
    return map_get(&result->by_id, id);
}

/* ---- Planning ---- */

static const BuildNode *find_in_any(const BuildResult *result, Str id) {
    for (; result; result = result->under)
        if (build_find(result, id))
            return build_find(result, id);
    return NULL;
}

/* A temporary table of plain SQL is never deployed, so whoever reads one must make it too. */
static ResourceVec with_temporaries(Arena *out, const BuildPass *pass) {
    ResourceVec all = {0};
    Map listed = {0};
    for (size_t i = 0; i < pass->resources.len; i++) {
        vec_push(out, &all, pass->resources.items[i]);
        map_add(out, &listed, pass->resources.items[i]->id);
    }
    for (size_t i = 0; i < all.len; i++) {
        for (size_t k = 0; k < all.items[i]->parents.len; k++) {
            const Resource *parent = all.items[i]->parents.items[k];
            if (build_is_temporary(pass->project, parent) &&
                !find_in_any(pass->under, parent->id) && map_add(out, &listed, parent->id))
                vec_push(out, &all, parent);
        }
    }
    return all;
}

/* Its own name where that is free, since its SQL may qualify columns with it. */
static RelationName scratch_name(Arena *out, const Site *site, const Resource *resource,
                                 Map *taken) {
    const Connection *connection = site->scratch->connection;
    size_t limit = connection_platform(connection)->name_limit;
    Str own = build_deployed_name(out, site->pass->project, resource).identifier;
    Str suffix = quote_folded(out, connection_dialect(connection), str_from(site->pass->suffix));
    for (size_t attempt = 1;; attempt++) {
        Str tail = attempt > 1 ? str_format(out, "_%zu%.*s", attempt, STR_ARG(suffix)) : suffix;
        Str name = str_concat(out, text_prefix(own, limit - tail.len), tail);
        if (map_add(out, taken, str_lower(out, name)))
            return (RelationName){site->scratch->database, site->scratch->schema, name};
    }
}

static void add_needs(Arena *out, const BuildResult *result, Job *job, const Resource *reader,
                      Map *seen) {
    for (size_t i = 0; i < reader->parents.len; i++) {
        const Resource *parent = reader->parents.items[i];
        if (!map_add(out, seen, parent->id))
            continue;
        const BuildNode *node = find_in_any(result, parent->id);
        if (node)
            vec_push(out, &job->needs, node);
        else if (build_is_ephemeral(parent))
            add_needs(out, result, job, parent, seen);
    }
}

/* Tests come last, since a package's macro may read a model that nobody knew it would. */
static int compare_jobs(const void *a, const void *b) {
    const Resource *one = (*(Job *const *)a)->node->resource;
    const Resource *other = (*(Job *const *)b)->node->resource;
    if (resource_is_test(one) != resource_is_test(other))
        return resource_is_test(one) ? 1 : -1;
    return (one->index > other->index) - (one->index < other->index);
}

static void plan(Arena *out, Schedule *schedule) {
    BuildResult *result = schedule->result;
    ResourceVec resources = with_temporaries(out, schedule->site.pass);
    Map taken = {0};
    for (const BuildResult *under = result->under; under; under = under->under)
        for (size_t i = 0; i < under->nodes.len; i++)
            map_add(out, &taken, str_lower(out, under->nodes.items[i].relation.identifier));
    for (size_t i = 0; i < resources.len; i++) {
        BuildNode node = {resources.items[i]};
        if (!resource_is_test(node.resource) && !build_is_ephemeral(node.resource))
            node.relation = scratch_name(out, &schedule->site, node.resource, &taken);
        vec_push(out, &result->nodes, node);
    }
    schedule->jobs = NEW_ARRAY(out, Job, resources.len);
    for (size_t i = 0; i < resources.len; i++) {
        schedule->jobs[i].node = &result->nodes.items[i];
        map_put(out, &result->by_id, resources.items[i]->id, &result->nodes.items[i]);
        vec_push(out, &schedule->order, &schedule->jobs[i]);
        schedule->relations_left += !resource_is_test(resources.items[i]);
    }
    for (size_t i = 0; i < resources.len; i++)
        add_needs(out, result, &schedule->jobs[i], resources.items[i], &(Map){0});
    vec_sort(&schedule->order, compare_jobs);
}

/* ---- Taking turns ---- */

static bool is_ready(const Schedule *schedule, size_t position) {
    const Job *job = schedule->order.items[position];
    const Resource *resource = job->node->resource;
    if (resource_is_test(resource))
        return schedule->relations_left == 0;
    for (size_t i = 0; resource->reads_graph && i < position; i++)
        if (schedule->order.items[i]->state != JOB_IS_OVER)
            return false;
    for (size_t i = 0; i < job->needs.len; i++) {
        const BuildNode *need = job->needs.items[i];
        if (build_find(schedule->result, need->resource->id) == need &&
            schedule->jobs[need - schedule->result->nodes.items].state != JOB_IS_OVER)
            return false;
    }
    return true;
}

/* Waits for one that can start. NULL when all have. */
static Job *take_job(Schedule *schedule, Diag *lost) {
    Job *job = NULL;
    pthread_mutex_lock(&schedule->lock);
    while (!job && schedule->first_waiting < schedule->order.len) {
        for (size_t i = schedule->first_waiting; !job && i < schedule->order.len; i++)
            if (schedule->order.items[i]->state == JOB_WAITS && is_ready(schedule, i))
                job = schedule->order.items[i];
        if (job)
            job->state = JOB_RUNS;
        else
            pthread_cond_wait(&schedule->changed, &schedule->lock);
        while (schedule->first_waiting < schedule->order.len &&
               schedule->order.items[schedule->first_waiting]->state != JOB_WAITS)
            schedule->first_waiting++;
    }
    *lost = schedule->result->lost;
    pthread_mutex_unlock(&schedule->lock);
    return job;
}

static void finish_job(Schedule *schedule, Job *job, const Diag *lost) {
    pthread_mutex_lock(&schedule->lock);
    job->state = JOB_IS_OVER;
    schedule->relations_left -= !resource_is_test(job->node->resource);
    if (!diag_failed(&schedule->result->lost))
        schedule->result->lost = *lost;
    pthread_cond_broadcast(&schedule->changed);
    pthread_mutex_unlock(&schedule->lock);
    const BuildPass *pass = schedule->site.pass;
    if (pass->progress && (size_t)(job - schedule->jobs) < pass->resources.len)
        progress_advance(pass->progress);
}

/* ---- One resource ---- */

static bool set_aside(Arena *out, BuildNode *node, const Diag *lost) {
    if (!interrupt_signal() && !diag_failed(lost))
        return false;
    node->status = BUILD_SKIPPED;
    diag_set(out, &node->why, node->resource->place, "%s",
             interrupt_signal() ? "the review was interrupted" : "the connection was lost");
    return true;
}

/* False if its outcome is known without the warehouse. */
static bool needs_warehouse(Arena *out, const Site *site, const Job *job) {
    BuildNode *node = job->node;
    const Resource *resource = node->resource;
    for (size_t i = 0; i < job->needs.len; i++) {
        const BuildNode *need = job->needs.items[i];
        if (need->status != BUILD_DONE) {
            node->status = BUILD_SKIPPED;
            return diag_set(out, &node->why, resource->place,
                            "it reads '%.*s', which was not built", STR_ARG(need->resource->name));
        }
    }
    if (!build_supports(out, site->pass->project, resource, &node->why)) {
        node->status = BUILD_UNSUPPORTED;
        return false;
    }
    if (diag_failed(&resource->problem)) {
        node->status = BUILD_FAILED;
        node->why = resource->problem;
        return false;
    }
    return !build_is_ephemeral(resource);
}

static bool build(Task *task) {
    ResourceKind kind = task->resource->kind;
    if (task->project->kind == PROJECT_PLAIN)
        return plain_build(task);
    if (resource_is_test(task->resource))
        return kind == RESOURCE_DATA_TEST ? data_test_run(task) : unit_test_run(task);
    if (kind == RESOURCE_MODEL)
        return model_build(task);
    return kind == RESOURCE_SEED ? seed_build(task) : snapshot_build(task);
}

/* A worker's own session, which is opened when it is first needed. */
typedef struct {
    Arena *owner;
    Connection *connection;
} Session;

static void run_job(const Site *site, Session *session, BuildNode *node, Worker *worker,
                    Diag *lost) {
    Diag error = {0};
    if (!session->connection)
        session->connection =
            connection_open_sibling(session->owner, site->scratch->connection, &error);
    if (!session->connection) {
        *lost = diag_copy(worker->keep, &error);
        set_aside(worker->keep, node, lost);
        return;
    }
    Task task = {worker->scratch,
                 worker,
                 site,
                 site->pass->project,
                 node->resource,
                 .node = node,
                 .connection = session->connection};
    task_begin(&task);
    bool is_built = build(&task);
    task_end(&task);
    if (!is_built && connection_is_lost(session->connection))
        diag_set(worker->keep, lost, (Place){0},
                 "the connection was lost while '%.*s' was built: %.*s",
                 STR_ARG(node->resource->name), STR_ARG(node->why.message));
    if (!is_built)
        set_aside(worker->keep, node, lost);
    if (task.changed_session) {
        arena_reset(session->owner);
        session->connection = NULL;
    }
}

static void work(void *context, size_t index, Worker *worker) {
    (void)index;
    Schedule *schedule = context;
    Session session = {arena_new()};
    Diag lost;
    for (Job *job; (job = take_job(schedule, &lost)); finish_job(schedule, job, &lost)) {
        if (!set_aside(worker->keep, job->node, &lost) &&
            needs_warehouse(worker->keep, &schedule->site, job))
            run_job(&schedule->site, &session, job->node, worker, &lost);
        arena_reset(worker->scratch);
    }
    arena_free(session.owner);
}

/* It differs from pass to pass, as it does from run to run of dbt. */
static Str new_invocation_id(Arena *out, const Scratch *scratch, const BuildPass *pass) {
    Hash hash = hash_mix_str(hash_str(scratch->schema), str_from(pass->suffix));
    return str_format(out, "%08x-%04x-4%03x-8%03x-%012llx", (unsigned)(hash.low & 0xFFFFFFFF),
                      (unsigned)(hash.low >> 32 & 0xFFFF), (unsigned)(hash.low >> 48 & 0xFFF),
                      (unsigned)(hash.high & 0xFFF), (unsigned long long)(hash.high >> 16));
}

const BuildResult *build_run(Arena *out, const Scratch *scratch, const BuildPass *pass) {
    BuildResult *result = NEW(out, BuildResult);
    result->under = pass->under;
    Schedule schedule = {
        {pass, scratch, result, (int64_t)time(NULL), new_invocation_id(out, scratch, pass)},
        result,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    plan(out, &schedule);
    size_t workers =
        pass->concurrency ? pass->concurrency : connection_target(scratch->connection)->threads;
    workers = workers < CONCURRENCY_LIMIT ? workers : CONCURRENCY_LIMIT;
    workers = workers < result->nodes.len ? workers : result->nodes.len;
    if (workers > 0)
        pool_for(pool_new(out, workers), workers, work, &schedule);
    result->nodes.len = pass->resources.len;
    pthread_cond_destroy(&schedule.changed);
    pthread_mutex_destroy(&schedule.lock);
    return result;
}
