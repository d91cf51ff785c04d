#include "sql/type.h"

#include <assert.h>
#include <limits.h>

#include "base/buf.h"
#include "base/map.h"
#include "base/pool.h"
#include "sql/type_names.h"

/* A type that nests deeper is known only by its spelling. */
enum { MOST_NESTING = 64 };
enum { NONE = -1, SINGLE_PRECISION_BITS = 24 };
enum { ANGLE_BRACKETS = IN_BIGQUERY | IN_DATABRICKS };

/* ---- Plain types ---- */

/* Casts are common enough for printf to show in a profile. */
static void add_size(Buf *name, char before, int size) {
    if (size >= 10)
        add_size(name, before, size / 10);
    else
        buf_add_char(name, before);
    buf_add_char(name, (char)('0' + size % 10));
}

static Type *plain_type(Arena *out, const TypeName *row, int precision, int scale) {
    Type *type = NEW(out, Type);
    *type = (Type){row->family, str_from(row->name), precision, scale};
    bool sized = row->takes == TYPE_TAKES_SIZE || row->takes == TYPE_TAKES_DIGITS;
    if (!sized || precision == NONE)
        return type;

    /* The size follows the first word, as in `timestamp(3) with time zone`. */
    Str rest = type->name;
    Buf name = {out};
    buf_add(&name, str_take_until(&rest, ' '));
    add_size(&name, '(', precision);
    if (scale != NONE)
        add_size(&name, ',', scale);
    buf_add_char(&name, ')');
    if (rest.len > 0)
        buf_printf(&name, " %.*s", STR_ARG(rest));
    type->name = buf_str(&name);
    return type;
}

typedef struct {
    const TypeName *row;
    const Type *type; /* without arguments */
} Spelling;

/* One dialect's spellings. Built on first use, then constant until the process ends. */
typedef struct {
    Once built;
    Arena *arena;
    Map spellings;
} Index;

static void add_spellings(Index *index, const TypeName *row) {
    int precision = row->precision > 0 ? row->precision : NONE;
    int scale = row->takes == TYPE_TAKES_DIGITS && precision != NONE ? row->scale : NONE;
    Spelling *spelling = NEW(index->arena, Spelling);
    *spelling = (Spelling){row, plain_type(index->arena, row, precision, scale)};
    for (Str rest = str_from(row->spellings); rest.len > 0;) {
        Str words = str_trim(str_take_until(&rest, ','));
        MapEntry *entry = map_entry(index->arena, &index->spellings, words);
        assert(!entry->value);
        entry->value = spelling;
    }
}

static const Spelling *find_spelling(const Dialect *dialect, Str words) {
    static Index indexes[DIALECT_COUNT];
    Index *index = &indexes[dialect_position(dialect)];
    if (once_begin(&index->built)) {
        index->arena = arena_new();
        for (size_t i = 0; type_name_at(i); i++)
            if (dialect_in(dialect, type_name_at(i)->dialects))
                add_spellings(index, type_name_at(i));
        once_end(&index->built);
    }
    return map_get(&index->spellings, words);
}

/* NULL if the type does not take these arguments. */
static const Type *apply_arguments(Arena *out, const Dialect *dialect, const Spelling *spelling,
                                   int first, int second) {
    if (first == NONE)
        return spelling->type;
    if (second != NONE && spelling->row->takes != TYPE_TAKES_DIGITS)
        return NULL;
    switch (spelling->row->takes) {
    case TYPE_TAKES_NOTHING:
        return NULL;
    case TYPE_TAKES_SIZE:
        return plain_type(out, spelling->row, first, NONE);
    case TYPE_TAKES_DIGITS:
        return plain_type(out, spelling->row, first, second == NONE ? 0 : second);
    case TYPE_TAKES_UNUSED_SIZE:
        return spelling->type;
    case TYPE_TAKES_FLOAT_BITS:
        return find_spelling(dialect, first <= SINGLE_PRECISION_BITS ? STR("real") : STR("float8"))
            ->type;
    }
    return NULL;
}

/* ---- Reading a spelling. Each function returns NULL or false for what it does not know. ---- */

typedef struct {
    Arena *out;
    const Dialect *dialect;
    Str rest;
} Reader;

static Str take(Reader *reader, size_t count) {
    Str taken = str_slice(reader->rest, 0, count);
    reader->rest = str_trim(str_slice(reader->rest, count, reader->rest.len));
    return taken;
}

static bool accept(Reader *reader, char symbol) {
    if (reader->rest.len == 0 || reader->rest.ptr[0] != symbol)
        return false;
    take(reader, 1);
    return true;
}

static Str peek_word(const Reader *reader) {
    size_t len = 0;
    while (len < reader->rest.len && ascii_is_word(reader->rest.ptr[len]))
        len++;
    return str_slice(reader->rest, 0, len);
}

