/* loader.h - the state that the parts of the dbt reader share. For project/ alone.
 *
 * Loading goes: packages and their files, then the nodes of each file, then the links between them.
 *
 * Invariant: a file's nodes depend only on that file, its patch, the macros that they use,
 * Loader.surveys and Loader.environment, and never change once made. So another revision in which
 * those are equal takes them over as they are.
 * Linking makes each revision's own Resource from a copy. */
#pragma once

#include "project/catalog.h"
#include "project/dbt/config.h"
#include "project/dbt/csv.h"
#include "project/dbt/dbt.h"

typedef struct DbtPackage DbtPackage;

/* What dbt runs. Each has its own tree of config in dbt_project.yml. */
typedef enum {
    DBT_MODEL,
    DBT_SEED,
    DBT_SNAPSHOT,
    DBT_SOURCE,
    DBT_DATA_TEST,
    DBT_UNIT_TEST,
    DBT_EXPOSURE,
    DBT_FUNCTION,
    DBT_OPERATION,
} DbtKind;

enum { DBT_KIND_COUNT = DBT_OPERATION + 1 };

typedef struct {
    const char *type; /* the first part of an id */
    const char *key;  /* in dbt_project.yml and in property files */
    ResourceKind resource_kind;
    const char *defaults; /* its default config, as YAML */
} DbtKindInfo;

const DbtKindInfo *dbt_kind(DbtKind kind);
/* The config of a node of this kind that sets nothing. */
const Data *dbt_kind_defaults(Arena *out, DbtKind kind);

/* A column that a test names, in the relation that one of its refs gives. */
typedef struct {
    size_t ref;
    Str key;
} DbtColumnUse;

typedef enum {
    DBT_ENABLED,
    DBT_DORMANT, /* see Resource.is_dormant */
    DBT_DISABLED,
} DbtState;

/* A resource before it is linked to others. */
typedef struct {
    Resource resource;
    DbtKind kind;
    DbtState state;
    Str ref_name;    /* what ref() calls it, or the table's name for source() */
    Str source_name; /* of a source */
    Str version;
    bool is_latest;
    bool is_private; /* to its group */
    Str text;        /* its template */
    bool is_unreadable;
    Str package_path, resource_path;
    const Data *quoting; /* of a source */
    Str tested_column;   /* of a generic test, as its SQL spells it */
    const EngineParse *parse;
    VEC(EngineRef) refs;
    VEC(DbtColumnUse) columns;
} DbtNode;

typedef VEC(const DbtNode *) DbtNodeVec;

/* What a property file says of a resource that another file defines. One for each version. */
typedef struct {
    DbtKind kind;
    Str package, name;
    Str path;
    Str version, defined_in;
    bool is_latest;
    const Data *properties;
    Config config;
    Hash doubt; /* of all of `properties` */
    Str description;
    DocumentedColumnVec columns;
    Diag error;
} DbtPatch;

typedef enum {
    ROLE_MODEL,
    ROLE_SEED,
    ROLE_SNAPSHOT,
    ROLE_SINGULAR_TEST,
    ROLE_FUNCTION,
    ROLE_PROPERTIES,
    ROLE_MACROS,
    ROLE_DOCS,
    ROLE_FIXTURE,
} DbtRole;

/* What reading a file gives. */
typedef struct {
    DbtNodeVec nodes;
    VEC(const DbtPatch *) patches;
    RefusalVec refusals; /* entries of a property file that gave nothing */
    Diag warning;
    char delimiter; /* of a seed, and the hashes of its cells under it */
    CsvHashes cells;
    MacroNames macros; /* those that were used */
} DbtYield;

