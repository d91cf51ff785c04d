#include "project/plain/relations.h"

#include "base/buf.h"
#include "base/path.h"

typedef struct {
    Arena *out;
    const Project *project;
    Relations found;
    Map by_ending; /* of partial names; NULL where several relations end alike */
    Map clashes;   /* the keys that several files' queries would have */
} Gatherer;

static Str key_of(Gatherer *gatherer, Str schema, const StrVec *keys) {
    if (schema.len == 0)
        return project_table_key(gatherer->out, gatherer->project, keys->items, keys->len);
    const Str parts[] = {schema, keys->items[0]};
    return project_table_key(gatherer->out, gatherer->project, parts, COUNTOF(parts));
}

static Relation *relation_with_key(Gatherer *gatherer, Str key, Str identifier) {
    MapEntry *entry = map_entry(gatherer->out, &gatherer->found.by_key, key);
    if (!entry->value) {
        Relation *relation = NEW(gatherer->out, Relation);
        relation->resource = (Resource){.name = identifier,
                                        .identifier = identifier,
                                        .schema = gatherer->project->default_schema,
                                        .table_key = key};
        vec_push(gatherer->out, &gatherer->found.all, relation);
        entry->value = relation;
    }
    return entry->value;
}

/* ---- What a name refers to ---- */

/* A schema that no other file has, named so that it needs no quotes. */
static Str temporary_schema(Arena *out, const SqlFile *file) {
    Str path = file->task_label.len > 0 ? file->task_label : file->path;
    return str_format(out, "temp_%012llx", (unsigned long long)(hash_str(path).low >> 16));
}

/* `temporaries` maps the key of each that the file has made so far to its schema. */
static Link find_link(Gatherer *gatherer, const Map *temporaries, const Step *step,
                      const Mention *mention, bool creates) {
    const Map *relations = &gatherer->found.by_key;
    Link link = {0};
    if (mention->keys.len == 1) {
        const Str *temporary = map_get(temporaries, mention->keys.items[0]);
        const StrVec *path = &step->search_path;
        link.schema = temporary ? *temporary : path->len > 0 ? path->items[0] : (Str){0};
        for (size_t i = 0; !temporary && !creates && i < path->len; i++) {
            if (map_find(relations, key_of(gatherer, path->items[i], &mention->keys))) {
                link.schema = path->items[i];
                break;
            }
        }
    }
    link.relation = map_get(relations, key_of(gatherer, link.schema, &mention->keys));
    return link;
}

static Str without_first_part(Str key) {
    str_take_until(&key, '.');
    return key;
}

/* The session's database is not known, and in some dialects neither is its schema. So `a.b` is
 * taken to be the one `db.a.b` of the project, and `db.a.b` to be its `a.b`. */
static void assume_link(Gatherer *gatherer, const Event *event, const Mention *mention,
                        Link *link) {
    Str key = key_of(gatherer, link->schema, &mention->keys);
    Relation *relation = mention->keys.len == 3
                             ? map_get(&gatherer->found.by_key, without_first_part(key))
                             : map_get(&gatherer->by_ending, key);
    if (!relation || relation == event->relation)
        return;
    *link = (Link){relation, link->schema, true};
    map_put(gatherer->out, &gatherer->found.assumed, key, relation);
}

static void index_endings(Gatherer *gatherer) {
    for (size_t i = 0; i < gatherer->found.all.len; i++) {
        Relation *relation = gatherer->found.all.items[i];
        Str ending = relation->temporary ? (Str){0} : relation->resource.table_key;
        while ((ending = without_first_part(ending)).len > 0) {
            bool is_first = map_add(gatherer->out, &gatherer->by_ending, ending);
            map_put(gatherer->out, &gatherer->by_ending, ending, is_first ? relation : NULL);
        }
    }
}

static Link *find_links(Gatherer *gatherer, const Map *temporaries, const Event *event,
                        const MentionVec *mentions) {
    Link *links = NEW_ARRAY(gatherer->out, Link, mentions->len);
    for (size_t i = 0; i < mentions->len; i++) {
        const Mention *mention = &mentions->items[i];
        links[i] = find_link(gatherer, temporaries, event->step, mention, false);
        if (!links[i].relation)
            links[i].relation =
                map_get(&gatherer->clashes, key_of(gatherer, links[i].schema, &mention->keys));
        if (!links[i].relation && !diag_failed(&event->step->error))
            assume_link(gatherer, event, mention, &links[i]);
    }
    return links;
}

