"""Notices served in a story's place are refused, and stories that resemble them are not."""

import json

import pytest

from monitor.pages.extract import extract

DATED = '<meta property="article:published_time" content="2025-06-10T07:00:00Z">'
HEADLINE = "Selhaven approves harbour wall repair"
LEAD = "The council in Selhaven has approved the harbour wall repair by a margin of six votes."
BRIEF = [LEAD, "Work is due to begin in September."]


def page(headline, paragraphs, head="", before="", after=""):
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f"<html><head><meta charset=utf-8><title>{headline} | Courier</title>{head}</head><body>{before}"
        f"<main><h1>{headline}</h1><div>{text}</div>{after}</main></body></html>"
    ).encode()


NOTICES = {
    "consent wall": [
        ("We value your privacy", "We and our 842 partners store and access information on a device, such as cookies."),
        ("Courier", "This website uses cookies to improve your experience.|By continuing to browse you agree to that."),
        (
            "Your choices",
            "To keep our journalism free we show personalised advertising, for which we need your agreement."
            "|Some vendors process personal data on the basis of legitimate interest."
            "|You can review your preferences at any time from the foot of every page.",
        ),
        (
            "Welcome to the Courier",
            "The Courier is part of the Example family of brands."
            "|When you use our sites and apps, we use cookies to provide our services and to measure your use of them."
            "|If you do not want us and our partners to use personal data for these purposes, click “Reject all”.",
        ),
        (
            "A quick word about tracking",
            "Cookies are small files that help a site to remember its visitors."
            "|Essential cookies are always on, while analytics and advertising cookies are optional."
            "|Please choose which of them may be stored before reading on.",
        ),
        (
            "Accept or subscribe",
            "Read with advertising and tracking, as usual.|Your consent can be withdrawn at any time.",
        ),
    ],
    "paywall stub": [
        (HEADLINE, f"{LEAD}|Subscribe now to continue reading.|Already a subscriber? Sign in."),
        (HEADLINE, f"{LEAD}|This article is for subscribers only."),
        (HEADLINE, f"{LEAD}|You have reached your limit of free articles this month."),
        (HEADLINE, f"{LEAD}|The rest of this story is available exclusively to our members."),
        (HEADLINE, f"{LEAD}|Create a free account to read the full article."),
        (HEADLINE, f"{LEAD}|Get unlimited digital access for $1 a week. Cancel any time.|Already a member? Log in."),
        (HEADLINE, f"{LEAD} The mayor said that…|Become a supporter today and enjoy everything we publish."),
        (HEADLINE, f"{LEAD}|A subscription is required to view this content."),
        (HEADLINE, "Quality journalism costs money, and we rely on subscribers like you.|Choose your plan below."),
        ("Subscribe to read", "Try unlimited access for four weeks.|Complete digital access on any device."),
    ],
    "bot check": [
        ("Just a moment...", "Enable JavaScript and cookies to continue."),
        ("courier.example", "Verifying you are human. This may take a few seconds."),
        ("Access Denied", "You don't have permission to access this server.|Reference #18.2d351ab8."),
        ("Hold on", "We've detected unusual activity from your computer network.|To continue, click the box below."),
        ("Too many requests", "You are asking for pages faster than we allow, so slow down and try again shortly."),
        ("Courier", "Press and hold the button to confirm that you are not a bot."),
    ],
    "error page": [
        ("404", "Nothing here."),
        ("Oops! That page can’t be found.", "It looks like nothing was found at this location. Maybe try a search?"),
        ("Well, this is embarrassing", "The page you were looking for seems to have wandered off.|Try our home page."),
        (HEADLINE, "This article is no longer available."),
        ("Courier", "The requested URL /news/123 was not found on this server."),
        ("503 Service Unavailable", "No server is available to handle this request."),
        ("Back shortly", "We are carrying out some essential maintenance.|We apologise for the inconvenience."),
        ("Lost at sea", "We looked everywhere, but there is no page at this address.|Head back to the homepage."),
        ("Courier", "Unfortunately, our website is currently unavailable in most European countries."),
        ("Story withdrawn", "The article has been removed because its licence has expired.|Browse the latest news."),
        ("Courier", "An unexpected error occurred while the request was being processed.|The team has been notified."),
    ],
}


@pytest.mark.parametrize(
    ("reason", "headline", "text"), [(reason, *notice) for reason, notices in NOTICES.items() for notice in notices]
)
def test_a_notice_is_no_story(reason, headline, text):
    result = extract(page(headline, text.split("|")), None, title=HEADLINE)
    assert (result.reason, result.body) == (reason, "")


@pytest.mark.parametrize(("reason", "text"), [(reason, notices[1][1]) for reason, notices in NOTICES.items()])
def test_a_notice_under_the_story_s_own_headline_and_date_is_no_story(reason, text):
    assert extract(page(HEADLINE, text.split("|"), head=DATED), None).reason == reason


