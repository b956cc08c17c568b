"""A figure of a metric along an axis: each arm's mean, its interval and its seeds."""

import io
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ara_cli.errors import AraError
from ara_cli.judge.stats import mean_bounds
from ara_cli.model.arm import label_text
from ara_cli.report import numbers, standing
from ara_cli.report.console import one_line
from ara_cli.report.numbers import Measured, Series
from ara_cli.report.words import Numbers
from ara_cli.views.wording import axis_value

# For each format, the metadata that would make the file depend on the time or the installation.
FORMATS: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "svg": {"Date": None, "Creator": None},
    "png": {"Software": None},
}
MOST_PANELS = 12
_ALPHA = 0.025  # on each side
_MOST_TICKS = 12
_MOST_IN_A_COLUMN = 30  # means
_MOST_VECTOR_DOTS = 2000
# Okabe and Ito's colours, which the colour-blind can tell apart. The shapes do the same in grey print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_SHAPES = "osD^vPX<>*"
_STYLE: dict[str, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.2,
    "text.parse_math": False,  # a $ in a name is a dollar
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "ara",
}


@dataclass(frozen=True)
class Plot:
    metric: str
    x: str  # empty for a claim with one arm
    by: str
    names: list[str]  # along x
    groups: list[str]  # the values of `by`
    panels: dict[str, list[Series]]  # one for each combination of the other axes, by its title
    note: str
    warning: str


def _one_axis(name: str | None, measured: Measured, series: Sequence[Series], option: str) -> str:
    if name is None:
        return ""
    found = numbers.axis_names([name], measured, option)
    if len(found) > 1 or found[0] not in series[0].label:
        raise AraError(f"{option} takes one axis, which --across does not name")
    return found[0]


def _names(axis: str, measured: Measured, series: Sequence[Series]) -> list[str]:
    used = {each.label.get(axis, "") for each in series}
    return [name for name in measured.axes.get(axis, [""]) if name in used]


def _note(measured: Measured, wanted: Numbers, series: Sequence[Series], placed: Sequence[str]) -> str:
    seeds = measured.seeds_in_words(series)
    note = f"From {seeds}"
    if any(each.varies for each in series):
        note = f"Means with 95% intervals, and a dot for each seed; {seeds}"
    return "; ".join([note, *numbers.scope(measured, wanted, series, placed)]) + "."


def planned(measured: Measured, wanted: Numbers, x: str | None, by: str | None) -> Plot:
    series = numbers.plain_numbers(measured, wanted.metrics[0], wanted)
    if not any(each.values for each in series):
        claim = measured.claim["id"]
        raise AraError(f"{claim} has nothing to draw: {series[0].gap}", f"see why with  ara show {claim}")
    along, split = _one_axis(x, measured, series, "--x"), _one_axis(by, measured, series, "--by")
    if along and along == split:
        raise AraError(f"--x and --by both name '{along}'", "leave --by out")
    others = [
        axis for axis in numbers.varying_axes([each.label for each in series]) if axis not in (along, split)
    ]
    if others and not along:
        along = others.pop()
    if others and not split:
        split = others.pop(0)
    panels: dict[str, list[Series]] = {}
    for each in series:
        panels.setdefault(label_text({axis: each.label[axis] for axis in others}), []).append(each)
    groups = _names(split, measured, series)
    if len(panels) > MOST_PANELS or len(groups) > len(_SHAPES):
        raise AraError(
            f"a figure holds {MOST_PANELS} panels of {len(_SHAPES)} lines, "
            f"and this needs {len(panels)} of {len(groups)}",
            "narrow it with  --where AXIS=VALUE  or average with  --across AXIS",
        )
    return Plot(
        metric=f"{wanted.metrics[0]} (%)" if wanted.percent else wanted.metrics[0],
        x=along,
        by=split,
        names=_names(along, measured, series),
        groups=groups,
        panels=panels,
        note=_note(measured, wanted, series, [along, split, *others]),
        warning=", ".join(standing.caveats(measured.claim)),
    )


def places(names: Sequence[str]) -> tuple[dict[str, float], bool]:
    """Where each value stands, and whether they are numbers. Those that grow by factors get a log scale."""
    evenly = {name: float(index) for index, name in enumerate(names)}
    try:
        values = [float(name) for name in names]
    except ValueError:
        return evenly, False
    if len(values) < 2 or len(set(values)) < len(values) or not all(map(math.isfinite, values)):
        return evenly, False
    if min(values) > 0:
        logarithms = [math.log(value) for value in values]
        if _unevenness(logarithms) < _unevenness(values):
            values = logarithms
    return dict(zip(names, values, strict=True)), True


def _gaps(values: Sequence[float]) -> list[float]:
    return [after - before for before, after in pairwise(sorted(values))]


def _unevenness(values: Sequence[float]) -> float:
    return max(_gaps(values)) / (min(_gaps(values)) or math.ulp(0))


