"""Single texts, relations and pairs: what differs between them, and nothing else."""

from typing import Any

from whyword.tasks.pair import Pair
from whyword.tasks.relation import Relation, has_marks
from whyword.tasks.single import Task

TASKS: dict[str, Task] = {task.name: task for task in (Task(), Relation(), Pair())}


def task_of(rows: list[Any]) -> Task:
    """Pairs come as tuples, and relations carry entity marks."""
    if rows and isinstance(rows[0], tuple):
        return TASKS["pair"]
    marked = sum(isinstance(row, str) and has_marks(row) for row in rows)
    return TASKS["relation" if 2 * marked > len(rows) else "text"]
