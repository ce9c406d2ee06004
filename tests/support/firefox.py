"""Headless Firefox, driven by WebDriver BiDi. Playwright needs a build of its own."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack, closing

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
QUIET = {
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "app.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "nimbus.rollouts.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}


class Firefox(ExitStack):
    """One tab, with a throw-away profile in `folder`."""

    def __init__(self, folder, address):
        from websocket import create_connection

        super().__init__()
        prefs = [f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in QUIET.items()]
        (folder / "user.js").write_text("\n".join(prefs))
        command = [PROGRAM, "--headless", "--profile", folder, "--remote-debugging-port", "0"]
        with ExitStack() as started:
            env = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}  # or it ignores the dummy
            process = subprocess.Popen(command, env=env, stderr=subprocess.PIPE)
            started.enter_context(process)
            started.callback(process.terminate)
            line = next(line for line in process.stderr if b"BiDi listening on" in line)
            url = f"{line.split()[-1].decode()}/session"
            self.socket = create_connection(url, timeout=90, suppress_origin=True)
            started.enter_context(closing(self.socket))
            self.call("session.new", capabilities={})
            self.tab = self.call("browsingContext.create", type="tab")["context"]
            size = {"width": 1400, "height": 1000}
            self.call("browsingContext.setViewport", context=self.tab, viewport=size)
            self.call("browsingContext.navigate", context=self.tab, url=address, wait="complete")
            self.enter_context(started.pop_all())

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, expression):
        code = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        target = {"context": self.tab}
        reply = self.call("script.evaluate", expression=code, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def click(self, x, y, *buttons):
        """Press buttons, where 0 is the left and 2 the right, and then release them."""
        steps = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        steps += [{"type": f"pointer{way}", "button": b} for way in ("Down", "Up") for b in buttons]
        self._perform("pointer", steps)

    def type(self, keys):
        self._perform(
            "key", [{"type": f"key{way}", "value": k} for k in keys for way in ("Down", "Up")]
        )

    def _perform(self, kind, steps):
        actions = [{"type": kind, "id": kind, "actions": steps}]
        self.call("input.performActions", context=self.tab, actions=actions)
