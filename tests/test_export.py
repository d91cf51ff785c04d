"""The exports, as the tools that read them see them, and hostile text in every output."""

import csv
import io
import json
import re
import shutil
import types
import typing
import unicodedata
from typing import Any
from xml.etree import ElementTree

import attrs
import pytest
from openlineage.client.event_v2 import JobEvent
from openlineage.client.facet_v2 import (
    column_lineage_dataset,
    documentation_dataset,
    job_type_job,
    schema_dataset,
    tags_dataset,
)
from openlineage.client.serde import Serde

from support.markdown import Rendered
from support.programs import downwind, run
from support.project import DBT_FILES, EXAMPLE, Project

# ---- OpenLineage ----

FACETS = {
    "jobType": job_type_job.JobTypeJobFacet,
    "schema": schema_dataset.SchemaDatasetFacet,
    "documentation": documentation_dataset.DocumentationDatasetFacet,
    "tags": tags_dataset.TagsDatasetFacet,
    "columnLineage": column_lineage_dataset.ColumnLineageDatasetFacet,
}


def construct(kind: Any, value: Any) -> Any:
    """Build the official client's object. A missing, unknown or mistyped member fails."""
    arguments = typing.get_args(kind)
    origin = typing.get_origin(kind)
    if origin in (types.UnionType, typing.Union):
        return construct(arguments[0], value)
    assert isinstance(value, origin or (dict if attrs.has(kind) else kind))
    if origin is list:
        return [construct(arguments[0], item) for item in value]
    if origin is dict:
        is_facets = arguments[1].__name__.endswith("Facet")
        return {k: construct(FACETS[k] if is_facets else arguments[1], v) for k, v in value.items()}
    if not attrs.has(kind):
        return value
    hints = typing.get_type_hints(kind)
    members = {k.lstrip("_"): construct(hints[k], v) for k, v in value.items()}
    members.pop("schemaURL", None)  # the client sets its own
    return kind(**members)


def without_empty(value: Any) -> Any:
    if isinstance(value, list):
        return [without_empty(item) for item in value]
    if isinstance(value, dict):
        return {k: without_empty(v) for k, v in value.items() if v not in ([], {})}
    return value


def events_of(text: str) -> dict[str, Any]:
    """The events by their jobs. Each is just what the client writes for the same content."""
    events = [json.loads(line) for line in text.splitlines()]
    for event in events:
        assert without_empty(Serde.to_dict(construct(JobEvent, event))) == without_empty(event)
    return {event["job"]["name"]: event for event in events}


def subtypes(fields: list[Any]) -> dict[str, str]:
    return {
        f"{field['name'].split('.')[-1]}.{field['field']}": " ".join(
            f"{each['type']}/{each['subtype']}" for each in field["transformations"]
        )
        for field in fields
    }


def test_the_example_is_what_the_official_client_would_send():
    result = downwind("export", "openlineage", "-C", EXAMPLE, env={"SOURCE_DATE_EPOCH": "86400"})
    events = events_of(result.stdout)
    built = downwind("list", "models", "seeds", "--json", "-C", EXAMPLE).json["nodes"]
    assert {name for name in events if not name.startswith("task.")} == {n["id"] for n in built}
    assert {event["eventTime"] for event in events.values()} == {"1970-01-02T00:00:00Z"}
    tags = events["model.bike_hire.daily_revenue"]["outputs"][0]["facets"]["tags"]["tags"]
    assert tags == [{"key": "term", "value": "revenue", "field": "revenue"}]


