"""Tells a story from the notice that a site serves in its place.

A notice is the site speaking to the reader about the page. A story on the same subject reports, quotes, and has a
headline that its text bears out.
"""

import re
from dataclasses import dataclass

from monitor.pages.paragraphs import words

_FLAGS = re.I | re.X
_THING = r"(?:page|article|story|content|post|link|url|address|video|resource|file|document|item|site|website|service)"
_PAYING = r"(?:paid\ |paying\ |premium\ |digital\ |registered\ |our\ )*(?:subscribers?|members?|registered\ (?:users|readers))"


@dataclass(frozen=True, slots=True)
class _Wall:
    reason: str
    title: re.Pattern[str]  # the whole of a heading that announces it
    formula: re.Pattern[str]  # wording that only the notice itself has
    subject: re.Pattern[str]  # words that it shares with stories about it


def _wall(reason: str, title: str, formula: str, subject: str) -> _Wall:
    return _Wall(
        reason,
        re.compile(rf"\W*(?:(?:oops|whoops|sorry|uh.oh|we.re\ sorry)\W*)?(?:{title})\W*", _FLAGS),
        re.compile(rf"\b(?:{formula})", _FLAGS),
        re.compile(rf"\b(?:{subject})", _FLAGS),
    )


_CONSENT = _wall(
    "consent wall",
    r"""before\ you\ (?:continue|go\ on).*|we\ (?:value|respect|care\ about|use)\ (?:your\ privacy|cookies)
    |(?:manage\ |about\ )?(?:your\ )?(?:cookies?|privacy|consent|data)
     (?:\ (?:settings|notice|policy|preferences|choices?|consent|required|matters|is\ important).{0,12})?""",
    r"""(?:we|our\ (?:\w+\ )?partners|(?:this|our)\ (?:web)?site)\b[^.]{0,50}\b(?:uses?|stores?|set|place|process|access)\b
     [^.]{0,60}\b(?:cookies|your\ device|a\ device|personal\ data|tracking\ technolog)
    |(?:click|select|choos|press|tapp?)\w*\W+(?:on\W+)?(?:i\ )?(?:accept|agree|reject|allow)\b
    |by\ (?:continuing|using\ (?:this|our))\b[^.]{0,60}\byou\ (?:agree|consent|accept)
    |(?:withdraw|change|manage|update)\ your\ (?:consent|(?:cookie|privacy)\ (?:settings|preferences|choices))
    |we\ (?:need|ask\ for|require)\ your\ (?:consent|permission)|we\ (?:value|respect|care\ about)\ your\ privacy""",
    r"""cookie|consent|privacy|personali[sz]|partners|vendors|advertis|tracking|trackers|your\ (?:data|device|choice)
    |personal\ (?:data|information)|legitimate\ interest|preferences|settings|identifiers|accept|reject|agree""",
)
_PAYWALL = _wall(
    "paywall stub",
    r"""(?:subscribe|register|(?:sign|log)\ ?in)(?:\ (?:now|today|required|to\ (?:read|continue|keep|unlock).*))?
    |subscri(?:bers?.only|ption\ required)(?:\ \w+)?|(?:continue|keep)\ reading|members.only|premium\ (?:content|article)""",
    rf"""(?:subscri\w+|(?:sign|log)\ ?(?:in|up)|register|account|member(?:ship)?|join|upgrade|trial|pay|pass)\b[^.]{{0,60}}
     \bto\ (?:(?:continue|keep|carry\ on|finish)\ reading|continue\W*$|read\ on\b
      |(?:read|unlock|access|view|see|get)\ (?:the\ (?:full|rest|whole|entire|complete)|this\ (?:\w+\ )?(?:article|story|post|content)))
    |to\ (?:(?:continue|keep|carry\ on)\ reading|read\ on|(?:read|unlock)\ (?:the\ (?:full|rest|whole)|this\ (?:article|story)))
     \b[^.]{{0,50}}\b(?:subscri|(?:sign|log)\ ?(?:in|up)|register|account|member|join|upgrade|buy|choose)
    |(?:continue|keep)\ reading\b[^.]{{0,40}}\b(?:subscri|trial|account|member|for\ (?:just|only|free))
    |(?:this|the\ full|the\ rest\ of\ th\w+)\ (?:\w+\ )?{_THING}\ is\ [^.]{{0,30}}\b(?:for|to)\ (?:\w+\ )?{_PAYING}
    |you(?:.ve|\ have)?\ (?:now\ )?(?:reached|read|used|hit|run\ out|no\ more|\d+)\b[^.]{{0,50}}
     \b(?:(?:article|monthly|free|story)\ (?:limit|allowance)|(?:free|complimentary)\ (?:\w+\ )?(?:articles?|stories|preview))
    |unlock\ (?:this|the\ full)\ (?:article|story|post)|^{_PAYING}.only(?:\ \w+)?\W*$|^want\ to\ (?:keep\ reading|read\ on)
    |you\ (?:must|need\ to|need)\ (?:be\ )?(?:an?\ )?(?:active\ |paid\ |digital\ )?(?:subscri|logged\ in|signed\ in)""",
    r"""subscri|(?:sign|log)\ ?(?:in|up)|register|account|member|unlimited|access|trial|cancel|(?:per|a)\ (?:week|month|year)
    |journalism|premium|exclusive|offer|plan\b""",
)
_BOT_CHECK = _wall(
    "bot check",
    r"""just\ a\ moment|one\ more\ step|attention\ required|access\ (?:to\ this\ page\ has\ been\ )?denied|security\ check
    |are\ you\ (?:a\ )?(?:robot|human)|pardon\ our\ interruption|(?:human\ )?verification(?:\ required)?|please\ wait
    |(?:you\ have\ been|request)\ blocked|checking\ your\ browser.*|too\ many\ requests|(?:please\ )?verify\ you.*""",
    r"""(?:verify|verifying|confirm|prove|sure|know|check)\w*\ (?:that\ )?you(?:.re|\ are)\ (?:not\ )?(?:a\ )?(?:human|robot|bot|real)
    |checking\ (?:your\ browser|if\ the\ site)|review\ the\ security\ of\ your|ray\ id|made\ us\ think\ you
    |(?:unusual|suspicious|automated)\ (?:activity|traffic|requests)\ from\ your|you\ have\ been\ blocked
    |(?:please\ (?:enable|turn\ on)|you\ (?:need\ to|must)\ enable|^enable)\ (?:javascript|js|cookies)
    |(?:disable|turn\ off|pause)\ (?:your|any)\ ad.?block|complete\ the\ (?:security\ check|captcha|challenge)
    |you\ (?:do\ not|don.t)\ have\ permission\ to\ (?:access|view)|this\ website\ is\ using\ a\ security""",
    r"browser|javascript|captcha|robot|bots?\b|human|automated|security|blocked|request|network|ad.?block|redirect|verif",
)
_ERROR = _wall(
    "error page",
    rf"""(?:(?:http\ )?error\W*)?(?:[45]\d\d\W*)?(?:(?:that.s\ an\ )?error\W*)?
     (?:(?:(?:this|that|the)\ )?(?:{_THING}\ )?(?:is\ |was\ )?
        (?:not\ found|(?:temporarily\ )?unavailable|(?:not|no\ longer)\ available|removed|expired|missing|gone
          |(?:can.?t|cannot|could\ not|couldn.t)\ be\ found|does(?:n.t|\ not)\ exist)
      |forbidden|bad\ gateway|gateway\ time.?out|(?:internal\ )?server\ error|something(?:\ has|.s)?\ (?:went|gone)\ wrong
      |nothing\ (?:found|here)|(?:down\ for|under|scheduled)\ maintenance|we.ll\ be\ (?:right\ back|back\ soon)
      |an\ error\ (?:has\ )?occurred|we\ can.?t\ find\ (?:that|the|this)\ page.*)?(?:\W*(?:error\W*)?[45]\d\d)?""",
    rf"""{_THING}\ (?:that\ )?you(?:.re|.ve|\ are|\ were|\ have)?\ (?:looking\ for|requested|asked\ for|tried|trying\ to|wanted|followed|after)
    |we\ (?:\w+\ )?(?:can.?t|cannot|could\ not|couldn.t|(?:are|were)\ unable\ to)\ (?:seem\ to\ )?(?:find|locate|load)\ 
     (?:(?:the|that|this)\ (?:\w+\ )?{_THING}|what\ you)
    |(?:^(?:sorry\W+(?:but\ )?)?(?:this|that)|the\ requested)\ {_THING}\ (?:\S+\ ){{0,3}}?
     (?:no\ longer\ (?:available|exists?)|(?:does\ not|doesn.t)\ exist|(?:not|n.t|cannot)\ (?:be\ )?(?:found|available)|unavailable
      |been\ (?:re)?moved|been\ deleted|expired)
    |nothing\ was\ found\ at|something\ (?:has\ )?(?:went|gone)\ wrong\ (?:on|at)\ our|please\ try\ again\ (?:later|in\ a)
    |(?:we\ are|we.re|(?:this|our)\ (?:web)?site\ is)\ (?:currently\ |temporarily\ )?
     (?:down\ for|undergoing|performing|experiencing|having)\ [^.]{{0,25}}(?:maintenance|technical)
    |(?:not\ |un)available\ in\ (?:your\ (?:country|region|location|area)|most\ european)|the\ server\ encountered\ an""",
    r"""page|home.?page|links?\b|url|address|search|error|404|try\ again|moved|removed|mistyped|typo|broken|maintenance
    |inconvenience|unavailable|refresh|reload|server|site\b|website|wrong|back\ (?:soon|shortly)|looking\ for""",
)
_WALLS = (_CONSENT, _PAYWALL, _BOT_CHECK, _ERROR)

