"""How far a job's sign-off has come, drawing its samples, and a person's signature under that."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from docjury.batching import digests
from docjury.batching.plan import digest_of
from docjury.decisions import earlier
from docjury.decisions.log import Entry
from docjury.decisions.model import Decision, Draw, Sample, Signature, Signed, version_of
from docjury.errors import Conflict, ReviewError
from docjury.plumbing.plurals import counted
from docjury.review.bounds import risk_of, size_needed
from docjury.review.desk import Desk
from docjury.review.samples import Pooled, SampleReport, with_bounds
from docjury.review.sampling import checked, values_drawn

MOST = 5000
BOUND, CONFIDENCE = 0.01, 0.95
State = Literal["open", "checking", "checked", "signed", "outdated"]


class LatestSample(SampleReport):
    is_current: bool
    """It was drawn from the rows that the job has now."""
    meets_target: bool | None
    is_everything_checked: bool
    uncovered: int | None
    """How many values have become `answered` since, and so had no chance to be in it."""


class Signer(BaseModel):
    number: int
    by: str
    at: str | None
    note: str | None
    is_current: bool


class SignOff(BaseModel):
    counts: dict[str, int]
    doubtful: int
    open: int
    answered: int
    state: State
    signed: Signer | None
    confidence: float
    wanted_bound: float
    draws: int
    sample: LatestSample | None
    earlier_samples: list[SampleReport]
    size_needed: int
    size_needed_with_errors: int
    next_size: int


def _subject(desk: Desk) -> str:
    """The output's path when it was first sampled, so that moving it loses no draw."""
    return desk.progress.about("sampled as") or str(desk.progress.out)


def acts(desk: Desk) -> list[Decision]:
    """The job's draws and signatures."""
    return desk.log.about("", _subject(desk))


def _job_digest(desk: Desk) -> str:
    """It changes with anything that the output shows."""
    progress, standing = desk.progress, desk.standing
    of_the_rows = digests.of_readings(progress), digests.of_files(progress)
    return digest_of(of_the_rows, progress.about("schema"), standing.totals(), standing.last_decision())


def _latest(desk: Desk, draw: Draw, report: SampleReport) -> LatestSample:
    rows = digests.of_readings(desk.progress, with_outdated=not earlier.ignores_outdated_rows(draw))
    is_current = report.rows == rows and not desk.standing.awaits_a_reading()
    bound, wanted = report.upper_bound if is_current else None, report.wanted_bound
    is_all = bound is not None and report.size == report.population and not desk.standing.totals().answered
    return LatestSample(
        **dict(report) | {"upper_bound": bound},
        is_current=is_current,
        meets_target=None if bound is None or wanted is None else is_all or bound <= wanted,
        is_everything_checked=is_all,
        uncovered=desk.standing.uncovered() if is_current else None,
    )


def _state(desk: Desk, sample: LatestSample | None, signed: Signer | None) -> State:
    if signed and signed.number > (sample.number if sample else 0):
        return "signed" if signed.is_current else "outdated"
    if not sample or not sample.is_current:
        return "outdated" if sample else "open"
    if sample.checked < sample.size:
        return "checking"
    last = max(one.decision or 0 for one in sample.values)
    return "outdated" if desk.standing.last_decision() > last else "checked"


def _needed(sample: LatestSample | None, draws: int, bound: float, confidence: float) -> int:
    """The size of the next draw that shows `bound`, if it has no error."""
    before = sample.pooled if sample and sample.upper_bound is not None else Pooled()
    return max(1, size_needed(bound, 1 - risk_of(draws + 1, confidence), before.errors) - before.size)


