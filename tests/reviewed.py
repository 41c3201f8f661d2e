"""A stored newsroom whose truth is known, and a reviewer who knows it."""

import random
from datetime import timedelta

from storage import articles, scores
from storage.records import Scored, Sentence, Span
from storage.reports.filters import Filters
from storage.review import answers, drawing, samples
from storage.review.corrector import corrected_rates
from tests.stored import MODEL, THEN, article

LOADED, QUOTED = " disgracefully", " reportedly"


def is_loaded(text):
    return LOADED in text


def story(number, outlet="Courier", rate=0.3, day=0, sentences=20):
    chance = random.Random(f"{outlet}{number}")
    title, *body = (
        f"Clerk {number}-{at}{QUOTED * (chance.random() < 0.2)} acted{LOADED * (chance.random() < rate)} here."
        for at in range(sentences)
    )
    fields = {"outlet": outlet, "title": title, "body": "\n\n".join(body), "published": THEN + timedelta(day)}
    return article(f"{outlet}-{number}", **fields)


def judged(one, model=MODEL, quoted=QUOTED):
    """By a model that knows something, and flags too little."""
    found, start = [], 0
    for text in one.text.split("\n\n"):
        score = 0.7 * random.Random(model + text).random() + 0.3 * is_loaded(text)
        spans = (Span(start, start + 5, "Doubt", 0.5),) * (score > 0.65)
        found.append(Sentence(start, start + len(text), score, score > 0.65, quoted in text, spans))
        start += len(text) + 2
    return Scored(model, tuple(found))


def publish(database, stories, model=MODEL, **judging):
    with database.write(alone=True) as connection:
        scores.put_in_force(connection, scores.Model(model, "fast"))
        for one in stories:
            articles.save(connection, one)
            scores.save(connection, one, judged(one, model, **judging))
    return stories


def stories(count, first=0, **how):
    return [story(number, **how) for number in range(first, first + count)]


def truth(stories):
    labels = [is_loaded(text) for one in stories for text in one.text.split("\n\n")]
    return sum(labels) / len(labels)


def draw(database, size, seed=0, **filters):
    with database.write(alone=True) as connection:
        return samples.sentences(connection, drawing.draw(connection, Filters(**filters), size, seed))


def label(database, sentences, reviewer="reviewer", judge=is_loaded):
    with database.write(alone=True) as connection:
        answers.give(connection, reviewer, {one["id"]: judge(one["text"]) for one in sentences})
    return sentences


def report(database, every=None, **filters):
    with database.read() as connection:
        return corrected_rates(connection, Filters(**filters), every)
