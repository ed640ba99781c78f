// The user's decisions about tracks, and the colours of labels.
import { report } from "./report.js";

/** @import {Track} from "./report.js" */

export const CLUTTER = "clutter";
export const IGNORE = "ignore";
const UNKNOWN = "unknown";

// These take the first colours, so that they look the same with every model.
const ROAD_CLASSES = ["car", "cyclist", "pedestrian", "truck"];
const CLASS_COLORS = [
  "#4db5ff",
  "#5fdc8b",
  "#ff7d9c",
  "#ffab4a",
  "#c792ff",
  "#4fe0d8",
  "#ff7a5c",
  "#b9de52",
  "#f29cf0",
];
const RESERVED_COLORS = new Map([
  [UNKNOWN, "#d5dae3"],
  [IGNORE, "#d5dae3"],
  [CLUTTER, "#77808e"],
]);

/**
 * Mirrors EscapeCsvCell: a leading apostrophe keeps a spreadsheet from evaluating a formula.
 * @param {string} text
 */
function escapeCsvCell(text) {
  const cell = /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return `"${cell.replaceAll('"', '""')}"`;
}

/** Dispatches "change" after each decision. */
export class Labels extends EventTarget {
  decisions = new Map(report.decisions.map((decision) => [decision.id, decision]));
  classes = [...report.classes];
  hasUnsavedChanges = false;

  constructor() {
    super();
    for (const { label } of report.decisions) this.addClass(label);
  }

  /**
   * Returns the label for `name`, which is an existing one if they differ only by case.
   * @param {string} name
   */
  addClass(name) {
    const label = name.trim().normalize();
    const existing = [...this.classes, ...RESERVED_COLORS.keys()].find(
      (other) => other.toLowerCase() === label.toLowerCase(),
    );
    if (existing === undefined) this.classes.push(label);
    return existing === UNKNOWN ? IGNORE : (existing ?? label);
  }

  /**
   * @param {Track} track
   * @param {string} label
   */
  setLabel({ id, start }, label) {
    this.decisions.set(id, { id, label, start });
    this.hasUnsavedChanges = true;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Track} track */
  getExportedLabel(track) {
    return this.decisions.get(track.id)?.label ?? track.defaultLabel;
  }

  /** @param {Track} track */
  getDisplayLabel(track) {
    const label = this.getExportedLabel(track);
    return label === IGNORE ? track.predictedLabel : label;
  }

  /** @param {string} label */
  getColor(label) {
    const index = Math.max(0, [...new Set([...ROAD_CLASSES, ...this.classes])].indexOf(label));
    return RESERVED_COLORS.get(label) ?? CLASS_COLORS[index % CLASS_COLORS.length];
  }

  /** The byte order mark makes a spreadsheet read the file as UTF-8. */
  formatCsv() {
    const rows = [...this.decisions.values()]
      .sort((a, b) => a.id - b.id)
      .map(({ id, label, start }) => `${id},${escapeCsvCell(label)},${start}\n`);
    return `\ufefftrack_id,label,first_sweep,first_x,first_y\n${rows.join("")}`;
  }
}
