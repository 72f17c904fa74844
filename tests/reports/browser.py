"""Headless Chromium, driven by its DevTools protocol over a pair of pipes."""

import json
import os
import subprocess
from pathlib import Path

KEY_CODES = {"Enter": 13, "Escape": 27, "ArrowRight": 39}


class Browser:
    def __init__(self, page):
        orders, self.orders = os.pipe()
        self.answers, answers = os.pipe()
        self.pending, self.events, self.session, self.count = b"", [], None, 0
        command = f'exec "$@" 3<&{orders} 4>&{answers}'
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe"]
        flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        flags += ["--window-size=1280,1000", "--user-data-dir=profile", "about:blank"]
        self.process = subprocess.Popen(
            ["bash", "-c", command, "bash", "chromium", *flags],
            pass_fds=(orders, answers),
            stderr=subprocess.DEVNULL,
        )
        os.close(answers)
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)[
            "sessionId"
        ]
        self.call("Page.enable")
        self.call("Runtime.enable")
        self.open(page)

    def open(self, page):
        self.call("Page.navigate", url=Path(page).resolve().as_uri())
        while not self.evaluate(
            "location.protocol == 'file:' && document.readyState == 'complete'"
        ):
            pass

    def call(self, method, **parameters):
        self.count += 1
        order = {"id": self.count, "method": method, "params": parameters}
        order |= {"sessionId": self.session} if self.session else {}
        os.write(self.orders, json.dumps(order).encode() + b"\0")
        while True:
            while b"\0" not in self.pending:
                more = os.read(self.answers, 1 << 20)
                assert more, "the browser has gone"
                self.pending += more
            text, _, self.pending = self.pending.partition(b"\0")
            answer = json.loads(text)
            if answer.get("id") == self.count:
                return answer.get("result", {})
            self.events.append(answer)

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        return answer.get("result", {}).get("value")

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)"
        )

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            for kind in "keyDown", "keyUp":
                self.call(
                    "Input.dispatchKeyEvent",
                    type=kind,
                    key=key,
                    text=text,
                    windowsVirtualKeyCode=KEY_CODES.get(key, 0),
                )

    def close(self):
        self.session = None
        self.call("Browser.close")
        self.process.wait()
