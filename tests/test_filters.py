"""Filters choose what a person would expect."""

from contextlib import closing

import pytest

from consumers.detector import models
from consumers.detector.card import Card
from storage import feeds
from storage.database import Database
from storage.errors import BadInput
from storage.records import Subscription
from storage.reports import exporting
from storage.reports.filters import Filters
from storage.reports.rates import pooled, rates
from storage.reports.selection import Selection
from storage.techniques import LABELS, TECHNIQUES, technique_name
from tests.stored import article, store, verdicts


def chosen(database, **filters):
    with database.read() as connection:
        return sorted(record["title"] for record in exporting.stored(connection, Filters(**filters)))


def test_an_article_on_the_stream_follows_its_outlets_new_name(database):
    with database.write() as connection:
        feeds.add(connection, Subscription("https://reader:secret@courier.example/feed", "New name"))
    store(database, article(1, outlet="Old name", feed="https://courier.example/feed"))
    assert chosen(database, outlet=["New name"]) == ["Decision 1"]


def test_an_exact_outlet_name_chooses_its_own_row(database):
    store(database, article(1, outlet="Courier"))
    store(database, article(2, outlet="courier"))
    assert chosen(database, outlet=["courier"]) == ["Decision 2"]
    assert chosen(database, outlet=["COURIER"]) == ["Decision 1", "Decision 2"]


def test_letter_case_is_ignored_beyond_ascii_in_sqlite(tmp_path):
    """PostgreSQL goes by its database's locale."""
    with closing(Database(f"sqlite:///{tmp_path}/a.db")) as database:
        store(database, article(1, section="Économie"))
        assert chosen(database, section="économie") == ["Decision 1"]


def test_initials_are_searched_as_one_word(database):
    titles = ["The U.N. chief's visit", "The U.S. votes", "The US waits", "They told us"]
    for number, title in enumerate(titles):
        store(database, article(number, title=title, body="Nothing more."))
    assert chosen(database, search="U.S.") == ["The U.S. votes", "The US waits"]
    assert chosen(database, search="un") == ["The U.N. chief's visit"]


def test_a_technique_that_never_occurs_has_no_flags(database):
    store(database, article(1))
    with database.read() as connection:
        assert pooled(connection, Filters(technique="straw men")).rate == 0


def test_a_technique_goes_by_every_name_that_is_shown(database):
    with database.read() as connection:
        for label, technique in TECHNIQUES.items():
            for name in (label, label.upper().replace("_", " "), technique.name, technique_name(label)):
                assert Selection(connection, Filters(technique=name)).technique == label
        assert Selection(connection, Filters(technique="name calling")).technique == "Name_Calling,Labeling"
        with pytest.raises(BadInput, match="none of appeal to authority, appeal to fear"):
            Selection(connection, Filters(technique="Guilt_by_Association"))


@pytest.mark.parametrize("model", models.SHIPPED)
def test_the_techniques_are_those_of_the_shipped_models_in_their_order(model):
    assert tuple(Card.read(models.folder(model)).labels[2:]) == LABELS


def test_own_voice_has_the_interval_that_its_filter_gives(database):
    for number in range(12):
        store(database, article(number), verdicts([1, number % 3, 0, number % 2], quotes=range(number % 5)))
    with database.read() as connection:
        [whole], [own] = rates(connection, Filters()), rates(connection, Filters(own_voice=True))
    assert (whole.own_voice_low, whole.own_voice_rate, whole.own_voice_high) == (own.low, own.rate, own.high)
    assert own.low != whole.low
