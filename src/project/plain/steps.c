#include "project/plain/steps.h"

#include "base/buf.h"
#include "project/plain/placeholders.h"
#include "sql/token.h"

/* Each costs one more pass over the statements that follow it. */
enum { MOST_MISSING_SEMICOLONS = 50 };

typedef struct {
    Arena *out, *scratch;
    const Dialect *dialect;
    StepVec steps;
    StrVec search_path;
    uint32_t line; /* of the last statement, which starts at `counted` */
    const char *counted;
} Reader;

static bool starts_with_any(Str keywords, const char *phrases) {
    for (Str rest = str_from(phrases); rest.len > 0;) {
        Str phrase = str_trim(str_take_until(&rest, ','));
        if (str_starts_with(keywords, phrase) &&
            (keywords.len == phrase.len || keywords.ptr[phrase.len] == ' '))
            return true;
    }
    return false;
}

static bool contains(Str text, const char *part) {
    return str_find(text, str_from(part)) != STR_NOT_FOUND;
}

static void append(Reader *reader, Str *list, Str item) {
    if (item.len > 0)
        *list = str_format(reader->out, "%.*s%s%.*s", STR_ARG(*list), list->len > 0 ? ", " : "",
                           STR_ARG(item));
}

/* ---- Columns ---- */

static SchemaColumn named_column(Reader *reader, AstName name) {
    Str text = str_copy(reader->out, name.text);
    return (SchemaColumn){text,
                          dialect_column_key(reader->out, reader->dialect, text, name.quoted)};
}

static SchemaColumn declared_column(Reader *reader, const StatementColumn *declared) {
    SchemaColumn column = named_column(reader, declared->name);
    /* A collation changes what equality means, so such a column is no plain text. */
    Str type = declared->type;
    if (type.len > 0 && contains(declared->constraints, "collate"))
        type = str_concat(reader->scratch, type, STR(" collated"));
    if (type.len > 0)
        column.type = type_from_text(reader->out, reader->dialect, type);
    return column;
}

static void add_column(Reader *reader, Step *step, SchemaColumn column) {
    vec_push(reader->out, &step->columns, column);
}

static void add_declared_columns(Reader *reader, const Statement *statement, Step *step) {
    Buf constraints = {reader->out};
    for (size_t i = 0; i < statement->columns.len; i++) {
        const StatementColumn *declared = &statement->columns.items[i];
        add_column(reader, step, declared_column(reader, declared));
        if (declared->constraints.len == 0 &&
            !contains(str_lower(reader->scratch, declared->type), "serial"))
            continue;
        buf_printf(&constraints, "%s%.*s %.*s %.*s", constraints.len > 0 ? ", " : "",
                   STR_ARG(vec_last(&step->columns).key),
                   STR_ARG(str_lower(reader->scratch, declared->type)),
                   STR_ARG(declared->constraints));
    }
    step->constraints = str_trim(buf_str(&constraints));
}

/* The names that a query's first select list spells out, and a rest for any others. */
static void add_selected_columns(Reader *reader, const AstQuery *query, Step *step) {
    while (query && (query->kind == AST_QUERY_NESTED ||
                     (query->kind == AST_QUERY_SET && query->set->by_name.len == 0)))
        query = query->set ? query->set->branches.items[0] : query->inner;
    const AstSelect *select = query ? query->select : NULL;
    bool is_plain = select && select->as == AST_AS_COLUMNS && select->exclude.len == 0;
    for (size_t i = 0; is_plain && i < select->items.len; i++) {
        const AstItem *item = &select->items.items[i];
        if (item->alias.text.len > 0)
            add_column(reader, step, named_column(reader, item->alias));
        else if (item->expr->kind == AST_NAME)
            add_column(reader, step, named_column(reader, vec_last(&item->expr->path)));
        else if (!schema_is_open(&step->columns))
            add_column(reader, step, (SchemaColumn){.is_rest = true});
    }
    if (!is_plain)
        add_column(reader, step, (SchemaColumn){.is_rest = true});
}

