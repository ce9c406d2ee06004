// The toolbar under a figure. toolbar.py supplies its state, and runs its buttons' actions.

/** @typedef {{tool: string, disabled: string[], message: string, band: number[] | null}} Tools */

/** Each button's name in Python, its label, and its icon as a 16 by 16 SVG path. */
const BUTTONS = [
  ["home", "Reset the view", "M1.5 8 8 2l6.5 6M3.5 6.5V14h3v-4h3v4h3V6.5"],
  ["back", "Back to the previous view", "M14 8H2m5-5L2 8l5 5"],
  ["forward", "Forward to the next view", "M2 8h12M9 3l5 5-5 5"],
  ["pan", "Pan", "M8 1v14M1 8h14M6 3l2-2 2 2M6 13l2 2 2-2M3 6 1 8l2 2M13 6l2 2-2 2"],
  ["zoom", "Zoom to a rectangle", "M2 6.5a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M10 10l4.5 4.5"],
  ["save_figure", "Download the figure", "M8 2v8M4.5 7 8 10.5 11.5 7M2 11v3h12v-3"],
];
export const TOOLBAR_STYLE = `
.mplgames [role=toolbar]:not([hidden]) { display: flex; align-items: center; gap: 2px;
  padding: 2px; contain: inline-size; font: 13px system-ui; }
.mplgames button { flex: none; display: flex; padding: 6px; border: 0; border-radius: 4px;
  background: none; color: inherit; cursor: pointer; }
@media (pointer: coarse) { .mplgames button { padding: 12px; } }
@media (hover: hover) { .mplgames button:enabled:hover { background: #8883; } }
.mplgames button:enabled[aria-pressed=true] { background: #4c8dff60; }
.mplgames button:disabled { opacity: 0.3; cursor: default; }
.mplgames svg { width: 16px; height: 16px; fill: none; stroke: currentColor; stroke-width: 1.5;
  stroke-linecap: round; stroke-linejoin: round; }
.mplgames-slot { flex: 1; align-self: stretch; display: flex; align-items: center;
  contain: size layout; }
.mplgames-message { flex: none; box-sizing: border-box; min-width: 100%; max-height: 28px;
  padding: 0 6px; overflow: hidden; line-height: 14px; text-align: right; pointer-events: none;
  font-variant-numeric: tabular-nums; }
.mplgames-band { position: absolute; box-sizing: border-box; border: 1px dashed black;
  outline: 1px solid #fffc; pointer-events: none; }`;

export class Toolbar {
  root = Object.assign(document.createElement("div"), { hidden: true });
  slot = Object.assign(document.createElement("span"), { className: "mplgames-slot" });
  message = Object.assign(document.createElement("span"), { className: "mplgames-message" });
  band = Object.assign(document.createElement("div"), { className: "mplgames-band", hidden: true });

  /** @param {HTMLCanvasElement} canvas  @param {(name: string) => void} press */
  constructor(canvas, press) {
    this.canvas = canvas;
    this.buttons = BUTTONS.map(([name, title, icon]) => {
      const innerHTML = `<svg viewBox="0 0 16 16"><path d="${icon}"/></svg>`;
      const button = Object.assign(document.createElement("button"), { name, title, innerHTML });
      button.onclick = (event) => {
        if (event.detail) canvas.focus({ preventScroll: true }); // so that the figure's keys work
        press(name);
      };
      return button;
    });
    this.root.setAttribute("role", "toolbar");
    this.slot.append(this.message);
    this.root.append(...this.buttons, this.slot, this.band);
  }

  /**
   * Update the buttons, coordinates and zoom rectangle. Null hides the toolbar.
   * @param {Tools | null} tools
   */
  show(tools) {
    this.root.hidden = !tools;
    if (!tools) return;
    for (const button of this.buttons) {
      const { name } = button;
      button.disabled = tools.disabled.includes(name);
      if (name === "pan" || name === "zoom") button.ariaPressed = String(name === tools.tool);
    }
    // Long coordinates extend past a narrow figure, and wrap only at the edge of the visible area.
    if (tools.message && !this.message.textContent)
      this.message.style.maxWidth = `${roomToTheRight(this.slot)}px`;
    this.message.textContent = tools.message;
    this.band.hidden = !tools.band;
    if (!tools.band) return;
    const sides = [this.canvas.offsetWidth, this.canvas.offsetHeight];
    const [left, top, width, height] = tools.band.map((part, i) => `${part * sides[i % 2]}px`);
    Object.assign(this.band.style, { left, top, width, height });
  }
}

/**
 * Return the visible width to the right of an element's left edge, in CSS pixels.
 * @param {Element} element
 */
function roomToTheRight(element) {
  let right = innerWidth;
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    const clips = getComputedStyle(outer).overflowX !== "visible";
    if (clips) right = Math.min(right, outer.getBoundingClientRect().right);
  }
  return right - element.getBoundingClientRect().left;
}
