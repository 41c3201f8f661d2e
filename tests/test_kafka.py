"""What only the Kafka stream has to get right."""

import logging
import socket
import subprocess
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from logging.handlers import BufferingHandler

import pytest
from kafka import KafkaAdminClient, KafkaProducer, TopicPartition
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ConfigResource,
    ConfigResourceType,
    ResourcePattern,
    ResourceType,
)

from storage.errors import BadInput, SpinmeterError, Unavailable
from storage.stream import kafka_cluster, kafka_reader
from storage.stream.kafka import KafkaStream
from storage.stream.protocol import ARTICLES, MAX_MESSAGE_BYTES, Message
from tests import services
from tests.conftest import required
from tests.streams import attempts, backlog, numbered, read

PASSWORD = "correct-horse"


@pytest.fixture
def prefix():
    return f"{uuid.uuid4().hex}-"


@pytest.fixture
def stream(kafka_brokers, prefix):
    with closing(KafkaStream(kafka_brokers, prefix=prefix, partitions=2)) as stream:
        yield stream


@pytest.fixture
def reader(stream):
    with closing(stream.reader(ARTICLES)) as reader:
        yield reader


@pytest.fixture
def admin(kafka_brokers):
    with KafkaAdminClient(bootstrap_servers=kafka_brokers) as admin:
        yield admin


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(kafka_cluster, "CONNECT_SECONDS", 1.5)


@pytest.fixture
def root_log():
    """What would reach the program's log. `caplog` listens to loggers that don't propagate, too."""
    handler = BufferingHandler(capacity=10_000)
    logging.root.addHandler(handler)
    yield handler.buffer
    logging.root.removeHandler(handler)


def test_racing_streams_create_one_topic_fit_for_articles(kafka_brokers, prefix, admin):
    def publish(message):
        with closing(KafkaStream(kafka_brokers, prefix=prefix)) as stream:
            stream.publish(ARTICLES, [message])
            return stream.mark(ARTICLES)

    with ThreadPoolExecutor(4) as pool:
        marks = list(pool.map(publish, numbered(4)))
    assert [len(mark) for mark in marks] == [12] * 4
    assert max(sum(mark.values()) for mark in marks) == 4
    name = prefix + ARTICLES
    configs = admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name)])["topic"][name]
    assert int(configs["max.message.bytes"]["value"]) > MAX_MESSAGE_BYTES
    assert int(configs["retention.ms"]["value"]) == 90 * 24 * 3600 * 1000


def test_the_group_is_named_after_the_prefix_and_topic(stream, reader, prefix, admin):
    stream.publish(ARTICLES, numbered(5))
    read(reader, 5)
    reader.commit()
    group = f"{prefix}spinmeter-articles"
    assert sum(committed.offset for committed in admin.list_group_offsets(group)[group].values()) == 5


def test_a_message_over_an_existing_topics_limit_is_bad_input(stream, prefix, admin):
    layout = {"num_partitions": 1, "configs": {"max.message.bytes": "2000"}}
    admin.create_topics({prefix + ARTICLES: layout}, wait_for_metadata=True)
    with pytest.raises(BadInput, match="too large"):
        stream.publish(ARTICLES, [Message("large", b"x" * 3000)])
    stream.publish(ARTICLES, [Message(f"fits-{number}", b"x" * 1500) for number in range(5)])
    assert backlog(stream, ARTICLES) == 5


def test_odd_messages_from_other_producers_are_delivered(kafka_brokers, prefix, reader):
    with KafkaProducer(bootstrap_servers=kafka_brokers) as producer:
        for key, value in [(None, b"no key"), (b"\xff\xfe", b"binary key"), (b"no value", None)]:
            producer.send(prefix + ARTICLES, key=key, value=value)
    expected = {Message("", b"no key"), Message("\ufffd\ufffd", b"binary key"), Message("no value", b"")}
    assert set(read(reader, 3)) == expected


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_compressed_messages_are_read(kafka_brokers, prefix, reader, codec):
    with KafkaProducer(bootstrap_servers=kafka_brokers, compression_type=codec) as producer:
        producer.send(prefix + ARTICLES, key=b"key", value=b"text " * 1000)
    assert read(reader, 1) == [Message("key", b"text " * 1000)]


