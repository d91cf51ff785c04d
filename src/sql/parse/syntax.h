/* syntax.h - the productions that the files of the parser share. See cursor.h for their rules. */
#pragma once

#include "sql/parse/cursor.h"

/* node.c: making nodes */
AstExpr *syntax_node(Cursor *c, AstExprKind kind, uint32_t at);
AstExpr *syntax_operator(Cursor *c, AstOp op, Str text, uint32_t at);
/* An operator on one operand, or on two if `second` is not NULL. */
AstExpr *syntax_apply(Cursor *c, AstOp op, Str text, AstExpr *first, AstExpr *second);
void syntax_add(Cursor *c, AstExpr *parent, AstExpr *operand);
AstExpr *syntax_word(Cursor *c, Str text, uint32_t at);
/* The tokens from `first` up to the cursor, as one word. */
AstExpr *syntax_words_since(Cursor *c, const Token *first);
AstExpr *syntax_subquery(Cursor *c, AstSubquery kind, AstQuery *query);
AstExpr *syntax_star_node(Cursor *c, uint32_t at);
AstFrom *syntax_from_node(Cursor *c, AstFromKind kind, uint32_t at);
AstQuery *syntax_query_node(Cursor *c, AstQueryKind kind, uint32_t at);
/* `select * from <from>` */
AstQuery *syntax_select_all(Cursor *c, AstFrom *from);

/* name.c: names, aliases and types */
bool syntax_at_name(const Cursor *c);
AstName syntax_name(Cursor *c);
/* Any word will do, as after AS or a dot. */
AstName syntax_label(Cursor *c);
/* a, b */
AstNameVec syntax_names(Cursor *c);
/* (a, b) */
AstNameVec syntax_name_list(Cursor *c);
/* a.b.c, stopping before a dot that no name follows. */
AstNameVec syntax_path(Cursor *c);
/* Adds the `!method` of a call, if one is next, as a last part. */
void syntax_instance_method(Cursor *c, AstNameVec *path);
/* 'name' */
AstName syntax_string_name(Cursor *c);
/* Splits quoted parts at their dots, where the dialect does. */
AstNameVec syntax_split_path(Cursor *c, AstNameVec path);
/* IDENTIFIER('a.b') or TABLE('a.b') */
AstNameVec syntax_spelled_path(Cursor *c);
AstNameVec syntax_table_path(Cursor *c);
/* [AS] name, or an absent name. */
AstName syntax_alias(Cursor *c);
/* Moves past the ALL of `select all a`, but not past a name that is spelled so. */
void syntax_skip_all(Cursor *c);
/* Returns the type as written. */
Str syntax_type(Cursor *c);
void syntax_skip_angle_brackets(Cursor *c);

/* opaque.c: what is not modelled */
AstOpaque *syntax_opaque_begin(Cursor *c, Str label);
/* Moves past one token, or a pair of brackets and all between, and parses the subqueries there. */
void syntax_opaque_step(Cursor *c, AstOpaque *opaque);
/* Takes in the tokens from `first` up to the cursor. */
AstOpaque *syntax_opaque_end(Cursor *c, AstOpaque *opaque, const Token *first);
/* The next `lead` tokens, and all up to the next clause or closing bracket. */
AstOpaque *syntax_opaque_clause(Cursor *c, Str label, size_t lead);
/* All up to the bracket that closes around the cursor, or the statement's end. */
AstOpaque *syntax_opaque_rest(Cursor *c, Str label);
AstOpaque *syntax_sample(Cursor *c);
/* Moves past one token, or a pair of brackets and all between, without parsing any. */
void syntax_skip(Cursor *c);

/* operator.c, primary.c, literal.c and call.c: expressions */
AstExpr *syntax_expression(Cursor *c);
/* An expression of only the operators that bind tighter than `level`. */
AstExpr *syntax_operand(Cursor *c, GrammarLevel level);
void syntax_expressions(Cursor *c, AstExprVec *list);
AstExpr *syntax_primary(Cursor *c);
/* `(a)`, `(a, b)` or `(select ...)` */
AstExpr *syntax_parenthesised(Cursor *c);
AstExpr *syntax_literal(Cursor *c, AstLiteral kind);
AstExpr *syntax_string(Cursor *c);
bool syntax_at_interval(const Cursor *c);
AstExpr *syntax_interval(Cursor *c);
/* day, or day to second. False if no unit is next. */
bool syntax_accept_interval_units(Cursor *c);
AstExpr *syntax_array(Cursor *c);
AstExpr *syntax_braces(Cursor *c);
AstExpr *syntax_struct(Cursor *c);
AstExpr *syntax_named(Cursor *c, AstName name, Str separator, AstExpr *value);
AstExpr *syntax_lambda(Cursor *c, AstNameVec parameters, AstExpr *body);
AstExpr *syntax_call_node(Cursor *c, AstNameVec name);
/* From the opening parenthesis on. `receiver` is NULL unless it is a method. */
AstExpr *syntax_call(Cursor *c, AstNameVec name, AstExpr *receiver);
/* (partition by ...) */
AstWindow *syntax_window(Cursor *c);
/* What follows ORDER BY. */
AstOrderVec syntax_order(Cursor *c);

/* select.c and query.c: queries */
AstItem syntax_item(Cursor *c);
/* From the `*` on. */
AstExpr *syntax_star(Cursor *c, uint32_t at);
AstQuery *syntax_select(Cursor *c);
/* Whether a query that has no parentheses of its own starts `ahead` tokens on. */
bool syntax_sees_query(const Cursor *c, size_t ahead);
AstQuery *syntax_query(Cursor *c);
AstQuery *syntax_query_in_parentheses(Cursor *c);
/* Whether what is next can only continue a query: UNION, ORDER BY, LIMIT and so on. */
bool syntax_at_query_tail(const Cursor *c);
/* The rest of a query whose WITH, and perhaps first branch, have been read. */
AstQuery *syntax_query_after(Cursor *c, AstWith with, AstQuery *first);
AstWith syntax_with(Cursor *c);
AstQuery *syntax_values(Cursor *c);

/* from.c, table.c and pivot.c: FROM */
AstFrom *syntax_from(Cursor *c);
/* One item, with its alias and suffixes but no joins. */
AstFrom *syntax_table(Cursor *c);
AstFrom *syntax_named_table(Cursor *c);
void syntax_table_alias(Cursor *c, AstFrom *table);
bool syntax_at_pivot(const Cursor *c);
AstFrom *syntax_pivot(Cursor *c, AstFrom *input);
AstQuery *syntax_pivot_statement(Cursor *c);

/* define.c and modify.c: statements. Each starts after the verb, and fills in the
 * cursor's statement. */
void syntax_create(Cursor *c);
void syntax_alter(Cursor *c);
void syntax_drop(Cursor *c);
void syntax_truncate(Cursor *c);
void syntax_insert(Cursor *c);
void syntax_update(Cursor *c);
void syntax_delete(Cursor *c);
void syntax_merge(Cursor *c);
/* [ONLY] name */
void syntax_target(Cursor *c);

/* options.c: adds the tokens from `first` up to the cursor to the statement's options. */
void syntax_keep_options(Cursor *c, const Token *first);
/* The same for all the tokens that are left. */
void syntax_keep_rest(Cursor *c);
