/* schema.h - the columns of a relation, as far as they are known. */
#pragma once

#include "sql/type.h"

/* In rendered SQL, stands for all the unknown columns of a relation. */
#define STAND_IN_COLUMN "unknown_columns"

typedef struct {
    Str name; /* as spelled */
    Str key;  /* see dialect_column_key */
    const Type *type;
    /* Stands for any number of unknown columns at this position. It has no name or key. */
    bool is_rest;
    StrVec hidden; /* keys that the rest is known not to hold, as after EXCLUDE */
    /* If set, it really stands where the rest before it had this key, as after REPLACE. */
    Str place_of;
} SchemaColumn;

/* In order. A schema with a rest among its columns is open. */
typedef VEC(SchemaColumn) Schema;

/* The schema of a relation of which nothing is known. */
const Schema *schema_unknown(void);
bool schema_is_open(const Schema *schema);
/* The known column with this key, or NULL. */
const SchemaColumn *schema_find(const Schema *schema, Str key);
/* Whether the relation has this column, or might have. */
bool schema_may_have(const Schema *schema, Str key);
