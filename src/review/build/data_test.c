/* data_test.c - run a generic or singular test. Its failing rows are counted and never stored. */
#include "review/build/task.h"

/* The test's own config, or else what its macro set, or else dbt's default. */
static Str setting(const Task *task, const Data *from_macro, const char *key, const char *usual) {
    Str value = data_text(data_get(task->config, key));
    if (value.len == 0 || str_is(value, usual))
        value = data_text(data_get(from_macro, key));
    return value.len > 0 ? value : str_from(usual);
}

bool data_test_run(Task *task) {
    Str failing;
    const Data *from_macro;
    if (!template_render_sql(task, task->resource, &failing, &from_macro))
        return false;
    Str limit = setting(task, from_macro, "limit", "");
    Str query =
        FILL(task->arena,
             "select {count} as failures, {count} {warn_if} as should_warn, "
             "{count} {error_if} as should_error\n"
             "from (\n{failing}\n{limited}{limit}\n) dbt_internal_test",
             {"count", setting(task, from_macro, "fail_calc", "count(*)")},
             {"warn_if", setting(task, from_macro, "warn_if", "!= 0")},
             {"error_if", setting(task, from_macro, "error_if", "!= 0")}, {"failing", failing},
             {"limited", limit.len > 0 ? STR("limit ") : limit}, {"limit", limit});
    Rows result;
    if (!task_query(task, query, &result))
        return false;
    if (result.rows.len != 1 || result.names.len != 3)
        return task_fail(task, "its fail_calc does not give one value");
    const Str *cells = result.rows.items[0].items;
    Str count = cells[0];
    if (!str_to_int(str_take_until(&count, '.'), &task->node->failures))
        return task_fail(task, "its fail_calc gives no number");
    bool is_error = str_eq_nocase(setting(task, from_macro, "severity", "ERROR"), STR("error"));
    if (is_error && str_is(cells[2], "true"))
        task->node->verdict = TEST_FAILED;
    else if (str_is(cells[1], "true"))
        task->node->verdict = TEST_WARNED;
    else
        task->node->failures = 0; /* as dbt reports what is within the thresholds */
    return true;
}
