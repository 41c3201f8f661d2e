"""Drops the paragraphs that stand among a story's own but belong to the site: links, pitches, credits and bylines."""

import re
from itertools import groupby

from monitor.pages.paragraphs import HEADINGS, Paragraph, words

_LABEL = r"""(?:
    related(?:\ \w+)?|also\ (?:read|see|watch)
    |(?:read|see|watch)\ (?:more|next|also)(?:\ (?:here|on|about|from)\b[^:.]{0,40})?
    |more(?:\ (?:on|from|about)\ [^:.]{1,40}|(?:\ \w+){0,2}\ (?:stories|news|coverage))?
    |must[- ](?:read|see|watch)|recommended(?:\ \w+){0,2}
    |don.t\ miss|you\ (?:may|might)\ (?:also\ )?(?:like|be\ interested\ in)|trending(?:\ \w+)?
    |most\ (?:read|popular|viewed)
    |(?:top|latest|popular|other)\ (?:stories|news|headlines)(?:\ \w+){0,2}
    |further\ reading|up\ next|editor.?s.?\ picks?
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
    |(?:tags|topics|filed\ under|credit):|copyright\ (?:©|\(c\)|\d{4})|\d{4}-\d\d-\d\dT[\d:.+Z-]+$
    |(?:last\ )?(?:updated|published|posted):?(?=.*\d)(?:[ ,]+(?:on|at|[ap]\.?m\.?|(?-i:[A-Z\d])[\w.:/-]*))+$)
    |©|pictured\ (?:above|below|left|right|from)\b|(?:.*[.,]\ )?all\ rights\ reserved\b""",
    re.I | re.X,
)
# A caption ends in its credit: "(AP Photo/Jane Doe)", "Photo: Jane Doe/Agency".
_CAPTION = re.compile(
    r"""\((?:(?:[A-Z]\w*\ )?(?:Photo|Image|Picture)s?(?:\ ?[/:]|\ by\ |\ courtesy\ )[^()]{2,90}
      |[^()]{2,60}(?:/|\ via\ )[\w ]{0,20}(?:Images|Photos?))\)\.?$
    |[.!?]\ (?:Photo(?:graph)?|Image|Picture|Credit)(?:\ credit)?(?::|\ by)\ [A-Z][^.]{2,70}\.?$
    |^FILE(?:\ PHOTO)?\ ?[-–—:]""",
    re.X,
)
# A sentence with a colon in it, not a label and a name or headline.
_RUNS_ON = re.compile(r"[^:]*: [a-z]+ [a-z].*[.!?]")
_NARRATION = re.compile(r"\b(?:had|was|were|has been|told|wrote)\b")
_NOTE_MATTER = re.compile(
    r"[A-Z][\w.]+ [A-Z]|[@\d(\[:]"
    r"|\b(?i:is an?|article|story|column|post|report\w*|edit\w+|writ\w+|author|views|your?|our)\b"
)
_ABOUT = re.compile(r"About(?: (?:the [Aa]uthors?|us|[A-Z][\w&]*)){1,4}:?")
_BYLINE = re.compile(r"(?:By|BY|Written by|Words by)\b.{3,80}")
# Each opens a sentence that is spoken to the reader. A story about newsletters speaks of them in the third person.
_PITCH = re.compile(
    r"""(?:^\W*|(?<!\bU\.S)[.?!]\ )(?:please\ )?(?:
    (?:sign\ up|subscribe)\ (?:to|for|here|now|today|and|below)\b
    |(?:click|tap)\ here\b
    |(?:follow\ (?:[\w@.'’-]+\ ){1,7}?|(?:like|find|join)\ (?:us|him|her)\ )
     (?:on|at)\ (?:twitter|x\b|facebook|instagram|whatsapp|telegram|bluesky|google\ news|@)
    |follow\ (?:(?:him|her|us|me)\ )?@
    |(?:get|receive|want|join|stay|enjoy\w*|never\ miss|keep\ up|start\ your|check\ out)\b
     [^.]{0,140}\b(?:your\ inbox|newsletters?)\b
    |download\ (?:our|the)\ [^.]{0,30}\bapp\b
    |(?:have|got|do\ you\ have)\ an?\ (?:news\ )?(?:tip|story)\b[^.]{0,60}\?
    |(?:get\ in\ touch|e-?mail|contact|write\ to|reach|send)\b[^@]{0,80}\w@\w
    |(?:like|enjoy(?:ed)?|share)\ this\ (?:story|article|post)\b(?!\ or\ not)
    |(?:sign\ up|subscribe)\W*$|join\ our\ (?:\w+\ )?(?:community|channel|group|mailing\ list)\b
    |(?:consider\ )?(?:making|make)\ a\ (?:\w+\ )?donation\b|donate\ (?:now|today|here)\b
    |consider\ (?:donating|supporting\ us)
    |(?:don.t|never)\ miss\b[^.]{0,80}\b(?:e-?mail|inbox|newsletter|alerts)\b
    |support\ (?:our|independent|local|quality)\ (?:\w+\ )?(?:journalism|reporting)
    |for\ (?:more(?!\ than)|(?:all\ )?the\ latest)\ [^.]{0,60},\ (?:visit|follow|check|click|sign\ up|subscribe)\b
    |we\ (?:may|might)\ (?:earn|receive)\ [^.]{0,30}commission
    )|\b(?:can|may)\ be\ (?:reached|contacted)\ [^.]{0,20}(?:[\w.]+@|\[email)""",
    re.I | re.X,
)
_LONGEST_PITCH = 400


