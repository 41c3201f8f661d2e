import pytest
from hypothesis import given
from hypothesis import strategies as st

from consumers.detector.language import require_english
from consumers.detector.sentences import MAX_CHARACTERS, MAX_SENTENCES, split
from storage.errors import BadInput

PIECES = [
    "He said",
    "Dr. Who",
    "U.S.",
    *".?!\"“”'’() \n\r\t\0\u2028\u00a0",
    "…",
    "é",
    "😀",
    "e\u0301",
    "中。",
    "Go",
    " ",
]
any_text = st.text() | st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


def sentences(text, **options):
    return [text[start:end] for start, end in split(text, **options).sentences]


def quotations(body):
    text = f"Title\n\n{body}"
    return [text[start:end] for start, end in split(text).quotations]


@pytest.mark.parametrize(
    "wanted",
    [
        ["Sen. Smith met U.S. officials at 3.30 today.", "They left."],
        ['"It is bad.', 'It is very bad," he said.', '"We go now."', "Then he left."],
        ["“Is it bad?” he asked.", "“Why?” Smith asked.", "(It was.)", "Nobody knew."],
        ['"Go home!", she said.', "He did."],
    ],
)
def test_a_paragraph_is_cut_where_its_sentences_end(wanted):
    assert sentences("Title\n" + " ".join(wanted))[1:] == wanted


def test_the_title_is_one_sentence_and_a_text_may_have_none():
    assert sentences("\nWar ends. Who won?\r\nWe did.") == ["War ends. Who won?", "We did."]
    assert sentences("War ends. Who won?", titled=False) == ["War ends.", "Who won?"]


def test_wrapped_lines_are_joined_and_subheadings_are_not():
    wrapped = (
        "The council voted on Monday to close the bridge, said\nMayor Smith. Work starts in the spring of next\nyear."
    )
    assert len(sentences(f"Title\n\n{wrapped}")) == 3
    assert sentences("Title\nWhat happens next\nWork starts in May.")[1:] == [
        "What happens next",
        "Work starts in May.",
    ]


def test_lines_are_taken_as_they_are():
    assert sentences("A title\n\n One. Two. \r\n***\n", lines=True) == ["A title", "One. Two.", "***"]


def test_a_row_of_stars_is_no_sentence():
    assert sentences("Title\n\n* * *\n\nIt ended.") == ["Title", "It ended."]


def test_a_very_long_paragraph_is_split_like_short_ones():
    wanted = [f"Sentence number {number} ends here." for number in range(10_000)]
    assert sentences("Title\n" + " ".join(wanted))[1:] == wanted


@given(any_text, st.booleans())
def test_sentences_are_in_order_and_hold_every_letter(body, lines):
    text = f"Title\n{body}"
    document = split(text, lines=lines)
    edges = [edge for sentence in document.sentences for edge in sentence]
    assert len(document.plain) == len(text)
    assert edges == sorted(edges) and edges[-1] <= len(text)
    found = sentences(text, lines=lines)
    assert all(sentence and sentence == sentence.strip() for sentence in found)
    assert [c for c in "".join(found) if c.isalnum()] == [c for c in text if c.isalnum()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n…\n", "no text"), ("x" * (MAX_CHARACTERS + 1), "characters"), ("It ends. " * MAX_SENTENCES * 2, "sentences")],
    ids=["empty", "long", "many"],
)
def test_what_is_empty_or_past_a_limit_is_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        split(text, titled=False)


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ('He called it "a sham" and left.', ['"a sham"']),
        ("He called it ‘a sham’, and didn’t stay.", ["‘a sham’"]),
        ("The workers' union and the bosses' club met in the '90s.", []),
        ("'The workers' rights are gone,' he said.", ["'The workers' rights are gone,'"]),
        ("\"They call it 'peace'. It is not,\" he said.", ["\"They call it 'peace'. It is not,\""]),
        ('"First part.\n\n"Second part," he said.', ['"First part.', '"Second part,"']),
        ('"One.\nTwo.\nThree," he said.', ['"One.\nTwo.\nThree,"']),
        ('"Never closed.\n\nThe paper thinks so.\n\nIt is "fine".', ['"Never closed.', '"fine"']),
        ("The 'vile traitors' attacked the workers' hall.", ["'vile traitors'"]),
        ("‘They are vile.\n\nThey are traitors.’", ["‘They are vile.\n\nThey are traitors.’"]),
        ('« They are vile », he said. "And—"he stopped there.', ["« They are vile »", '"And—"']),
        ("'Cause of death is a lie,' he said.", ["'Cause of death is a lie,'"]),
        ("``They are vile,'' he said.", ["`They are vile,'"]),
        ('A 12" pipe burst.', []),
    ],
)
def test_quotations(body, wanted):
    assert quotations(body) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "Der Bundestag hat am Montag über den Haushalt für das kommende Jahr abgestimmt.",
        "Le gouvernement a annoncé lundi une réforme des retraites très contestée.",
        "El gobierno anunció el lunes una reforma de las pensiones.",
        "De regering heeft maandag een nieuwe wet over pensioenen aangekondigd.",
        "Правительство объявило о реформе.",
        "政府周一宣布了一项养老金改革。",
    ],
)
def test_other_languages_are_refused(text):
    with pytest.raises(BadInput, match="not English"):
        require_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Hello",
        "Vile traitors!",
        "Macron, Merkel meet in Aix-la-Chapelle",
        "Stocks fall as oil prices surge on supply fears",
    ],
)
def test_short_english_is_not_refused(text):
    assert require_english(text) is None