@pytest.mark.parametrize(
    ("sql", "of_value", "of_rows"),
    [
        ("select a as v from t", {"t.a": "DIRECT/IDENTITY"}, {}),
        (
            "select a + sum(b) as v from t where c > 0 group by a having max(d) > 0",
            {"t.a": "DIRECT/TRANSFORMATION", "t.b": "DIRECT/AGGREGATION"},
            {"t.a": "INDIRECT/GROUP_BY", "t.c": "INDIRECT/FILTER", "t.d": "INDIRECT/FILTER"},
        ),
        (
            "select sum(a) over (partition by b order by c) as v from t order by d limit 1",
            {"t.a": "DIRECT/AGGREGATION", "t.b": "INDIRECT/WINDOW", "t.c": "INDIRECT/WINDOW"},
            {"t.d": "INDIRECT/SORT"},
        ),
        (
            "select list(a order by b) as v from t",
            {"t.a": "DIRECT/AGGREGATION", "t.b": "INDIRECT/SORT"},
            {},
        ),
        (
            "select 1 as v from t left join (select u.a from u where u.b > 0) u on u.a = t.a",
            {},
            {"t.a": "INDIRECT/JOIN", "u.a": "INDIRECT/JOIN", "u.b": "INDIRECT/JOIN"},
        ),
        (
            "select 1 as v from t "
            "left join (select u.a from u where u.b > 0 group by 1) u on u.a = t.a",
            {},
            {
                "t.a": "INDIRECT/JOIN",
                "u.a": "INDIRECT/JOIN INDIRECT/GROUP_BY",
                "u.b": "INDIRECT/FILTER",
            },
        ),
        (
            "select a as v from t union select b from u",
            {"t.a": "DIRECT/IDENTITY", "u.b": "DIRECT/IDENTITY"},
            {"t.a": "INDIRECT/GROUP_BY", "u.b": "INDIRECT/GROUP_BY"},
        ),
    ],
)
def test_subtypes(project, sql, of_value, of_rows):
    project.write({"downwind.yml": "dialect: duckdb\n", "answer.sql": sql})
    text = project.downwind("export", "openlineage", "--namespace", "duckdb://lake").stdout
    (event,) = events_of(text).values()
    lineage = event["outputs"][0]["facets"]["columnLineage"]
    assert subtypes(lineage["fields"]["v"]["inputFields"]) == of_value
    assert subtypes(lineage["dataset"]) == of_rows
    assert {dataset["namespace"] for dataset in event["inputs"]} == {"duckdb://lake"}


def test_an_export_says_when_it_may_lack_lineage(dbt_project):
    dbt_project.write(
        {"models/fine.sql": "select a from t", "models/garbled.sql": "select from from"}
    )
    assert "may lack lineage" in dbt_project.downwind("export", "csv").stderr
    dbt_project.downwind("export", "csv", "--strict", code=2)
    assert dbt_project.downwind("export", "csv", "--strict", "-s", "fine").stderr == ""


# ---- Hostile text ----

NAMES = (
    "=1+1",
    " @SUM(A1)",
    "-2+3",
    "\uff1d1",
    'a","b;=c',
    '"]; n99 [label="x',
    '"] --> n99["x',
    "<img src=x onerror=y>",
    "</td></tr>&amp;",
    "[link](http://example.com) www.example.com",
    "`a` | *b* \\| _c_",
    "\\N\\",
    "%%{init: {}}%% #quot; fa:fa-ban",
    "::error::x",
    "é😀",
)
CONTROLS = ("a\x1b[2Jb", "a\nb\rc", "a\u202eb", "a\x9bb")
TEXT = " ".join(NAMES + CONTROLS)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@pytest.fixture(scope="module")
def hostile(tmp_path_factory: pytest.TempPathFactory) -> Project:
    project = Project(tmp_path_factory.mktemp("hostile"))
    names = [quoted(name) for name in NAMES + CONTROLS]
    literal = "'" + TEXT + "'"
    described = [{"name": "joined", "description": TEXT}, *({"name": f"no {n}"} for n in NAMES)]
    properties = {
        "models": [{"name": "top", "description": TEXT, "columns": described}],
        "sources": [
            {
                "name": "raw",
                "tables": [{"name": n, "identifier": f"t{i}"} for i, n in enumerate(NAMES)],
            }
        ],
    }
    terms = [{"name": n, "definition": TEXT, "owner": n, "columns": ["top.joined"]} for n in NAMES]
    project.write(
        {
            **DBT_FILES,
            "models/base.sql": f"select {', '.join(names)} from {quoted(NAMES[7])}",
            "models/top.sql": f"select {' || '.join(names)} || {literal} as joined "
            f"from {{{{ ref('base') }}}} where {names[0]} <> {literal}",
            "models/schema.yml": json.dumps(properties, ensure_ascii=False).replace(
                "\x9b", "\\u009b"
            ),
            "definitions.yml": json.dumps(
                {"version": 1, "terms": terms}, ensure_ascii=False
            ).replace("\x9b", "\\u009b"),
        }
    )
    assert project.downwind("status", "--json").json["refusals"] == []
    return project


