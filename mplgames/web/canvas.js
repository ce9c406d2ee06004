// The browser's half of mplgames.web: it paints frames, and forwards input to Python.
// frames.py describes the format of a frame, and events.py turns the input into matplotlib events.

import { Toolbar, TOOLBAR_STYLE } from "./toolbar.js";

/**
 * @typedef {{keys?: string[] | null, wheel?: boolean, width?: number | null, title?: string,
 *   figure_width: number, ratio: number, toolbar?: import("./toolbar.js").Tools, cursor?: string,
 *   scrolls?: boolean, zooms?: boolean, escape?: boolean, printed?: string}} Settings
 * @typedef {{number: number, answer?: "now" | "later", size?: [number, number], bands?: number[][],
 *   runs?: number, jpeg?: boolean, settings?: Partial<Settings>, handled?: number[],
 *   announce?: string, report_state?: boolean, to?: number | null, copy?: string,
 *   download?: string[]}} Header
 * @typedef {{type: string, [detail: string]: unknown}} Input
 */

/** The message to show in place of a live figure, or "" if this browser can show one. */
export const TOO_OLD =
  "DecompressionStream" in window && "at" in Array.prototype
    ? ""
    : "This browser is too old for a live figure. Use Safari 16.4, Firefox 113, Chrome 92 or later.";

const LONG_PRESS_MS = 400;
const LAZY_ACK_MS = 1500;
const REPLY_LOST_AFTER_MS = 5000;
const USUAL_ROUND_TRIP_MS = 50; // TCP often delays a frame by 40 ms
const WHEEL_STEP_PIXELS = 40; // a touchpad's small scrolls are added up to this
const BYTES_PER_RUN = 12; // a gap, a length and a colour
const MAX_IN_FLIGHT = 4;
const MOTIONS = ["mousemove", "pointermove", "wheel"];
const RELOAD_KEYS = /^(ctrl\+|shift\+)?f5$/;
const SAVE_KEYS = /^(ctrl|cmd)\+s$/;
const NOTEBOOK_KEYS = /^((shift\+)?tab|(ctrl|cmd)\+s|\w+\+enter)$/;
const NOT_CAPTURED_BY_DEFAULT = /^(ctrl|alt|cmd)\+|(^|\+)(f\d+|escape|tab)$/;
const MODIFIER_KEYS = ["Control", "Alt", "Shift", "Meta"];
const STYLE = `
div.mplgames.mplgames { max-width: 100%; position: relative; overflow: visible; }
.mplgames canvas { display: block; max-width: 100%; outline: none; touch-action: none;
  user-select: none; -webkit-user-select: none; -webkit-touch-callout: none;
  -webkit-tap-highlight-color: transparent; }
.mplgames canvas:focus-visible { outline: 2px solid #4c8dff80; outline-offset: -2px; }
.mplgames pre { max-height: 15em; margin: 4px 0; overflow: auto; white-space: pre-wrap; }
.mplgames pre:empty { display: none; }
.mplgames [aria-live] { position: absolute; top: 0; width: 1px; height: 1px; overflow: hidden;
  clip-path: inset(50%); }`;

/** One figure: its pixels, its views, and its connection to Python. */
export class Figure {
  /** @type {Set<View>} */ views = new Set();
  /** @type {Settings} */ settings = { figure_width: 0, ratio: 1 };
  /** @type {ImageData | null} */ image = null;
  /** @type {Input[]} */ events = [];
  painted = 0; // the number of the last frame that was painted
  arrivedAt = 0; // when that frame arrived
  lost = false; // whether a frame was missed, so that the image is wrong until a whole frame comes
  inputsSinceFrame = 0; // how many input messages were sent since the last frame
  firstSerial = Math.floor(Math.random() * 1e9); // so that a tab knows which replies are its own
  serial = this.firstSerial;
  /** @type {number[]} the serial numbers of the messages that await a reply */ awaited = [];
  busySince = 0; // when Python began to handle the latest of those messages
  busyMs = 0; // how long Python took to handle the previous one
  motionTimer = 0;
  focused = false;
  lastState = "";
  ackTimer = 0;
  stateTimer = 0;
  queue = Promise.resolve();

