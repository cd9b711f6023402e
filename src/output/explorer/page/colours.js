// The colours of what is drawn on canvases. The rest are in page.css.

export function isDark() {
  return document.documentElement.dataset.theme === "dark";
}

/** @param {string} name of a variable in page.css */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * From 0 to 1.
 * @param {string} text
 */
function spread(text) {
  let hash = 0;
  for (let i = 0; i < Math.min(text.length, 200); i++)
    hash = Math.imul(hash ^ text.charCodeAt(i), 0x9e3779b1) ^ hash >>> 15;
  return (hash >>> 0) / 2 ** 32;
}

/**
 * Names that start alike, as those of one namespace do, get one hue.
 * @param {string} name
 * @param {boolean} dark
 */
export function frameColour(name, dark) {
  const family = /^[^a-zA-Z]*(?:[A-Za-z]+:[~*^+]?(?!:))?(?:(?:java|org|com|v8::internal)\W+)?[A-Za-z]*/.exec(name);
  const hue = name.endsWith("_[k]") ? 24 : (330 + 290 * spread(family ? family[0] : name)) % 360, shade = spread(name);
  const saturation = /^\[.*\]$/.test(name) ? 0 : dark ? 36 : 68;
  return `hsl(${hue}, ${saturation}%, ${dark ? 28 + 9 * shade : 76 + 9 * shade}%)`;
}

/**
 * Red for growth and blue for shrinking.
 * @param {number} change from -1 to 1
 * @param {boolean} isNoise it then stays pale
 * @param {boolean} dark
 */
export function changeColour(change, isNoise, dark) {
  const strength = Math.sqrt(Math.abs(change)) * (isNoise ? 0.15 : 1);
  return `hsl(${change > 0 ? 4 : 214}, ${85 * Math.min(3 * strength, 1) * (dark ? 0.7 : 1)}%, ` +
    `${dark ? 22 + 20 * strength : 92 - 26 * strength}%)`;
}

/**
 * @param {number} heat from 0 to 1
 * @param {boolean} isMatch
 * @param {boolean} dark
 */
export function heatColour(heat, isMatch, dark) {
  const hue = isMatch ? 290 : dark ? 8 + 32 * heat : 44 - 34 * heat;
  return `hsl(${hue}, ${isMatch ? 70 : 88 - 16 * heat}%, ${dark ? 15 + 45 * heat : 93 - 43 * heat}%)`;
}