static void add_written_columns(Reader *reader, const StatementAction *action, Step *step) {
    for (size_t i = 0; i < action->columns.len; i++)
        add_column(reader, step, named_column(reader, action->columns.items[i]));
    for (size_t i = 0; i < action->assignments.len; i++) {
        const AstExprVec *targets = &action->assignments.items[i].targets;
        for (size_t j = 0; j < targets->len; j++)
            if (targets->items[j]->kind == AST_NAME && targets->items[j]->path.len == 1)
                add_column(reader, step, named_column(reader, targets->items[j]->path.items[0]));
    }
}

/* ---- Statements ---- */

static void add_step(Reader *reader, Step step) {
    vec_push(reader->out, &reader->steps, step);
}

static void add_script(Reader *reader, const Statement *statement, Step step) {
    Step script = {STEP_SCRIPT, str_copy(reader->out, statement->keywords)};
    script.sql = step.sql;
    script.line = step.line;
    script.hash = step.hash;
    if (starts_with_any(script.verb, "create function, create procedure, create macro, "
                                     "create aggregate, create table function"))
        script.target = step.target;
    add_step(reader, script);
}

static void read_create(Reader *reader, const Statement *statement, Step step) {
    step.kind = statement->query || statement->clone ? STEP_DEFINE : STEP_DECLARE;
    step.verb = step.kind == STEP_DEFINE ? STR("CREATE AS") : STR("CREATE");
    if (statement->if_exists)
        append(reader, &step.manner, STR("if not exists"));
    step.temporary = statement->temporary;
    step.is_partitioned = contains(step.options, "partition by");
    step.shares_rows = contains(step.options, "partition of") || contains(step.options, "inherits");
    if (statement->kind == STATEMENT_CREATE_VIEW)
        step.materialization = statement->materialized ? STR("materialized_view") : STR("view");
    for (size_t i = 0; i < statement->like.len; i++) {
        Mention like = mention_of(reader->out, reader->dialect, &statement->like.items[i]);
        MentionVec *list = statement->clone ? &step.reads : &step.like;
        vec_push(reader->out, list, like);
    }
    add_declared_columns(reader, statement, &step);
    step.declares_columns =
        step.kind == STEP_DECLARE || (step.columns.len > 0 && step.columns.items[0].type);
    if (step.columns.len == 0 && step.kind == STEP_DEFINE)
        add_selected_columns(reader, statement->query, &step);
    else if (!step.declares_columns || (step.columns.len == 0 && step.like.len == 0) ||
             contains(step.options, "partitioned by"))
        add_column(reader, &step, (SchemaColumn){.is_rest = true});
    add_step(reader, step);
}

/* Clauses for different rows may stand in any order, so they are listed in a fixed one. */
static Str describe_actions(Reader *reader, const Statement *statement) {
    static const char *const whens[] = {[STATEMENT_ON_CONFLICT] = "on conflict",
                                        [STATEMENT_MATCHED] = "when matched",
                                        [STATEMENT_NOT_MATCHED] = "when not matched",
                                        [STATEMENT_NOT_MATCHED_BY_SOURCE] =
                                            "when not in the source"};
    static const char *const verbs[] = {[STATEMENT_DO_INSERT] = "insert",
                                        [STATEMENT_DO_UPDATE] = "update",
                                        [STATEMENT_DO_DELETE] = "delete",
                                        [STATEMENT_DO_NOTHING] = "do nothing"};
    Buf text = {reader->out};
    for (size_t when = STATEMENT_ON_CONFLICT; when < COUNTOF(whens); when++)
        for (size_t i = 0; i < statement->actions.len; i++)
            if (statement->actions.items[i].when == when)
                buf_printf(&text, "%s%s %s", text.len > 0 ? ", " : "", whens[when],
                           verbs[statement->actions.items[i].verb]);
    return buf_str(&text);
}

static bool reads_namesake(const Step *step) {
    for (size_t i = 0; i < step->reads.len; i++)
        if (str_eq(vec_last(&step->reads.items[i].keys), vec_last(&step->target.keys)))
            return true;
    return false;
}

/* The same for any order of the columns. */
static Str least_key(const Schema *columns) {
    Str least = columns->items[0].key;
    for (size_t i = 1; i < columns->len; i++)
        if (str_compare(columns->items[i].key, least) < 0)
            least = columns->items[i].key;
    return least;
}

