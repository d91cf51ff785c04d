"""graph.html and `diff --html`, in a real browser."""

import base64
import json
import random
import re
import zlib
from itertools import combinations, pairwise
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from support.programs import ROOT, downwind
from support.project import EXAMPLE, EXAMPLE_EDITS

PLAIN = {"downwind.yml": "dialect: duckdb\n"}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    downwind("build", "-C", EXAMPLE, "--out-dir", folder)
    return (folder / "graph.html").as_uri()


def built(project, files):
    project.write(files)
    project.downwind("build")
    return (project.path / "downwind-out/graph.html").as_uri()


def compared(project, base, head, *arguments):
    project.commit(base)
    project.write(head)
    page = project.path.parent / "change.html"
    project.downwind("diff", "--html", page, *arguments)
    return page.as_uri()


def all_cards_fit(viewer):
    stage = viewer.page.locator("#stage").bounding_box()
    boxes = [card.bounding_box() for card in viewer.page.locator(".card").all()]
    return boxes and all(
        stage[start] <= box[start] and box[start] + box[size] <= stage[start] + stage[size]
        for box in boxes
        for start, size in (("x", "width"), ("y", "height"))
    )


# ---- The files ----


def assert_the_page_holds_the_data(folder, *, is_packed):
    page = (folder / "graph.html").read_text()
    texts = re.findall(r'<script id="\w+" type="text/plain">([^<]*)</script>', page)
    if is_packed:
        lines = [map(base64.b64decode, text.split()) for text in texts]
        texts = [b"".join(zlib.decompress(line) for line in own) for own in lines]
    outline, details = map(json.loads, texts)
    assert {**outline, "details": details} == json.loads((folder / "explain.json").read_text())


def test_the_page_holds_the_data_beside_it(tmp_path):
    downwind("build", "-C", EXAMPLE, "--out-dir", tmp_path)
    assert_the_page_holds_the_data(tmp_path, is_packed=False)


def test_large_data_is_packed_and_no_file_depends_on_the_threads(viewer, project, tmp_path):
    chance = random.Random(0)
    # Repeats of many lengths, at many distances.
    words = ["".join(chance.choices("abcdé<€𝄞", k=length)) for length in range(1, 300)]
    texts = [" ".join(chance.choices(words, k=3)) for _ in range(600)]
    columns = ", ".join(f"a as column_{n}" for n in range(30))
    models = {f"m{n}.sql": f"select '{t}' as t, {columns} from raw" for n, t in enumerate(texts)}
    project.write({**PLAIN, **models})
    for threads in ("1", "3"):
        project.downwind("build", "--out-dir", tmp_path / threads, "--threads", threads)
    for name in ("graph.json", "graph.html", "explain.json"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "3" / name).read_bytes()
    assert_the_page_holds_the_data(tmp_path / "1", is_packed=True)
    viewer.open((tmp_path / "1/graph.html").as_uri())
    viewer.go("node=m599&column=t")
    expect(viewer.section("Formula")).to_contain_text(texts[599])


def test_the_longest_texts_are_cut_to_keep_the_page_small(viewer, project):
    long = " || ".join(f"a || '{n:é>80}'" for n in range(60))
    columns = ", ".join(f"{long} as c{n}" for n in range(4))
    conditions = " and ".join(f"{long} <> '{n}'" for n in range(4))
    models = {f"m{n}.sql": f"select {columns} from raw where {conditions}" for n in range(120)}
    url = built(project, {**PLAIN, **models, "short.sql": "select c0 || 'x' as b from m0 where c1"})
    assert (project.path / "downwind-out/explain.json").stat().st_size < 10e6
    viewer.open(url, "node=m0")
    expect(viewer.section("Conditions")).to_contain_text("Cut short")
    viewer.go("node=m0&column=c0")
    expect(viewer.section("Formula")).to_contain_text("Cut short")
    viewer.go("node=short&column=b")
    expect(viewer.section("Formula")).to_have_text("Formulam0.c0 || 'x'")


# ---- The graph ----