def _draw_group(panel: Any, points: list[tuple[float, Series]], index: int, joined: bool, room: float) -> Any:
    """Returns what the legend shows for it."""
    colour, shape = _COLOURS[index % len(_COLOURS)], _SHAPES[index]
    means, bars, dots = [], [], []
    for x, series in points:
        if series.gap:
            means.append(math.nan)  # breaks the line
            where = panel.get_xaxis_transform()
            panel.text(x, 0.03, series.gap, transform=where, color=colour, rotation=90, ha="center", size=6)
            continue
        values = list(series.values.values())
        means.append(series.mean_and_sd[0])
        dots += [
            (x + room * (0.25 + 0.25 * order / len(values)), value) for order, value in enumerate(values)
        ]
        if series.varies:
            bars.append((x, *mean_bounds(values, _ALPHA)))
    if dots:
        many = len(dots) > _MOST_VECTOR_DOTS
        panel.scatter(*zip(*dots, strict=True), s=5, color=colour, alpha=0.45, linewidths=0, rasterized=many)
    if bars:
        panel.vlines(*zip(*bars, strict=True), color=colour, linewidth=1.1)
    line_style = "-" if joined else "none"
    across = [x for x, _ in points]
    return panel.plot(across, means, color=colour, marker=shape, markersize=3.8, lw=1.1, ls=line_style)[0]


def _draw_panel(panel: Any, plot: Plot, series: Sequence[Series]) -> dict[str, Any]:
    at, numeric = places(plot.names)
    step = min(_gaps(list(at.values())), default=1.0)
    room = step * (0.15 if numeric else 0.6) / max(2, len(plot.groups))  # for each group, beside the others
    handles = {}
    for index, group in enumerate(plot.groups):
        shift = room * (index - (len(plot.groups) - 1) / 2)
        members = [each for each in series if each.label.get(plot.by, "") == group]
        points = sorted(
            ((at[each.label.get(plot.x, "")] + shift, each) for each in members), key=lambda p: p[0]
        )
        handles[group] = _draw_group(panel, points, index, numeric, room)
    ticks = sorted(at, key=at.__getitem__)[:: math.ceil(len(at) / _MOST_TICKS) if numeric else 1]
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if len("  ".join(ticks)) > 36 else {}
    panel.set_xticks([at[name] for name in ticks], [one_line(name) for name in ticks], **slant)
    panel.set_xlim(min(at.values()) - step / 2, max(at.values()) + step / 2)
    is_log = numeric and any(at[name] != float(name) for name in at)
    panel.set_xlabel(one_line(f"{plot.x} (log scale)" if is_log else plot.x))
    panel.grid(axis="y", linewidth=0.4, color="#e3e3e3")
    panel.set_axisbelow(True)
    return handles


def _draw_legend(figure: Any, handles: dict[str, Any], width: float) -> None:
    room = max(1, int(width * 14 / (6 + max(map(len, handles)))))  # 14 letters to the inch
    legend = figure.legend(handles.values(), ["?"] * len(handles), loc="outside upper center", ncols=room)
    # Set afterwards, since a legend leaves out a label that starts with an underscore.
    for label, name in zip(legend.get_texts(), handles, strict=True):
        label.set_text(name)


def _draw(figure: Any, plot: Plot) -> None:
    columns = min(3, len(plot.panels))
    rows = math.ceil(len(plot.panels) / columns)
    is_crowded = columns > 1 or len(plot.names) * len(plot.groups) > _MOST_IN_A_COLUMN
    width = 6.8 if is_crowded else 3.4  # inches: one column of a paper, or two
    figure.set_size_inches(width, 0.8 + 1.9 * rows)
    panels = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    handles = {}
    for index, (title, series) in enumerate(plot.panels.items()):
        handles = _draw_panel(panels[index], plot, series)
        panels[index].set_title(one_line(title))
        if index % columns == 0:
            panels[index].set_ylabel(one_line(plot.metric))
    for unused in panels[len(plot.panels) :]:
        unused.remove()
    if plot.by:
        _draw_legend(figure, {one_line(axis_value(plot.by, name)): handles[name] for name in handles}, width)
    figure.supxlabel(textwrap.fill(one_line(plot.note), round(width * 20)), size=6, color="#555555")
    if plot.warning:
        words = textwrap.fill(f"These numbers do not stand: {plot.warning}", round(width * 12))
        figure.text(0.5, 0.55, words, color="#b00020", weight="bold", ha="center", alpha=0.8)


def drawn(plot: Plot, form: str) -> bytes:
    try:
        import matplotlib.style
        from matplotlib.figure import Figure
    except ImportError:
        raise AraError("a figure needs matplotlib", "install it with  pip install matplotlib") from None
    out = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]):  # whatever this machine's matplotlibrc says
        figure = Figure(layout="constrained")
        _draw(figure, plot)
        figure.savefig(out, format=form, dpi=300, metadata=FORMATS[form])
    return out.getvalue()
