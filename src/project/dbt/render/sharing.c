#include "project/dbt/render/sharing.h"

#include <limits.h>

enum { WORD_BITS = 64, FILTER_BITS = CHAR_BIT * sizeof(MacroNames) };

void sharing_choose_bits(Symbol *symbol, Str name) {
    Hash hash = hash_str(name);
    symbol->bits[0] = (uint16_t)(hash.low % FILTER_BITS);
    symbol->bits[1] = (uint16_t)(hash.high % FILTER_BITS);
}

/* An error in a macro names its file and line, so those count too. */
static bool is_same_macro(const Macro *a, const Macro *b) {
    return str_eq(a->package->name, b->package->name) &&
           hash_eq(a->code->text_hash, b->code->text_hash) &&
           str_eq(a->code->block.path, b->code->block.path) &&
           a->code->block.line == b->code->block.line;
}

static bool has_same_macros(const Symbol *symbol, const Symbol *other) {
    bool is_same = other && symbol->macros.len == other->macros.len;
    for (size_t i = 0; is_same && i < symbol->macros.len; i++)
        is_same = is_same_macro(symbol->macros.items[i], other->macros.items[i]);
    return is_same;
}

void sharing_compare(Arena *arena, Engine *engine, const Engine *similar) {
    engine->similar_macros = similar->macros_hash;
    for (size_t i = 0; i < engine->macros.len; i++) {
        const Symbol *there = library_symbol(similar, engine->macros.items[i]->code->name);
        engine->has_new_names |= !there || there->macros.len == 0;
    }
    for (size_t i = 0; i < similar->symbols.entries.len; i++) {
        const MapEntry *entry = &similar->symbols.entries.items[i];
        const Symbol *there = entry->value;
        if (there->macros.len > 0 && !has_same_macros(there, library_symbol(engine, entry->key)))
            vec_push(arena, &engine->changed, there);
    }
}

Engine sharing_watched(const Engine *engine, MacroNames *used) {
    Engine watched = *engine;
    watched.used = used;
    return watched;
}

const Engine *engine_watched(Arena *arena, const Engine *engine, MacroNames *used) {
    Engine watched = sharing_watched(engine, used);
    return arena_copy(arena, &watched, sizeof watched);
}

void sharing_note_symbol(const Engine *engine, const Symbol *symbol) {
    for (size_t i = 0; i < COUNTOF(symbol->bits); i++) {
        unsigned bit = symbol->bits[i];
        engine->used->words[bit / WORD_BITS] |= UINT64_C(1) << bit % WORD_BITS;
    }
}

void sharing_note(const Engine *engine, const MacroNames *names) {
    for (size_t i = 0; engine->used && i < COUNTOF(names->words); i++)
        engine->used->words[i] |= names->words[i];
}

void sharing_note_all(const Engine *engine) {
    if (engine->used)
        memset(engine->used->words, 0xFF, sizeof engine->used->words);
}

static bool may_hold(const MacroNames *names, const Symbol *symbol) {
    for (size_t i = 0; i < COUNTOF(symbol->bits); i++)
        if (!(names->words[symbol->bits[i] / WORD_BITS] >> symbol->bits[i] % WORD_BITS & 1))
            return false;
    return true;
}

bool engine_agrees(const Engine *engine, const Engine *other, const MacroNames *used) {
    if (hash_eq(engine->macros_hash, other->macros_hash))
        return true;
    if (!used || engine->has_new_names || !hash_eq(engine->similar_macros, other->macros_hash))
        return false;
    for (size_t i = 0; i < engine->changed.len; i++)
        if (may_hold(used, engine->changed.items[i]))
            return false;
    return true;
}
