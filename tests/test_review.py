"""`review` from end to end, against a `prod` that real dbt built."""

import re

import pytest

from support.reviewed_shop import RAW, by_name, causes, counts, findings, new_shop, statuses
from support.warehouse import new_warehouse

# For what no SQL of the engine's bears on. Its first parameter, so that dbt still runs once.
one_engine = pytest.mark.parametrize("built", ["postgres"], indirect=True)


@pytest.fixture(scope="module", params=["postgres", "duckdb"])
def built(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviewed")
    shop = new_shop(folder, new_warehouse(request.param, folder / "warehouse", request))
    shop.warehouse.query(RAW)
    shop.project.dbt("build", "--target", "prod", env=shop.env)
    before = shop.warehouse.contents("prod")
    yield shop
    assert shop.warehouse.contents("prod") == before
    assert shop.warehouse.schemas() <= {"raw", "prod", "dev"}


@pytest.fixture
def shop(built, tmp_path):
    return built.copy(tmp_path)


@pytest.fixture
def own_shop(built, tmp_path):
    return built.copy(tmp_path, with_warehouse=True)


def discount_vouchers(shop):
    formula = " case when method = 'voucher' then cents - 1 else cents end as cents,"
    shop.edit("models/stg_payments.sql", " cents,", formula)


def test_a_formula_is_shown_beside_each_difference_that_it_makes(shop):
    discount_vouchers(shop)
    report = shop.report(code=1)
    assert counts(report) == {
        ("stg_payments", "changed_values", "cents"): 25,
        ("orders", "changed_values", "total"): 10,
        ("customers", "changed_values", "total"): 2,
    }
    for found in report["findings"]:
        assert (causes(found), found["drift"]) == ([("stg_payments", "cents")], False)
        assert "voucher" in found["causes"][0]["now"]
    assert report["findings"][0]["examples"] == [
        {"key": {"payment_id": str(n)}, "was": str(10 * n), "now": str(10 * n - 1)}
        for n in (4, 8, 12)
    ]
    assert statuses(report) == {
        **dict.fromkeys(("stg_payments", "orders", "customers"), "finding"),
        **{"paid": "passes_on", "methods": "proved", "ledger": "not_validated"},
    }
    assert (report["audits"]["passed"], report["audits"]["skipped"]) == (4, 1)
    assert report["review_schema"]["dropped"]
    assert re.fullmatch(r"review_\d{8}t\d{6}z_\w{7}_\w{6}", report["review_schema"]["name"])
    assert "full outer join" in (shop.project.path / report["recall"]).read_text()


def test_a_condition_is_shown_beside_the_rows_that_it_drops(shop):
    shop.edit("models/stg_payments.sql", "'payments') }}", "'payments') }} where id > 10")
    report = shop.report("--downstream", "all", "--select", "methods", code=1)
    assert counts(report) == {
        ("stg_payments", "row_count", None): -10,
        ("stg_payments", "target_only", None): 10,
        ("methods", "row_count", None): -10,
        ("methods", "target_only", None): 10,
    }
    for found in report["findings"]:
        assert found["causes"][0]["added"] == [{"label": "WHERE", "text": "payments.id > 10"}]
    assert by_name(report)["methods"]["comparison"]["method"] == "multiset"


def test_a_change_without_effect_on_this_data_passes(shop):
    shop.edit("models/stg_payments.sql", " cents,", " abs(cents) as cents,")
    report = shop.report("--downstream", "all", code=0)
    assert set(by_name(report, "validated")) == {"stg_payments", "orders", "customers", "ledger"}
    assert {node["status"] for node in report["validated"]} == {"ok"}
    aside = {
        (node["name"], column["name"]): column["set_aside"]
        for node in report["nodes"]
        for column in (node["comparison"] or {"columns": []})["columns"]
        if column["set_aside"]
    }
    assert aside == {
        ("orders", "loaded_at"): "may differ on every run, through now()",
        ("orders", "run_id"): "may differ on every run, through {{ invocation_id }}",
        ("customers", "loaded_at"): "may differ on every run, through now() in orders",
    }


@one_engine
def test_a_change_to_a_load_time_is_not_set_aside(shop):
    shop.edit("models/orders.sql", "now() as", "now() - interval '1 day' as")
    report = shop.report(code=1)
    assert counts(report) == {
        ("orders", "changed_values", "loaded_at"): 40,
        ("customers", "changed_values", "loaded_at"): 8,
    }
    assert all(found["may_vary"] for found in report["findings"])


def test_a_difference_that_no_change_explains_is_drift(own_shop):
    own_shop.warehouse.query(
        "insert into raw.orders values (41, 1, 'placed');"
        "update raw.orders set status = 'returned' where id = 2"
    )
    own_shop.edit("models/orders.sql", "paid.total,", "paid.total + 1 as total,")
    report = own_shop.report("--downstream", "none", code=1)
    assert {
        key[1:]: (found["count"], found["drift"]) for key, found in findings(report).items()
    } == {
        ("row_count", None): (1, True),
        ("branch_only", None): (1, True),
        ("changed_values", "status"): (1, True),
        ("changed_values", "total"): (40, False),
    }
    assert report["baseline"]["drifted"] == ["orders"]


@one_engine
def test_a_change_upstream_that_had_no_effect_explains_nothing(own_shop):
    own_shop.warehouse.query("update prod.orders set total = 0 where order_id = 1")
    own_shop.edit("models/stg_payments.sql", " cents,", " abs(cents) as cents,")
    [found] = own_shop.report(code=1)["findings"]
    assert (found["node"], found["count"], found["drift"]) == ("orders", 1, True)


def test_columns_and_types_are_compared(shop):
    shop.edit("models/customers.sql", ", max(loaded_at) as loaded_at", ", count(*) as orders")
    shop.edit("models/customers.sql", "sum(total) as", "cast(sum(total) as integer) as")
    report = shop.report(code=1)
    assert set(counts(report)) == {
        ("customers", "column_removed", "loaded_at"),
        ("customers", "column_added", "orders"),
        ("customers", "column_retyped", "total"),
    }
    assert report["summary"]["drift"] == 0


@one_engine
def test_a_join_that_fans_out_is_reported_as_duplicate_keys(shop):
    twice = (
        "'orders') }} cross join (select 1 as copy union all select 2) c where id = 1 or copy = 1"
    )
    shop.edit("models/stg_orders.sql", "'orders') }}", twice)
    report = shop.report("--downstream", "none", code=1)
    assert counts(report) == {
        ("stg_orders", "duplicate_keys", None): 1,
        ("stg_orders", "row_count", None): 1,
        ("stg_orders", "branch_only", None): 1,
        ("unique_stg_orders_order_id", "audit_failed", None): 1,
    }
    assert report["findings"][0]["examples"] == [{"key": {"order_id": "1"}}]


def test_a_copy_does_not_hide_a_new_formula_in_old_rows(shop):
    shop.edit("models/ledger.sql", " cents,", " cents + 1 as cents,")
    report = shop.report(code=1)
    ledger = by_name(report)["ledger"]
    assert counts(report) == {("ledger", "changed_values", "cents"): 100}
    assert (ledger["start"], ledger["rerun_start"]) == ("full_refresh", "copy")
    assert ledger["rerun_comparison"]["changed"] == 0
    assert by_name(shop.report("--no-clone", code=1))["ledger"]["rerun_start"] is None


@one_engine
def test_a_change_to_the_incremental_branch_alone_is_seen(shop):
    shop.edit("models/ledger.sql", " cents,", " cents {{ '+ 1' if is_incremental() }} as cents,")
    shop.edit("models/ledger.sql", "paid_on > (", "paid_on >= (")
    [found] = shop.report(code=1)["findings"]
    assert found["message"] == "1 of 100 values changed, after an incremental run"
    assert not found["drift"]


@pytest.mark.parametrize("start", [[], ["--no-clone"]])
def test_a_snapshot_is_compared_by_its_current_rows(shop, start):
    formula = " replace(status, 'cancelled', 'void')"
    shop.edit("snapshots/order_history.sql", ", status from", f",{formula} as status from")
    report = shop.report(*start, code=1)
    assert counts(report)["order_history", "changed_values", "status"] == 4
    assert by_name(report)["order_history"]["comparison"]["same"] == 36


@one_engine
def test_a_copy_does_not_hide_a_column_that_a_snapshot_does_not_watch(shop):
    shop.edit("snapshots/order_history.sql", " customer_id,", " customer_id + 1 as customer_id,")
    [found] = shop.report(code=1)["findings"]
    assert found["message"] == "40 of 40 values changed, when it is taken afresh"


@one_engine
def test_a_snapshot_that_is_dated_by_another_column_differs(shop):
    dated = "updated_at='cast(\\'2020-01-01\\' as timestamp)', check_cols"
    shop.edit("snapshots/order_history.sql", "check_cols", dated)
    assert counts(shop.report(code=1)) == {
        ("order_history", "changed_values", "dbt_updated_at"): 40
    }


@one_engine
def test_a_seed_is_compared(shop):
    shop.edit("seeds/regions.csv", "south,2", "south,3")
    report = shop.report("--key", "regions=region", code=1)
    assert counts(report) == {("regions", "changed_values", "rate"): 1}
    assert causes(report["findings"][0]) == [("regions", "rate")]


@one_engine
def test_a_space_in_a_seeds_header_renames_the_column(shop):
    shop.edit("seeds/regions.csv", "region,rate", "region, rate")
    found = shop.report(code=1)["findings"]
    assert [(each["kind"], each["column"], each["drift"]) for each in found] == [
        ("column_removed", "rate", False),
        ("column_added", " rate", False),
    ]


@one_engine
def test_a_failed_unit_test_is_a_finding_and_hooks_are_announced(shop):
    shop.edit(
        "models/statuses.sql", "count(*)", "count(*) + case when count(*) = 2 then 1 else 0 end"
    )
    result = shop.review("--json", code=1)
    assert list(counts(result.json)) == [("statuses_are_counted", "unit_test_failed", None)]
    assert "statuses runs its post-hook: analyze {{ this }}" in result.stderr


@one_engine
def test_a_changed_hook_is_shown_as_sql(shop):
    hooks = "[{'sql': 'update {{ this }} set orders = 0', 'transaction': false}, 'select 1']"
    shop.edit("models/statuses.sql", "'analyze {{ this }}'", hooks)
    text = re.sub("[«»]", "", shop.review(code=1).stdout)
    assert "was post-hook: analyze {{ this }}\n" in text
    assert "update {{ this }} set orders = 0 (outside the transaction); select 1\n" in text


@one_engine
def test_a_rule_for_a_column_that_is_not_there_gets_a_warning(shop):
    shop.project.commit({"downwind.yml": "review: {exclude_columns: [_synced_at, run_idd]}"})
    discount_vouchers(shop)
    flags = ["--exclude-column=cnets", "--exclude-column=STATUS", "--tolerance=orders.cents=1"]
    assert {(w["message"], w["hint"]) for w in shop.report(*flags, code=1)["warnings"]} == {
        ("nothing that was compared has a column 'cnets' to exclude", "Did you mean 'cents'?"),
        ("nothing that was compared has a column 'run_idd' to exclude", "Did you mean 'run_id'?"),
        ("orders has no column 'cents' to give a tolerance", None),
    }


@one_engine
def test_a_model_that_fails_is_a_finding_and_its_readers_are_not_validated(shop):
    shop.edit("models/stg_payments.sql", " cents,", "")
    report = shop.report(code=1)
    assert findings(report)["orders", "build_failed", None]
    assert findings(report)["ledger", "broken_reader", None]
    assert statuses(report)["customers"] == "not_validated"
    assert "customers" in [gap["node"] for gap in report["incomplete"]]


@one_engine
def test_a_new_model_has_nothing_to_compare_with(shop):
    shop.project.write({"models/new.sql": "select count(*) as n from {{ ref('orders') }}"})
    assert statuses(shop.report(code=0)) == {"new": "built"}


@one_engine
def test_a_new_model_is_compared_with_the_table_that_it_takes_over(shop):
    old = shop.project.path / "models/ledger.sql"
    sql = old.read_text().replace(" cents,", " cents + 1 as cents,")
    old.unlink()
    shop.project.write({"models/renamed.sql": "{{ config(alias='ledger') }}" + sql})
    node = by_name(shop.report(code=1))["renamed"]
    assert (node["start"], node["comparison"]["same"]) == ("full_refresh", 0)


@one_engine
def test_a_missing_table_is_incomplete_and_all_missing_is_the_wrong_target(own_shop):
    own_shop.warehouse.query("drop table prod.customers")
    own_shop.edit("models/orders.sql", "paid.total,", "abs(paid.total) as total,")
    report = own_shop.report(code=2)
    assert (report["status"], report["baseline"]["missing"]) == ("incomplete", ["customers"])
    report = own_shop.report("--against", "dev", code=3)
    assert (report["error"]["code"], report["review_schema"]) == ("C774", None)


def test_a_model_past_the_size_guard_is_incomplete(shop):
    shop.edit("models/ledger.sql", " cents,", " abs(cents) as cents,")
    comparison = by_name(shop.report("--max-rows", "99", code=2))["ledger"]["comparison"]
    assert (comparison["method"], comparison["target_rows"]) == ("counts", 100)
    assert comparison["changed"] is None
    shop.report("--max-rows", "100", code=0)

    bounded = ("--max-rows", "99", "--bounded", "14d")
    comparison = by_name(shop.report(*bounded, code=2))["ledger"]["comparison"]
    assert (comparison["from"], comparison["same"]) == ("2024-03-27", 15)
    shop.edit("models/ledger.sql", "abs(cents)", "cents + 1")
    assert counts(shop.report(*bounded, code=1)) == {("ledger", "changed_values", "cents"): 15}


@one_engine
def test_tolerances_and_exclusions_come_from_the_base(shop):
    settings = """
review:
  tolerances: {by_column: {cents: {absolute: 1}}}
  models: {orders: {exclude_columns: [TOTAL]}}
"""
    meta = (
        "critical: true, downwind: {review: {tolerances: {by_column: {total: {relative: 0.01}}}}}"
    )
    shop.edit("models/properties.yml", "critical: true", meta)
    shop.project.commit({"downwind.yml": settings})
    discount_vouchers(shop)
    assert [node["notes"][0] for node in shop.report(code=0)["nodes"] if node["notes"]] == [
        "cents differs within its tolerance of 1 on 25 rows",
        "total set aside: excluded by the review's settings",
        "total differs within its tolerance of 1% on 2 rows",
    ]
    shop.project.write({"downwind.yml": settings.replace("absolute: 1", "absolute: 5")})
    assert list(counts(shop.report(code=1))) == [("stg_payments", "changed_values", "cents")]


@one_engine
def test_the_reports_keep_their_order(shop, tmp_path):
    discount_vouchers(shop)
    text = shop.review("--markdown", tmp_path / "review.md", "--max-rows", "50", code=1).stdout
    assert [line for line in text.splitlines() if re.match(r"[A-Z][\w ]+$", line)] == [
        *("Review has 2 findings", "Findings", "What changed", "Impact", "Incomplete coverage"),
        *("Baseline", "Tests", "Run"),
    ]
    assert "because the formula of stg_payments.cents changed" in text
    markdown = (tmp_path / "review.md").read_text()
    assert markdown.startswith("### **Review has 2 findings**\n\n| Changed |")
    assert "- **2.** `customers.total`: 2 of 8 values changed" in markdown
    evidence = re.findall(r"<details><summary>(.*?)</details>", markdown, flags=re.DOTALL)
    assert len(evidence) == 2
    assert "`total`" in evidence[0]
    assert "status" not in evidence[0]
