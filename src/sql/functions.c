#include "sql/functions.h"

#include <assert.h>

#include "base/map.h"
#include "base/pool.h"
#include "sql/functions/table.h"

static const FunctionTable *const tables[] = {
    &function_table_common,     &function_table_snowflake, &function_table_bigquery,
    &function_table_postgres,   &function_table_redshift,  &function_table_duckdb,
    &function_table_databricks, &function_table_trino,
};

/* One dialect's functions by name. Built on first use, then constant until the process ends. */
typedef struct {
    Once built;
    Arena *arena;
    Map by_name;
} Index;

static void add_functions(Index *index, const char *names, Function like) {
    for (Str rest = str_from(names); rest.len > 0;) {
        Str name = str_trim(str_take_until(&rest, ','));
        like.name = str_to_c(index->arena, name);
        MapEntry *entry = map_entry(index->arena, &index->by_name, name);
        assert(!entry->value);
        entry->value = arena_copy(index->arena, &like, sizeof like);
    }
}

static void add_table(Index *index, const Dialect *dialect, const FunctionTable *table) {
    for (size_t i = 0; i < table->row_count; i++) {
        const FunctionRow *row = &table->rows[i];
        Function like = {.dialects = table->dialects & ~row->except,
                         .traits = row->traits,
                         .keyword_arguments = row->keyword_arguments};
        if (dialect_in(dialect, like.dialects))
            add_functions(index, row->names, like);
    }
    for (size_t i = 0; i < table->synonym_count; i++) {
        const SynonymRow *row = &table->synonyms[i];
        const Function *target = map_get(&index->by_name, str_from(row->same_as));
        assert(target && !target->same_as);
        add_functions(index, row->names,
                      (Function){.dialects = table->dialects,
                                 .traits = target->traits & ~(unsigned)FN_BARE,
                                 .same_as = row->same_as,
                                 .keyword_arguments = target->keyword_arguments});
    }
}

static void add_result(Index *index, const Dialect *dialect, const ResultRow *row) {
    const Type *type =
        row->type ? type_from_text(index->arena, dialect, str_from(row->type)) : NULL;
    for (Str rest = str_from(row->names); rest.len > 0;) {
        Function *function = map_get(&index->by_name, str_trim(str_take_until(&rest, ',')));
        if (function) {
            assert(function->result == RESULT_UNKNOWN);
            function->result = row->result;
            function->result_type = type;
        }
    }
}

static void build_index(Index *index, const Dialect *dialect) {
    index->arena = arena_new();
    for (size_t i = 0; i < COUNTOF(tables); i++)
        if (dialect_in(dialect, tables[i]->dialects))
            add_table(index, dialect, tables[i]);
    for (size_t i = 0; function_result_at(i); i++)
        if (dialect_in(dialect, function_result_at(i)->dialects))
            add_result(index, dialect, function_result_at(i));
    for (size_t i = 0; i < index->by_name.entries.len; i++) {
        Function *synonym = index->by_name.entries.items[i].value;
        if (synonym->same_as) {
            const Function *target = map_get(&index->by_name, str_from(synonym->same_as));
            synonym->result = target->result;
            synonym->result_type = target->result_type;
        }
    }
}

static const Map *functions_of(const Dialect *dialect) {
    static Index indexes[DIALECT_COUNT];
    Index *index = &indexes[dialect_position(dialect)];
    if (once_begin(&index->built)) {
        build_index(index, dialect);
        once_end(&index->built);
    }
    return &index->by_name;
}

const Function *function_find(const Dialect *dialect, Str name) {
    return map_get(functions_of(dialect), name);
}

const Function *function_at(const Dialect *dialect, size_t index) {
    const Map *functions = functions_of(dialect);
    return index < functions->entries.len ? functions->entries.items[index].value : NULL;
}
