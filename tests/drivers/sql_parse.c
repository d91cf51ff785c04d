/* sql_parse.c - print syntax trees as S-expressions.
 *
 * Standard input holds requests, each "MODE DIALECT", a line break, SQL and a NUL. Each answer ends
 * with a NUL. MODE is query, expr, script, tokens, hash, keys or keywords. */
#include <stdio.h>

#include "base/buf.h"
#include "base/pool.h"
#include "sql/parser.h"
#include "sql/script.h"
#include "sql/token.h"

#define EACH(item, vec) for (size_t item = 0; (item) < (vec).len; (item)++)

static void put_expr(Buf *out, const AstExpr *expr);
static void put_from(Buf *out, const AstFrom *from);
static void put_query(Buf *out, const AstQuery *query);

static void put(Buf *out, Str text) {
    if (out->len > 0 && !strchr("(\n", vec_last(out)) && text.len > 0)
        buf_add_char(out, ' ');
    buf_add(out, text);
}

static void put_flag(Buf *out, bool set, const char *word) {
    if (set)
        put(out, str_from(word));
}

static void begin(Buf *out, const char *head) {
    put(out, STR("("));
    buf_add_c(out, head);
}

static void end(Buf *out) {
    buf_add_char(out, ')');
}

static void put_quoted(Buf *out, const char *quote, Str text) {
    put(out, str_from(quote));
    EACH(i, text) {
        if ((unsigned char)text.ptr[i] < ' ')
            buf_printf(out, "<%02x>", text.ptr[i]);
        else
            buf_add_char(out, text.ptr[i]);
    }
    buf_add_c(out, quote);
}

static void put_path(Buf *out, AstNameVec path) {
    Buf joined = {out->arena};
    EACH(i, path) {
        const char *quote = path.items[i].quoted ? "\"" : "";
        buf_printf(&joined, "%s%s%.*s%s", i ? "." : "", quote, STR_ARG(path.items[i].text), quote);
    }
    put(out, buf_str(&joined));
}

/* The put_ functions that take a `head` print nothing for what is absent. */
static void put_names(Buf *out, const char *head, AstNameVec names) {
    if (names.len == 0)
        return;
    begin(out, head);
    EACH(i, names) {
        put_path(out, (AstNameVec){&names.items[i], 1});
    }
    end(out);
}

static void put_name(Buf *out, const char *head, AstName name) {
    put_names(out, head, (AstNameVec){&name, name.text.len > 0});
}

static void put_text(Buf *out, const char *head, Str text) {
    if (text.len == 0)
        return;
    begin(out, head);
    put_quoted(out, "`", text);
    end(out);
}

static void put_all(Buf *out, AstExprVec exprs) {
    EACH(i, exprs) {
        put_expr(out, exprs.items[i]);
    }
}

static void put_exprs(Buf *out, const char *head, AstExprVec exprs) {
    if (exprs.len == 0)
        return;
    begin(out, head);
    put_all(out, exprs);
    end(out);
}

static void put_clause(Buf *out, const char *head, AstExpr *expr) {
    put_exprs(out, head, (AstExprVec){&expr, expr != NULL});
}

static void put_bare_items(Buf *out, AstItemVec items) {
    EACH(i, items) {
        const AstItem *item = &items.items[i];
        bool aliased = item->alias.text.len > 0 || item->aliases.len > 0;
        if (aliased)
            begin(out, "as");
        put_expr(out, item->expr);
        put_path(out, (AstNameVec){(AstName *)&item->alias, item->alias.text.len > 0});
        put_names(out, "", item->aliases);
        if (aliased)
            end(out);
    }
}

static void put_items(Buf *out, const char *head, AstItemVec items) {
    if (items.len == 0)
        return;
    begin(out, head);
    put_bare_items(out, items);
    end(out);
}

static void put_order(Buf *out, const char *head, AstOrderVec order) {
    static const char *const directions[] = {"", ":asc", ":desc"};
    static const char *const nulls[] = {"", ":nulls-first", ":nulls-last"};
    if (order.len == 0)
        return;
    begin(out, head);
    EACH(i, order) {
        put_expr(out, order.items[i].expr);
        put_flag(out, true, directions[order.items[i].direction]);
        put_text(out, "using", order.items[i].using_operator);
        put_flag(out, true, nulls[order.items[i].nulls]);
    }
    end(out);
}

