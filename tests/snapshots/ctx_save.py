"""Stores as ctx-save itself leaves them."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

MARKDOWN = """\
---
session_id: 0b6d1c1e-aaaa-4bbb-8ccc-000000000001
project: /home/dev/shop
context_percentage: 72
model: claude-test[1m]
created_at: 2026-03-04T15:30:12+08:00
item_count: 4
categories: [task, decision, bug]
---

# 對話快照：Checkout 重構

## 📋 任務進度

- 結帳流程已完成
  - step one
    - deeper
- Refunds are next

## 🏗️ 架構決策

- Use Postgres, not Redis

## 🐛 Bug 追蹤

- Totals are off by 0.01
"""
ITEMS = [
    ("task", "結帳流程已完成\n- step one\n  - deeper"),
    ("task", "Refunds are next"),
    ("decision", "Use Postgres, not Redis"),
    ("bug", "Totals are off by 0.01"),
]
COLUMNS = "session_id, created_at, project_path, context_percentage, title, category, content, tags"


def days_ago(days):
    return f"{datetime.now(UTC) - timedelta(days):%F %T}"


def write_markdown(project, content=MARKDOWN, name="2026-03-04_1530-checkout-重構.md"):
    path = project / ".ctx-save" / "sessions" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_database(path, rows, more_columns=""):
    """`rows` are dicts; what they leave out gets a plain value."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "CREATE TABLE IF NOT EXISTS context_saves "
            f"(id INTEGER PRIMARY KEY, {COLUMNS}, model{more_columns})"
        )
        for row in rows:
            row = {"session_id": "s1", "created_at": days_ago(1), "category": "task"} | row
            marks = ",".join("?" * len(row))
            db.execute(
                f"INSERT INTO context_saves ({','.join(row)}) VALUES ({marks})", [*row.values()]
            )
    return path


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()
