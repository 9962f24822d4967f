#!/usr/bin/env python3
"""Install, start and stop a real search engine on loopback, for tests and benchmarks.

    scripts/server.py run opensearch-3.5.0 -- pytest    # sets CLSEARCH_TEST_URL for the command
    scripts/server.py start elasticsearch-9.2.0 --secure
    scripts/server.py stop

OpenSearch and Java come from conda-forge, by `micromamba`. OpenSearch's k-NN plugin and Elastic's minimal
server come from Maven Central, by `mvn`.
"""

import argparse
import json
import os
import secrets
import shlex
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from base64 import b64encode
from contextlib import suppress
from pathlib import Path
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

ROOT = Path(os.environ.get("CLSEARCH_SERVERS") or Path(tempfile.gettempdir(), "clsearch-servers"))
NODES = ROOT / "nodes"
START_SECONDS = 300
JAVA = "openjdk=21"  # the one release that all four major versions run on
ROLE = """clsearch:  # the rights that docs/cluster.md lists, and no more
  cluster: [monitor, manage_pipeline]
  indices: [{names: ["*"], privileges: [read, write, manage]}]
"""
# A server that lives for minutes spends more on the optimising compiler than it gains from it.
SHORT_LIVED = "-Xms768m -Xmx768m -XX:TieredStopAtLevel=1"
# Both engines refuse to run as root.
OWNER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def install(engine, version):
    """The server's home and its Java's."""
    folder = ROOT / f"{engine}-{version}"
    if engine == "opensearch":
        conda(folder, f"opensearch={version}")
        home = folder / "libexec/opensearch"
        maven(f"org.opensearch.plugin:opensearch-knn:{version}.0", home / "plugins/opensearch-knn")
        return home, folder / "lib/jvm"
    conda(ROOT / "java")
    maven(f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{version}", folder)
    home = folder / folder.name
    (home / "plugins").mkdir(exist_ok=True)
    for program in home.glob("bin/*"):
        program.chmod(0o755)
    return home, ROOT / "java/lib/jvm"


def conda(folder, *packages):
    if not (folder / "lib/jvm").exists():
        command = ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", JAVA, *packages]
        subprocess.run(command, check=True, stdout=sys.stderr)


def maven(artifact, folder):
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=ROOT) as scratch:
            command = ["mvn", "-q", "-B", "dependency:copy", f"-Dartifact={artifact}:zip"]
            command.append(f"-DoutputDirectory={scratch}")
            subprocess.run(command, check=True, cwd=scratch, stdout=sys.stderr)
            shutil.unpack_archive(next(Path(scratch).glob("*.zip")), Path(scratch, "unpacked"))
            shutil.move(Path(scratch, "unpacked"), folder)


def start(server, nodes=1, secure=False, java_options=SHORT_LIVED):
    """Returns the variables that tell the tests where it is. Only the first node can be the master."""
    engine, _, version = server.partition("-")
    if engine not in ("opensearch", "elasticsearch") or (secure and engine == "opensearch"):
        sys.exit("name opensearch-VERSION or elasticsearch-VERSION; only the second can be --secure")
    if any(running(node) for node in NODES.glob("*")):
        sys.exit("a server is running; stop it first")
    ROOT.mkdir(parents=True, exist_ok=True)
    if ROOT.stat().st_uid != os.geteuid():
        sys.exit(f"{ROOT} belongs to another user; set CLSEARCH_SERVERS to a folder of your own")
    home, java = install(engine, version)
    shutil.rmtree(NODES, ignore_errors=True)
    ports = [(free_port(), free_port()) for _ in range(nodes)]
    password = secrets.token_hex(12) if secure else None
    for number in range(nodes):
        launch(engine, home, java, number, ports, password, java_options)
    urls = [f"{'https' if secure else 'http'}://127.0.0.1:{port}" for port, _ in ports]
    try:
        wait(urls[0], nodes, password)
    except BaseException:
        stop()
        raise
    if not secure:
        return {"CLSEARCH_TEST_URL": ",".join(urls)}
    credentials = {"CLSEARCH_USER": "tester", "CLSEARCH_PASSWORD": password}
    return {"CLSEARCH_TEST_URL": urls[0], "CLSEARCH_CA_CERTS": str(NODES / "0/config/node.crt")} | credentials


