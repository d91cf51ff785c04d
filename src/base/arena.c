#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_SANITIZED
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define ARENA_SANITIZED
#endif

/* Under AddressSanitizer a poisoned gap follows each allocation, so overruns are still caught. */
#ifdef ARENA_SANITIZED
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum { GAP = 0 };
#endif

enum { ALIGNMENT = 8, FIRST_BLOCK = 16 << 10, LARGE_BLOCK = 512 << 10, HUGE_PAGE = 2 << 20 };
enum { MOST_IDLE_BLOCKS = 8 };

typedef struct Block {
    struct Block *older;
    size_t size;
    char bytes[];
} Block;

typedef struct Cleanup {
    struct Cleanup *older;
    void (*run)(void *);
    void *resource;
} Cleanup;

struct Arena {
    char *next, *end; /* the free part of the newest block */
    Block *blocks, *idle;
    Cleanup *cleanups;
    size_t used;
    Arena *spare;
};

static _Noreturn void out_of_memory(void) {
    fputs("downwind: error: out of memory\n", stderr);
    _Exit(3);
}

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        out_of_memory();
    return memory;
}

static size_t padded(size_t size) {
    if (size > SIZE_MAX / 2)
        out_of_memory();
    return (size + GAP + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static void start_block(Arena *arena, Block *block) {
    block->older = arena->blocks;
    arena->blocks = block;
    arena->next = block->bytes;
    arena->end = block->bytes + block->size;
    ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
}

/* Faulting in small pages one by one took a fifth of a diff. */
static Block *new_large_block(size_t size) {
    size_t whole = (sizeof(Block) + size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    Block *block = aligned_alloc(HUGE_PAGE, whole);
    if (!block)
        out_of_memory();
#ifdef MADV_HUGEPAGE
    madvise(block, whole, MADV_HUGEPAGE);
#endif
    block->size = whole - sizeof(Block);
    return block;
}

static Block *new_small_block(size_t size) {
    Block *block = allocate(sizeof(Block) + size);
    block->size = size;
    return block;
}

static Block *take_idle_block(Arena *arena, size_t needed) {
    Block *block = arena->idle;
    if (!block || block->size < needed)
        return NULL;
    arena->idle = block->older;
    return block;
}

/* Kept out of line, so that the usual path of an allocation is inlined. */
__attribute__((noinline)) static void add_block(Arena *arena, size_t needed) {
    size_t size = arena->blocks ? arena->blocks->size * 2 : FIRST_BLOCK;
    Block *block = take_idle_block(arena, needed);
    if (!block && (size > LARGE_BLOCK || needed > LARGE_BLOCK))
        block = new_large_block(needed);
    start_block(arena, block ? block : new_small_block(size < needed ? needed : size));
}

Arena *arena_new(void) {
    Arena *arena = allocate(sizeof(Arena));
    *arena = (Arena){0};
    add_block(arena, 0);
    return arena;
}

static void free_blocks(Block *block) {
    for (Block *older; block; block = older) {
        older = block->older;
        free(block);
    }
}

static void run_cleanups(const Arena *arena) {
    for (Cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->older)
        cleanup->run(cleanup->resource);
}

/* Keeps large blocks for the next task, since fresh pages cost more than the work done in them. */
static void retire(Arena *arena, Block *block) {
    size_t count = 0;
    for (const Block *idle = arena->idle; idle; idle = idle->older)
        count++;
    if (block->size <= LARGE_BLOCK || block->size > HUGE_PAGE || count == MOST_IDLE_BLOCKS) {
        free(block);
        return;
    }
    ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
    block->older = arena->idle;
    arena->idle = block;
}

void arena_reset(Arena *arena) {
    run_cleanups(arena);
    Block *largest = arena->blocks;
    for (Block *block = largest->older, *older; block; block = older) {
        older = block->older;
        if (block->size > largest->size) {
            retire(arena, largest);
            largest = block;
        } else {
            retire(arena, block);
        }
    }
    *arena = (Arena){.idle = arena->idle, .spare = arena->spare};
    start_block(arena, largest);
}

void arena_free(Arena *arena) {
    while (arena) {
        Arena *spare = arena->spare;
        run_cleanups(arena);
        free_blocks(arena->blocks);
        free_blocks(arena->idle);
        free(arena);
        arena = spare;
    }
}

Arena *arena_spare(Arena *owner) {
    if (!owner->spare)
        owner->spare = arena_new();
    return owner->spare;
}

void arena_on_free(Arena *arena, void (*cleanup)(void *), void *resource) {
    Cleanup *entry = NEW(arena, Cleanup);
    *entry = (Cleanup){arena->cleanups, cleanup, resource};
    arena->cleanups = entry;
}

static void free_child(void *child) {
    arena_free(child);
}

Arena *arena_child(Arena *owner) {
    Arena *child = arena_new();
    arena_on_free(owner, free_child, child);
    return child;
}

size_t arena_used(const Arena *arena) {
    return arena->used;
}

void *arena_alloc_raw(Arena *arena, size_t size) {
    size_t taken = padded(size);
    if (taken > (size_t)(arena->end - arena->next))
        add_block(arena, taken);
    void *memory = arena->next;
    arena->next += taken;
    arena->used += size;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(Arena *arena, size_t size) {
    return memset(arena_alloc_raw(arena, size), 0, size);
}

void *arena_alloc_array(Arena *arena, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        out_of_memory();
    return arena_alloc(arena, total);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc_raw(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *arena_grow(Arena *arena, void *old, size_t old_size, size_t new_size) {
    char *start = old;
    bool is_newest = start && (uintptr_t)start + padded(old_size) == (uintptr_t)arena->next;
    if (is_newest && padded(new_size) <= (size_t)(arena->end - start)) {
        arena->next = start + padded(new_size);
        arena->used += new_size - old_size;
        ASAN_UNPOISON_MEMORY_REGION(start, new_size);
        return start;
    }
    void *grown = arena_alloc_raw(arena, new_size);
    return start ? memcpy(grown, start, old_size) : grown;
}
