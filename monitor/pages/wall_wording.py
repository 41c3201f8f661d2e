"""The usual wording of each kind of notice that sites serve in a story's place."""

import re
from dataclasses import dataclass

_FLAGS = re.I | re.X
_THING = r"(?:page|article|story|content|post|link|url|address|video|resource|file|document|item|(?:web)?site|service)"
_PAYING = r"(?:(?:paid|paying|premium|digital|our)\ ){0,2}(?:subscribers?|members?|registered\ (?:users|readers))"


@dataclass(frozen=True, slots=True)
class Wall:
    reason: str
    title: re.Pattern[str]  # the whole of a heading that announces it
    formula: re.Pattern[str]  # wording that only the notice itself has
    subject: re.Pattern[str]  # words that it shares with stories about it


def _wall(reason: str, title: str, formula: str, subject: str) -> Wall:
    return Wall(
        reason,
        re.compile(rf"\W*(?:(?:oops|whoops|sorry|uh.oh|we.re\ sorry)\W*)?(?:{title})\W*", _FLAGS),
        re.compile(rf"\b(?:{formula})", _FLAGS),
        re.compile(rf"\b(?:{subject})", _FLAGS),
    )


CONSENT = _wall(
    "consent wall",
    r"""before\ you\ (?:continue|go\ on).*|we\ (?:value|respect|care\ about|use)\ (?:your\ privacy|cookies)
    |(?:manage\ |about\ )?(?:your\ )?(?:cookies?|privacy|consent|data)
     (?:\ (?:settings|notice|policy|preferences|choices?|consent|required|matters|is\ important).{0,12})?""",
    r"""(?:we|our\ (?:\w+\ )?partners|(?:this|our)\ (?:web)?site)\b[^.]{0,50}\b
     (?:uses?|stores?|set|place|process|access)\b
     [^.]{0,60}\b(?:cookies|your\ device|a\ device|personal\ data|tracking\ technolog)
    |(?:click|select|choos|press|tapp?)\w*\W+(?:on\W+)?(?:i\ )?(?:accept|agree|reject|allow)\b
    |by\ (?:continuing|using\ (?:this|our))\b[^.]{0,60}\byou\ (?:agree|consent|accept)
    |your\ consent\ (?:can|may)\ be\ (?:withdrawn|revoked)
    |(?:withdraw|change|manage|update)\ your\ (?:consent|(?:cookie|privacy)\ (?:settings|preferences|choices))
    |we\ (?:need|ask\ for|require)\ your\ (?:consent|permission)|we\ (?:value|respect|care\ about)\ your\ privacy""",
    r"""cookie|consent|privacy|personali[sz]|partners|vendors|advertis|tracking|trackers|your\ (?:data|device|choice)
    |personal\ (?:data|information)|legitimate\ interest|preferences|settings|identifiers|accept|reject|agree""",
)
PAYWALL = _wall(
    "paywall stub",
    r"""(?:subscribe|register|(?:sign|log)\ ?in)(?:\ (?:now|today|required|to\ (?:read|continue|keep|unlock).*))?
    |subscri(?:bers?.only|ption\ required)(?:\ \w+)?|(?:continue|keep)\ reading|members.only
    |premium\ (?:content|article)""",
    rf"""(?:subscri\w+|(?:sign|log)\ ?(?:in|up)|register|account|member\w*|join|upgrade|trial|pay|pass)\b[^.]{{0,60}}
     \bto\ (?:(?:continue|keep|carry\ on|finish)\ reading|continue\W*$|read\ on\b
      |(?:read|unlock|access|view|see|get)
     \ (?:the\ (?:full|rest|whole|entire|complete)|this\ (?:\w+\ )?(?:article|story|post|content)))
    |to\ (?:(?:continue|keep|carry\ on)\ reading|read\ on
     |(?:read|unlock)\ (?:the\ (?:full|rest|whole)|this\ (?:article|story)))
     \b[^.]{{0,50}}\b(?:subscri|(?:sign|log)\ ?(?:in|up)|register|account|member|join|upgrade|buy|choose)
    |(?:continue|keep)\ reading\b[^.]{{0,40}}\b(?:subscri|trial|account|member|for\ (?:just|only|free))
    |(?:this|the\ full|the\ rest\ of\ th\w+)\ (?:\w+\ )?{_THING}\ is\ [^.]{{0,30}}\b(?:for|to)\ (?:\w+\ )?{_PAYING}
    |you(?:.ve|\ have)?\ (?:now\ )?(?:reached|(?:read|used|used\ up)\ (?:all|your)|hit|run\ out|no|0)\b[^.]{{0,50}}
     \b(?:(?:article|monthly|free|story)\ (?:limit|allowance)
     |(?:free|complimentary)\ (?:\w+\ )?(?:articles?|stories|preview))
    |unlock\ (?:this|the\ full)\ (?:article|story|post)|^{_PAYING}.only(?:\ \w+)?\W*$
    |^want\ to\ (?:keep\ reading|read\ on)
    |(?:subscription|membership|account)\ is\ (?:required|needed)\ to\ (?:read|view|access|continue)
    |you\ (?:must|need\ to|need)\ (?:be\ )?(?:an?\ )?(?:active\ |paid\ |digital\ )?(?:subscri|logged\ in|signed\ in)""",
    r"""subscri|(?:sign|log)\ ?(?:in|up)|register|account|member|unlimited|access|trial|cancel
    |(?:per|a)\ (?:week|month|year)
    |supporter|journalism|premium|exclusive|offer|plan\b""",
)
BOT_CHECK = _wall(
    "bot check",
    r"""just\ a\ moment|one\ more\ step|attention\ required|access\ (?:to\ this\ page\ has\ been\ )?denied
    |security\ check|(?:please\ )?slow\ down|rate\ limit(?:ed|\ exceeded)
    |are\ you\ (?:a\ )?(?:robot|human)|pardon\ our\ interruption|(?:human\ )?verification(?:\ required)?|please\ wait
    |(?:you\ have\ been|request)\ blocked|checking\ your\ browser.*|too\ many\ requests|(?:please\ )?verify\ you.*""",
    r"""(?:verify|verifying|confirm|prove|sure|know|check)\w*\ (?:that\ )?you(?:.re|\ are)\ (?:not\ )?(?:a\ )?
     (?:human|robot|bot|real)
    |checking\ (?:your\ browser|if\ the\ site)|review\ the\ security\ of\ your|ray\ id|made\ us\ think\ you
    |(?:unusual|suspicious|automated)\ (?:activity|traffic|requests)\ from\ your|you\ have\ been\ blocked
    |(?:please\ (?:enable|turn\ on)|you\ (?:need\ to|must)\ enable|^enable)\ (?:javascript|js|cookies)
    |(?:you|your\ \w+)\b[^.]{0,40}\btoo\ many\ requests
    |(?:disable|turn\ off|pause)\ (?:your|any)\ ad.?block|complete\ the\ (?:security\ check|captcha|challenge)
    |you\ (?:do\ not|don.t)\ have\ permission\ to\ (?:access|view)|this\ website\ is\ using\ a\ security""",
    r"""browser|javascript|captcha|robot|bots?\b|human|automated|security|blocked|request|network|ad.?block|verif
    |no\ longer\ supported|latest\ version""",
)
ERROR = _wall(
    "error page",
    rf"""(?:(?:http\ )?error\W*)?(?:[45]\d\d\W*)?(?:(?:that.s\ an\ )?error\W*)?
     (?:(?:(?:this|that|the)\ )?(?:{_THING}\ )?(?:is\ |was\ )?
        (?:not\ found|(?:temporarily\ )?unavailable|(?:not|no\ longer)\ available|removed|expired|missing|gone
          |(?:can.?t|cannot|could\ not|couldn.t)\ be\ found|does(?:n.t|\ not)\ exist)
      |forbidden|bad\ gateway|gateway\ time.?out|(?:internal\ )?server\ error
      |something(?:\ has|.s)?\ (?:went|gone)\ wrong
      |nothing\ (?:found|here)|(?:down\ for|under|scheduled)\ maintenance|we.ll\ be\ (?:right\ back|back\ soon)
      |an\ error\ (?:has\ )?occurred|we\ can.?t\ find\ (?:that|the|this)\ page.*)?(?:\W*(?:error\W*)?[45]\d\d)?""",
    rf"""{_THING}\ (?:that\ )?you(?:.re|.ve|\ are|\ were|\ have)?
     \ (?:looking\ for|requested|asked\ for|tried|trying\ to|wanted|followed|after)
    |we\ (?:\w+\ )?(?:can.?t|cannot|could\ not|couldn.t|(?:are|were)\ unable\ to)\ (?:seem\ to\ )?(?:find|locate|load)
     \ (?:(?:the|that|this)\ (?:\w+\ )?{_THING}|what\ you)
    |(?:^(?:sorry\W+(?:but\ )?)?(?:this|that|the(?=\ (?:page|article|story|content)\ (?:has|is|could)))
     |the\ requested)\ {_THING}\ (?:\S+\ ){{0,3}}?
     (?:no\ longer\ (?:available|exists?)|(?:does\ not|doesn.t)\ exist
     |(?:not|n.t|cannot)\ (?:be\ )?(?:found|available)|unavailable
      |been\ (?:re)?moved|been\ deleted|expired)
    |^an?\ (?:\w+\ )?error\ (?:has\ )?occurred
    |(?:it\ looks\ like\ )?nothing\ was\ found\ at|something\ (?:has\ )?(?:went|gone)\ wrong\ (?:on|at)\ our
    |please\ try\ again\ (?:later|in\ a)
    |(?:we\ are|we.re|(?:this|our)\ (?:web)?site\ is)\ (?:currently\ |temporarily\ )?
     (?:down\ for|undergoing|performing|experiencing|having)\ [^.]{{0,25}}(?:maintenance|technical)
    |(?:not\ |un)available\ in\ (?:your\ (?:country|region|location|area)|most\ european)
    |the\ server\ encountered\ an""",
    r"""page|home.?page|links?\b|url|address|search|error|404|try\ again|moved|removed|mistyped|typo|broken|maintenance
    |inconvenience|unavailable|refresh|reload|server|site\b|website|wrong|back\ (?:soon|shortly)|looking\ for
    |this\ (?:story|article|content)|withdrawn|archived|out\ of\ date|database|connection|to\ continue|be\ granted""",
)
WALLS = (CONSENT, PAYWALL, BOT_CHECK, ERROR)