  /** @param {(message: object) => void} post  @param {boolean} isPage */
  constructor(post, isPage) {
    this.post = post;
    this.isPage = isPage;
  }

  /** Send Python a message, which also acknowledges the frames painted so far. */
  send(more = {}) {
    clearTimeout(this.ackTimer);
    this.ackTimer = 0;
    const waited = Math.round(performance.now() - this.arrivedAt) / 1000;
    this.post({ painted: this.painted, waited, events: [], ...more });
  }

  /**
   * Queue an input event for Python. Events that must wait are sent as one message.
   * @param {Input} event
   */
  forward(event) {
    if (isHover(this.events.at(-1)) && isHover(event)) this.events.pop();
    this.events.push(event);
    this.sendInput();
  }

  /** Send the queued input, now or when it is due. Return whether it was or soon will be sent. */
  sendInput() {
    clearTimeout(this.motionTimer);
    if (!this.events.length) return false;
    const isMotion = this.events.every((event) => MOTIONS.includes(event.type));
    const awaited = this.awaited.length;
    // Motion is timed to arrive just as Python finishes the previous message. Any sooner, and a
    // backlog would build. Any later, and Python would sit idle while its frame is on the way.
    const isFull = awaited >= MAX_IN_FLIGHT || (awaited - 1) * this.busyMs > USUAL_ROUND_TRIP_MS;
    const isHeld = isMotion ? isFull : awaited > 0 && this.inputsSinceFrame >= MAX_IN_FLIGHT;
    let pause = 0;
    if (isHeld) pause = REPLY_LOST_AFTER_MS;
    else if (isMotion && awaited) pause = this.busyMs;
    const wait = this.busySince + pause - performance.now();
    if (wait > 0) {
      this.motionTimer = setTimeout(() => this.sendInput(), Math.ceil(wait));
      return !isHeld;
    }
    this.inputsSinceFrame += 1;
    this.serial += 1;
    const reply = this.inputsSinceFrame >= MAX_IN_FLIGHT || isMotion;
    this.send({ events: this.events.splice(0), serial: this.serial, reply });
    if (reply) this.awaited.push(this.serial);
    this.busySince = performance.now();
    return true;
  }

  /**
   * Queue a frame from Python, so that frames are painted in order.
   * @param {Header} header
   * @param {Uint8Array<ArrayBuffer>} data
   */
  receive(header, data) {
    const arrivedAt = performance.now();
    this.queue = this.queue.then(() => this.paint(header, data, arrivedAt)).catch(console.error);
  }

  /**
   * Decode a frame, show it in every view, run its commands, and acknowledge it.
   * @param {Header} header
   * @param {Uint8Array<ArrayBuffer>} data
   * @param {number} arrivedAt
   */
  async paint(header, data, arrivedAt) {
    const count = header.runs ?? 0;
    const runs = count ? await inflate(data, count) : [];
    const jpeg = header.jpeg ? await createImageBitmap(new Blob([data])) : null;
    if (header.size) {
      this.image = new ImageData(...header.size);
      this.lost = false;
    } else if (header.number !== this.painted + 1) this.requestWholeFrame();
    if (this.image && !this.lost) {
      const pixels = new Int32Array(this.image.data.buffer);
      let end = 0;
      for (let i = 0; i < count; i++) {
        const start = end + runs[i];
        end = start + runs[count + i];
        pixels.fill(runs[2 * count + i], start, end);
      }
    }
    this.painted = header.number;
    this.arrivedAt = arrivedAt;
    Object.assign(this.settings, header.settings);
    for (const view of this.views) view.show(header, jpeg);
    jpeg?.close();
    if (header.report_state) this.lastState = "";
    if (header.report_state || header.size || header.settings?.width !== undefined)
      this.reportState();
    if (header.to === null || this.sentByThisTab(header.to)) this.copyOrDownload(header);
    const [handledSerial, took] = header.handled ?? [-1, 0];
    if (this.sentByThisTab(handledSerial)) {
      this.awaited = this.awaited.filter((serial) => serial > handledSerial);
      const freeAt = this.arrivedAt - USUAL_ROUND_TRIP_MS + (this.awaited.length - 1) * took;
      this.busySince = Math.max(this.busySince, freeAt);
      this.busyMs = took;
    }
    this.inputsSinceFrame = 0;
    if (this.sendInput()) return;
    if (header.answer === "now") this.send({ holding: this.events.length > 0 });
    else if (header.answer) this.ackTimer ||= setTimeout(() => this.send(), LAZY_ACK_MS);
  }

