"""Work on a real Dask scheduler with two worker processes gives the local result."""

import socket
import subprocess
import sys
from datetime import UTC, datetime
from itertools import count, islice

import numpy as np
import pytest
from distributed import Client, LocalCluster

from annai.corpora.directories import read_directory
from annai.corpora.files import read_text
from annai.errors import DataError
from annai.topics import Post, open_stream
from annai.topics.browsing import Directory, read_sessions
from annai.topics.counting import count_words
from annai.topics.spreading import ClusterError, connect, spread


class Cluster:
    def __init__(self, address):
        self.address, self.workers, self.client = address, {}, Client(address, set_as_default=False)
        self.numbers = count()

    def fill(self):
        while len(self.workers) < 2:
            name = f"worker-{next(self.numbers)}"
            options = ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1", f"--name={name}"]
            command = [sys.executable, "-m", "distributed.cli.dask_worker", self.address, *options]
            self.workers[name] = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        self.client.wait_for_workers(2, timeout=120)

    def kill_the_busier(self):
        held, known = self.client.has_what(), self.client.scheduler_info()["workers"]
        worker = self.workers.pop(known[max(held, key=lambda address: len(held[address]))]["name"])
        worker.kill()
        worker.wait()


@pytest.fixture(scope="module")
def running():
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as scheduler:
        cluster = Cluster(scheduler.scheduler_address)
        yield cluster
        connect(cluster.address).close()
        cluster.client.close()
        for worker in cluster.workers.values():
            worker.kill()
            worker.wait()


@pytest.fixture(params=["whole", "a worker is killed"])
def cluster(request, running):
    """The address, and a listener that may kill a worker at the second result."""
    running.fill()
    results, kills = count(), request.param != "whole"
    yield running.address, lambda _: next(results) == 1 and kills and running.kill_the_busier()
    assert len(running.workers) == 2 - kills


def test_log_matching(cluster, campus, tmp_path):
    header, *lines = campus.log.read_text().splitlines()
    logs = [tmp_path / str(part) for part in range(14)]
    for part, log in enumerate(logs):
        log.write_text("\n".join([header, *lines[part::14]]))
    directory = Directory(read_directory(campus.directory))
    local = read_sessions(logs, directory, UTC)
    remote = read_sessions(logs, directory, UTC, scheduler=cluster[0], on_count=cluster[1])
    assert (remote.names, remote.tally, (remote.pages != local.pages).nnz) == (local.names, local.tally, 0)
    assert np.array_equal([remote.users, remote.starts], [local.users, local.starts])


def test_word_counting(cluster):
    texts = [f"東京の天気と第{number}会場の料理" + " " * 5000 for number in range(280)]
    local, remote = (
        count_words(texts, workers=1),
        count_words(texts, scheduler=cluster[0], on_count=cluster[1]),
    )
    assert (remote.words, (remote.matrix != local.matrix).nnz) == (local.words, 0)


def test_a_fault_on_a_worker_keeps_its_message(running, tmp_path):
    running.fill()
    with pytest.raises(DataError, match="absent: cannot be read"):
        list(spread(read_text, [tmp_path / "absent"], scheduler=running.address))
    assert connect(running.address) is connect(running.address)


def test_an_endless_stream_is_taken_a_little_at_a_time():
    numbers = count()
    assert list(islice(spread(str, numbers, workers=2, threads=True), 130)) == list(map(str, range(130)))
    assert next(numbers) < 300


def test_an_unreachable_scheduler():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ClusterError, match="no Dask scheduler answers"):
            count_words(["天気"], scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_a_stream_is_tokenised_on_the_cluster(running, tmp_path):
    posts = [
        Post(datetime(2024, 1, 1 + n % 3, 9, n, tzinfo=UTC), f"電車と切符と word{n % 7}") for n in range(50)
    ]

    def run(name, **options):
        with open_stream(tmp_path / name, **options) as stream:
            stream.add(posts)
            return stream.update()

    assert run("spread", scheduler=running.address) == run("local")
