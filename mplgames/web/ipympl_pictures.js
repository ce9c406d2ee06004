// JupyterLab saves the outputs of one of ipympl's figures as plain pictures, which any reader can
// show. The page keeps the live widget. If it is reloaded while the kernel runs, a note in each
// picture's metadata brings the widget back.

const VIEW = "application/vnd.jupyter.widget-view+json";
const FIGURES = Symbol.for("mplgames.ipympl"); // each figure has its own copy of this module
const PICTURE_WAIT_MS = 1500;
const PAUSE_MS = 200;
const KEY_CODE_S = 83; // the same on every keyboard layout

/** One of ipympl's figures, and the pictures to save in place of its outputs. */
class KeptFigure {
  /** @type {WeakMap<object, string>} each output's PNG file in base 64 */ pictures = new WeakMap();
  /** @type {HTMLElement | undefined} the view that has the keyboard focus */ focused;
  /** @type {(png?: string) => void} */ onPicture = () => {};
  changed = true; // whether the figure has changed since the last picture
  /** @type {string | undefined} Python's picture from when the figure closed */ finalPicture;
  renewal = Promise.resolve();

  /** @param {any} model anywidget's  @param {any} canvas ipympl's  @param {AbortSignal} signal */
  constructor(model, canvas, signal) {
    this.model = model;
    this.canvas = canvas;
    this.context = model.widget_manager.context;
    /**
     * For the ID of the canvas, and of each box that it is in, all of ipympl's canvases in there.
     * @type {Map<string, any[]>}
     */
    this.holders = new Map([[canvas.model_id, [canvas]]]);
    model.on("msg:custom", (/** @type {any} */ { type, png }) => {
      if (type === "picture") this.onPicture(png);
      else if (type === "closed") this.onClosed(png);
    });
    canvas.on("msg:custom", () => (this.changed = true));
    const options = { capture: true, signal };
    document.addEventListener("focusin", () => this.findFocusedView(), options);
    document.addEventListener("focusout", () => this.onFocusOut(), options);
    document.addEventListener("pointerup", (event) => this.recordInput(event), options);
    document.addEventListener("keydown", (event) => this.keyDown(event), options);
    this.restoreWidgets();
    model.send({ type: "started" });
  }

  /** Return each output in the notebook, with its cell and its index in that cell. */
  outputs() {
    const cells = [...this.context.model.cells];
    return cells.flatMap((cell) => outputsOf(cell).map((output, i) => ({ output, cell, i })));
  }

  /** Return whether an output shows this figure, alone or in a box. @param {any} output */
  isShownIn(output) {
    return this.holders.has(output.data[VIEW]?.model_id);
  }

  /** Return the outputs that show this figure. */
  ownOutputs() {
    return this.outputs().filter(({ output }) => this.isShownIn(output));
  }

  /** Find the outputs that show the figure inside a box. */
  async findBoxes() {
    const manager = this.model.widget_manager;
    for (const { output } of this.outputs()) {
      const id = output.data[VIEW]?.model_id;
      if (!manager.has_model(id)) continue;
      const canvases = canvasesIn(await manager.get_model(id).catch(() => null));
      if (canvases.includes(this.canvas)) this.holders.set(id, canvases);
      else this.holders.delete(id);
    }
  }

  /** Call `takePicture`, after any call that is under way. A failure must not stop a save. */
  renew() {
    this.renewal = this.renewal.then(() => this.takePicture()).catch(console.error);
    return this.renewal;
  }

  /** Bring the last output's picture up to date. Earlier ones stay as they were left. */
  async takePicture() {
    await this.findBoxes();
    const last = () => this.ownOutputs().at(-1)?.output;
    if (!last() || (!this.changed && this.pictures.has(last()))) return;
    this.changed = false;
    const png = await this.requestPicture();
    if (!png) this.changed = true; // a screenshot may show a prompt, so ask again next time
    // A cell may have shown the figure meanwhile.
    if (last()) this.pictures.set(last(), png ?? screenshot(this.canvas));
  }

  /**
   * Ask Python for a picture.
   * @returns {Promise<string | undefined>} a picture, unless the kernel is busy or gone
   */
  async requestPicture() {
    if (this.finalPicture) return this.finalPicture;
    if (!this.canvas.comm || !this.canvas.comm_live) return;
    return new Promise((resolve) => {
      this.onPicture = resolve;
      setTimeout(resolve, PICTURE_WAIT_MS);
      this.model.send({ type: "picture" });
    });
  }

