"""Webhooks, against a receiver on loopback."""

# ctest labels: server

import hashlib
import hmac
import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from hosting import P, HostingCase, race_log, wait_for


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = self.rfile.read(int(self.headers["Content-Length"])), self.server.status
        self.server.received.put((self.headers, body))
        self.server.may_answer.wait()
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *args):
        pass


class Webhooks(HostingCase):
    def setUp(self):
        super().setUp()
        self.receiver = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
        self.receiver.received, self.receiver.status, self.receiver.may_answer = queue.Queue(), 200, threading.Event()
        self.receiver.may_answer.set()
        threading.Thread(target=self.receiver.serve_forever, args=(0.05,)).start()
        self.addCleanup(self.receiver.server_close)
        self.addCleanup(self.receiver.shutdown)
        self.addCleanup(self.receiver.may_answer.set)
        self.racebook = self.server()
        self.secret = self.webhook("--webhook", f"http://127.0.0.1:{self.receiver.server_port}/private-path")["secret"]
        self.repository = self.checkout(server=self.racebook)

    def webhook(self, *args):
        return json.loads(self.admin("project", "--project", "shop", "--json", *args).stdout)["webhook"]

    def push(self, *functions):
        """Commits, and uploads a run that shows these races."""
        self.repository.commit()
        return self.repository.upload(race_log(*functions), "--project", "shop", expect=66)

    def next_delivery(self):
        headers, body = self.receiver.received.get(timeout=120)
        signature = hmac.new(self.secret.encode(), body, hashlib.sha256).hexdigest()
        self.assertEqual(headers["Racebook-Signature"], f"sha256={signature}")
        return json.loads(body)

    def assert_announced(self, run, *races):
        delivery = self.next_delivery()
        self.assertEqual(delivery["run"]["id"], run["id"])
        self.assertEqual([(race["sites"][0]["function"], race["status"]) for race in delivery["races"]], list(races))
        return delivery

    def test_each_new_or_regressed_race_of_the_baseline_is_announced_once(self):
        first = self.push("stock")
        self.assert_announced(first, ("stock", "new"))
        self.push("stock")
        self.repository.git("checkout", "-b", "feature")
        self.push("only_on_the_branch")
        self.repository.git("checkout", "main")
        # A project's deliveries are in order, so this one shows that the last two runs had none.
        self.assert_announced(self.push("stock", "till"), ("till", "new"))

        self.repository.racebook("accept", "--project", "shop", first["races"][0]["id"])
        fix = {"action": "resolve", "races": [first["races"][0]["id"]], "commit": self.repository.commit()}
        self.ok(self.racebook.request("POST", f"{P}/triage", fix))
        self.assert_announced(self.push("stock", "till"), ("stock", "regressed"))
        self.push("stock", "till")
        self.assert_announced(self.push("stock", "till", "shelf"), ("shelf", "new"))

    def test_names_stay_text_in_slack(self):
        self.repository.commit()
        branch = ("--branch", "><!channel>&", "--base", "><!channel>&")
        run = self.repository.upload(race_log("stock"), "--project", "shop", *branch, expect=66)
        delivery = self.next_delivery()
        race = delivery["races"][0]
        self.assertEqual(
            delivery["text"],
            f"1 new or regressed race in <{run['url']}|shop, &gt;&lt;!channel&gt;&amp; at {run['commit'][:12]}>\n"
            f"• new: <{race['url']}|{race['title']}>",
        )

    def test_a_failed_delivery_is_retried_after_a_restart_and_holds_up_no_upload(self):
        self.receiver.status = 302
        self.receiver.may_answer.clear()
        run = self.push("stock")
        self.assert_announced(run, ("stock", "new"))
        later = self.push("till")
        self.receiver.may_answer.set()
        wait_for(lambda: self.webhook()["last_error"] == "the receiver answered 302", "the failure to be noted")
        self.racebook.process.kill()
        self.racebook.process.wait()
        self.receiver.status, self.receiver.received = 200, queue.Queue()
        restarted = self.server()
        self.assert_announced(run, ("stock", "new"))
        self.assert_announced(later, ("till", "new"))
        wait_for(lambda: self.webhook()["pending"] == 0, "an empty queue")
        self.assertIsNone(self.webhook()["last_error"])
        self.assertNotIn("private-path", restarted.log.read_text())

    def test_only_web_addresses_are_taken(self):
        for url in ("file:///hook", "ftp://127.0.0.1/", "http://", "http://a@127.0.0.1/", "http://[::1]/\r\nX: 1", 7):
            with self.subTest(url=url):
                self.assert_refused(self.racebook.request("POST", f"{P}/settings", {"webhook": url}), 400, "http")
        self.assert_refused(self.racebook.request("POST", f"{P}/settings", {"web_hook": None}), 400, "`webhook`")
        self.assertIsNone(self.webhook("--no-webhook"))
