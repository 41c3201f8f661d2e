"""Which labels correct which rows, on both databases."""

from dataclasses import replace

import pytest
from sqlalchemy import text, update

from storage.errors import BadInput
from storage.reports import exporting
from storage.reports.filters import Filters
from storage.reports.rates import pooled
from storage.review import agreement, disputes, learning
from storage.review.corrector import Corrector
from storage.tables.results import articles
from tests.reviewed import LOADED, QUOTED, draw, is_loaded, judged, label, publish, report, stories, truth
from tests.stored import MODEL

EVERYTHING = 20_000


def figures(row):
    return row.corrected_low, row.corrected_rate, row.corrected_high


def holds(row, rate):
    return row.corrected_low <= rate <= row.corrected_high


def test_outlets_are_drawn_alike_and_weighted_by_their_size(database):
    large = publish(database, stories(40, rate=0.1))
    small = publish(database, stories(5, outlet="Klaxon", rate=0.8))
    label(database, draw(database, 160))
    courier, klaxon = sorted(report(database), key=lambda row: row.outlet)
    assert (courier.labels, klaxon.labels) == (80, 80)
    assert holds(courier, truth(large)) and holds(klaxon, truth(small)) and not holds(klaxon, klaxon.rate)
    with database.read() as connection:
        total = Corrector(connection, Filters()).total(pooled(connection, Filters()))
        chances = connection.scalars(text("SELECT DISTINCT chance FROM report_labels ORDER BY 1")).all()
    assert holds(total, truth(large + small)) and total.corrected_high < 0.3
    assert chances == [0.1, 0.8]


def test_labelling_everything_gives_the_exact_rate_precision_and_recall(database):
    told = publish(database, stories(6, day=0) + stories(6, 6, rate=0.6, day=40))
    label(database, draw(database, EVERYTHING))
    [row] = report(database)
    assert figures(row) == pytest.approx([truth(told)] * 3)
    flags = [one.text[s.start : s.end] for one in told for s in judged(one).sentences if s.flagged]
    right = sum(map(is_loaded, flags))
    assert (row.precision, row.recall) == pytest.approx((right / len(flags), right / (truth(told) * 240)))
    by_month = [row.corrected_rate for row in report(database, "month", zone="Asia/Tokyo")]
    assert by_month == pytest.approx([truth(told[:6]), truth(told[6:])])
    [doubt] = report(database, technique="Doubt")
    assert doubt.corrected_rate is None and "which technique" in doubt.corrected_note


def test_a_row_says_how_many_more_labels_it_needs(database):
    publish(database, stories(10))
    sentences = draw(database, 60)
    for done, needed in ((0, 30), (29, 1), (30, 0)):
        label(database, sentences[:done])
        [row] = report(database)
        assert (row.labels, row.labels_needed, row.corrected_rate is None) == (done, needed, needed > 0)


def test_later_articles_first_widen_the_interval_and_then_end_the_figure(database):
    first = publish(database, stories(19, rate=0.1))
    label(database, draw(database, 150))
    [before] = report(database)
    publish(database, stories(1, 19, rate=1))
    [row] = report(database)
    low, rate, high = figures(before)
    assert figures(row) == pytest.approx((0.95 * low, rate, 0.95 * high + 0.05))
    later = publish(database, stories(19, 19, rate=1))
    [row] = report(database)
    assert row.corrected_rate is None and "no label speaks for 50%" in row.corrected_note
    assert figures(*report(database, sample=1)) == pytest.approx(figures(before))
    label(database, draw(database, 100))
    assert holds(*report(database), truth(first + later))


def test_a_sample_speaks_only_for_what_its_filters_chose(database):
    june = publish(database, stories(40, rate=0.6, sentences=5))
    july = publish(database, stories(40, 40, rate=0.05, day=30, sentences=5))
    titles = label(database, draw(database, 80, headlines=True))
    assert {one["text"] for one in titles} == {one.title for one in june + july}
    assert report(database)[0].corrected_rate is None
    assert report(database, headlines=True)[0].corrected_rate == pytest.approx(
        sum(is_loaded(one["text"]) for one in titles) / 80
    )
    label(database, draw(database, 100, until="2025-06-30"))
    in_june, in_july = report(database, "month")
    assert holds(in_june, truth(june)) and in_july.corrected_rate is report(database)[0].corrected_rate is None
    label(database, draw(database, 100, since="2025-07-01"))
    assert holds(*report(database), truth(june + july))