  /**
   * Return a copy of an output that has a picture and no widget.
   * @param {any} output
   * @param {object} [note]
   */
  asPicture(output, note) {
    const isAlone = output.data[VIEW].model_id === this.canvas.model_id;
    const displayed = isAlone ? output.data["image/png"] : null;
    const png = this.pictures.get(output) ?? displayed ?? screenshot(this.canvas);
    return pictureOutput(this.canvas, png, note);
  }

  /** Turn the pictures that were saved of this figure back into widgets. */
  restoreWidgets() {
    for (const { output, cell, i } of this.outputs().reverse()) {
      const note = output.metadata.mplgames;
      if (note?.canvas !== this.canvas.model_id) continue;
      const data = { ...output.data, [VIEW]: note.view };
      if (note.view) cell.outputs.set(i, { output_type: "display_data", data, metadata: {} });
      else cell.sharedModel.updateOutputs(i, i + 1, []); // another picture restores the box
    }
  }

  /**
   * Put pictures on the page in place of a canvas that has been closed.
   * @param {string | null} fromPython null if the figure failed to draw
   */
  onClosed(fromPython) {
    const png = fromPython ?? screenshot(this.canvas);
    this.finalPicture = png;
    this.changed = true;
    this.onPicture(png); // a request that is under way gets no other answer
    const shown = this.ownOutputs();
    const last = shown.at(-1)?.output;
    if (last) this.pictures.set(last, png);
    for (const { output, cell, i } of shown)
      if (output.data[VIEW].model_id === this.canvas.model_id)
        cell.outputs.set(i, this.asPicture(output));
  }

  /** Record which view of the figure has the focus, if any. */
  async findFocusedView() {
    const views = await Promise.all(Object.values(this.canvas.views ?? {}));
    this.focused = views.find(({ el }) => el.contains(document.activeElement))?.el;
  }

  /** Update the picture, since the player may next run a cell that shows the figure again. */
  onFocusOut() {
    if (this.focused) this.renew();
    this.focused = undefined;
  }

  /**
   * Return whether an event is for this figure. If so, mark the notebook as unsaved.
   * @param {Event} event
   */
  recordInput(event) {
    const canvas = this.focused?.querySelector(".jupyter-matplotlib-canvas-div");
    if (!canvas?.contains(/** @type {Node} */ (event.target))) return false;
    this.changed = true;
    this.context.model.dirty = true;
    return true;
  }

  /**
   * Dispatch Ctrl+S again just outside ipympl's canvas, which captures every key.
   * @param {KeyboardEvent} event
   */
  keyDown(event) {
    const saves = (event.ctrlKey || event.metaKey) && event.keyCode === KEY_CODE_S;
    if (!this.recordInput(event) || !saves) return;
    event.preventDefault();
    event.stopPropagation();
    this.focused?.dispatchEvent(new KeyboardEvent("keydown", event));
  }
}

/**
 * Return ipympl's canvases in a widget, which may be one of them or a box, in their order there.
 * @param {any} widget
 * @returns {any[]}
 */
function canvasesIn(widget) {
  if (widget?.get?.("_model_name") === "MPLCanvasModel") return [widget];
  return widget?.get?.("children")?.flatMap?.(canvasesIn) ?? [];
}

/**
 * Return the pixels of one of ipympl's canvases, as a PNG file in base 64.
 * @param {any} canvas
 * @returns {string}
 */
function screenshot(canvas) {
  return dataUrlOf(canvas).split(",")[1];
}

/**
 * Encode one of ipympl's canvases now, even if `deferStatePicture` is in force.
 * @param {any} canvas
 */
function dataUrlOf(canvas) {
  return HTMLCanvasElement.prototype.toDataURL.call(canvas.offscreen_canvas);
}

/**
 * ipympl encodes its whole canvas before it paints each frame, to keep a picture in the widget's
 * state. That is a fifth of a click's time, so put it off on this canvas until the frames pause.
 * @param {any} canvas
 * @param {AbortSignal} signal undoes this
 */
