#include "base/pool.h"

#include <pthread.h>
#include <unistd.h>

enum { MOST_THREADS = 64, SHARES_PER_THREAD = 32, LARGEST_SHARE = 16 };

/* Address space only: pages are touched as deep as the input nests. */
static const size_t stack_size = (size_t)256 << 20;

typedef struct {
    Pool *pool;
    Worker worker;
    pthread_t thread;
} Seat;

struct Pool {
    Seat *seats; /* the first is the caller's */
    size_t seat_count;
    PoolTask *task;
    void *context;
    size_t count, largest_share;
    atomic_size_t next;
    Progress progress;
};

Pool *pool_new(Arena *owner, size_t threads) {
    if (threads == 0) {
        long processors = sysconf(_SC_NPROCESSORS_ONLN);
        threads = processors > 0 ? (size_t)processors : 1;
    }
    Pool *pool = NEW(owner, Pool);
    pool->seat_count = threads < MOST_THREADS ? threads : MOST_THREADS;
    pool->seats = NEW_ARRAY(owner, Seat, pool->seat_count);
    for (size_t i = 0; i < pool->seat_count; i++)
        pool->seats[i] = (Seat){pool, {arena_child(owner), arena_child(owner)}};
    return pool;
}

size_t pool_threads(const Pool *pool) {
    return pool->seat_count;
}

Progress *pool_progress(Pool *pool) {
    return &pool->progress;
}

void pool_announce(Pool *pool, const char *stage) {
    progress_begin(&pool->progress, stage, 0);
}

static bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* Most tasks are tiny, and threads that took them one by one would fight over the counter. The
 * share shrinks towards the end, so that the threads finish together. */
static size_t next_share(const Pool *pool, size_t done) {
    size_t share = (pool->count - done) / (pool->seat_count * SHARES_PER_THREAD);
    return share < 1 ? 1 : share > pool->largest_share ? pool->largest_share : share;
}

static void *take_tasks(void *argument) {
    Seat *seat = argument;
    Pool *pool = seat->pool;
    for (size_t end = 0; end < pool->count;) {
        size_t share = next_share(pool, end);
        size_t start = atomic_fetch_add(&pool->next, share);
        end = start + share < pool->count ? start + share : pool->count;
        for (size_t index = start; index < end; index++) {
            pool->task(pool->context, index, &seat->worker);
            arena_reset(seat->worker.scratch);
        }
        if (start < end)
            atomic_fetch_add(&pool->progress.done, end - start);
    }
    return NULL;
}

static void run_tasks(Pool *pool, size_t count, size_t largest_share, PoolTask *task,
                      void *context) {
    pool->largest_share = largest_share;
    pool->task = task;
    pool->context = context;
    pool->count = count;
    atomic_store(&pool->next, 0);
    progress_begin(&pool->progress, atomic_load(&pool->progress.stage), count);

    /* A thread that cannot start only leaves more for the others. */
    size_t working = 1;
    while (working < pool->seat_count && working < count &&
           start_thread(&pool->seats[working].thread, take_tasks, &pool->seats[working]))
        working++;
    take_tasks(&pool->seats[0]);
    for (size_t i = 1; i < working; i++)
        pthread_join(pool->seats[i].thread, NULL);
}

void pool_for(Pool *pool, size_t count, PoolTask *task, void *context) {
    run_tasks(pool, count, LARGEST_SHARE, task, context);
}

void pool_for_singly(Pool *pool, size_t count, PoolTask *task, void *context) {
    run_tasks(pool, count, 1, task, context);
}

struct Aside {
    void (*work)(void *);
    void *context;
    bool has_thread;
    pthread_t thread;
};

static void *work_aside(void *argument) {
    const Aside *aside = argument;
    aside->work(aside->context);
    return NULL;
}

static void begin_aside(Aside *aside, bool wants_thread) {
    aside->has_thread = wants_thread && start_thread(&aside->thread, work_aside, aside);
    if (!aside->has_thread)
        work_aside(aside);
}

Aside *aside_start(Arena *owner, const Pool *pool, void (*work)(void *), void *context) {
    Aside *aside = NEW(owner, Aside);
    *aside = (Aside){work, context};
    begin_aside(aside, pool->seat_count > 1);
    return aside;
}

void aside_finish(Aside *aside) {
    if (aside->has_thread)
        pthread_join(aside->thread, NULL);
}

void run_on_deep_stack(void (*work)(void *), void *context) {
    Aside aside = {work, context};
    begin_aside(&aside, true);
    aside_finish(&aside);
}

/* Waiting is rare, so every Once shares one place to wait. */
static pthread_mutex_t once_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t once_ended = PTHREAD_COND_INITIALIZER;

bool once_contend(Once *once) {
    int state = atomic_load(&once->state);
    if (state == ONCE_NOT_BEGUN &&
        atomic_compare_exchange_strong(&once->state, &state, ONCE_RUNNING))
        return true;
    if (state == ONCE_DONE)
        return false;

    pthread_mutex_lock(&once_lock);
    int running = ONCE_RUNNING;
    atomic_compare_exchange_strong(&once->state, &running, ONCE_AWAITED);
    while (atomic_load(&once->state) != ONCE_DONE)
        pthread_cond_wait(&once_ended, &once_lock);
    pthread_mutex_unlock(&once_lock);
    return false;
}

void once_end(Once *once) {
    if (atomic_exchange(&once->state, ONCE_DONE) != ONCE_AWAITED)
        return;
    pthread_mutex_lock(&once_lock);
    pthread_cond_broadcast(&once_ended);
    pthread_mutex_unlock(&once_lock);
}
