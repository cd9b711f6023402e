// Starts the explorer. Every change goes through the view in the address, from which all parts are drawn again.
import { copyText } from "./actions.js";
import { Capture } from "./capture.js";
import { isDark } from "./colours.js";
import { byId } from "./dom.js";
import { FlameGraph } from "./flame_graph.js";
import { showDetails } from "./function_details.js";
import { FunctionTable } from "./function_table.js";
import { HeatMap } from "./heat_map.js";
import { unpackPayload } from "./payload.js";
import { makeSelector } from "./selection.js";
import { showMatched, showStatus } from "./status.js";
import { Tracks } from "./tracks.js";
import { showVerdict } from "./verdict.js";
import { viewFromAddress, viewToAddress, wholeView } from "./view.js";

/** @param {string} text */
function showNotice(text) {
  byId("notice").textContent = text;
  byId("notice").hidden = !text;
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
}

class Explorer {
  /** @param {Capture} capture */
  constructor(capture) {
    this.capture = capture;
    this.view = wholeView(capture);
    this.select = makeSelector(capture);
    this.change = this.change.bind(this);
    this.flameGraph = new FlameGraph(capture, this.change);
    this.parts = [
      ...capture.axis ? [new HeatMap(capture, capture.axis, this.change)] : [],
      ...capture.dimensions.length ? [new Tracks(capture, this.change)] : [],
      new FunctionTable(capture, this.change),
    ];
    /** Typing a search is one step for Back. */
    this.isTyping = false;

    byId("title").textContent = document.title;
    byId("subtitle").textContent = capture.about.subtitle;
    byId("heat-row").hidden = !capture.axis;
    byId("time").hidden = !capture.axis && !capture.dimensions.length;
    byId("time").classList.toggle("flat", !!(capture.about.over || capture.about.by));
    byId("app").hidden = false;
    if (capture.about.verdict)
      showVerdict(capture, capture.about.verdict, this.change);
  }

  draw() {
    const selection = this.select(this.view);

    showStatus(this.capture, this.view, selection, this.change);
    for (const part of this.parts)
      part.show(this.view, selection);
    showDetails(this.capture, this.view, selection, this.change);
    showMatched(selection, this.flameGraph.show(this.view, selection));
  }

  /**
   * @param {Partial<import("./view.js").View>} change
   * @param {boolean} isTyped
   */
  change(change, isTyped = false) {
    const old = viewToAddress(this.capture, this.view);
    this.view = { ...this.view, ...change };

    const address = viewToAddress(this.capture, this.view);
    showNotice("");
    this.draw();
    if (address !== old)
      history[isTyped && this.isTyping ? "replaceState" : "pushState"](null, "", `#${address}`);
    this.isTyping = isTyped;
  }

  followAddress() {
    const view = viewFromAddress(this.capture, location.hash.slice(1));

    showNotice(view ? "" : "This address is damaged, or is of another capture, so the whole capture is shown.");
    this.view = view || wholeView(this.capture);
    this.isTyping = false;
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const { view } = this, isInSearch = event.target === byId("search");

    if (event.key === "Escape") {
      if (isInSearch)
        byId("flame").focus();
      this.change(view.search ? { search: "" } : view.zoom.length ? { zoom: [], selected: 0 } :
        view.selected ? { selected: 0 } : view.other ? { other: null } : { range: null });
    } else if (isInSearch || event.ctrlKey || event.metaKey || event.altKey) {
      return;
    } else if (event.key === "/") {
      /** @type {HTMLInputElement} */ (byId("search")).select();
      byId("search").focus();
    } else if (event.key === "i") {
      this.change({ isInverted: !view.isInverted, zoom: [] });
    } else if (event.key === "?") {
      byId("help-button").click();
    } else {
      return;
    }
    event.preventDefault();
  }

  listen() {
    const search = /** @type {HTMLInputElement} */ (byId("search"));
    const help = /** @type {HTMLDialogElement} */ (byId("help"));

    search.oninput = () => this.change({ search: search.value }, true);
    byId("top-down").onclick = () => this.change({ isInverted: false, zoom: [] });
    byId("inverted").onclick = () => this.change({ isInverted: true, zoom: [] });
    byId("reset").onclick = () => this.change(wholeView(this.capture));
    byId("copy").onclick = () => copyText(byId("command").textContent || "", byId("copy"));
    byId("help-button").onclick = () => help.showModal();
    byId("theme").onclick = () => {
      setTheme(!isDark());
      this.draw();
    };
    prefersDark.onchange = () => {
      setTheme(prefersDark.matches);
      this.draw();
    };
    window.addEventListener("resize", () => this.draw());
    window.addEventListener("popstate", () => this.followAddress());
    window.addEventListener("keydown", event => help.open || this.takeKey(event));
  }
}

async function start() {
  let payload;
  setTheme(prefersDark.matches);
  try {
    payload = await unpackPayload(byId("data").textContent || "");
  } catch (error) {
    showNotice("DecompressionStream" in window ? "This file is cut short or damaged, so nothing of it can be shown." :
      "This page needs a browser from 2023 or later.");
    return;
  }
  byId("data").remove();

  const explorer = new Explorer(new Capture(payload));
  explorer.listen();
  explorer.followAddress();
}

start();
