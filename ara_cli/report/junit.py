"""The gate as JUnit XML: a test case for each claim, and one for each problem."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ara_cli.report.console import one_line, plain
from ara_cli.report.standing import failure, qualifier, seed_count, standing
from ara_cli.views.view import Gated, GateView, Problem

_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")  # what `plain` leaves that XML cannot hold


def _case(suite: Element, group: str, name: str, where: Gated | Problem) -> Element:
    place = {"file": one_line(where["file"]), "line": str(where["line"])}
    return SubElement(suite, "testcase", place, classname=f"ara.{group}", name=one_line(name))


def _fault(case: Element, tag: str, kind: str, lines: list[str]) -> None:
    SubElement(case, tag, type=kind, message=one_line(lines[0])).text = plain("\n".join(lines))


def _claim_case(suite: Element, claim: Gated) -> None:
    case = _case(suite, "claims", claim["id"], claim)
    if not claim["ok"]:
        _fault(case, "failure", standing(claim), failure(claim))
    elif claim["status"] in ("open", "downgraded"):  # a green tick would say that it held
        SubElement(case, "skipped", message=standing(claim))
    status = "; ".join(filter(None, [standing(claim), qualifier(claim), seed_count(claim)]))
    SubElement(case, "system-out").text = plain(f"{status}: {claim['why']}\n{claim['statement']}")


def junit(gate: GateView) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="ara gate")
    for claim in gate["claims"]:
        _claim_case(suite, claim)
    for group, tag, problems in (("specs", "error", gate["errors"]), ("evidence", "failure", gate["lost"])):
        for problem in problems:
            case = _case(suite, group, problem["file"], problem)
            _fault(case, tag, group, [problem["message"], *problem["hints"]])
    for name, tag in (("tests", "."), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        for element in (root, suite):
            element.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    indent(root)
    xml = _NOT_XML.sub("\ufffd", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{xml}\n'
