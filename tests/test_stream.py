"""The contract that every stream keeps."""

import subprocess
import sys
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from storage.database import Database
from storage.errors import BadInput
from storage.stream.embedded import EmbeddedStream
from storage.stream.kafka import KafkaStream
from storage.stream.protocol import ARTICLES, MAX_MESSAGE_BYTES, Message
from tests.streams import attempts, backlog, numbered, read


def open_stream(stack, kind, address, prefix):
    if kind == "kafka":
        return stack.enter_context(closing(KafkaStream(address, prefix=prefix, partitions=4)))
    database = stack.enter_context(closing(Database(address)))
    return stack.enter_context(closing(EmbeddedStream(database)))


@pytest.fixture(params=["sqlite", "postgres", "kafka"])
def location(request, tmp_path):
    if request.param == "sqlite":
        address = f"sqlite:///{tmp_path / 'stream.db'}"
    else:
        address = request.getfixturevalue({"postgres": "postgres_url", "kafka": "kafka_brokers"}[request.param])
    return request.param, address, f"{uuid.uuid4().hex}-"


@pytest.fixture
def stream(location):
    with ExitStack() as stack:
        yield open_stream(stack, *location)


@pytest.fixture
def reader(stream):
    with closing(stream.reader(ARTICLES)) as reader:
        yield reader


def test_an_empty_topic_has_nothing_to_read(stream, reader):
    stream.publish(ARTICLES, [])
    assert reader.poll(10, 0.2) == []
    reader.commit()
    assert backlog(stream, ARTICLES) == 0


def test_messages_arrive_unchanged(stream, reader):
    messages = [*numbered(300), Message("ключ 🗞", bytes(range(256))), Message("empty", b"")]
    stream.publish(ARTICLES, messages)
    assert Counter(read(reader, len(messages))) == Counter(messages)
    assert reader.poll(10, 0) == []


def test_messages_with_one_key_keep_their_order(stream, reader):
    messages = [Message("same", b"%d" % number) for number in range(40)]
    stream.publish(ARTICLES, messages[:20])
    stream.publish(ARTICLES, messages[20:])
    assert read(reader, 40) == messages


def test_polling_without_waiting_delivers_within_the_limit(stream, reader):
    stream.publish(ARTICLES, numbered(20))
    sizes = []
    for _ in attempts():
        sizes.append(len(reader.poll(3, 0)))
        if sum(sizes) >= 20:
            break
    assert (sum(sizes), max(sizes)) == (20, 3)


def test_a_waiting_poll_gets_what_is_published_meanwhile(stream, reader):
    publisher = threading.Timer(0.3, stream.publish, [ARTICLES, numbered(1)])
    publisher.start()
    assert reader.poll(10, 60) == numbered(1)
    publisher.join()


def test_topics_are_separate(stream, reader):
    stream.publish("other", numbered(3, start=1))
    stream.publish(ARTICLES, numbered(1))
    assert read(reader, 1) == numbered(1)
    assert reader.poll(10, 0) == []
    reader.commit()
    assert (backlog(stream, ARTICLES), backlog(stream, "other")) == (0, 3)


def test_the_largest_message_passes(stream, reader):
    largest = Message("k" * 2000, b"x" * MAX_MESSAGE_BYTES)
    stream.publish(ARTICLES, [largest])
    assert Counter(read(reader, 1)) == {largest: 1}


def test_a_larger_message_is_refused_with_its_batch(stream):
    with pytest.raises(BadInput):
        stream.publish(ARTICLES, [*numbered(1), Message("large", b"x" * (MAX_MESSAGE_BYTES + 1))])
    assert backlog(stream, ARTICLES) == 0


def test_a_restart_resumes_after_the_last_commit(location):
    with ExitStack() as stack:
        stream = open_stream(stack, *location)
        stream.publish(ARTICLES, numbered(30))
        reader = stack.enter_context(closing(stream.reader(ARTICLES)))
        handled = read(reader, 10)
        reader.commit()
        read(reader, 5)
    with ExitStack() as stack:
        stream = open_stream(stack, *location)
        assert backlog(stream, ARTICLES) == 20
        reader = stack.enter_context(closing(stream.reader(ARTICLES)))
        assert Counter(handled + read(reader, 20)) == Counter(numbered(30))
        assert reader.poll(10, 0) == []


def test_the_backlog_counts_what_is_uncommitted_before_the_mark(stream, reader):
    stream.publish(ARTICLES, numbered(7))
    mark = stream.mark(ARTICLES)
    read(reader, 3)
    assert stream.backlog(ARTICLES, mark) == 7
    reader.commit()
    assert stream.backlog(ARTICLES, mark) == 4

    stream.publish(ARTICLES, numbered(5, start=7))
    assert (stream.backlog(ARTICLES, mark), backlog(stream, ARTICLES)) == (4, 9)
    read(reader, 9)
    reader.commit()
    assert (stream.backlog(ARTICLES, mark), backlog(stream, ARTICLES)) == (0, 0)


def test_a_mark_never_covers_later_messages(stream, reader):
    stream.publish(ARTICLES, numbered(3))
    mark = stream.mark(ARTICLES)
    read(reader, 3)
    reader.commit()
    stream.publish(ARTICLES, numbered(3, start=3))
    assert stream.backlog(ARTICLES, mark) == 0


def test_threads_can_publish_together(stream):
    messages = numbered(64)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda message: stream.publish(ARTICLES, [message]), messages))
    with closing(stream.reader(ARTICLES)) as reader:
        assert Counter(read(reader, 64)) == Counter(messages)
    assert backlog(stream, ARTICLES) == 64


def test_two_readers_share_the_work_and_miss_nothing(stream):
    shares, published, done = ([], []), [], threading.Event()

    def work(share):
        with closing(stream.reader(ARTICLES)) as reader:
            while not done.is_set():
                share += reader.poll(2, 0.2)
                done.wait(0.01)
                reader.commit()

    with ThreadPoolExecutor(2) as pool:
        workers = [pool.submit(work, share) for share in shares]
        try:
            for _ in attempts():
                if not all(shares):
                    published += numbered(8, start=len(published))
                    stream.publish(ARTICLES, published[-8:])
                elif backlog(stream, ARTICLES) == 0:
                    break
                done.wait(0.1)
        finally:
            done.set()
            for worker in workers:
                worker.result()
    assert {*shares[0], *shares[1]} == set(published)


DYING_READER = """
import os, sys
from contextlib import ExitStack
from tests.test_stream import ARTICLES, open_stream, read
stack = ExitStack()
reader = open_stream(stack, *sys.argv[1:]).reader(ARTICLES)
read(reader, 4)
reader.commit()
read(reader, 3)
os._exit(0)
"""


def test_what_a_killed_reader_held_goes_to_the_next(location, stream):
    stream.publish(ARTICLES, numbered(10))
    subprocess.run([sys.executable, "-c", DYING_READER, *location], cwd=Path(__file__).parents[1], check=True)
    with closing(stream.reader(ARTICLES)) as reader:
        assert len(set(read(reader, 6))) == 6
        reader.commit()
    assert backlog(stream, ARTICLES) == 0
