/* review_findings.c - each difference beside the change that explains it, and the evidence. */
#include "base/positions.h"
#include "base/text.h"
#include "report/diff/conditions.h"
#include "report/diff/text_edit.h"
#include "report/review/review_report.h"

enum {
    FINDINGS_SHOWN = 60,
    CAUSES_SHOWN = 3,
    VALUES_SHOWN = 5, /* of a row without a key */
    LONGEST_VALUE = 48,
    COLUMNS_SHOWN = 40,
};

/* ---- Examples ---- */

static Str shown_value(Arena *out, const ComparedColumn *column, Str value) {
    if (!value.ptr)
        return STR("NULL");
    if (value.len > LONGEST_VALUE)
        value = str_concat(out, text_prefix(value, LONGEST_VALUE), STR("…"));
    bool is_text = type_is(column->branch.type, TYPE_TEXT) || value.len == 0;
    return is_text ? str_format(out, "'%.*s'", STR_ARG(value)) : value;
}

/* Two long values that start alike are shown from where they part. */
static void show_both(Arena *out, const ComparedColumn *column, const Example *example, Str *was,
                      Str *now) {
    size_t common = 0;
    while (common < example->was.len && common < example->now.len &&
           example->was.ptr[common] == example->now.ptr[common])
        common++;
    *was = example->was;
    *now = example->now;
    if (common > LONGEST_VALUE / 2 && (was->len > LONGEST_VALUE || now->len > LONGEST_VALUE)) {
        size_t start = text_prefix(*was, common - LONGEST_VALUE / 4).len;
        *was = str_concat(out, STR("…"), str_slice(*was, start, was->len));
        *now = str_concat(out, STR("…"), str_slice(*now, start, now->len));
    }
    *was = shown_value(out, column, *was);
    *now = shown_value(out, column, *now);
}

/* All of a key. Of a whole row, the first column and those whose values differ, or else the first
 * few. */
static PositionVec shown_positions(Arena *out, const ComparedColumnVec *columns, bool is_key) {
    bool any_changed = false;
    for (size_t i = 0; i < columns->len; i++)
        any_changed |= columns->items[i]->changed.count > 0;
    PositionVec shown = {0};
    for (uint32_t i = 0; i < columns->len && (is_key || shown.len < VALUES_SHOWN); i++)
        if (is_key || i == 0 || !any_changed || columns->items[i]->changed.count > 0)
            vec_push(out, &shown, i);
    return shown;
}

/* The names of the columns if `example` is NULL. */
static Str shown_row(Arena *out, const ReviewFinding *finding, const Example *example) {
    const ComparedColumnVec *columns =
        finding->key ? &finding->key->columns : &finding->data->shown;
    PositionVec shown =
        shown_positions(out, columns, finding->key || finding->data->method == METHOD_KEYED);
    StrVec texts = {0};
    for (size_t i = 0; i < shown.len; i++) {
        const ComparedColumn *column = columns->items[shown.items[i]];
        vec_push(out, &texts,
                 example ? shown_value(out, column, example->values.items[shown.items[i]])
                         : column->name);
    }
    if (shown.len < columns->len)
        vec_push(out, &texts, STR("…"));
    Str joined = strvec_join(out, &texts, STR(", "));
    return texts.len > 1 ? str_format(out, "(%.*s)", STR_ARG(joined)) : joined;
}

static Str shown_examples(Arena *out, const ReviewFinding *finding) {
    const ExampleVec *examples = &finding->tally->examples;
    Buf text = {out};
    buf_add(&text, shown_row(out, finding, NULL));
    for (size_t i = 0; i < examples->len; i++) {
        bool has_values = finding->column != NULL;
        buf_add_c(&text, i == 0 ? " = " : has_values ? "; " : ", ");
        buf_add(&text, shown_row(out, finding, &examples->items[i]));
        if (has_values) {
            Str was, now;
            show_both(out, finding->column, &examples->items[i], &was, &now);
            buf_printf(&text, ": %.*s → %.*s", STR_ARG(was), STR_ARG(now));
        }
    }
    return buf_str(&text);
}

static bool has_examples(const ReviewFinding *finding) {
    return finding->tally && finding->tally->examples.len > 0;
}

/* ---- Causes ---- */

static Str shown_setting(Arena *out, Str key, Str value) {
    return str_format(out, "%.*s: %.*s", STR_ARG(key),
                      STR_ARG(value.len > 0 ? value : STR("unset")));
}

