/* Parses the input as a query, a script and a type. */
#include <assert.h>

#include "fuzz.h"
#include "sql/parser.h"
#include "sql/script.h"
#include "sql/type.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new();
    Str text = fuzz_text(arena, data, size);
    const Dialect *dialect = fuzz_take_dialect(&text);

    Diag error = {0};
    uint32_t error_at = 0;
    const AstQuery *query = parser_read_query(arena, dialect, text, &error, &error_at);
    assert((query == NULL) == diag_failed(&error));
    assert(error_at <= text.len);

    StatementVec statements = script_parse(arena, dialect, text);
    for (size_t i = 0; i < statements.len; i++)
        assert(statements.items[i].kind != STATEMENT_FAILED ||
               diag_failed(&statements.items[i].error));

    type_from_text(arena, dialect, text);
    arena_free(arena);
    return 0;
}