  /** Copy the text or download the file that a frame brings. @param {Header} header */
  async copyOrDownload({ copy, download }) {
    if (download) {
      const href = `data:application/octet-stream;base64,${download[1]}`;
      Object.assign(document.createElement("a"), { download: download[0], href }).click();
    }
    if (!copy) return;
    try {
      await navigator.clipboard.writeText(copy);
      this.send({ copied: copy });
    } catch {
      // Safari refuses once the click is over, and a page on plain HTTP has no clipboard.
      prompt("Copy this:", copy);
    }
  }

  /**
   * Return whether this tab sent the input message with this serial number.
   * @param {number} [serial]
   */
  sentByThisTab(serial = -1) {
    return this.firstSerial < serial && serial <= this.serial;
  }

  /** Ask Python for a whole frame. */
  requestWholeFrame() {
    this.lost = true;
    this.send({ lost: true });
  }

  /** Send Python the figure's visibility, focus and available size, if they have changed. */
  reportState() {
    clearTimeout(this.stateTimer);
    this.stateTimer = setTimeout(() => {
      const shown = [...this.views].filter((view) => view.root.isConnected);
      const widest = Math.max(0, ...shown.map((view) => sizeOf(view.root).width));
      const squeezed = widest > 0 && widest < (this.settings.width ?? this.settings.figure_width);
      const squeezedWidth = squeezed ? widest : null;
      const room = this.isPage ? sizeOf(document.querySelector("main")) : null;
      const hasKeys = shown.some((view) => view.canvas.matches(":focus"));
      this.focused = this.isPage ? document.hasFocus() : hasKeys;
      const toolbarHeight = shown[0]?.toolbar.root.offsetHeight ?? 0;
      const state = {
        visible: shown.length > 0 && !document.hidden,
        focused: this.focused,
        width: room ? room.width : squeezedWidth,
        height: room ? room.height - toolbarHeight : null,
        ratio: devicePixelRatio,
        touch: matchMedia("(pointer: coarse)").matches,
      };
      if (JSON.stringify(state) === this.lastState) return;
      this.lastState = JSON.stringify(state);
      this.send({ state });
    });
  }

  /**
   * Report each change of the window's size, visibility, zoom or screen.
   * @param {AbortSignal} signal
   */
  watchWindow(signal) {
    const watchRatio = () => {
      const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
      const onChange = () => {
        this.reportState();
        watchRatio();
      };
      query.addEventListener("change", onChange, { once: true, signal });
    };
    watchRatio();
    addEventListener("resize", () => this.reportState(), { signal });
    document.addEventListener("visibilitychange", () => this.reportState(), { signal });
  }
}

/** One canvas element that shows a figure. */
export class View {
  root = document.createElement("div");
  canvas = document.createElement("canvas");
  announcements = document.createElement("div");
  printed = document.createElement("pre");
  toolbar = new Toolbar(this.canvas, (name) => this.figure.forward({ type: "toolbar", name }));
  stop = new AbortController();
  resizeObserver = new ResizeObserver(() => this.figure.reportState());
  /** @type {Map<string, string>} the name of each key that is held, by its physical code */
  heldKeys = new Map();
  /** @type {PointerEvent | null} */ lastPointer = null;
  pressTimer = 0;
  scrolled = 0;
  isPressed = false; // whether a button that went down on the canvas is still held
  hasMouse = false; // whether Python has been told that the mouse is over the canvas

