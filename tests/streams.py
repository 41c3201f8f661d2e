"""Helpers for tests that read a stream."""

import time

from storage.stream.protocol import Message

# Only stops a broken test from hanging.
PATIENCE_SECONDS = 60


def numbered(count, start=0):
    return [Message(f"key-{number}", b"value-%d" % number) for number in range(start, start + count)]


def attempts():
    """Drives a loop that waits for something, and fails the test when it never comes."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
    raise AssertionError("What the test waited for never happened")


def read(reader, count):
    """The next `count` messages, not committed."""
    messages = []
    for _ in attempts():
        messages += reader.poll(count - len(messages), 0.5)
        if len(messages) >= count:
            break
    return messages


def backlog(stream, topic):
    return stream.backlog(topic, stream.mark(topic))
