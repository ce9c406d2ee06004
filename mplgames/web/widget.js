// A figure in a notebook. Each of its outputs holds a still picture, and a canvas covers that
// picture for as long as Python is there to draw on it. outputs.py says why.
import { Figure, TOO_OLD, View } from "./canvas.js";

const PICTURES = ".jp-RenderedImage img, .output_png img"; // JupyterLab's, and Notebook 6's
const GONE_AFTER_MS = 3000;
const SAVE_WAIT_MS = 1500;

class NotebookFigure {
  /** @type {Map<HTMLElement, View | null>} each picture, and its cover */ covers = new Map();
  /** @type {Map<HTMLElement, HTMLElement>} what stands in for the widget around a cover */
  frames = new Map();
  /** @type {View | null} the view that has the keys */ typedIn = null;
  /** @type {{slide: number, latest: number} | null} see resumePicture */ resumed = null;
  connected = true;
  changed = false; // since the last save
  lastState = "";
  goneTimer = 0;
  onRenewed = () => {};

  /** @param {any} model anywidget's  @param {AbortSignal} signal */
  constructor(model, signal) {
    this.model = model;
    this.figure = new Figure((message) => this.connected && model.send(message), false);
    this.figure.watchWindow(signal);
    model.on("msg:custom", this.receive.bind(this));
    model.on("change:_picture", () => this.update());
    model.on("change:_layout_css", () => this.applyLayout());

    // ipywidgets tells a model of a restart. Only JupyterLab's kernel tells of a closed tab.
    const disconnect = () => {
      for (const [still, view] of this.covers) if (view && !signal.aborted) sayStopped(still);
      this.connected = false;
      this.update();
    };
    model.on("comm_live_update", disconnect);
    model.widget_manager?.kernel?.disposed?.connect(disconnect);

    const page = new MutationObserver((records) => {
      const nodes = records.flatMap((record) => [...record.addedNodes, ...record.removedNodes]);
      if (this.connected && nodes.some(hasImage)) this.update();
    });
    page.observe(document.body, { childList: true, subtree: true });
    signal.addEventListener("abort", () => (page.disconnect(), disconnect()));
    addEventListener("keydown", (event) => this.keyDown(event), { capture: true, signal });
    addEventListener("pointerdown", () => this.orphan && (this.typedIn = null), { signal });
    this.update();
  }

  /** The view whose output was rebuilt while it had the keys, until the next one takes over. */
  get orphan() {
    return this.typedIn?.root.isConnected ? null : this.typedIn;
  }

  /** @param {any} header  @param {DataView[]} buffers */
  async receive(header, [data]) {
    if (header.renewed) return this.onRenewed();
    const hadImage = this.figure.image;
    this.changed = true;
    if (header.report_state) this.connected = true; // any other frame may be a stopped kernel's last
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    this.figure.receive(header, bytes.slice());
    await this.figure.queue;
    if (header.report_state) this.lastState = "";
    if (header.report_state || !hadImage) this.update();
  }

  /** Find the figure's pictures, cover them if it is live, and uncover them if it is not. */
  update(hasWaited = false) {
    const { figure, covers, connected } = this;
    const live = connected && figure.image;
    for (const image of connected ? document.querySelectorAll(PICTURES) : []) {
      const still = /** @type {HTMLElement} */ (image.parentElement);
      const { owner, role } = labelOf(image.getAttribute("src"));
      if (owner !== this.model.get("_label") || covers.has(still)) continue;
      still.dataset.role = role;
      covers.set(still, null);
    }
    for (const [still, view] of covers) {
      if (live && isShown(still)) covers.set(still, view ?? this.cover(still));
      else this.uncover(still);
      // Forget one that was cleared, or that the notebook's next connection may cover.
      const isNotebooks = Boolean(still.dataset.role);
      if (isShown(still) ? isNotebooks && !connected : isNotebooks || view) covers.delete(still);
    }
    if (connected && covers.size && !figure.image) this.askForPixels();
    if (!live) return;
    for (const still of covers.keys()) still.style.display = figure.views.size ? "none" : "";
    if (this.orphan) [...figure.views].at(-1)?.canvas.focus({ preventScroll: true });
    this.report(hasWaited);
  }

  /** Ask for a whole frame, unless one is on its way. Only a live kernel answers. */
  async askForPixels() {
    await this.figure.queue;
    if (!this.figure.image && !this.figure.lost) this.figure.startOver();
  }

