#include "report/diff/conditions.h"

#include "report/diff/text_edit.h"

/* Of those that are gone, and again of those that are only new. */
enum { CONDITIONS_SHOWN = 12 };

/* A condition that is gone, one that is new, or one that took the place of another. */
typedef struct {
    Str label;
    const Condition *was, *now;
} Revised;

typedef VEC(Revised) RevisedVec;

/* Readings of one table are told apart as in "orders#2".id or "orders#2/1".id. */
static Str without_reading_numbers(Arena *out, Str text) {
    Buf plain = {out};
    for (size_t at = 0; at < text.len; at++) {
        size_t end = at + 1;
        while (text.ptr[at] == '#' && end < text.len &&
               (ascii_is_digit(text.ptr[end]) || text.ptr[end] == '/'))
            end++;
        if (end > at + 1 && end < text.len && text.ptr[end] == '"')
            at = end;
        buf_add_char(&plain, text.ptr[at]);
    }
    return buf_str(&plain);
}

/* A CTE's condition is there once for each time that the CTE is read. */
static ConditionVec without_repeats(Arena *out, const ConditionVec *conditions) {
    ConditionVec distinct = {0};
    Map seen = {0};
    for (size_t i = 0; i < conditions->len; i++) {
        Condition condition = conditions->items[i];
        Str key = str_concat(out, condition.label, without_reading_numbers(out, condition.text));
        if (map_add(out, &seen, key))
            vec_push(out, &distinct, condition);
    }
    return distinct;
}

/* A condition that is gone is paired with the next new one that has its label. */
static RevisedVec pair_up(Arena *out, const ConditionVec *removed, const ConditionVec *added) {
    RevisedVec pairs = {0};
    bool *is_paired = NEW_ARRAY(out, bool, added->len);
    for (size_t i = 0; i < removed->len && i < CONDITIONS_SHOWN; i++) {
        Revised pair = {removed->items[i].label, &removed->items[i]};
        for (size_t j = 0; j < added->len && !pair.now; j++) {
            if (!is_paired[j] && str_eq(added->items[j].label, pair.label)) {
                pair.now = &added->items[j];
                is_paired[j] = true;
            }
        }
        vec_push(out, &pairs, pair);
    }
    for (size_t j = 0; j < added->len && j < CONDITIONS_SHOWN; j++)
        if (!is_paired[j])
            vec_push(out, &pairs, (Revised){added->items[j].label, NULL, &added->items[j]});
    return pairs;
}

static Str text_of(Arena *out, const Condition *condition) {
    if (!condition)
        return (Str){0};
    return str_format(out, "%.*s%s%.*s", STR_ARG(condition->label), condition->text.len ? " " : "",
                      STR_ARG(condition->text));
}

static TextEdit edit_of(Arena *out, const Revised *pair) {
    return text_edit_find_labelled(out, text_of(out, pair->was), text_of(out, pair->now),
                                   pair->label.len + 1);
}

static void add_count(Document *document, size_t count, const char *noun, const char *after) {
    if (count == 0)
        return;
    Str counted = document_count(document->arena, count, noun);
    document_block(document, BLOCK_DETAIL);
    document_say(document, STYLE_FAINT, "and %.*s%s", STR_ARG(counted), after);
}

void conditions_add(Document *document, const RowsDiff *rows) {
    Arena *arena = document->arena;
    ConditionVec removed = without_repeats(arena, &rows->removed);
    ConditionVec added = without_repeats(arena, &rows->added);
    RevisedVec pairs = pair_up(arena, &removed, &added);
    size_t distinct = removed.len + added.len, shown = 0;
    for (size_t i = 0; i < pairs.len; i++) {
        TextEdit edit = edit_of(arena, &pairs.items[i]);
        text_edit_show(document, &edit, "-", "+");
        shown += (pairs.items[i].was != NULL) + (pairs.items[i].now != NULL);
    }
    add_count(document, distinct - shown, "more condition", "");
    add_count(document, rows->removed.len + rows->added.len - distinct, "repeat",
              ", where a table is read more than once");
}

static Hash hash_all(Hash hash, const ConditionVec *conditions) {
    for (size_t i = 0; i < conditions->len; i++)
        hash =
            hash_mix_str(hash_mix_str(hash, conditions->items[i].label), conditions->items[i].text);
    return hash_mix_int(hash, conditions->len);
}

Hash conditions_hash(const RowsDiff *rows) {
    return hash_all(hash_all((Hash){0}, &rows->added), &rows->removed);
}

Hash conditions_hash_edits(Arena *scratch, const RowsDiff *rows) {
    ConditionVec removed = without_repeats(scratch, &rows->removed);
    ConditionVec added = without_repeats(scratch, &rows->added);
    if (removed.len > CONDITIONS_SHOWN || added.len > CONDITIONS_SHOWN)
        return conditions_hash(rows);
    RevisedVec pairs = pair_up(scratch, &removed, &added);
    Hash hash = {0};
    for (size_t i = 0; i < pairs.len; i++)
        hash = hash_mix(hash_mix_str(hash, pairs.items[i].label),
                        edit_of(scratch, &pairs.items[i]).signature);
    return hash;
}
