"""What Claude Code hands to a hook, and what it takes back."""

import msgspec


class HookInput(msgspec.Struct):
    session_id: str = ""
    cwd: str = ""
    source: str = ""  # of SessionStart: startup, resume, clear, compact or fork


class AddedContext(msgspec.Struct, rename="camel"):
    hook_event_name: str
    additional_context: str


class HookOutput(msgspec.Struct, rename="camel"):
    hook_specific_output: AddedContext

    @classmethod
    def adding(cls, context: str) -> "HookOutput | None":
        """Of SessionStart."""
        return cls(AddedContext("SessionStart", context)) if context else None
