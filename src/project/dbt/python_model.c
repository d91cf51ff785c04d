#include "project/dbt/python_model.h"

#include "base/yaml_scalar.h"
#include "python/syntax.h"

typedef struct {
    Arena *out;
    Str path;
    PythonModel model;
} Reader;

static const Data *read_literal(Arena *out, const PyNode *node);

static const Data *read_number(Arena *out, Str text) {
    Data *number = NEW(out, Data);
    number->text = str_copy(out, text);
    yaml_scalar_resolve(out, number);
    return number;
}

static const Data *read_container(Arena *out, const PyNode *node) {
    DataVec items = {0};
    DataMapBuilder map = {out};
    for (size_t i = 0; i < node->count; i++) {
        const PyNode *child = node->children[i];
        bool is_pair = child->kind == PY_PAIR;
        const Data *key = is_pair ? read_literal(out, child->children[0]) : NULL;
        const Data *value = read_literal(out, is_pair ? child->children[1] : child);
        if (!value || (is_pair && !data_is_scalar(key)))
            return NULL;
        if (is_pair)
            data_map_set_key(&map, key, value);
        else
            vec_push(out, &items, value);
    }
    return node->kind == PY_DICT ? data_map_finish(&map, node->line)
                                 : data_list(out, &items, node->line);
}

/* NULL if it is not a literal. */
static const Data *read_literal(Arena *out, const PyNode *node) {
    if (!node || node->depth > PYTHON_DEPTH_LIMIT)
        return NULL;
    if (node->kind == PY_STRING)
        return data_string(out, str_copy(out, node->text));
    if (node->kind == PY_NUMBER)
        return read_number(out, node->text);
    if (node->kind == PY_UNARY && str_is(node->text, "-") && node->children[0]->kind == PY_NUMBER)
        return read_number(out, str_concat(out, node->text, node->children[0]->text));
    if (node->kind == PY_CONSTANT && !str_is(node->text, "..."))
        return str_is(node->text, "None") ? data_null() : data_bool(str_is(node->text, "True"));
    bool is_container = node->kind == PY_LIST || node->kind == PY_TUPLE || node->kind == PY_DICT;
    return is_container ? read_container(out, node) : NULL;
}

static bool read_arguments(Arena *out, const PyNode *call, DataVec *positional,
                           DataMapBuilder *named) {
    for (size_t i = 1; i < call->count; i++) {
        const PyNode *argument = call->children[i];
        bool is_named = argument->kind == PY_KEYWORD && argument->text.len > 0;
        const Data *value = read_literal(out, is_named ? argument->children[0] : argument);
        if (!value)
            return false;
        if (is_named)
            data_map_set(named, str_copy(out, argument->text), value);
        else
            vec_push(out, positional, value);
    }
    return true;
}

static void read_call(Reader *reader, const PyNode *call, Str function) {
    bool is_config = str_is(function, "config");
    EngineRef ref = {.is_source = str_is(function, "source"), .line = call->line};
    if (!is_config && !ref.is_source && !str_is(function, "ref"))
        return;

    PythonModel *model = &reader->model;
    DataVec positional = {0};
    DataMapBuilder builder = {reader->out};
    bool is_literal = read_arguments(reader->out, call, &positional, &builder);
    const Data *named = data_map_finish(&builder, ref.line);
    if (!is_literal || (!is_config && !positional.len)) {
        if (!diag_failed(&model->error))
            diag_set(reader->out, &model->error, (Place){reader->path, ref.line},
                     "the arguments of dbt.%.*s() must be literals", STR_ARG(function));
    } else if (is_config) {
        vec_push(reader->out, &model->configs, positional.len ? positional.items[0] : named);
    } else {
        ref.name = data_text(vec_last(&positional));
        ref.package = positional.len > 1 ? data_text(positional.items[0]) : (Str){0};
        ref.version = data_text(data_get(named, data_get(named, "v") ? "v" : "version"));
        vec_push(reader->out, &model->refs, ref);
    }
}

static void find_calls(Reader *reader, const PyNode *node) {
    const PyNode *callee = node->kind == PY_CALL ? node->children[0] : NULL;
    if (callee && callee->kind == PY_ATTRIBUTE && callee->children[0]->kind == PY_NAME &&
        str_is(callee->children[0]->text, "dbt"))
        read_call(reader, node, callee->text);
    for (size_t i = 0; i < node->count; i++)
        if (node->children[i])
            find_calls(reader, node->children[i]);
}

static Hash hash_tree(const PyNode *node) {
    Hash hash = node ? hash_mix_int(hash_str(node->text), node->kind) : (Hash){0};
    for (size_t i = 0; node && i < node->count; i++)
        hash = hash_mix(hash, hash_tree(node->children[i]));
    return hash;
}

PythonModel python_read_model(Arena *out, Str path, Str code) {
    Reader reader = {out, path};
    Arena *scratch = arena_new();
    Diag error = {0};
    const PyNode *tree = py_parse(scratch, scratch, code, &error);
    if (tree)
        find_calls(&reader, tree);
    else
        diag_set(out, &reader.model.error, (Place){path, error.place.line, error.place.column},
                 "%.*s", STR_ARG(error.message));
    reader.model.content = tree ? hash_tree(tree) : hash_str(code);
    arena_free(scratch);
    return reader.model;
}
