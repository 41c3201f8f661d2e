"""The messages, as versioned JSON: a whole article on `articles`, and word that it has a score on `scored`."""

import json
from datetime import datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from storage import addresses
from storage.errors import BadInput
from storage.records import MAX_NAME, Article, DateSource, Scored, storable
from storage.stream.protocol import MAX_MESSAGE_BYTES, Message

VERSION = 1
Time = Annotated[
    AwareDatetime, Field(gt=datetime.fromisoformat("1000-01-01T00:00Z"), lt=datetime.fromisoformat("9000-01-01T00:00Z"))
]


class _Version1(BaseModel):
    id: str | None = Field(None, pattern=r"^[\w.:-]{1,64}$")
    url: str
    outlet: str = Field(min_length=1, max_length=MAX_NAME)
    title: str
    body: str
    revised: Time
    published: Time | None = None
    published_source: DateSource | None = None
    feed: str | None = None
    section: str | None = None
    authors: tuple[str, ...] = ()
    opinion: bool = False
    backlog: bool = False


def encode(article: Article) -> Message:
    fields = {name: getattr(article, name) for name in Article.__dataclass_fields__}
    text = json.dumps({"version": VERSION, **fields}, default=datetime.isoformat, ensure_ascii=False)
    value = text.encode(errors="replace")
    if len(value) > MAX_MESSAGE_BYTES:
        raise BadInput(f"too long: over the limit of {MAX_MESSAGE_BYTES // 2**20} MiB for an article")
    return Message(article.id, value)


def decode(message: Message) -> Article:
    """Other programs may write to the topic, so nothing is taken on trust."""
    fields = _fields(message)
    try:
        read = _Version1.model_validate({k: storable(v) if isinstance(v, str) else v for k, v in fields.items()})
    except ValidationError as error:
        raise BadInput("; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors()[:5])) from error
    mended: dict[str, Any] = {
        "id": read.id or addresses.key(read.url),
        "url": addresses.clean(read.url),
        "title": " ".join(read.title.split()),
        "authors": tuple(map(storable, read.authors)),
    }
    return Article(**dict(read) | mended)


def encode_scored(article: Article, scored: Scored) -> Message:
    counts = {"sentences": len(scored.sentences), "flagged": sum(sentence.flagged for sentence in scored.sentences)}
    fields = {"version": VERSION, "id": article.id, "revised": article.revised.isoformat(), "model": scored.model}
    return Message(article.id, json.dumps(fields | counts).encode())


def decode_scored(message: Message) -> str:
    """The article's id."""
    article_id = _fields(message).get("id")
    if not isinstance(article_id, str):
        raise BadInput("id: it must be an article's id")
    return storable(article_id)


def _fields(message: Message) -> dict[str, Any]:
    try:
        fields = json.loads(message.value)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"not JSON: {error}") from error
    version = fields.get("version") if isinstance(fields, dict) else None
    if version != VERSION:
        raise BadInput(f"message version {str(version)[:20]!r} is unknown; this program reads version {VERSION}")
    return dict(fields)