def test_cards_stand_in_dependency_order_and_nothing_is_fetched(viewer, example):
    viewer.open(example)
    assert len(viewer.cards()) == 17
    assert all_cards_fit(viewer)
    chain = ["raw_rides", "stg_rides", "daily_revenue", "finance_dashboard"]
    lefts = [viewer.card(name).bounding_box()["x"] for name in chain]
    assert lefts == sorted(set(lefts))
    assert viewer.requests == [example]
    policy = viewer.page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    assert "connect-src" not in policy


def test_a_fitted_picture_stays_fitted_when_the_window_shrinks(viewer, example):
    viewer.open(example)
    viewer.page.set_viewport_size({"width": 1150, "height": 700})
    viewer.page.evaluate(
        "async () => { for (const _ of '123') await new Promise(requestAnimationFrame) }"
    )
    assert len(viewer.cards()) == 17
    assert all_cards_fit(viewer)


def test_a_card_opens_and_a_column_isolates_its_lineage(viewer, example):
    viewer.open(example)
    before = viewer.card("rider_totals").bounding_box()
    viewer.card("rider_totals").get_by_label("All columns").click()
    assert viewer.cards()["rider_totals"] == ["rider_id", "plan", "rides", "spent"]
    assert viewer.card("rider_totals").bounding_box()["y"] == pytest.approx(before["y"], abs=1)

    viewer.row("rider_totals", "spent").click()
    expect(viewer.title).to_have_text("spent")
    assert viewer.cards() == {
        "raw_rides": ["minutes", "cents_per_minute"],
        "stg_rides": ["fare"],
        "rider_totals": ["spent"],
    }
    assert all_cards_fit(viewer)
    expect(viewer.section("In terms of its sources").locator(".sql")).to_have_text(
        "SUM(ROUND((raw_rides.minutes * raw_rides.cents_per_minute + 100) / 100.0, 2))"
    )
    expect(viewer.section("Conditions on the way")).to_contain_text("GROUP BY")
    expect(viewer.section("Business terms")).to_contain_text("rider spend")

    viewer.page.go_back()
    expect(viewer.title).to_have_text("bike_hire")
    assert len(viewer.cards()) == 17


def test_deep_links(viewer, example):
    viewer.open(example, "node=model.bike_hire.stg_rides&column=FARE&view=downstream")
    assert set(viewer.cards()) == {"stg_rides", "daily_revenue", "rider_totals"}
    viewer.go("node=station_usage&view=near")
    assert set(viewer.cards()) == {"stg_rides", "stg_stations", "station_usage"}
    expect(viewer.section("Conditions on its rows")).to_contain_text("LEFT JOIN ON")
    viewer.go("node=stg_stations&column=station_id")
    expect(viewer.section("Decides the rows of")).to_contain_text("station_usage")
    viewer.go("term=revenue")
    assert viewer.cards()["daily_revenue"] == ["revenue"]
    viewer.go("node=stg_rides&column=%gone")
    expect(viewer.panel.locator(".notice")).to_have_text(
        "This link names %gone, which is not here."
    )
    expect(viewer.title).to_have_text("stg_rides")


def test_search(viewer, example):
    viewer.open(example)
    query, options = viewer.page.get_by_role("combobox"), viewer.page.get_by_role("option")
    viewer.page.keyboard.press("/")
    viewer.page.keyboard.type("rides")
    expect(options.nth(0).locator(".name")).to_have_text("rides")
    query.fill("stg_rides")
    expect(options.nth(0)).to_have_text("stg_ridesmodel")
    query.fill("paid euros")
    expect(options).to_have_text(["revenuedaily_revenue"])
    query.fill("no such words")
    expect(viewer.page.locator("#results")).to_contain_text("No name or description")
    query.fill("stg_rides.fare")
    viewer.page.keyboard.press("Enter")
    expect(viewer.title).to_have_text("fare")


def test_the_keyboard_alone_reaches_a_column_and_its_input(viewer, example):
    viewer.open(example, "node=daily_revenue")
    press, focused = viewer.page.keyboard.press, viewer.page.locator(":focus")
    for key in ("ArrowDown", "Space", "ArrowDown", "ArrowDown"):
        press(key)
    expect(focused).to_have_attribute("title", "revenue")
    press("Enter")
    expect(viewer.title).to_have_text("revenue")
    for key in ("ArrowLeft", "ArrowLeft"):
        press(key)
    expect(focused).to_have_attribute("title", "fare")
    for title in ("daily_revenue", "bike_hire"):
        press("Escape")
        expect(viewer.title).to_have_text(title)
    press("c")
    assert viewer.cards()["stg_riders"] == ["rider_id", "plan"]
    press("?")
    expect(viewer.page.get_by_role("dialog")).to_be_visible()


