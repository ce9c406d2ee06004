// A figure on a page of its own, whose address says which. page.py is the other end.
import { Figure, View } from "./canvas.js";

const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
socket.binaryType = "arraybuffer";
await new Promise((opened) => (socket.onopen = opened));

const figure = new Figure((message) => socket.send(JSON.stringify(message)), true);
const view = new View(figure);
figure.watchWindow(view.stop.signal);
document.body.append(view.root);
view.canvas.style.outline = "none"; // it has the keys whatever is focused
view.canvas.focus();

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