def sign_off(desk: Desk, bound: float | None = None, confidence: float | None = None) -> SignOff:
    """`bound` and `confidence` only plan the next draw. A sample keeps those that it was drawn for."""
    logged = acts(desk)
    draws = [one for one in logged if isinstance(one, Draw)]
    chosen = (draws[-1].new.bound, draws[-1].new.confidence) if draws else (None, None)
    bound = chosen[0] or BOUND if bound is None else bound
    confidence = chosen[1] or CONFIDENCE if confidence is None else confidence
    if not (0.0001 <= bound < 1 and 0.5 <= confidence < 1):
        raise ReviewError(
            "The highest error rate must be from 0.0001 to under 1, and the confidence from 0.5 to under 1."
        )
    values = [checked(desk, one, with_places=one is draws[-1]) for one in draws]
    reports = with_bounds(draws, values, confidence)
    sample, signed = _latest(desk, draws[-1], reports[-1]) if draws else None, None
    for one in [one for one in logged if isinstance(one, Signature)][-1:]:
        is_current = one.new.job == _job_digest(desk) and one is logged[-1]
        signed = Signer(number=one.number, by=one.by, at=one.at, note=one.note, is_current=is_current)
    return SignOff(
        **desk.standing.totals()._asdict(),
        state=_state(desk, sample, signed),
        signed=signed,
        confidence=confidence,
        wanted_bound=bound,
        draws=len(draws),
        sample=sample,
        earlier_samples=reports[:-1],
        size_needed=size_needed(bound, confidence),
        size_needed_with_errors=size_needed(bound, confidence, sample.errors if sample else 0),
        next_size=_needed(sample, len(draws), bound, confidence),
    )


def _log(desk: Desk, before: Sequence[Decision], act: Decision) -> None:
    act.sha256, act.subject = "", _subject(desk)
    desk.progress.note("sampled as", act.subject)
    desk.log.append(Entry([act], [act.subject], version_of(before)))


def draw(
    desk: Desk, size: int | None, bound: float | None, confidence: float | None, by: str, *, again: bool
) -> None:
    """A sample is never replaced. A further one adds to it, and has to be asked for in so many words."""
    with desk.progress.deciding:
        before, report = acts(desk), sign_off(desk, bound, confidence)
        sample, population = report.sample, report.answered
        size = min(report.next_size, MOST) if size is None else size
        if not 1 <= size <= MOST:
            raise ReviewError(f"A sample has 1 to {MOST:,} values.")
        if sample and sample.is_current and (left := sample.size - sample.checked):
            raise Conflict(
                f"A sample is permanent, and {left} of its values are still to check. Check them first."
            )
        if sample and sample.is_current and not again:
            raise Conflict(
                "The job has its sample. To add another to it, which the bound accounts for, ask to draw again."
            )
        if desk.standing.awaits_a_reading():
            raise ReviewError(
                "A file was split or sorted otherwise, and has yet to be read so. Run the job again first."
            )
        if not population:
            raise ReviewError("No value is `answered` and unchecked.")
        seed, values = values_drawn(desk, population, size)
        new = Sample(
            seed=seed,
            population=population,
            values=values,
            rows=digests.of_readings(desk.progress),
            goes_on=bool(sample and sample.uncovered == 0 and population == sample.population - sample.size),
            bound=report.wanted_bound,
            confidence=report.confidence,
        )
        _log(desk, before, Draw(action="sample", new=new, by=by, note=None))
        desk.standing.note_a_draw()


def sign(desk: Desk, by: str, note: str | None) -> None:
    """For the job as it is now. A bound that misses its target can be signed, and says so."""
    with desk.progress.deciding:
        desk.check_opened()
        before, report = acts(desk), sign_off(desk)
        if desk.progress.run(
            "SELECT 1 FROM pairs WHERE wanted IS NOT NULL AND (row IS NULL OR outdated IS NOT NULL)"
        ):
            raise ReviewError("Some files have yet to be read. Run the job to its end first.")
        if report.open:
            raise ReviewError(f"{counted(report.open, 'doubt is', 'doubts are')} left. Review them first.")
        if report.answered and not (report.sample and report.sample.upper_bound is not None):
            raise ReviewError("Draw a sample of the job as it is now, and check all of it first.")
        signed = Signed(job=_job_digest(desk))
        _log(desk, before, Signature(action="sign_off", new=signed, by=by, note=note or None))
