"""deploy/ against each format's validator, and against the code. Each validator must also refuse a broken file."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import uuid
from collections import Counter
from contextlib import closing
from datetime import UTC
from pathlib import Path
from urllib.request import urlopen

import psycopg
import pytest
import yaml
from sqlalchemy import make_url
from typer.main import get_command

from monitor.cli import app
from monitor.settings import Settings
from storage.database import Database
from storage.stream.kafka import KafkaStream
from storage.stream.protocol import ARTICLES
from tests import corpus
from tests.conftest import required
from tests.pipeline import COMMAND, until
from tests.services import MissingService, free_ports
from tests.web import story

ROOT = Path(__file__).parents[1]
DEPLOY = ROOT / "deploy"
VALIDATORS = ROOT / ".cache" / "validators"
MANUAL = (ROOT / "docs" / "deploy.md").read_text("utf-8")
DOCKERFILE = (DEPLOY / "Dockerfile").read_text("utf-8")
UNIT = (DEPLOY / "systemd" / "spinmeter.service").read_text("utf-8")
RULES = yaml.safe_load((DEPLOY / "prometheus" / "rules.yml").read_text("utf-8"))["groups"][0]["rules"]
DASHBOARD = json.loads((DEPLOY / "grafana" / "dashboard.json").read_text("utf-8"))
# The models are made from KEDA's own schema. They drop a key that they don't know, so nothing may go missing.
CHECK_KEDA = """
import json, sys
from cloudcoil.models.keda.v1alpha1 import ScaledObject
for text in sys.argv[1:]:
    print(ScaledObject.model_validate_json(text).model_dump(by_alias=True, exclude_unset=True) == json.loads(text))
