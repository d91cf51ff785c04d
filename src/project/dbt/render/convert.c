/* convert.c - between Jinja's values and Data, JSON and YAML. */
#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"
#include "jinja/modules/modules.h"
#include "project/dbt/render/run.h"

/* Values may share parts or hold themselves, so their size as a tree has to be limited. */
enum { DEPTH_LIMIT = 100, NODE_LIMIT = 1000000 };

static JinjaValue dict_from_data(Jinja *jinja, const Data *map) {
    JinjaValue dict = jinja_dict(jinja);
    vec_reserve(jinja_arena(jinja), dict.dict, map->len);
    for (size_t i = 0; i < map->len; i++) {
        JinjaValue key = convert_from_data(jinja, map->keys[i]);
        JinjaValue value = convert_from_data(jinja, map->items[i]);
        /* The keys differ as texts, but 1 and 0x1 are the same number. */
        if (key.kind == JINJA_STRING)
            jinja_dict_add(jinja, dict.dict, key, value);
        else
            jinja_dict_put(jinja, dict.dict, key, value);
    }
    return dict;
}

JinjaValue convert_from_data(Jinja *jinja, const Data *data) {
    JinjaValue value = jinja_none();
    switch (data ? data->kind : DATA_NULL) {
    case DATA_NULL:
        break;
    case DATA_BOOL:
        return jinja_bool(data->boolean);
    case DATA_INT:
        return jinja_int(data->integer);
    case DATA_FLOAT:
        return jinja_float(data->real);
    case DATA_STRING:
        if (!data->is_timestamp)
            return jinja_string(data->text);
        value = jinja_date_from_iso(jinja, data->text);
        /* YAML allows more forms than ISO 8601 does. */
        return jinja_take_error(jinja, &(Diag){0}) ? jinja_string(data->text) : value;
    case DATA_LIST:
        value = jinja_list(jinja);
        for (size_t i = 0; i < data->len; i++)
            jinja_append(jinja, value.list, convert_from_data(jinja, data->items[i]));
        break;
    case DATA_MAP:
        return dict_from_data(jinja, data);
    }
    return value;
}

typedef struct {
    Jinja *jinja;
    Arena *out;
    size_t nodes;
} Converter;

static const Data *to_data(Converter *converter, JinjaValue value, size_t depth) {
    Jinja *jinja = converter->jinja;
    Arena *out = converter->out;
    if (depth > DEPTH_LIMIT || ++converter->nodes > NODE_LIMIT)
        jinja_fail(jinja, "a value has more than %d levels or %d parts", DEPTH_LIMIT, NODE_LIMIT);
    if (jinja_stopped(jinja))
        return data_null();
    DataVec items = {0};
    DataMapBuilder map = {out};
    switch (value.kind) {
    case JINJA_UNDEFINED:
    case JINJA_NONE:
        return data_null();
    case JINJA_BOOL:
        return data_bool(value.boolean);
    case JINJA_INT:
        return data_int(out, value.integer);
    case JINJA_FLOAT:
        return data_float(out, value.real);
    case JINJA_LIST:
    case JINJA_TUPLE:
    case JINJA_SET: {
        const JinjaList *list = jinja_items(jinja, value);
        for (size_t i = 0; i < list->len; i++)
            vec_push(out, &items, to_data(converter, list->items[i], depth + 1));
        return data_list(out, &items, 0);
    }
    case JINJA_DICT:
        for (size_t i = 0; i < value.dict->len; i++)
            data_map_set(&map, str_copy(out, jinja_str(jinja, value.dict->items[i].key)),
                         to_data(converter, value.dict->items[i].value, depth + 1));
        return data_map_finish(&map, 0);
    case JINJA_STRING:
    case JINJA_FUNCTION:
    case JINJA_MACRO:
    case JINJA_OBJECT:
    case JINJA_UNKNOWN:
        break;
    }
    return data_string(out, str_copy(out, jinja_str(jinja, value)));
}