QUESTIONS = (
    "impact base",
    "impact base.=1+1",
    "trace top.joined --references",
    "explain top.joined",
    "path base.=1+1 top",
    "search link joined",
    "describe top",
    "describe base",
    "list sources columns terms",
)


def assert_has_no_controls(text: str) -> None:
    assert {c for c in text if unicodedata.category(c) in ("Cc", "Cf")} == {"\n"}


OUR_TAGS = {"h1", "h2", "h3", "h4", "p", "ul", "li", "strong", "code"}
OUR_TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}


@pytest.mark.parametrize("question", QUESTIONS)
def test_an_answer_stays_text(hostile, question):
    text = hostile.downwind(*question.split()).stdout
    assert_has_no_controls(text)
    assert not re.search(r"^\s*::", text, flags=re.MULTILINE)
    markdown = hostile.downwind(*question.split(), "--format=markdown").stdout
    assert_has_no_controls(markdown)
    assert Rendered(markdown).tags <= OUR_TAGS


def test_the_report_stays_text(hostile):
    hostile.graph()
    markdown = (hostile.path / "downwind-out/REPORT.md").read_text()
    assert_has_no_controls(markdown)
    page = Rendered(markdown)
    assert page.tags <= OUR_TAGS
    for name in NAMES:
        assert f"no {name}" in page.text


def test_no_cell_is_a_formula(hostile):
    text = hostile.downwind("export", "csv").stdout
    assert_has_no_controls(text)
    rows = list(csv.reader(io.StringIO(text), strict=True))
    assert {len(row) for row in rows} == {9}
    assert not {cell.strip()[0] for row in rows for cell in row} & set("=+-@\uff1d")
    assert {row[1].removeprefix("'") for row in rows} >= set(NAMES)


def test_events_keep_the_text_exactly(hostile):
    output = events_of(hostile.downwind("export", "openlineage").stdout)["model.shop.base"][
        "outputs"
    ]
    assert set(output[0]["facets"]["columnLineage"]["fields"]) >= set(NAMES)


@pytest.mark.parametrize("options", [(), ("--columns",)])
def test_mermaid_has_only_our_statements(hostile, options):
    label = r'"((?:[\w .-]|[^\x00-\x7f]|#\d+;)+)"'
    statement = re.compile(
        rf"flowchart LR|end|n\d+ (?:-->|==>|-\.->) n\d+|style n\d+ stroke-dasharray: 4 3"
        rf"|(?:subgraph )?n\d+[\[(>]+{label}[\])]+"
    )
    labels = set()
    for line in hostile.downwind("export", "mermaid", *options).stdout.splitlines():
        match = statement.fullmatch(line.strip())
        assert match, line
        labels.add(re.sub(r"#(\d+);", lambda code: chr(int(code[1])), match[1] or ""))
    assert labels >= ({*NAMES} if options else {f"raw.{name}" for name in NAMES})


@pytest.mark.parametrize("options", [(), ("--columns",)])
def test_graphviz_draws_each_name_as_it_is(hostile, options):
    assert shutil.which("dot"), "install Graphviz"
    source = hostile.downwind("export", "dot", *options).stdout
    drawn = run("dot", "-Tsvg", stdin=source)
    assert drawn.stderr == ""
    svg = ElementTree.fromstring(drawn.stdout)
    texts = {(e.text or "").replace("\xa0", " ") for e in svg.iterfind(".//{*}text")}
    assert texts >= ({*NAMES} if options else {f"raw.{name}" for name in NAMES})
    assert len(svg.findall(".//*[@class='edge']")) == source.count(" -> ")
    assert svg.find(".//{*}a") is None
