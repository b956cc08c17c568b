"""`ara stats`, for the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from ara_cli.report.boxes import new_table, rendered, text
from ara_cli.report.margins import short_names
from ara_cli.views.statistics import ComparisonStats, Stats
from ara_cli.views.wording import listing, number, seed_list


def _interval(lower: float | None, upper: float | None) -> str:
    return "" if lower is None else f"{number(lower, 3)} to {number(upper, 3)}"


def _cells(each: ComparisonStats) -> list[str]:
    figures = (each["p"], each["p_holm"], each["probability_of_improvement"], each["seeds_for_power"])
    return [
        number(each["mean"], 3),
        _interval(each["lower"], each["upper"]),
        *(number(f, 2) for f in figures),
    ]


def _comparisons(stats: Stats) -> RenderableType:
    table = new_table("", "mean", "95% interval", "p", "Holm", "P(win)", "n 80%")
    for column in table.columns[1:]:
        column.no_wrap = True
    groups: dict[tuple[str, float], list[ComparisonStats]] = {}
    for each in stats["comparisons"]:
        groups.setdefault((each["check"], each["null"]), []).append(each)
    for (check, null), group in groups.items():
        shared, names = short_names([(each["arm"], each["against"]) for each in group])
        title = " ".join(filter(None, [check, shared])) + (f" against {number(null)}" if null else "")
        if names == [""]:
            table.add_row(text(title), *map(text, _cells(group[0])))
            continue
        table.add_row(text(title, "bold"))
        for name, each in zip(names, group, strict=True):
            table.add_row(text(f" {name}"), *map(text, _cells(each)))
    return table


def stats_lines(stats: Stats) -> Iterator[str]:
    count = len(stats["seeds"])
    parts: list[RenderableType] = [
        text(f"{stats['claim']}  {stats['standing']}", "bold"),
        text(f"n = {count}: {seed_list(stats['seeds'])}"),
        "",
    ]
    yield from rendered(*parts, _comparisons(stats), "")
    if means := stats["interquartile_means"]:
        table = new_table(
            f"across {listing(means[0]['across'])}", "interquartile mean", "95% bootstrap interval"
        )
        for mean in means:
            name = " ".join([mean["metric"], *mean["arm"].values()])
            table.add_row(
                text(name), text(number(mean["value"])), text(_interval(mean["lower"], mean["upper"]))
            )
        yield from rendered(table, "")
    legend = (
        "p is the two-sided t-test, paired by seed; Holm corrects it for every row. P(win) is the chance "
        "that a run beats a run of the other arm. The last column is the seeds for 80% power, were the "
        "effect as seen. None of this changes the status."
    )
    yield from rendered(text(legend, "dim"))