typedef struct DbtFile {
    DbtRole role;
    const DbtPackage *package;
    Str path;          /* from the repository's root */
    Str package_path;  /* from its package's folder: "models/staging/a.sql" */
    Str resource_path; /* from the folder that was searched: "staging/a.sql" */
    /* The same file in the similar project, if its text is the same there. */
    const struct DbtFile *unchanged;

    Str text;
    Hash hash;  /* even if it is unreadable, equal only where git says that the files are */
    Diag error; /* it could not be read, or is YAML that does not parse */
    const Data *yaml;
    bool is_out_of_focus; /* YAML that is left unparsed; see ProjectOptions */
    JinjaBlockVec blocks; /* of snapshots or docs */

    /* For each block, or for the file as a whole, the patch that applies; NULL for none. */
    const DbtPatch **applied;
    size_t applied_count;
    DbtYield yield;
} DbtFile;

struct DbtPackage {
    Str name, version;
    Str folder; /* from the repository's root */
    FileTree *files;
    bool is_root, is_local;
    bool is_requested;    /* some packages.yml or the lock names it */
    const Data *settings; /* its dbt_project.yml, not rendered */
    const ConfigTree *configs[DBT_KIND_COUNT];
};

typedef struct {
    const Dialect *dialect;
    Str adapter;
    Str origin;
    bool is_assumed;
    Str name, database, schema;
    const Data *settings; /* as EngineSetup.target */
    Str profile_path;     /* empty if the project's profile was not found */
} DbtTarget;

typedef struct Loader {
    const ReaderInput *input; /* NULL once loading is over */
    const struct Loader *similar;
    Project *project;
    Arena *arena;
    Worker *worker; /* for the steps that are not on the pool; NULL once loading is over */

    DbtTarget target;
    const Engine *settings_engine; /* without macros or the project's vars */
    const Engine *engine;
    Hash settings_doubt; /* of the guesses in `quoting` and `dispatch`, which reach every model */
    const Data *quoting; /* the root project's */
    VEC(DbtPackage *) packages; /* the root first */
    StrVec missing_packages;
    VEC(DbtFile *) files;
    Map files_by_path; /* to the first that has the path */

    Map docs;             /* by "package.name" and by "name", to a Str */
    Map fixtures;         /* by "package.name", to a DbtFile */
    Map source_overrides; /* by "package.source", to the entry that has `overrides:` */
    Map active_tests;     /* names of the generic tests whose macros call ref() or config() */
    Map standard_tests;   /* names of dbt's own generic tests, where no package replaces them */
    /* For each of dbt's own materializations, a Hash of the macros that replace its steps. */
    Map builders;
    Hash surveys; /* of the last three */
    /* Of all else that a node can depend on, besides its own file, patch and macros. */
    Hash environment;

    const Catalog *catalog;
    Map ref_targets;    /* by name; see link.c */
    Map source_targets; /* by source, to such a map of its tables */
    bool refs_search_own_package_first;
} Loader;

/* One thread's work on one file. */
typedef struct {
    const Loader *loader;
    DbtFile *file;
    const DbtPackage *package;
    Arena *out;
    Worker *worker;
    ConfigContext config;
    Map test_recipes; /* by the name of a generic test, to a Hash; in the worker's scratch */
} DbtReading;

static inline const DbtPackage *dbt_root(const Loader *loader) {
    return loader->packages.items[0];
}

/* ---- target.c, adapter.c ---- */

/* Sets `loader->target`, for the root package. */
void dbt_target_find(Loader *loader);
/* The adapters that the repository says it uses, apart from its profiles, and the file that says
 * so, such as a manifest or Python requirements. `paths` are all of the repository's. Only adapters
 * that have a dialect count. */
StrVec dbt_adapters_in_use(Loader *loader, const StrVec *paths, Str *origin);

/* ---- packages.c ---- */