static bool read_size(Reader *reader, int *size) {
    int64_t value;
    Str word = peek_word(reader);
    if (!str_to_int(word, &value) || value > INT_MAX)
        return false;
    take(reader, word.len);
    *size = (int)value;
    return true;
}

/* Stops before the ARRAY of `integer array`. */
static void read_words(Reader *reader, Buf *words) {
    for (Str word; (word = peek_word(reader)).len > 0; take(reader, word.len)) {
        if (words->len > 0 && str_eq_nocase(word, STR("array")))
            return;
        if (words->len > 0)
            buf_add_char(words, ' ');
        for (size_t i = 0; i < word.len; i++)
            buf_add_char(words, ascii_lower(word.ptr[i]));
    }
}

/* plain = words ["(" size ["," size] ")" words] */
static const Type *read_plain(Reader *reader) {
    Buf words = {reader->out};
    int first = NONE, second = NONE;
    read_words(reader, &words);
    if (accept(reader, '(')) {
        if (!read_size(reader, &first) || (accept(reader, ',') && !read_size(reader, &second)) ||
            !accept(reader, ')'))
            return NULL;
        read_words(reader, &words);
    }
    const Spelling *spelling = find_spelling(reader->dialect, buf_str(&words));
    if (spelling)
        return apply_arguments(reader->out, reader->dialect, spelling, first, second);
    if (words.len == 0 || first != NONE || str_find_char(buf_str(&words), ' ') != STR_NOT_FOUND)
        return NULL;
    Type *named = NEW(reader->out, Type);
    *named = (Type){TYPE_OTHER, buf_str(&words), NONE, NONE};
    return named;
}

static const Type *read_type(Reader *reader, int depth);

/* A name keeps its case, which shows when a struct becomes JSON. `written` has its quotes. */
static bool read_field_name(Reader *reader, Str *name, Str *written) {
    *name = *written = peek_word(reader);
    if (name->len == 0 && reader->rest.len > 0 && strchr("\"`", reader->rest.ptr[0])) {
        size_t len = str_find_char(str_slice(reader->rest, 1, SIZE_MAX), reader->rest.ptr[0]);
        if (len == STR_NOT_FOUND)
            return false;
        *name = str_slice(reader->rest, 1, len + 1);
        *written = str_slice(reader->rest, 0, len + 2);
    }
    take(reader, written->len);
    accept(reader, ':');
    *name = str_copy(reader->out, *name);
    return name->len > 0;
}

/* nested = word ("<" | "(") [name] type {"," [name] type} (">" | ")") */
static const Type *read_nested(Reader *reader, TypeFamily family, Str word, int depth) {
    bool angled = accept(reader, '<');
    if (!angled && !accept(reader, '('))
        return NULL;
    const char *brackets = dialect_in(reader->dialect, ANGLE_BRACKETS) ? "<>" : "()";
    VEC(TypeField) fields = {0};
    Buf name = {reader->out};
    buf_add(&name, str_lower(reader->out, word));
    buf_add_char(&name, brackets[0]);
    do {
        TypeField field = {0};
        Str written = {0};
        if (family == TYPE_STRUCT && !read_field_name(reader, &field.name, &written))
            return NULL;
        field.type = read_type(reader, depth + 1);
        if (!field.type)
            return NULL;
        buf_printf(&name, "%s%.*s%s%.*s", fields.len > 0 ? ", " : "", STR_ARG(written),
                   written.len > 0 ? " " : "", STR_ARG(field.type->name));
        vec_push(reader->out, &fields, field);
    } while (accept(reader, ','));
    buf_add_char(&name, brackets[1]);

    size_t expected = family == TYPE_ARRAY ? 1 : family == TYPE_MAP ? 2 : fields.len;
    if (!accept(reader, angled ? '>' : ')') || fields.len != expected)
        return NULL;
    Type *type = NEW(reader->out, Type);
    *type = (Type){family, buf_str(&name), NONE, NONE, fields.items, fields.len};
    return type;
}

static const Type *read_base(Reader *reader, int depth) {
    static const struct {
        const char *word;
        TypeFamily family;
    } nested[] = {{"array", TYPE_ARRAY},
                  {"map", TYPE_MAP},
                  {"struct", TYPE_STRUCT},
                  {"row", TYPE_STRUCT},
                  {"object", TYPE_STRUCT}};

    Reader ahead = *reader;
    Str word = take(&ahead, peek_word(reader).len);
    bool opens = str_starts_with(ahead.rest, STR("<")) || str_starts_with(ahead.rest, STR("("));
    for (size_t i = 0; opens && i < COUNTOF(nested); i++) {
        if (str_eq_nocase(word, str_from(nested[i].word))) {
            *reader = ahead;
            return read_nested(reader, nested[i].family, word, depth);
        }
    }
    return read_plain(reader);
}

