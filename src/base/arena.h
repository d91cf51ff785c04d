/* arena.h - memory that is freed all at once.
 *
 * Invariant: allocation never returns NULL. Running out of memory ends the process with exit 3.
 * Invariant: one thread at a time allocates from an arena. Any may read what it handed out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNTOF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct Arena Arena;

Arena *arena_new(void);
/* One that is freed with `owner`, for another thread or to be reset on its own. */
Arena *arena_child(Arena *owner);
/* Runs the cleanups, newest first, then frees every allocation. NULL is allowed. */
void arena_free(Arena *arena);
/* Like arena_free, but the arena stays usable and keeps some blocks. */
void arena_reset(Arena *arena);
/* An empty arena for a short job, whose memory is still warm from the last. The job resets it, and
 * until then nothing else may ask `owner` for it. */
Arena *arena_spare(Arena *owner);
/* Ties a foreign resource, or another arena, to this arena's lifetime. */
void arena_on_free(Arena *arena, void (*cleanup)(void *), void *resource);
/* Bytes handed out so far, for limits on untrusted input. */
size_t arena_used(const Arena *arena);

/* Zeroed, and aligned for pointers, 64-bit integers and doubles. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_alloc_array(Arena *arena, size_t count, size_t size);
/* Not zeroed, for memory that is about to be overwritten. */
void *arena_alloc_raw(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
/* Grows the newest allocation in place and copies any other. The new part is not zeroed. */
void *arena_grow(Arena *arena, void *old, size_t old_size, size_t new_size);

#define NEW(arena, Type) ((Type *)arena_alloc((arena), sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc_array((arena), (count), sizeof(Type)))
