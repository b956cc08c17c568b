"""Adds to claims' views what holds between them."""

from collections.abc import Mapping

from ara_cli.judge.undermining import has_fallen, undermined_by
from ara_cli.model.graph import Graph, reachable
from ara_cli.views.view import Summary
from ara_cli.views.wording import listing


def _falls(claims: Mapping[str, Summary], depends_on: Graph) -> dict[str, str]:
    falls = {name: "its spec is in error" for name in reachable(depends_on, claims) if name not in claims}
    for name, claim in claims.items():
        if has_fallen(claim["status"], ()):
            falls[name] = claim["status"]
        elif has_fallen(claim["status"], claim["flags"]):
            falls[name] = "tampered"
    return falls


def relate(claims: Mapping[str, Summary], depends_on: Graph) -> None:
    """`claims` has all that they rest on, but for those whose specs are in error."""
    falls = _falls(claims, depends_on)
    causes = undermined_by(falls, depends_on)
    for name, claim in claims.items():
        claim["depends_on"] = depends_on[name]
        if name in causes:
            claim["undermined_by"] = causes[name]
            claim["flags"].append("undermined")
            described = [f"{cause} ({falls[cause]})" for cause in causes[name]]
            claim["flag_reasons"]["undermined"] = f"it rests on {listing(described)}"
