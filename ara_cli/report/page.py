"""The HTML report: one file that needs no network, and whose policy forbids any."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any, get_args
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from ara_cli.model.words import Flag, Status
from ara_cli.report import curves, graph, standing
from ara_cli.report.console import plain
from ara_cli.report.strip import strip
from ara_cli.version import VERSION
from ara_cli.views import wording
from ara_cli.views.view import Detail, Problem, SeedView

MOST_CURVES = 20  # seeds in one chart
_POINTS_IN_PAGE = 100_000  # for each field: curves get coarser as a project grows, so the page stays quick
_POINTS_IN_CURVE = (16, 240)

# In the order of the overview.
MEANINGS: dict[Status, str] = {
    "verified": "passes, has a control, and held on fresh seeds",
    "pilot_pass": "its seeds pass every check",
    "mixed": "some seeds pass, and some do not",
    "inconclusive": "the evidence cannot decide",
    "misdirected": "it works, but not for the claimed reason",
    "failed": "an outcome check fails",
    "downgraded": "a person withdrew it",
    "open": "no result counts yet",
}


def _shown(value: Any) -> Any:
    return plain(value) if type(value) is str and not value.isprintable() else value


def _inlined(name: str) -> tuple[Markup, str]:
    """One of our own files, and the hash by which the policy allows it."""
    text = (files(__package__) / "templates" / name).read_text(encoding="utf-8")
    return Markup(text), f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _setting(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}={_setting(item)}" for key, item in value.items())
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class _Environment(jinja2.Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """A view's keys come first: it is quicker, and `check.values` is then not the method of a dict."""
        return obj[attribute] if type(obj) is dict else getattr(obj, attribute)


def page(
    title: str, claims: Sequence[Detail], problems: Sequence[Problem], trace_of: Callable[[SeedView], bytes]
) -> str:
    traced = {claim["id"]: [seed for seed in claim["results"] if seed["has_trace"]] for claim in claims}
    fewest, most = _POINTS_IN_CURVE
    points = max(fewest, min(most, _POINTS_IN_PAGE // (1 + sum(map(len, traced.values())))))

    def training(claim: Detail) -> tuple[list[curves.Chart], list[str]]:
        seeds = sorted(traced[claim["id"]], key=lambda seed: seed["verdict"] == "pass")
        charts, left_out = curves.charts([(seed, trace_of(seed)) for seed in seeds[:MOST_CURVES]], points)
        return charts, left_out + [f"seed {seed['seed']}" for seed in seeds[MOST_CURVES:]]

    environment = _Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"setting": _setting, "anchor": lambda name: f"claim-{quote(name, safe='')}"}
    environment.globals |= {"wording": wording, "standing": standing, "curves": curves, "graph": graph}
    environment.globals |= {"strip": strip, "training": training, "meanings": MEANINGS}
    statuses = Counter(claim["status"] for claim in claims)
    flags = Counter(flag for claim in claims for flag in claim["flags"])
    return environment.get_template("page.html").render(
        title=title,
        claims=claims,
        by_id={claim["id"]: claim for claim in claims},
        problems=problems,
        statuses=[(word, statuses[word]) for word in MEANINGS if word in statuses],
        flags=[(flag, flags[flag]) for flag in get_args(Flag) if flag in flags],
        tags=sorted(
            {tag for claim in claims for tag in claim["tags"]}, key=lambda tag: (tag.casefold(), tag)
        ),
        updated=max((claim["updated"] or "" for claim in claims), default=""),
        style=_inlined("page.css"),
        script=_inlined("page.js"),
        version=VERSION,
    )