static void put_opaque(Buf *out, const AstOpaque *opaque) {
    begin(out, "opaque");
    put_quoted(out, "`", opaque->text);
    put_names(out, "names", opaque->names);
    EACH(i, opaque->queries) {
        put_query(out, opaque->queries.items[i]);
    }
    end(out);
}

static void put_opaques(Buf *out, AstOpaqueVec opaques) {
    EACH(i, opaques) {
        put_opaque(out, opaques.items[i]);
    }
}

static void put_bound(Buf *out, AstBound bound) {
    static const char *const kinds[] = {":first", ":preceding", ":current", ":following", ":last"};
    if (bound.offset)
        put_expr(out, bound.offset);
    put_flag(out, true, kinds[bound.kind]);
}

static void put_window(Buf *out, const char *head, const AstWindow *window) {
    static const char *const units[] = {"", "rows", "range", "groups"};
    static const char *const excludes[] = {"", ":exclude-row", ":exclude-group", ":exclude-ties"};
    begin(out, head);
    put(out, window->name.text);
    put_name(out, "base", window->base);
    put_exprs(out, "partition", window->partition);
    put_order(out, "order", window->order);
    if (window->unit != AST_FRAME_NONE) {
        begin(out, units[window->unit]);
        put_bound(out, window->start);
        put_bound(out, window->end);
        put_flag(out, true, excludes[window->exclude]);
        end(out);
    }
    end(out);
}

static void put_call(Buf *out, const AstExpr *expr) {
    static const char *const nulls[] = {"", ":ignore-nulls", ":respect-nulls"};
    const AstCall *call = expr->call;
    begin(out, call->method ? "method" : "call");
    put_path(out, call->name);
    put_flag(out, call->bare, ":bare");
    put_flag(out, call->distinct, ":distinct");
    put_all(out, expr->args);
    put_flag(out, true, nulls[call->nulls]);
    put_order(out, "order", call->order);
    put_clause(out, "limit", call->limit);
    put_order(out, "within", call->within_group);
    put_clause(out, "filter", call->filter);
    if (call->over)
        put_window(out, "over", call->over);
    end(out);
}

static void put_star(Buf *out, const AstExpr *expr) {
    const AstStar *star = expr->star;
    if (!star->qualifier.len && !expr->args.len && !star->ilike && !star->exclude.len &&
        !star->replace.len && !star->rename.len) {
        put(out, STR("*"));
        return;
    }
    begin(out, "star");
    put_path(out, star->qualifier);
    put_all(out, expr->args);
    put_clause(out, "ilike", star->ilike);
    put_exprs(out, "exclude", star->exclude);
    put_items(out, "replace", star->replace);
    put_items(out, "rename", star->rename);
    end(out);
}

static void put_literal(Buf *out, const AstExpr *expr) {
    static const char *const words[] = {"NULL", "TRUE", "FALSE", "", "", "bytes", "DEFAULT"};
    put_flag(out, true, words[expr->literal]);
    if (expr->literal == AST_STRING || expr->literal == AST_BYTES)
        put_quoted(out, "'", expr->text);
    else
        put(out, expr->text);
}

static void put_expr(Buf *out, const AstExpr *expr) {
    static const char *const casts[] = {"cast", "try-cast", "literal", "constructor"};
    static const char *const subqueries[] = {"scalar", "exists", "array-of", "rows-of"};
    switch (expr->kind) {
    case AST_NAME:
        put_path(out, expr->path);
        return;
    case AST_STAR:
        put_star(out, expr);
        return;
    case AST_LITERAL:
        put_literal(out, expr);
        return;
    case AST_CALL:
        put_call(out, expr);
        return;
    case AST_WORD:
        put_quoted(out, "`", expr->text);
        return;
    case AST_PARAMETER:
        put(out, expr->text);
        return;
    case AST_OPAQUE:
        put_opaque(out, expr->opaque);
        return;
    case AST_OPERATOR:
        begin(out, "");
        buf_add(out, expr->text);
        break;
    case AST_CAST:
        begin(out, casts[expr->cast]);
        put_quoted(out, "`", expr->text);
        break;
    case AST_FIELD:
    case AST_NAMED:
        begin(out, expr->kind == AST_FIELD ? "field" : "named");
        put_path(out, expr->path);
        break;
    case AST_SUBQUERY:
        begin(out, subqueries[expr->subquery]);
        put_query(out, expr->query);
        break;
    case AST_LAMBDA:
        begin(out, "lambda");
        put_names(out, "", expr->path);
        put_text(out, "types", expr->text);
        break;
    }
    put_all(out, expr->args);
    end(out);
}

