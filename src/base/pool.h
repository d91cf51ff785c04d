/* pool.h - run independent work on several threads.
 *
 * Invariant: a task writes only to its own slot of the result, so output never depends on the
 * number of threads or on their timing. */
#pragma once

#include <stdatomic.h>

#include "base/arena.h"
#include "base/progress.h"

typedef struct Pool Pool;

typedef struct {
    Arena *keep;    /* lives as long as the pool */
    Arena *scratch; /* emptied after each task */
} Worker;

typedef void PoolTask(void *context, size_t index, Worker *worker);

/* With `threads` 0, uses one for each processor. The pool lives as long as `owner`. */
Pool *pool_new(Arena *owner, size_t threads);
size_t pool_threads(const Pool *pool);

/* Runs `task` for each index below `count`, starting them in order, and waits for all. The caller
 * works too. A task must not call pool_for. */
void pool_for(Pool *pool, size_t count, PoolTask *task, void *context);
/* The same, but a thread takes one task at a time. For tasks that wait for the one before. */
void pool_for_singly(Pool *pool, size_t count, PoolTask *task, void *context);

/* Runs `work` beside the caller, for work that mostly waits, or at once if the pool has one thread.
 * It needs an arena of its own. The caller must wait for it with aside_finish. */
typedef struct Aside Aside;
Aside *aside_start(Arena *owner, const Pool *pool, void (*work)(void *), void *context);
void aside_finish(Aside *aside);

/* pool_for counts its tasks here. Work that is not on the pool may use it too. */
Progress *pool_progress(Pool *pool);
/* Names the work that follows, for people. */
void pool_announce(Pool *pool, const char *stage);

/* Runs `work` on a stack as deep as a worker's. The nesting limits assume such a stack. */
void run_on_deep_stack(void (*work)(void *), void *context);

/* Work that the first thread to ask does, and any other waits for. {0} is not begun.
 *
 *     if (once_begin(&model->parsed)) {
 *         ...
 *         once_end(&model->parsed);
 *     }
 *
 * Such work may ask for other such work, as long as there is no cycle. */
typedef struct {
    atomic_int state;
} Once;

enum { ONCE_NOT_BEGUN, ONCE_RUNNING, ONCE_AWAITED, ONCE_DONE };

bool once_contend(Once *once);

static inline bool once_begin(Once *once) {
    return atomic_load(&once->state) != ONCE_DONE && once_contend(once);
}

void once_end(Once *once);
