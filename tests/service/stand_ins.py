"""What the stand-ins for systemctl, launchctl and claude do, after their manuals.

The two managers read the real unit or plist, run the real daemon from it, and restart it as the
file says. Their state is in ~/manager. An unknown call is an error.
"""

import fcntl
import json
import os
import plistlib
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path


def state():
    folder = Path(os.environ["HOME"], "manager")
    folder.mkdir(exist_ok=True)
    return folder


def read_unit(path):
    """The settings of a unit by name, each with all of its values."""
    settings = {}
    for line in path.read_text().splitlines():
        if "=" in line and not line.startswith("#"):
            name, value = line.split("=", 1)
            assert "%" not in value.replace("%%", ""), f"a specifier in {line}"
            settings.setdefault(name, []).append(value.replace("%%", "%"))
    return settings


def job_of_unit(path):
    unit = read_unit(path)
    assert unit["Restart"] == ["on-failure"]
    return {
        "command": shlex.split(unit["ExecStart"][0].removeprefix(":")),
        "env": dict(shlex.split(value)[0].split("=", 1) for value in unit["Environment"]),
        "notifies": unit["Type"] == ["notify"],
        "final": [0, *map(int, unit["RestartPreventExitStatus"])],
    }


def job_of_plist(path):
    agent = plistlib.loads(path.read_bytes())
    assert agent["KeepAlive"] == {"SuccessfulExit": False}
    command, env = agent["ProgramArguments"], agent["EnvironmentVariables"]
    return {"command": command, "env": env, "notifies": False, "final": [0]}


def is_active(folder):
    with open(folder / "active", "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def start():
    """Returns once the job has started or, if it notifies, is ready."""
    if (state() / "stopping").exists():
        stop(wait=True)
    if is_active(state()):
        return 0
    job = json.loads((state() / "loaded").read_text())
    (state() / "stopping").unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        if job["notifies"]:
            job["env"]["NOTIFY_SOCKET"] = f"@ccsd-test-{os.getpid()}"
            listener.bind(job["env"]["NOTIFY_SOCKET"].replace("@", "\0"))
        supervisor = subprocess.Popen(
            [sys.executable, __file__, json.dumps(job)],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        supervisor.stdout.readline()
        listener.settimeout(0.05)
        while job["notifies"]:
            try:
                return int(listener.recv(100) != b"READY=1")
            except TimeoutError:
                if supervisor.poll() is not None:
                    sys.exit("Job failed because the control process exited with error code.")
    return 0


def supervise(job):
    with open(state() / "active", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(flush=True)
        for _ in range(5):
            child = subprocess.Popen(job["command"], env=job["env"], stdout=subprocess.DEVNULL)
            with open(state() / "runs", "a") as runs:
                print(child.pid, file=runs)
            while child.poll() is None and not (state() / "stopping").exists():
                time.sleep(0.02)
            child.send_signal(signal.SIGTERM)
            if child.wait() in job["final"] or (state() / "stopping").exists():
                return


def stop(wait):
    (state() / "stopping").touch()
    while wait and is_active(state()):
        time.sleep(0.02)


def systemctl():
    enabled, loaded = state() / "enabled", state() / "loaded"
    if (state() / "unreachable").exists():
        sys.exit("Failed to connect to bus: No medium found")
    assert sys.argv[1] == "--user"
    match sys.argv[2:]:
        case ["show-environment"]:
            print(f"HOME={os.environ.get('MANAGER_HOME', os.environ['HOME'])}\nLANG=C.UTF-8")
        case ["enable", "--force", path] if Path(path).is_file():
            enabled.write_text(path)
        case ["daemon-reload"]:
            loaded.unlink(missing_ok=True)
            if enabled.exists():
                loaded.write_text(json.dumps(job_of_unit(Path(enabled.read_text()))))
        case [verb, *options, name] if enabled.exists() and Path(enabled.read_text()).name == name:
            assert options in (
                [],
                [{"stop": "--no-block", "disable": "--now"}.get(verb, "--quiet")],
            )
            assert verb in ("start", "stop", "restart", "disable", "is-enabled", "reset-failed")
            if verb in ("stop", "restart", "disable"):
                stop(wait=verb != "stop")
            if verb == "disable":
                enabled.unlink()
            if verb in ("start", "restart"):
                sys.exit(start())
        case _:
            sys.exit("Unit not found.")


def launchctl():
    domain, loaded, busy = f"gui/{os.getuid()}", state() / "loaded", state() / "busy"
    if (state() / "unreachable").exists():
        sys.exit(f"Could not find domain for user gui: {os.getuid()}")
    target = json.loads(loaded.read_text())["target"] if loaded.exists() else None
    match sys.argv[1:]:
        case ["print", name] if name in (domain, target):
            pass
        case ["enable", name] if name.startswith(f"{domain}/"):
            pass
        case ["bootstrap", name, path] if name == domain:
            if target or busy.exists():
                busy.unlink(missing_ok=True)
                sys.exit("Bootstrap failed: 5: Input/output error")
            label = plistlib.loads(Path(path).read_bytes())["Label"]
            loaded.write_text(json.dumps(job_of_plist(Path(path)) | {"target": f"{name}/{label}"}))
            start()
        case ["kickstart", name] if name == target:
            start()
        case ["bootout", name] if name == target:
            stop(wait=False)
            loaded.unlink()
        case _:
            sys.exit("Could not find service in domain for user gui")


def claude():
    path = state() / "plugins.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    if (state() / "client-fails").exists():
        sys.exit("Failed: blocked by policy")
    if sys.argv[1:] == ["--version"]:
        print(os.environ.get("STAND_IN_VERSION", "2.1.358"), "(Claude Code)")
        return
    assert sys.argv[1] == "plugin"
    match sys.argv[2:]:
        case ["list", "--json"]:
            print(json.dumps([known["plugin"]] if "plugin" in known else []))
        case ["marketplace", "list", "--json"]:
            print(json.dumps([{"name": "ccsd"}] if "marketplace" in known else []))
        case ["marketplace", "add", folder]:
            known["marketplace"] = folder
        case ["marketplace", "remove", "ccsd"]:
            del known["marketplace"]
        case ["install", "ccs@ccsd"]:
            known.setdefault("plugin", {"id": "ccs@ccsd", "scope": "user"})["enabled"] = True
        case ["disable", "ccs@ccsd"]:
            known["plugin"]["enabled"] = False
        case ["update", "ccs@ccsd"]:
            manifest = Path(known["marketplace"], "plugins/ccs/.claude-plugin/plugin.json")
            known["plugin"]["version"] = json.loads(manifest.read_text())["version"]
        case ["uninstall", "ccs@ccsd"]:
            del known["plugin"]
        case _:
            sys.exit("unknown command")
    path.write_text(json.dumps(known))


class StandIn:
    """Puts one of the functions above on a home's PATH, and reads what it recorded."""

    def __init__(self, home, name):
        script = f"import runpy; runpy.run_path({__file__!r})[{name!r}]()"
        self._calls = home.stand_in(name, script)
        self.name, self.state = name, home.path / "manager"
        self.state.mkdir(exist_ok=True)

    @property
    def calls(self):
        return [" ".join(call["args"]) for call in self._calls()]

    @property
    def runs(self):
        """The pid of each daemon that the manager has started."""
        path = self.state / "runs"
        return list(map(int, path.read_text().split())) if path.exists() else []

    @property
    def is_active(self):
        return is_active(self.state)

    @property
    def plugins(self):
        return json.loads((self.state / "plugins.json").read_text())


if __name__ == "__main__":
    supervise(json.loads(sys.argv[1]))
