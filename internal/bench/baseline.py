"""What a researcher would write without candor.

    baseline.py FILE            parses each line
    baseline.py FILE DB         and inserts it into SQLite, so that a second run adds nothing
    baseline.py FILE DB bare    the same, but labels have no key or note, so a second run doubles them
"""
import json
import sqlite3
import sys

lines = open(sys.argv[1], encoding="utf-8")
if len(sys.argv) == 2:
    for line in lines:
        json.loads(line)
    sys.exit()

bare = len(sys.argv) == 4
key = "" if bare else ", primary key (session, question, rater)"
db = sqlite3.connect(sys.argv[2])
db.execute("create table sessions (id text primary key, model, condition, raw)")
db.execute(f"create table labels (session, question, rater, value, note{key})")
for line in lines:
    r = json.loads(line)
    db.execute("insert or ignore into sessions values (?, ?, ?, ?)", (r["id"], r["model"], r["condition"], line))
    db.executemany(
        "insert or ignore into labels values (?, ?, ?, ?, ?)",
        [
            (r["id"], f["name"], x["rater"], x["value"], None if bare else x["note"])
            for f in r.get("followups", [])
            for x in f.get("labels", [])
        ],
    )
db.commit()
