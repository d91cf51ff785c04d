/* sharing.h - which macros some work used, and so whether another revision may take it over.
 *
 * A MacroNames is a Bloom filter of names. Every look-up goes through library_symbol, which notes
 * the name if it has macros. A name that has none is not noted, so an engine takes over nothing
 * from one that lacks any of its macros' names.
 * Invariant: whatever remembers work keeps its MacroNames too, and notes them each time it is used.
 */
#pragma once

#include "project/dbt/render/library.h"

/* ---- While an engine is made ---- */

void sharing_choose_bits(Symbol *symbol, Str name);
/* Finds the macros that differ, for engine_agrees. */
void sharing_compare(Arena *arena, Engine *engine, const Engine *similar);

/* ---- While it works ---- */

/* A copy of the engine, which adds to `used` the macros that are looked up through it. */
Engine sharing_watched(const Engine *engine, MacroNames *used);
/* The engine must be such a copy. */
void sharing_note_symbol(const Engine *engine, const Symbol *symbol);
/* For work that is not done again: it used these macros. */
void sharing_note(const Engine *engine, const MacroNames *names);
/* For work that may have used any. */
void sharing_note_all(const Engine *engine);
