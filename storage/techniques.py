"""Each technique by its label in the corpus, and in plain words. The examples are invented."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

# Eighteen colours can't be told apart, so a colour and a style of line stand for a family of techniques.
Family = Literal["wording", "attack", "emotion", "logic", "diversion"]
FAMILIES: dict[Family, str] = {
    "wording": "Charged wording",
    "attack": "Attacks on a person or group",
    "emotion": "Appeals that stand in for evidence",
    "logic": "Oversimplifying",
    "diversion": "Changing the subject",
}


@dataclass(frozen=True, slots=True)
class Technique:
    name: str
    family: Family
    meaning: str
    example: str = ""


TECHNIQUES = {
    "Loaded_Language": Technique(
        "Loaded language",
        "wording",
        "Words picked for the feeling they stir, where a plain word would state the same fact.",
        "The council rammed through its disastrous budget.",
    ),
    "Exaggeration,Minimisation": Technique(
        "Exaggerating or minimising",
        "wording",
        "Making something sound much bigger or much smaller than it is.",
        "It is the worst decision in the history of the town.",
    ),
    "Repetition": Technique(
        "Repetition",
        "wording",
        "Saying the same thing again and again, until it feels true because it is familiar.",
        "A failed plan, from a failed mayor of a failed party.",
    ),
    "Slogans": Technique(
        "Slogan", "wording", "A short, catchy phrase that takes the place of an argument.", "Our harbour, our rules!"
    ),
    "Name_Calling,Labeling": Technique(
        "Name-calling",
        "attack",
        "Pinning a label on someone, so that the reader despises or admires them before hearing the facts.",
        "The crooks at city hall met on Monday.",
    ),
    "Doubt": Technique(
        "Casting doubt",
        "attack",
        "Questioning whether someone can be trusted, instead of answering what they say.",
        "Can a man who never ran a shop really run a city?",
    ),
    "Reductio_ad_hitlerum": Technique(
        "Guilt by association",
        "attack",
        "Dismissing an idea because a hated group is said to share it.",
        "Dictators liked identity cards too.",
    ),
    "Appeal_to_fear-prejudice": Technique(
        "Appeal to fear",
        "emotion",
        "Winning support by raising alarm, or by playing on prejudice.",
        "If this passes, no child will be safe on our streets.",
    ),
    "Flag-Waving": Technique(
        "Flag-waving",
        "emotion",
        "Presenting a view as what loyalty to a nation or group demands.",
        "Anyone who loves this country will back the bill.",
    ),
    "Appeal_to_Authority": Technique(
        "Appeal to authority",
        "emotion",
        "Treating a claim as settled because someone important made it, with no other evidence.",
        "A famous general says so, and that is proof enough.",
    ),
    "Bandwagon": Technique(
        "Bandwagon",
        "emotion",
        "Urging agreement because everyone else is said to agree.",
        "The whole town has already made up its mind.",
    ),
    "Causal_Oversimplification": Technique(
        "Single cause",
        "logic",
        "Blaming one cause, or one culprit, for something that has many.",
        "Rents are high for one reason: the new tram.",
    ),
    "Black-and-White_Fallacy": Technique(
        "False choice",
        "logic",
        "Offering two options, or only one, as if there were no others.",
        "Either we build the dam or the valley dies.",
    ),
    "Thought-terminating_Cliches": Technique(
        "Closing cliché", "logic", "A stock phrase that ends a discussion without answering it.", "It is what it is."
    ),
    "Whataboutism": Technique(
        "Whataboutism",
        "diversion",
        "Meeting a charge with a charge against the accuser.",
        "They ask about our donors, but what about theirs?",
    ),
    "Red_Herring": Technique(
        "Red herring",
        "diversion",
        "Bringing in something beside the point, to draw attention away from it.",
        "The audit is late, but look how well the festival went.",
    ),
    "Straw_Men": Technique(
        "Straw man",
        "diversion",
        "Swapping an opponent's view for a weaker one, and attacking that.",
        "She wants a cycle lane, so she wants to ban your car.",
    ),
    "Obfuscation,Intentional_Vagueness,Confusion": Technique(
        "Deliberate vagueness",
        "diversion",
        "Wording so unclear that readers fill in their own meaning.",
        "Certain steps were taken in the light of certain concerns.",
    ),
}
LABELS = tuple(sorted(TECHNIQUES))  # in the order of a model's outputs


def describe(label: str) -> Technique:
    """A user's own model can have other labels."""
    if known := label_of(label):
        return TECHNIQUES[known]
    return Technique(label.replace("_", " "), "wording", "A label of this model's own.")


def technique_name(label: str) -> str:
    """As it stands within a line."""
    return describe(label).name.lower()


@lru_cache
def label_of(name: str) -> str | None:
    """From a label or a plain name, in any letter case and punctuation."""
    known = {_letters(label): label for label in LABELS}
    if "_" not in name:  # or it is a label, perhaps another model's, such as Guilt_by_Association
        known |= {_letters(technique.name): label for label, technique in TECHNIQUES.items()}
    return known.get(_letters(name))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
