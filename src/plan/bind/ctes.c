/* CTEs, and tables that are looked through. Each is bound once, and its readings share that. */
#include "plan/bind/binder.h"
#include "plan/variables.h"

typedef enum { CTE_WAITING, CTE_BINDING, CTE_BOUND } CteState;

struct Cte {
    const AstCte *syntax; /* NULL for a table */
    CteScope *list;
    Cte *hidden; /* an earlier one of the same name in its list */
    CteState state;
    Relation relation;
    bool is_in_use;

    const Relation *anchor; /* while the branches that may read it are bound */
    const Node *recursion_row;
};

struct CteScope {
    CteScope *outer;
    const Scope *scope;
    bool is_recursive;
    Map by_key;
};

void cte_offer_anchor(Binder *b, Cte *cte, const Relation *anchor, bool is_union_all) {
    if (cte->list->is_recursive || (is_union_all && binder_has(b, RULE_IMPLICIT_RECURSION)))
        cte->anchor = anchor;
}

const Node *cte_recursion_row(const Cte *cte) {
    return cte->recursion_row;
}

Columns cte_recursion_columns(Binder *b, const Columns *anchor, const Node *row) {
    Columns columns = columns_copy(b->arena, anchor);
    for (size_t i = 0; i < columns.len; i++) {
        Column *column = columns.items[i];
        const Node *position = make_number(b, i + 1);
        column->value = column->is_rest ? make_output(b, row, STR("*"), &position, 1)
                                        : make_output(b, row, make_position_name(b, i), NULL, 0);
    }
    return columns;
}

static Relation read_working_table(Binder *b, Cte *cte) {
    if (!cte->recursion_row)
        cte->recursion_row = node_new_row(b->plan, (Str){0});
    const Node *row = node_new_row(b->plan, (Str){0});
    Columns columns = cte_recursion_columns(b, &cte->anchor->columns, row);
    return (Relation){NODE(b->plan, REL_WORKING, 0, row, cte->recursion_row),
                      from_rename(b, &columns, &cte->syntax->columns), cte->anchor->as};
}

static void bind_cte(Binder *b, Cte *cte) {
    const AstCte *syntax = cte->syntax;
    const Scope *scope = cte->list->scope;
    cte->state = CTE_BINDING;
    Relation relation = relation_bind_in(b, scope, syntax->query, false, cte);
    relation.columns = from_rename(b, &relation.columns, &syntax->columns);
    if (syntax->opaque) {
        From input = {.rows = relation.rows, .columns = relation.columns};
        Scope over_input = from_scope(scope, &input);
        relation = opaque_bind_relation(b, &over_input, syntax->opaque);
    }
    /* Whether two readings see the same draws may depend on this hint. */
    if (syntax->materialized != AST_MATERIALIZED_UNSAID &&
        (relation.rows->holds | columns_list(b->plan, &relation.columns)->holds) & HOLDS_SITE) {
        Str hint = syntax->materialized == AST_MATERIALIZED ? STR("materialized")
                                                            : STR("not materialized");
        relation.rows = make_opaque(b, hint, relation.rows, &(NodeVec){0});
    }
    cte->relation = relation;
    cte->anchor = NULL;
    cte->state = CTE_BOUND;
}

static void declare(Binder *b, CteScope *list, Cte *cte) {
    AstName name = cte->syntax->name;
    MapEntry *entry = map_entry(b->arena, &list->by_key, binder_key(b, name));
    if (entry->value && !binder_has(b, RULE_REPEATED_CTES))
        binder_problem(b, name.at, "two CTEs are called '%.*s'", STR_ARG(name.text))->diag.hint =
            STR("Rename one of them.");
    cte->hidden = entry->value;
    entry->value = cte;
}

void cte_bind_all(Binder *b, Scope *scope, const AstWith *with) {
    CteScope *list = NEW(b->arena, CteScope);
    *list = (CteScope){scope->ctes, scope, with->recursive};
    scope->ctes = list;
    Cte *ctes = NEW_ARRAY(b->arena, Cte, with->ctes.len);
    for (size_t i = 0; i < with->ctes.len; i++) {
        ctes[i] = (Cte){&with->ctes.items[i], list};
        if (with->recursive)
            declare(b, list, &ctes[i]);
    }
    for (size_t i = 0; i < with->ctes.len; i++) {
        if (!with->recursive)
            declare(b, list, &ctes[i]);
        if (ctes[i].state == CTE_WAITING)
            bind_cte(b, &ctes[i]);
    }
}