static void add_cause(Document *document, const ReviewCause *cause, Str opening) {
    Arena *arena = document->arena;
    document_block(document, BLOCK_DETAIL);
    document_add(document, STYLE_PLAIN, opening);
    document_add(document, STYLE_PLAIN, review_cause_message(arena, cause));
    document_say(document, STYLE_FAINT, " (%.*s)", STR_ARG(cause->node->place.path));
    const RelationDiff *relation = cause->node->change;
    if (cause->column) {
        const ColumnChange *change = &cause->column->change;
        TextEdit edit = text_edit_find(arena, change->was, change->now);
        if (!str_eq(change->was, change->now))
            text_edit_show(document, &edit, "was", "now");
    } else if (relation) {
        conditions_add(document, &relation->rows);
        for (size_t i = 0; i < relation->config.len; i++) {
            const ConfigDiff *config = &relation->config.items[i];
            TextEdit edit = text_edit_find(arena, shown_setting(arena, config->key, config->was),
                                           shown_setting(arena, config->key, config->now));
            if (config->changes_data)
                text_edit_show(document, &edit, "was", "now");
        }
    }
}

/* That a column was added or removed needs no second telling, only its formula. */
static bool is_own_cause(const ReviewFinding *finding) {
    return (finding->kind == FOUND_COLUMN_ADDED || finding->kind == FOUND_COLUMN_REMOVED) &&
           finding->causes.len > 0 && finding->causes.items[0].node == finding->node &&
           finding->causes.items[0].column;
}

/* `shared` names the findings that it is for, if there are several. */
static void add_explanation(Document *document, const Review *review, const ReviewFinding *finding,
                            Str shared) {
    const ReviewCauseVec *causes = &finding->causes;
    if (is_own_cause(finding)) {
        const ColumnChange *change = &causes->items[0].column->change;
        TextEdit edit = text_edit_find(document->arena, change->was, change->now);
        text_edit_show(document, &edit, "was", "now");
        return;
    }
    for (size_t i = 0; i < causes->len && i < CAUSES_SHOWN; i++)
        add_cause(document, &causes->items[i],
                  i == 0 ? str_concat(document->arena, shared, STR("because ")) : STR("and "));
    if (causes->len > CAUSES_SHOWN) {
        Str rest = document_count(document->arena, causes->len - CAUSES_SHOWN, "more change");
        document_block(document, BLOCK_DETAIL);
        document_say(document, STYLE_FAINT, "and %.*s, which --json lists", STR_ARG(rest));
    }
    if (finding->is_drift) {
        document_block(document, BLOCK_DETAIL);
        document_add(document, STYLE_PLAIN, shared);
        document_add(document, STYLE_WARNING, STR("drift"));
        document_say(document, STYLE_PLAIN, " in %.*s: no change in the branch explains this%s",
                     STR_ARG(review->settings.against),
                     finding->may_vary ? ". The model also depends on the clock, chance or ties"
                                       : "");
    } else if (finding->may_vary) {
        document_block(document, BLOCK_DETAIL);
        document_say(document, STYLE_PLAIN,
                     "it may also differ on every run, so the count may be too high");
    }
    if (finding->broken && finding->kind != FOUND_BROKEN_READER) {
        ReviewFinding reader = {FOUND_BROKEN_READER, finding->resource, .broken = finding->broken};
        document_block(document, BLOCK_DETAIL);
        document_say(document, STYLE_PLAIN, "because it ");
        document_add(document, STYLE_PLAIN,
                     review_finding_message(document->arena, review, &reader));
    }
}

/* Neighbours with one explanation share it, below the last of them. */
static bool is_explained_alike(const ReviewFinding *a, const ReviewFinding *b) {
    bool is_alike = a->node && a->node == b->node && a->data && b->data && !is_own_cause(a) &&
                    !is_own_cause(b) && a->causes.len == b->causes.len &&
                    a->may_vary == b->may_vary;
    for (size_t i = 0; is_alike && i < a->causes.len; i++)
        is_alike = a->causes.items[i].node == b->causes.items[i].node &&
                   a->causes.items[i].column == b->causes.items[i].column;
    return is_alike;
}

/* ---- Findings ---- */

static void add_changed_columns(Document *document, const DataDiff *data) {
    StrVec names = {0};
    for (size_t i = 0; i < data->shown.len; i++)
        if (data->shown.items[i]->changed.count > 0)
            vec_push(document->arena, &names, data->shown.items[i]->name);
    if (names.len > 0 && names.len < data->shown.len) {
        document_say(document, STYLE_PLAIN, ", with other values in ");
        document_names(document, &names, REPORT_NAMES_SHOWN);
    }
}

