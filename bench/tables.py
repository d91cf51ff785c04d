"""Results and targets as Markdown."""

from dataclasses import dataclass

from bench.measure import Result


@dataclass(frozen=True)
class Verdict:
    work: str
    target: str
    measured: str
    outcome: str  # "met", "missed" or "not measured"


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines
    )


def seconds(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.2f} s"


def figures(result: Result) -> list[str]:
    if result.failure:
        return [f"did not run: {result.failure}", "", "", ""]
    if result.timed_out:
        return [f"stopped after {result.wall:.0f} s", "", "", "1"]
    memory = f"{result.megabytes:.0f} MB"
    return [seconds(result.wall), seconds(result.cpu), memory, str(len(result.walls))]


def results_table(results: list[Result]) -> str:
    rows = [[result.job.tool, result.job.task, *figures(result)] for result in results]
    return table(["Tool", "Job", "Wall", "CPU", "Peak memory", "Runs"], rows)


def verdicts_table(verdicts: list[Verdict]) -> str:
    rows = [[v.work, v.target, v.measured, v.outcome] for v in verdicts]
    return table(["Work", "Target", "Measured", "Outcome"], rows)
