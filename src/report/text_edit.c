#include "report/text_edit.h"

#include "base/text.h"

/* Sizes in bytes. */
enum {
    READ_AT_A_GLANCE = 60, /* shorter texts need no marks */
    SHOWN_WHOLE = 240,     /* longer ones have their equal stretches shortened */
    CONTEXT = 50,          /* kept on each side of a difference */
    LONGEST_EDIT = 400,
    LONGEST_SHOWN = 1200,
    TRIVIAL_GAP = 4, /* two differences that are this close read better as one */
};

/* Aligning tokens takes a cell for each pair. With more, all that is between the first and the last
 * difference counts as one. */
enum { MOST_CELLS = 1 << 18 };

typedef struct {
    Str text;
    bool kept; /* the other side has it too */
} Word;

typedef VEC(Word) WordVec;

static bool is_word_byte(char c) {
    return ascii_is_letter(c) || ascii_is_digit(c) || c == '_' || c == '.' || (c & 0x80);
}

static bool is_operator_byte(char c) {
    return c == '<' || c == '>' || c == '=' || c == '!' || c == '|' || c == ':';
}

static WordVec split_words(Arena *out, Str text) {
    WordVec words = {0};
    for (size_t start = 0, end; start < text.len; start = end) {
        char first = text.ptr[start];
        for (end = start + 1; end < text.len; end++) {
            char c = text.ptr[end];
            if (!(is_word_byte(first) && is_word_byte(c)) &&
                !(is_operator_byte(first) && is_operator_byte(c)))
                break;
        }
        vec_push(out, &words, (Word){str_slice(text, start, end)});
    }
    return words;
}

/* Keeps a longest common subsequence. */
static void align(Arena *scratch, Word *a, size_t a_count, Word *b, size_t b_count) {
    size_t stride = b_count + 1;
    uint16_t *common = NEW_ARRAY(scratch, uint16_t, (a_count + 1) * stride);
    for (size_t i = a_count; i-- > 0;) {
        for (size_t j = b_count; j-- > 0;) {
            uint16_t *cell = &common[i * stride + j];
            if (str_eq(a[i].text, b[j].text))
                *cell = cell[stride + 1] + 1;
            else
                *cell = cell[stride] > cell[1] ? cell[stride] : cell[1];
        }
    }
    for (size_t i = 0, j = 0; i < a_count && j < b_count;) {
        if (str_eq(a[i].text, b[j].text))
            a[i++].kept = b[j++].kept = true;
        else if (common[(i + 1) * stride + j] >= common[i * stride + j + 1])
            i++;
        else
            j++;
    }
}

static void mark_kept(Arena *scratch, WordVec *was, WordVec *now) {
    Word *a = was->items;
    Word *b = now->items;
    size_t a_count = was->len;
    size_t b_count = now->len;
    for (; a_count > 0 && b_count > 0 && str_eq(a->text, b->text); a_count--, b_count--)
        (a++)->kept = (b++)->kept = true;
    while (a_count > 0 && b_count > 0 && str_eq(a[a_count - 1].text, b[b_count - 1].text))
        a[--a_count].kept = b[--b_count].kept = true;
    if (a_count > 0 && b_count > 0 && a_count * b_count <= MOST_CELLS)
        align(scratch, a, a_count, b, b_count);
}

static Hash hash_differences(Hash hash, const WordVec *words) {
    for (size_t i = 0; i < words->len; i++)
        if (!words->items[i].kept)
            hash = hash_mix_str(hash, words->items[i].text);
    return hash_mix_int(hash, 0);
}