@pytest.mark.parametrize(
    "prompt",
    [
        "This is a Premium article. Become a member today for just £1 a week.",
        "Subscribe now for unlimited access. Already a subscriber? Log in.",
        "You have 85% of this article left to read. The rest is for subscribers only.",
        "Create a free account or log in to finish this story.",
        "This content is available exclusively to Plus customers. Plans start at $4.99 a month.",
    ],
)
def test_a_prompt_in_ordinary_words_makes_the_opening_a_stub(prompt):
    assert extract(page(HEADLINE, [*BRIEF, prompt], head=DATED), None).reason == "paywall stub"


@pytest.mark.parametrize(
    ("declared", "paragraphs", "reason"),
    [({}, 1, "paywall stub"), ({}, 14, None), ({"wordCount": 900}, 14, "paywall stub"), ({"wordCount": 16}, 1, None)],
)
def test_a_page_that_declares_a_paywall_is_judged_by_its_length(declared, paragraphs, reason):
    linked = json.dumps({"@type": "NewsArticle", "isAccessibleForFree": False} | declared)
    head = f"<script type=application/ld+json>{linked}</script>"
    assert extract(page(HEADLINE, [LEAD] * paragraphs, head=head), None).reason == reason


@pytest.mark.parametrize(
    "text",
    [
        "This story has been withdrawn because our licence to publish it has ended.",
        "Error establishing a database connection. The server could not be reached.",
        "Looks like this one got away. It may have been archived, or the link may be out of date.",
        "You must be 18 or over to view this content. Please enter your date of birth to continue.",
    ],
)
def test_a_few_lines_about_the_site_and_not_the_headline_are_no_story(text):
    assert extract(page(HEADLINE, [text], head=DATED), None).reason == "error page"


def test_a_paywall_in_a_box_of_its_own_makes_the_opening_a_stub():
    box = '<div class="subscribe-promo"><h3>Subscribe to keep reading</h3><a href="/join">See offers</a></div>'
    assert extract(page(HEADLINE, BRIEF, head=DATED, after=box), None).reason == "paywall stub"


STORIES = [
    (HEADLINE, "|".join(BRIEF)),
    ("Ferry cancelled", "High winds stopped all sailings on Monday. They resume tomorrow."),
    (
        "Regulator fines retailer over cookies",
        "The privacy regulator has fined a retailer that set advertising cookies without consent."
        "|Its banner read “We and our partners use cookies to store information on your device” and had no way out."
        "|Visitors who chose Reject all were tracked anyway.",
    ),
    (
        "Why you should reject cookies",
        "You meet a cookie banner on nearly every site, and you probably accept it unread."
        "|We have all been trained to give away our privacy, and rejecting cookies is the least we can do.",
    ),
    (
        "Page not found: how the council lost its archive",
        "Thousands of council documents now return a 404 error after a redesign of its website."
        "|Residents see the message “Sorry, the page you are looking for does not exist” instead of the minutes.",
    ),
    (
        "Herald puts up a paywall",
        "The Herald will charge for its website from May, with a subscription costing $4 a month."
        "|Readers will have to subscribe to continue reading after five free articles."
        "|Those who register for an account get ten.",
    ),
    (
        "Outage takes bank offline",
        "The bank's website was unavailable for six hours on Tuesday because of a server error."
        "|“We are experiencing technical problems, please try again later,” it told customers.",
    ),
    (
        "Robots now solve the captcha",
        "Software can now pass the tests that ask you to prove you are human, a study has found."
        "|The researchers solved nine in ten of the puzzles with an ordinary browser.",
    ),
    ("Access denied", "Wheelchair users cannot board at half of the county's stations.|Campaigners want ramps by May."),
]


@pytest.mark.parametrize("head", ["", DATED])
@pytest.mark.parametrize(("headline", "text"), STORIES)
def test_a_story_that_resembles_a_notice_is_kept_whole(headline, text, head):
    assert extract(page(headline, text.split("|"), head=head), None).body == text.replace("|", "\n\n")


BANNER = "We use cookies to personalise content and to analyse our traffic. By continuing you agree to our use of them."


@pytest.mark.parametrize(
    "html",
    [
        page(HEADLINE, BRIEF, before=f'<div id="cookie-bar"><p>{BANNER}</p><p>{BANNER}</p></div>'),
        page(HEADLINE, BRIEF, before=f"<div><h2>Your privacy</h2><p>{BANNER}</p><p>{BANNER}</p></div>"),
        page(HEADLINE, BRIEF, before=f"<div><h1>We value your privacy</h1><p>{BANNER}</p></div>"),
        page(HEADLINE, BRIEF, after=f"</main><div>{f'<p>{BANNER}</p>' * 12}</div>"),
        page(HEADLINE, [BANNER, *BRIEF]),
        page(HEADLINE, BRIEF, after="<aside><p>Subscribe for $1 a week. Already a subscriber? Sign in.</p></aside>"),
        page(
            HEADLINE,
            BRIEF,
            after="<div hidden><p>Subscribe to continue reading this article and many more besides.</p></div>",
        ),
    ],
    ids=["named", "unnamed", "headed", "long", "inline", "offer", "dormant paywall"],
)
def test_a_banner_neither_hides_a_brief_nor_joins_it(html):
    assert extract(html, None).body == "\n\n".join(BRIEF)
