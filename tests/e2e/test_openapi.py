"""schema/openapi.yaml, held against the route table and against a real reply of every route."""

import hashlib
import http.client
import json
import re
import socket
import subprocess
from urllib.parse import quote

import programs
import schemas
from support import ROOT, SERVER, Case, shop_log
from written_logs import deadlock, race

SPEC = schemas.load(ROOT / "schema/openapi.yaml")
OPERATIONS = {
    (method.upper(), path): operation
    for path, item in SPEC["paths"].items()
    for method, operation in item.items()
    if method != "parameters"
}
P = "/api/v1/projects/{project}"


def resolve(node):
    if "$ref" not in node:
        return node
    _, section, name = node["$ref"].removeprefix("#/").split("/")
    return SPEC["components"][section][name]


def closed(schema):
    """As plain JSON Schema in which a field that is not described is a violation."""
    schema = dict(resolve(schema))
    for part in map(resolve, schema.pop("allOf", [])):
        schema = part | schema | {
            "properties": part.get("properties", {}) | schema.get("properties", {}),
            "required": part.get("required", []) + schema.get("required", []),
        }
    if "properties" in schema:
        schema["properties"] = {name: closed(each) for name, each in schema["properties"].items()}
        schema["additionalProperties"] = False
    if "items" in schema:
        schema["items"] = closed(schema["items"])
    if "oneOf" in schema:
        schema["oneOf"] = [closed(each) for each in schema["oneOf"]]
    if schema.get("nullable"):
        schema["type"] = [schema["type"], "null"]
    return schema


def deepest(document, schema):
    """The violations of the alternative that comes closest, as oneOf would only say that none fits."""
    found = [schemas.violations(document, each) for each in schema.get("oneOf", [schema])]
    return min(found, key=lambda errors: (any(error.startswith(":") for error in errors), len(errors)))


