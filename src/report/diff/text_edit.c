#include "report/diff/text_edit.h"

#include "base/text.h"

/* Sizes in bytes. */
enum {
    READ_AT_A_GLANCE = 60, /* shorter texts need no marks */
    SHOWN_WHOLE = 240,     /* longer ones have their equal stretches shortened */
    CONTEXT = 80,          /* kept on each side of a difference */
    LONGEST_EDIT = 400,
    LONGEST_SHOWN = 1200,
    TRIVIAL_GAP = 4, /* two differences that are this close read better as one */
    CHANCE_GAP = 24,
};

/* Aligning tokens takes a cell for each pair. With more, all that is between the first and the last
 * difference counts as one. */
enum { MOST_CELLS = 1 << 18 };

typedef struct {
    Str text;
    bool kept; /* the other side has it too */
} Word;

typedef VEC(Word) WordVec;

/* A part of both formulas. Parts that differ and parts that do not take turns. */
typedef struct {
    Str was, now;
    bool differs;
} Stretch;

typedef VEC(Stretch) StretchVec;

/* A qualified name is one word, also if it is quoted, as in "orders#2".id. */
static bool is_word_byte(char c) {
    return ascii_is_word(c) || c == '.' || c == '"' || c == '#' || (c & 0x80);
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

/* Wrapping a formula in another is the commonest edit, and aligning words can scatter it. */
static bool keep_if_wrapped(WordVec *inner, WordVec *outer) {
    if (inner->len == 0 || inner->len * outer->len > MOST_CELLS)
        return false;
    for (size_t start = 0; start + inner->len <= outer->len; start++) {
        size_t same = 0;
        while (same < inner->len &&
               str_eq(inner->items[same].text, outer->items[start + same].text))
            same++;
        if (same < inner->len)
            continue;
        for (size_t i = 0; i < inner->len; i++)
            inner->items[i].kept = outer->items[start + i].kept = true;
        return true;
    }
    return false;
}

static void mark_kept(Arena *scratch, WordVec *was, WordVec *now) {
    if (keep_if_wrapped(was, now) || keep_if_wrapped(now, was))
        return;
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

/* `more` follows `text` in the same formula. */
static Str extend(Str text, Str more) {
    return text.len > 0 ? (Str){text.ptr, text.len + more.len} : more;
}

static void add_stretch(Arena *out, StretchVec *stretches, Stretch stretch) {
    Stretch *last = stretches->len > 0 ? &vec_last(stretches) : NULL;
    if (last && last->differs == stretch.differs)
        *last = (Stretch){extend(last->was, stretch.was), extend(last->now, stretch.now),
                          stretch.differs};
    else if (stretch.was.len + stretch.now.len > 0)
        vec_push(out, stretches, stretch);
}

static size_t size_of(const Stretch *stretch) {
    return stretch->was.len > stretch->now.len ? stretch->was.len : stretch->now.len;
}

/* What two differences have between them is likely a chance match if it is short, and smaller
 * than both. */
static void absorb_gaps(Arena *out, StretchVec *stretches) {
    while (stretches->len >= 3 && vec_last(stretches).differs) {
        Stretch after = vec_last(stretches);
        Stretch gap = stretches->items[stretches->len - 2];
        size_t before = size_of(&stretches->items[stretches->len - 3]);
        size_t size = size_of(&gap);
        if (size > TRIVIAL_GAP && (size > CHANCE_GAP || size > before || size > size_of(&after)))
            return;
        stretches->len -= 2;
        gap.differs = true;
        add_stretch(out, stretches, gap);
        add_stretch(out, stretches, after);
    }
}

/* Takes the next words that the other side lacks. */
static Str take_edited(const WordVec *words, size_t *next) {
    Str taken = {0};
    for (; *next < words->len && !words->items[*next].kept; ++*next)
        taken = extend(taken, words->items[*next].text);
    return taken;
}

static StretchVec find_stretches(Arena *out, const WordVec *was, const WordVec *now) {
    StretchVec stretches = {0};
    for (size_t i = 0, j = 0; i < was->len || j < now->len;) {
        Stretch edit = {take_edited(was, &i), take_edited(now, &j), true};
        Stretch same = {0};
        while (i < was->len && j < now->len && was->items[i].kept && now->items[j].kept) {
            same.was = extend(same.was, was->items[i++].text);
            same.now = extend(same.now, now->items[j++].text);
        }
        add_stretch(out, &stretches, edit);
        absorb_gaps(out, &stretches);
        add_stretch(out, &stretches, same);
    }
    return stretches;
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

static Str shorten(Arena *out, const StretchVec *stretches, size_t index, size_t label, Str text) {
    if (stretches->items[index].differs || stretches->len == 1)
        return abridge(out, text, LONGEST_EDIT - CONTEXT, CONTEXT);
    return abridge(out, text, index > 0 ? CONTEXT : label,
                   index + 1 < stretches->len ? CONTEXT : 0);
}

/* Spaces at the ends of an edit stay outside its marks. */
static void add_run(Arena *out, RunVec *runs, Style style, Str text) {
    Str core = str_trim(text);
    size_t start = core.len > 0 ? (size_t)(core.ptr - text.ptr) : 0;
    const Run parts[] = {
        {STYLE_PLAIN, str_slice(text, 0, start)},
        {style, core},
        {STYLE_PLAIN, str_slice(text, start + core.len, text.len)},
    };
    for (size_t i = 0; i < COUNTOF(parts); i++)
        if (parts[i].text.len > 0)
            vec_push(out, runs, parts[i]);
}

static void lay_out(Arena *out, const StretchVec *stretches, size_t longer, size_t label,
                    TextEdit *edit) {
    bool is_marked = longer > READ_AT_A_GLANCE && stretches->len > 1;
    size_t shown = 0;
    for (size_t i = 0; i < stretches->len; i++) {
        Stretch stretch = stretches->items[i];
        if (shown > LONGEST_SHOWN) {
            add_run(out, &edit->was, STYLE_PLAIN, STR(" …"));
            add_run(out, &edit->now, STYLE_PLAIN, STR(" …"));
            return;
        }
        if (longer > SHOWN_WHOLE) {
            stretch.was = shorten(out, stretches, i, label, stretch.was);
            stretch.now = shorten(out, stretches, i, label, stretch.now);
        }
        Style style = stretch.differs && is_marked ? STYLE_EDIT : STYLE_PLAIN;
        add_run(out, &edit->was, style, stretch.was);
        add_run(out, &edit->now, style, stretch.now);
        shown += size_of(&stretch);
    }
}

/* Marking nearly everything would only add noise. */
static bool is_rewritten(const StretchVec *stretches, size_t shorter) {
    size_t same = 0;
    for (size_t i = 0; i < stretches->len; i++)
        same += stretches->items[i].differs ? 0 : stretches->items[i].was.len;
    return same * 3 <= shorter;
}

TextEdit text_edit_find_labelled(Arena *out, Str was, Str now, size_t label) {
    Arena *scratch = arena_new();
    WordVec old_words = split_words(scratch, was);
    WordVec new_words = split_words(scratch, now);
    mark_kept(scratch, &old_words, &new_words);

    size_t longer = was.len > now.len ? was.len : now.len;
    StretchVec stretches = find_stretches(scratch, &old_words, &new_words);
    if (is_rewritten(&stretches, was.len + now.len - longer)) {
        stretches.len = 0;
        add_stretch(scratch, &stretches, (Stretch){was, now, true});
    }
    TextEdit edit = {.signature =
                         hash_differences(hash_differences((Hash){0}, &old_words), &new_words)};
    lay_out(out, &stretches, longer, label, &edit);
    arena_free(scratch);
    return edit;
}

TextEdit text_edit_find(Arena *out, Str was, Str now) {
    return text_edit_find_labelled(out, was, now, 0);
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
