/* packages.c - finding the packages that a project needs.
 *
 * A local package is read from the revision. Any other is outside git, so each revision uses the
 * copy that `dbt deps` installed, and only the version that it asks for tells them apart. */
#include "base/buf.h"
#include "base/path.h"
#include "project/dbt/loader.h"

/* An entry of packages.yml or of the lock file. */
typedef struct {
    Str origin; /* "dbt-labs/dbt_utils", a URL, or a local path */
    Str name;   /* the likely name of its project */
    Str version;
    Place place;
    bool is_from_hub; /* if so, `name` is certain */
} Request;

typedef struct {
    Loader *loader;
    VEC(DbtPackage *) installed;
    VEC(Request) locked;
    VEC(Request) unmatched; /* no installed package has their likely name */
    Map seen;               /* origins */
    size_t spare;           /* installed packages that are taken to answer unmatched requests */
} Search;

static void refuse(Loader *loader, const Diag *why) {
    vec_push(loader->arena, &loader->project->unreadable, (Refusal){.why = *why});
}

DbtPackage *dbt_package_open(Loader *loader, FileTree *files, Str folder, Diag *error) {
    Arena *arena = loader->arena;
    Str path = path_join(arena, folder, STR(DBT_PROJECT_FILE));
    const Data *settings = dbt_yaml_file(arena, files, path, error);
    if (!settings)
        return NULL;
    DbtPackage *package = NEW(arena, DbtPackage);
    *package = (DbtPackage){.folder = folder, .files = files, .settings = settings};
    package->name = data_text(dbt_package_setting(loader, package, "name"));
    if (!package->name.len) {
        diag_set(arena, error, (Place){path, data_line(settings)}, "the project has no name");
        diag_hint(arena, error, "Add a line such as `name: my_project`.");
        return NULL;
    }
    return package;
}

static const Data *render_setting(Loader *loader, Str path, const Data *value) {
    ConfigContext context = {loader->settings_engine, .scope.place = {path},
                             .worker = loader->worker};
    Diag error = {0};
    value = config_render(&context, value, NULL, &error);
    if (diag_failed(&error))
        refuse(loader, &error);
    return value;
}

const Data *dbt_package_setting(Loader *loader, const DbtPackage *package, const char *key) {
    const Data *value = data_get(package->settings, key);
    if (!value)
        return NULL;
    return render_setting(loader, path_join(loader->arena, package->folder, STR(DBT_PROJECT_FILE)),
                          value);
}

Str dbt_root_folder(Loader *loader, const char *key, const char *fallback) {
    Str folder = data_text(dbt_package_setting(loader, dbt_root(loader), key));
    return path_join(loader->arena, dbt_root(loader)->folder,
                     folder.len ? folder : str_from(fallback));
}

static Str install_folder(Loader *loader) {
    bool has_old_key = data_get(dbt_root(loader)->settings, "modules-path");
    return dbt_root_folder(loader, has_old_key ? "modules-path" : "packages-install-path",
                           "dbt_packages");
}

bool dbt_path_is_installed(Loader *loader, Str path) {
    return path_is_within(install_folder(loader), path) ||
           str_find(path, STR("dbt_packages/")) != STR_NOT_FOUND ||
           str_find(path, STR("site-packages/")) != STR_NOT_FOUND;
}

static DbtPackage *find_loaded(const Loader *loader, Str name) {
    for (size_t i = 0; i < loader->packages.len; i++)
        if (str_eq(loader->packages.items[i]->name, name))
            return loader->packages.items[i];
    return NULL;
}

/* Opens a package from the revision if git has it there, or else from disk. */
static DbtPackage *open_anywhere(Loader *loader, Str folder) {
    FileTree *const trees[] = {loader->input->files, file_tree_disk(loader->input->files)};
    for (size_t i = 0; i < COUNTOF(trees); i++) {
        Diag error = {0};
        DbtPackage *package = dbt_package_open(loader, trees[i], folder, &error);
        if (package)
            return package;
        if (diag_failed(&error)) {
            refuse(loader, &error);
            break;
        }
    }
    return NULL;
}

static Str without_prefix(Str text, Str prefix) {
    return str_starts_with(text, prefix) ? str_slice(text, prefix.len, text.len) : text;
}

/* "https://github.com/dbt-labs/dbt-utils.git" is likely to hold "dbt_utils". */
static Str likely_name(Arena *out, Str origin) {
    origin = path_basename(path_normalise(out, origin));
    if (str_ends_with(origin, STR(".git")))
        origin = path_stem(origin);
    Buf name = {out};
    buf_add(&name, origin);
    for (size_t i = 0; i < name.len; i++)
        if (name.items[i] == '-')
            name.items[i] = '_';
    return buf_str(&name);
}