/* Reads the dbt_project.yml in `folder`. NULL on an error. */
DbtPackage *dbt_package_open(Loader *loader, FileTree *files, Str folder, Diag *error);
/* A setting of its dbt_project.yml, rendered. */
const Data *dbt_package_setting(Loader *loader, const DbtPackage *package, const char *key);
/* The folder, from the repository's root, that a setting of the root package names. */
Str dbt_root_folder(Loader *loader, const char *key, const char *fallback);
/* Whether the path is inside something that dbt or pip installed. */
bool dbt_path_is_installed(Loader *loader, Str path);
/* Adds the packages that the root needs, and notes those that are missing. */
void dbt_packages_find(Loader *loader);

/* ---- files.c ---- */

/* Reads one YAML file. NULL with no error if it does not exist. */
const Data *dbt_yaml_file(Arena *out, FileTree *files, Str path, Diag *error);
/* Finds and reads the files of all packages, and parses their YAML and blocks. */
void dbt_files_load(Loader *loader);

/* ---- node.c ---- */

/* "name_v2", or the name alone if the version is empty. */
Str dbt_versioned_name(Arena *out, Str name, Str version);
/* "package.name" */
Str dbt_qualified_name(Arena *out, Str package, Str name);
DbtReading dbt_reading(const Loader *loader, DbtFile *file, Worker *worker);
/* A node of the file being read. Its fqn is its package, the folders of `path` and `name`. */
DbtNode *dbt_node_new(DbtReading *reading, DbtKind kind, Str path, Str name);
/* The node's whole config: its package's tree, `own` and then the root project's tree. */
Config dbt_node_config(DbtReading *reading, const DbtNode *node, const Config *own, size_t count);
/* Sets the node's config, and what follows from it: tags, materialization and state. */
void dbt_node_set_config(DbtReading *reading, DbtNode *node, Config config);
void dbt_node_add_tags(DbtReading *reading, DbtNode *node, const Data *tags);
/* Adds the finished node to the file being read. */
void dbt_node_add(DbtReading *reading, DbtNode *node);
/* Keeps the first problem. */
void dbt_node_fail(DbtNode *node, const Diag *problem);
void dbt_node_describe(const DbtNode *node, const Resource *resource, EngineNode *description);
/* Renders `text` for the node as at parse time, and adds the refs that it makes. */
const EngineParse *dbt_node_parse(DbtReading *reading, DbtNode *node, Str text, Place place);
/* The same for a hook. Returns the SQL of all its paths. */
Str dbt_node_parse_hook(DbtReading *reading, DbtNode *node, Str text);
/* The first ref or source that an expression such as "ref('a')" makes, added to the node's refs.
 * False if it makes none. */
bool dbt_node_add_ref(DbtReading *reading, DbtNode *node, const Data *expression, size_t *ref);
/* The key of a table from the spelling of its three parts, and a `quoting:` map. */
Str dbt_table_key(DbtReading *reading, const Resource *resource, const Data *quoting);
/* The key of a column from its spelling in SQL, quoted or not. */
Str dbt_column_key(DbtReading *reading, Str spelling);

/* ---- code.c ---- */

/* The kind of node that a file with this role defines. False if it is not such a file. */
bool dbt_code_kind(DbtRole role, DbtKind *kind);
/* Makes the nodes of such a file. */
void dbt_code_read(DbtReading *reading, DbtKind kind);
/* Makes a snapshot that a property file defines with `relation:`. */
void dbt_code_read_snapshot(DbtReading *reading, const DbtPatch *patch);

/* ---- hooks.c ---- */

/* Sets `has_hooks` and `hooks` from the node's config, and adds the refs of its hooks. */
void dbt_hooks_read(DbtReading *reading, DbtNode *node);
/* Makes the nodes of the package's on-run-start and on-run-end. */
void dbt_hooks_read_project(DbtReading *reading);

/* ---- builders.c ---- */