static void put_join(Buf *out, const AstJoin *join) {
    static const char *const kinds[] = {"comma",      "cross",      "inner",     "left",
                                        "right",      "full",       "semi",      "anti",
                                        "right-semi", "right-anti", "positional"};
    begin(out, kinds[join->kind]);
    put_flag(out, join->natural, ":natural");
    put_flag(out, join->asof, ":asof");
    put_from(out, join->left);
    put_from(out, join->right);
    put_clause(out, "match", join->match_condition);
    put_clause(out, "on", join->on);
    put_names(out, "using", join->using);
    end(out);
}

static void put_pivot(Buf *out, const AstFrom *from) {
    const AstPivot *pivot = from->pivot;
    begin(out, "pivot");
    put_from(out, from->input);
    put_bare_items(out, pivot->aggregates);
    EACH(i, pivot->keys) {
        const AstPivotKey *key = &pivot->keys.items[i];
        begin(out, "for");
        put_expr(out, key->key);
        put_items(out, "in", key->values);
        if (key->query)
            put_query(out, key->query);
        put_order(out, "any-order", key->any_order);
        end(out);
    }
    put_exprs(out, "group", pivot->group);
    put_clause(out, "default", pivot->default_on_null);
    end(out);
}

static void put_unpivot(Buf *out, const AstFrom *from) {
    const AstUnpivot *unpivot = from->unpivot;
    begin(out, "unpivot");
    put_from(out, from->input);
    put_flag(out, unpivot->include_nulls, ":include-nulls");
    put_names(out, "values", unpivot->values);
    put_name(out, "name", unpivot->name);
    EACH(i, unpivot->entries) {
        put_exprs(out, "columns", unpivot->entries.items[i].columns);
        put_clause(out, "label", unpivot->entries.items[i].label);
    }
    end(out);
}

static void put_source(Buf *out, const AstFrom *from) {
    switch (from->kind) {
    case AST_FROM_TABLE:
        put_path(out, from->path);
        break;
    case AST_FROM_QUERY:
        put_query(out, from->query);
        break;
    case AST_FROM_FUNCTION:
        put_expr(out, from->function);
        break;
    case AST_FROM_JOIN:
        put_join(out, from->join);
        break;
    case AST_FROM_PIVOT:
        put_pivot(out, from);
        break;
    case AST_FROM_UNPIVOT:
        put_unpivot(out, from);
        break;
    case AST_FROM_NESTED:
    case AST_FROM_OPAQUE:
        begin(out, from->kind == AST_FROM_NESTED ? "nested" : "apply");
        if (from->input)
            put_from(out, from->input);
        if (from->kind == AST_FROM_OPAQUE)
            put_opaque(out, from->opaque);
        end(out);
        break;
    }
}

static void put_from(Buf *out, const AstFrom *from) {
    bool plain = !from->alias.text.len && !from->columns.len && !from->lateral && !from->only &&
                 !from->with_ordinality && !from->with_offset;
    if (!plain)
        begin(out, from->lateral ? "lateral" : "as");
    put_source(out, from);
    put_path(out, (AstNameVec){(AstName *)&from->alias, from->alias.text.len > 0});
    put_names(out, "", from->columns);
    put_text(out, "types", strvec_join(out->arena, &from->column_types, STR(", ")));
    put_flag(out, from->only, ":only");
    put_flag(out, from->with_ordinality, ":ordinality");
    put_flag(out, from->with_offset, ":offset");
    put(out, from->offset_alias.text);
    if (!plain)
        end(out);
}

static void put_from_clause(Buf *out, const AstFrom *from) {
    if (!from)
        return;
    begin(out, "from");
    put_from(out, from);
    end(out);
}

static void put_groups(Buf *out, const char *head, AstGroupVec groups) {
    static const char *const kinds[] = {"", "list", "rollup", "cube", "sets"};
    begin(out, head);
    EACH(i, groups) {
        if (groups.items[i].kind == AST_GROUP_EXPR)
            put_expr(out, groups.items[i].expr);
        else
            put_groups(out, kinds[groups.items[i].kind], groups.items[i].items);
    }
    end(out);
}