class OpenApi(Case):
    def test_it_is_valid_openapi(self):
        self.assertEqual(schemas.violations(SPEC, schemas.load(schemas.OPENAPI)), [])
        for (_, path), operation in OPERATIONS.items():
            parameters = map(resolve, SPEC["paths"][path].get("parameters", []) + operation.get("parameters", []))
            self.assertCountEqual([p["name"] for p in parameters if p["in"] == "path"], re.findall(r"{(\w+)}", path))

    def test_it_has_the_routes_of_the_table_and_their_access(self):
        table = subprocess.run([SERVER, "routes"], env=self.env, capture_output=True, text=True, check=True).stdout
        rows = [line.split() for line in table.splitlines()]
        served = {(method, path.replace("...}", "}")): access for method, path, access, _ in rows}
        self.assertEqual({route: operation["x-access"] for route, operation in OPERATIONS.items()}, served)

    def call(self, method, route, body=None, query="", status=200, **segments):
        """Makes a request on the data folder's socket, and checks it and its reply."""
        operation = OPERATIONS[method, route]
        described = {resolve(each)["name"] for each in operation.get("parameters", [])}
        self.assertLessEqual(set(re.findall(r"(\w+)=", query)), described, route)
        if isinstance(body, dict):
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            self.assertEqual(deepest(body, closed(schema)), [], route)
            body = json.dumps(body).encode()
        connection = http.client.HTTPConnection("localhost", timeout=120)
        connection.sock = socket.socket(socket.AF_UNIX)
        self.addCleanup(connection.close)
        connection.sock.connect(str(self.api.data / "server.sock"))
        connection.request(method, route.format(project=quote("owner/repo", safe=""), **segments) + "?" + query, body)
        reply = connection.getresponse()
        answer, kind = reply.read(), reply.headers.get_content_type()
        connection.close()
        self.assertEqual(reply.status, status, (route, answer))

        content = resolve(operation["responses"].get(str(status), operation["responses"]["default"]))["content"]
        self.assertTrue(kind in content or "*/*" in content, (route, kind))
        if status == 200:
            self.answered.add((method, route))
        if not kind.endswith("json"):
            return answer
        self.assertEqual(deepest(json.loads(answer), closed(content[kind]["schema"])), [], route)
        return json.loads(answer)

    def begin(self, parts, **envelope):
        envelope |= {"format": 1, "parts": [{"type": kind, "size": len(text)} for kind, text in parts]}
        self.assertEqual(schemas.violations(envelope, closed(SPEC["components"]["schemas"]["Envelope"])), [])
        bundle = json.dumps(envelope).encode() + b"\n" + b"".join(text for _, text in parts)
        return self.call("POST", f"{P}/uploads", bundle)["upload"]

    def converse(self):
        program = programs.compile_c(self.scratch, "app", programs.RACY)
        notes = subprocess.run(["readelf", "-n", program], capture_output=True, text=True, check=True).stdout
        build_id = re.search(r"Build ID: (\w+)", notes)[1]
        source = programs.RACY.encode()
        digest = hashlib.blake2b(source, digest_size=16).hexdigest()
        tree = ("tree", f"file {digest} {programs.RACY.count(chr(10))} app.c\n".encode())
        upload = self.begin(
            [tree, ("log", subprocess.run([program], env=self.env, capture_output=True).stderr)],
            branch="main",
            base="main",
            commit="a" * 40,
            repository_url="https://gitlab.com/owner/repo",
            command="./app",
            programs=[{"name": "app", "modules": [{"path": str(program), "build_id": build_id}]}],
        )
        self.call("PUT", f"{P}/binaries/{{build_id}}", program.read_bytes(), "name=app", build_id=build_id)
        self.call("PUT", f"{P}/binaries/{{build_id}}/sources", tree[1], build_id=build_id)
        self.call("PUT", f"{P}/sources/{{hash}}", source, hash=digest)
        self.call("POST", f"{P}/sources", f"{digest} {len(source)}\n".encode() + source)
        self.call("POST", f"{P}/uploads/{{id}}/preview", id=upload)
        self.assertEqual(self.call("POST", f"{P}/uploads/{{id}}/finish", id=upload)["verdict"], "fail")
        run = self.call("GET", f"{P}/uploads/{{id}}/result", id=upload)
        self.assertIsNotNone(run["races"][0]["report"]["accesses"][0]["source"])
        accepted = self.call("POST", f"{P}/uploads/{{id}}/baseline", {"prune": True}, id=self.begin([tree]))
        with_file = self.begin([tree, ("baseline", accepted["baseline"].encode())])
        self.call("POST", f"{P}/uploads/{{id}}/mirror", id=with_file)
        self.assertEqual(accepted["added"], 1)
        path = f"{self.scratch}/app.c".removeprefix("/")
        for end in ("debuginfo", "executable", "section/{name}", "source/{path}"):
            self.call("GET", f"{P}/debuginfod/buildid/{{build_id}}/{end}", build_id=build_id, name=".text", path=path)

    def browse(self):
        log = (deadlock("left l.c:1", "right l.c:9") + race("<null> <null>")).encode()
        log += shop_log("base.short-history.1")
        races = self.call("POST", f"{P}/runs", log, "branch=topic&suite=unit&commit=b&base=main")["races"]
        decision = {"action": "ignore", "races": [races[0]["id"]], "note": "benign", "until": "2999-01-01"}
        self.call("POST", f"{P}/triage", decision)
        self.call("POST", f"{P}/rules", {"type": "inside", "name": "Re", "reason": "theirs"})
        for name in SPEC["components"]["parameters"]["format"]["schema"]["enum"]:
            self.call("GET", f"{P}/runs/{{id}}", query=f"format={name}", id="latest")
        for each in races[:4]:
            self.call("GET", f"{P}/races/{{id}}", id=each["id"])
        self.call("GET", f"{P}/races/{{id}}", query="run=2", id=races[0]["id"])
        self.call("GET", f"{P}/races/{{id}}", status=404, id="nothing")
        self.call("GET", f"{P}/runs/{{id}}/log", id="1")
        for route in ("/api/v1/projects", P, f"{P}/races", f"{P}/runs", f"{P}/suppressions"):
            self.call("GET", route)

    def operate(self):
        self.call("POST", f"{P}/settings", {"public": True, "webhook": f"{self.api.url}/hook"})
        token = self.call("POST", "/api/v1/admin/tokens", {"project": "owner/repo", "scope": "read", "name": "ci"})
        self.call("POST", "/api/v1/session", token)
        self.call("DELETE", "/api/v1/session")
        self.call("POST", "/api/v1/admin/revoke", token)
        self.call("POST", "/api/v1/admin/listen", {"address": "127.0.0.1:0"})
        self.call("POST", "/api/v1/admin/regroup", {})
        self.call("POST", "/api/v1/admin/retention", {"keep_days": 30})
        for route in (f"{P}/settings", "/api/v1/session", "/api/v1/admin/tokens", "/healthz", "/metrics"):
            self.call("GET", route)
        self.call("GET", "/{file}", file="")
        self.call("POST", f"{P}/rename", {"name": "owner/repo"})
        self.assertTrue(self.call("DELETE", f"{P}/runs/{{id}}", query="dry_run=1", id="1")["lost_decisions"])
        self.call("DELETE", P)

    def test_every_route_answers_as_described(self):
        self.api, self.answered = self.server(), set()
        self.converse()
        self.browse()
        self.operate()
        self.assertEqual(self.answered, set(OPERATIONS))
