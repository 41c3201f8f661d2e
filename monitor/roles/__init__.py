"""The parts that a process can play."""

from enum import StrEnum


class Role(StrEnum):
    fetch = "fetch"
    score = "score"
    rewrite = "rewrite"
    alert = "alert"
    web = "web"


USUAL = [role for role in Role if role is not Role.rewrite]
USE_STREAM = frozenset({Role.fetch, Role.score, Role.rewrite})
