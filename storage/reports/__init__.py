"""The queries behind every report, once for the command, the site and the APIs.

Each takes a connection from `Database.read()`, and counts the scores of the model in force only.
"""