/* Leaves out the token that a URL may have before its host or in its query. */
static Str without_credentials(Str origin) {
    origin = str_take_until(&origin, '?');
    size_t at = str_rfind_char(origin, '@');
    return at == STR_NOT_FOUND ? origin : str_slice(origin, at + 1, origin.len);
}

static Request read_request(Loader *loader, Str path, const Data *entry) {
    static const char *const origin_keys[] = {"package", "git", "private", "tarball", "local"};
    Arena *arena = loader->arena;
    Request request = {.place = {path, data_line(entry)},
                       .is_from_hub = data_get(entry, "package")};
    for (size_t i = 0; i < COUNTOF(origin_keys) && !request.origin.len; i++)
        request.origin = without_credentials(data_text(data_get(entry, origin_keys[i])));
    Str subfolder = data_text(data_get(entry, "subdirectory"));
    if (subfolder.len)
        request.origin =
            str_format(arena, "%.*s/%.*s", STR_ARG(request.origin), STR_ARG(subfolder));

    request.name = data_text(data_get(entry, "name"));
    if (!request.name.len)
        request.name = likely_name(arena, request.origin);
    const Data *version = data_get(entry, data_get(entry, "version") ? "version" : "revision");
    StrVec bounds = data_texts(arena, version);
    request.version = bounds.len ? strvec_join(arena, &bounds, STR(", ")) : request.origin;
    return request;
}

/* The list under `packages:` in one of a package's files. */
static const Data *read_list(Loader *loader, const DbtPackage *package, Str name, Str *path) {
    Diag error = {0};
    *path = path_join(loader->arena, package->folder, name);
    const Data *document = dbt_yaml_file(loader->arena, package->files, *path, &error);
    if (diag_failed(&error))
        refuse(loader, &error);
    const Data *list = data_get(document, "packages");
    return data_is(list, DATA_LIST) ? list : NULL;
}

/* The lock decides, except that an exact version beside it shows that it is out of date. */
static void apply_lock(const Search *search, Request *request) {
    bool is_exact = request->version.len && ascii_is_digit(request->version.ptr[0]);
    for (size_t i = 0; i < search->locked.len; i++) {
        const Request *locked = &search->locked.items[i];
        if (!str_eq(locked->origin, request->origin))
            continue;
        request->name = locked->name;
        if (!is_exact)
            request->version = locked->version;
    }
}

static void add_package(Loader *loader, DbtPackage *package, Str version) {
    package->is_requested = true;
    package->version = version;
    if (!find_loaded(loader, package->name))
        vec_push(loader->arena, &loader->packages, package);
}

static void request_installed(Search *search, Request request) {
    Loader *loader = search->loader;
    if (!request.origin.len || !map_add(loader->arena, &search->seen, request.origin))
        return;
    apply_lock(search, &request);
    if (find_loaded(loader, request.name))
        return;
    Str short_name = without_prefix(request.name, STR("dbt_"));
    for (size_t i = 0; i < search->installed.len; i++) {
        DbtPackage *package = search->installed.items[i];
        if (str_eq_nocase(without_prefix(package->name, STR("dbt_")), short_name)) {
            if (!package->is_requested)
                add_package(loader, package, request.version);
            return;
        }
    }
    vec_push(loader->arena, &search->unmatched, request);
}

/* dbt takes the path from the root project's folder, whichever package gives it. */
static bool request_local(Loader *loader, const DbtPackage *from, Str path) {
    const Str starts[] = {dbt_root(loader)->folder, from->folder};
    for (size_t i = 0; i < COUNTOF(starts); i++) {
        DbtPackage *package = open_anywhere(loader, path_join(loader->arena, starts[i], path));
        if (package) {
            package->is_local = package->files == loader->input->files;
            add_package(loader, package, (Str){0});
            return true;
        }
    }
    return false;
}

static void read_requests(Search *search, const DbtPackage *package, bool local) {
    Loader *loader = search->loader;
    Str path;
    const Data *list = read_list(loader, package, STR("packages.yml"), &path);
    if (!list)
        list = read_list(loader, package, STR("dependencies.yml"), &path);
    for (size_t i = 0; i < data_len(list); i++) {
        if ((data_get(list->items[i], "local") != NULL) != local)
            continue;
        const Data *entry = render_setting(loader, path, list->items[i]);
        if (!local || !request_local(loader, package, data_text(data_get(entry, "local"))))
            request_installed(search, read_request(loader, path, entry));
    }
}

