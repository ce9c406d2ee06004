"""A real kernel, and a stand-in for the notebook that sends it cells and widgets' messages."""

import ast
import json
import os
import sys
from collections import defaultdict
from pathlib import Path
from uuid import uuid4

from viewer import STATE

ROOT = Path(__file__).parents[2]


class Frontend:
    """Runs cells by their IDs, and keeps each cell's outputs as a notebook would.

    Attributes
    ----------
    outputs : dict
        The mime bundles under each cell. Those of a widget's message are under None, which stands
        for JupyterLab's log: the notebook does not show them.
    sent : list of str
        The content of every message from the kernel, as JSON.
    """

    def __init__(self, folder):
        from jupyter_client import KernelManager

        env = os.environ | {"PYTHONPATH": str(ROOT), "IPYTHONDIR": str(folder)}
        env.pop("MPLBACKEND", None)
        self._manager = KernelManager(connection_file=str(folder / "kernel.json"))
        self._manager.kernel_spec.argv[0] = sys.executable
        self._manager.start_kernel(env=env, cwd=folder)
        self._client = self._manager.client()
        self._client.start_channels()
        self._client.wait_for_ready(120)
        self.outputs, self.sent = defaultdict(list), []
        self._cells = {}  # by the ID of the request that ran each

    def close(self):
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def run(self, code, cell=None):
        """Run a new cell, or the cell of that ID again, and return its outputs."""
        cell = cell or uuid4().hex
        self.outputs[cell].clear()
        self._execute({"code": code, "silent": False, "allow_stdin": True}, cell)
        return self.outputs[cell]

    def ask(self, expression):
        """Return an expression's JSON value between cells, as a widget's callback would find it."""
        query = {"answer": f"__import__('json').dumps(({expression}))"}
        content = {"code": "", "silent": True, "user_expressions": query}
        reply = self._execute(content)["user_expressions"]["answer"]
        assert reply["status"] == "ok", reply["evalue"]
        return json.loads(ast.literal_eval(reply["data"]["text/plain"]))

    def slide(self, slider, value):
        """Move an ipywidgets slider, which is given as Python code."""
        self._to_widget(slider, {"method": "update", "state": {"value": value}})

    def tell(self, fig, content):
        """Send a message to a figure's canvas. The figure is given as Python code."""
        self._to_widget(f"{fig}.canvas", {"method": "custom", "content": content})

    def click(self, fig):
        """Click the middle of a figure."""
        if self._is_ours(fig):
            mouse = {"x": 0.5, "y": 0.5, "button": 0, "clicks": 1}
            self._our_events(fig, mouse | {"type": "mousedown"}, mouse | {"type": "mouseup"})
        else:
            self._ipympl_mouse(fig, "button_press")
            if self.ask(f"{fig}.canvas.comm is not None"):
                self._ipympl_mouse(fig, "button_release")

    def ctrl_wheel(self, fig):
        """Turn the wheel one step up in the middle of a figure, with Ctrl held."""
        if self._is_ours(fig):
            wheel = {"type": "wheel", "x": 0.5, "y": 0.5, "step": 1, "modifiers": ["ctrl"]}
            self._our_events(fig, wheel)
        else:
            self.tell(fig, {"type": "key_press", "key": "kControl"})
            self._ipympl_mouse(fig, "scroll", step=1)

    def _is_ours(self, fig):
        return self.ask(f"type({fig}.canvas).__module__").startswith("mplgames")

    def _our_events(self, fig, *events):
        self.tell(fig, {"painted": 0, "state": STATE, "events": events})

    def _ipympl_mouse(self, fig, kind, **more):
        x, y = self.ask(f"({fig}.bbox.size / 2).tolist()")
        mouse = {"x": x, "y": y, "button": 0, "buttons": 0, "modifiers": []}
        self.tell(fig, mouse | {"type": kind} | more)

    def _to_widget(self, widget, data):
        self._send("comm_msg", {"comm_id": self.ask(f"{widget}.model_id"), "data": data})

    def _execute(self, content, cell=None):
        request_id = self._send("execute_request", content | {"stop_on_error": False}, cell)
        while True:
            reply = self._client.get_shell_msg(timeout=60)
            if reply["parent_header"]["msg_id"] == request_id:
                return reply["content"]

    def _send(self, kind, content, cell=None):
        """Send a request, and take in what the kernel publishes until it has dealt with it."""
        request = self._client.session.msg(kind, content, metadata={"cellId": cell})
        self._cells[request["msg_id"]] = cell
        self._client.shell_channel.send(request)
        while True:
            message = self._client.get_iopub_msg(timeout=60)
            parent = message["parent_header"].get("msg_id")
            if parent == request["msg_id"] and message["content"].get("execution_state") == "idle":
                return parent
            self._take(message["msg_type"], message["content"], self._cells.get(parent))

    def _take(self, kind, content, cell):
        assert kind != "error", "\n".join(content["traceback"])
        if kind != "execute_input":
            self.sent.append(json.dumps(content))
        if kind == "stream":
            self.outputs[cell].append({"text/plain": content["text"]})
        elif kind == "clear_output":
            self.outputs[cell].clear()
        elif kind == "display_data":
            self.outputs[cell].append(content["data"] | content.get("transient", {}))
        elif kind == "update_display_data":
            for output in (each for outputs in self.outputs.values() for each in outputs):
                if output.get("display_id") == content["transient"]["display_id"]:
                    output.clear()
                    output.update(content["data"] | content["transient"])
