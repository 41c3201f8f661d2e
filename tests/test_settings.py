import inspect
import re
from pathlib import Path

import pytest

from monitor.settings import FILE, Settings, load
from storage.errors import SpinmeterError


@pytest.fixture
def settings_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / FILE


def test_the_docs_give_every_setting_with_its_default_and_help():
    page = (Path(__file__).parents[1] / "docs" / "settings.md").read_text()
    helps = dict(re.findall(r'^    (\w+): .*\n    """(.*)"""$', inspect.getsource(Settings), re.MULTILINE))
    assert re.findall(r"^\| `(\w+)` \| (?:`(.*?)` )?\| (.*) \|$", page, re.MULTILINE) == [
        (name, "" if field.default_factory else str(field.default or ""), helps[name])
        for name, field in Settings.model_fields.items()
    ]


def test_a_flag_outranks_a_variable_which_outranks_the_file(settings_file, monkeypatch):
    settings_file.write_text('model = "file"\nkafka_prefix = "file"\nkafka_brokers = "file"')
    for name, value in {"MODEL": "variable", "KAFKA_PREFIX": "variable", "KAFKA_BROKERS": ""}.items():
        monkeypatch.setenv(f"SPINMETER_{name}", value)
    settings = load(model="flag", kafka_prefix=None)
    assert (settings.model, settings.kafka_prefix, settings.kafka_brokers) == ("flag", "variable", "file")


@pytest.mark.parametrize(
    ("content", "message"),
    [("tmeout = 5", "tmeout: unknown"), ("timeout = -1", "timeout: .* greater than 0"), ("timeout", "can't be read")],
)
def test_a_fault_in_the_file_is_named(settings_file, content, message):
    settings_file.write_text(content)
    with pytest.raises(SpinmeterError, match=message):
        load()


def test_kafka_gets_its_security_settings_and_they_are_never_shown():
    settings = load(kafka_sasl_plain_password="secret", kafka_options={"ssl_password": "secret"})
    assert settings.kafka_security() == {"sasl_plain_password": "secret", "ssl_password": "secret"}
    assert "secret" not in repr(settings)