def test_dragging_pans_and_selects_nothing(viewer, example):
    viewer.open(example)
    before, mouse = viewer.card("stg_rides").bounding_box(), viewer.page.mouse
    mouse.move(before["x"] + 60, before["y"] + 20)
    mouse.down()
    mouse.move(before["x"] + 160, before["y"] + 20, steps=2)
    mouse.up()
    viewer.page.evaluate("() => new Promise(requestAnimationFrame)")
    assert viewer.card("stg_rides").bounding_box()["x"] == pytest.approx(before["x"] + 100, abs=1)
    expect(viewer.title).to_have_text("bike_hire")


def test_the_theme_follows_the_system_until_it_is_chosen(viewer, example):
    def looks():
        return viewer.page.evaluate(
            """() => [getComputedStyle(document.body).backgroundColor,
                      document.querySelector("canvas").toDataURL()]"""
        )

    viewer.open(example)
    light = looks()
    viewer.page.keyboard.press("t")
    dark = looks()
    assert light[0] != dark[0]
    assert light[1] != dark[1]
    viewer.page.reload()
    assert looks()[0] == dark[0]
    viewer.page.evaluate("() => localStorage.clear()")
    viewer.page.reload()
    assert looks()[0] == light[0]
    viewer.page.emulate_media(color_scheme="dark")
    assert looks()[0] == dark[0]


def test_formulas_are_composed_as_explain_composes_them(viewer, project):
    steps = {
        f"d{n}.sql": f"select x * x + length('größe {n}') as x from d{n - 1}" for n in range(1, 30)
    }
    url = built(
        project,
        {
            **PLAIN,
            **steps,
            "raw.sql": "create table raw (id int, a int, b int)",
            "d0.sql": "select id, a + b as x, 1 as one from raw",
            "copy.sql": "select x from d0",
            "bracketed.sql": "select x * 2 as x from copy",
            "twice.sql": "select p.x - q.x as x from d0 p join d0 q on p.id = q.id + 1",
            "padded.sql": "select d0.one as x from raw left join d0 using (id)",
            "loaded.sql": "create table loaded as select x from d0; update loaded set x = x + 1",
        },
    )
    viewer.open(url)
    for name in ("bracketed", "twice", "padded", "loaded", "d2", "d29"):
        viewer.go(f"node={name}&column=x")
        section = viewer.section("In terms of its sources")
        for more in section.locator(".more").all():
            more.click()
        main, *parts = section.locator(".sql").all_text_contents()
        names = section.locator(".part .remark code").all_text_contents()
        defined = "; ".join(f"{part} = {text}" for part, text in zip(names, parts, strict=True))
        explained = project.downwind("explain", f"{name}.x", "--json").json["formula"]
        assert (f"{main} where {defined}" if parts else main) == explained
        assert len(explained) < 3000


def test_a_large_graph_draws_only_what_is_in_sight(viewer, project):
    models = {f"a{n}.sql": "select 1 as x" for n in range(150)}
    models |= {f"b{n}.sql": f"select x from a{n} join a{n // 2} using (x)" for n in range(150)}
    viewer.open(built(project, {**PLAIN, **models}))
    assert viewer.cards() == {}
    viewer.go("node=b77&view=project")
    assert "b77" in viewer.cards()
    assert len(viewer.cards()) < 60


def test_what_is_not_understood_is_named(viewer, dbt_project):
    files = {
        "models/bad.sql": "select from from",
        "models/below.sql": "select x from {{ ref('bad') }}",
    }
    viewer.open(built(dbt_project, files))
    expect(viewer.card("bad")).to_contain_text("not understood")
    expect(viewer.section("Not understood")).to_contain_text("models/bad.sql:1")
    viewer.go("node=below&column=x")
    expect(viewer.panel).to_contain_text("Lineage may be missing: bad was not fully understood.")


