#include "review/warehouse/connection.h"

#include <inttypes.h>
#include <pthread.h>
#include <time.h>

#include "base/buf.h"
#include "base/text.h"
#include "review/warehouse/arrow.h"
#include "review/warehouse/driver.h"
#include "review/warehouse/interrupt.h"

enum { MESSAGE_LIMIT = 600 };

/* What a connection and its siblings share. */
typedef struct {
    const Platform *platform;
    Target target; /* with the other target's secrets too */
    SignIn sign_in;
    AdbcDriver driver;
    AdbcHandle database;

    pthread_mutex_t lock; /* of the log */
    Buf log;              /* in an arena of its own */
} Server;

struct Connection {
    Server *server;
    AdbcHandle handle, statement;
    Str subject;
    bool is_cleaning_up;
};

const Dialect *connection_dialect(const Connection *connection) {
    return connection->server->target.dialect;
}

const Target *connection_target(const Connection *connection) {
    return &connection->server->target;
}

const Platform *connection_platform(const Connection *connection) {
    return connection->server->platform;
}

RelationName connection_home(const Connection *connection) {
    const Server *server = connection->server;
    return (RelationName){server->sign_in.database, server->target.schema};
}

/* ---- Errors ---- */

static Str after(Str text, Str mark) {
    size_t at = str_find(text, mark);
    return at == STR_NOT_FOUND ? text : str_slice(text, at + mark.len, text.len);
}

static Str before(Str text, const char *mark) {
    return str_slice(text, 0, str_find(text, str_from(mark)));
}

/* Drivers repeat the statement and point into it. Its first line and its advice are kept. */
static bool explain(Arena *out, const Server *server, Str said, Str sql, Diag *error) {
    if (sql.len > 0)
        said = after(said, str_format(out, "'%.*s': ", STR_ARG(sql)));
    said = before(before(before(said, "Query was:"), "JVM stacktrace"), ". SQLSTATE");
    said = after(after(after(said, STR("[libpq] ")), STR("ERROR:  ")), STR("Failed to connect: "));
    said = str_trim(target_hide_secrets(out, &server->target, said));
    Str first = str_trim(str_take_until(&said, '\n'));
    diag_set(out, error, (Place){0}, "%.*s",
             STR_ARG(first.len > 0 ? text_prefix(first, MESSAGE_LIMIT) : STR("the driver failed")));
    while (said.len > 0 && error->hint.len == 0) {
        Str line = str_trim(str_take_until(&said, '\n'));
        static const char *const advice[] = {"HINT:", "DETAIL:", "Did you mean", "Candidate"};
        for (size_t i = 0; i < COUNTOF(advice); i++)
            if (str_starts_with(line, str_from(advice[i])))
                error->hint = text_prefix(after(line, STR(":  ")), MESSAGE_LIMIT);
    }
    return false;
}

/* A call in progress, and what its driver said if it failed. */
typedef struct {
    Arena *out;
    AdbcError error;
    Str said;
} Call;

static bool succeeds(Call *call, AdbcStatus status) {
    if (status != ADBC_OK && call->said.len == 0)
        call->said = str_copy(call->out, str_from(call->error.message));
    if (call->error.release)
        call->error.release(&call->error);
    call->error = (AdbcError){0};
    return status == ADBC_OK;
}

static void call_quietly(AdbcCall *function, AdbcHandle *handle) {
    AdbcError error = {0};
    if (function && handle->private_data)
        function(handle, &error);
    if (error.release)
        error.release(&error);
}

/* ---- Statements ---- */

static void cancel(void *context) {
    Connection *connection = context;
    const AdbcDriver *driver = &connection->server->driver;
    if (driver->statement_cancel)
        call_quietly(driver->statement_cancel, &connection->statement);
    else
        call_quietly(driver->connection_cancel, &connection->handle);
}

static bool is_interrupted(const Connection *connection) {
    return interrupt_signal() != 0 && !connection->is_cleaning_up;
}

static bool execute(Call *call, Connection *connection, Rows *rows) {
    const AdbcDriver *driver = &connection->server->driver;
    Cancellable work = {cancel, connection};
    ArrowStream stream = {0};
    int64_t affected = 0;
    if (!connection->is_cleaning_up)
        interrupt_enter(&work);
    bool is_done =
        succeeds(call, driver->statement_execute(&connection->statement, rows ? &stream : NULL,
                                                 &affected, &call->error)) &&
        (!rows || !stream.release || arrow_read(call->out, &stream, rows, &call->said));
    if (!connection->is_cleaning_up)
        interrupt_leave(&work);
    if (stream.release)
        stream.release(&stream);
    return is_done;
}