/* Runs that take turns at being plain and edited. */
static RunVec join_words(Arena *out, const WordVec *words) {
    RunVec runs = {0};
    for (size_t i = 0; i < words->len; i++) {
        const Word *word = &words->items[i];
        Style style = word->kept ? STYLE_PLAIN : STYLE_EDIT;
        if (!word->kept && runs.len >= 2 && vec_last(&runs).style == STYLE_PLAIN &&
            vec_last(&runs).text.len <= TRIVIAL_GAP) {
            runs.len--;
            vec_last(&runs).text.len += runs.items[runs.len].text.len;
        }
        if (runs.len > 0 && vec_last(&runs).style == style)
            vec_last(&runs).text.len += word->text.len;
        else
            vec_push(out, &runs, (Run){style, word->text});
    }
    return runs;
}

/* Keeps about `start` bytes of the start and `end` of the end, cut between words if it can be. */
static Str abridge(Arena *out, Str text, size_t start, size_t end) {
    if (text.len <= start + end + CONTEXT / 2)
        return text;
    Str head = text_prefix(text, start);
    Str tail = text_suffix(text, end);
    size_t last_space = str_rfind_char(head, ' ');
    size_t first_space = str_find_char(tail, ' ');
    if (last_space != STR_NOT_FOUND)
        head = str_slice(head, 0, last_space + 1);
    if (first_space != STR_NOT_FOUND)
        tail = str_slice(tail, first_space, tail.len);
    return str_format(out, "%.*s…%.*s", STR_ARG(head), STR_ARG(tail));
}

static void shorten(Arena *out, RunVec *runs) {
    size_t shown = 0;
    for (size_t i = 0; i < runs->len; i++) {
        Run *run = &runs->items[i];
        if (shown > LONGEST_SHOWN) {
            *run = (Run){STYLE_PLAIN, STR(" …")};
            runs->len = i + 1;
        } else if (run->style == STYLE_EDIT || runs->len == 1) {
            run->text = abridge(out, run->text, LONGEST_EDIT - CONTEXT, CONTEXT);
        } else {
            run->text =
                abridge(out, run->text, i > 0 ? CONTEXT : 0, i + 1 < runs->len ? CONTEXT : 0);
        }
        shown += run->text.len;
    }
}

static size_t kept_bytes(const RunVec *runs) {
    size_t total = 0;
    for (size_t i = 0; i < runs->len; i++)
        total += runs->items[i].style == STYLE_PLAIN ? runs->items[i].text.len : 0;
    return total;
}

static RunVec unmarked(Arena *out, Str text) {
    RunVec runs = {0};
    if (text.len > 0)
        vec_push(out, &runs, (Run){STYLE_PLAIN, text});
    return runs;
}

TextEdit text_edit_find(Arena *out, Str was, Str now) {
    Arena *scratch = arena_new();
    WordVec old_words = split_words(scratch, was);
    WordVec new_words = split_words(scratch, now);
    mark_kept(scratch, &old_words, &new_words);
    TextEdit edit = {join_words(out, &old_words), join_words(out, &new_words),
                     hash_differences(hash_differences((Hash){0}, &old_words), &new_words)};
    arena_free(scratch);

    size_t longer = was.len > now.len ? was.len : now.len;
    size_t shorter = was.len + now.len - longer;
    bool is_rewritten = kept_bytes(&edit.now) * 3 <= shorter;
    if (longer <= READ_AT_A_GLANCE || is_rewritten) {
        edit.was = unmarked(out, was);
        edit.now = unmarked(out, now);
    }
    if (longer > SHOWN_WHOLE) {
        shorten(out, &edit.was);
        shorten(out, &edit.now);
    }
    return edit;
}

static void show_side(Document *document, BlockKind kind, const char *label, const RunVec *runs) {
    if (runs->len == 0)
        return;
    document_labelled(document, kind, kind == BLOCK_OLD_SQL ? STYLE_BAD : STYLE_GOOD, label);
    for (size_t i = 0; i < runs->len; i++)
        document_add(document, runs->items[i].style, runs->items[i].text);
}

void text_edit_show(Document *document, const TextEdit *edit, const char *was, const char *now) {
    show_side(document, BLOCK_OLD_SQL, was, &edit->was);
    show_side(document, BLOCK_NEW_SQL, now, &edit->now);
}
