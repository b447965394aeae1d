"""The search loop and the rows in memory, against a full scan of what SQLite holds."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cbir.measures import columns
from cbir.measures.histograms import entropy
from cbir.methods import COLOR
from cbir.search import memory
from cbir.search.choice import StoredMethod
from cbir.search.memory import Memory, Outdated
from cbir.search.nearest import nearest
from cbir.search.selection import Selection, id_table
from cbir.store import files, folders, vectors, window
from cbir.store.database import Database
from cbir.store.facts import StoredFacts
from tests.methods import measures_of
from tests.test_measures import histograms

PALETTE = histograms(1, 500)  # few enough that many rows tie
quick = settings(
    derandomize=True,
    deadline=None,
    max_examples=12,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


class StoredRows:
    """Histograms written straight to a library, and a plain record of them."""

    def __init__(self, path):
        self.database, self.memory, self.rows = Database(path), Memory(), {}
        with self.database.writing() as db:
            self.vector_set = vectors.begin(db, "color", 1, None)
            vectors.activate(db, self.vector_set)

    def change(self, rng, added, changed=0, removed=0):
        old = rng.permutation(list(self.rows)).tolist()
        with self.database.writing() as db:
            for id in [None] * added + old[:changed]:
                vector, taken = PALETTE[rng.integers(len(PALETTE))], int(rng.integers(100))
                bits = float(entropy(vector))
                content = files.Content(b"", 1, 1, "PNG", False, False, bits, StoredFacts(taken))
                if id is None:
                    folder = folders.ensure(db, b"/%d/" % rng.integers(5), None)
                    place = files.Place(folder, rng.bytes(9).hex().encode(), 0, 0, 0)
                    id = files.add(db, place, content, b"")
                else:
                    folder = self.rows[id][2]
                    files.replace(db, id, content, b"")
                vectors.put(db, id, {self.vector_set.id: vector.tobytes()})
                self.rows[id] = vector, bits, folder, taken
            for id in old[changed : changed + removed]:
                files.forget(db, [id])
                del self.rows[id]
            window.trim_log(db)

    def check(self, measure, selection, count, within):
        with self.database.reading() as db:
            blocks = self.memory.blocks(
                db, StoredMethod(COLOR, self.vector_set), selection.low, selection.high
            )
        found, compared, _ = nearest(blocks, measure, selection, count, within)
        passing = {
            id: vector
            for id, (vector, bits, folder, taken) in self.rows.items()
            if selection.low <= bits <= selection.high
            and (selection.folders is None or folder in np.flatnonzero(selection.folders))
            and (selection.earliest or 0) <= taken <= (selection.latest or 100)
        }
        scan = measure.distances(np.stack([*passing.values(), PALETTE[0]]))[:-1].round(10)
        expected = sorted(pair for pair in zip(scan, passing, strict=True) if pair[0] <= within)
        assert list(zip(found.distances, found.ids, strict=True)) == expected[:count]
        assert compared == len(passing)


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(memory, "BLOCK_ROWS", 400)
    monkeypatch.setattr("cbir.search.nearest._WORTH_A_THREAD", 400)
    monkeypatch.setattr(columns, "_FEWEST_ROWS", 100)
    monkeypatch.setattr(window, "_KEPT_CHANGES", 300)


def random_selection(rng):
    low, high = sorted(rng.uniform(0, 9, 2)) if rng.random() < 0.5 else (0, 9)
    table = id_table([1, 3]) if rng.random() < 0.3 else None
    earliest, latest = (20, 70) if rng.random() < 0.3 else (None, None)
    return Selection(low, high, table, earliest, latest)


@pytest.fixture(scope="module")
def stored_rows(tmp_path_factory):
    stored_rows = StoredRows(tmp_path_factory.mktemp("nearest") / "rows.db")
    stored_rows.change(np.random.default_rng(0), 1500)
    yield stored_rows
    stored_rows.database.close()


@pytest.mark.parametrize("name", measures_of(COLOR))
@quick
@given(st.integers(0, 2**32), st.sampled_from([1, 7, 50, 5000]), st.sampled_from([0.3, np.inf]))
def test_the_answer_equals_a_full_scans(stored_rows, name, seed, count, within):
    rng = np.random.default_rng(seed)
    measure = measures_of(COLOR)[name](PALETTE[rng.integers(len(PALETTE))])
    stored_rows.check(measure, random_selection(rng), count, within)


def test_a_search_does_not_wait_for_a_second_thread_that_is_busy_or_gone(stored_rows, monkeypatch):
    measure, finished = measures_of(COLOR)["mi"](PALETTE[7]), threading.Event()
    with ThreadPoolExecutor(1) as helper:
        monkeypatch.setattr("cbir.search.nearest._helper", helper)
        busy = helper.submit(finished.wait, 30)
        stored_rows.check(measure, Selection(), 20, np.inf)
        finished.set()
        assert busy.result()
    stored_rows.check(measure, Selection(), 20, np.inf)


@quick
@given(seed=st.integers(0, 2**32))
def test_memory_follows_any_run_of_changes_and_windows(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    stored_rows = StoredRows(tmp_path_factory.mktemp("changes") / "rows.db")
    for _ in range(12):
        stored_rows.change(rng, *rng.choice([0, 1, 3, 40, 200], 3).tolist())
        stored_rows.check(measures_of(COLOR)["l1"](PALETTE[7]), random_selection(rng), 20, np.inf)
    stored_rows.database.close()


def test_rows_newer_than_a_snapshot_are_not_lent_to_it(tmp_path):
    stored_rows, rng = StoredRows(tmp_path / "rows.db"), np.random.default_rng(0)
    with stored_rows.database.reading() as earlier:
        window.revision(earlier)
        stored_rows.change(rng, 5)
        stored_rows.check(measures_of(COLOR)["l1"](PALETTE[7]), Selection(), 20, np.inf)
        with pytest.raises(Outdated):
            stored_rows.memory.blocks(earlier, StoredMethod(COLOR, stored_rows.vector_set), 0, 9)
    stored_rows.database.close()
