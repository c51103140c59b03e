"""The only names that an imported session's side files can have."""

import re

AGENT_ID = re.compile(r"[\w-]{1,100}", re.A)
RESULT_NAME = re.compile(r"[\w-]{1,150}(?:\.[a-z\d]{1,10}){0,3}(?<!\.zst)", re.A)
SIDE_FILE = re.compile(
    rf"subagents/agent-{AGENT_ID.pattern}\.(?:jsonl|meta\.json)|tool-results/{RESULT_NAME.pattern}",
    re.A,
)
