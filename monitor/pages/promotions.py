"""Drops the paragraphs that stand among a story's own but belong to the site: links, pitches, credits and bylines."""

import re
from itertools import groupby

from monitor.pages.paragraphs import HEADINGS, Paragraph, words

_LABEL = r"""(?:
    related(?:\ \w+)?|(?:read|see|watch)\ (?:more|next|also)(?:\ (?:here|on|about|from)\b[^:]{0,40})?|also\ (?:read|see|watch)
    |more(?:\ (?:on|from|about)\ [^:.]{1,40}|\ (?:stories|news|coverage))?|must[- ](?:read|see|watch)|recommended(?:\ \w+){0,2}
    |don.t\ miss|you\ (?:may|might)\ (?:also\ )?(?:like|be\ interested\ in)|trending(?:\ \w+)?|most\ (?:read|popular|viewed)
    |(?:top|latest|popular|other)\ (?:stories|news|headlines)(?:\ \w+){0,2}|further\ reading|up\ next|editor.?s.?\ picks?
)"""
_LABELLED_LINK = re.compile(
    rf"\W*(?:{_LABEL}|read|watch|listen|video|photos|icymi|previously)\s*(?:[:|>»]|[-–—]\s)", re.I | re.X
)
_LIST_LABEL = re.compile(rf"\W*{_LABEL}\W*", re.I | re.X)
_FURNITURE = re.compile(
    r"""\W*(?:advertisement|ad|sponsored(?:\ content)?|(?:story|article)\ continues(?:\ \w+){0,3}|loading|comments?
    |(?:advertisement\W+)?(?:scroll\ to\ continue|continue\ reading)(?:\ \w+){0,3}|share(?:\ (?:this|on)(?:\ \w+)?)?
    |\d+[- ]min(?:ute)?s?\ read|like\ this|tweet|print|e-?mail|listen\ to\ (?:this\ )?(?:article|story))\W*""",
    re.I | re.X,
)
_CREDIT = re.compile(
    r"""\W*(?:(?:photo(?:graph)?|image|picture|illustration)s?(?:\ (?:credit|source))?(?::|\ by\ |\ courtesy\ )
    |(?:tags|topics|filed\ under|credit):|copyright\ (?:©|\(c\)|\d{4})|(?:last\ )?(?:updated|published|posted):?\ (?:on\ |at\ )?[\w,. ]{0,12}\d.{0,30}$)
    |©|.*\ball\ rights\ reserved""",
    re.I | re.X,
)
_ABOUT = re.compile(r"About(?: (?:the [Aa]uthors?|us|[A-Z][\w&]*)){1,4}:?")
_BYLINE = re.compile(r"(?:By|BY|Written by|Words by)\b.{3,80}")
# Each opens a sentence that is spoken to the reader. A story about newsletters speaks of them in the third person.
_PITCH = re.compile(
    r"""(?:^\W*|[.?!]\ )(?:please\ )?(?:
    (?:sign\ up|subscribe)\ (?:to|for|here|now|today|and|below)\b
    |(?:click|tap)\ here\b
    |(?:follow|like|find|join)\ (?:[\w@.'’-]+\ ){1,7}?(?:on|at)\ (?:twitter|x\b|facebook|instagram|whatsapp|telegram|bluesky|google\ news|@)
    |follow\ (?:(?:him|her|us|me)\ )?@
    |(?:get|receive|want|join|stay|enjoy\w*|never\ miss|keep\ up|start\ your)\b[^.]{0,140}\b(?:your\ inbox|newsletters?)\b
    |download\ (?:our|the)\ [^.]{0,30}\bapp\b
    |(?:have|got|do\ you\ have)\ an?\ (?:news\ )?(?:tip|story)\b
    |(?:get\ in\ touch|e-?mail|contact|write\ to|reach|send)\b[^@]{0,80}\w@\w
    |(?:like|enjoy(?:ed)?|share)\ this\ (?:story|article|post)\b
    |support\ (?:our|independent|local|quality)\ (?:\w+\ )?(?:journalism|reporting)
    |for\ (?:more|all\ the\ latest|the\ latest)\ [^.]{0,60}\b(?:visit|follow|check|click|sign\ up|subscribe|download)\b
    |we\ (?:may|might)\ (?:earn|receive)\ [^.]{0,30}commission
    )|\b(?:can|may)\ be\ (?:reached|contacted)\ (?:at|by\ e-?mail|via)\b""",
    re.I | re.X,
)
_LONGEST_PITCH = 400