/* ---- Passes over the events. Each needs the relations that those before it made. ---- */

typedef void Pass(Gatherer *gatherer, const Map *temporaries, Event *event);

static void run_pass(Gatherer *gatherer, Pass *pass) {
    Map temporaries = {0};
    for (size_t i = 0; i < gatherer->found.events.len; i++) {
        Event *event = &gatherer->found.events.items[i];
        if (i > 0 && event->file != event[-1].file)
            temporaries = (Map){0};
        pass(gatherer, &temporaries, event);
        const Step *step = event->step;
        if (step->temporary && step->target.keys.len == 1)
            map_put(gatherer->out, &temporaries, step->target.keys.items[0], &event->target.schema);
        else if (step->kind == STEP_DROP && step->target.keys.len == 1)
            map_put(gatherer->out, &temporaries, step->target.keys.items[0], NULL);
    }
}

static void claim_target(Gatherer *gatherer, Event *event) {
    const Mention *target = &event->step->target;
    Str key = key_of(gatherer, event->target.schema, &target->keys);
    event->relation = relation_with_key(gatherer, key, vec_last(&target->names));
    Resource *resource = &event->relation->resource;
    size_t count = target->names.len;
    if (count > 1 || event->target.schema.len > 0)
        resource->schema = count > 1 ? target->names.items[count - 2] : event->target.schema;
    if (count > 2)
        resource->database = target->names.items[count - 3];
}

static void find_created(Gatherer *gatherer, const Map *temporaries, Event *event) {
    (void)temporaries;
    const Step *step = event->step;
    if (step->kind != STEP_DEFINE && step->kind != STEP_DECLARE)
        return;
    event->target = find_link(gatherer, &(Map){0}, step, &step->target, true);
    bool temporary = step->temporary && step->target.keys.len == 1;
    if (temporary)
        event->target.schema = temporary_schema(gatherer->out, event->file);
    claim_target(gatherer, event);
    event->relation->temporary = temporary;
}

static void find_written(Gatherer *gatherer, const Map *temporaries, Event *event) {
    if (event->step->kind != STEP_WRITE)
        return;
    event->target = find_link(gatherer, temporaries, event->step, &event->step->target, false);
    claim_target(gatherer, event);
}

static void find_rest(Gatherer *gatherer, const Map *temporaries, Event *event) {
    const Step *step = event->step;
    if (step->kind == STEP_ALTER || step->kind == STEP_DROP)
        event->relation = find_link(gatherer, temporaries, step, &step->target, false).relation;
    event->reads = find_links(gatherer, temporaries, event, &step->reads);
    event->like = find_links(gatherer, temporaries, event, &step->like);
}

/* ---- Bare queries ---- */

static Str file_key(Gatherer *gatherer, Str name) {
    Str key = dialect_table_key(gatherer->out, gatherer->project->dialect, name, false);
    return project_table_key(gatherer->out, gatherer->project, &key, 1);
}

/* A reader of a name that several queries would have gets this stand-in, and with it a problem. */
static void note_clash(Gatherer *gatherer, Str key, const Event *one, const Event *other) {
    if (map_find(&gatherer->clashes, key))
        return;
    Relation *stand_in = NEW(gatherer->out, Relation);
    diag_set(gatherer->out, &stand_in->clash, (Place){0},
             "'%.*s' could be the query in %.*s:%u or the one in %.*s:%u",
             STR_ARG(path_stem(one->file->path)), STR_ARG(one->file->path), one->step->line,
             STR_ARG(other->file->path), other->step->line);
    diag_hint(gatherer->out, &stand_in->clash, "Give each query a file name of its own.");
    map_put(gatherer->out, &gatherer->clashes, key, stand_in);
}

static bool reads_key(Gatherer *gatherer, const Step *step, Str key) {
    for (size_t i = 0; i < step->reads.len; i++)
        if (str_eq(key_of(gatherer, (Str){0}, &step->reads.items[i].keys), key))
            return true;
    return false;
}

/* A query is named after its file, unless something else has that name: then after its path.
 * A task's is named after the task. */