/* The recipe of a macro, and of those that it may dispatch to for this adapter. */
Hash dbt_dispatched_recipe(const Loader *loader, Str package, Str macro, Worker *worker);
/* Fills in `builders`. */
void dbt_builders_survey(Loader *loader);
/* Sets `builder` from the resource's config. */
void dbt_builders_read(DbtReading *reading, Resource *resource);
/* For Project.builder. */
Hash dbt_builders_hash_usual(DbtReading *reading);
/* A macro with which the project changes how dbt builds the resource, or the empty string. */
Str dbt_builders_replaced_step(const Loader *loader, const Resource *resource, Worker *worker);

/* ---- properties.c, patches.c ---- */

/* Makes the patches and nodes of a property file. */
void dbt_properties_read(DbtReading *reading);
/* Notes that what is `at` this place gave nothing, as `subject` must be what is `expected`. */
void dbt_refuse_entry(DbtReading *reading, const Data *at, const char *subject,
                      const char *expected);
/* The entries of a list in a property file that are maps with a name. Others are refused. */
DataVec dbt_entries(DbtReading *reading, const Data *owner, const char *key);
/* The `description` of an entry, with its doc() calls answered. */
Str dbt_description(DbtReading *reading, const Data *entry);
/* The `columns` of an entry. */
DocumentedColumnVec dbt_columns(DbtReading *reading, const Data *entry);
/* An entry's `config`, with those of `also` that it sets at its top level. `also` ends in NULL. */
Config dbt_entry_config(DbtReading *reading, const Data *entry, const char *const *also);
/* Sets each file's `applied`. */
void dbt_patches_assign(Loader *loader);

/* ---- sources.c, generic_tests.c, unit_tests.c, seed.c ---- */

void dbt_source_read(DbtReading *reading, const Data *entry);
/* Makes a node for each model of another dbt project that one of `nodes` refers to. The file being
 * read is the root's dependencies.yml. */
void dbt_upstream_models_read(DbtReading *reading, const DbtNodeVec *nodes);
void dbt_exposure_read(DbtReading *reading, const Data *entry);

/* What a generic test is attached to. */
typedef struct {
    EngineRef ref;
    const Data *entry; /* rendered, with its tests and columns */
    DataVec tags;      /* the `tags:` that a source and its table pass on; an item may be NULL */
    bool quotes_columns;
} DbtTestSubject;

void dbt_generic_tests_read(DbtReading *reading, const DbtTestSubject *subject);
/* Fills in `active_tests` and `standard_tests`. */
void dbt_generic_tests_survey(Loader *loader);
/* The call of a generic test's macro, as a template, in the worker's scratch arena. */
Str dbt_generic_test_template(const DbtNode *node, Worker *worker);
void dbt_unit_test_read(DbtReading *reading, const Data *entry);
/* Sets `declared` and `content`, from the file and the node's config. */
void dbt_seed_read(DbtReading *reading, DbtNode *node);

/* ---- Rules of dbt that the reader of its artifacts follows too ---- */

/* As dbt_column_key. */
Str dbt_spelled_key(Arena *out, const Dialect *dialect, Str spelling);
/* Whether a test's argument is a column, and not an expression. */
bool dbt_is_column_name(Str text);
/* Whether each statement is of a kind that changes no row and no column. */
bool dbt_hook_leaves_data_alone(Arena *scratch, Str sql);
/* NULL where a name is blank or repeated, since dbt then makes one up. */
const Schema *dbt_seed_columns(Arena *out, const Dialect *dialect, const Data *config,
                               const StrVec *header);
/* Sets `declared` from the documented columns. Returns the constraints, or NULL for none. */
const Data *dbt_contract_apply(Arena *out, const Dialect *dialect, Resource *model);

/* ---- rendering.c ---- */

EngineLinks dbt_links(const Project *project);

/* ---- link.c, selectors.c ---- */

/* Makes the project's resources from the nodes. */
void dbt_link(Loader *loader, const DbtNodeVec *nodes);
/* What a ref or source in `package` names. NULL if nothing that is enabled or dormant. */
const Resource *dbt_link_resolve(const Loader *loader, Str package, const EngineRef *ref);
