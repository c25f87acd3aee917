"""Tokens for several projects, browsers that hold several tokens, and people who sign in at a proxy."""

# ctest labels: server

import base64
import copy
import gzip
import hashlib
import json
import os
import re
import shutil
import socket
import subprocess

from hosting import P, HostingCase, race_log, wait_for
from support import ROOT

SESSION = "/api/v1/session"


class Browser:
    """Keeps cookies as a browser does for one host, whatever the port."""

    def __init__(self, cookies=(), headers=()):
        self.cookies, self.headers = dict(cookies), {"Racebook-Request": "1"} | dict(headers)

    def request(self, server, method, path, body=None):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        reply = server.request(method, path, body, headers=self.headers | {"Cookie": cookies})
        for line in reply.headers.get_all("Set-Cookie", []):
            name, value = line.split(";")[0].split("=")
            self.cookies[name] = value
            if "Max-Age=0" in line:
                del self.cookies[name]
        return reply

    def sign_in(self, server, token):
        return self.request(server, "POST", SESSION, {"token": token})

    def projects(self, server):
        reply = self.request(server, "GET", "/api/v1/projects")
        return [project["name"] for project in reply.json["projects"]] if reply.status == 200 else reply.status


class TeamCase(HostingCase):
    def create(self, *args, **options):
        return self.admin("token", "create", *args, **options)

    def first_race(self, server, token):
        return self.ok(server.request("POST", f"{P}/runs", race_log("a"), token))["races"][0]["id"]

    def actors(self, server, race, token):
        return [entry["actor"] for entry in self.ok(server.request("GET", f"{P}/races/{race}", token=token))["history"]]


class Tokens(TeamCase):
    def test_a_token_covers_the_projects_that_it_names_or_all(self):
        server = self.server()
        self.token("read", project="b")
        done = self.create("--project", "a,1", "--project", "b", "--project", "a,1", "--scope", "admin")
        self.assertEqual(done.stderr, "Created the project a,1.\n")
        named, every = done.stdout.strip(), self.create("--all-projects", "--scope", "upload").stdout.strip()

        def uploads(token):
            paths = (f"/api/v1/projects/{name}/runs" for name in ("a,1", "b", "later"))
            return [server.request("POST", path, race_log("a"), token).status for path in paths]

        self.assertEqual(uploads(named), [200, 200, 403])
        self.assertEqual(uploads(every), [200, 200, 200])
        self.assert_refused(server.request("GET", "/api/v1/projects/later", token=named), 403, "among the 2 projects")
        self.assert_refused(server.request("GET", "/api/v1/projects/later", token=every), 403, "scope read")
        self.assertEqual(Browser(headers={"Authorization": f"Bearer {named}"}).projects(server), ["a,1", "b"])
        listed = json.loads(self.admin("token", "list", "--project", "a,1", "--json").stdout)["tokens"]
        self.assertEqual([(t["projects"], t["all_projects"]) for t in listed], [(["a,1", "b"], False), ([], True)])
        self.assertRegex(self.admin("token", "list").stdout, r"upload +\(all\) +token 3\n")

    def test_the_project_command_says_when_it_creates_one(self):
        self.server()
        self.assertIn("Created the project shpo.", self.admin("project", "--project", "shpo", "--public").stdout)
        self.assertNotIn("Created", self.admin("project", "--project", "shpo", "--private").stdout)

    def test_wrong_usage_is_named(self):
        self.server()
        create = ("token", "create", "--scope", "read")
        for args, words in (
            (create, "--project NAME is missing, or --all-projects"),
            ((*create, "--all-projects", "--project", "a"), "does not go with"),
            ((*create, "--project", "a", "--project", "b\n"), "control character"),
            ((*create, "--project", "a", "--person-header", "X-User: me"), "only letters"),
            ((*create, "--project", "a", "--person-header", " "), "only letters"),
            ((*create, "--project", "a", "--person-header", "authorization"), "cannot name a person"),
            (("project", "--project", "a", "--project", "b", "--public"), "takes one --project"),
        ):
            with self.subTest(args=args):
                self.assertIn(words, self.admin(*args, expect=2).stderr)
        self.assertEqual(self.sql("SELECT name FROM project UNION SELECT name FROM token"), [])


