"""Real processes: what goes wrong in one call stays in that call."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cbir import images
from cbir.errors import BadPicture, Cancelled, CannotReadNow, Unavailable
from cbir.images import limits
from cbir.workers import Crashed, Workers

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and priorities")


@pytest.fixture
def workers():
    with Workers(2) as pool:
        yield pool


@pytest.fixture
def threads():
    with ThreadPoolExecutor(4) as pool:
        yield pool


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def echo_or_crash(number):
    if number == 3:
        os._exit(1)
    return number


def announce_and_hang(flag):
    flag.touch()
    time.sleep(600)


def hang_holding_the_interpreter_lock():
    sum(range(10**15))


def chatter():
    print("from Python", flush=True)
    os.write(1, b"from a native library")
    os.write(2, b"from a native library")
    return sys.stdin.read()


def raise_unpicklable():
    raise ValueError(threading.Lock())


def hold_large_picture(flag):
    limits.admit_pixels((1, 1), limits.LARGE + 1)
    limits.admit_pixels((1, 1), limits.LARGE + 1)
    flag.touch(exist_ok=False)  # fails if another call is here too
    time.sleep(0.1)
    flag.unlink()


def hang_with_large_picture(flag):
    limits.admit_pixels((1, 1), limits.LARGE + 1)
    announce_and_hang(flag)


def test_results_come_back_from_a_process_that_is_kept(workers):
    assert workers.call(os.getpid) == workers.call(os.getpid) != os.getpid()
    assert workers.call(bytes.upper, b"a" * 5_000_000) == b"A" * 5_000_000


def test_exceptions_come_back(workers, tmp_path):
    with pytest.raises(BadPicture, match="not a picture") as refusal:
        workers.call(images.decode, b"text")
    assert not isinstance(refusal.value, Crashed)
    with pytest.raises(FileNotFoundError):
        workers.call(images.read, tmp_path / "gone")
    with pytest.raises(RuntimeError, match="raise_unpicklable"):
        workers.call(raise_unpicklable)


def test_a_crash_is_blamed_on_its_own_call_only(workers, threads):
    calls = [threads.submit(workers.call, echo_or_crash, number) for number in range(12)]
    assert isinstance(calls.pop(3).exception(), Crashed)
    assert [call.result() for call in calls] == [0, 1, 2, *range(4, 12)]


@posix
def test_a_segmentation_fault_is_a_crash(workers):
    with pytest.raises(Crashed, match="crashed"):
        workers.call(ctypes.string_at, 0)


def test_a_lack_of_memory_is_not_blamed_on_the_file(workers):
    with pytest.raises(CannotReadNow, match="memory"):
        workers.call(bytearray, 2**62)
    if sys.platform != "win32":  # where the system ends a process in this way
        with pytest.raises(CannotReadNow, match="memory"):
            workers.call(signal.raise_signal, signal.SIGKILL)


def test_a_hang_times_out():
    with Workers(1, timeout=0.5) as workers:
        with pytest.raises(Crashed, match=r"more than 0\.5 seconds"):
            workers.call(hang_holding_the_interpreter_lock)
        assert workers.call(abs, -1) == 1


@posix
def test_a_worker_that_died_idle_costs_no_call(workers):
    pid = workers.call(os.getpid)
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert workers.call(os.getpid) != pid


def test_closing_cancels_the_calls(workers, threads, tmp_path):
    flags = [tmp_path / "a", tmp_path / "b"]
    calls = [threads.submit(workers.call, announce_and_hang, flag) for flag in flags]
    wait_for(lambda: all(flag.exists() for flag in flags))
    workers.close()
    assert all(isinstance(call.exception(), Cancelled) for call in calls)


def test_a_closed_pool_takes_no_calls(workers):
    workers.close()
    with pytest.raises(Cancelled):
        workers.call(abs, -1)


def test_a_worker_that_cannot_start_is_not_a_bad_picture(workers, tmp_path, monkeypatch):
    (tmp_path / "cbir.py").write_text("raise ImportError('a broken install')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(Unavailable, match="a broken install"):
        workers.call(abs, -1)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-python"))
    with pytest.raises(Unavailable, match="Cannot start"):
        workers.call(abs, -1)


def test_prints_reach_neither_the_pipe_nor_the_terminal(workers, capfd):
    assert [workers.call(chatter), workers.call(chatter)] == ["", ""]
    assert capfd.readouterr() == ("", "")


def test_the_current_folder_shadows_no_module(workers, tmp_path, monkeypatch):
    for name in ("pickle.py", "numpy.py", "cbir.py"):
        (tmp_path / name).write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    assert workers.call(abs, -1) == 1


@posix
def test_workers_ignore_ctrl_c(workers):
    pid = workers.call(os.getpid)
    workers.call(signal.raise_signal, signal.SIGINT)
    assert workers.call(os.getpid) == pid


@posix
def test_background_workers_yield_to_the_server():
    with Workers(1, background=True) as workers:
        assert workers.call(os.nice, 0) == min(os.nice(0) + 10, 19)
        assert workers.call(os.getenv, "OPENBLAS_NUM_THREADS") == "1"


@posix
def test_a_script_needs_no_guard_and_its_busy_workers_die_with_it(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    work = f"pipe = open({str(tmp_path / 'pipe')!r}, 'w'); import time; time.sleep(600)"
    script = tmp_path / "script.py"
    script.write_text(
        f"from cbir.workers import Workers\nWorkers(timeout=600).call(exec, {work!r})"
    )
    with subprocess.Popen([sys.executable, script]) as parent, open(tmp_path / "pipe") as pipe:
        parent.kill()
        assert pipe.read() == ""  # it ends when the worker does


def test_large_pictures_take_turns_across_pools(workers, threads, tmp_path):
    with Workers(1) as other:
        pools = [workers, workers, other] * 3
        list(threads.map(lambda pool: pool.call(hold_large_picture, tmp_path / "held"), pools))


def test_a_large_picture_holds_up_no_small_one_and_frees_its_turn(workers, threads, tmp_path):
    call = threads.submit(workers.call, hang_with_large_picture, tmp_path / "a")
    wait_for((tmp_path / "a").exists)
    workers.call(limits.admit_pixels, (1, 1), limits.LARGE)
    workers.close()
    assert isinstance(call.exception(), Cancelled)
    with Workers(1) as others:
        others.call(hold_large_picture, tmp_path / "b")
