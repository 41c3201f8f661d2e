"""The views that analysts query. Their names and columns are a promise: a later migration may only add to them."""

from alembic import op

revision = "0003"
down_revision = "0002"

IN_FORCE = "s.article_id = a.id AND s.model = (SELECT name FROM model_in_force)"
TEXT = "CASE a.title WHEN '' THEN a.body ELSE a.title || '\n\n' || a.body END"

# A view's comment, its columns as name: (expression, comment), and where its rows come from.
View = tuple[str, dict[str, tuple[str, str]], str]


def upgrade() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    for view, (about, columns, source) in _views(is_sqlite).items():
        selected = ", ".join(f"{expression} AS {name}" for name, (expression, _) in columns.items())
        op.execute(f"CREATE VIEW {view} AS SELECT {selected} FROM {source}")
        if not is_sqlite:
            op.execute(f"COMMENT ON VIEW {view} IS $${about}$$")
            for name, (_, comment) in columns.items():
                op.execute(f"COMMENT ON COLUMN {view}.{name} IS $${comment}$$")


def _views(is_sqlite: bool) -> dict[str, View]:
    day = "substr(a.published, 1, 10)" if is_sqlite else "CAST(a.published AT TIME ZONE 'UTC' AS date)"
    summed_day = "date(start, 'unixepoch')" if is_sqlite else "DATE '1970-01-01' + CAST(start / 86400 AS integer)"
    article = {
        "article_id": ("a.id", "The article's id, as in export."),
        "outlet": ("a.outlet", "The outlet that ran it."),
        "published": ("a.published", "When it was published; null if that is unknown."),
        "day": (day, "The day of publication in UTC."),
    }
    group = "o.group_name", "The outlet's group, if it has one."
    position = "n.position", "The sentence's place in the article, from 0. A title comes first."
    quoted = "n.quoted", "Whether all the sentence's spans are in quotation marks or, with no spans, most of it is."
    sentences = f"articles a JOIN scores s ON {IN_FORCE} JOIN sentences n ON n.score_id = s.id"

    def stretch(table: str) -> dict[str, tuple[str, str]]:
        start, end = f"{table}.start_offset", f"{table}.end_offset"
        return {
            "start_offset": (start, "Where it starts in the article's text, in code points from 0."),
            "end_offset": (end, "Where it ends; that code point is not included."),
            "text": (f"substr({TEXT}, {start} + 1, {end} - {start})", "Its words."),
            "probability": (f"{table}.probability", "The model's probability, from 0 to 1."),
            "model": ("s.model", "The model in force."),
        }

    def total(value: str, comment: str) -> tuple[str, str]:
        return f"CAST(sum({value}) AS bigint)", comment

    return {
        "report_articles": (
            "Every stored article, with its counts from the model in force.",
            article
            | {
                "outlet_group": group,
                "url": ("a.url", "Its address."),
                "title": ("a.title", "Its latest title."),
                "feed": ("a.feed", "The feed that first listed it."),
                "section": ("a.section", "The outlet's own name for its section."),
                "authors": ("a.authors", "A JSON list of names."),
                "opinion": ("a.opinion", "Whether the outlet files it as opinion."),
                "story": ("a.story", "Shared by copies of one text."),
                "syndicated": (
                    "EXISTS (SELECT 1 FROM articles c WHERE c.story = a.story AND c.outlet <> a.outlet)",
                    "Whether another outlet ran the same story.",
                ),
                "model": ("s.model", "The model in force; null if the article has no score from it."),
                "sentences": ("s.sentences", "How many sentences it has; null with no score."),
                "flagged": ("s.flagged", "How many of them are flagged."),
                "own_sentences": ("s.own_sentences", "How many of them are not quoted."),
                "own_flagged": ("s.own_flagged", "How many are flagged and not quoted."),
                "reason": (
                    "CASE WHEN s.id IS NULL THEN coalesce(a.reason, 'not scored by the model in force') END",
                    "Why it has no score; null if it has one.",
                ),
                "text": (TEXT, "The title, an empty line and the body. Offsets count into it."),
            },
            f"articles a LEFT JOIN scores s ON {IN_FORCE} LEFT JOIN outlets o ON o.name = a.outlet",
        ),
        "report_sentences": (
            "Every sentence that the model in force has scored.",
            article
            | {
                "position": position,
                "headline": ("n.position = 0 AND a.title <> ''", "Whether it is the title."),
                "flagged": ("n.flagged", "Whether the model flags it."),
                "quoted": quoted,
            }
            | stretch("n"),
            sentences,
        ),
        "report_spans": (
            "Every stretch of words that the model in force has marked.",
            article
            | {"position": position, "technique": ("p.technique", "Such as Loaded_Language."), "quoted": quoted}
            | stretch("p"),
            f"{sentences} JOIN spans p ON p.score_id = n.score_id AND p.position = n.position",
        ),
        "report_outlet_days": (
            "A row for each outlet and UTC day with an article. Undated articles are left out.",
            {
                "outlet": ("outlet", "The outlet."),
                "outlet_group": group,
                "day": (summed_day, "The day of publication in UTC."),
                "articles": total("articles", "Articles with a score from the model in force."),
                "unscored": total("stored - articles", "The other articles."),
                "sentences": total("s", "The scored articles' sentences."),
                "flagged": total("f", "How many of them are flagged."),
                "own_sentences": total("own_s", "How many of them are not quoted."),
                "own_flagged": total("own_f", "How many are flagged and not quoted."),
                "rate": (
                    "CAST(sum(f) AS double precision) / nullif(sum(s), 0)",
                    "flagged / sentences; null with no sentences. Over several days, divide the sums instead.",
                ),
                "model": ("(SELECT name FROM model_in_force)", "The model in force."),
            },
            "sums LEFT JOIN outlets o ON o.name = outlet WHERE grain = 86400 AND stored > 0 "
            "GROUP BY outlet, o.group_name, start",
        ),
        "report_search": (
            "The full-text index of articles.",
            {
                "article_id": ("w.article_id", article["article_id"][1]),
                "words": (
                    "f.words" if is_sqlite else "w.words",
                    "The different words of its title and body, in lower case, without accents, and not stemmed.",
                ),
            },
            "article_words w" + (" JOIN article_search f ON f.rowid = w.id" if is_sqlite else ""),
        ),
    }
