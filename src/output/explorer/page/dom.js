// Small helpers for the document. Names from the input only ever become text nodes.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Attributes that start with `on` are listeners.
 * @param {string} tag
 * @param {Record<string, string | ((event: any) => void)>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const result = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string")
      result.setAttribute(name, value);
    else
      result.addEventListener(name.slice(2), value);
  }
  result.append(...children);
  return result;
}

/**
 * Replaces the children, and keeps the keyboard's focus on the one with the same `data-key`.
 * @param {HTMLElement} parent
 * @param {(Node | string)[]} children
 */
export function refill(parent, children) {
  const active = document.activeElement, key = active && parent.contains(active) && active.getAttribute("data-key");
  parent.replaceChildren(...children);

  const same = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (same instanceof HTMLElement)
    same.focus({ preventScroll: true });
}

/**
 * Clears a canvas, and sizes it for the screen. Drawing is in CSS pixels.
 * @param {HTMLElement} target
 */
export function prepareCanvas(target) {
  const canvas = /** @type {HTMLCanvasElement} */ (target), { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);

  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  return { context, width, height };
}

/**
 * @param {HTMLElement} target
 * @param {MouseEvent} event
 */
export function pointIn(target, event) {
  const bounds = target.getBoundingClientRect();
  return { x: event.clientX - bounds.left, y: event.clientY - bounds.top };
}

/**
 * Beside a point of the window, and within it.
 * @param {HTMLElement} floating
 * @param {number} x
 * @param {number} y
 */
export function placeNear(floating, x, y) {
  floating.hidden = false;
  floating.style.left = floating.style.top = "0";

  const { offsetWidth: width, offsetHeight: height } = floating;
  const { clientWidth, clientHeight } = document.documentElement;
  floating.style.left = `${Math.max(Math.min(x + 12, clientWidth - width - 6), 0)}px`;
  floating.style.top = `${Math.max(y + 16 + height > clientHeight ? y - height - 10 : y + 16, 0)}px`;
}

/**
 * @param {{clientX: number, clientY: number}} point
 * @param {string} title
 * @param {string[][]} rows
 */
export function showTooltip(point, title, rows) {
  refill(byId("tooltip"), [element("b", {}, title),
    element("table", {}, ...rows.map(cells => element("tr", {}, ...cells.map(cell => element("td", {}, cell)))))]);
  placeNear(byId("tooltip"), point.clientX, point.clientY);
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