def test_a_sentence_drawn_twice_is_one_label(database):
    told = publish(database, stories(2))
    first, second = (label(database, draw(database, 40)) for _ in range(2))
    assert [one["text"] for one in first] != [one["text"] for one in second]
    [row] = report(database)
    assert (row.labels, row.corrected_rate) == (40, pytest.approx(truth(told)))


def test_skips_allow_for_either_answer_and_picked_labels_do_not_count(database):
    told = publish(database, stories(10))
    sentences = draw(database, 200)
    loaded = [one for one in sentences if is_loaded(one["text"])]
    label(database, loaded)
    [row] = report(database)
    assert row.corrected_rate is None and "blank rows above" in row.corrected_note
    label(database, sentences)
    label(database, loaded[:10], judge=lambda _: None)
    [row] = report(database)
    assert (row.corrected_low, row.corrected_high) == pytest.approx((truth(told) - 0.05, truth(told)))
    label(database, loaded[:30], judge=lambda _: None)
    [row] = report(database)
    assert row.corrected_rate is None and "15.0% of those drawn were passed over" in row.corrected_note


def test_reviewers_who_differ_count_by_half(database):
    told = publish(database, stories(5))
    sentences = label(database, draw(database, 100), "first")
    label(database, sentences, "second", lambda _: False)
    label(database, sentences[:1], "third", lambda _: None)
    assert report(database)[0].corrected_rate == pytest.approx(truth(told) / 2)
    with database.read() as connection:
        [pair] = agreement.agreements(connection)
    assert (pair.sentences, pair.agreed, pair.kappa) == pytest.approx((100, 1 - truth(told), 0))


def test_labels_follow_their_sentences_through_a_revision_and_a_rename(database):
    told = publish(database, stories(5))
    label(database, draw(database, 100))
    longer = publish(database, [replace(one, body=f"An update,{LOADED}.\n\n{one.body}") for one in told])
    with database.write(alone=True) as connection:
        connection.execute(update(articles).values(outlet="Post"))
    [row] = report(database)
    assert (row.outlet, row.labels) == ("Post", 100)
    assert figures(row) == pytest.approx((truth(told) * 100 / 105, truth(told), truth(longer)))
    publish(
        database,
        [replace(one, outlet="Post", body=new.body) for one, new in zip(told[:2], stories(2, 50), strict=True)],
    )
    [row] = report(database)
    assert (row.labels, row.corrected_rate) == (62, None)
    with database.write() as connection:
        assert sum(len(labels) for _, labels in learning.export(connection).articles) == 100


def test_labels_outlive_a_new_model_with_its_own_idea_of_quotations(database):
    told = publish(database, stories(10))
    own = label(database, draw(database, EVERYTHING, own_voice=True))
    assert not any(QUOTED in one["text"] for one in own)
    [before] = report(database, own_voice=True)
    publish(database, told, "model-b")
    [row] = report(database, own_voice=True)
    assert figures(row) == pytest.approx(figures(before)) and row.recall != before.recall
    publish(database, told, "model-c", quoted="never")  # what the first took for quoted had no chance of being drawn
    [row] = report(database, own_voice=True)
    assert (row.labels, row.corrected_rate) == (len(own), None)


def test_a_model_is_never_corrected_by_a_sample_that_it_learnt_from(database):
    told = publish(database, stories(20))
    sentences, unlabelled = draw(database, 100), draw(database, EVERYTHING)
    label(database, sentences[:40])
    with database.write() as connection:
        export = learning.export(connection)
        for _ in range(2):
            learning.record(connection, "taught", [export.id, "from another database"])
        learning.record(connection, MODEL, [])
    label(database, sentences)
    [before] = report(database)
    publish(database, told, "taught")
    [row] = report(database)
    assert (row.labels, row.corrected_rate) == (0, None) and "learnt from sample 1" in row.corrected_note
    label(database, unlabelled)
    [row] = report(database)
    assert (before.labels, row.labels, row.corrected_rate) == (100, 400, pytest.approx(truth(told)))


def test_a_disputed_flag_is_for_training_only(database):
    told = publish(database, stories(10))
    label(database, draw(database, 40))
    before = report(database)
    with database.write(alone=True) as connection:
        flags = disputes.flags(exporting.one(connection, told[0].id))
        for flag in flags.values():
            disputes.toggle(connection, "reviewer", told[0].id, flag)
        [labels] = (labels for lines, labels in learning.export(connection).articles if labels.keys() >= flags.keys())
    assert {labels[position] for position in flags} == {False}
    assert report(database) == before
    publish(database, [replace(told[0], title="Changed")])
    with pytest.raises(BadInput, match="have changed"), database.write(alone=True) as connection:
        disputes.toggle(connection, "reviewer", told[0].id, flag)