  /** @param {HTMLElement} still */
  cover(still) {
    if (still.dataset.role === "spare") return null;
    const view = new View(this.figure);
    still.after(still.dataset.role ? this.frame(still, view) : view.root);
    view.canvas.addEventListener("pointerdown", () => this.resumePicture(still));
    view.canvas.addEventListener("focus", () => (this.typedIn = view));
    view.canvas.addEventListener("blur", () =>
      setTimeout(() => this.typedIn === view && view.root.isConnected && (this.typedIn = null)),
    );
    // A player who leaves may be on the way to the Save button.
    for (const type of ["blur", "pointerleave"])
      view.canvas.addEventListener(type, () => this.askForPicture());
    return view;
  }

  /** Return an element that holds a cover as the widget would, in an output that has no widget.
   * @param {HTMLElement} still  @param {View} view */
  frame(still, view) {
    const [output, frame] = [document.createElement("div"), document.createElement("div")];
    output.className = "jp-OutputArea-output";
    output.appendChild(frame).append(view.root);
    this.frames.set(still, frame);
    this.applyLayout();
    return output;
  }

  applyLayout() {
    for (const frame of this.frames.values()) {
      frame.style.cssText = "box-sizing: border-box; max-width: 100%";
      for (const [name, value] of Object.entries(this.model.get("_layout_css")))
        frame.style.setProperty(name, value);
    }
  }

  /** @param {HTMLElement} still */
  uncover(still) {
    this.frames.get(still)?.parentElement?.remove();
    this.frames.delete(still);
    this.covers.get(still)?.remove();
    this.covers.set(still, null);
    const { live, spare, width } = this.model.get("_picture");
    const isOurs = still instanceof HTMLImageElement;
    still.style.display = isOurs && spare && !this.connected ? "none" : ""; // the spare shows
    if (isOurs && width)
      Object.assign(still, { width, src: `data:image/png;base64,${live ?? spare}` });
  }

  /** Return the outputs in JupyterLab's document that hold a picture of the figure. */
  findOutputs() {
    const found = [];
    for (const { outputs } of this.model.widget_manager?.context?.model.cells ?? []) {
      for (let index = 0; index < (outputs?.length ?? 0); index++) {
        const { owner, role, slide } = labelOf(outputs.get(index).data?.["image/png"]);
        if (owner === this.model.get("_label")) found.push({ outputs, index, role, slide });
      }
    }
    return found;
  }

  /** Give one of those outputs the latest picture. @param {any} found */
  renewOutput({ outputs, index, role }) {
    const picture = this.model.get("_picture");
    const [png, old] = [picture[role], outputs.get(index).data];
    if (!png || png === old["image/png"].trim()) return;
    const data = { "image/png": png, "text/plain": old["text/plain"] };
    const metadata = { "image/png": { width: picture.width } };
    outputs.set(index, { output_type: "display_data", data, metadata });
  }

  /**
   * Put the picture in the latest slide's outputs, and return whether Python can leave that to us.
   * Its own updates no longer find an output once the page is reloaded or the cell is moved.
   */
  storePicture() {
    const [label, picture] = [this.model.get("_label"), this.model.get("_picture")];
    const found = this.findOutputs();
    const resumed = this.resumed?.latest === picture.slide ? this.resumed?.slide : null;
    for (const each of found)
      if ([picture.slide, resumed].includes(each.slide)) this.renewOutput(each);
    // Notebook 6 saves these, and goes on showing the widget.
    for (const cell of this.model.widget_manager?.notebook?.get_cells?.() ?? []) {
      for (const output of cell.output_area?.outputs ?? []) {
        const { owner, role, slide } = labelOf(output.data?.["image/png"]);
        if (owner !== label) continue;
        const png = (slide === picture.slide && picture[role]) || output.data["image/png"];
        output.data = { "image/png": png, "text/plain": output.data["text/plain"] };
      }
    }
    return found.length > 0;
  }

  /** If the latest slide was deleted, let the one that is played on take over.
   * @param {HTMLElement} still */
  resumePicture(still) {
    const found = this.findOutputs();
    const latest = this.model.get("_picture").slide;
    if (found.some((each) => each.slide === latest)) return;
    const { slide } = labelOf(still.querySelector("img")?.getAttribute("src"));
    this.resumed = { slide, latest };
  }

