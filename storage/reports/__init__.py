"""The queries behind every report, once for the command, the site and the API.

Each takes a connection from `Database.read()`, and counts the scores of the model in force only.

filters     Filters.parse(pairs) from named strings, and .named() back to them; .but(**changes); NAMES
rates       rates(connection, filters, every=None) and pooled(connection, filters) give Rate; with_gaps(trend, every)
periods     last_day(first, every): with a Rate's `period`, the days that lead to its sentences
comparison  compare(connection, first, second): two Filters, and the difference with its interval
marks       techniques(connection, filters), phrases(connection, filters)
pages       articles(...) newest or most flagged first, and sentences(...), each a Page
rows        stored(connection, filters) streams what `export` prints; one(connection, id) is a whole article
flat        sentence_rows(record), with_counts(record): a record as a table's rows
known       outlets, groups, sections and days, to choose filters from
health      feed_health(connection), progress(connection)
"""
