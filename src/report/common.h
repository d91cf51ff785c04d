/* common.h - the parts that several reports have: words, refusals, warnings and projects. */
#pragma once

#include "base/json.h"
#include "project/project.h"
#include "report/document.h"

/* Of every JSON document. It changes only if a field is dropped or changes its meaning. */
enum { REPORT_FORMAT_VERSION = 1 };

/* Names that a line of a report lists before it counts the rest. */
enum { REPORT_NAMES_SHOWN = 8 };

/* Characters that a report shows of a commit's id. */
enum { REPORT_SHORT_ID = 8 };

/* As JSON has it: "model", "data_test". */
const char *report_kind_id(ResourceKind kind);
/* For people: "model", "data test". */
const char *report_kind_noun(ResourceKind kind);
/* The same, but "task query" for a bare query that a task runs. */
const char *report_resource_noun(const Resource *resource);
/* Whether it is a model, a seed or a snapshot. */
bool report_is_built(const Resource *resource);
StrVec report_names(Arena *out, const ResourceVec *resources);
/* Adds `name` to the StrVec that `lists` has under `key`. */
void report_file_under(Arena *arena, Map *lists, Str key, Str name);
/* "a, b and c". */
Str report_sentence(Arena *out, const StrVec *parts);
/* Adds a phrase such as "2 columns removed", unless `count` is 0. `noun` may be empty. */
void report_push_count(Arena *arena, StrVec *phrases, size_t count, const char *noun,
                       const char *after);
/* What was worded for one subject, such as "reads orders", for several. */
Str report_in_plural(Arena *out, Str predicate);

/* Adds a section, unless there are none, that gives each cause once with all that it concerns. */
void report_add_refusals(Document *document, const RefusalVec *refusals);
/* The same, but the nodes whose names are keys of `foremost` come first. */
void report_add_refusals_led_by(Document *document, const RefusalVec *refusals,
                                const Map *foremost);
/* Adds items. Of warnings with the same remedy, `most` are shown and the rest counted. */
void report_add_warnings(Document *document, const DiagVec *warnings, size_t most);
/* Adds an item that counts what a list left out, if it left out any. */
void report_add_rest(Document *document, size_t total, size_t shown);
/* Adds an item for each list of names in `lists`, followed by its key. Lists past `most` are only
 * counted. */
void report_add_filed(Document *document, const char *label, const Map *lists, size_t most);
/* Adds the dialect and where it came from to the latest block. */
void report_add_dialect(Document *document, const Project *project);

/* Opens a document's object, with its format version. */
void report_json_begin(JsonWriter *json);
/* These write members of the open object. */
void report_json_place(JsonWriter *json, Place place);
void report_json_resource(JsonWriter *json, const Resource *resource);
void report_json_project(JsonWriter *json, const Project *project);
void report_json_refusals(JsonWriter *json, const RefusalVec *refusals);
void report_json_diags(JsonWriter *json, const char *key, const DiagVec *warnings);
void report_json_warnings(JsonWriter *json, const DiagVec *warnings);
