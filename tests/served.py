"""The real site on a loopback port, and a plain client for it."""

import csv
import io
import json
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import lxml.html

from monitor.services import open_services
from monitor.settings import load
from monitor.web.server import open_site
from storage.records import Scored, Sentence, Span
from tests.stored import MODEL, THEN, article, store

MARKUP = """</script></textarea>"'><img src=x onerror=alert(1)><b id=injected>"""
FORMULA = "=1+1 & co #2"


class Answer:
    def __init__(self, response):
        self.status, self.headers = response.status, response.headers
        self.text = response.read().decode("utf-8-sig")

    def json(self):
        return json.loads(self.text)

    def html(self):
        assert self.status == 200, self.text
        return lxml.html.fromstring(self.text)

    def rows(self):
        assert (self.status, self.headers.get_content_type()) == (200, "text/csv")
        return list(csv.DictReader(io.StringIO(self.text, newline="")))


class Client:
    def __init__(self, url):
        self.url = url

    def get(self, path, headers=None, **query):
        return self._ask("GET", f"{path}?{urlencode(query, doseq=True)}" if query else path, None, headers or {})

    def score(self, text, headers=None):
        kind = {"Content-Type": "application/json"}
        return self._ask("POST", "/api/score", json.dumps({"text": text}), kind | (headers or {}))

    def paste(self, text, headers=None, path="/score"):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self._ask("POST", path, urlencode({"text": text}), kind | (headers or {}))

    def items(self, path, **query):
        """Those of every page."""
        page = self.get(path, **query).json()
        found = page["items"]
        while page["next"]:
            page = self.get(page["next"]).json()
            found += page["items"]
        assert len(found) == page["total"]
        return found

    def _ask(self, method, path, body, headers):
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            return Answer(connection.getresponse())


@contextmanager
def serve(**settings):
    with open_services(load(web_port=0, **settings)) as services, open_site(services) as site:
        client = Client(site.url)
        client.database, client.site = services.database, site
        yield client


def store_awkward_articles(database):
    """Markup and formulas wherever an outlet can put text."""
    for number, words in enumerate((MARKUP, FORMULA)):
        fields = dict.fromkeys(("outlet", "title", "body", "section"), words)
        one = article(f"awkward/{number}", **fields, url="javascript:alert(1)", authors=(words,), published=THEN)
        places = ((0, len(words)), (len(words) + 2, len(one.text)))
        sentences = (Sentence(*place, 0.9, True, False, (Span(*place, "Doubt", 0.9),)) for place in places)
        store(database, one, Scored(MODEL, tuple(sentences)))