  /** Tell Python of a change in how the notebook holds the figure. @param {boolean} hasWaited */
  report(hasWaited) {
    const [stills, stores] = [[...this.covers.keys()].filter(isShown), this.storePicture()];
    const inLab = stills.some((each) => each.closest(".jp-NotebookPanel .jp-OutputArea-child"));
    const gone = !stills.length && !stores;
    const notebook = { stores, gone, covers: stills.length ? inLab : stores };
    if (!gone || hasWaited) {
      clearTimeout(this.goneTimer);
      this.goneTimer = 0;
    }
    if (gone && !hasWaited) {
      this.goneTimer ||= setTimeout(() => this.update(true), GONE_AFTER_MS);
    } else if (JSON.stringify(notebook) !== this.lastState) {
      this.lastState = JSON.stringify(notebook);
      this.figure.post({ notebook });
    }
  }

  askForPicture() {
    if (!this.changed) return;
    const events = this.figure.events.splice(0); // input that was waiting its turn comes first
    if (events.length) this.figure.send({ events });
    this.figure.post({ notebook: { renew: true } });
  }

  /** @param {KeyboardEvent & {pictures?: Promise<void>[]}} event */
  keyDown(event) {
    if (event.target === document.body) this.orphan?.keyDown(event);
    // 83 is S on every layout.
    const saves = (event.ctrlKey || event.metaKey) && event.keyCode === 83 && event.isTrusted;
    if (!(saves && this.connected && this.changed)) return;
    // Hold the keys back until every figure has a new picture, and then press them again.
    this.askForPicture();
    this.changed = false;
    const pictures = (event.pictures ??= []);
    pictures.push(new Promise((done) => setTimeout((this.onRenewed = done), SAVE_WAIT_MS)));
    if (pictures.length > 1) return;
    if (window === top) {
      event.preventDefault(); // but not in a frame, whose host may ignore keys that we press
      event.stopPropagation();
    }
    setTimeout(async () => {
      await Promise.all(pictures);
      const classic = this.model.widget_manager?.notebook; // which is deaf inside a widget
      if (classic?.save_checkpoint) classic.save_checkpoint();
      else document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", event));
    });
  }

  /** Show the figure in a widget's element. @param {HTMLElement} el */
  render(el) {
    const still = el.appendChild(new Image());
    still.style.maxWidth = "100%";
    // With some height, `el` changes its size as it comes onto the page and as it leaves.
    Object.assign(el.style, { minWidth: "0", maxWidth: "100%", minHeight: "1px" });
    const watcher = new ResizeObserver(() => {
      if (!this.covers.has(still)) this.covers.set(still, null);
      this.update();
    });
    watcher.observe(el);
    this.covers.set(still, null);
    this.update();
    return () => (watcher.disconnect(), still.remove(), this.update());
  }
}

/** Return the figure, role and slide that a PNG file in base 64 is labelled with. @param {any} png */
function labelOf(png) {
  const start = String(png).match(/iVBORw0K[\w+/]{152}/)?.[0] ?? "";
  const [, owner, role, slide] = atob(start).match(/(mplgames \w{32}) (live|spare) (\d+);/) ?? [];
  return { owner, role, slide: Number(slide) };
}

/** @param {HTMLElement} still */
function sayStopped(still) {
  const note = "<div><i>The kernel has stopped. Run the cell to bring this back to life.</i></div>";
  still.insertAdjacentHTML(still.dataset.role ? "beforeend" : "afterend", note);
}

/** JupyterLab takes a cell off the page as it scrolls away. @param {Element} still */
function isShown(still) {
  return still.isConnected || still.closest(".jp-OutputArea") !== null;
}

/** @param {Node} node */
function hasImage(node) {
  return node instanceof Element && (node.matches("img") || node.querySelector("img") !== null);
}

/** Show the picture, and why it is not live. @param {{model: any, el: HTMLElement}} widget */
function renderInOldBrowser({ model, el }) {
  const { live, spare, width } = model.get("_picture");
  const src = `data:image/png;base64,${live ?? spare}`;
  if (width) el.append(Object.assign(new Image(), { width, src }));
  el.append(Object.assign(document.createElement("div"), { textContent: TOO_OLD }));
}

/** What anywidget calls, once for each figure. */
export default function () {
  if (TOO_OLD) return { render: renderInOldBrowser };
  /** @type {NotebookFigure} */ let figure;
  return {
    initialize(/** @type {{model: object}} */ { model }) {
      const stop = new AbortController();
      figure = new NotebookFigure(model, stop.signal);
      return () => stop.abort();
    },
    render: (/** @type {{el: HTMLElement}} */ { el }) => figure.render(el),
  };
}
