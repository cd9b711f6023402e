// bench/explorer.py adds this to an explorer. It times what a user does, each up to the frame that shows it.

/** @param {string} selector */
function part(selector) {
  return /** @type {HTMLInputElement} */ (document.querySelector(selector));
}

function nextPicture() {
  return new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
}

/**
 * @param {string} selector
 * @param {number} across a share of its width
 * @param {number} down in pixels
 */
function pointOn(selector, across, down) {
  const { left, top, width } = part(selector).getBoundingClientRect();
  return { clientX: left + across * width, clientY: top + down };
}

/**
 * @param {number} from
 * @param {number} to
 */
function drag(from, to) {
  // An event that a script makes has no pointer to capture.
  part("#heat").setPointerCapture = () => {};
  part("#heat").dispatchEvent(new PointerEvent("pointerdown", pointOn("#heat", from, 5)));
  part("#heat").dispatchEvent(new PointerEvent("pointerup", pointOn("#heat", to, 5)));
}

/** @param {string} text */
function search(text) {
  part("#search").value = text;
  part("#search").dispatchEvent(new Event("input"));
}

/** @type {Record<string, () => void>} Each starts from the whole view. */
const STEPS = {
  range: () => drag(0.1, 0.9),
  zoom: () => part("#flame-canvas").dispatchEvent(new MouseEvent("click", pointOn("#flame-canvas", 0.4, 50))),
  search: () => search("e"),
  sort: () => part("th.name button").click(),
  invert: () => part("#inverted").click(),
  track: () => part("#tracks button").click(),
  details: () => part("td.name button").click(),
};

async function timeSteps() {
  while (!part("#command").textContent)
    await nextPicture();
  await nextPicture();

  /** @type {Record<string, number>} */
  const times = { "first picture": performance.now() };
  for (const [name, step] of Object.entries(STEPS)) {
    const start = performance.now();
    step();
    await nextPicture();
    times[name] = location.hash ? performance.now() - start : NaN;
    part("#reset").click();
    await nextPicture();
  }
  console.log(`TIMES ${JSON.stringify(times)} END`);
}

timeSteps();
