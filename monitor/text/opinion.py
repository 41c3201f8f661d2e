"""Whether an outlet files a piece as opinion. It reads labels only, never the text."""

import re

_LABEL = (
    r"opinions?|op[-_ ]?eds?|editorials?|commentary|commentisfree|comment is free|comment|columns?|columnists?"
    r"|viewpoints?|letters[-_ ]to[-_ ]the[-_ ]editor|letters|guest[-_ ](?:essays?|columns?|commentary|opinions?)"
)
# A whole folder or subdomain, so that the slug "opinion-poll-shows-lead" doesn't count.
_IN_ADDRESS = re.compile(rf"//(?:{_LABEL})\.|/(?:{_LABEL})(?:[-_](?:and[-_])?(?:{_LABEL}|analysis))?/(?!$)", re.I)
_SECTION_PARTS = re.compile(r"[/|>:,&]|\s(?:and|[-–—])\s", re.I)
_SECTION = re.compile(rf"(?:(?:our|local|global|world|readers?['’]?)\s)?(?:{_LABEL})(?:\s(?:pieces?|articles?))?", re.I)


def is_opinion(url: str | None, section: str | None) -> bool:
    address = re.split(r"[?#]", url or "", maxsplit=1)[0]
    parts = _SECTION_PARTS.split(section or "")
    return bool(_IN_ADDRESS.search(address)) or any(_SECTION.fullmatch(part.strip()) for part in parts)