/* `rows` may be NULL. */
static bool run_unlogged(Arena *out, Connection *connection, Str sql, Rows *rows, Diag *error) {
    Server *server = connection->server;
    const AdbcDriver *driver = &server->driver;
    if (is_interrupted(connection))
        return diag_set(out, error, (Place){0}, "interrupted");
    if (!connection->handle.private_data)
        return diag_set(out, error, (Place){0}, "the connection is closed");
    if (str_find_char(sql, '\0') != STR_NOT_FOUND)
        return diag_set(out, error, (Place){0}, "the SQL holds a NUL character");

    Call call = {out};
    AdbcHandle *statement = &connection->statement;
    DriverOption option = server->platform->statement_option;
    *statement = (AdbcHandle){.private_driver = &server->driver};
    bool is_done =
        succeeds(&call, driver->statement_new(&connection->handle, statement, &call.error)) &&
        (!option.key || succeeds(&call, driver->statement_set_option(statement, option.key,
                                                                     option.value, &call.error))) &&
        succeeds(&call, driver->statement_set_sql(statement, str_to_c(out, sql), &call.error)) &&
        execute(&call, connection, rows);
    call_quietly(driver->statement_release, statement);
    if (!is_done && is_interrupted(connection))
        return diag_set(out, error, (Place){0}, "interrupted");
    return is_done || explain(out, server, call.said, sql, error);
}

static int64_t milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool run(Arena *out, Connection *connection, Str sql, Str shown, Rows *rows, Diag *error) {
    Server *server = connection->server;
    if (is_interrupted(connection))
        return diag_set(out, error, (Place){0}, "interrupted");
    int64_t start = milliseconds_now();
    bool is_done = run_unlogged(out, connection, sql, rows, error);
    Str subject = connection->subject, outcome = is_done ? STR("ok") : error->message;
    subject = str_take_until(&subject, '\n');
    shown = str_trim(target_hide_secrets(out, &server->target, shown));
    pthread_mutex_lock(&server->lock);
    buf_printf(&server->log, "-- %.*s%s%s%.*s, %" PRId64 " ms\n%.*s\n;\n\n", STR_ARG(subject),
               subject.len > 0 ? ": " : "", is_done ? "" : "failed: ", STR_ARG(outcome),
               milliseconds_now() - start, STR_ARG(shown));
    pthread_mutex_unlock(&server->lock);
    return is_done;
}

bool connection_execute(Arena *out, Connection *connection, Str sql, Diag *error) {
    return run(out, connection, sql, sql, NULL, error);
}

bool connection_execute_as(Arena *out, Connection *connection, Str sql, Str shown, Diag *error) {
    return run(out, connection, sql, shown, NULL, error);
}

bool connection_query(Arena *out, Connection *connection, Str sql, Rows *rows, Diag *error) {
    *rows = (Rows){0};
    return run(out, connection, sql, sql, rows, error);
}

/* A transaction that has failed refuses every statement but its end. */
bool connection_is_lost(Connection *connection) {
    Arena *scratch = arena_new();
    Diag ignored = {0};
    bool answers = run_unlogged(scratch, connection, STR("select 1"), NULL, &ignored) ||
                   run_unlogged(scratch, connection, STR("rollback"), NULL, &ignored);
    arena_free(scratch);
    return !answers && !is_interrupted(connection);
}

void connection_set_subject(Connection *connection, Str subject) {
    connection->subject = subject;
}

Str connection_log(Arena *out, Connection *connection) {
    Server *server = connection->server;
    pthread_mutex_lock(&server->lock);
    Str log = str_copy(out, buf_str(&server->log));
    pthread_mutex_unlock(&server->lock);
    return log;
}

/* ---- Opening and closing ---- */

static void close_session(void *context) {
    Connection *connection = context;
    call_quietly(connection->server->driver.connection_release, &connection->handle);
    connection->handle = (AdbcHandle){0};
}

static void close_server(void *context) {
    Server *server = context;
    call_quietly(server->driver.database_release, &server->database);
    pthread_mutex_destroy(&server->lock);
    arena_free(server->log.arena);
}

static bool run_all(Arena *out, Connection *connection, const StrVec *statements, Diag *error) {
    for (size_t i = 0; i < statements->len; i++)
        if (!run_unlogged(out, connection, statements->items[i], NULL, error))
            return false;
    return true;
}

static bool open_session(Arena *out, Connection *connection, bool is_first, Diag *error) {
    Server *server = connection->server;
    const AdbcDriver *driver = &server->driver;
    const SignIn *sign_in = &server->sign_in;
    Call call = {out};
    AdbcHandle *handle = &connection->handle;
    *handle = (AdbcHandle){.private_driver = &server->driver};
    if (!succeeds(&call, driver->connection_new(handle, &call.error)) ||
        !succeeds(&call, driver->connection_init(handle, &server->database, &call.error))) {
        close_session(connection);
        return explain(out, server, call.said, (Str){0}, error);
    }
    for (size_t i = 0; i < sign_in->wishes.len; i++)
        run_unlogged(out, connection, sign_in->wishes.items[i], NULL, &(Diag){0});
    return (!is_first || run_all(out, connection, &sign_in->once, error)) &&
           run_all(out, connection, &sign_in->each, error);
}