function deferStatePicture(canvas, signal) {
  let timer = 0;
  canvas.offscreen_canvas.toDataURL = () => {
    clearTimeout(timer);
    timer = setTimeout(() => canvas.set("_data_url", dataUrlOf(canvas)), PAUSE_MS);
    return canvas.get("_data_url");
  };
  signal.addEventListener("abort", () => delete canvas.offscreen_canvas.toDataURL);
}

/**
 * Return an output that is a picture of a canvas.
 * @param {any} canvas
 * @param {string} png
 * @param {object} [note] what `restoreWidgets` needs to bring the widget back
 */
function pictureOutput(canvas, png, note) {
  const data = { "image/png": png, "text/plain": `<${canvas.get("_figure_label")}>` };
  const metadata = { "image/png": { width: Math.round(canvas.size[0]) } };
  if (note) Object.assign(metadata, { mplgames: note });
  return { output_type: "display_data", data, metadata };
}

/**
 * Return a cell's outputs as an array.
 * @param {any} cell
 * @returns {any[]}
 */
function outputsOf({ outputs }) {
  return Array.from({ length: outputs?.length ?? 0 }, (_, i) => outputs.get(i));
}

/**
 * Have a notebook's file hold pictures of some figures. JupyterLab has no hook for what it writes,
 * so three methods are wrapped on this one notebook, until `undo` is called.
 * @param {any} context JupyterLab's handle on the notebook and its file
 */
function hookSaving(context) {
  /** @type {Set<KeptFigure>} */ const figures = new Set();
  const notebook = context.model;
  const originals = { save: context.save, saveAs: context.saveAs };
  const originalToJSON = notebook.toJSON;
  for (const [name, save] of Object.entries(originals)) {
    context[name] = async (/** @type {any[]} */ ...args) => {
      await Promise.all([...figures].map((figure) => figure.renew()));
      return save.apply(context, args);
    };
  }
  /** Return what to save of an output: a picture of each figure in it. @param {any} output */
  const toSave = (output) => {
    const kept = [...figures].filter((figure) => figure.isShownIn(output));
    if (!kept.length) return [output.toJSON()];
    const view = output.data[VIEW];
    const figureOf = (/** @type {any} */ canvas) => kept.find((each) => each.canvas === canvas);
    const canvases = kept[0].holders.get(view.model_id) ?? [];
    return canvases
      .filter((canvas) => figureOf(canvas) || canvas.image.src) // a plot may never have been drawn
      .map((canvas, i) => {
        const note = { canvas: kept[0].canvas.model_id, view: i === 0 ? view : null };
        const figure = figureOf(canvas);
        if (figure) return figure.asPicture(output, note);
        return pictureOutput(canvas, screenshot(canvas), note);
      });
  };
  notebook.toJSON = () => {
    const file = originalToJSON.call(notebook);
    const found = [...figures].flatMap((figure) => figure.ownOutputs());
    for (const [index, cell] of [...notebook.cells].entries())
      if (found.some((each) => each.cell === cell))
        file.cells[index].outputs = outputsOf(cell).flatMap(toSave);
    return file;
  };
  const undo = () => {
    Object.assign(context, originals);
    notebook.toJSON = originalToJSON;
    delete context[FIGURES];
  };
  return { figures, undo };
}

export default {
  /** What anywidget calls, once for each figure. @param {{model: any}} widget */
  async initialize({ model }) {
    const manager = model.widget_manager;
    const context = manager?.context; // only JupyterLab and Notebook 7 have one
    if (!context?.model?.cells || !manager.has_model(model.get("canvas_id"))) return;
    const canvas = await manager.get_model(model.get("canvas_id"));
    const stop = new AbortController();
    const figure = new KeptFigure(model, canvas, stop.signal);
    deferStatePicture(canvas, stop.signal);
    context[FIGURES] ??= hookSaving(context);
    const hook = context[FIGURES];
    hook.figures.add(figure);
    stop.signal.addEventListener("abort", () => {
      hook.figures.delete(figure);
      if (!hook.figures.size) hook.undo();
    });
    context.disposed.connect(() => stop.abort());
    // A box outlives its canvas, as when the kernel shuts down, and must still be saved.
    return async () => {
      await figure.renew();
      if (!figure.ownOutputs().length) stop.abort();
    };
  },
};