static void add_finding(Document *document, const Review *review, size_t index,
                        ReviewLayout layout) {
    Arena *arena = document->arena;
    const ReviewFinding *finding = &review->findings.items[index];
    Str subject = finding->resource->name;
    if (finding->column)
        subject = str_format(arena, "%.*s.%.*s", STR_ARG(subject), STR_ARG(finding->column->name));
    document_labelled(document, BLOCK_ITEM, finding->is_drift ? STYLE_WARNING : STYLE_BAD,
                      str_to_c(arena, str_format(arena, "%zu.", index + 1)));
    if (!report_is_built(finding->resource))
        document_say(document, STYLE_PLAIN, "%s ", report_kind_noun(finding->resource->kind));
    document_add(document, STYLE_NAME, subject);
    bool is_clause = finding->tally || finding->kind == FOUND_ROW_COUNT;
    document_add(document, STYLE_PLAIN, is_clause ? STR(": ") : STR(" "));
    document_add(document, STYLE_PLAIN, review_finding_message(arena, review, finding));
    if (finding->kind == FOUND_BRANCH_ONLY && finding->data->method == METHOD_MULTISET)
        add_changed_columns(document, finding->data);
    if (layout == LAYOUT_TERMINAL && has_examples(finding)) {
        document_block(document, BLOCK_DETAIL);
        document_add(document, STYLE_FAINT_CODE, shown_examples(arena, finding));
    }
}

void review_report_findings(const Review *review, ReviewLayout layout, Document *document) {
    const ReviewFinding *findings = review->findings.items;
    size_t shown = review->findings.len < FINDINGS_SHOWN ? review->findings.len : FINDINGS_SHOWN;
    if (shown == 0)
        return;
    document_section(document, false);
    document_say(document, STYLE_PLAIN, "Findings");
    for (size_t i = 0, first = 0; i < shown; i++) {
        add_finding(document, review, i, layout);
        if (i + 1 < shown && is_explained_alike(&findings[i], &findings[i + 1]))
            continue;
        Str shared = str_format(document->arena, "%zu %s %zu: ", first + 1,
                                i == first + 1 ? "and" : "to", i + 1);
        add_explanation(document, review, &findings[i], i > first ? shared : (Str){0});
        first = i + 1;
    }
    report_add_rest(document, review->findings.len, shown);
}

/* ---- Evidence ---- */

static void add_totals(Document *document, const Review *review, const DataDiff *data) {
    Arena *arena = document->arena;
    const struct {
        Str title;
        int64_t count;
    } cells[] = {
        {str_concat(arena, STR("Rows in "), review->settings.against), data->target_rows},
        {STR("In the branch"), data->branch_rows},
        {STR("Same"), data->same},
        {STR("Changed"), data->changed},
        {STR("Only in the branch"), data->branch_only.count},
        {str_concat(arena, STR("Only in "), review->settings.against), data->target_only.count},
    };
    size_t count = data->method == METHOD_COUNTS ? 2 : COUNTOF(cells);
    document_block(document, BLOCK_ROW);
    for (size_t i = 0; i < count; i++)
        document_cell(document, STYLE_PLAIN, cells[i].title);
    document_block(document, BLOCK_ROW);
    for (size_t i = 0; i < count; i++)
        document_cell(document, STYLE_PLAIN, review_count(arena, cells[i].count, ""));
}

static void add_method(Document *document, const DataDiff *data) {
    StrVec key = review_column_names(document->arena, &data->shown);
    document_block(document, BLOCK_PARAGRAPH);
    document_say(document, STYLE_PLAIN, "%s",
                 data->method == METHOD_KEYED      ? "Rows are matched by "
                 : data->method == METHOD_MULTISET ? "Without a key, whole rows are compared"
                                                   : "Only rows are counted");
    if (data->method == METHOD_KEYED)
        document_names(document, &key, REPORT_NAMES_SHOWN);
    document_say(document, STYLE_PLAIN, ".");
}

static void add_evidence_row(Document *document, const Review *review,
                             const ReviewFinding *finding) {
    Arena *arena = document->arena;
    document_block(document, BLOCK_ROW);
    document_cell(document, STYLE_NAME, finding->column ? finding->column->name : (Str){0});
    document_cell(document, STYLE_PLAIN, review_finding_message(arena, review, finding));
    document_cell(document, STYLE_CODE,
                  has_examples(finding) ? shown_examples(arena, finding) : (Str){0});
}

void review_report_evidence(const Review *review, Document *document) {
    const DataDiff *current = NULL;
    size_t rows = 0;
    for (size_t i = 0; i < review->findings.len; i++) {
        const ReviewFinding *finding = &review->findings.items[i];
        if (finding->data && finding->data != current) {
            current = finding->data;
            rows = 0;
            document_section(document, false);
            vec_last(&document->sections).folded = true;
            document_say(document, STYLE_PLAIN, "Evidence for ");
            document_add(document, STYLE_NAME, finding->node->name);
            add_totals(document, review, current);
            add_method(document, current);
            document_block(document, BLOCK_ROW);
            document_cell(document, STYLE_PLAIN, STR("Column"));
            document_cell(document, STYLE_PLAIN, STR("Difference"));
            document_cell(document, STYLE_PLAIN, STR("Examples"));
        }
        if (finding->data && rows++ < COLUMNS_SHOWN)
            add_evidence_row(document, review, finding);
    }
}