_TO_THE_READER = re.compile(
    r"""\b(?:[Yy]our?|[Ww]e|[Oo]ur|us|[Pp]lease|[Ss]orry)\b|^(?:Try|Go|Return|Head|Check|Click|Use|Choose|Select|Get|Sign|Log
    |Subscribe|Already|Register|Join|Start|Cancel|Enjoy|Unlock|Become|Accept|Reject|Manage|Contact|Perhaps|Maybe)\b""",
    re.X,
)
# Short quoted words, such as the name of a button, stay: a notice has those too.
_QUOTATION = re.compile(r"""["“][^"“”]{22,}(?:["”]|$)|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=\w)){22,}['’](?!\w)""")
_REPORTED = re.compile(
    r"\b(?:said|says|told|tells|telling|wrote|according to|asking|were (?:shown|met|greeted|asked))\b"
)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
_LONGEST_NOTICE = 8000
_LONGEST_STUB = 1000
_SHORTEST_STORY = 60


def wall_reason(headline: str, paragraphs: list[str], dated: bool) -> str | None:
    """The kind of notice that a text is. `dated` says that its page declares a time of publication."""
    size = sum(map(len, paragraphs))
    if size > _LONGEST_NOTICE:
        return None
    found = []
    for wall in _WALLS:
        announced = bool(headline and wall.title.fullmatch(headline))
        formula = bool(wall.formula.search(headline)) and not dated
        formula = formula or any(_has_formula(wall, paragraph) for paragraph in paragraphs)
        rest = [p for p in paragraphs if not _has_formula(wall, p) and not _sounds_like(wall, p)]
        left = sum(map(len, rest))
        if announced:
            is_wall = not dated or left <= 0.7 * size
        elif formula:
            is_wall = left < _SHORTEST_STORY or (left < 0.6 * size and not _bears_out(headline, rest, dated))
        else:
            is_wall = not dated and left < 0.35 * size and not _bears_out(headline, paragraphs, dated)
        if is_wall:
            found.append((not announced, not formula, left, wall.reason))
    return min(found)[-1] if found else None