static void read_write(Reader *reader, const Statement *statement, Step step, Str verb) {
    step.kind = STEP_WRITE;
    step.verb = verb;
    for (size_t i = 0; i < statement->actions.len; i++)
        add_written_columns(reader, &statement->actions.items[i], &step);
    if (statement->kind == STATEMENT_UPDATE && step.columns.len > 0)
        step.verb = str_concat(reader->out, STR("UPDATE of "), least_key(&step.columns));
    append(reader, &step.manner, describe_actions(reader, statement));
    if (statement->overwrite)
        append(reader, &step.manner, STR("overwrite"));
    /* A query does not say which of two readings of a table is the one that is written. Then
     * only equal text is known to be equal. */
    bool inserts_only = statement->kind == STATEMENT_INSERT && statement->actions.len == 1;
    if (!inserts_only && reads_namesake(&step))
        append(reader, &step.manner,
               str_format(reader->scratch, "reads its target, at version %016llx",
                          (unsigned long long)step.hash.low));
    add_step(reader, step);
}

static void read_each_target(Reader *reader, const Statement *statement, Step step) {
    step.kind = statement->kind == STATEMENT_DROP ? STEP_DROP : STEP_WRITE;
    step.verb = statement->kind == STATEMENT_DROP ? STR("DROP") : STR("TRUNCATE");
    /* CASCADE reaches tables that it does not name. */
    step.also_script = step.kind == STEP_WRITE && contains(step.options, "cascade");
    for (size_t i = 0; i < statement->targets.len; i++) {
        step.target = mention_of(reader->out, reader->dialect, &statement->targets.items[i]);
        add_step(reader, step);
    }
}

/* The table under its new name is a copy of the old one. A bare new name stays in the schema. */
static void read_rename(Reader *reader, const Statement *statement, Step step) {
    AstNameVec path = {0};
    const AstNameVec *new_name = &statement->alterations.items[0].new_name;
    for (size_t i = 0; new_name->len == 1 && i + 1 < statement->target.len; i++)
        vec_push(reader->scratch, &path, statement->target.items[i]);
    for (size_t i = 0; i < new_name->len; i++)
        vec_push(reader->scratch, &path, new_name->items[i]);
    step.kind = STEP_DEFINE;
    step.verb = STR("RENAME");
    vec_push(reader->out, &step.reads, step.target);
    step.target = mention_of(reader->out, reader->dialect, &path);
    step.target.at = UINT32_MAX;
    step.also_script = true; /* the old name is gone */
    add_column(reader, &step, (SchemaColumn){.is_rest = true});
    add_step(reader, step);
}

static void read_alter(Reader *reader, const Statement *statement, Step step) {
    step.kind = STEP_ALTER;
    step.verb = STR("ALTER");
    for (size_t i = 0; i < statement->alterations.len; i++) {
        const StatementAlteration *alteration = &statement->alterations.items[i];
        ColumnEdit edit = {alteration->kind};
        switch (alteration->kind) {
        case STATEMENT_RENAME_TABLE:
            if (statement->alterations.len == 1) {
                read_rename(reader, statement, step);
                return;
            }
            step.also_script = true;
            continue;
        case STATEMENT_ALTER_OTHER:
            /* Such as SWAP WITH or ATTACH PARTITION, which concern another table too. */
            step.also_script |= !starts_with_any(alteration->text, "add, drop, alter");
            if (starts_with_any(alteration->text, "owner to"))
                continue;
            break;
        case STATEMENT_RENAME_COLUMN:
            edit.renamed = named_column(reader, vec_last(&alteration->new_name));
            break;
        case STATEMENT_ADD_COLUMN:
        case STATEMENT_DROP_COLUMN:
        case STATEMENT_RETYPE_COLUMN:
            break;
        }
        edit.column = declared_column(reader, &alteration->column);
        vec_push(reader->out, &step.edits, edit);
        append(reader, &step.manner, alteration->text);
    }
    if (step.edits.len > 0)
        add_step(reader, step);
    else
        add_script(reader, statement, step);
}