static void put_select(Buf *out, const AstSelect *select) {
    static const char *const shapes[] = {"", ":as-struct", ":as-value"};
    put_flag(out, select->distinct, ":distinct");
    put_exprs(out, "on", select->distinct_on);
    put_flag(out, true, shapes[select->as]);
    put_bare_items(out, select->items);
    put_exprs(out, "exclude", select->exclude);
    put_from_clause(out, select->from);
    put_clause(out, "where", select->where);
    put_flag(out, select->group_all, ":group-all");
    if (select->group.len > 0)
        put_groups(out, select->group_distinct ? "group :distinct" : "group", select->group);
    put_clause(out, "having", select->having);
    EACH(i, select->windows) {
        put_window(out, "window", select->windows.items[i]);
    }
    put_clause(out, "qualify", select->qualify);
    put_opaques(out, select->opaque);
}

static void put_with(Buf *out, const AstWith *with) {
    static const char *const materialized[] = {"", ":materialized", ":not-materialized"};
    EACH(i, with->ctes) {
        const AstCte *cte = &with->ctes.items[i];
        begin(out, with->recursive ? "recursive" : "with");
        put(out, cte->name.text);
        put_names(out, "", cte->columns);
        put_flag(out, true, materialized[cte->materialized]);
        put_query(out, cte->query);
        if (cte->opaque)
            put_opaque(out, cte->opaque);
        end(out);
    }
}

static void put_query(Buf *out, const AstQuery *query) {
    static const char *const kinds[] = {"select", "", "values", "nested", "apply"};
    static const char *const operators[] = {"union", "intersect", "except"};
    begin(out, query->set ? operators[query->set->op] : kinds[query->kind]);
    put_with(out, &query->with);
    if (query->select)
        put_select(out, query->select);
    if (query->set) {
        put_flag(out, query->set->all, ":all");
        put_text(out, "match", query->set->by_name);
        put_names(out, "by", query->set->by_columns);
        EACH(i, query->set->branches) {
            put_query(out, query->set->branches.items[i]);
        }
    }
    put_all(out, query->rows);
    if (query->inner)
        put_query(out, query->inner);
    if (query->opaque)
        put_opaque(out, query->opaque);
    put_order(out, "order", query->order);
    put_opaques(out, query->trailing);
    put_clause(out, "limit", query->limit);
    put_flag(out, query->limit_percent, ":percent");
    put_flag(out, query->with_ties, ":with-ties");
    put_clause(out, "offset", query->offset);
    end(out);
}

static void put_column(Buf *out, const StatementColumn *column) {
    if (column->name.text.len == 0)
        return;
    begin(out, "column");
    put(out, column->name.text);
    put_text(out, "type", column->type);
    put_text(out, "constraints", column->constraints);
    end(out);
}

static void put_action(Buf *out, const StatementAction *action) {
    static const char *const verbs[] = {"do-insert", "do-update", "do-delete", "do-nothing"};
    static const char *const whens[] = {"", ":on-conflict", ":matched", ":not-matched",
                                        ":not-matched-by-source"};
    begin(out, verbs[action->verb]);
    put_flag(out, true, whens[action->when]);
    put_exprs(out, "keys", action->conflict_keys);
    put_clause(out, "if", action->condition);
    put_flag(out, action->all_columns, ":all-columns");
    put_names(out, "columns", action->columns);
    if (action->query)
        put_query(out, action->query);
    EACH(i, action->assignments) {
        begin(out, "set");
        put_all(out, action->assignments.items[i].targets);
        put_expr(out, action->assignments.items[i].value);
        end(out);
    }
    end(out);
}

static void put_alteration(Buf *out, const StatementAlteration *alteration) {
    static const char *const kinds[] = {"add", "drop", "rename", "retype", "rename-table", "other"};
    begin(out, kinds[alteration->kind]);
    put_column(out, &alteration->column);
    put_path(out, alteration->new_name);
    put_clause(out, "using", alteration->using);
    if (alteration->kind == STATEMENT_ALTER_OTHER)
        put_quoted(out, "`", alteration->text);
    end(out);
}

static void put_error(Buf *out, const Diag *error) {
    put(out, str_format(out->arena, "%u:%u: %.*s", error->place.line, error->place.column,
                        STR_ARG(error->message)));
}

