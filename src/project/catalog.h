/* catalog.h - the columns of warehouse tables, from the catalog.json of `dbt docs generate`.
 *
 * Invariant: the file is read from disk, so every revision sees the same catalog. */
#pragma once

#include "project/reader.h"

typedef struct {
    Str id;                           /* dbt's, such as "source.shop.raw.orders" */
    Str database, schema, identifier; /* as the warehouse stores them */
    Schema columns;                   /* at least one */
} CatalogTable;

typedef struct {
    VEC(CatalogTable) tables; /* sources first */
    Map by_id, by_table_key;
} Catalog;

/* Reads the file that the options name, or else catalog.json in `target_folder`, which is a path
 * from the repository's root. `project` must have its dialect and defaults. A file that cannot be
 * used adds a warning to it. Never NULL; empty if there is no catalog. */
const Catalog *catalog_load(const ReaderInput *input, Project *project, Str target_folder);

/* The columns of the table with this key, or NULL. */
const Schema *catalog_columns(const Catalog *catalog, Str table_key);