def test_transactions_leave_no_backlog_and_aborted_ones_are_not_read(kafka_brokers, prefix, stream, reader):
    with KafkaProducer(bootstrap_servers=kafka_brokers, transactional_id=prefix) as producer:
        producer.init_transactions()
        for value, end in [(b"kept", producer.commit_transaction), (b"aborted", producer.abort_transaction)]:
            producer.begin_transaction()
            producer.send(prefix + ARTICLES, key=b"key", value=value).get()
            end()
    assert read(reader, 1) == [Message("key", b"kept")]
    reader.commit()
    for _ in attempts():
        assert reader.poll(10, 0.2) == []
        if backlog(stream, ARTICLES) == 0:
            break


@pytest.mark.parametrize("committed", [0, 2])
def test_expired_messages_are_no_backlog(stream, prefix, admin, committed):
    messages = [Message("same", b"%d" % number) for number in range(10)]
    stream.publish(ARTICLES, messages)
    if committed:
        with closing(stream.reader(ARTICLES)) as reader:
            read(reader, committed)
            reader.commit()
    (partition,) = (number for number, end in stream.mark(ARTICLES).items() if end)
    admin.delete_records({TopicPartition(prefix + ARTICLES, partition): 6})
    assert backlog(stream, ARTICLES) == 4
    with closing(stream.reader(ARTICLES)) as reader:
        assert read(reader, 4) == messages[6:]


def test_an_idle_reader_never_commits_what_it_still_holds(stream, reader, monkeypatch):
    monkeypatch.setattr(kafka_reader, "IDLE_COMMIT_SECONDS", 0)
    stream.publish(ARTICLES, numbered(3))
    read(reader, 3)
    assert reader.poll(10, 0.2) == []
    assert backlog(stream, ARTICLES) == 3


def test_a_batch_slower_than_the_session_keeps_its_partitions(stream, reader):
    stream.publish(ARTICLES, numbered(10))
    read(reader, 10)
    with closing(stream.reader(ARTICLES)) as newcomer:
        assert newcomer.poll(10, kafka_reader.SESSION_SECONDS + 1) == []
    reader.commit()
    assert backlog(stream, ARTICLES) == 0


def test_an_evicted_readers_commit_is_harmless(stream, monkeypatch):
    stream.publish(ARTICLES, numbered(10))
    with monkeypatch.context() as patch:
        patch.setattr(kafka_reader, "BATCH_SECONDS", 1)
        stuck = stream.reader(ARTICLES)
    with closing(stuck):
        read(stuck, 4)
        with closing(stream.reader(ARTICLES)) as successor:
            assert Counter(read(successor, 10)) == Counter(numbered(10))
            stuck.commit()
            assert backlog(stream, ARTICLES) == 10
        assert Counter(read(stuck, 10)) == Counter(numbered(10))
        stuck.commit()
    assert backlog(stream, ARTICLES) == 0