const Data *convert_to_data(Jinja *jinja, Arena *out, JinjaValue value) {
    return to_data(&(Converter){jinja, out}, value, 0);
}

JinjaValue convert_optional_text(Str text) {
    return text.len > 0 ? jinja_string(text) : jinja_none();
}

JinjaValue convert_texts(Jinja *jinja, const StrVec *texts) {
    JinjaValue list = jinja_list(jinja);
    for (size_t i = 0; i < texts->len; i++)
        jinja_append(jinja, list.list, jinja_string(texts->items[i]));
    return list;
}

Str convert_argument(Jinja *jinja, JinjaValue value) {
    if (value.kind == JINJA_UNDEFINED || value.kind == JINJA_NONE)
        return (Str){0};
    return value.kind == JINJA_STRING ? value.string : jinja_str(jinja, value);
}

void convert_put(Jinja *jinja, JinjaValue dict, const char *key, JinjaValue value) {
    jinja_dict_put(jinja, dict.dict, jinja_string(str_from(key)), value);
}

/* ---- JSON and YAML ---- */

JinjaValue convert_tojson(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue bound[3];
    if (!jinja_bind(jinja, args, "tojson(value, default?, sort_keys?)", bound))
        return bound[0];
    return jinja_string(jinja_json(jinja, bound[0], jinja_truth(jinja, bound[2]), -1));
}

typedef const Data *Reader(Arena *out, Str path, Str text, Diag *error);

static const Data *read_once(const Run *run, Reader *read, Str text) {
    enum { SHORTEST_KEPT = 1024 };
    Hash hash = hash_mix_int(hash_str(text), read == json_read);
    Memo *documents = run->engine->documents;
    const Data *data = memo_get(documents, hash);
    if (data)
        return data;
    if (text.len < SHORTEST_KEPT || !memo_has_room(documents, hash))
        return read(run->arena, (Str){0}, text, &(Diag){0});
    Arena *keep = run->job->worker->keep;
    data = read(keep, (Str){0}, text, &(Diag){0});
    memo_put(keep, documents, hash, data);
    return data;
}

static JinjaValue read_with(Jinja *jinja, const JinjaArgs *args, const char *signature,
                            Reader *read) {
    JinjaValue bound[2];
    if (!jinja_bind(jinja, args, signature, bound))
        return bound[0];
    const Data *data = read_once(run_of(jinja), read, jinja_str(jinja, bound[0]));
    return !data && jinja_given(bound[1]) ? bound[1] : convert_from_data(jinja, data);
}

JinjaValue convert_fromjson(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    return read_with(jinja, args, "fromjson(string, default?)", json_read);
}

JinjaValue convert_fromyaml(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    return read_with(jinja, args, "fromyaml(value, default?)", yaml_read);
}

/* A string goes unquoted if it reads back as itself. */
static void write_yaml_scalar(Buf *out, const Data *data) {
    if (data->kind != DATA_STRING) {
        buf_add(out, data->kind == DATA_LIST   ? STR("[]")
                     : data->kind == DATA_MAP  ? STR("{}")
                     : data->kind == DATA_NULL ? STR("null")
                                               : data->text);
        return;
    }
    const Data *reread = yaml_read(out->arena, (Str){0}, data->text, &(Diag){0});
    if (data_is(reread, DATA_STRING) && !reread->is_timestamp && str_eq(reread->text, data->text)) {
        buf_add(out, data->text);
    } else if (str_find_char(data->text, '\n') != STR_NOT_FOUND) {
        json_string(&(JsonWriter){out, .compact = true}, NULL, data->text);
    } else {
        buf_add_char(out, '\'');
        for (size_t i = 0; i < data->text.len; i++)
            buf_repeat(out, data->text.ptr[i], data->text.ptr[i] == '\'' ? 2 : 1);
        buf_add_char(out, '\'');
    }
}

