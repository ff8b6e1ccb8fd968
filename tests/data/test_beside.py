import threading
from itertools import count, islice

import pytest

from cnsolve._support.stopping import Stop
from cnsolve._support.threads import beside, do_beside


@pytest.mark.parametrize("threads", [1, 2, 4, 99])
def test_results_keep_their_order_and_few_items_are_taken_early(threads):
    items = count()
    assert list(islice(beside(str, items, threads), 30)) == list(map(str, range(30)))
    assert next(items) - 30 == min(threads - 1, 8)


def test_one_thread_starts_no_other():
    assert set(beside(lambda _: threading.get_ident(), range(5), 1)) == {threading.get_ident()}


def test_calls_run_at_once():
    do_beside(threading.Barrier(3).wait, [30] * 6, 4)


def test_a_failure_stops_the_other_calls_and_waits_for_them():
    stop, ended = Stop(), []

    def work(item):
        if item == 0:
            raise KeyError
        while not stop.is_set():
            threading.Event().wait(0.001)
        ended.append(item)

    with pytest.raises(KeyError):
        do_beside(work, range(9), 4, stop)
    assert sorted(ended) == [1, 2]