/* Follows the requests of the packages from `first` on, and of those that they add. Local ones
 * come first, so that an installed copy never stands in for one. */
static void follow_requests(Search *search, size_t first) {
    const Loader *loader = search->loader;
    size_t local_next = first;
    for (size_t next = first; next < loader->packages.len; next++) {
        while (local_next < loader->packages.len)
            read_requests(search, loader->packages.items[local_next++], true);
        read_requests(search, loader->packages.items[next], false);
    }
}

static void list_installed(Search *search) {
    Loader *loader = search->loader;
    Arena *arena = loader->arena;
    FileTree *disk = file_tree_disk(loader->input->files);
    Str folder = install_folder(loader);
    if (path_escapes(folder))
        return;
    StrVec folders = file_tree_list_folders(arena, disk, folder);
    StrVec committed = file_tree_list_folders(arena, loader->input->files, folder);
    for (size_t i = 0; i < committed.len; i++)
        vec_push(arena, &folders, committed.items[i]);
    strvec_sort_unique(&folders);
    for (size_t i = 0; i < folders.len; i++) {
        DbtPackage *package = open_anywhere(loader, folders.items[i]);
        if (package)
            vec_push(arena, &search->installed, package);
    }
}

static void read_lock(Search *search) {
    Loader *loader = search->loader;
    Str path;
    const Data *list = read_list(loader, dbt_root(loader), STR("package-lock.yml"), &path);
    for (size_t i = 0; i < data_len(list); i++)
        if (!data_get(list->items[i], "local"))
            vec_push(loader->arena, &search->locked, read_request(loader, path, list->items[i]));
}

/* dbt loads whatever is installed. A repository's name need not be its project's, so a package
 * that nothing asked for by name is taken to be what such an unmatched request means. Without one,
 * it is left out only if the other revision is the one that asked for it. */
static void add_unrequested(Search *search) {
    Loader *loader = search->loader;
    StrVec versions = {0};
    for (size_t i = 0; i < search->unmatched.len; i++)
        if (!search->unmatched.items[i].is_from_hub)
            vec_push(loader->arena, &versions, search->unmatched.items[i].version);

    for (size_t i = 0; i < search->installed.len; i++) {
        DbtPackage *package = search->installed.items[i];
        const DbtPackage *other =
            loader->similar ? find_loaded(loader->similar, package->name) : NULL;
        if (find_loaded(loader, package->name) || (!versions.len && other && other->is_requested))
            continue;
        package->is_requested = versions.len > 0;
        package->version =
            versions.len ? strvec_join(loader->arena, &versions, STR(", ")) : STR("unlisted");
        vec_push(loader->arena, &loader->packages, package);
        search->spare += package->is_requested;
    }
}

static void report_missing(Search *search) {
    Loader *loader = search->loader;
    Arena *arena = loader->arena;
    StrVec names = {0};
    Place place = {0};
    for (size_t i = 0; i < search->unmatched.len; i++) {
        const Request *request = &search->unmatched.items[i];
        if (!request->is_from_hub && search->spare) {
            search->spare--;
            continue;
        }
        place = names.len ? place : request->place;
        vec_push(arena, &names, request->name);
        vec_push(arena, &loader->project->packages,
                 (Package){request->name, request->version, .missing = true});
        vec_push(arena, &loader->missing_packages, request->name);
        if (!request->is_from_hub)
            vec_push(arena, &loader->missing_packages, without_prefix(request->name, STR("dbt_")));
    }
    if (!names.len)
        return;
    Diag warning = {0};
    diag_set(arena, &warning, place, "%s not installed: %.*s",
             names.len == 1 ? "a package is" : "packages are",
             STR_ARG(strvec_join(arena, &names, STR(", "))));
    diag_hint(arena, &warning,
              "Run `dbt deps`. Until then, their macros are compared by their arguments alone, and "
              "their models are not known.");
    vec_push(arena, &loader->project->warnings, warning);
}

void dbt_packages_find(Loader *loader) {
    Search search = {loader};
    list_installed(&search);
    read_lock(&search);
    follow_requests(&search, 0);

    size_t followed = loader->packages.len;
    for (size_t i = 0; i < search.locked.len; i++)
        request_installed(&search, search.locked.items[i]);
    add_unrequested(&search);
    follow_requests(&search, followed);

    for (size_t i = 1; i < loader->packages.len; i++) {
        const DbtPackage *package = loader->packages.items[i];
        vec_push(loader->arena, &loader->project->packages,
                 (Package){package->name, package->version, package->is_local});
    }
    report_missing(&search);
}