static bool open_database(Arena *out, Server *server, Diag *error) {
    const AdbcDriver *driver = &server->driver;
    Call call = {out};
    server->database.private_driver = &server->driver;
    bool is_open = succeeds(&call, driver->database_new(&server->database, &call.error));
    for (size_t i = 0; is_open && i < server->sign_in.options.len; i++) {
        DriverOption option = server->sign_in.options.items[i];
        is_open = succeeds(&call, driver->database_set_option(&server->database, option.key,
                                                              option.value, &call.error));
    }
    is_open = is_open && succeeds(&call, driver->database_init(&server->database, &call.error));
    return is_open || explain(out, server, call.said, (Str){0}, error);
}

static bool check_targets(Arena *out, const ConnectionSetup *setup, SetupFailure *failure,
                          Diag *error) {
    const Target *target = setup->target, *against = setup->against;
    if (!platform_find(target->type)) {
        *failure = SETUP_NO_DRIVER;
        diag_set(out, error, target->place, "downwind cannot connect to '%.*s', of type '%.*s'",
                 STR_ARG(target->name), STR_ARG(target->type));
        return diag_hint(out, error, "It connects to: %.*s.", STR_ARG(platform_list(out)));
    }
    if (diag_failed(&target->incomplete)) {
        *failure = SETUP_CANNOT_CONNECT;
        *error = target->incomplete;
        return false;
    }
    if (against && !str_eq(against->type, target->type)) {
        *failure = SETUP_UNREACHABLE;
        diag_set(out, error, against->place, "'%.*s' is on %.*s, but '%.*s' is on %.*s",
                 STR_ARG(against->name), STR_ARG(against->type), STR_ARG(target->name),
                 STR_ARG(target->type));
        return diag_hint(out, error, "Choose a --target beside it, such as --target %.*s.",
                         STR_ARG(against->name));
    }
    return true;
}

static Server *new_server(Arena *owner, const ConnectionSetup *setup) {
    Server *server = NEW(owner, Server);
    server->platform = platform_find(setup->target->type);
    server->target = *setup->target;
    server->target.secrets = (StrVec){0};
    const Target *const both[] = {setup->target, setup->against};
    for (size_t t = 0; t < COUNTOF(both); t++)
        for (size_t i = 0; both[t] && i < both[t]->secrets.len; i++)
            vec_push(owner, &server->target.secrets, both[t]->secrets.items[i]);
    server->log.arena = arena_new();
    pthread_mutex_init(&server->lock, NULL);
    arena_on_free(owner, close_server, server);
    return server;
}

static Connection *new_connection(Arena *owner, Server *server) {
    Connection *connection = NEW(owner, Connection);
    connection->server = server;
    arena_on_free(owner, close_session, connection);
    return connection;
}

static Connection *cannot_connect(Arena *out, const Target *target, Diag *error) {
    bool is_locked = str_find(error->message, STR("set lock on file")) != STR_NOT_FOUND;
    Str reason = before(before(error->message, ". See also"), ". However");
    Str advice = error->hint;
    diag_set(out, error, target->place, "cannot connect to '%.*s': %.*s", STR_ARG(target->name),
             STR_ARG(reason));
    error->hint = is_locked ? STR("One program at a time may write to a DuckDB file. Close the "
                                  "other, and run this again.")
                            : advice;
    return NULL;
}

Connection *connection_open(Arena *owner, const ConnectionSetup *setup, SetupFailure *failure,
                            Diag *error) {
    if (!check_targets(owner, setup, failure, error))
        return NULL;
    Server *server = new_server(owner, setup);
    SignIn *sign_in = &server->sign_in;
    *sign_in = (SignIn){owner, setup, .database = setup->target->database,
                        .failure = SETUP_CANNOT_CONNECT, .error = error};
    bool has_settings = server->platform->sign_in(sign_in);
    *failure = sign_in->failure;
    if (!has_settings)
        return NULL;
    sign_in_add_own_options(sign_in);
    sign_in->setup = NULL;
    if (!driver_load(owner, server->platform, setup->driver, &server->driver, error)) {
        *failure = SETUP_NO_DRIVER;
        return NULL;
    }
    Connection *connection = new_connection(owner, server);
    if (!open_database(owner, server, error) || !open_session(owner, connection, true, error))
        return cannot_connect(owner, &server->target, error);
    return connection;
}

Connection *connection_open_sibling(Arena *owner, Connection *first, Diag *error) {
    Connection *connection = new_connection(owner, first->server);
    return open_session(owner, connection, false, error)
               ? connection
               : cannot_connect(owner, &first->server->target, error);
}

bool connection_begin_cleanup(Arena *out, Connection *connection, Diag *error) {
    connection->is_cleaning_up = true;
    connection->subject = STR("cleanup");
    if (connection->server->platform->has_transactions)
        run_unlogged(out, connection, STR("rollback"), NULL, &(Diag){0});
    if (!connection_is_lost(connection))
        return true;
    close_session(connection);
    return open_session(out, connection, false, error) ||
           cannot_connect(out, &connection->server->target, error);
}
