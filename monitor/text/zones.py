"""Time zones as dates spell them."""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

# Hours east of UTC. The North American names mean what RFC 822 says, and BST is British. Names with no
# dominant meaning are left out: IST (India, Ireland, Israel), AST, GST, AMT, SST.
_NAMES_BY_OFFSET = {
    -10: "HST",
    -9: "AKST HDT",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT COT PET",
    -4: "EDT CLT VET",
    -3.5: "NST",
    -3: "ADT ART BRT CLST UYT",
    -2.5: "NDT",
    -2: "BRST",
    0: "Z UT UTC GMT WET",
    1: "BST CET MET MEZ WAT WEST",
    2: "CEST CEDT MEST MESZ EET CAT SAST",
    3: "EEST EAT IDT MSK TRT",
    3.5: "IRST",
    4.5: "AFT",
    5: "PKT",
    5.75: "NPT",
    7: "ICT WIB",
    8: "AWST HKT MYT PHT SGT WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST FJT",
    13: "NZDT",
}
_FIXED = {name: timezone(timedelta(hours=hours)) for hours, names in _NAMES_BY_OFFSET.items() for name in names.split()}
_SEASONAL = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}

_NAME = "|".join([*_FIXED, *_SEASONAL])
_PLACE = r"Etc/GMT[+-]\d+|[A-Z]+(?:/[A-Z_]+(?:-[A-Z]+)*)+"
_OFFSET = r"([+-])(\d\d?)(?::?(\d\d))?(?!\d)"

# What may follow a time, if case is ignored. After an offset, a name only repeats it: "+0200 (CEST)".
# Unknown capitals match too, so that they are refused as a zone and not skipped as some language's weekday.
ZONE_PATTERN = (
    rf"(?:(?:GMT|UTC?) ?)?{_OFFSET}(?: ?\([^)]*\)| ?\[[^]]*\]|(?-i: [A-Z]{{2,5}}|Z)$)?"
    rf"|{_PLACE}|(?:{_NAME})\b(?: \([^)]*\)|\[[^]]*\])?|(?-i:[A-Z]{{1,5}})(?=\)?(?: \d{{4}})?$)|"
)


def read_zone(text: str) -> tzinfo:
    """The zone of a match of ZONE_PATTERN; UTC for an empty one. ValueError if there is no such zone."""
    if offset := re.match(rf"[A-Za-z ]*{_OFFSET}", text):
        hours, minutes = int(offset[2]), int(offset[3] or 0)
        if hours > 14 or minutes not in (0, 30, 45):
            raise ValueError(f"no zone is at {text}")
        return timezone((-1 if offset[1] == "-" else 1) * timedelta(hours=hours, minutes=minutes))
    if not (name := re.split(r"[ \[]", text)[0]):
        return UTC
    try:
        return _FIXED.get(name.upper()) or ZoneInfo(_SEASONAL.get(name.upper(), name))
    except (ZoneInfoNotFoundError, OSError):
        raise ValueError(f"no zone is called {name}") from None