def without_promotions(paragraphs: list[Paragraph], headline: str) -> list[str]:
    title = words(headline)
    kept = [
        paragraph
        for index, paragraph in enumerate(_without_headline_lists(_without_labelled_links(paragraphs)))
        if not _is_promotion(paragraph) and not (index < 5 and _is_heading_matter(paragraph, title))
    ]
    return [text for paragraph in _without_end_notes(kept) if (text := _before_pitch(paragraph.text))]


def _without_end_notes(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Notes on the author or the outlet follow the story, in italics or under "About ..."."""
    end = len(paragraphs)
    earliest = max(end - 5, end // 2 + 1)
    end = next((index for index in range(earliest, end) if _ABOUT.fullmatch(paragraphs[index].text)), end)
    # Some sites set quoted passages in italics, which then say nothing.
    italics_are_rare = sum(len(p.text) * (1 if p.italic else -0.2) for p in paragraphs) < 0
    while end and (
        paragraphs[end - 1].element.tag in HEADINGS
        or (end > earliest and _is_note(paragraphs[end - 1], italics_are_rare))
    ):
        end -= 1
    return paragraphs[:end]


def _is_note(paragraph: Paragraph, italics_are_rare: bool) -> bool:
    quoted = paragraph.quoted or paragraph.text.startswith(('"', "“", "‘"))
    # A writer's last line may be in italics too, but it is short, and names no one and nothing about the piece.
    last_line = (
        len(paragraph.text) < 100
        and paragraph.is_sentence
        and not (paragraph.linked or _NOTE_MATTER.search(paragraph.text))
    )
    return (italics_are_rare and paragraph.italic and not quoted and not last_line) or not _before_pitch(paragraph.text)


def _without_labelled_links(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Drops a label such as "Most read", and the headlines under it."""
    kept = []
    under_label = False
    for paragraph in paragraphs:
        listed_link = paragraph.linked > (0 if paragraph.element.tag == "li" else 0.5)
        if len(paragraph.text) < 60 and _LIST_LABEL.fullmatch(paragraph.text):
            under_label = True
        elif not (under_label and (listed_link or _is_teaser(paragraph))):
            under_label = False
            kept.append(paragraph)
    return kept


def _without_headline_lists(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Drops runs of other stories' headlines, whatever their label: they link away, or stand in a box of their own."""
    runs = [(teasers, list(run)) for teasers, run in groupby(paragraphs, key=_is_teaser)]
    kept: list[Paragraph] = []
    for teasers, run in runs:
        if teasers and len({paragraph.element for paragraph in run}) == len(run) > 1:
            labelled = bool(kept) and len(kept[-1].text) < 40 and not kept[-1].is_sentence
            before = kept[-2:-1] if labelled else kept[-1:]
            announced = any(paragraph.text.endswith(":") for paragraph in kept[-1:])
            boxed = len(run) > 2 and any(paragraph.box is not run[-1].box for paragraph in before)
            trailing = len(run) > 2 and labelled and run is runs[-1][1] and run[-1].element.tag != "p"
            if all(paragraph.linked for paragraph in run[len(run) > 2 :]) or (not announced and (boxed or trailing)):
                del kept[len(kept) - labelled :]
                continue
        kept += run
    return kept


def _is_teaser(paragraph: Paragraph) -> bool:
    text = paragraph.text
    stops = (".", ":", ";", ",", "。") if paragraph.linked or len(text) < 100 else (".", ":", ";", ",", "。", "?", "!")
    if paragraph.element.tag == "tr" or paragraph.quoted:
        return False
    if paragraph.element.tag == "li" and paragraph.linked > 0.8:
        return True
    return 25 < len(text) < 160 and not text.rstrip("\"'”’)").endswith(stops)


def _is_heading_matter(paragraph: Paragraph, title: list[str]) -> bool:
    text = paragraph.text
    return (bool(title) and words(text) == title) or (bool(_BYLINE.fullmatch(text)) and not paragraph.is_sentence)


def _is_promotion(paragraph: Paragraph) -> bool:
    text = paragraph.text
    if len(text) > _LONGEST_PITCH:
        return False
    if paragraph.is_linked_headline or _CAPTION.search(text):
        return True
    if not paragraph.linked and _RUNS_ON.fullmatch(text):
        return False
    if _LABELLED_LINK.match(text) and (paragraph.linked or not text.endswith((".", "”", '"'))):
        return True
    return bool(_FURNITURE.fullmatch(text) or (len(text) < 200 and _CREDIT.match(text)))


def _before_pitch(text: str) -> str:
    """What a paragraph says before it turns to the reader. A short lead-in is part of the pitch."""
    pitch = len(text) <= _LONGEST_PITCH and _PITCH.search(text)
    if not pitch or re.search('["“]', text[: pitch.start() + 2]) or " said" in text or _NARRATION.search(pitch[0]):
        return text
    before = text[: text.rfind(". ", 0, pitch.start() + 2) + 1]
    return before if len(before) > 120 else ""