/* What does not parse still belongs to its relation, if its first words say which that is. */
static void read_failed(Reader *reader, const Statement *statement, Step step) {
    Str words = statement->keywords;
    bool has_target = statement->target.len > 0;
    bool creates = starts_with_any(words, "create") &&
                   (str_ends_with(words, STR("table")) || str_ends_with(words, STR("view")));
    if (has_target && (creates || starts_with_any(words, "insert, update, delete, merge"))) {
        step.kind = creates ? STEP_DEFINE : STEP_WRITE;
        step.verb = str_upper(reader->out, str_copy(reader->out, str_take_until(&words, ' ')));
        step.temporary = contains(statement->keywords, "temp");
    } else if (words.len == 0 || starts_with_any(words, "select, with, from, values, (")) {
        step.kind = STEP_QUERY;
        step.also_script = !starts_with_any(words, "select, from, values");
    } else {
        add_script(reader, statement, step);
        return;
    }
    step.reads = mentions_in_tokens(reader->out, reader->scratch, reader->dialect, step.sql);
    add_column(reader, &step, (SchemaColumn){.is_rest = true});
    add_step(reader, step);
}

/* `SET search_path = a, b` and `USE SCHEMA a`. */
static void read_search_path(Reader *reader, const Statement *statement, Str sql) {
    bool uses = starts_with_any(statement->keywords, "use");
    if (!uses && !starts_with_any(statement->keywords, "set, reset"))
        return;
    TokenVec tokens = token_scan(reader->scratch, reader->dialect, sql);
    StrVec path = {0};
    bool named = false;
    for (size_t i = 1; i < tokens.len; i++) {
        Token token = tokens.items[i];
        Str text = str_slice(sql, token.at, token.at + token.len);
        bool quoted = token.kind == TOKEN_QUOTED || token.kind == TOKEN_STRING;
        if (str_is(text, ".")) {
            path.len = 0; /* that was the database */
        } else if (!named) {
            named = str_eq_nocase(text, STR("search_path")) || str_eq_nocase(text, STR("schema"));
        } else if ((quoted || token.kind == TOKEN_WORD) && !str_eq_nocase(text, STR("to")) &&
                   !str_eq_nocase(text, STR("default"))) {
            Str name = quoted ? str_slice(text, 1, text.len - 1) : text;
            Str key = dialect_table_key(reader->out, reader->dialect, name, quoted);
            if (key.len > 0 && key.ptr[0] != '$')
                vec_push(reader->out, &path, key);
        }
    }
    if (named)
        reader->search_path = path;
}

static void read_statement(Reader *reader, const Statement *statement, Step step) {
    Mentions mentions = {0};
    if (statement->kind != STATEMENT_FAILED)
        mentions = mentions_in_statement(reader->out, reader->scratch, reader->dialect, statement);
    step.reads = mentions.reads;
    step.also_script = mentions.writes_in_cte;
    step.target = mention_of(reader->out, reader->dialect, &statement->target);
    step.options = str_copy(reader->out, statement->options);
    step.materialization = STR("table");
    step.search_path = reader->search_path;
    step.offset = statement->at;

    switch (statement->kind) {
    case STATEMENT_QUERY:
        step.kind = STEP_QUERY;
        step.verb = STR("CREATE AS");
        add_selected_columns(reader, statement->query, &step);
        add_step(reader, step);
        break;
    case STATEMENT_CREATE_TABLE:
    case STATEMENT_CREATE_VIEW:
        read_create(reader, statement, step);
        break;
    case STATEMENT_INSERT:
        read_write(reader, statement, step, STR("INSERT"));
        break;
    case STATEMENT_UPDATE:
        read_write(reader, statement, step, STR("UPDATE"));
        break;
    case STATEMENT_DELETE:
        read_write(reader, statement, step, STR("DELETE"));
        break;
    case STATEMENT_MERGE:
        read_write(reader, statement, step, STR("MERGE"));
        break;
    case STATEMENT_ALTER:
        read_alter(reader, statement, step);
        break;
    case STATEMENT_DROP:
    case STATEMENT_TRUNCATE:
        read_each_target(reader, statement, step);
        break;
    case STATEMENT_OTHER:
        read_search_path(reader, statement, step.sql);
        add_script(reader, statement, step);
        break;
    case STATEMENT_FAILED:
        read_failed(reader, statement, step);
        break;
    }
}