  /** @param {Figure} figure */
  constructor(figure) {
    this.figure = figure;
    const style = document.createElement("style");
    style.textContent = STYLE + TOOLBAR_STYLE;
    this.root.className = "mplgames";
    this.root.append(style, this.canvas, this.toolbar.root, this.announcements, this.printed);
    Object.assign(this.canvas, { tabIndex: 0, width: 0, height: 0 });
    this.canvas.setAttribute("role", "application");
    this.announcements.setAttribute("aria-live", "polite");
    this.listenToMouse();
    this.listenToFingers();
    this.listenToKeys();
    this.resizeObserver.observe(this.root);
    figure.views.add(this);
    figure.lastState = "";
    if (!figure.image) figure.requestWholeFrame();
    this.show({ number: 0, settings: figure.settings });
  }

  /** Remove the view from the page, and stop its listeners. */
  remove() {
    this.stop.abort();
    this.resizeObserver.disconnect();
    this.root.remove();
    this.figure.views.delete(this);
    this.figure.reportState();
  }

  /**
   * Apply a frame's settings, and paint the rows that changed.
   * @param {Header} header
   * @param {ImageBitmap | null} jpeg
   */
  show(header, jpeg = null) {
    const { canvas, printed, toolbar } = this;
    const { image, settings, lost, isPage } = this.figure;
    if (header.announce !== undefined) this.announcements.textContent = header.announce;
    if (header.settings?.printed) {
      printed.textContent = header.settings.printed;
      printed.scrollTop = printed.scrollHeight;
    }
    if (header.settings) {
      toolbar.show(settings.toolbar ?? null);
      canvas.style.cursor = settings.cursor ?? "";
      canvas.ariaLabel = settings.title ?? "";
      if (!isPage) this.root.style.width = `${settings.width ?? settings.figure_width}px`;
    }
    if (!image || lost) return;
    canvas.style.width = `${image.width / settings.ratio}px`;
    toolbar.root.style.maxWidth = canvas.style.width;
    const resized = canvas.width !== image.width || canvas.height !== image.height;
    if (resized) [canvas.width, canvas.height] = [image.width, image.height];
    const context = canvas.getContext("2d");
    if (jpeg) context?.drawImage(jpeg, 0, 0);
    const bands = resized ? [[0, image.height]] : (header.bands ?? []);
    for (const [top, bottom] of bands)
      context?.putImageData(image, 0, 0, 0, top, image.width, bottom - top);
  }

  /**
   * Add one listener to the canvas for several types of event.
   * @template {keyof HTMLElementEventMap} K
   * @param {K[]} types
   * @param {(event: HTMLElementEventMap[K]) => void} listener
   */
  on(types, listener) {
    for (const type of types) this.canvas.addEventListener(type, listener, { passive: false });
  }

  /**
   * Queue a mouse or pointer event for Python, with its position as fractions of the canvas.
   * @param {MouseEvent} event
   */
  forward(event, details = {}) {
    const box = this.canvas.getBoundingClientRect();
    // A mouse event's position is rounded down, but the matching pointer event's is exact.
    const last = this.lastPointer;
    const at = last?.timeStamp === event.timeStamp ? last : event;
    const x = (at.clientX - box.left) / box.width;
    const y = (at.clientY - box.top) / box.height;
    const time = Math.round(event.timeStamp) / 1000;
    this.figure.forward({ type: event.type, x, y, time, modifiers: modifiers(event), ...details });
  }

  /** Return whether an event's position is inside the canvas. @param {MouseEvent} event */
  containsPoint({ clientX, clientY }) {
    const { left, right, top, bottom } = this.canvas.getBoundingClientRect();
    return left <= clientX && clientX < right && top <= clientY && clientY < bottom;
  }

  /**
   * Send Python a mouseenter or mouseleave event, if that is a change.
   * @param {MouseEvent} event
   * @param {boolean} isInside
   */
  setMouseInside(event, isInside) {
    if (isInside === this.hasMouse) return;
    this.hasMouse = isInside;
    this.forward(event, { type: isInside ? "mouseenter" : "mouseleave" });
  }