@pytest.mark.parametrize(
    ("brokers", "options", "named"),
    [
        ("127.0.0.1:1", {"sasl_pasword": PASSWORD}, "sasl_pasword"),
        ("127.0.0.1:1", {"acks": 0}, "acks"),
        ("127.0.0.1:1", {"security_protocol": "sasl_ssl"}, "security_protocol"),
        ("127.0.0.1:1", {"ssl_cafile": "absent.pem"}, "ssl_cafile"),
        (f"kafka://user:{PASSWORD}@127.0.0.1:1", {}, "host:port"),
        ("", {}, "host:port"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(brokers, options, named):
    with pytest.raises(SpinmeterError, match=named) as failure:
        KafkaStream(brokers, options=options)
    assert PASSWORD not in str(failure.value)


def test_a_prefix_that_kafka_refuses_is_named(kafka_brokers):
    with closing(KafkaStream(kafka_brokers, prefix="a b ")) as stream, pytest.raises(SpinmeterError, match="'a b "):
        stream.mark(ARTICLES)


def test_a_wrong_address_is_one_line_and_leaves_nothing_behind(impatient, root_log):
    address = f"127.0.0.1:{services.free_ports(1)[0]}"
    threads = set(threading.enumerate())
    with pytest.raises(Unavailable, match=rf"\A.*{address}.*REFUSED.*\Z"):
        KafkaStream(address)
    assert set(threading.enumerate()) <= threads
    assert root_log == []


def test_a_server_that_never_finishes_the_tls_handshake_is_unavailable(impatient):
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(Unavailable):
        KafkaStream(f"127.0.0.1:{silent.getsockname()[1]}", options={"security_protocol": "SSL"})


def test_one_live_broker_in_the_list_is_enough(kafka_brokers, prefix):
    with closing(KafkaStream(f"127.0.0.1:{services.free_ports(1)[0]}, {kafka_brokers}", prefix=prefix)) as stream:
        stream.publish(ARTICLES, numbered(1))
        assert backlog(stream, ARTICLES) == 1


def test_a_stream_outlives_a_restart_of_its_broker(tmp_path):
    # A node that comes back has to wait until its earlier session has run out.
    settings = {"log.dirs": tmp_path, "broker.session.timeout.ms": 3000, "broker.heartbeat.interval.ms": 300}
    broker = {"settings": settings, "ports": services.free_ports(3)}
    with required(), ExitStack() as clients:
        with services.kafka_server(**broker) as address:
            stream = clients.enter_context(closing(KafkaStream(address, partitions=1)))
            reader = clients.enter_context(closing(stream.reader(ARTICLES)))
            stream.publish(ARTICLES, numbered(1))
            read(reader, 1)
        with ThreadPoolExecutor() as pool:
            calls = [pool.submit(reader.commit), pool.submit(stream.publish, ARTICLES, numbered(1))]
            calls.append(pool.submit(stream.mark, ARTICLES))
        assert [type(call.exception()) for call in calls] == [Unavailable] * 3
        with services.kafka_server(**broker):
            later = numbered(1, start=1)
            stream.publish(ARTICLES, later)
            received = []
            for _ in attempts():
                received += reader.poll(10, 0.2)
                reader.commit()
                if backlog(stream, ARTICLES) == 0:
                    break
            assert received[-1:] == later
            reader.close()


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    """A broker's address, and the options of its user `owner`. The user `guest` may do only what it is granted."""
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-keyout", "key", "-out", "cert"], cwd=folder, check=True)
    (folder / "keystore").write_text((folder / "key").read_text() + (folder / "cert").read_text())
    settings = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "keystore",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.client.plain.sasl.jaas.config": "org.apache.kafka.common.security.plain.PlainLoginModule "
        f'required user_owner="{PASSWORD}" user_guest="{PASSWORD}";',
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:owner",
    }
    options = {
        "security_protocol": "SASL_SSL",
        "ssl_cafile": str(folder / "cert"),
        "sasl_mechanism": "PLAIN",
        "sasl_plain_username": "owner",
        "sasl_plain_password": PASSWORD,
    }
    with required(), services.kafka_server(settings, protocol="SASL_SSL") as address:
        yield address, options


def test_a_user_who_may_not_create_topics_uses_one_that_exists(secured, prefix):
    address, options = secured
    prefixed = ACLResourcePatternType.PREFIXED
    grants = [
        ACL("User:guest", "*", operation, ACLPermissionType.ALLOW, ResourcePattern(kind, prefix, prefixed))
        for kind, operation in [
            (ResourceType.TOPIC, ACLOperation.READ),
            (ResourceType.TOPIC, ACLOperation.WRITE),
            (ResourceType.GROUP, ACLOperation.READ),
        ]
    ]
    with KafkaAdminClient(bootstrap_servers=address, **options) as admin:
        admin.create_acls(grants)
        admin.create_topics([prefix + ARTICLES], wait_for_metadata=True)
    guest = options | {"sasl_plain_username": "guest"}
    with closing(KafkaStream(address, prefix=prefix, options=guest)) as stream:
        stream.publish(ARTICLES, numbered(3))
        with closing(stream.reader(ARTICLES)) as reader:
            assert read(reader, 3) == numbered(3)
            reader.commit()
        assert backlog(stream, ARTICLES) == 0
        with pytest.raises(Unavailable, match=f"Authorization.*can't create topic {prefix}other"):
            stream.publish("other", numbered(1))


def test_the_largest_message_passes_over_tls(secured, prefix):
    address, options = secured
    largest = Message("key", b"x" * MAX_MESSAGE_BYTES)
    with closing(KafkaStream(address, prefix=prefix, options=options)) as stream:
        stream.publish(ARTICLES, [largest])
        with closing(stream.reader(ARTICLES)) as reader:
            assert Counter(read(reader, 1)) == {largest: 1}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sasl_plain_password": PASSWORD + "-mistyped"}, "username.*password"),
        ({"ssl_cafile": None}, "certificate verify failed"),
    ],
)
def test_a_refused_connection_names_its_cause(secured, impatient, root_log, change, cause):
    address, options = secured
    with pytest.raises(Unavailable, match=rf"\A.*{cause}.*\Z") as failure:
        KafkaStream(address, options=options | change)
    assert PASSWORD not in str(failure.value)
    assert root_log == []