def is_stub(story: list[str], shown: list[str]) -> bool:
    """Whether a story is only the opening that a paywall lets through. `shown` is all text from the headline on."""
    asks = any(_has_formula(_PAYWALL, paragraph) for paragraph in shown)
    return asks and sum(len(p) for p in story if not _sounds_like(_PAYWALL, p)) < _LONGEST_STUB


def is_notice(paragraph: str) -> bool:
    """A banner that stands in a real story's text."""
    return any(_has_formula(wall, paragraph) and _sounds_like(wall, paragraph) for wall in (_CONSENT, _PAYWALL))


def _own_sentences(paragraph: str) -> list[str]:
    return [] if _REPORTED.search(paragraph) else _SENTENCE_END.split(_QUOTATION.sub(" ", paragraph))


def _has_formula(wall: _Wall, paragraph: str) -> bool:
    return len(paragraph) < 1500 and any(map(wall.formula.search, _own_sentences(paragraph)))


def _sounds_like(wall: _Wall, paragraph: str) -> bool:
    own = _own_sentences(paragraph)
    return any(map(_TO_THE_READER.search, own)) and any(map(wall.subject.search, own))


def _bears_out(headline: str, paragraphs: list[str], dated: bool) -> bool:
    stems = {word[:5] for word in words(headline) if len(word) > 3}
    shared = stems & {word[:5] for word in words(" ".join(paragraphs))}
    return len(shared) >= (1 if dated else 2) and len(shared) >= 0.3 * len(stems)
