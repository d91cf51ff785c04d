#include "cli/commands.h"

static const Option options[OPTION_COUNT] = {
    [OPTION_BASE] = {"base", 0, "REF|DATE",
                     "What to compare against. A branch means its merge base with the head. "
                     "Default: origin's HEAD, main or master"},
    [OPTION_HEAD] = {"head", 0, "REF|DATE",
                     "The revision to read. Default: the working tree, with its untracked files"},
    [OPTION_SELECT] = {"select", 's', "SELECTOR...", "Only these resources, in dbt's syntax",
                       .takes_many = true},
    [OPTION_FAIL_ON] =
        {"fail-on", 0, "WHAT",
         "Exit 2 on a refusal, and 1 on a reader that will fail or on any breaking change",
         "broken|breaking"},
    [OPTION_STRICT] = {"strict", 0, NULL, "Exit 2 on a refusal or a warning"},
    [OPTION_PROJECT_DIR] = {"project-dir", 'C', "DIR",
                            "The project's folder. Default: this one, the nearest above, or those "
                            "below"},
    [OPTION_DIALECT] = {"dialect", 0, "NAME",
                        "snowflake, bigquery, postgres, redshift, duckdb, databricks or trino"},
    [OPTION_TARGET] = {"target", 't', "NAME", "The dbt target to render for"},
    [OPTION_VARS] = {"vars", 0, "YAML", "dbt variables, such as '{region: eu}'"},
    [OPTION_ENV] = {"env", 0, "NAME,...", "Environment variables that env_var may read"},
    [OPTION_DEFAULT_SCHEMA] = {"default-schema", 0, "NAME", "The schema of a bare table name"},
    [OPTION_CATALOG] = {"catalog", 0, "PATH",
                        "A catalog.json with the columns of sources. Default: the one in dbt's "
                        "target folder, if any"},
    [OPTION_TARGET_DIR] = {"target-dir", 0, "DIR",
                           "dbt's target folder, from the project's folder"},
    [OPTION_OUT_DIR] =
        {"out-dir", 0, "DIR",
         "The folder of graph.json, from the project's folder. Default: downwind-out"},
    [OPTION_FORMAT] = {"format", 0, "FORMAT", "How to print the result", "text|json"},
    [OPTION_JSON] = {"json", 0, NULL, "The same as --format json"},
    [OPTION_JSON_FILE] = {"json-file", 0, "PATH", "Also write the result there, as JSON"},
    [OPTION_COLOR] = {"color", 0, "WHEN", "When to use colour", "auto|always|never"},
    [OPTION_THREADS] = {"threads", 0, "N",
                        "How many threads to use. Default: one for each processor"},
    [OPTION_HELP] = {"help", 'h', NULL, "Show this help"},
    [OPTION_VERSION] = {"version", 'V', NULL, "Show the version"},
};

enum {
    EVERYWHERE = OPTION_BIT(OPTION_FORMAT) | OPTION_BIT(OPTION_JSON) |
                 OPTION_BIT(OPTION_JSON_FILE) | OPTION_BIT(OPTION_COLOR) | OPTION_BIT(OPTION_HELP) |
                 OPTION_BIT(OPTION_VERSION),
    READS_PROJECT = OPTION_BIT(OPTION_HEAD) | OPTION_BIT(OPTION_STRICT) |
                    OPTION_BIT(OPTION_PROJECT_DIR) | OPTION_BIT(OPTION_DIALECT) |
                    OPTION_BIT(OPTION_TARGET) | OPTION_BIT(OPTION_VARS) | OPTION_BIT(OPTION_ENV) |
                    OPTION_BIT(OPTION_DEFAULT_SCHEMA) | OPTION_BIT(OPTION_CATALOG) |
                    OPTION_BIT(OPTION_TARGET_DIR) | OPTION_BIT(OPTION_THREADS),
};

static const Command commands[] = {
    {
        .name = "diff",
        .summary = "Say what a branch does to the data, and what must be rebuilt",
        .formats = "text|markdown|json|selector",
        .options = READS_PROJECT | OPTION_BIT(OPTION_BASE) | OPTION_BIT(OPTION_SELECT) |
                   OPTION_BIT(OPTION_FAIL_ON),
        .example = "dbt build --select \"$(downwind diff --format selector)\"",
        .run = diff_command_run,
    },
    {
        .name = "status",
        .summary = "Say what was found in the project, and how much is understood",
        .formats = "text|markdown|json",
        .options = READS_PROJECT | OPTION_BIT(OPTION_OUT_DIR) | OPTION_BIT(OPTION_SELECT),
        .example = "downwind status -C warehouse --dialect bigquery",
        .run = status_command_run,
    },
    {
        .name = "build",
        .summary = "Write the project's graph, with column lineage, to downwind-out/graph.json",
        .formats = "text|markdown|json",
        .options = READS_PROJECT | OPTION_BIT(OPTION_OUT_DIR),
        .example = "downwind build --head main",
        .run = build_command_run,
    },
    {
        .name = "render",
        .operand = "[MODEL...]",
        .summary = "Print the SQL of models, as dbt would compile it",
        .formats = "text|json",
        .options = READS_PROJECT | OPTION_BIT(OPTION_SELECT),
        .example = "downwind render orders --head main",
        .run = render_command_run,
    },
};

const Command *commands_at(size_t index) {
    return index < COUNTOF(commands) ? &commands[index] : NULL;
}

const Option *commands_option(OptionId option) {
    return &options[option];
}

bool commands_takes(const Command *command, OptionId option) {
    return ((EVERYWHERE | (command ? command->options : 0)) & OPTION_BIT(option)) != 0;
}

const char *commands_choices(const Command *command, OptionId option) {
    return command && option == OPTION_FORMAT ? command->formats : options[option].choices;
}
