"""The invented alert that `alerts test` sends."""

from datetime import datetime

from storage.alerting.alerts import Alert
from storage.alerting.outbox import Notice
from storage.hashing import digest


def sample(now: datetime) -> Notice:
    alert = Alert(
        id=digest("test", now.isoformat())[:16],
        rule="test",
        kind="test",
        raised=now,
        outlet="An invented outlet",
        headline="Council rams through its disastrous budget",
        detail="This is a sample from spinmeter. A real alert gives the article's rate here.",
        url="https://news.example/budget",
        sentences=[
            {"text": "The crooks at city hall met on Monday.", "techniques": ["Name_Calling,Labeling"]},
            {"text": "It is the worst decision in the town's history.", "techniques": ["Exaggeration,Minimisation"]},
            {"text": "Anyone who loves this country will fight it.", "techniques": ["Flag-Waving"]},
        ],
    )
    return Notice(alert.id, "single", [alert])
