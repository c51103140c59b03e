"""python -m tests.docs.reference: write docs/commands.md from the command line's own help."""

from pathlib import Path

import typer

from ccsctl.app import command_line

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
HEAD = """\
# Commands

This page is generated from `ccsctl COMMAND --help`. `ccsd` runs the daemon in the foreground.

Results go to stdout and diagnostics to stderr. The exit code is 0 when done, even with an empty
result; 1 when refused or failed; 2 for wrong usage. [Sessions](sessions.md) explains `REF` and
`PROJECT`, and [the protocol](protocol.md) the objects that `--json` prints.
"""


def sections(command, context):
    for name, each in command.commands.items():
        inner = typer.Context(each, context, name)
        if hasattr(each, "commands"):
            yield from sections(each, inner)
        elif not each.hidden:
            usage = " ".join([inner.command_path, *each.collect_usage_pieces(inner)])
            records = filter(None, (parameter.get_help_record(inner) for parameter in each.params))
            rows = [f"| `{cell(left)}` | {cell(right)} |\n" for left, right in records]
            table = "\n| | |\n|---|---|\n" + "".join(rows) if rows else ""
            title = inner.command_path.removeprefix("ccsctl ")
            yield f"\n## {title}\n\n`{usage}`\n\n{each.help.strip()}\n{table}"


def cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def render():
    context = typer.Context(command_line(), info_name="ccsctl")
    return HEAD + "".join(sections(command_line(), context))


if __name__ == "__main__":
    PAGE.write_text(render())