static void name_queries(Gatherer *gatherer) {
    Arena *out = gatherer->out;
    Event *events = gatherer->found.events.items;
    Map claimed = {0}; /* by the first query that would have each key */
    for (size_t i = 0; i < gatherer->found.events.len; i++) {
        if (events[i].step->kind != STEP_QUERY || events[i].file->task_label.len > 0)
            continue;
        Str key = file_key(gatherer, path_stem(events[i].file->path));
        MapEntry *entry = map_entry(out, &claimed, key);
        if (entry->value)
            note_clash(gatherer, key, entry->value, &events[i]);
        else
            entry->value = &events[i];
    }

    size_t ordinal = 0;
    for (size_t i = 0; i < gatherer->found.events.len; i++) {
        if (i > 0 && events[i].file != events[i - 1].file)
            ordinal = 0;
        if (events[i].step->kind != STEP_QUERY)
            continue;
        ordinal++;
        Str label = events[i].file->task_label;
        Str path = label.len > 0 ? label : events[i].file->path;
        Str name = path_stem(path);
        Str key = file_key(gatherer, name);
        /* It may fill a table of that name, but not if it only looks at that table. */
        if (label.len > 0 || map_find(&gatherer->clashes, key) ||
            (map_find(&gatherer->found.by_key, key) && reads_key(gatherer, events[i].step, key))) {
            name = ordinal > 1 ? str_format(out, "%.*s#%zu", STR_ARG(path), ordinal) : path;
            key = str_concat(out, STR("query "), name);
        }
        events[i].relation = relation_with_key(gatherer, key, name);
    }
}

/* ---- The result ---- */

typedef enum { TO_CREATED, TO_OTHERS } Listing;

/* Adds one file's events to the relations that it creates, or else to the others. */
static void list_events(Arena *out, const Event *events, size_t count, Listing listing) {
    Map created = {0};
    for (size_t i = 0; i < count; i++)
        if (step_creates(events[i].step))
            map_add(out, &created, events[i].relation->resource.table_key);
    for (size_t i = 0; i < count; i++) {
        Relation *relation = events[i].relation;
        bool is_created = relation && map_find(&created, relation->resource.table_key);
        if (relation && is_created == (listing == TO_CREATED))
            vec_push(out, &relation->events, &events[i]);
    }
}

/* A plain name that several relations have is made longer for each. */
static void name_relations(Gatherer *gatherer) {
    Arena *out = gatherer->out;
    Map shared = {0};
    for (size_t i = 0; i < gatherer->found.all.len; i++) {
        Relation *relation = gatherer->found.all.items[i];
        Str name = str_lower(out, relation->resource.name);
        if (!map_add(out, &shared, name))
            map_put(out, &shared, name, relation);
    }
    for (size_t i = 0; i < gatherer->found.all.len; i++) {
        Relation *relation = gatherer->found.all.items[i];
        Resource *resource = &relation->resource;
        const Event *first = relation->events.items[0];
        for (size_t e = 1; e < relation->events.len && first->step->kind == STEP_DROP; e++)
            first = relation->events.items[e];
        resource->place = (Place){first->file->path, first->step->line};
        resource->id = str_concat(out, STR("relation."), resource->table_key);
        if (!map_get(&shared, str_lower(out, resource->name)))
            continue;
        resource->name =
            relation->temporary
                ? str_format(out, "%.*s:%.*s", STR_ARG(first->file->path), STR_ARG(resource->name))
                : resource->table_key;
    }
}

void relations_index_assumed(Arena *out, const Relations *relations, Project *project) {
    for (size_t i = 0; i < relations->assumed.entries.len; i++) {
        const MapEntry *entry = &relations->assumed.entries.items[i];
        if (!project_find_table(project, entry->key))
            map_put(out, &project->by_table_key, entry->key, &((Relation *)entry->value)->resource);
    }
}

Relations relations_gather(Arena *out, const Project *project, const SqlFileVec *files) {
    Gatherer gatherer = {out, project};
    for (size_t i = 0; i < files->len; i++) {
        const SqlFile *file = &files->items[i];
        for (size_t j = 0; j < file->steps.len; j++)
            vec_push(out, &gatherer.found.events, (Event){file, &file->steps.items[j]});
    }
    run_pass(&gatherer, find_created);
    run_pass(&gatherer, find_written);
    index_endings(&gatherer);
    name_queries(&gatherer);
    run_pass(&gatherer, find_rest);
    const Event *events = gatherer.found.events.items;
    for (size_t i = 0; i < gatherer.found.events.len; i += events[i].file->steps.len)
        list_events(out, events + i, events[i].file->steps.len, TO_CREATED);
    for (size_t i = 0; i < gatherer.found.events.len; i += events[i].file->steps.len)
        list_events(out, events + i, events[i].file->steps.len, TO_OTHERS);
    relations_count_changes_ahead(out, &gatherer.found);
    name_relations(&gatherer);
    return gatherer.found;
}
