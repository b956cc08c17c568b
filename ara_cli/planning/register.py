"""Records a claim's criteria and statement, where the latest record does not have them."""

from dataclasses import replace
from typing import NamedTuple

from ara_cli.judge.flags import statement_before_rewording
from ara_cli.ledger import git, write
from ara_cli.model.records import Registration
from ara_cli.project.entry import Entry
from ara_cli.project.index import Project


class Registered(NamedTuple):
    at: str
    is_new: bool


def record_criteria(project: Project, entry: Entry) -> Registered:
    criteria, evidence = project.criteria(entry), project.evidence(entry)
    statement = project.spec(entry).claim.statement
    for latest in evidence.criteria_recorded()[-1:]:
        as_today = replace(latest.criteria, result=latest.criteria.result or criteria.result)
        if as_today == criteria and statement_before_rewording(statement, evidence) is None:
            return Registered(latest.at, False)
    registration = Registration(criteria=criteria, statement=statement, by=git.author(project.root))
    return Registered(write.add_decision(project.root, entry["id"], evidence, registration).at, True)
