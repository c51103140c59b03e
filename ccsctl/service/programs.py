"""Running the service manager and Claude Code, with their failures as our errors."""

import shlex
import subprocess

from ccsd.errors import CcsdError, describe

_TIMEOUT = 120.0


def output_of(*command: str) -> str:
    try:
        done = subprocess.run(
            command,
            cwd="/",  # in a project, Claude Code would also read and write that one's settings
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT,
        )
    except OSError as error:
        raise CcsdError(f"cannot run `{command[0]}`: {describe(error)}") from None
    except subprocess.TimeoutExpired:
        raise CcsdError(f"`{shlex.join(command)}` did not finish in {_TIMEOUT:g} s") from None
    if done.returncode:
        said = " ".join((done.stderr.strip() or done.stdout).split())[:400]
        raise CcsdError(f"`{shlex.join(command)}` failed: {said or f'exit {done.returncode}'}")
    return done.stdout


def succeeds(*command: str) -> bool:
    try:
        output_of(*command)
    except CcsdError:
        return False
    return True
