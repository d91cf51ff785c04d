/* connection.h - one session with a warehouse, through an ADBC driver loaded at run time.
 *
 * Invariant: no credential reaches a Diag or the log.
 * Invariant: one thread uses a connection at a time. Its siblings may be used beside it.
 * Invariant: after an interrupt (see interrupt.h) the running statement is cancelled, and every
 * later one fails at once. */
#pragma once

#include "review/warehouse/quote.h"
#include "review/warehouse/target.h"

typedef struct Connection Connection;

/* Why a review could not set up. */
typedef enum {
    SETUP_NO_DRIVER,
    SETUP_CANNOT_CONNECT, /* bad settings, a refused sign-in, a locked DuckDB file */
    SETUP_UNREACHABLE,    /* the other target is not on this connection */
    SETUP_SCHEMA_EXISTS,
    SETUP_CANNOT_CREATE, /* the marker or the schema */
} SetupFailure;

typedef struct {
    const Target *target;
    const Target *against; /* another whose tables will be read; may be NULL */
    Str driver;            /* a library's path from a trusted setting; empty to search for it */
    bool reads_only;       /* nothing will be written, so a DuckDB file is not locked or made */
} ConnectionSetup;

/* Creates nothing in the warehouse. It is closed when `owner` is freed. NULL on an error. */
Connection *connection_open(Arena *owner, const ConnectionSetup *setup, SetupFailure *failure,
                            Diag *error);
/* Another session with the same warehouse and log, for another thread. `owner` must be freed
 * before that of `first`. */
Connection *connection_open_sibling(Arena *owner, Connection *first, Diag *error);

const Dialect *connection_dialect(const Connection *connection);
const Target *connection_target(const Connection *connection);
/* What the target's database and schema are called in this session. It has no identifier. */
RelationName connection_home(const Connection *connection);

/* ---- Statements ---- */

/* A result past this is an error, so that a careless query cannot use up our memory. */
enum { ROWS_BYTE_LIMIT = 64 * 1024 * 1024 };

/* Both take one statement, commit it unless a transaction is open, and add it to the log. */
bool connection_execute(Arena *out, Connection *connection, Str sql, Diag *error);
bool connection_query(Arena *out, Connection *connection, Str sql, Rows *rows, Diag *error);
/* The log gets `shown` in its place, as for a statement that is mostly data. */
bool connection_execute_as(Arena *out, Connection *connection, Str sql, Str shown, Diag *error);
/* After a failure: whether the session itself is gone, and not only the statement wrong. */
bool connection_is_lost(Connection *connection);
/* From here on an interrupt stops nothing. Ends any transaction, and connects anew if need be. */
bool connection_begin_cleanup(Arena *out, Connection *connection, Diag *error);

/* Heads this connection's next statements in the log, as "model.shop.orders" does. Borrowed. */
void connection_set_subject(Connection *connection, Str subject);
/* The statements of it and its siblings so far, as SQL, with outcomes and times in comments. */
Str connection_log(Arena *out, Connection *connection);

/* ---- The catalog; no row of a relation is read ---- */

/* `columns` may be NULL. */
bool connection_describe(Arena *out, Connection *connection, RelationName relation,
                         StoredKind *kind, StoredColumnVec *columns, Diag *error);
/* Of a relation that is known to exist. */
bool connection_columns(Arena *out, Connection *connection, RelationName relation,
                        StoredColumnVec *columns, Diag *error);
/* The stored names of the schemas in a database. */
bool connection_list_schemas(Arena *out, Connection *connection, Str database, StrVec *schemas,
                             Diag *error);
/* The stored names of the tables and views in `schema`, which has no identifier. */
bool connection_list_relations(Arena *out, Connection *connection, RelationName schema,
                               StrVec *names, Diag *error);