  /** Forward the mouse's buttons, motion and wheel. */
  listenToMouse() {
    this.on(["mousedown", "mouseup", "mousemove"], (event) => {
      this.isPressed = event.type === "mousedown" || (this.isPressed && event.buttons > 0);
      this.forward(event, { button: event.button, buttons: event.buttons, clicks: event.detail });
      if (event.type === "mouseup" && !this.isPressed)
        this.setMouseInside(event, this.containsPoint(event));
    });
    this.on(["mouseenter"], (event) => this.setMouseInside(event, true));
    // WebKit sends a false mouseleave just before each mouseup, which would cancel the click.
    this.on(["mouseleave"], (event) => {
      if (!this.isPressed) this.setMouseInside(event, false);
    });
    // Unless touchstart is cancelled, a long press on an iPad selects the nearest text.
    this.on(["mousedown", "contextmenu", "auxclick", "touchstart", "touchend"], capture);
    this.on(["wheel"], (event) => {
      const { settings, focused } = this.figure;
      // A plot zooms with Ctrl, or along one axis with X or Y. Over a game, Ctrl zooms the browser.
      const zoomKey =
        event.ctrlKey || [...this.heldKeys.values()].some((key) => /^[xy]$/.test(key));
      const isCaptured =
        settings.scrolls || (settings.zooms && zoomKey) || (settings.wheel && !event.ctrlKey);
      if (!isCaptured && (event.ctrlKey || !focused)) return;
      if (isCaptured) capture(event);
      this.scrolled += event.deltaMode ? event.deltaY * WHEEL_STEP_PIXELS : event.deltaY;
      if (Math.abs(this.scrolled) < WHEEL_STEP_PIXELS) return;
      this.forward(event, { step: -Math.sign(this.scrolled) });
      this.scrolled = 0;
    });
  }

  /** Forward touches and the stylus, and detect long presses. */
  listenToFingers() {
    this.on(["pointerdown", "pointermove", "pointerup", "pointercancel"], (event) => {
      this.lastPointer = event;
      if (event.type === "pointerdown") {
        this.canvas.setPointerCapture(event.pointerId); // so that a release outside arrives
        this.canvas.focus({ preventScroll: true });
      }
      if (!isFinger(event)) return;
      event.preventDefault(); // or mouse events would follow
      this.forward(event, { finger: event.pointerId, first: event.isPrimary });
      // A long press is timed here, so that a slow network cannot turn a tap into one.
      if (event.type !== "pointermove") clearTimeout(this.pressTimer);
      if (event.type === "pointerdown") {
        const hold = () => this.figure.forward({ type: "longpress" });
        this.pressTimer = setTimeout(hold, LONG_PRESS_MS);
      }
    });
  }

  /** Forward keys, and release them all when the focus changes. */
  listenToKeys() {
    // Listen on the window in the capture phase, to run before the notebook's shortcuts.
    const options = { capture: true, signal: this.stop.signal };
    const { isPage } = this.figure;
    const pressed = (/** @type {KeyboardEvent} */ event) => {
      const target = event.composedPath()[0];
      const clicksButton = target instanceof HTMLButtonElement && /^(Enter| )$/.test(event.key);
      if (isPage ? !clicksButton : target === this.canvas) this.keyDown(event);
    };
    addEventListener("keydown", pressed, options);
    addEventListener("keyup", (event) => this.keyUp(event.code), options);
    const focusChanged = () => {
      for (const code of this.heldKeys.keys()) this.keyUp(code);
      this.figure.reportState();
    };
    for (const type of ["focus", "blur"])
      (isPage ? window : this.canvas).addEventListener(type, focusChanged, options);
  }

