/* refusals.c - the section "Not understood". */
#include "report/common.h"

enum { CAUSES_SHOWN = 40 };

typedef struct {
    const Diag *first;
    StrVec subjects;
    bool is_foremost;
    size_t order;
} Cause;

typedef VEC(Cause) CauseVec;

static int foremost_then_commonest(const void *a, const void *b) {
    const Cause *one = a;
    const Cause *other = b;
    if (one->is_foremost != other->is_foremost)
        return one->is_foremost ? -1 : 1;
    if (one->subjects.len != other->subjects.len)
        return one->subjects.len > other->subjects.len ? -1 : 1;
    return one->order < other->order ? -1 : 1;
}

static void add_cause(Document *document, const Cause *cause, Map *hints_given) {
    Arena *arena = document->arena;
    const Diag *why = cause->first;
    document_labelled(document, BLOCK_ITEM, STYLE_WARNING, "refused");
    document_names(document, &cause->subjects, REPORT_NAMES_SHOWN);
    document_say(document, STYLE_PLAIN, ": %.*s", STR_ARG(why->message));

    Str place = place_format(arena, why->place);
    if (place.len > 0 && !str_eq(place, cause->subjects.items[0])) {
        document_block(document, BLOCK_DETAIL);
        document_say(document, STYLE_FAINT, "%s %.*s", cause->subjects.len > 1 ? "first at" : "at",
                     STR_ARG(place));
    }
    if (why->hint.len > 0 && map_add(arena, hints_given, why->hint)) {
        document_block(document, BLOCK_DETAIL);
        document_add(document, STYLE_PLAIN, why->hint);
    }
}

static bool is_name_byte(Str text, size_t at) {
    return at < text.len &&
           (ascii_is_letter(text.ptr[at]) || ascii_is_digit(text.ptr[at]) || text.ptr[at] == '_');
}

/* The message without the node's own name, which an error raised by a macro often has. */
static Str cause_of(Arena *out, const Refusal *refusal) {
    Str message = refusal->why.message;
    Buf cause = {out};
    for (size_t start = 0, end; start < message.len; start = end) {
        for (end = start + 1; is_name_byte(message, start) && is_name_byte(message, end);)
            end++;
        Str word = str_slice(message, start, end);
        if (!str_eq(word, refusal->node))
            buf_add(&cause, word);
    }
    return buf_str(&cause);
}

/* Starts a cause where `messages` has none for the refusal. */
static Cause *find_cause(Arena *arena, CauseVec *causes, Map *messages, const Refusal *refusal) {
    const MapEntry *entry = map_entry(arena, messages, cause_of(arena, refusal));
    size_t order = (size_t)(entry - messages->entries.items);
    if (order >= causes->len)
        vec_push(arena, causes, (Cause){&refusal->why, .order = order});
    return &causes->items[order];
}

static CauseVec group_by_cause(Arena *arena, const RefusalVec *refusals, const Map *foremost) {
    Map messages = {0};
    CauseVec causes = {0};
    for (int pass = 0; pass < 2; pass++) {
        bool is_foremost = pass == 0;
        for (size_t i = 0; i < refusals->len; i++) {
            const Refusal *refusal = &refusals->items[i];
            if ((map_find(foremost, refusal->node) != NULL) != is_foremost)
                continue;
            Cause *cause = find_cause(arena, &causes, &messages, refusal);
            cause->is_foremost |= is_foremost;
            Str subject =
                refusal->node.len > 0 ? refusal->node : place_format(arena, refusal->why.place);
            if (cause->subjects.len == 0 || !str_eq(vec_last(&cause->subjects), subject))
                vec_push(arena, &cause->subjects, subject);
        }
    }
    vec_sort(&causes, foremost_then_commonest);
    return causes;
}

void report_add_refusals_led_by(Document *document, const RefusalVec *refusals,
                                const Map *foremost) {
    if (refusals->len == 0)
        return;
    CauseVec causes = group_by_cause(document->arena, refusals, foremost);
    document_section(document, false);
    document_say(document, STYLE_WARNING, "Not understood");
    Map hints_given = {0};
    for (size_t i = 0; i < causes.len && i < CAUSES_SHOWN; i++)
        add_cause(document, &causes.items[i], &hints_given);
    report_add_rest(document, causes.len, CAUSES_SHOWN);
}

void report_add_refusals(Document *document, const RefusalVec *refusals) {
    report_add_refusals_led_by(document, refusals, &(Map){0});
}
