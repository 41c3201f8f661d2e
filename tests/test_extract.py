"""A page gives its story, whole and alone."""

import gzip
import json
from html import escape
from itertools import islice
from statistics import mean

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from benchmarks.extraction import pair_f1, read_samples
from monitor.pages.extract import extract, full_story

HEADLINE = "Fenbury approves swimming pool after long debate"
STORY = [
    "The council in Fenbury has approved the swimming pool by a margin of three votes.",
    "Officials expect work to begin in September, provided that the remaining permits arrive on time.",
    "Three firms have so far shown an interest, and the town hopes to sign a contract before the end of March.",
    "Villages outside Fenbury say they will help to pay for it while seeing very little of the benefit.",
]
OTHERS = [
    "Shock as veteran broadcaster quits live on air after thirty years",
    "Ten seaside cottages you can rent for less than you think",
    "Is this the one breakfast habit you should drop today?",
    "Minister slams traitors in explosive late night outburst",
]
BLURB = "A long and rambling account of something else altogether, which the editors would like everyone to see."
BODY = "\n\n".join(STORY)


def each(template, texts):
    return "".join(template.format(text) for text in texts)


def paragraphs(texts):
    return each("<p>{}</p>", texts)


def page(content, head=""):
    return f"<!DOCTYPE html><html><head>{head}</head><body><main><h1>{HEADLINE}</h1>{content}</main></body></html>"


HEADLINE_LISTS = {
    "linked": f"<ul>{each('<li><a href=/x>{}</a></li>', OTHERS)}</ul>",
    "link beside": f"<div><h3>Hot now</h3><ul>{each('<li>{} <a href=/x>Read</a></li>', OTHERS)}</ul></div>",
    "unlinked box": f"<div class=r7><h3>Around the county</h3>{paragraphs(OTHERS)}</div>",
    "labelled": f"<h3>Most read</h3><ol>{each('<li>{}</li>', OTHERS)}</ol>",
    "cards": f"<div class=relatedStories>{each(f'<div><a href=/x>{{}}</a><p>{BLURB}</p></div>', OTHERS * 3)}</div>",
    "aside": f"<aside>{paragraphs([BLURB] * 9)}</aside>",
}
CLUTTER = {
    **HEADLINE_LISTS,
    "caption": f"<figure><img src=a.jpg><figcaption>{BLURB}</figcaption></figure>",
    "credit": "<p>Photo: Odile Tindrel/Example Images</p>",
    "credited caption": "<div><img src=a.jpg><p>The old pool, seen on Monday. (AP Photo/Odile Tindrel)</p></div>",
    "caption in italics": "<p><img src=a.jpg><br><em>The old pool. Photo: Odile Tindrel/Example Images</em></p>",
    "linked headline": f"<p><a href=/x>{OTHERS[0]}.</a></p>",
    "card": f"<div class=inset><h3>Elsewhere</h3><p><a href=/x>{OTHERS[0]}</a></p><p>{BLURB}</p></div>",
    "e-mail form": f"<div class=box><h3>The Brief</h3><p>{BLURB}</p><form><input type=email></form></div>",
    "closing call": "<p>Our briefing brings you the stories that matter. <a href=/x>Sign up</a>.</p>",
    "channel": "<p>We are now on WhatsApp! <a href=/x>Join our community</a> to get breaking news.</p>",
    "donation": "<p>Journalism depends on readers like you. Please consider making a donation today.</p>",
    "advertisement": "<p>Advertisement</p>",
    "read more": f"<p><b>READ MORE:</b> <a href=/x>{OTHERS[0]}</a></p>",
    "pitch": "<p>Sign up for our morning briefing and get the news that matters.</p>",
    "pitch box": f"<div class=newsletter-box><p>{BLURB}</p></div>",
    "hidden": f"<p style='display: none'>{BLURB}</p>",
    "comments": f"<section id=comments>{paragraphs([BLURB] * 30)}</section>",
    "pull quote": f"<div class=big><p>{STORY[1]}</p></div>",
}


@pytest.mark.parametrize("place", [2, 4], ids=["inside", "after"])
@pytest.mark.parametrize("clutter", CLUTTER.values(), ids=CLUTTER)
def test_clutter_is_left_out(clutter, place):
    html = page(f"<div>{paragraphs(STORY[:place])}{clutter}{paragraphs(STORY[place:])}</div>")
    assert extract(html.encode(), None).body == BODY


@pytest.mark.parametrize("headlines", HEADLINE_LISTS.values(), ids=HEADLINE_LISTS)
def test_a_video_page_with_other_headlines_has_no_story(headlines):
    result = extract(page(f"<video src=a.mp4></video>{headlines}").encode(), None)
    assert (result.title, result.body, result.reason) == (HEADLINE, "", "no article text")


