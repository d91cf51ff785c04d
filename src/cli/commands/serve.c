/* The page asks for the status every second, and that is when files are looked at. So with no page
 * open, nothing is done. */
#include <time.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/path.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/page/browser.h"
#include "cli/page/http.h"
#include "cli/page/watch.h"
#include "cli/workspace/repositories.h"
#include "project/member.h"
#include "report/graph/page.h"
#include "report/graph/page_data.h"

enum { OPTION_PORT = OPTION_OWN, OPTION_OPEN };

/* In a very large repository, looking for changes takes at most one part in this many. */
enum { USUAL_PORT = 8417, REST_PER_LOOK = 10 };

/* Each reading of the project has memory of its own, and only its text is kept. */
typedef struct {
    const Invocation *invocation;
    Str root;
    Hash files; /* as they were before the last reading */
    double next_look;
    Arena *data_memory, *error_memory;
    Str data, page, version; /* of the last reading that succeeded */
    StrVec other_roots;
    Diag error; /* of the last reading */
} Site;

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static const Project *load(Invocation *invocation, Workspace *workspace) {
    if (!workspace_open(invocation, workspace) || !workspace_has_one_project(workspace, "serve"))
        return NULL;
    return workspace_load_joined(workspace, workspace->directories.items[0]);
}

static StrVec other_repositories(Arena *out, Str root, const Project *project) {
    StrVec roots = {0};
    for (size_t i = 0; i < project->resources.len; i++) {
        const Member *member = project->resources.items[i]->member;
        if (member && member->root.len > 0)
            vec_push(out, &roots, member->root);
    }
    strvec_sort_unique(&roots);
    for (size_t i = 0; i < roots.len; i++)
        roots.items[i] = str_copy(out, path_join(out, root, roots.items[i]));
    return roots;
}

static void keep_page(Site *site, Arena *scratch, Pool *pool, const PageData *data) {
    Arena *out = site->data_memory;
    StrVec file = page_data_file(scratch, data);
    site->data = str_copy(out, strvec_join(scratch, &file, (Str){0}));
    site->version = str_format(out, "%016llx", (unsigned long long)hash_str(site->data).low);
    StrVec page = page_write(scratch, pool, data, site->version);
    site->page = str_copy(out, strvec_join(scratch, &page, (Str){0}));
}

static void read_project(Site *site) {
    Invocation reading = *site->invocation;
    Arena *arena = reading.arena = arena_new();
    Pool *pool = reading.pool = pool_new(arena, reading.threads);
    Workspace workspace;
    const Project *project = load(&reading, &workspace);

    arena_reset(site->error_memory);
    site->error = project ? (Diag){0} : diag_copy(site->error_memory, &reading.error);
    if (project) {
        PageSubject subject = page_subject_make(arena, pool, graph_new(arena, project));
        PageData data = page_data_write(arena, pool, &subject, &workspace.warnings);
        arena_reset(site->data_memory);
        keep_page(site, arena, pool, &data);
        site->other_roots = other_repositories(site->data_memory, site->root, project);
    }
    arena_free(arena);
#ifdef __GLIBC__
    /* Otherwise the heap of each thread keeps what it has freed, and they grow for many rounds. */
    malloc_trim(0);
#endif
}

static void refresh(Site *site, Arena *scratch) {
    double start = seconds_now();
    if (start < site->next_look)
        return;
    Str catalog = invocation_value(site->invocation, OPTION_CATALOG);
    Hash files = hash_mix(watch_folder(scratch, site->root), watch_file(scratch, catalog));
    for (size_t i = 0; i < site->other_roots.len; i++)
        files = hash_mix(files, watch_folder(scratch, site->other_roots.items[i]));
    site->next_look = start + REST_PER_LOOK * (seconds_now() - start);
    if (!hash_eq(files, site->files))
        read_project(site);
    site->files = files;
}

