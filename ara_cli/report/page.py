"""The HTML report: one file that needs no network, and whose policy forbids any."""

import base64
import hashlib
import json
import shlex
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from ara_cli.model.words import PASSING
from ara_cli.report import claim_tables, curves, graph, seeds, standing, strip
from ara_cli.report.console import plain
from ara_cli.report.grid import Grid
from ara_cli.report.overview import Overview
from ara_cli.version import VERSION
from ara_cli.views import wording
from ara_cli.views.view import Detail, SeedView

_POINTS_IN_PAGE = 100_000  # for each field: curves get coarser as a project grows, so the page stays quick
_POINTS_IN_CURVE = (16, 240)


class Tile(NamedTuple):
    status: str
    claims: int
    troubled: int  # those that the gate fails
    tone: str


class SeedGroup(NamedTuple):
    verdict: str
    seeds: str
    why: str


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


def _tone(claim: Detail, overview: Overview) -> str:
    """Green is only for a pass that stands, and red only for what the gate fails."""
    fails = claim["id"] in overview.objections
    if claim["status"] in PASSING:
        return "doubted" if fails else claim["status"]
    return "trouble" if fails else "settled"


def _tiles(overview: Overview) -> list[Tile]:
    tiles = []
    for status in standing.STATUS_MEANINGS:
        claims = [claim for claim in overview.claims if claim["status"] == status]
        if claims:
            troubled = sum(claim["id"] in overview.objections for claim in claims)
            tones = {_tone(claim, overview) for claim in claims}
            tone = tones.pop() if len(tones) == 1 else "settled"
            tiles.append(Tile(status, len(claims), troubled, tone))
    return tiles


def _seed_words(seed: SeedView, claim: Detail, failing: set[int]) -> tuple[str, str]:
    """Its verdict, and why. A pooled verdict is not any one seed's."""
    if claim["seeds"]["pooled"] and seed["verdict"] != "invalid" and seed["seed"] not in failing:
        return "pooled", seed["source"]
    return seed["verdict"], " ".join(filter(None, [seed["source"], seed["why"]]))


def _seed_groups(claim: Detail) -> list[SeedGroup]:
    """Seeds of which the same is to be said share a line."""
    grouped: dict[tuple[str, str, bool], list[int]] = {}
    failing = seeds.failing_alone(claim)
    for seed in claim["results"]:
        grouped.setdefault((*_seed_words(seed, claim, failing), seed["drawn"]), []).append(seed["seed"])
    found = []
    for (verdict, why, drawn), numbers in grouped.items():
        names = seeds.named(numbers)
        found.append(SeedGroup(verdict, f"drawn {names}" if drawn else names, why))
    return found


def _hidden_words(claim: Detail) -> str:
    """What search must find, though the page shows it only in part."""
    words = [run["commit"] or "" for run in claim["provenance"]]
    for check in claim["checks"]:
        words += [check["metric"], check["minus"] or ""]
    return " ".join(dict.fromkeys(words)).strip()


def _environment() -> jinja2.Environment:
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
    environment.filters["quoted"] = shlex.quote
    for module in (claim_tables, curves, graph, seeds, standing, strip, wording):
        environment.globals[module.__name__.rpartition(".")[2]] = module
    environment.globals |= {"seed_groups": _seed_groups, "hidden_words": _hidden_words}
    return environment


def page(overview: Overview, arms: Mapping[str, Sequence[Grid]], logs_of: curves.LogsOf) -> str:
    claims = overview.claims
    lines = sum(min(len(claim["trials"]), curves.MOST_TRIALS) for claim in claims)
    fewest, most = _POINTS_IN_CURVE
    points = max(fewest, min(most, _POINTS_IN_PAGE // (1 + lines)))
    drawings = graph.drawings(claims)
    flags = {flag: sum(flag in claim["flags"] for claim in claims) for flag in standing.FLAG_MEANINGS}
    environment = _environment()
    environment.globals |= {
        "overview": overview,
        "by_id": {claim["id"]: claim for claim in claims},
        "arms": arms,
        "in_graph": {node.claim["id"] for drawing in drawings for node in drawing.nodes},
        "tone": partial(_tone, overview=overview),
        "training": partial(curves.training, logs_of=logs_of, most_points=points),
    }
    return environment.get_template("page.html").render(
        tiles=_tiles(overview),
        flags=[(flag, count) for flag, count in flags.items() if count],
        tags=sorted(
            {tag for claim in claims for tag in claim["tags"]}, key=lambda tag: (tag.casefold(), tag)
        ),
        drawings=drawings,
        updated=max((claim["updated"] or "" for claim in claims), default=""),
        style=_inlined("page.css"),
        script=_inlined("page.js"),
        version=VERSION,
    )