def test_an_empty_project_says_so(viewer, dbt_project):
    viewer.open(built(dbt_project, {}))
    expect(viewer.page.locator("#empty")).to_contain_text("This project has no models yet.")
    for key in ("ArrowDown", "c", "f"):
        viewer.page.keyboard.press(key)


HOSTILE = "</script><img src=x onerror=alert(1)><!--<script>@script@&amp;\u2028\u202e`${1}"


def test_hostile_names_descriptions_and_sql_stay_text(viewer, project):
    name = "<img src=x onerror=alert(1)>&#x"
    model = f"select a || '{HOSTILE}' as \"{HOSTILE}\", a as __proto__ from raw where a <> '%s'"
    terms = {"terms": [{"name": HOSTILE, "definition": HOSTILE, "columns": ["constructor.a"]}]}
    base = {
        **PLAIN,
        f"<b>/{name}.sql": model % "",
        "constructor.sql": "select 1 as a",
        "definitions.yml": json.dumps(terms),
    }
    shown = HOSTILE.replace("\u202e", "\\u202e")
    change = compared(project, base, {f"<b>/{name}.sql": model % HOSTILE})
    for url in (built(project, {}), change):
        viewer.open(url, urlencode({"node": name}))
        assert viewer.title.text_content() == name
        viewer.panel.get_by_text("Rendered SQL").click()
        assert shown in viewer.panel.locator(".listing").text_content()
        viewer.section("Columns").get_by_role("link").first.click()
        expect(viewer.title).not_to_have_text(name)
        assert viewer.title.text_content() == shown
        for fragment in (urlencode({"term": HOSTILE}), urlencode({"node": HOSTILE})):
            viewer.go(fragment)
            assert shown in viewer.panel.text_content()
        viewer.page.get_by_role("combobox").fill("onerror")
        assert viewer.page.get_by_role("option").count() > 2
        assert (viewer.page.locator("img").count(), viewer.page.locator("script").count()) == (0, 1)
    assert len(viewer.requests) == 2


# ---- The layout ----

LAY_OUT = """async ([count, pairs]) => {
    const { makeScene } = await import("./scene.js");
    const { GraphNode } = await import("./project.js");
    const nodes = Array.from({ length: count }, (_, n) =>
        new GraphNode({ id: `${n}`, name: "long_name_".repeat(1 + (n % 5)), kind: "model" }));
    const links = pairs.map(([from, to]) => ({ from: nodes[from], to: nodes[to], strands: [] }));
    const view = { kind: "project", nodes, links, rows: new Map() };
    const room = { width: 1000, height: 700 };
    const { cards, strokes } = makeScene(view, new Set(), (text) => text.length * 7, room);
    return { cards: cards.map(({ node, lanes, ...box }) => box), strokes };
}"""


@pytest.fixture
def lay_out(viewer):
    def from_sources(route):
        name = route.request.url.rpartition("/")[2]
        return route.fulfill(path=ROOT / "viewer" / name) if name else route.fulfill(body="")

    viewer.page.route("**/*", from_sources)
    viewer.page.goto("http://viewer.invalid/")
    return lambda count, pairs: viewer.page.evaluate(LAY_OUT, [count, pairs])


