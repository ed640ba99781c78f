// The list of tracks, with a thumbnail and a label for each.
import {
  createElement,
  createSwatch,
  downloadFile,
  formatCount,
  formatTime,
  getElement,
  resetCanvas,
} from "./dom.js";
import { CLUTTER, IGNORE } from "./labels.js";
import { decodeBase64, getPath, report } from "./report.js";

/** @import {Labels} from "./labels.js" */
/** @import {Track} from "./report.js" */

const THUMBNAIL_SIZE = 92;
const PAGE_SIZE = 60;

/** @type {Record<string, (track: Track) => number>} Ascending sort keys. */
const TRACK_ORDERS = {
  views: (track) => -track.viewCount,
  time: (track) => getPath(track)[0].time,
  confidence: (track) => (track.predictedLabel === "unknown" ? -1 : track.confidence),
};

/** @param {Track} track */
function createThumbnail(track) {
  const canvas = createElement("canvas");
  const context = resetCanvas(canvas, THUMBNAIL_SIZE, THUMBNAIL_SIZE);
  const bytes = decodeBase64(track.thumbnail);
  const size = bytes.length > 3 * 200 ? 1.5 : 2.2;
  const toPixel = (/** @type {number} */ byte) =>
    6 + (byte / 255) * (THUMBNAIL_SIZE - 12) - size / 2;
  for (let i = 0; i < bytes.length; i += 3) {
    context.fillStyle = `hsl(${225 - bytes[i + 2] * 0.75} 85% 66%)`;
    context.fillRect(toPixel(bytes[i]), toPixel(bytes[i + 1]), size, size);
  }
  return canvas;
}

/**
 * Resolves to the name that the user enters, or to null.
 * @returns {Promise<string | null>}
 */
function promptForClassName() {
  const dialog = getElement("dialog", "class-dialog");
  const input = getElement("input", "class-name");
  input.value = dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? input.value : null);
  });
}

export class TrackList {
  /** @type {Track | null} */
  selectedTrack = null;
  #labels;
  #onJump;
  #filter = getElement("select", "track-filter");
  #order = getElement("select", "track-order");
  /** @type {Track[]} Those that pass the filter, in order. */
  #tracks = [];
  /** @type {Map<Track, {row: HTMLElement, update: () => void}>} */
  #rows = new Map();

  /**
   * @param {Labels} labels
   * @param {(track: Track) => void} onJump
   */
  constructor(labels, onJump) {
    this.#labels = labels;
    this.#onJump = onJump;
    this.#filter.append(new Option(`All (${report.tracks.length})`, ""));
    for (const label of new Set(report.tracks.map((track) => track.predictedLabel).sort())) {
      const count = report.tracks.filter((track) => track.predictedLabel === label).length;
      this.#filter.append(new Option(`${label} (${count})`, label));
    }
    this.#filter.onchange = this.#order.onchange = () => this.#rebuild();
    getElement("button", "more-tracks").onclick = () => this.#showRows(this.#rows.size + PAGE_SIZE);
    getElement("button", "save-labels").onclick = () => {
      downloadFile("labels.csv", "text/csv", labels.formatCsv());
      labels.hasUnsavedChanges = false;
      this.#update();
    };
    const unlistedCount = report.trackCount - report.tracks.length;
    getElement("p", "track-note").textContent =
      unlistedCount > 0
        ? `Not on this page: ${formatCount(unlistedCount, "shorter track")}. --tracks lists all.`
        : report.trackCount > 0
          ? ""
          : "No object was tracked.";
    labels.addEventListener("change", () => this.#update());
    this.#rebuild();
  }

  /**
   * Highlights the row of `track`, and returns it.
   * @param {Track | null} track
   */
  select(track) {
    this.selectedTrack = track;
    if (track && !this.#tracks.includes(track)) {
      this.#filter.value = "";
      this.#rebuild();
    }
    this.#showRows(track ? this.#tracks.indexOf(track) + 1 : 0);
    return track && this.#rows.get(track)?.row;
  }

  #rebuild() {
    const label = this.#filter.value;
    const getKey = TRACK_ORDERS[this.#order.value];
    this.#tracks = report.tracks
      .filter((track) => !label || track.predictedLabel === label)
      .sort((a, b) => getKey(a) - getKey(b));
    this.#rows.clear();
    getElement("ul", "track-list").replaceChildren();
    this.#showRows(PAGE_SIZE);
  }

  /** @param {number} count */
  #showRows(count) {
    for (const track of this.#tracks.slice(this.#rows.size, count)) this.#addRow(track);
    getElement("button", "more-tracks").hidden = this.#rows.size === this.#tracks.length;
    this.#update();
  }

  #update() {
    for (const { update } of this.#rows.values()) update();
    const { decisions, hasUnsavedChanges } = this.#labels;
    const button = getElement("button", "save-labels");
    button.textContent = `Save ${decisions.size > 0 ? formatCount(decisions.size, "label") : "labels"}`;
    button.disabled = decisions.size === 0;
    button.classList.toggle("primary", hasUnsavedChanges);
    getElement("p", "labels-command").hidden = decisions.size === 0;
  }

  /** @param {Track} track */
  #addRow(track) {
    const labels = this.#labels;
    const { id, predictedLabel } = track;
    const jump = createElement(
      "button",
      { ariaLabel: `Jump to track ${id}` },
      createThumbnail(track),
    );
    jump.onclick = () => this.#onJump(track);
    const select = createElement("select", { ariaLabel: `Label of track ${id}` });
    select.onchange = async () => {
      const name = select.value || (await promptForClassName());
      if (name) labels.setLabel(track, labels.addClass(name));
      else this.#update();
    };
    const size = track.size.map((centimeters) => (centimeters / 100).toFixed(1)).join(" × ");
    const confidence = predictedLabel === "unknown" ? "" : ` ${track.confidence}%`;
    const notes = [
      `${size} m, moved ${track.distance} m`,
      `${formatCount(track.viewCount, "view")} from ${formatTime(getPath(track)[0].time)}`,
    ].map((text) => createElement("p", { className: "note" }, text));
    const swatch = createSwatch(labels.getColor(predictedLabel));
    const heading = createElement("h3", {}, swatch, `#${id} ${predictedLabel}${confidence}`);
    const details = createElement("div", {}, heading, ...notes, select);
    const row = createElement("li", { id: `track-${id}`, className: "track" }, jump, details);
    let classCount = -1;
    const update = () => {
      if (classCount !== labels.classes.length) {
        classCount = labels.classes.length;
        select.replaceChildren(
          ...labels.classes.map((label) => new Option(label, label)),
          new Option("clutter (no object)", CLUTTER),
          new Option("ignore (unsure)", IGNORE),
          new Option("new class…", ""),
        );
      }
      select.value = labels.getExportedLabel(track);
      select.classList.toggle("changed", labels.decisions.has(id));
      row.ariaCurrent = String(track === this.selectedTrack);
    };
    this.#rows.set(track, { row, update });
    getElement("ul", "track-list").append(row);
  }
}
