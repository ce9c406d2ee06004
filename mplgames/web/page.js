// A figure on a page of its own. The token in the address selects the figure. page.py serves it.
import { Figure, TOO_OLD, View } from "./canvas.js";

const CLOSED = "This figure is closed. The program goes on once all of its figures are closed.";
const STOPPED = "The program has stopped. Start it again, and open its new address.";
const LINE_FEED = 10; // separates a message's header from its buffer

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const closeButton = /** @type {HTMLButtonElement} */ (document.querySelector("header button"));

/** Cover the page with a notice, which replaces any earlier one. @param {string} sentence */
function showNotice(sentence) {
  const notice = document.querySelector("[role=alert]") ?? document.createElement("div");
  notice.setAttribute("role", "alert");
  notice.textContent = sentence;
  document.body.append(notice);
  closeButton.disabled = true;
}

/** Give the page the figure's title and background. @param {Figure} figure */
function matchPageToFigure(figure) {
  if (document.title !== figure.settings.title) document.title = figure.settings.title ?? "";
  const [red, green, blue] = figure.image?.data ?? [];
  document.body.style.background = `rgb(${red} ${green} ${blue})`;
  const isDark = (red + green + blue) / 3 < 128;
  document.body.style.color = isDark ? "white" : "black";
}

/** Create the figure and its view, and connect them to an open socket. @param {WebSocket} socket */
function showFigure(socket) {
  const figure = new Figure((message) => socket.send(JSON.stringify(message)), true);
  const view = new View(figure);
  figure.watchWindow(view.stop.signal);
  main.append(view.root);
  view.canvas.style.outline = "none"; // on a page, the figure gets every key anyway
  view.canvas.focus();
  closeButton.onclick = () => figure.send({ events: figure.events.splice(0), close: true });
  socket.addEventListener("close", () => view.stop.abort());

  socket.onmessage = (/** @type {MessageEvent<ArrayBuffer>} */ { data }) => {
    const bytes = new Uint8Array(data);
    const end = bytes.indexOf(LINE_FEED);
    const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
    if (header.closed) {
      view.stop.abort();
      showNotice(CLOSED);
    } else if (header.next) {
      location.replace(header.next);
    } else {
      figure.receive(header, bytes.slice(end + 1));
      figure.queue.then(() => matchPageToFigure(figure));
    }
  };
}

if (TOO_OLD) {
  showNotice(TOO_OLD);
} else {
  document.querySelector("[role=alert]")?.remove();
  const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => showFigure(socket);
  socket.addEventListener("close", () => showNotice(STOPPED));
}
