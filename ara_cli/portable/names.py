"""The names of ara's own files in a trial's folder of evidence."""

RESULT = "summary.json"
ROWS = "summary.rows.jsonl"  # the history of a result that is a log
LOG = "log.txt"
STDOUT = "stdout.txt"
OURS = (RESULT, ROWS, LOG, STDOUT, "record.json")

UNREAD = ".unread"  # a result that only the client can read; it is gone before the trial is filed


def output_name(stored: str) -> str:
    """What a probe called an output. One that could pass for ours is stored with a leading underscore."""
    first = stored.partition("/")[0]
    if first.startswith("_") and first.lstrip("_").lower() in OURS:
        return stored[1:]
    return stored