def overlap(a, b):
    return all(
        a[start] < b[start] + b[size] and b[start] < a[start] + a[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def pieces_of(stroke):
    """Boxes that cover a stroke."""
    points = [
        (stroke["x1"], stroke["y1"]),
        *(stroke["corners"] or []),
        (stroke["x2"], stroke["y2"]),
    ]
    return [
        {"x": min(x1, x2), "y": min(y1, y2), "width": abs(x2 - x1), "height": abs(y2 - y1)}
        for (x1, y1), (x2, y2) in pairwise(points)
    ]


@pytest.mark.parametrize("has_cycles", [False, True])
def test_no_card_covers_another_or_a_line(lay_out, has_cycles):
    for seed in range(12):
        chance = random.Random(seed)
        count, reach = chance.randint(2, 50), chance.choice([2, 4, 50])
        pairs = {(max(0, n - chance.randint(1, reach)), n) for n in [*range(1, count)] * 2}
        if seed % 3 == 0:
            pairs |= {(a + count * n, b + count * n) for a, b in pairs for n in (1, 2)}
            count *= 3
        if has_cycles:
            pairs |= {(later, earlier) for earlier, later in sorted(pairs)[::5]}
        scene = lay_out(count + 3, [list(pair) for pair in sorted(pairs)])
        cards = scene["cards"]
        pieces = [piece for stroke in scene["strokes"] for piece in pieces_of(stroke)]
        assert not any(overlap(a, b) for a, b in combinations(cards, 2))
        assert not any(overlap(card, piece) for card in cards for piece in pieces)
        assert has_cycles or all(cards[a]["rank"] < cards[b]["rank"] for a, b in pairs)


def test_a_shuffled_tree_has_no_crossing(lay_out):
    names = random.Random(1).sample(range(40), 40)
    strokes = lay_out(40, [[names[(n - 1) // 3], names[n]] for n in range(1, 40)])["strokes"]
    assert not any(
        a["x1"] == b["x1"] and (a["y1"] - b["y1"]) * (a["y2"] - b["y2"]) < 0
        for a, b in combinations(strokes, 2)
    )


def test_separate_parts_are_packed_to_the_shape_of_the_screen(lay_out):
    cards = lay_out(600, [[n, n + 1] for n in range(0, 600, 2)])["cards"]
    assert 1 < max(card["x"] for card in cards) / max(card["y"] for card in cards) < 2


def test_a_long_chain_is_folded(lay_out):
    cards = lay_out(16, [[n, n + 1] for n in range(15)])["cards"]
    assert max(card["x"] + card["width"] for card in cards) < 1500


# ---- A change ----


def tone_of(element):
    tones = {"broken", "breaking", "unknown", "reached", "added", "same"}
    return next(iter(tones & set(element.get_attribute("class").split())), None)


def test_the_page_of_the_example_change(viewer, project):
    project.copy_in(EXAMPLE)
    files = EXAMPLE_EDITS.rglob("*.sql")
    head = {str(path.relative_to(EXAMPLE_EDITS)): path.read_text() for path in files}
    viewer.open(compared(project, {}, head))
    expect(viewer.title).to_have_text("1 broken reader and 3 breaking changes")
    assert all_cards_fit(viewer)
    cards = {name: tone_of(viewer.card(name)) for name in viewer.cards()}
    assert {name: tone for name, tone in cards.items() if tone} == {
        "stg_riders": "same",
        "stg_rides": "breaking",
        "stg_stations": "breaking",
        "rider_totals": "breaking",
        "station_usage": "broken",
        "daily_revenue": "reached",
        "finance_dashboard": "reached",
        "build_staging": "reached",
        "build_marts": "reached",
    }
    assert "daily_minutes" not in cards
    rows = {
        ("stg_rides", "fare"): "breaking",
        ("stg_rides", "minutes"): "same",
        ("stg_stations", "district"): "breaking",
        ("stg_stations", "area"): "added",
        ("rider_totals", "spent"): "reached",
        ("rider_totals", "plan"): None,  # the same formula, over other rows
    }
    assert {place: tone_of(viewer.row(*place)) for place in rows} == rows
    expect(viewer.row("stg_rides", "fare")).to_have_css("background-color", "rgb(255, 242, 217)")
    expect(viewer.row("stg_rides", "minutes").get_by_label("proved equivalent")).to_be_visible()
    expect(viewer.section("Will fail")).to_contain_text("station_usage still reads stg_stations.")

    viewer.row("stg_rides", "fare").click()
    expect(viewer.title).to_have_text("fare")
    was, now = viewer.panel.locator(".was"), viewer.panel.locator(".now")
    assert was.bounding_box()["y"] == now.bounding_box()["y"]
    expect(was.locator("del")).to_have_text(["(", "+ 100)"])
    expect(now).to_contain_text("ROUND(raw_rides.minutes * raw_rides.cents_per_minute / 100.0, 2)")


def test_nothing_that_may_differ_has_a_check(viewer, dbt_project):
    base = {
        "models/top.sql": "select id, a from raw",
        "models/tidied.sql": "select id, a from {{ ref('top') }}",
        "models/garbled.sql": "select id from raw",
        "models/below.sql": "select id from {{ ref('garbled') }}",
        "models/gone.sql": "select id from {{ ref('top') }}",
        "models/orphan.sql": "select id from {{ ref('gone') }}",
    }
    head = {
        "models/top.sql": "select id, a from raw where a > 0",
        "models/tidied.sql": "select t.id, t.a from {{ ref('top') }} t",
        "models/garbled.sql": "select id from from",
        "models/gone.sql": None,
    }
    viewer.open(compared(dbt_project, base, head))
    viewer.page.keyboard.press("c")
    cards = {name: tone_of(viewer.card(name)) for name in viewer.cards() if "raw" not in name}
    assert cards == {
        "top": "breaking",
        "tidied": "reached",
        "garbled": "unknown",
        "below": "unknown",
        "gone": "breaking",
        "orphan": "broken",
    }
    assert viewer.page.locator(".card .check-icon").count() == 0
    expect(viewer.section("Not understood")).to_contain_text("models/garbled.sql:1")
    assert viewer.card("top").bounding_box()["x"] < viewer.card("gone").bounding_box()["x"]


def test_a_new_column_is_added_even_below_another_new_one(viewer, project):
    base = {**PLAIN, "a.sql": "select 1 as x", "b.sql": "select x from a"}
    head = {"a.sql": "select 1 as x, 2 as y", "b.sql": "select x, y from a"}
    viewer.open(compared(project, base, head))
    expect(viewer.row("b", "y").locator(".note")).to_have_text("added")


@pytest.mark.parametrize(
    ("head", "verdict"),
    [
        ({}, "No change to the data"),
        ({"models/a.sql": "select (1) as x"}, "No change to the data"),
        ({"models/a.sql": "select 1 as x, 2 as y"}, "No breaking change"),
        ({"models/a.yml": "models: ["}, "1 refusal"),
    ],
)
def test_the_verdict(viewer, dbt_project, head, verdict):
    viewer.open(compared(dbt_project, {"models/a.sql": "select 1 as x"}, head))
    assert viewer.title.text_content() == dbt_project.downwind("diff").stdout.splitlines()[0]
    expect(viewer.title).to_contain_text(verdict)


DAG = """
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("daily", schedule="@daily"):
    load = BashOperator(task_id="load", bash_command="load.sh")
    build = BashOperator(task_id="build", bash_command="dbt run --select %s")
    load >> build
"""


def test_tasks_stand_before_what_they_run_and_their_changes_are_shown(viewer, dbt_project):
    base = {
        "models/a.sql": "select 1 as x",
        "models/b.sql": "select x from {{ ref('a') }}",
        "models/c.sql": "select 3 as x",
        "dags/daily.py": DAG % "a b c",
    }
    viewer.open(built(dbt_project, base), "node=build")
    lefts = [viewer.card(name).bounding_box()["x"] for name in ("load", "build", "a", "b")]
    assert lefts == sorted(set(lefts))
    expect(viewer.section("Runs").locator(".name")).to_have_text(["a", "b", "c"])
    viewer.go("dag=daily")
    expect(viewer.panel).to_contain_text("@daily")

    viewer.open(compared(dbt_project, {}, {"models/a.sql": "select 2 as x"}))
    assert (tone_of(viewer.card("build")), "load" in viewer.cards()) == ("reached", False)
    dbt_project.git("checkout", ".")
    viewer.page.goto("about:blank")
    viewer.open(compared(dbt_project, {}, {"dags/daily.py": DAG % "a b"}))
    assert tone_of(viewer.card("build")) == "breaking"
    expect(viewer.section("Schedules")).to_contain_text("It no longer runs c.")


def test_a_page_does_not_change_the_report_and_a_failure_to_write_is_an_error(dbt_project):
    dbt_project.commit({"models/a.sql": "select 1 as x"})
    dbt_project.write({"models/a.sql": "select 2 as x"})
    page = dbt_project.path.parent / "change.html"
    assert dbt_project.diff("--html", str(page)) == dbt_project.diff()
    dbt_project.downwind("diff", "--html", page, "--fail-on", "breaking", code=1)
    assert "cannot" in dbt_project.downwind("diff", "--html", page / "x", code=3).stderr
