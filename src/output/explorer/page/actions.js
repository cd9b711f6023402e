// What can be done with a function, from a frame's menu or from the table.
import { byId, element, hideTooltip, placeNear, refill } from "./dom.js";

/** @typedef {{label: string, hint: string, act: () => void}} Action */

/**
 * @param {number} name
 * @param {import("./view.js").View} view
 * @param {import("./view.js").ChangeView} change
 */
export function actionsFor(name, view, change) {
  const hidden = [...view.hidden, name], excluded = [...view.excluded, name];
  const inZoom = view.zoom.indexOf(name);
  return [
    { label: "Focus", hint: "Keep only its stacks, with it as their root",
      act: () => change({ focus: name, zoom: [] }) },
    { label: "Hide", hint: "Remove the frame, and leave its weight to its caller",
      act: () => change({ hidden, zoom: view.zoom.filter(other => other !== name), selected: 0 }) },
    { label: "Exclude", hint: "Drop the stacks that contain it",
      act: () => change({ excluded, zoom: inZoom < 0 ? view.zoom : view.zoom.slice(0, inZoom), selected: 0 }) },
  ];
}

/**
 * The button says whether it worked.
 * @param {string} text
 * @param {HTMLElement} [button]
 */
export async function copyText(text, button) {
  const hasWorked =
    await Promise.resolve().then(() => navigator.clipboard.writeText(text)).then(() => true, () => false);
  if (button) {
    button.textContent = hasWorked ? "Copied" : "Not allowed";
    setTimeout(() => button.textContent = "Copy", 1500);
  }
}

/**
 * @param {{clientX: number, clientY: number}} point
 * @param {string} title
 * @param {Action[]} actions
 */
export function openMenu(point, title, actions) {
  const menu = byId("menu"), opener = /** @type {HTMLElement} */ (document.activeElement);
  const close = () => {
    opener.focus({ preventScroll: true });
    menu.hidden = true;
  };
  const items = actions.map(({ label, hint, act }) => element("button", {
    role: "menuitem",
    onclick: () => {
      close();
      act();
    },
  }, label, element("small", {}, hint)));

  // Some browsers give a button no focus when it is clicked, and the menu would close first.
  menu.onmousedown = event => event.preventDefault();
  menu.onkeydown = event => {
    const step = { ArrowDown: 1, ArrowUp: items.length - 1 }[event.key];
    if (step)
      items[(items.findIndex(item => item === document.activeElement) + step) % items.length].focus();
    else if (event.key === "Escape")
      close();
    else
      return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const item of items)
    item.onblur = event => menu.hidden = !menu.contains(/** @type {Node} */ (event.relatedTarget));
  hideTooltip();
  refill(menu, [element("b", {}, title), ...items]);
  placeNear(menu, point.clientX - 10, point.clientY - 14);
  items[0].focus();
}
