"""Tokens, public projects, sessions, and requests that other sites cause."""

# ctest labels: server

import json
import re
import subprocess

from hosting import P, HostingCase, race_log
from support import SERVER

# The test's own statement of the rules: a route that grants otherwise fails it.
GRANTS = {
    "read": {"read"},
    "upload": {"upload"},
    "triage": {"read", "triage"},
    "admin": {"read", "upload", "triage", "admin"},
}
OPEN = {"/healthz", "/{file...}", "/api/v1/session"}


def routes():
    """The server's real table, as (method, pattern, a path for it, who may call)."""
    for line in subprocess.check_output([SERVER, "routes"], text=True).splitlines():
        method, pattern, access, _ = line.split()
        path = pattern.replace("{project}", "shop").replace("{file...}", "")
        path += "?dry_run=1" if method == "DELETE" else ""
        yield method, pattern, re.sub(r"\{.*?\}", "0" * 32, path), set(access.split(","))


class Walk(HostingCase):
    def walk(self, server, expected, token=None, headers=None):
        """`expected` gives 401, 403 or None, which stands for any other answer below 500."""
        for method, pattern, path, access in routes():
            if (method, pattern) == ("POST", "/api/v1/session"):
                continue  # It takes its token in the body: see Sessions.
            with self.subTest(method=method, route=pattern):
                reply = server.request(method, path, None if method == "GET" else b"", token, headers)
                self.assertLess(reply.status, 500, reply.body)
                self.assertEqual(reply.status if reply.status in (401, 403) else None, expected(pattern, access))

    def test_the_table_opens_only_what_it_should(self):
        table = list(routes())
        self.assertGreater(len(table), 25)
        self.assertEqual({pattern for _, pattern, _, access in table if "anyone" in access}, OPEN)
        for method, pattern, _, access in table:
            with self.subTest(method=method, route=pattern):
                self.assertEqual(access == {"socket"}, pattern.startswith("/api/v1/admin/"))
                is_deletion = method == "DELETE" and "{project}" in pattern
                is_for_admins = is_deletion or pattern.endswith(("/settings", "/rename"))
                self.assertEqual(access == {"admin"}, is_for_admins)
                if method != "GET":
                    self.assertNotIn("read", access)
                    self.assertTrue("upload" not in access or re.search("/(runs|uploads|sources|binaries)", pattern))
                elif "upload" in access:
                    self.assertRegex(pattern, r"/uploads/\{\w+\}/result$")

    def test_every_route_with_every_kind_of_token(self):
        server = self.server()
        for scope, grants in GRANTS.items():
            with self.subTest(token=scope):
                self.walk(server, lambda _, access: None if access & (grants | {"anyone"}) else 403, self.token(scope))

        def for_stranger(pattern, access):
            return None if "anyone" in access or ("{project}" not in pattern and "read" in access) else 403

        with self.subTest(token="of another project"):
            self.walk(server, for_stranger, self.token("admin", project="other"))
        revoked = self.token("admin")
        self.admin("token", "revoke", revoked)
        valid = self.token("admin")
        near_miss = valid[:-1] + ("1" if valid.endswith("0") else "0")
        for kind, token in {"none": None, "revoked": revoked, "near miss": near_miss, "cut": valid[:20]}.items():
            with self.subTest(token=kind):
                self.walk(server, lambda pattern, _: None if pattern in OPEN else 401, token)

    def test_a_public_project_opens_reading_and_nothing_else(self):
        server = self.server()
        stranger = self.token("read", project="other")
        self.admin("project", "--project", "shop", "--public")
        self.walk(server, lambda path, access: None if path != "/metrics" and access & {"read", "anyone"} else 401)

        def listed(token):
            projects = self.ok(server.request("GET", "/api/v1/projects", token=token))["projects"]
            return {project["name"] for project in projects}

        self.assertEqual(listed(None), {"shop"})
        self.assertEqual(listed(stranger), {"shop", "other"})
        self.assertEqual(listed(self.token("upload", project="third")), {"shop"})
        for name in ("other", "absent"):
            self.assertEqual(server.request("GET", f"/api/v1/projects/{name}/races").status, 401)
        self.assert_refused(server.request("GET", f"{P}/races", headers={"Host": "rebound.example"}), 403, "public-url")
        self.admin("project", "--project", "shop", "--private")
        self.assertEqual(listed(stranger), {"other"})
        self.assertEqual(server.request("GET", f"{P}/races").status, 401)

    def test_without_tokens_only_the_socket_routes_are_closed(self):
        self.walk(self.server(), lambda _, access: 403 if "socket" in access else None)

    def test_other_sites_and_rebound_names_reach_no_route(self):
        server = self.server()
        port = server.url.rsplit(":", 1)[1]
        for headers in (
            {"Origin": "https://other.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
            {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
            {"Host": f"127.0.0.1.rebound.example:{port}"},
            {"Host": "rebound.example", "Origin": "http://rebound.example", "Sec-Fetch-Site": "same-origin"},
        ):
            with self.subTest(headers=headers):
                self.walk(server, lambda *_: 403, headers=headers)
        link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
        self.assertEqual(server.request("GET", "/", headers=link).status, 200)
        self.assertEqual(server.request("POST", f"{P}/runs", race_log("a"), headers=link).status, 403)
        for headers in ({}, {"Origin": server.url}, {"Host": f"localhost:{port}"}, {"Host": f"[::1]:{port}"}):
            self.ok(server.request("POST", f"{P}/runs", race_log("a"), headers=headers))


class Tokens(HostingCase):
    def test_any_address_but_loopback_needs_a_token_from_the_start(self):
        server = self.server("--listen", "0.0.0.0:0")
        server.url = server.url.replace("0.0.0.0", "127.0.0.1")
        self.assert_refused(server.request("POST", f"{P}/runs", race_log("a")), 401, "needs a token")
        self.ok(server.request("GET", "/healthz", headers={"Host": "racebook:8080"}))
        self.ok(server.request("POST", f"{P}/runs", race_log("a"), self.token("upload"), {"Host": "racebook:8080"}))

    def test_revoking_the_last_token_does_not_reopen_the_server(self):
        token = self.token("read,upload", "--scope", "triage", "--name", "nightly")
        self.assertRegex(token, r"\Arbk_[0-9a-f]{48}\Z")
        (listed,) = json.loads(self.admin("token", "list", "--json").stdout)["tokens"]
        self.assertEqual((listed["name"], listed["scopes"]), ("nightly", ["read", "upload", "triage"]))
        server = self.server()
        self.ok(server.request("GET", f"{P}/races", token=token))
        self.admin("token", "revoke", listed["id"])
        self.assert_refused(server.request("GET", f"{P}/races", token=token), 401, "revoked")
        self.assertEqual(server.request("GET", f"{P}/races").status, 401)
        self.assertRegex(self.admin("token", "list").stdout, r"\n1 +\S+Z +\S+Z +read,upload,triage +shop +nightly\n")

    def test_a_token_is_neither_stored_nor_logged(self):
        server = self.server()
        token = self.token("admin")
        for path in (f"{P}/races", f"/{token}", f"{P}/races?token={token}", f"{P}/runs/{token}"):
            server.request("GET", path, token=token)
        server.request("POST", "/api/v1/session", {"token": token})
        server.request("POST", "/api/v1/session", f'{{"token": {token}}}'.encode())
        server.stop()
        self.assertEqual(server.log.read_text().count(" token=1"), 5)
        for path in (server.log, *(path for path in self.data.rglob("*") if path.is_file())):
            self.assertNotIn(token[-32:].encode(), path.read_bytes(), path)
        self.assertEqual((self.data / "racebook.db").stat().st_mode & 0o077, 0)

    def test_history_names_the_token_whatever_the_caller_claims(self):
        server = self.server()
        token = self.token("admin", "--name", "release")
        race = self.ok(server.request("POST", f"{P}/runs", race_log("a"), token))["races"][0]["id"]
        body = {"action": "accept", "races": [race]}
        self.ok(server.request("POST", f"{P}/triage", body, token, {"Racebook-Actor": "someone else"}))
        history = self.ok(server.request("GET", f"{P}/races/{race}", token=token))["history"]
        self.assertEqual([entry["actor"] for entry in history], ["release"])

    def test_wrong_usage_is_named(self):
        self.token("read")
        create = ("token", "create", "--project")
        for args, status, words in (
            ((*create, "shop"), 2, "--scope SCOPE is missing"),
            ((*create, "shop", "--scope", "write"), 2, "`write` is not a scope"),
            ((*create, "a\x1b[2J", "--scope", "read"), 2, "name holds a control character"),
            ((*create, "x" * 256, "--scope", "read"), 2, "255 bytes"),
            (("token", "revoke", "7"), 1, "no such token"),
            (("token", "lisst"), 2, "create, list or revoke"),
            (("project", "--project", "shop", "--public", "--private"), 2, "does not go with"),
            (("project", "--project", "absent"), 1, "no project absent"),
            (("regroup", "--project", "absent"), 1, "no project absent"),
            (("retention", "--max-size", "9999999999T"), 2, "--max-size"),
            (("--listen", "8080"), 2, "HOST:PORT"),
            (("--public-url", "races.example"), 2, "--public-url"),
            (("--lisen", "x"), 2, "--lisen is not an option"),
        ):
            with self.subTest(args=args):
                self.assertIn(words, self.admin(*args, expect=status).stderr)
        self.assertIn("not a data folder", self.admin("token", "list", data=self.scratch / "typo", expect=1).stderr)
        self.assertFalse((self.scratch / "typo").exists())
        for flag in ("--help", "-h"):
            self.assertIn("token revoke", self.admin("token", flag).stdout)

    def test_output_that_is_lost_is_a_failure(self):
        create = ("token", "create", "--data", self.data, "--project", "shop", "--scope", "read")
        for args in (create, ("--version",)):
            with self.subTest(args[0]), open("/dev/full", "w") as full:
                done = subprocess.run([SERVER, *args], env=self.env, stdout=full, stderr=subprocess.PIPE, text=True)
                self.assertEqual(done.returncode, 1)
                self.assertIn("writing the output", done.stderr)


class Sessions(HostingCase):
    def sign_in(self, server, token, headers=None):
        reply = server.request("POST", "/api/v1/session", {"token": token}, headers=headers)
        self.assertTrue(self.ok(reply)["signed_in"])
        self.assertNotIn(token[-32:], reply.headers["Set-Cookie"])
        cookie, *attributes = reply.headers["Set-Cookie"].split("; ")
        return {"Cookie": cookie}, set(attributes)

    def test_a_cookie_stands_for_its_token_until_either_ends(self):
        server = self.server()
        token = self.token("admin")
        self.assertEqual(server.request("POST", "/api/v1/session", {"token": "rbk_0"}).status, 401)
        self.assertEqual(server.request("POST", "/api/v1/session", {"token": self.token("upload")}).status, 403)
        cookie, attributes = self.sign_in(server, token)
        self.assertLessEqual({"HttpOnly", "SameSite=Strict"}, attributes)
        self.ok(server.request("GET", f"{P}/races", headers=cookie))
        self.assertEqual(server.request("GET", "/api/v1/projects/other/races", headers=cookie).status, 403)

        def change(headers):
            return server.request("POST", f"{P}/settings", {"public": False}, headers=cookie | headers).status

        self.assertEqual(change({}), 403)
        self.assertEqual(change({"Racebook-Request": "1", "Origin": "https://other.example"}), 403)
        self.assertEqual(change({"Racebook-Request": "1", "Origin": server.url}), 200)

        second, _ = self.sign_in(server, token)
        self.assertFalse(self.ok(server.request("DELETE", "/api/v1/session", headers=cookie))["signed_in"])
        self.assertEqual(server.request("GET", f"{P}/races", headers=cookie).status, 401)
        self.ok(server.request("GET", f"{P}/races", headers=second))
        self.admin("token", "revoke", token)
        self.assertEqual(server.request("GET", f"{P}/races", headers=second).status, 401)

    def test_a_stranger_learns_only_that_a_token_is_needed(self):
        server = self.server()
        revoked = self.token("admin", "--name", "release")
        self.admin("token", "revoke", revoked)
        nothing = {"required": True, "signed_in": False, "name": None, "project": None, "scopes": [], "version": None}
        for token in (None, revoked):
            self.assertEqual(self.ok(server.request("GET", "/api/v1/session", token=token)), nothing)
        self.assertEqual(self.ok(server.request("DELETE", "/api/v1/session")), nothing)
        self.assertTrue(self.ok(server.request("GET", "/api/v1/session", token=self.token("read")))["version"])

    def test_behind_a_proxy_with_a_path_prefix(self):
        server = self.server("--public-url", "https://ci.example/races/")
        browser = {"Origin": "https://ci.example"}
        for prefix, host in (("", {}), ("/races", {"Host": "ci.example"})):
            run = self.ok(server.request("POST", f"{prefix}{P}/runs", race_log("a"), headers=browser | host))
            self.assertTrue(run["url"].startswith("https://ci.example/races/#/"), run["url"])
            self.assertEqual(server.request("GET", f"{prefix}/", headers=host).status, 200)
        self.assertEqual(server.request("GET", "/", headers={"Origin": "http://ci.example"}).status, 403)
        self.assertIn("whoever reaches the proxy has all rights", server.log.read_text())
        self.assertIn("Secure", self.sign_in(server, self.token("read"), browser)[1])