LAYOUTS = {
    "plain": paragraphs(STORY),
    "repeated headline and byline": paragraphs([HEADLINE.upper(), "By Priya Ostrand", *STORY]),
    "line breaks": f"<div>{'<br><br>'.join(STORY)}</div>",
    "a div each": each("<div class=text>{}</div>", STORY),
    "split by advertisements": each(
        "<div class=row><div class=chunk><p>{}</p></div></div><div class=ad>Buy</div>", STORY
    ),
    "misleading wrapper": f"<div class='tag-cookies has-sidebar'>{paragraphs(STORY)}</div>",
    "layout table": f"<table><tr><td><a href=/>Home</a></td><td>{paragraphs(STORY)}</td></tr></table>",
    "live updates": f"{paragraphs(STORY[:2])}<section class=latest-updates>{paragraphs(STORY[2:])}</section>",
    "wrapped source": paragraphs(text.replace(" ", "\r\n\t") for text in STORY),
    "drawn by scripts": "<p>Please enable JavaScript.</p><script type='application/ld+json'>"
    + json.dumps({"@type": "NewsArticle", "articleBody": BODY})
    + "</script>",
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_text(content):
    assert extract(page(content).encode(), None).body == BODY


@pytest.mark.parametrize(
    "sentence",
    [
        "For more than a decade, swimmers could only visit the lido in July.",
        "Published in 1998, the plan was ignored.",
        "The island can be reached via a causeway.",
        "“Sign up for lessons now, before they are gone,” the mayor urged.",
        "Related charges were dropped in May.",
        "By Monday it was over.",
        "No.",
        "More on that later: the mayor is a fraud!",
        "Credit: it is the one thing that the council cannot get.",
        "Contact between the sides has been rare, and messages to clerk@fenbury.example went unanswered.",
        "Like this story or not, the elite will have to answer for it.",
    ],
)
def test_sentences_that_resemble_clutter_stay(sentence):
    texts = [STORY[0], sentence, *STORY[1:]]
    assert extract(page(paragraphs(texts)).encode(), None).body == "\n\n".join(texts)


@pytest.mark.parametrize(
    ("line", "kept"), [("They will never silence us.", True), ("Priya Ostrand lives in Fenbury.", False)]
)
def test_a_last_line_in_italics_goes_only_if_it_is_a_note(line, kept):
    html = page(paragraphs([*STORY, f"<em>{line}</em>"]))
    assert extract(html.encode(), None).body.split("\n\n") == STORY + [line] * kept


def test_a_story_keeps_its_subheadings_lists_and_quotations():
    items = [
        "A heated pool with eight lanes for racing",
        "A shallow pool for young children",
        "A cafe that opens on the park",
    ]
    content = (
        f"{paragraphs(STORY[:2])}<h2>What is planned</h2><p>It will have:</p><ul>{each('<li>{}</li>', items)}</ul>"
        f"<blockquote>We have waited long enough</blockquote>{paragraphs(STORY[2:])}"
    )
    expected = [*STORY[:2], "What is planned", "It will have:", *items, "We have waited long enough", *STORY[2:]]
    assert extract(page(content).encode(), None).body.split("\n\n") == expected


def test_ten_thousand_paragraphs_come_out_whole():
    texts = [f"The council discussed item {number} of the agenda and moved on." for number in range(10_000)]
    assert extract(page(paragraphs(texts)).encode(), None).body.split("\n\n") == texts


ACCENTED = "Zoë Müller’s crêperie faces the “temporary” site – and pays £5 a day."


@pytest.mark.parametrize(
    ("written", "declared"),
    [
        ("utf-8", "utf-8"),
        ("utf-8", None),
        ("cp1252", "windows-1252"),
        ("cp1252", "iso-8859-1"),
        ("cp1252", None),
        ("utf-8", "iso-8859-1"),
        ("cp1252", "utf-8"),
        ("mac-roman", "macintosh"),
        ("utf-16", None),
    ],
)
def test_the_bytes_outrank_the_declared_charset(written, declared):
    html = page(paragraphs([ACCENTED]), head=f"<meta charset={declared}>" if declared else "")
    assert extract(html.encode(written), None).body == ACCENTED


@pytest.mark.parametrize("junk", [b"\x00", b"\x81", b"\x1b", b"\xc2\x81", b"&#0;", b"&#8;", b"&#xD800;"])
def test_a_bad_byte_spoils_nothing_around_it(junk):
    html = page(paragraphs([ACCENTED]), head="<meta charset=utf-8>").encode()
    result = extract(html.replace(b" faces", junk + b" faces").replace(b" after", junk + b" after"), None)
    assert (result.title, result.body) == (HEADLINE, ACCENTED)


@pytest.mark.parametrize("head", ["", "<meta charset=utf-8>", "<meta charset=iso-8859-1>"])
def test_a_stray_byte_is_read_as_windows_1252(head):
    html = page(paragraphs([f"{ACCENTED} It@s shut."]), head).encode().replace(b"@", b"\x92")
    assert extract(html, None).body == f"{ACCENTED} It’s shut."


@pytest.mark.parametrize("huge", ["<img src='data:image/png;base64,{}'>", "<script>{}</script>"])
def test_a_huge_element_cuts_nothing_off(huge):
    html = page(paragraphs(STORY[:2]) + huge.format("A" * 11_000_000) + paragraphs(STORY[2:]))
    assert extract(html.encode(), None).body == BODY


@pytest.mark.parametrize("unclosed", ["<div><p>{}</p>", "<font face=Arial>{}<br>"])
def test_unclosed_tags_give_the_whole_story_or_a_reason(unclosed):
    texts = [f"The council discussed items {n}a, {n}b and {n}c of the agenda, and then moved on." for n in range(3000)]
    assert extract(page(each(unclosed, texts[:400])).encode(), None).body.split("\n\n") == texts[:400]
    assert extract(page(each(unclosed, texts)).encode(), None).reason == "its tags nest too deeply to read"


def test_a_page_may_leave_out_its_body_tag():
    html = f"<!DOCTYPE html><title>{HEADLINE}</title><article><h1>{HEADLINE}</h1>{paragraphs(STORY)}</article>"
    assert extract(html.encode(), None).body == BODY


@pytest.mark.parametrize(
    "content", [b"", b"%PDF-1.7\n\xe2\xe3 1 0 obj", b'{"error": "none"}', b"\x89PNG\r\n\x1a\n\x00"]
)
def test_other_files_are_refused(content):
    assert extract(content, None).reason == "not an HTML page"


FRAGMENTS = [
    *(
        f"<{slash}{tag}>"
        for tag in ("html", "head", "body", "h1", "p", "div", "td", "li", "br", "a href=x")
        for slash in ("", "/")
    ),
    *(
        "<table>",
        "<aside>",
        "<div hidden>",
        "<blockquote>",
        "<x:y>",
        "<!--",
        "<?xml encoding='x'?>",
        "<base href='//['>",
    ),
    *("<link rel=canonical href=a>", "<script type=application/ld+json>", "</script>", "Most read", *STORY, *OTHERS),
]


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS).map(str.encode) | st.binary(max_size=6), max_size=40).map(b"".join))
def test_any_bytes_give_a_clean_body_or_a_reason(content):
    result = extract(content, "https://example.org/a")
    assert bool(result.body) != bool(result.reason)
    for text in (result.title, *result.body.split("\n\n")):
        assert min(text, default=" ") >= " "
    assert "\x00" not in (full_story(content.decode(errors="surrogateescape"), HEADLINE) or "")