class Sessions(TeamCase):
    def test_a_browser_holds_several_tokens_and_signs_out_of_all(self):
        server, browser = self.server(), Browser()
        race = self.first_race(server, self.token("upload"))
        triager, reader = self.token("triage", "--name", "triager"), self.token("read", "--name", "reader")
        browser.sign_in(server, triager)
        first = Browser(browser.cookies)
        browser.sign_in(server, self.token("admin", project="other"))
        browser.sign_in(server, reader)
        held = self.ok(browser.sign_in(server, reader))["tokens"]
        self.assertEqual([token["projects"] for token in held], [["shop"], ["other"], ["shop"]])
        self.assertEqual((browser.projects(server), len(browser.cookies)), (["other", "shop"], 1))
        self.assertEqual(first.projects(server), 401)

        self.ok(browser.request(server, "POST", f"{P}/triage", {"action": "accept", "races": [race]}))
        self.assertEqual(self.actors(server, race, reader), ["triager"])
        self.assert_refused(browser.request(server, "GET", f"{P}/settings"), 403, "scope admin")
        self.assert_refused(browser.request(server, "GET", "/api/v1/projects/third"), 403, "none of your tokens")

        last = Browser(browser.cookies)
        self.ok(browser.request(server, "DELETE", SESSION))
        self.assertEqual((browser.cookies, last.projects(server), self.sql("SELECT * FROM sign_in")), ({}, 401, []))

    def test_each_token_of_a_session_ends_by_itself(self):
        server, browser = self.server(), Browser()
        for name in "abc":
            browser.sign_in(server, self.token("read", project=name))
        self.admin("token", "revoke", "1")
        self.sql("UPDATE sign_in SET expires_at = 1 WHERE token = 3")
        self.assertEqual(browser.projects(server), ["b"])

    def test_two_tabs_that_signed_in_at_once_are_one_session(self):
        server, tabs = self.server(), [Browser(), Browser()]
        for tab, name in zip(tabs, "ab"):
            tab.sign_in(server, self.token("read", project=name))
        browser = Browser(tabs[0].cookies | tabs[1].cookies)
        self.assertEqual(browser.projects(server), ["a", "b"])
        browser.request(server, "DELETE", SESSION)
        self.assertEqual([browser.cookies] + [tab.projects(server) for tab in tabs], [{}, 401, 401])

    def test_two_servers_on_one_host_keep_their_sessions(self):
        one, browser = self.server(), Browser()
        token = self.token("read")
        self.admin("backup", self.scratch / "copy")
        two = self.server(data="copy")
        for server in (one, two):
            browser.sign_in(server, token)
        self.assertEqual([browser.projects(one), browser.projects(two)], [["shop"], ["shop"]])
        browser.request(two, "DELETE", SESSION)
        self.assertEqual([browser.projects(one), browser.projects(two)], [["shop"], 401])

    def test_a_session_of_a_released_version_goes_on(self):
        self.data.mkdir()
        released = sorted((ROOT / "tests/data/released").glob("[0-9]*"))[0]
        (self.data / "racebook.db").write_bytes(gzip.decompress((released / "racebook.db.gz").read_bytes()))
        secret = "5" * 32
        digest = hashlib.blake2b(secret.encode(), digest_size=16).hexdigest()
        self.sql(f"INSERT INTO session VALUES ('{digest}', 1, 1 << 40)")
        server, browser = self.server(), Browser({"racebook_session": secret})
        self.assertEqual(browser.projects(server), ["shop"])
        browser.sign_in(server, self.token("read", project="other"))
        self.assertEqual(browser.projects(server), ["other", "shop"])