static bool holds_draws(const Relation *relation) {
    uint32_t holds = relation->rows->holds;
    for (size_t i = 0; i < relation->columns.len; i++)
        holds |= relation->columns.items[i]->value->holds;
    return holds & HOLDS_SITE;
}

/* Whether a query in `scope` may run once for each row of some other, inside `home`. */
static bool is_repeated(const Scope *scope, const Scope *home) {
    for (; scope && scope != home; scope = scope->outer)
        if (scope->from)
            return true;
    return false;
}

/* Later stages copy each such CTE. In a chain of them, each holds the tables of all before it. */
static void count_rereading(Binder *b, const Node *rows) {
    enum { MOST_REREAD_TABLES = 50000 };
    if (b->reread_tables > MOST_REREAD_TABLES || !nodemap_add(b->arena, &b->reread, rows))
        return;
    b->reread_tables += variables_of(b->plan, rows).rows.len;
    if (b->reread_tables > MOST_REREAD_TABLES)
        binder_stop(b, 0, "the CTEs that are read more than once are over the limit of %d readings",
                    MOST_REREAD_TABLES);
}

static Relation read_bound(Binder *b, const Scope *scope, Cte *cte) {
    Relation reading = cte->relation;
    reading.columns = columns_copy(b->arena, &reading.columns);
    /* Inlined in a subquery, its draws would seem to be made again for each outer row. */
    bool must_share = plan_has_kind(b->plan, NODE_SITE) && holds_draws(&reading) &&
                      is_repeated(scope, cte->list ? cte->list->scope : NULL);
    if (!cte->is_in_use && !must_share) {
        cte->is_in_use = true;
        return reading;
    }
    count_rereading(b, reading.rows);
    const Node *row = node_new_row(b->plan, (Str){0});
    uint8_t op =
        cte->list && is_repeated(cte->list->scope, NULL) ? INSTANCE_CORRELATED : INSTANCE_CLOSED;
    reading.rows = NODE(b->plan, REL_INSTANCE, op, row, reading.rows);
    if (must_share)
        reading.rows = make_opaque(b, STR("computed once"), reading.rows, &(NodeVec){0});
    for (size_t i = 0; i < reading.columns.len; i++) {
        Column *column = reading.columns.items[i];
        column->value = NODE(b->plan, EXPR_VIA, op, column->value, row);
    }
    return reading;
}

static Cte *find_cte(const Scope *scope, Str key) {
    for (const CteScope *list = scope->ctes; list; list = list->outer) {
        Cte *cte = map_get(&list->by_key, key);
        /* Inside its own body, a name that cannot be a recursion means what it did before. */
        while (cte && cte->state == CTE_BINDING && !cte->anchor)
            cte = cte->hidden;
        if (cte)
            return cte;
    }
    return NULL;
}

bool cte_read(Binder *b, const Scope *scope, AstName name, Relation *relation) {
    Cte *cte = scope->ctes ? find_cte(scope, binder_key(b, name)) : NULL;
    if (!cte)
        return false;
    if (cte->state == CTE_WAITING)
        bind_cte(b, cte);
    *relation = cte->anchor ? read_working_table(b, cte) : read_bound(b, scope, cte);
    return true;
}

bool cte_look_through(Binder *b, const Scope *scope, const Table *table, uint32_t at,
                      Relation *relation) {
    Cte *cte = map_get(&b->looked_through, table->key);
    if (!cte) {
        cte = NEW(b->arena, Cte);
        cte->state = CTE_BINDING;
        map_put(b->arena, &b->looked_through, table->key, cte);
        size_t problems = b->query->problems.len;
        cte->relation = relation_bind_top(b, table->look_through);
        cte->state = CTE_BOUND;
        /* Their places are in another text. */
        for (size_t i = problems; i < b->query->problems.len; i++)
            b->query->problems.items[i].at = at;
        if (diag_failed(&b->limit.diag))
            b->limit.at = at;
    }
    if (cte->state != CTE_BOUND)
        return false;
    *relation = read_bound(b, scope, cte);
    return true;
}
