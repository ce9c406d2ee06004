// A figure in a notebook. Each of its outputs holds a still picture (a "still"). While the kernel
// is running, a live view (a "cover") is shown in place of that picture. outputs.py explains why.
import { Figure, TOO_OLD, View } from "./canvas.js";

const PICTURES = ".jp-RenderedImage img, .output_png img"; // JupyterLab's, and Notebook 6's
const GONE_AFTER_MS = 3000;
const SAVE_WAIT_MS = 1500;
const KEY_CODE_S = 83; // the same on every keyboard layout

/** Keeps a figure's outputs in the notebook covered by live views, and their pictures current. */
class NotebookFigure {
  /** @type {Map<HTMLElement, View | null>} each picture, and its cover */ covers = new Map();
  /** @type {Map<HTMLElement, HTMLElement>} the element around each cover, which has the layout */
  frames = new Map();
  /** @type {View | null} the view that has the keyboard focus */ focusedView = null;
  /** @type {{slide: number, latest: number} | null} see resumePicture */ resumed = null;
  connected = true;
  changed = false; // whether a frame has arrived since the last save
  lastState = "";
  goneTimer = 0;
  onPictureUpdated = () => {};

  /** @param {any} model anywidget's  @param {AbortSignal} signal */
  constructor(model, signal) {
    this.model = model;
    this.figure = new Figure((message) => this.connected && model.send(message), false);
    this.figure.watchWindow(signal);
    model.on("msg:custom", this.receive.bind(this));
    model.on("change:_picture", () => this.update());
    model.on("change:_layout_css", () => this.applyLayout());

    // ipywidgets notifies a model of a restart. Only JupyterLab's kernel reports a closed tab.
    const disconnect = () => {
      for (const [still, view] of this.covers) if (view && !signal.aborted) showStoppedNote(still);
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
    signal.addEventListener("abort", () => {
      page.disconnect();
      disconnect();
    });
    addEventListener("keydown", (event) => this.keyDown(event), { capture: true, signal });
    const forgetDetachedView = () => {
      if (this.detachedView) this.focusedView = null;
    };
    addEventListener("pointerdown", forgetDetachedView, { signal });
    this.update();
  }

  /** The view that had the focus when its output was rebuilt, until a new view takes over. */
  get detachedView() {
    return this.focusedView?.root.isConnected ? null : this.focusedView;
  }

  /**
   * Handle a message from Python: a frame, or word that the picture has been updated.
   * @param {any} header
   * @param {DataView[]} buffers
   */
  async receive(header, [data]) {
    if (header.renewed) return this.onPictureUpdated();
    const hadImage = this.figure.image;
    this.changed = true;
    if (header.report_state) this.connected = true; // other frames may be from a dead kernel
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    this.figure.receive(header, bytes.slice());
    await this.figure.queue;
    if (header.report_state) this.lastState = "";
    if (header.report_state || !hadImage) this.update();
  }

  /** Find the figure's pictures. Cover them if the figure is live, and uncover them if not. */
  update(hasWaited = false) {
    const { figure, covers, connected } = this;
    const live = connected && figure.image;
    for (const image of connected ? document.querySelectorAll(PICTURES) : []) {
      const still = /** @type {HTMLElement} */ (image.parentElement);
      const { owner, role } = readLabel(image.getAttribute("src"));
      if (owner !== this.model.get("_label") || covers.has(still)) continue;
      still.dataset.role = role;
      covers.set(still, null);
    }
    for (const [still, view] of covers) {
      if (live && isInNotebook(still)) covers.set(still, view ?? this.cover(still));
      else this.uncover(still);
      // Forget a picture that was cleared, or that the notebook's next connection may cover.
      const isOutputPicture = Boolean(still.dataset.role);
      const isCleared = !isInNotebook(still) && (isOutputPicture || view);
      if (isCleared || (isOutputPicture && !connected)) covers.delete(still);
    }
    if (connected && covers.size && !figure.image) this.requestPixels();
    if (!live) return;
    for (const still of covers.keys()) still.style.display = figure.views.size ? "none" : "";
    if (this.detachedView) [...figure.views].at(-1)?.canvas.focus({ preventScroll: true });
    this.report(hasWaited);
  }

  /** Ask for a whole frame, unless one is on its way. Only a live kernel answers. */
  async requestPixels() {
    await this.figure.queue;
    if (!this.figure.image && !this.figure.lost) this.figure.requestWholeFrame();
  }

  /**
   * Put a live view after a picture, and return the view. A spare picture gets none.
   * @param {HTMLElement} still
   */
  cover(still) {
    if (still.dataset.role === "spare") return null;
    const view = new View(this.figure);
    still.after(still.dataset.role ? this.wrapInFrame(still, view) : view.root);
    view.canvas.addEventListener("pointerdown", () => this.resumePicture(still));
    view.canvas.addEventListener("focus", () => (this.focusedView = view));
    // A view also loses the focus when its output is rebuilt, and is then remembered.
    const forgetFocus = () => {
      if (this.focusedView === view && view.root.isConnected) this.focusedView = null;
    };
    view.canvas.addEventListener("blur", () => setTimeout(forgetFocus));
    // A player who leaves may be on the way to the Save button.
    for (const type of ["blur", "pointerleave"])
      view.canvas.addEventListener(type, () => this.requestPicture());
    return view;
  }

  /**
   * Return an element that lays out a view as the widget would, for an output with no widget.
   * @param {HTMLElement} still
   * @param {View} view
   */
  wrapInFrame(still, view) {
    const output = document.createElement("div");
    const frame = document.createElement("div");
    output.className = "jp-OutputArea-output";
    output.appendChild(frame).append(view.root);
    this.frames.set(still, frame);
    this.applyLayout();
    return output;
  }

  /** Apply the widget's `layout` to the elements from `wrapInFrame`. */
  applyLayout() {
    for (const frame of this.frames.values()) {
      frame.style.cssText = "box-sizing: border-box; max-width: 100%";
      for (const [name, value] of Object.entries(this.model.get("_layout_css")))
        frame.style.setProperty(name, value);
    }
  }

  /** Remove a picture's live view, and show the picture again. @param {HTMLElement} still */
  uncover(still) {
    this.frames.get(still)?.parentElement?.remove();
    this.frames.delete(still);
    this.covers.get(still)?.remove();
    this.covers.set(still, null);
    const { live, spare, width } = this.model.get("_picture");
    const isWidgetPicture = still instanceof HTMLImageElement;
    const spareShowsInstead = isWidgetPicture && spare && !this.connected;
    still.style.display = spareShowsInstead ? "none" : "";
    if (isWidgetPicture && width)
      Object.assign(still, { width, src: `data:image/png;base64,${live ?? spare}` });
  }

  /** Return the outputs in JupyterLab's document that hold a picture of the figure. */
  findOutputs() {
    const found = [];
    for (const { outputs } of this.model.widget_manager?.context?.model.cells ?? []) {
      for (let index = 0; index < (outputs?.length ?? 0); index++) {
        const { owner, role, slide } = readLabel(outputs.get(index).data?.["image/png"]);
        if (owner === this.model.get("_label")) found.push({ outputs, index, role, slide });
      }
    }
    return found;
  }

  /** Put the latest picture in an output that `findOutputs` returned. @param {any} found */
  updateOutput({ outputs, index, role }) {
    const picture = this.model.get("_picture");
    const png = picture[role];
    const old = outputs.get(index).data;
    if (!png || png === old["image/png"].trim()) return;
    const data = { "image/png": png, "text/plain": old["text/plain"] };
    const metadata = { "image/png": { width: picture.width } };
    outputs.set(index, { output_type: "display_data", data, metadata });
  }

  /**
   * Put the picture in the latest slide's outputs, and return whether Python can leave that to this
   * script. Python's own updates no longer find an output once the page is reloaded or the cell is
   * moved.
   */
  storePicture() {
    const label = this.model.get("_label");
    const picture = this.model.get("_picture");
    const found = this.findOutputs();
    const resumed = this.resumed?.latest === picture.slide ? this.resumed?.slide : null;
    for (const each of found)
      if ([picture.slide, resumed].includes(each.slide)) this.updateOutput(each);
    // Notebook 6 saves the data that is set here, and goes on showing the widget.
    for (const cell of this.model.widget_manager?.notebook?.get_cells?.() ?? []) {
      for (const output of cell.output_area?.outputs ?? []) {
        const { owner, role, slide } = readLabel(output.data?.["image/png"]);
        if (owner !== label) continue;
        const png = (slide === picture.slide && picture[role]) || output.data["image/png"];
        output.data = { "image/png": png, "text/plain": output.data["text/plain"] };
      }
    }
    return found.length > 0;
  }

  /**
   * If the latest slide's output was deleted, update the picture of the clicked output instead.
   * @param {HTMLElement} still
   */
  resumePicture(still) {
    const found = this.findOutputs();
    const latest = this.model.get("_picture").slide;
    if (found.some((each) => each.slide === latest)) return;
    const { slide } = readLabel(still.querySelector("img")?.getAttribute("src"));
    this.resumed = { slide, latest };
  }

  /**
   * Send Python the state of the figure's outputs, if it has changed. That they are all gone is
   * sent only after a wait.
   * @param {boolean} hasWaited
   */
  report(hasWaited) {
    const stills = [...this.covers.keys()].filter(isInNotebook);
    const stores = this.storePicture();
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

  /** Ask Python for a new picture, if the figure has changed. */
  requestPicture() {
    if (!this.changed) return;
    const events = this.figure.events.splice(0); // input that was waiting its turn comes first
    if (events.length) this.figure.send({ events });
    this.figure.post({ notebook: { renew: true } });
  }

  /**
   * Pass keys to a detached view, and delay Ctrl+S until the picture is up to date.
   * @param {KeyboardEvent & {pictures?: Promise<void>[]}} event
   */
  keyDown(event) {
    if (event.target === document.body) this.detachedView?.keyDown(event);
    const saves =
      (event.ctrlKey || event.metaKey) && event.keyCode === KEY_CODE_S && event.isTrusted;
    if (!(saves && this.connected && this.changed)) return;
    // Hold Ctrl+S back until every figure has a new picture, and then dispatch it again.
    this.requestPicture();
    this.changed = false;
    event.pictures ??= [];
    const { pictures } = event;
    /** @type {Promise<void>} */
    const updated = new Promise((resolve) => {
      this.onPictureUpdated = resolve;
      setTimeout(resolve, SAVE_WAIT_MS);
    });
    pictures.push(updated);
    if (pictures.length > 1) return;
    if (window === top) {
      event.preventDefault(); // but not in an iframe, whose host may ignore synthetic keys
      event.stopPropagation();
    }
    setTimeout(async () => {
      await Promise.all(pictures);
      const classic = this.model.widget_manager?.notebook; // which ignores keys in a widget
      if (classic?.save_checkpoint) classic.save_checkpoint();
      else document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", event));
    });
  }

  /** Show the figure in a widget's element. @param {HTMLElement} el */
  render(el) {
    const still = el.appendChild(new Image());
    still.style.maxWidth = "100%";
    // A minimum height makes the observer fire when `el` is added to the page or removed from it.
    Object.assign(el.style, { minWidth: "0", maxWidth: "100%", minHeight: "1px" });
    const watcher = new ResizeObserver(() => {
      if (!this.covers.has(still)) this.covers.set(still, null);
      this.update();
    });
    watcher.observe(el);
    this.covers.set(still, null);
    this.update();
    return () => {
      watcher.disconnect();
      still.remove();
      this.update();
    };
  }
}

/** Return the figure, role and slide from the label of a PNG file in base 64. @param {any} png */
function readLabel(png) {
  const start = String(png).match(/iVBORw0K[\w+/]{152}/)?.[0] ?? "";
  const [, owner, role, slide] = atob(start).match(/(mplgames \w{32}) (live|spare) (\d+);/) ?? [];
  return { owner, role, slide: Number(slide) };
}

/** Add a note under a picture, to say that the kernel has stopped. @param {HTMLElement} still */
function showStoppedNote(still) {
  const note = "<div><i>The kernel has stopped. Run the cell to bring this back to life.</i></div>";
  still.insertAdjacentHTML(still.dataset.role ? "beforeend" : "afterend", note);
}

/**
 * Return whether a picture is in an output, even one that JupyterLab has detached because it is
 * scrolled out of view.
 * @param {Element} still
 */
function isInNotebook(still) {
  return still.isConnected || still.closest(".jp-OutputArea") !== null;
}

/** Return whether a node is an image or contains one. @param {Node} node */
function hasImage(node) {
  return node instanceof Element && (node.matches("img") || node.querySelector("img") !== null);
}

/**
 * Show the picture, and explain why it is not live.
 * @param {{model: any, el: HTMLElement}} widget
 */
function renderInOldBrowser({ model, el }) {
  const { live, spare, width } = model.get("_picture");
  const src = `data:image/png;base64,${live ?? spare}`;
  if (width) el.append(Object.assign(new Image(), { width, src }));
  el.append(Object.assign(document.createElement("div"), { textContent: TOO_OLD }));
}

/** Return the widget's hooks. anywidget calls this once for each figure. */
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
