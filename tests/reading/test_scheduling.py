import pytest

from formnlu_core.domain.stages import Stage
from formnlu_core.models.inference import Model
from formnlu_core.reading.scheduling import Scheduler, ask, enter, jointly, together

MEGABYTE = 1 << 20


class Doubling:
    gathers = True

    def __init__(self):
        self.calls = []

    def answer(self, model, requests):
        self.calls.append(sum(map(len, requests)))
        return [[2 * number for number in request] for request in requests]


class Job:
    held_bytes = 0

    def __init__(self, work):
        self.work = work

    def run(self):
        try:
            self.result = self.work(self)
        except ValueError as error:
            self.result = error

    def rest(self):
        pass


def run(works, backend):
    scheduler, jobs = Scheduler(backend), list(map(Job, works))
    for job in jobs:
        scheduler.add(job)
    scheduler.finish()
    return [job.result for job in jobs]


def test_requests_are_gathered_across_files_and_within_them():
    def work(start):
        return lambda _: together(lambda n: together(lambda m: ask(Model.RECOGNISER, [m])[0], [n, n + 1]), [start, 0])

    backend = Doubling()
    assert run([work(10), work(20)], backend) == [[[20, 22], [0, 2]], [[40, 42], [0, 2]]]
    assert backend.calls == [8]


def test_an_error_reaches_its_own_file_alone():
    def page(number):
        enter(Stage.LAYOUT)
        if number % 2:
            raise ValueError(number)
        return number

    failed, read = run([lambda _: together(page, [0, 1, 3]), lambda _: together(page, [2, 4])], Doubling())
    assert (failed.args, read) == ((1,), [2, 4])


@pytest.mark.parametrize(("files", "pages", "size"), [(300, 1, 4), (3, 500, 4), (2, 3, 900)])
def test_the_pixels_in_hand_are_bounded(files, pages, size):
    held = [0]

    def work(job):
        def page(_):
            enter(Stage.RENDER)
            job.held_bytes += size * MEGABYTE
            held.append(held[-1] + size)
            ask(Model.DETECTOR, [1])
            job.held_bytes -= size * MEGABYTE
            held.append(held[-1] - size)

        return len(together(page, range(pages)))

    assert run([work] * files, Doubling()) == [pages] * files
    assert 256 < max(held) <= 384 + size


def test_files_share_a_joint_call_and_a_fault_in_it_reaches_only_its_own():
    calls = []

    def double(numbers):
        calls.append(len(numbers))
        if 17 in numbers:
            raise ValueError(17)
        return [2 * number for number in numbers]

    results = run([lambda _, number=number: jointly(double, number) for number in range(19)], Doubling())
    assert results[:17] + results[18:] == [*range(0, 34, 2), 36]
    assert isinstance(results[17], ValueError)
    assert calls == [16, 3, 1, 1, 1]
