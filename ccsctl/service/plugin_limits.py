"""Which parts of the plugin Claude Code will not run, and why. docs/plugin.md has a table."""

from collections.abc import Iterator
from pathlib import Path

from ccsctl.service.findings import Finding, note, problem
from ccsd.claude.settings import PluginRules, managed_plugin_rules, user_plugin_rules

_FIRST_WITH_MODS = (2, 1, 287)
FIRST_WITH_ALL = (2, 1, 326)  # FULL_VERSION in register.ts
_UPDATE = "`claude update`, then `ccsctl install`"
_ASK = "use ccsctl in a terminal; only your administrator can change this"
_MOD = "the commands, the skills' tools and the reminder are off"
_EVERYTHING = "the commands, the skills' tools, the reminder and the return of saved items are off"
_TOOLS = "the tools of the skills find-session, session-share and ctx-save are off"


def limits(claude_home: Path, version: tuple[int, ...] | None) -> Iterator[Finding]:
    """What an organisation chose is a note: there is nothing for the user to mend."""
    managed = managed_plugin_rules(claude_home)
    rules = managed or PluginRules()
    if rules.disable_all_hooks or rules.allow_managed_hooks_only:
        setting = "disableAllHooks" if rules.disable_all_hooks else "allowManagedHooksOnly"
        yield _by_organisation(_EVERYTHING, setting)
    elif user_plugin_rules(claude_home).disable_all_hooks:
        fix = "remove it from your Claude Code settings"
        yield problem("plugin", f"{_EVERYTHING}, because disableAllHooks is set", fix)
    elif rules.allows_managed_mods_only:
        yield _by_organisation(_MOD, "allowManagedModsOnly")
    elif version and version < _FIRST_WITH_MODS:
        yield problem("plugin", _too_old(_MOD, version, _FIRST_WITH_MODS), _UPDATE)
    else:
        if rules.allowed_mcp_servers is not None:
            yield _by_organisation(_TOOLS, "allowedMcpServers")
        elif rules.denies_server("ccs"):
            yield _by_organisation(_TOOLS, "deniedMcpServers")
        elif version and version < FIRST_WITH_ALL:
            yield note(
                "plugin",
                _too_old("the skill session-share is off", version, FIRST_WITH_ALL),
                _UPDATE,
            )
        if managed:
            detail = (
                "the reminder comes only between turns, and a call that mentions a settings file "
                "is refused, because managed settings turn on your organisation's guard"
            )
            yield note("plugin", detail, _ASK)


def _by_organisation(what: str, setting: str) -> Finding:
    return note("plugin", f"{what}, because your organisation set {setting}", _ASK)


def _too_old(what: str, version: tuple[int, ...], needed: tuple[int, ...]) -> str:
    found, wanted = (".".join(map(str, each)) for each in (version, needed))
    return f"{what}, because Claude Code {found} is older than {wanted}"
