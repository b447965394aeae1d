"""A job as it stood at one moment, for pages and JSON to show while the job moves on."""

from dataclasses import dataclass

from cbir.jobs import ACTIVE, Job
from cbir.records import IndexReport


@dataclass(frozen=True, slots=True)
class Activity:
    kind: str
    name: str
    state: str
    stage: str
    done: int
    total: int | None
    rate: float | None  # steps a second
    seconds_left: float | None
    report: IndexReport | None
    error: str | None

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE


def activity(job: Job | None) -> Activity | None:
    if job is None:
        return None
    state, progress = job.state, job.progress
    return Activity(
        kind=job.kind,
        name=job.name,
        state=state,
        stage=progress.stage,
        done=progress.done,
        total=progress.total,
        rate=progress.rate if state == "running" else None,
        seconds_left=progress.seconds_left if state == "running" else None,
        report=job.result if isinstance(job.result, IndexReport) else None,
        error=job.error,
    )