/* In PyYAML's block style. The first line is already indented. */
static void write_yaml(Buf *out, const Data *data, size_t indent) {
    if (data->len == 0) {
        write_yaml_scalar(out, data);
        buf_add_char(out, '\n');
    }
    for (size_t i = 0; i < data->len; i++) {
        const Data *item = data->items[i];
        buf_repeat(out, ' ', i > 0 ? indent : 0);
        size_t inner = data->kind == DATA_MAP && item->kind == DATA_LIST ? indent : indent + 2;
        if (data->kind == DATA_LIST) {
            buf_add_c(out, "- ");
        } else {
            write_yaml_scalar(out, data->keys[i]);
            buf_add_c(out, item->len > 0 ? ":\n" : ": ");
            buf_repeat(out, ' ', item->len > 0 ? inner : 0);
        }
        write_yaml(out, item, inner);
    }
}

JinjaValue convert_toyaml(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue bound[3];
    if (!jinja_bind(jinja, args, "toyaml(value, default?, sort_keys?)", bound))
        return bound[0];
    Buf out = {jinja_arena(jinja)};
    const Data *data = convert_to_data(jinja, out.arena, bound[0]);
    if (jinja_truth(jinja, bound[2]))
        data = json_read(out.arena, (Str){0}, jinja_json(jinja, bound[0], true, -1), &(Diag){0});
    write_yaml(&out, data ? data : data_null(), 0);
    if (data_is_nothing(data) || data_is_scalar(data))
        buf_add_c(&out, "...\n");
    return jinja_string(buf_str(&out));
}

/* ---- Filters ---- */

/* What Python's literal_eval gives for a string, or else the value. */
static JinjaValue literal_value(Jinja *jinja, JinjaValue value) {
    if (value.kind != JINJA_STRING)
        return value;
    Str text = str_trim(value.string);
    int64_t integer;
    double real;
    if (text_is_choice("true|false", text))
        return jinja_bool(str_eq_nocase(text, STR("true")));
    if (str_is(text, "None"))
        return jinja_none();
    if (jinja_parse_int(text, 10, &integer))
        return jinja_int(integer);
    if (text.len > 0 && !ascii_is_letter(text.ptr[0]) && jinja_parse_float(text, &real))
        return jinja_float(real);
    const Data *data = NULL;
    if (text.len > 0 && strchr("[{'\"", text.ptr[0]))
        data = yaml_read(jinja_arena(jinja), (Str){0}, text, &(Diag){0});
    return data ? convert_from_data(jinja, data) : value;
}

/* These see doubt, so that outside YAML a value passes through untouched. */
static JinjaValue filter_as(Jinja *jinja, const JinjaArgs *args, bool is_text) {
    JinjaValue value = args->len > 0 ? args->items[0] : jinja_none();
    if (run_of(jinja)->job->kind != JOB_YAML || value.kind == JINJA_UNKNOWN)
        return value;
    const JinjaDoubt *doubt = jinja_doubt_in(jinja, value);
    value = is_text ? jinja_string(jinja_str(jinja, value)) : literal_value(jinja, value);
    return jinja_guess(value, doubt);
}

static JinjaValue filter_as_text(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    return filter_as(jinja, args, true);
}

static JinjaValue filter_as_native(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    return filter_as(jinja, args, false);
}

static JinjaValue filter_is_list(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)jinja, (void)self;
    return jinja_bool(args->len > 0 && args->items[0].kind == JINJA_LIST);
}

const JinjaNative convert_filters[] = {
    {"as_bool", filter_as_native, JINJA_SEES_DOUBT},
    {"as_native", filter_as_native, JINJA_SEES_DOUBT},
    {"as_number", filter_as_native, JINJA_SEES_DOUBT},
    {"as_text", filter_as_text, JINJA_SEES_DOUBT},
    {"is_list", filter_is_list},
    {0},
};