"""


def run(program, *arguments, **options):
    """The exit code and the output, of both streams unless one is redirected."""
    folders = [VALIDATORS / "conda/bin", VALIDATORS / "debian/usr/bin", VALIDATORS / "python/bin", *os.get_exec_path()]
    with required():
        if not (found := shutil.which(program, path=os.pathsep.join(map(str, folders)))):
            raise MissingService(f"{program} isn't installed; scripts/test installs it")
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "env": {}} | options
    result = subprocess.run([found, *arguments], text=True, timeout=120, **options)
    return result.returncode, result.stdout


def passes(*command, **options):
    code, output = run(*command, **options)
    assert code == 0, output
    return output


def refuses(*command, **options):
    code, output = run(*command, **options)
    assert code != 0, output
    return output


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def edit(path, old, new):
    path.write_text(changed(path.read_text("utf-8"), old, new), "utf-8")


def copy(folder):
    """Without the secrets of whoever deploys from this checkout."""
    return shutil.copytree(DEPLOY, folder / "deploy", ignore=shutil.ignore_patterns("*.env"))


def composed(folder, *options):
    return json.loads(passes("docker-compose", *options, "config", "--format", "json", cwd=folder))["services"]


def make_env(folder, kind):
    passes(folder / "make-env", kind, env={"PATH": os.defpath})
    return dict(line.split("=") for line in (folder / ".env").read_text().split())


@pytest.fixture
def deploy(tmp_path):
    return copy(tmp_path)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    folder = copy(tmp_path_factory.mktemp("compose"))
    make_env(folder, "cpu")
    return composed(folder, "--profile", "*")


@pytest.fixture(scope="module")
def manifests():
    return {name: passes("kustomize", "build", DEPLOY / "kubernetes" / name) for name in ("base", "gpu")}


def of_kind(manifest, kind):
    return {found["metadata"]["name"]: found for found in yaml.safe_load_all(manifest) if found["kind"] == kind}


def pods(manifest):
    return {name: found["spec"]["template"]["spec"] for name, found in of_kind(manifest, "Deployment").items()}


def test_trivy_finds_no_fault_in_the_images_or_the_pods(manifests, tmp_path):
    # trivy looks at a file's last stage alone.
    good = {"cpu.Dockerfile": DOCKERFILE, "cuda.Dockerfile": DOCKERFILE.partition("FROM base AS cpu")[0]}
    good |= {f"{name}.yaml": manifest for name, manifest in manifests.items()}
    broken = {
        "root.Dockerfile": changed(good["cuda.Dockerfile"], "USER 10001:10001", "USER root"),
        "typo.Dockerfile": changed(DOCKERFILE, "WORKDIR", "WORKDRI"),
        "writable.yaml": changed(manifests["base"], "readOnlyRootFilesystem: true", "readOnlyRootFilesystem: false"),
    }
    for name, text in (good | broken).items():
        (tmp_path / name).write_text(text)
    # A limit on CPU only throttles, and the registry is the operator's.
    (tmp_path / ".trivyignore").write_text("KSV-0011\nKSV-0125\n")
    offline = "--skip-check-update", "--skip-version-check", "--disable-telemetry", "--cache-dir", "cache"
    passes("trivy", "config", *offline, "--format", "json", "--output", "found", ".", cwd=tmp_path)
    results = json.loads((tmp_path / "found").read_text())["Results"]
    faults = {result["Target"]: [fault["Title"] for fault in result.get("Misconfigurations", [])] for result in results}
    assert {name for name, found in faults.items() if not found} == set(good), faults


def test_the_build_sees_what_the_wheel_needs_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    needed = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"] + project["project"]["license-files"]
    patterns = re.findall(r"^[^#].*", (ROOT / ".dockerignore").read_text(), re.M)
    assert patterns[0] == "*"
    assert {p[1:] for p in patterns if p[0] == "!"} == {"pyproject.toml", project["project"]["readme"], *needed}


def test_compose_refuses_a_broken_file(deploy):
    make_env(deploy, "cpu")
    edit(deploy / "compose.yaml", "read_only:", "readonly:")
    assert "readonly" in refuses("docker-compose", "config", cwd=deploy)


def test_compose_has_no_default_password(deploy):
    made = make_env(deploy, "cpu")
    for name in ("POSTGRES_PASSWORD", "DATABASE_PASSWORD", "WEB_TOKEN"):
        (deploy / ".env").write_text("".join(f"{key}={value}\n" for key, value in made.items() if key != name))
        assert f"{name} is missing a value: run ./make-env" in refuses("docker-compose", "config", cwd=deploy)


def test_passwords_are_new_private_and_never_replaced(deploy, tmp_path):
    made = make_env(deploy, "cpu"), make_env(copy(tmp_path / "other"), "cpu")
    assert len({value for one in made for value in one.values() if len(value) == 32}) == 6
    assert (deploy / ".env").stat().st_mode & 0o777 == 0o600
    refuses(deploy / "make-env", "gpu", env={"PATH": os.defpath})
    assert made[0]["DATABASE_PASSWORD"] in (deploy / ".env").read_text()


@pytest.mark.parametrize(("kind", "scorer", "target"), [("cpu", "score", "cpu"), ("gpu", "score-gpu", "cuda")])
def test_one_kind_of_scorer_starts_and_the_site_can_load_its_model(deploy, kind, scorer, target):
    make_env(deploy, kind)
    services = composed(deploy)
    assert set(services) == {"kafka", "postgres", "fetch", "web", scorer}
    assert services[scorer]["build"]["target"] == services["web"]["build"]["target"] == target
    assert f" AS {target}\n" in DOCKERFILE


def test_compose_opens_nothing_to_the_network_and_confines_the_roles(services):
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert "ports" not in services["kafka"]  # It has no login.
    for service in services.values():
        assert not {"network_mode", "privileged", "cap_add", "user"} & set(service)
        assert service["security_opt"] == ["no-new-privileges:true"]
        assert "build" not in service or (service["read_only"], service["cap_drop"]) == (True, ["ALL"])


def test_systemd_accepts_the_unit_and_finds_it_confined(tmp_path):
    unit = tmp_path / "spinmeter.service"
    verify = "systemd-analyze", "verify", "--recursive-errors=no", unit
    security = "systemd-analyze", "security", "--offline=true", "--threshold=20", unit
    unit.write_text(changed(UNIT, "/opt/spinmeter/bin/spinmeter", COMMAND))
    assert passes(*verify) == ""
    passes(*security)
    edit(unit, "User=", "Usr=")
    assert "Usr" in refuses(*verify)
    refuses(*security)


def test_the_manifests_fit_the_schemas(manifests):
    validate = "kubernetes-validate", "--strict", "--kubernetes-version", "1.33", "-"
    for manifest in manifests.values():
        assert passes(*validate, input=manifest).count(" passed ") == len(list(yaml.safe_load_all(manifest))) - 1
    assert "livenesProbe" in refuses(*validate, input=changed(manifests["base"], "livenessProbe", "livenesProbe"))
    base, gpu = (json.dumps(of_kind(manifest, "ScaledObject")["spinmeter-score"]) for manifest in manifests.values())
    broken = changed(base, "maxReplicaCount", "maxReplicas")
    assert passes(VALIDATORS / "python/bin/python", "-c", CHECK_KEDA, base, gpu, broken) == "True\nTrue\nFalse\n"


def test_pods_need_their_servers_and_outlive_an_outage(manifests):
    for pod in (pod for manifest in manifests.values() for pod in pods(manifest).values()):
        (container,) = pod["containers"]
        from_secret = {variable["name"] for variable in container["env"] if "valueFrom" in variable}
        assert from_secret >= {"SPINMETER_DATABASE_URL", "SPINMETER_KAFKA_BROKERS"}
        assert (
            container["livenessProbe"]["httpGet"]["path"] == container["startupProbe"]["httpGet"]["path"] == "/healthz"
        )
        assert pod["enableServiceLinks"] is pod["automountServiceAccountToken"] is False
    (scorer,) = pods(manifests["gpu"])["spinmeter-score"]["containers"]
    assert scorer["image"].endswith("-cuda")
    assert scorer["resources"]["limits"]["nvidia.com/gpu"] == 1


def test_keda_watches_the_scorers_own_group(manifests, kafka_brokers):
    scaled = of_kind(manifests["base"], "ScaledObject")["spinmeter-score"]["spec"]
    assert pods(manifests["base"])[scaled["scaleTargetRef"]["name"]]["containers"][0]["args"][-1] == "score"
    assert scaled["maxReplicaCount"] == Settings().kafka_partitions
    watched = scaled["triggers"][0]["metadata"]
    with closing(KafkaStream(kafka_brokers)) as stream:
        assert (watched["topic"], watched["consumerGroup"]) == (ARTICLES, stream._group(ARTICLES))


def test_promtool_accepts_the_rules_and_their_tests(deploy):
    folder = deploy / "prometheus"
    passes("promtool", "check", "config", "prometheus.yml", cwd=folder)
    passes("promtool", "test", "rules", "rules_test.yml", cwd=folder)
    edit(folder / "rules.yml", "> 0.25", "> 0.5")
    assert "SpinmeterFeedsFailing" in refuses("promtool", "test", "rules", "rules_test.yml", cwd=folder)
    edit(folder / "rules.yml", "absent(", "absnt(")
    assert "absnt" in refuses("promtool", "check", "config", "prometheus.yml", cwd=folder)


def test_every_alert_has_a_test_and_a_remedy():
    tested = re.findall(r'alertname="(\w+)"', (DEPLOY / "prometheus" / "rules_test.yml").read_text("utf-8"))
    assert {rule["alert"] for rule in RULES} == set(tested) == set(re.findall(r"^\| `(Spinmeter\w+)`", MANUAL, re.M))


def parse(arguments):
    """As the command does, but without running it."""
    command, arguments = get_command(app), list(arguments)
    while hasattr(command, "commands"):
        _, command, arguments = command.resolve_command(command.context_class(command), arguments)
    command.make_context(command.name, arguments)


def test_every_command_line_exists(services, manifests):
    lines = [service["command"] for service in services.values() if "build" in service]
    lines += [pod["containers"][0]["args"] for pod in pods(manifests["base"]).values()]
    lines += map(json.loads, re.findall(r"^CMD (.*)", DOCKERFILE, re.M))
    written = r"(?:`spinmeter|bin/spinmeter|compose run --rm [\w-]+) (\w[^`\n#]*)"
    lines += map(shlex.split, re.findall(written, UNIT + MANUAL + json.dumps(DASHBOARD)))
    assert len(lines) > 20
    for line in lines:
        parse(line)
    with pytest.raises(Exception, match="scorer"):
        parse(["run", "--role", "scorer"])


def test_every_variable_is_a_setting(deploy):
    text = MANUAL + "".join(path.read_text("utf-8") for path in deploy.rglob("*") if path.is_file())
    used = set(re.findall(r"SPINMETER_(\w+)", text))
    assert "DATABASE_URL" in used
    assert used <= {name.upper() for name in Settings.model_fields}


@pytest.fixture
def owner_url(postgres_server):
    """The database and its owner, as postgres.sql makes them."""
    script = "--set=ON_ERROR_STOP=1", "--file", DEPLOY / "postgres.sql"
    passes("psql", *script, postgres_server, env={"DATABASE_PASSWORD": "any", "PATH": os.defpath})
    yield str(make_url(postgres_server).set(username="spinmeter", database="spinmeter"))
    with psycopg.connect(postgres_server, autocommit=True) as connection:
        connection.execute("DROP DATABASE spinmeter WITH (FORCE)")
        connection.execute("DROP ROLE spinmeter")


def test_the_roles_work_as_compose_starts_them(services, owner_url, kafka_brokers, start, site):
    here = {"database_url": owner_url, "kafka_brokers": kafka_brokers, "kafka_prefix": f"{uuid.uuid4().hex}-"}
    here |= {"metrics_host": "127.0.0.1", "web_host": "127.0.0.1", "web_port": 0}
    ports = dict(zip(("fetch", "score", "web"), free_ports(3), strict=True))
    site.publish(story(1), story(2))
    feeds = {"fetch": [site.feed]}  # Named, so that the built-in list is never read.
    roles = []
    for name, port in ports.items():
        given = {key.removeprefix("SPINMETER_").lower(): value for key, value in services[name]["environment"].items()}
        roles += [start(*services[name]["command"], *feeds.get(name, []), **given | here | {"metrics_port": port})]

    def get(name, path):
        try:
            with urlopen(f"http://127.0.0.1:{ports[name]}{path}", timeout=10) as reply:
                return reply.read().decode()
        except OSError:
            return ""

    until(lambda: all(get(name, "/readyz") for name in ports))
    until(lambda: "\nspinmeter_articles_scored_total 2" in get("score", "/metrics"))
    asked = {name for rule in RULES for name in re.findall(r"(?:spinmeter|process)_\w+", rule["expr"])}
    # An empty outbox has no age, so that one name is looked up in the source.
    declared = (ROOT / "monitor" / "operation" / "metrics.py").read_text("utf-8")
    absent = asked - set(re.findall(r"^# TYPE (\w+)", get("score", "/metrics"), re.M))
    assert absent == {"spinmeter_outbox_oldest_timestamp_seconds"}
    assert '"outbox_oldest_timestamp_seconds"' in declared
    health = [sys.executable, *json.loads(re.search(r"HEALTHCHECK .* CMD (.*)", DOCKERFILE)[1])[1:]]
    passes(*health, env={"SPINMETER_METRICS_PORT": str(ports["web"])})
    for role in roles:
        role.child.terminate()
    assert [role.finish() for role in roles] == [0, 0, 0]
    refuses(*health, env={"SPINMETER_METRICS_PORT": str(ports["web"])})


def interpolated(query, outlets, since, till):
    """As Grafana's PostgreSQL source does it."""
    query = re.sub(r"\$__timeFilter\((.*?)\)", rf"\1 BETWEEN '{since}' AND '{till}'", query)
    query = query.replace("$__timeFrom()", f"'{since}'").replace("${step:sqlstring}", "'month'")
    return query.replace("$outlet", ",".join(f"'{outlet}'" for outlet in outlets))