def without_promotions(paragraphs: list[Paragraph], headline: str) -> list[str]:
    title = words(headline)
    kept = [
        paragraph
        for index, paragraph in enumerate(_without_link_lists(paragraphs))
        if not _is_promotion(paragraph) and not (index < 5 and _is_heading_matter(paragraph, title))
    ]
    return [text for paragraph in _without_end_notes(kept) if (text := _before_pitch(paragraph.text))]


def _without_end_notes(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Notes on the author or the outlet follow the story, in italics or under "About ..."."""
    end = len(paragraphs)
    earliest = max(end - 5, end // 2 + 1)
    end = next((index for index in range(earliest, end) if _ABOUT.fullmatch(paragraphs[index].text)), end)
    while end and (paragraphs[end - 1].element.tag in HEADINGS or (end > earliest and _is_note(paragraphs[end - 1]))):
        end -= 1
    return paragraphs[:end]


def _is_note(paragraph: Paragraph) -> bool:
    quoted = paragraph.text.startswith(('"', "“", "‘")) or bool(paragraph.element.xpath("ancestor-or-self::blockquote"))
    return (paragraph.italic and not quoted) or not _before_pitch(paragraph.text)


def _without_link_lists(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Other stories' headlines: lines under a label such as "Most read", or a list with a link on every line."""
    kept = []
    under_label = False
    for listed, group in groupby(paragraphs, key=lambda paragraph: paragraph.element.tag == "li"):
        run = list(group)
        if listed and len(run) > 1 and all(p.linked > 0.5 or (p.linked and _is_teaser(p)) for p in run):
            continue
        for paragraph in run:
            if len(paragraph.text) < 60 and _LIST_LABEL.fullmatch(paragraph.text):
                under_label = True
            elif not (under_label and (paragraph.linked > 0.5 or _is_teaser(paragraph))):
                under_label = False
                kept.append(paragraph)
    return kept


def _is_teaser(paragraph: Paragraph) -> bool:
    return 25 < len(paragraph.text) < 160 and not paragraph.text.rstrip("\"'”’)").endswith((".", ":", ";"))


def _is_heading_matter(paragraph: Paragraph, title: list[str]) -> bool:
    text = paragraph.text
    return (bool(title) and words(text) == title) or (bool(_BYLINE.fullmatch(text)) and not paragraph.is_sentence)


def _is_promotion(paragraph: Paragraph) -> bool:
    text = paragraph.text
    if len(text) > _LONGEST_PITCH:
        return False
    if paragraph.linked > 0.85 and " " in text and len(text) > 20 and not text.rstrip("\"'”’").endswith((".", ":")):
        return True
    if _LABELLED_LINK.match(text) and (paragraph.linked or not text.endswith((".", "”", '"'))):
        return True
    return bool(_FURNITURE.fullmatch(text) or (len(text) < 200 and _CREDIT.match(text)))


def _before_pitch(text: str) -> str:
    """What a paragraph says before it turns to the reader. A short lead-in is part of the pitch."""
    pitch = len(text) <= _LONGEST_PITCH and _PITCH.search(text)
    if not pitch or re.search('["“]', text[: pitch.start() + 2]) or " said" in text:
        return text
    before = text[: text.rfind(". ", 0, pitch.start() + 2) + 1]
    return before if len(before) > 120 else ""
