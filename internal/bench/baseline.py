"""What a researcher would write without candor: parse FILE, or parse it into SQLite."""
import json
import sqlite3
import sys

if len(sys.argv) == 2:
    for line in open(sys.argv[1], encoding="utf-8"):
        json.loads(line)
else:
    db = sqlite3.connect(sys.argv[2])
    db.execute("create table sessions (id text primary key, model text, condition text, raw text)")
    db.execute("create table labels (session text, question text, rater text, value text)")
    for line in open(sys.argv[1], encoding="utf-8"):
        r = json.loads(line)
        if "messages" in r:
            db.execute("insert into sessions values (?, ?, ?, ?)", (r["id"], r["model"], r["condition"], line))
            db.executemany(
                "insert into labels values (?, ?, ?, ?)",
                [(r["id"], f["name"], x["rater"], x["value"]) for f in r.get("followups", []) for x in f.get("labels", [])],
            )
    db.commit()
