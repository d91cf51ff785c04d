/* microbatch.c - an incremental model that dbt builds one period at a time. */
#include "jinja/modules/calendar.h"
#include "review/build/task.h"

/* Each is several statements, and a full build of many years would take hours. */
enum { BATCH_LIMIT = 2000 };

/* Sets the fields that are finer than `unit` to their first value, and moves on by `count` units.
 */
static int64_t period_start(int64_t moment, size_t unit, int64_t count) {
    JinjaFields fields = jinja_calendar_fields(moment);
    for (size_t i = unit + 1; i < JINJA_FIELD_COUNT; i++)
        fields.at[i] = i <= JINJA_DAYS;
    if (unit < JINJA_DAYS) {
        int64_t months = fields.at[JINJA_YEARS] * 12 + fields.at[JINJA_MONTHS] - 1 +
                         count * (unit == JINJA_YEARS ? 12 : 1);
        fields.at[JINJA_YEARS] = months / 12;
        fields.at[JINJA_MONTHS] = months % 12 + 1;
    }
    jinja_calendar_micros(fields, &moment);
    return unit < JINJA_DAYS ? moment
                             : moment + count * (unit == JINJA_DAYS ? JINJA_DAY : JINJA_HOUR);
}

static Str moment_text(Arena *out, int64_t moment) {
    Buf text = {out};
    jinja_calendar_format(&text, (JinjaMoment){moment}, STR("%Y-%m-%d %H:%M:%S+00:00"));
    return buf_str(&text);
}

static bool find_unit(Task *task, size_t *unit) {
    static const char *const names[] = {[JINJA_YEARS] = "year",
                                        [JINJA_MONTHS] = "month",
                                        [JINJA_DAYS] = "day",
                                        [JINJA_HOURS] = "hour"};
    for (*unit = 0; *unit < COUNTOF(names); ++*unit)
        if (str_is(data_text(data_get(task->config, "batch_size")), names[*unit]))
            return true;
    return task_fail(task, "its batch_size must be hour, day, month or year");
}

static bool find_start(Task *task, size_t unit, int64_t now, int64_t *start) {
    JinjaMoment begin;
    bool has_time;
    int64_t lookback = data_int_or(data_get(task->config, "lookback"), 1);
    if (!jinja_calendar_parse_iso(data_text(data_get(task->config, "begin")), &begin, &has_time) ||
        task_setting(task, "event_time").len == 0 || lookback < 0)
        return task_fail(task, "a microbatch model needs an event_time, and a date as its begin");
    *start = task->live.is_incremental && lookback <= BATCH_LIMIT
                 ? period_start(now, unit, -lookback)
                 : period_start(begin.micros, unit, 0);
    if (lookback > BATCH_LIMIT || period_start(*start, unit, BATCH_LIMIT) <= now)
        return task_refuse(task, "it would take over %d batches", BATCH_LIMIT);
    return true;
}

bool microbatch_build(Task *task) {
    int64_t now = task->site->started_at * JINJA_SECOND, start = 0;
    size_t unit;
    if (!find_unit(task, &unit) || !find_start(task, unit, now, &start))
        return false;
    bool is_first = true;
    do {
        int64_t end = period_start(start, unit, 1);
        task->live.batch_start = moment_text(task->arena, start);
        task->live.batch_end = moment_text(task->arena, end);
        Str query;
        if (!template_render_sql(task, task->resource, &query, NULL) ||
            !(is_first ? hooks_run_before(task) : task_begin_transaction(task)) ||
            !(task->live.is_incremental ? incremental_apply(task, query)
                                        : model_create_table(task, query)) ||
            !(end > now ? hooks_run_after(task) : task_commit(task)))
            return false;
        task->live.is_incremental = true;
        task->live.is_full_refresh = is_first = false;
        start = end;
    } while (start <= now);
    return true;
}
