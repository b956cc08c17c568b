"""A claim's runs and decisions as events, and where its results came from."""

from collections import Counter, defaultdict

from ara_cli.judge.counting import run_tally, set_aside_ids
from ara_cli.judge.judgement import Judgement
from ara_cli.model.evidence import Attempt, Run
from ara_cli.model.records import Decision
from ara_cli.spec.command import as_text
from ara_cli.views.view import Event, Provenance
from ara_cli.views.wording import plural


def decision_event(decision: Decision) -> Event:
    parts = [
        decision.target if decision.kind == "set_aside" else "",
        plural(len(decision.criteria.checks), "check") if decision.criteria else "",
        "misdirected" if decision.misdirected else "",
        f"superseded by {decision.superseded_by}" if decision.superseded_by else "",
        decision.reason,
    ]
    text = "; ".join(filter(None, parts))
    return Event(id=decision.id, at=decision.at, kind=decision.kind, by=decision.by, text=text, standing="")


def _outcomes(run: Run) -> str:
    """Under the criteria of its day."""
    start = run.start
    ran = [attempt for attempt in run.attempts if attempt.was_attempted]
    seeds = run_tally(start, ran).seeds
    states: dict[int, str] = dict.fromkeys(start.seeds, "unfinished")
    states.update(run.end.unfinished if run.end else {})
    states.update((attempt.seed, attempt.record.state) for attempt in run.attempts)
    if start.criteria.checks:
        states.update((number, seed.finding.verdict) for number, seed in seeds.items())
    return ", ".join(f"{n} {state.replace('_', ' ')}" for state, n in Counter(states.values()).items())


def history(judgement: Judgement) -> list[Event]:
    aside = set_aside_ids(judgement.evidence)
    counted = {attempt.run.id for attempt in (*judgement.basis.attempts, *judgement.current.attempts)}
    events = [decision_event(decision) for decision in judgement.evidence.decisions]
    today = judgement.today.fingerprint
    for run in judgement.evidence.runs:
        start = run.start
        if start.id in aside:
            standing = "set aside"
        elif start.purpose == "explore":
            standing = "exploratory"
        elif start.id in counted:
            standing = "counted"
        elif start.fingerprint is None:
            standing = "not counted"
        else:
            ran = any(attempt.was_attempted for attempt in run.attempts)
            same_code = today is not None and today.digest == start.fingerprint.digest
            standing = "not counted" if same_code and not ran else "earlier code"
        where = f" on {start.host}" if start.backend not in (None, "local") else ""
        overrides = "".join(f"; {key}={as_text(value)}" for key, value in start.overrides.items())
        text = _outcomes(run) + where + overrides
        events.append(
            Event(id=start.id, at=start.at, kind=start.purpose, by=start.by, text=text, standing=standing)
        )
    return sorted(events, key=lambda event: (event["at"], event["id"]))


def provenance(judgement: Judgement) -> list[Provenance]:
    by_run: defaultdict[str, list[Attempt]] = defaultdict(list)
    for attempt in judgement.basis.attempts:
        by_run[attempt.run.id].append(attempt)
    found = []
    for attempts in by_run.values():
        start, fingerprint = attempts[0].run, attempts[0].run.fingerprint
        seen = [
            a.record.environment.model_dump(exclude_defaults=True, exclude={"slurm_job"}) for a in attempts
        ]
        loaded = {path for attempt in attempts for path in attempt.record.loaded}
        found.append(
            Provenance(
                run=start.id,
                at=start.at,
                probe=fingerprint.probe if fingerprint else {},
                fingerprint=fingerprint.digest if fingerprint else None,
                sources=sorted({*fingerprint.files, *loaded}) if fingerprint else [],
                commit=start.commit,
                dirty=start.dirty,
                host=start.host,
                environments=list({repr(facts): facts for facts in seen if facts}.values()),
            )
        )
    return found
