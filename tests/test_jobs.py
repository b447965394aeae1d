import threading

from cbir.errors import NotFound
from cbir.jobs import Jobs, Progress


def test_jobs_run_in_turn_and_a_second_click_adds_no_third_run():
    jobs, gate, ran = Jobs(), threading.Event(), []
    first = jobs.submit("index", "Working", lambda _: gate.wait())
    jobs.submit("index", "Working", lambda _: None, owner="the sample")
    second = jobs.submit("index", "Working", lambda _: ran.append("second"))
    assert jobs.submit("index", "Working", lambda _: ran.append("third")) is second
    assert (jobs.current, ran) == (first, [])
    gate.set()
    assert jobs.wait(30)
    assert (ran, jobs.current, jobs.last, second.state) == (["second"], None, second, "done")


def test_cancel_stops_the_running_job_and_drops_the_others():
    def forever(progress):
        while True:
            progress.advance()

    jobs = Jobs()
    submitted = [jobs.submit(name, "Working", forever) for name in ("index", "train")]
    jobs.cancel()
    assert jobs.wait(30)
    assert [job.state for job in submitted] == ["cancelled", "cancelled"]


def test_a_failure_is_kept_for_the_user_and_later_jobs_still_run():
    def refuse(_):
        raise NotFound("Plug it in.")

    jobs = Jobs()
    expected, surprise = (
        jobs.submit("a", "Working", refuse),
        jobs.submit("b", "Working", lambda _: 1 / 0),
    )
    fine = jobs.submit("c", "Working", lambda _: 7)
    assert jobs.wait(30)
    assert (expected.error, surprise.state, fine.result) == ("Plug it in.", "failed", 7)
    assert "division" not in surprise.error


def test_the_first_steps_give_no_estimate():
    progress = Progress()
    progress.begin("Reading", 1000)
    progress.advance()
    assert progress.seconds_left is None
    progress.advance(50)
    assert progress.seconds_left > 0