@pytest.mark.parametrize(
    "content",
    [
        paragraphs(STORY),
        BODY,
        f"<h1>{HEADLINE}</h1>{CLUTTER['caption']}{paragraphs(STORY)}",
        f"{paragraphs(STORY)}<p>The post <a href=/x>{HEADLINE}</a> appeared first on <a href=/>Courier</a>.</p>",
    ],
)
def test_a_feed_s_full_text_is_cleaned(content):
    assert full_story(content, HEADLINE) == BODY


@pytest.mark.parametrize(
    "content",
    [
        "",
        STORY[0],
        " ".join(STORY),
        paragraphs([" ".join(STORY[:2]), " ".join(STORY[2:])]),
        paragraphs([*STORY, "The mayor said that [&#8230;]"]),
        paragraphs(STORY) + "<a href=/x>Continue reading...</a>",
        paragraphs(STORY) + "<a class=more-link href=/x>Read more »</a>",
        paragraphs([*STORY, "This post is for paying subscribers only."]),
    ],
)
def test_a_feed_s_teaser_is_not_taken_for_the_story(content):
    assert full_story(content, HEADLINE) is None


@pytest.mark.parametrize("name", ["scrapinghub", "fundus"])
def test_real_pages_reach_the_target(data, name):
    samples = read_samples(data / "pages" / name)
    assert mean(pair_f1(extract(sample.html, sample.url).body, sample.text) for sample in samples) >= 0.97


def test_plain_pages_of_real_articles_keep_their_text(data):
    with gzip.open(min((data / "news").glob("*.jsonl.gz")), "rt", encoding="utf-8") as lines:
        articles = [json.loads(line) for line in islice(lines, 200)]
    scores = []
    for article in articles:
        html = f"<h1>{escape(article['title'])}</h1>{paragraphs(map(escape, article['text'].splitlines()))}"
        scores.append(pair_f1(extract(html.encode(), None).body, article["text"]))
    # The archive's texts hold some promotions of their own, which rightly go.
    assert min(scores) > 0.8
    assert mean(scores) > 0.99


def test_a_story_of_exclamations_is_a_story():
    shouts = [f"They lied to you about the {what} for years and years!" for what in ("tax", "war", "vote", "bridge")]
    html = f"<html><title>Wake up</title><article><h1>Wake up</h1><p>{'</p><p>'.join(shouts)}</p></article></html>"
    assert extract(html.encode(), None).body == "\n\n".join(shouts)


def test_a_declared_title_loses_its_markup_and_keeps_its_words():
    title = "Council votes&lt;br&gt;on R&amp;D&amp;notes; Smith &amp;amp;amp; Sons"
    html = f'<html><meta property="og:title" content="{title}"><p>{"The vote was close. " * 20}</p></html>'
    assert extract(html.encode(), None).title == "Council votes on R&D&notes; Smith & Sons"