def launch(engine, home, java, number, ports, password, java_options):
    node = NODES / str(number)
    config = shutil.copytree(home / "config", node / "config")
    (node / "tmp").mkdir()
    master = "master" if engine == "elasticsearch" else "cluster_manager"
    settings = {
        "node.name": f"node-{number}",
        "node.roles": ["data", "ingest"] + ([master] if number == 0 else []),
        "network.host": "127.0.0.1",
        "http.port": ports[number][0],
        "transport.port": ports[number][1],
        "discovery.seed_hosts": [f"127.0.0.1:{ports[0][1]}"],
        f"cluster.initial_{master}_nodes": ["node-0"],
        "cluster.routing.allocation.disk.threshold_enabled": False,
        "path.data": str(node / "data"),
        "path.logs": str(node / "logs"),
    }
    prefix = "ES" if engine == "elasticsearch" else "OPENSEARCH"
    environment = os.environ | {
        f"{prefix}_JAVA_HOME": str(java),
        f"{prefix}_PATH_CONF": str(config),
        f"{prefix}_TMPDIR": str(node / "tmp"),
        f"{prefix}_JAVA_OPTS": java_options,
    }
    if engine == "elasticsearch":
        settings["xpack.security.enabled"] = bool(password)
    (config / f"{engine}.yml").write_text(json.dumps(settings | (certify(config) if password else {})))
    options = (config / "jvm.options").read_text().splitlines()  # the home folder is not writable
    (config / "jvm.options").write_text("\n".join(line for line in options if "gc.log" not in line))
    if password:
        (config / "roles.yml").write_text(ROLE)
        command = [home / "bin/elasticsearch-users", "useradd", "tester", "-p", password, "-r", "clsearch"]
        subprocess.run(command, check=True, env=environment, stdout=sys.stderr)
    for path in [node, *node.rglob("*")] if OWNER else []:
        os.chown(path, OWNER["user"], OWNER["group"])
    with (node / "output.log").open("w") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        process = subprocess.Popen(
            [home / "bin" / engine], env=environment, cwd=node, start_new_session=True, **streams, **OWNER
        )
    (node / "pid").write_text(str(process.pid))


def certify(config):
    """Makes a certificate that is its own authority, and returns the settings that serve it."""
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 30 -keyout node.key -out node.crt"
    names = ["-subj", "/CN=clsearch-test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], check=True, cwd=config, capture_output=True)
    ssl_settings = {"enabled": True, "key": "node.key", "certificate": "node.crt"}
    return {f"xpack.security.http.ssl.{name}": value for name, value in ssl_settings.items()}


def wait(url, nodes, password):
    context = ssl.create_default_context(cafile=NODES / "0/config/node.crt" if password else None)
    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=context))
    headers = {"Authorization": f"Basic {b64encode(f'tester:{password}'.encode()).decode()}"}
    health = Request(f"{url}/_cluster/health?wait_for_nodes={nodes}", headers=headers if password else {})
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline and all(running(node) for node in NODES.glob("*")):
        with suppress(OSError), opener.open(health, timeout=40):
            return
        time.sleep(0.5)
    logs = "\n".join(log.read_text()[-3000:] for log in NODES.glob("*/output.log"))
    sys.exit(f"{logs}\nthe server did not start")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def running(node):
    """The node's process id, if that process is still the one that was started here."""
    with suppress(OSError):
        pid = int((node / "pid").read_text())
        command = subprocess.run(["ps", "-ww", "-o", "args=", "-p", str(pid)], capture_output=True, text=True)
        return pid if str(ROOT) in command.stdout else None


def kill(node):
    if pid := running(node):
        os.killpg(pid, signal.SIGKILL)
    while running(node):
        time.sleep(0.1)


def stop():
    """The data goes too."""
    for node in NODES.glob("*"):
        kill(node)
    shutil.rmtree(NODES, ignore_errors=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["start", "stop", "run"])
    parser.add_argument("server", nargs="?", default="opensearch-3.5.0")
    parser.add_argument("--nodes", type=int, default=1)
    parser.add_argument("--secure", action="store_true", help="TLS and a password; Elasticsearch only")
    parser.add_argument("--java-options", default=SHORT_LIVED)
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, command = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    if (arguments.action == "run") != bool(command):
        parser.error("run, and only run, takes a command after --")
    if arguments.action == "stop":
        return stop()
    variables = start(arguments.server, arguments.nodes, arguments.secure, arguments.java_options)
    if arguments.action == "start":
        return print("export", *(f"{name}={shlex.quote(value)}" for name, value in variables.items()))
    try:
        return subprocess.run(command, env=os.environ | variables).returncode
    finally:
        stop()


if __name__ == "__main__":
    sys.exit(main())