static Str status_of(const Site *site, Arena *out) {
    Buf text = {out};
    JsonWriter json = {&text};
    report_json_begin(&json);
    json_string(&json, "version", site->version);
    json_string_or_null(&json, "error", site->error.message);
    json_string_or_null(&json, "hint", site->error.hint);
    report_json_place(&json, site->error.place);
    json_end_object(&json);
    return buf_str(&text);
}

static HttpReply handle(void *context, Arena *scratch, Str path) {
    Site *site = context;
    bool wants_page = str_is(path, "/") || str_is(path, "/graph.html");
    bool wants_data = str_is(path, "/explain.json");
    if (!wants_page && !wants_data && !str_is(path, "/status.json"))
        return (HttpReply){0};
    refresh(site, scratch);
    if (wants_page)
        return (HttpReply){"text/html", site->page};
    return (HttpReply){"application/json", wants_data ? site->data : status_of(site, scratch)};
}

static HttpServer *start_server(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Str given = invocation_value(invocation, OPTION_PORT);
    int64_t port = 0;
    if (given.len > 0 && (!str_to_int(given, &port) || port < 0 || port > UINT16_MAX)) {
        diag_set(arena, &invocation->error, (Place){0},
                 "--port needs a number from 0 to 65535, not '%.*s'", STR_ARG(given));
        return NULL;
    }
    Diag taken;
    HttpServer *usual = given.len > 0 ? NULL : http_listen(arena, USUAL_PORT, &taken);
    return usual ? usual : http_listen(arena, (uint16_t)port, &invocation->error);
}

/* The address is this command's one report, and is needed before it ends. */
static Outcome announce(Invocation *invocation, const HttpServer *server) {
    Arena *arena = invocation->arena;
    Str url = str_format(arena, "http://127.0.0.1:%u/", http_port(server));
    Diag no_browser;
    if (invocation_has(invocation, OPTION_OPEN) && !browser_show(arena, url, &no_browser))
        vec_push(arena, &invocation->remarks, no_browser);
    report_json_begin(&invocation->json);
    json_string(&invocation->json, "url", url);
    json_end_object(&invocation->json);
    buf_printf(&invocation->plain, "Serving %.*s until Ctrl-C. The page follows your edits.\n",
               STR_ARG(url));

    Outcome outcome = output_write(invocation, OUTCOME_PASSED);
    invocation->remarks.len = invocation->plain.len = invocation->json_text.len = 0;
    invocation->values[OPTION_JSON_FILE].len = 0;
    return outcome;
}

static Outcome serve(Invocation *invocation, Site *site) {
    Workspace workspace;
    if (!workspace_open(invocation, &workspace))
        return OUTCOME_FAILED;
    HttpServer *server = start_server(invocation);
    if (!server)
        return OUTCOME_FAILED;
    site->root = file_tree_root(workspace.head.files);
    refresh(site, invocation->arena);
    if (diag_failed(&site->error)) {
        invocation->error = diag_copy(invocation->arena, &site->error);
        return OUTCOME_FAILED;
    }
    Outcome outcome = announce(invocation, server);
    if (outcome == OUTCOME_PASSED)
        http_serve(server, handle, site);
    return outcome;
}

static Outcome run(Invocation *invocation) {
    Site site = {invocation, .data_memory = arena_new(), .error_memory = arena_new()};
    Outcome outcome = serve(invocation, &site);
    arena_free(site.data_memory);
    arena_free(site.error_memory);
    return outcome;
}

static const Option own_options[] = {
    {OPTION_PORT, "port", 0, "N",
     "The port on 127.0.0.1; 0 for any. Default: 8417, or any if that is taken"},
    {OPTION_OPEN, "open", 0, NULL, "Also show the page in a browser"},
    {0},
};

const Command serve_command = {
    .name = "serve",
    .summary = "Serve the graph's page to this machine, and reload it when files change",
    .formats = "text|json",
    .options = READS_PROJECT & ~(OPTION_BIT(OPTION_STRICT) | OPTION_BIT(OPTION_HEAD)),
    .own_options = own_options,
    .example = "downwind serve --open",
    .run = run,
};
