/* table_names.h - the relation that a task means by a table's name.
 *
 * A task names tables as they are in production, and a project is read for some other target, so
 * names are matched loosely and in any case. */
#pragma once

#include "project/reader.h"

typedef struct {
    Arena *arena;
    Map by_name; /* a ResourceVec of the relations with each lower-case name */
    Map by_asset_key;
} TableNames;

TableNames table_names_index(Arena *arena, const DraftVec *drafts);

bool table_names_has(const TableNames *names, Str name);
bool table_names_is_in(const Resource *relation, Str schema);
/* The one with that name in that schema, or else the only one with that name, if `may_stray`. */
const Resource *table_names_find(const TableNames *names, Str schema, Str name, bool may_stray);
/* By an inlet or outlet such as "raw.orders", or by the key of an asset, "shop/raw/orders". */
const Resource *table_names_find_declared(const TableNames *names, Str declared);