def test_the_dashboard_agrees_with_the_export(postgres_url, cli, monkeypatch):
    monkeypatch.setenv("SPINMETER_DATABASE_URL", postgres_url)
    with closing(Database(postgres_url)) as database:
        corpus.fill(database)
    outlets, since, till = ["Courier", "Wire"], "2025-03-09T15:30:00.5Z", "2025-11-02T01:00:00Z"
    chosen = [a for a in cli.articles() + cli.articles("--unscored") if a["outlet"] in outlets]
    chosen = [a for a in chosen if since[:10] <= str(corpus.local_day(a)) <= till[:10]]
    queries = {panel["title"]: target["rawSql"] for panel in DASHBOARD["panels"] for target in panel.get("targets", [])}
    with psycopg.connect(postgres_url) as connection:  # Never committed, so the role goes with it.
        connection.execute(re.search(r"CREATE ROLE analyst.*?```", (ROOT / "docs/sql.md").read_text(), re.S)[0][:-3])
        connection.execute("SET ROLE analyst; SET TIME ZONE 'Asia/Tokyo'")
        rows = {t: connection.execute(interpolated(q, outlets, since, till)).fetchall() for t, q in queries.items()}
        assert not any(connection.execute(interpolated(q, [], since, till)).fetchall() for q in queries.values())
        (listing,) = (variable["query"] for variable in DASHBOARD["templating"]["list"] if variable["name"] == "outlet")
        assert [outlet for (outlet,) in connection.execute(listing)] == list(corpus.GROUPS)
        connection.rollback()
    assert all(rows.values())

    def recounted(every, *names):
        counted = {
            key: dict(zip(corpus.COUNTED, row, strict=True)) for key, row in corpus.recount(chosen, every).items()
        }
        return {key: tuple(row[name] for name in names) for key, row in counted.items()}

    columns = "articles", "sentences", "rate", "own_voice_rate", "unscored"
    assert {(row[0], None): row[1:6] for row in rows["Outlets"]} == recounted(None, *columns)
    for title, name in {"Rate": "rate", "Own-voice rate": "own_voice_rate", "Articles scored": "articles"}.items():
        trend = {(outlet, str(time.astimezone(UTC).date())): (value,) for time, outlet, value in rows[title]}
        assert trend == recounted("month", name)
    unscored = Counter((a["outlet"], a["reason"]) for a in chosen if a["reason"])
    assert {row[:2]: row[2] for row in rows["Unscored articles"]} == unscored
    sentences = [s for a in chosen for s in a["sentences"]]
    assert dict(rows["Techniques"]) == Counter(t for s in sentences for t in {span["technique"] for span in s["spans"]})
    phrases = [{a["text"][p["start"] : p["end"]].lower() for s in a["sentences"] for p in s["spans"]} for a in chosen]
    assert dict(rows["Recurring phrases"]).items() <= Counter(phrase for some in phrases for phrase in some).items()
    own = Counter(s["text"] for s in sentences if s["flagged"] and not s["quoted"])
    assert Counter(row[2] for row in rows["Newest flagged sentences"]) == own