  /**
   * Forward a key press. If the figure wants the key, keep the browser from acting on it.
   * @param {KeyboardEvent} event
   */
  keyDown(event) {
    const { isPage, settings } = this.figure;
    const key = keyName(event);
    const { code } = event;
    const { keys } = settings;
    const isCharacter = key.length === 1;
    const isListed = keys
      ? keys.includes(isCharacter ? key.toLowerCase() : key)
      : (key === "escape" && settings.escape) || !NOT_CAPTURED_BY_DEFAULT.test(key);
    // Ctrl+S is always wanted: the list of keys lags behind Python, and a saved page is useless.
    const wanted = isListed || SAVE_KEYS.test(key);
    const allowed = !RELOAD_KEYS.test(key) && (isPage || !NOTEBOOK_KEYS.test(key));
    const isCaptured = wanted && allowed;
    if (isPage && event.key === "Tab" && !settings.toolbar) capture(event); // keeps the focus
    if (isCaptured && !MODIFIER_KEYS.includes(event.key)) capture(event);
    // As in a text field: a stray X must not cut the cell, nor Shift+Down select the next.
    if (isCharacter || event.key.startsWith("Arrow")) event.stopPropagation();
    if (isCaptured || isCharacter || (allowed && !keys) || (isPage && key === "escape")) {
      this.heldKeys.set(code, key);
      this.figure.forward({ type: "keydown", key, code, modifiers: modifiers(event) });
    }
    if (key === "escape" && !isCaptured && !isPage) {
      this.canvas.blur();
      /** @type {HTMLElement | null} */ (this.root.closest("[tabindex]"))?.focus();
    }
  }

  /** Forward the release of a key whose press was forwarded. @param {string} code */
  keyUp(code) {
    const key = this.heldKeys.get(code);
    if (this.heldKeys.delete(code)) this.figure.forward({ type: "keyup", key, code });
  }
}

/** Return whether an event is a mouse move with no button held. @param {Input} [event] */
function isHover(event) {
  return event?.type === "mousemove" && !event.buttons;
}

/**
 * Return whether an event is a touch. A stylus counts while it touches with no button held.
 * @param {PointerEvent} event
 */
function isFinger({ type, pointerType, button, buttons }) {
  const touches = type === "pointermove" ? buttons === 1 : button <= 0;
  return pointerType === "touch" || (pointerType === "pen" && touches);
}

/**
 * Return an element's size in whole CSS pixels. `clientWidth` may round up, and a picture of that
 * width would be squeezed and blurred.
 * @param {Element | null} element
 */
function sizeOf(element) {
  if (!element?.clientWidth) return { width: 0, height: 0 };
  const style = getComputedStyle(element);
  const whole = (/** @type {string} */ length) => Math.floor(parseFloat(length) + 0.05);
  return { width: whole(style.width), height: whole(style.height) };
}

/** Keep the browser and the notebook from acting on an event. @param {Event} event */
function capture(event) {
  if (event.cancelable) event.preventDefault();
  event.stopPropagation();
}

/**
 * Return matplotlib's names for the modifier keys that are held.
 * @param {MouseEvent | KeyboardEvent} event
 */
function modifiers(event) {
  const held = {
    ctrl: event.ctrlKey,
    alt: event.altKey,
    cmd: event.metaKey,
    shift: event.shiftKey,
  };
  return Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
}

/**
 * Return matplotlib's name for a key, such as "A", "left" or "ctrl+z".
 * @param {KeyboardEvent} event
 */
function keyName(event) {
  let key = event.key;
  if (MODIFIER_KEYS.includes(key)) return key === "Meta" ? "cmd" : key.toLowerCase();
  let held = event.getModifierState("AltGraph") ? [] : modifiers(event);
  if (key.length > 1) return [...held, key.toLowerCase().replace("arrow", "")].join("+");
  held = held.filter((name) => name !== "shift");
  if (held.length) {
    if (key > "~" && event.code.startsWith("Key")) key = event.code[3]; // as on a Russian layout
    key = event.shiftKey ? key.toUpperCase() : key.toLowerCase();
  }
  return [...held, key].join("+");
}

/**
 * Decompress a frame's buffer, which has three numbers for each run.
 * @param {Uint8Array<ArrayBuffer>} data
 * @param {number} count
 */
async function inflate(data, count) {
  const { readable, writable } = new DecompressionStream("deflate");
  const writer = writable.getWriter();
  writer.write(data);
  writer.close();
  // Read the stream directly: a Response or a Blob would queue behind the notebook's own work.
  const bytes = new Uint8Array(BYTES_PER_RUN * count);
  const reader = readable.getReader();
  let offset = 0;
  while (true) {
    const { value: chunk } = await reader.read();
    if (!chunk) break;
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return new Int32Array(bytes.buffer);
}