/* For a statement that did not parse: a likeness that does, or else itself with its error. */
static const Statement *recover(Reader *reader, const Statement *statement, Step *step) {
    Likeness likeness = placeholders_fill(reader->out, step->sql);
    Place place = place_at((Str){0}, step->sql, statement->error_at - statement->at);
    step->error = diag_copy(reader->out, &statement->error);
    step->error.place = (Place){.line = step->line + place.line - 1};
    if (likeness.first.len == 0)
        return statement;

    StatementVec filled = script_parse(reader->scratch, reader->dialect, likeness.sql);
    if (filled.len == 1 && filled.items[0].kind != STATEMENT_FAILED) {
        statement = &filled.items[0];
        step->sql = str_slice(likeness.sql, statement->at, statement->end);
        step->hash = hash_mix(statement->hash, likeness.hash);
        step->error = (Diag){0};
        step->placeholder = likeness.first;
        return statement;
    }
    diag_set(reader->out, &step->error, step->error.place,
             "the statement is a template: it does not parse until %.*s is filled in",
             STR_ARG(likeness.first));
    diag_hint(reader->out, &step->error, "Placeholders can stand for whole names and values only.");
    return statement;
}

static Step begin_step(Reader *reader, Str text, const Statement *statement) {
    Step step = {.sql = str_slice(text, statement->at, statement->end), .hash = statement->hash};
    for (; reader->counted < step.sql.ptr; reader->counted++)
        reader->line += *reader->counted == '\n';
    step.line = reader->line;
    /* Tokens lose case and comments, which a template may not. */
    bool unread = statement->kind == STATEMENT_FAILED || statement->kind == STATEMENT_OTHER;
    if (unread && str_find_char(step.sql, '{') != STR_NOT_FOUND)
        step.hash = hash_str(step.sql);
    return step;
}

/* In a script that is run by hand, a piece at a time, a new statement may simply start a line.
 * Reads the part before such a line, and returns the rest. Empty if that is not what failed. */
static Str read_until_missing_semicolon(Reader *reader, Str text, const Statement *failed) {
    Str whole = str_slice(text, failed->at, failed->end);
    size_t line_end = str_rfind_char(str_slice(text, failed->at, failed->error_at), '\n');
    Str before = str_slice(whole, 0, line_end);
    Str rest = str_trim(str_slice(whole, line_end, whole.len));
    size_t len = 0;
    while (len < rest.len && ascii_is_letter(rest.ptr[len]))
        len++;
    if (!starts_with_any(str_lower(reader->scratch, str_slice(rest, 0, len)),
                         "select, with, create, alter, drop, insert, update, delete, merge, "
                         "truncate, grant, comment"))
        return (Str){0};
    StatementVec first = script_parse(reader->scratch, reader->dialect, before);
    if (first.len != 1 || first.items[0].kind == STATEMENT_FAILED)
        return (Str){0};
    Step step = begin_step(reader, before, &first.items[0]);
    step.manner = STR("with no semicolon");
    read_statement(reader, &first.items[0], step);
    return rest;
}

static void read_text(Reader *reader, Str text, int missing_semicolons) {
    StatementVec statements = script_parse(reader->scratch, reader->dialect, text);
    for (size_t i = 0; i < statements.len; i++) {
        const Statement *statement = &statements.items[i];
        bool failed = statement->kind == STATEMENT_FAILED;
        Str rest = failed && missing_semicolons < MOST_MISSING_SEMICOLONS
                       ? read_until_missing_semicolon(reader, text, statement)
                       : (Str){0};
        if (rest.len > 0) {
            read_text(reader, rest, missing_semicolons + 1);
            continue;
        }
        Step step = begin_step(reader, text, statement);
        if (failed)
            statement = recover(reader, statement, &step);
        read_statement(reader, statement, step);
    }
}

StepVec steps_read(Arena *out, Arena *scratch, const Dialect *dialect, Str text) {
    Reader reader = {out, scratch, dialect, .line = 1, .counted = text.ptr};
    read_text(&reader, text, 0);
    return reader.steps;
}