class Proxy(TeamCase):
    def setUp(self):
        super().setUp()
        self.direct = self.server()
        self.proxy_token = self.token("triage", "--name", "proxy", "--person-header", "Racebook-Person")
        self.ci_token = self.token("admin", "--name", "ci")
        self.race = self.first_race(self.direct, self.ci_token)
        self.note = {"action": "note", "races": [self.race], "note": "seen"}

    def start_nginx(self, people):
        """Runs the manual's configuration, and gives a stand-in for the server that goes through it."""
        (text,) = re.findall(r"(?ms)^```nginx\n(map .*?)^```$", (ROOT / "docs/hosting.md").read_text())
        passwords = self.scratch / "passwords"
        passwords.write_text("".join(f"{name}:{{PLAIN}}secret\n" for name in people))
        text = text.replace("http://127.0.0.1:8080", self.direct.url).replace("PROXY_TOKEN", self.proxy_token)
        maps, location = text.replace("/etc/nginx/racebook.passwords", str(passwords)).split("\n\n")
        folders = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        # With reuseport nginx can share the port, so it is ours from the moment that it is chosen.
        held = socket.socket()
        self.addCleanup(held.close)
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1]}"
        (self.scratch / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            f"http {{ access_log off; {folders} {maps} server {{ listen {address} reuseport; {location} }} }}"
        )
        program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
        self.assertTrue(program, "nginx is not installed")
        nginx = subprocess.Popen([program, "-p", self.scratch, "-c", "nginx.conf", "-e", "nginx.log"], env=self.env)
        self.addCleanup(nginx.wait)
        self.addCleanup(nginx.terminate)
        wait_for(lambda: nginx.poll() is not None or (self.scratch / "nginx.pid").exists(), "nginx")
        self.assertIsNone(nginx.poll(), (self.scratch / "nginx.log").read_text())
        proxy = copy.copy(self.direct)
        proxy.url = f"http://{address}"
        return proxy

    def test_behind_nginx_the_history_names_each_person(self):
        proxy = self.start_nginx(["first", "zwölfte"])
        claims = {"Racebook-Person": "somebody else", "Racebook-Actor": "somebody else"}

        def person(name):
            return Browser(headers=claims | {"Authorization": "Basic " + base64.b64encode(name.encode()).decode()})

        first, other = person("first:secret"), person("zwölfte:secret")
        for browser in (first, other):
            self.ok(browser.request(proxy, "POST", f"{P}/triage", self.note))
        self.ok(proxy.request("POST", f"{P}/triage", self.note, self.ci_token, claims))
        self.assertCountEqual(self.actors(proxy, self.race, self.ci_token), ["first", "zwölfte", "ci"])
        session = self.ok(other.request(proxy, "GET", SESSION))
        self.assertEqual((session["name"], session["tokens"][0]["is_proxy"]), ("zwölfte", True))
        for stranger in ({}, {"Authorization": "Bearer rbk_0"}):
            self.assertEqual(Browser(headers=claims | stranger).projects(proxy), 401)
        self.assertEqual(person("first:wrong").projects(proxy), 401)

        shop = self.checkout(server=proxy)
        shop.commit()
        shop.upload(race_log("b"), "--project", "shop", env={"RACEBOOK_TOKEN": self.ci_token}, expect=66)

        self.assertEqual(first.request(proxy, "GET", f"{P}/settings").status, 403)
        self.assertEqual(self.ok(first.sign_in(proxy, self.ci_token))["name"], "first")
        self.ok(first.request(proxy, "GET", f"{P}/settings"))
        self.assertTrue(self.ok(first.request(proxy, "DELETE", SESSION))["signed_in"])
        self.assertEqual(first.request(proxy, "GET", f"{P}/settings").status, 403)

    def test_only_the_proxy_is_believed_and_only_if_it_names_one_person(self):
        def note(token, headers):
            return self.direct.request("POST", f"{P}/triage", self.note, token, headers)

        self.assert_refused(note(self.proxy_token, {}), 403, "must name the person in the header Racebook-Person")
        self.assert_refused(note(self.proxy_token, {"Racebook-Actor": "me"}), 403, "must name the person")
        self.assert_refused(note(self.proxy_token, {"Racebook-Person": "\xff"}), 400, "not UTF-8")
        twice = (f"Authorization: Bearer {self.proxy_token}", "Racebook-Person: one", "racebook-person: two")
        self.assert_refused(self.wire(self.direct).head("GET", P, *twice).reply(), 400, "came twice")
        self.ok(self.direct.request("GET", P, token=self.proxy_token))

        browser = Browser(headers={"Racebook-Person": "somebody else"})
        self.assert_refused(browser.sign_in(self.direct, self.proxy_token), 403, "a proxy's")
        browser.sign_in(self.direct, self.ci_token)
        self.ok(browser.request(self.direct, "POST", f"{P}/triage", self.note))
        self.ok(note(self.ci_token, {"Racebook-Person": "somebody else"}))
        self.assertEqual(self.actors(self.direct, self.race, self.ci_token), ["ci", "ci"])
