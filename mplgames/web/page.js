// A figure on a page of its own, whose address says which. page.py is the other end.
import { Figure, View } from "./canvas.js";

const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
const post = (/** @type {object} */ message) => {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
};
const figure = new Figure(post, true);
const view = new View(figure);
view.canvas.style.outline = "none"; // it has the keys whatever is focused
document.body.append(view.root);
socket.binaryType = "arraybuffer";
socket.onopen = () => {
  view.canvas.focus();
  figure.watchWindow(view.stop.signal);
  figure.lastState = "";
  figure.startOver();
  figure.report();
};
socket.onmessage = (/** @type {MessageEvent<ArrayBuffer>} */ { data }) => {
  const bytes = new Uint8Array(data);
  const end = bytes.indexOf(10);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  figure.receive(header, bytes.slice(end + 1));
  figure.queue.then(() => {
    if (document.title !== figure.settings.title) document.title = figure.settings.title ?? "";
    const [red, green, blue] = figure.image?.data ?? [];
    document.body.style.background = `rgb(${red} ${green} ${blue})`;
    document.body.style.color = red + green + blue < 384 ? "white" : "black";
  });
};
socket.onclose = () => {
  const textContent = "The program has stopped. Start it again, and open its new address.";
  view.stop.abort();
  view.root.style.position = "static";
  view.root.append(Object.assign(document.createElement("div"), { role: "alert", textContent }));
};
