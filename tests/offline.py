"""Runs a command in an empty network namespace, and notes each address that it tries."""

import functools
import re
import shutil
import subprocess

PROXY_PORT = 9
_LOOPBACK_UP = 'ip link set lo up && exec "$@"'
_ADDRESS = re.compile(r'sa_family=AF_INET6?, sin6?_port=htons\((\d+)\)[^}]*?"([^"]+)"')


def watched(log):
    """The words to put before a command."""
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    strace = ["strace", "--follow-forks", "--seccomp-bpf", "-qq", "-e", calls, "-e", "signal=none"]
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", _LOOPBACK_UP, "sh"]
    return [*isolated, *strace, "-s", "64", "-o", str(log)]


@functools.cache
def is_possible():
    if not shutil.which("unshare"):
        return False
    return subprocess.run([*watched("/dev/null"), "true"], capture_output=True).returncode == 0


def surroundings(folder):
    """An empty home folder, and a proxy whose exceptions leave loopback out."""
    (folder / "home").mkdir(exist_ok=True)
    proxy = f"http://127.0.0.1:{PROXY_PORT}"
    return {
        "HOME": str(folder / "home"),
        "XDG_CACHE_HOME": str(folder / "home" / ".cache"),
        **dict.fromkeys(("http_proxy", "https_proxy"), proxy),
        "all_proxy": f"socks5://127.0.0.1:{PROXY_PORT}",
        **dict.fromkeys(("no_proxy", "NO_PROXY"), "intranet"),
        # The tests' own process has turned these off, and the command must do so by itself.
        **dict.fromkeys(("ORT_DISABLE_TELEMETRY", "DO_NOT_TRACK"), ""),
    }


def attempts(log):
    """Whatever went beyond loopback, to a name server or to the proxy."""
    tried = {(host, int(port)) for port, host in _ADDRESS.findall(log.read_text(errors="replace"))}
    return {
        (host, port)
        for host, port in tried
        if port in (53, PROXY_PORT) or not re.fullmatch(r"(::ffff:)?127\.[\d.]+|::1", host)
    }
