"""Headless Chromium, driven through its DevTools pipe. It opens local files and resolves no name."""

import base64
import json
import os
import select
import shutil
import subprocess
import sys
import time
from pathlib import Path

DEADLINE = 180
OPTIONS = (
    *("--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars"),
    *("--no-first-run", "--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # Chromium's sandbox does not start as root.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
)
# Chromium wants its pipes on descriptors 3 and 4.
LAUNCHER = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'


class Chromium:
    def __init__(self, profile):
        program = shutil.which("chromium") or shutil.which("chromium-browser") or sys.exit("chromium is not installed")
        command = ["sh", "-c", LAUNCHER, "sh", program, *OPTIONS, f"--user-data-dir={profile}", "about:blank"]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.events, self._unread, self._sent, self._session = [], b"", 0, {}

    def __enter__(self):
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        self.process.stdin.close()  # It quits when its pipe closes.
        try:
            self.process.wait(30)
        finally:
            self.process.kill()

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self.process.stdout], [], [], DEADLINE)[0], "Chromium does not answer"
            chunk = os.read(self.process.stdout.fileno(), 2**20)
            assert chunk, "Chromium has quit"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def call(self, method, **params):
        self._sent += 1
        self.process.stdin.write(
            json.dumps({"id": self._sent, "method": method, "params": params, **self._session}).encode() + b"\0"
        )
        self.process.stdin.flush()
        while (message := self._receive()).get("id") != self._sent:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def wait_for(self, expression):
        deadline = time.monotonic() + DEADLINE
        while not self.evaluate(f"Boolean({expression})"):
            assert time.monotonic() < deadline, f"never true: {expression}"
            time.sleep(0.02)

    def open(self, path, view="", *, width=1248, height=900):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        # Going from one view of a page to another would not load it.
        self._load("Page.navigate", url="about:blank")
        self._load("Page.navigate", url=Path(path).as_uri() + view)

    def reload(self):
        self._load("Page.reload")

    def _load(self, method, **params):
        self.evaluate("0")
        self.events.clear()
        self.call(method, **params)
        while not self.seen("Page.loadEventFired"):
            self.events.append(self._receive())

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map((each) => each.textContent)")

    def click(self, selector):
        """With the mouse, so an element that is hidden or covered is missed."""
        find = f"document.querySelector({json.dumps(selector)})"
        box = self.evaluate(f"{find}.scrollIntoView({{block: 'center'}}), {find}.getBoundingClientRect().toJSON()")
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left", "clickCount": 1}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, **place)

    def type_into(self, selector, text):
        self.evaluate(
            f"{{ const field = document.querySelector({json.dumps(selector)}); field.focus(); field.select(); }}"
        )
        self.call("Input.insertText", text=text)

    def open_everything(self):
        while self.evaluate(
            "[...document.querySelectorAll('details:not([open])')].map((each) => (each.open = true)).length"
        ):
            self.wait_for("[...document.querySelectorAll('details[open]')].every((each) => each.children.length > 1)")

    def choose(self, selector, at):
        field = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{field}.selectedIndex = {at}, {field}.dispatchEvent(new Event('change'))")

    def follow(self, selector):
        self._after_a_new_address(lambda: self.click(selector))

    def back(self):
        self._after_a_new_address(lambda: self.evaluate("history.back()"))

    def _after_a_new_address(self, act):
        self.evaluate("window.moved = false, addEventListener('hashchange', () => (window.moved = true))")
        act()
        self.wait_for("window.moved")

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