static void put_statement(Buf *out, const Statement *statement) {
    static const char *const kinds[] = {"query",  "create-table", "create-view", "insert",
                                        "update", "delete",       "merge",       "alter",
                                        "drop",   "truncate",     "other",       "failed"};
    begin(out, kinds[statement->kind]);
    if (statement->kind == STATEMENT_OTHER || statement->kind == STATEMENT_FAILED)
        put_quoted(out, "`", statement->keywords);
    put_path(out, statement->target);
    for (size_t i = 1; i < statement->targets.len; i++)
        put_path(out, statement->targets.items[i]);
    put_name(out, "alias", statement->alias);
    put_flag(out, statement->or_replace, ":or-replace");
    put_flag(out, statement->temporary, ":temporary");
    put_flag(out, statement->materialized, ":materialized");
    put_flag(out, statement->if_exists, ":if");
    put_flag(out, statement->overwrite, ":overwrite");
    put_with(out, &statement->with);
    EACH(i, statement->like) {
        put(out, statement->clone ? STR(":clone") : STR(":like"));
        put_path(out, statement->like.items[i]);
    }
    EACH(i, statement->columns) {
        put_column(out, &statement->columns.items[i]);
    }
    if (statement->query)
        put_query(out, statement->query);
    put_from_clause(out, statement->from);
    put_clause(out, "where", statement->where);
    EACH(i, statement->actions) {
        put_action(out, &statement->actions.items[i]);
    }
    EACH(i, statement->alterations) {
        put_alteration(out, &statement->alterations.items[i]);
    }
    put_text(out, "options", statement->options);
    if (statement->kind == STATEMENT_FAILED)
        put_error(out, &statement->error);
    buf_add_c(out, ")\n");
}

/* Lists each keyword that looking up its own text does not find, or that is out of order. */
static void put_lost_keywords(Buf *out) {
    for (Keyword keyword = KW_ALL; keyword < (Keyword)KEYWORD_COUNT; keyword++) {
        Str text = str_from(keyword_text(keyword));
        bool is_found = false;
        for (size_t i = 0; dialect_at(i); i++)
            is_found |= keyword_find_word(keyword_index(dialect_at(i)),
                                          str_upper(out->arena, text)) == keyword;
        if (!is_found || str_compare(str_from(keyword_text(keyword - 1)), text) >= 0)
            put(out, text);
    }
}

static void put_keys(Buf *out, const Dialect *dialect, Str text) {
    AstNameVec path = {0};
    parser_read_table_name(out->arena, dialect, text, &path);
    EACH(i, path) {
        put(out, dialect_column_key(out->arena, dialect, path.items[i].text, path.items[i].quoted));
    }
}

static void answer(Buf *out, Str mode, const Dialect *dialect, Str text) {
    Arena *arena = out->arena;
    Diag error = {0};
    if (str_is(mode, "query")) {
        const AstQuery *query = parser_read_query(arena, dialect, text, &error, NULL);
        if (query)
            put_query(out, query);
    } else if (str_is(mode, "expr")) {
        const AstExpr *expr = parser_read_expression(arena, dialect, text, &error);
        if (expr)
            put_expr(out, expr);
    } else if (str_is(mode, "script")) {
        StatementVec statements = script_parse(arena, dialect, text);
        EACH(i, statements) {
            put_statement(out, &statements.items[i]);
        }
    } else if (str_is(mode, "tokens")) {
        TokenVec tokens = token_scan(arena, dialect, text);
        put(out, token_normalise(arena, dialect, text, tokens.items, &vec_last(&tokens)));
    } else if (str_is(mode, "hash")) {
        buf_printf(out, "%llx", (unsigned long long)token_hash_text(arena, dialect, text).low);
    } else if (str_is(mode, "keys")) {
        put_keys(out, dialect, text);
    } else {
        put_lost_keywords(out);
    }
    if (diag_failed(&error)) {
        put(out, STR("error"));
        put_error(out, &error);
    }
}

static void serve(void *status) {
    char *request = NULL;
    size_t capacity = 0;
    for (ssize_t len; (len = getdelim(&request, &capacity, '\0', stdin)) > 0;) {
        Str text = {request, (size_t)len - 1};
        Str mode = str_take_until(&text, ' ');
        const Dialect *dialect = dialect_find(str_take_until(&text, '\n'));
        if (!dialect) {
            *(int *)status = 2;
            break;
        }
        Buf out = {arena_new()};
        /* A copy of the exact size lets a sanitizer see any read past the end. */
        answer(&out, mode, dialect, str_copy(out.arena, text));
        buf_add_char(&out, '\0');
        fwrite(out.items, 1, out.len, stdout);
        arena_free(out.arena);
    }
    free(request);
}

int main(void) {
    int status = 0;
    run_on_deep_stack(serve, &status);
    return status;
}