/* Postgres enforces neither the size of an array nor its number of dimensions. */
static const Type *array_of(const Reader *reader, const Type *element, int size) {
    bool any_shape = dialect_in(reader->dialect, IN_POSTGRES);
    if (any_shape && element->family == TYPE_ARRAY)
        return element;
    TypeField *field = NEW(reader->out, TypeField);
    field->type = element;
    Type *type = NEW(reader->out, Type);
    *type = (Type){TYPE_ARRAY, {0}, any_shape ? NONE : size, NONE, field, 1};
    type->name = type->precision == NONE
                     ? str_concat(reader->out, element->name, STR("[]"))
                     : str_format(reader->out, "%.*s[%d]", STR_ARG(element->name), size);
    return type;
}

/* type = (nested | plain) {ARRAY | [ARRAY] "[" [size] "]"} */
static const Type *read_type(Reader *reader, int depth) {
    const Type *type = depth < MOST_NESTING ? read_base(reader, depth) : NULL;
    for (; type && depth < MOST_NESTING; depth++) {
        bool said_array = str_eq_nocase(peek_word(reader), STR("array"));
        if (said_array)
            take(reader, strlen("array"));
        int size = NONE;
        if (accept(reader, '[')) {
            read_size(reader, &size);
            if (!accept(reader, ']'))
                return NULL;
        } else if (!said_array) {
            return type;
        }
        type = array_of(reader, type, size);
    }
    return NULL;
}

/* Evens out layout and case up to the first quote or comment, and keeps the rest as it is. Inside
 * brackets case is kept too, since a field's name may be there. */
static const Type *other_type(Arena *out, Str spelling) {
    Buf name = {out};
    bool bracketed = false;
    for (size_t i = 0; i < spelling.len; i++) {
        char c = spelling.ptr[i];
        if (strchr("'\"`$-/#", c)) {
            buf_add(&name, str_slice(spelling, i, spelling.len));
            break;
        }
        bracketed = bracketed || c == '(' || c == '<';
        if (!ascii_is_space(c))
            buf_add_char(&name, (char)(bracketed ? c : ascii_lower(c)));
        else if (!ascii_is_space(spelling.ptr[i + 1]))
            buf_add_char(&name, ' ');
    }
    Type *type = NEW(out, Type);
    *type = (Type){TYPE_OTHER, buf_str(&name), NONE, NONE};
    return type;
}

const Type *type_from_text(Arena *out, const Dialect *dialect, Str spelling) {
    spelling = str_trim(spelling);
    const Spelling *known = find_spelling(dialect, spelling);
    if (known)
        return known->type;
    Reader reader = {out, dialect, spelling};
    const Type *type = read_type(&reader, 0);
    return type && reader.rest.len == 0 ? type : other_type(out, spelling);
}

const Type *type_copy(Arena *out, const Type *type) {
    if (!type)
        return NULL;
    Type *copy = arena_copy(out, type, sizeof *type);
    copy->name = str_copy(out, type->name);
    if (type->field_count == 0)
        return copy;
    TypeField *fields = NEW_ARRAY(out, TypeField, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        fields[i] =
            (TypeField){str_copy(out, type->fields[i].name), type_copy(out, type->fields[i].type)};
    copy->fields = fields;
    return copy;
}

/* Whether a time carries its own offset, which comparisons ignore. */
static bool keeps_offset(const Dialect *dialect, Str name) {
    if (dialect_in(dialect, IN_SNOWFLAKE))
        return str_starts_with(name, STR("timestamp_tz")) ||
               str_starts_with(name, STR("timestamp("));
    return str_starts_with(name, STR("timetz")) || str_ends_with(name, STR("with time zone"));
}

bool type_equality_is_identity(const Dialect *dialect, const Type *type) {
    if (!type)
        return false;
    switch (type->family) {
    case TYPE_BOOLEAN:
    case TYPE_INTEGER:
    case TYPE_DATE:
        return true;
    case TYPE_BYTES:
        return !dialect_in(dialect, IN_REDSHIFT); /* which ignores trailing zero bytes */
    case TYPE_DECIMAL:
        return type->scale != NONE || dialect_in(dialect, IN_BIGQUERY);
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        return !keeps_offset(dialect, type->name);
    case TYPE_TEXT:
        /* Elsewhere a value may have a collation that its type does not show. */
        return dialect_in(dialect, IN_TRINO) && str_starts_with(type->name, STR("varchar"));
    case TYPE_OTHER:
    case TYPE_FLOAT:
    case TYPE_INTERVAL:
    case TYPE_DOCUMENT:
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        return false;
    }
    return false;
}
