// Drawing, editing and saving the site's lines, zones and masks.
import { createElement, createSwatch, downloadFile, getElement } from "./dom.js";
import { computeDistance, report } from "./report.js";

/** @import {Camera} from "./camera.js" */
/** @import {Drag} from "./gestures.js" */
/** @import {Point} from "./report.js" */

/**
 * @typedef {"lines" | "zones" | "masks"} RegionKind The key in a site file.
 * @typedef {{kind: RegionKind, name: string, vertices: Point[]}} Region
 */

export const REGION_STYLES = {
  lines: { noun: "line", color: "#ffe14d" },
  zones: { noun: "zone", color: "#a99bff" },
  masks: { noun: "mask", color: "#8b95a5" },
};
const REGION_KINDS = /** @type {RegionKind[]} */ (Object.keys(REGION_STYLES));
const HANDLE_PIXELS = 14;
const MAX_NAME_BYTES = 256;

/**
 * The JSON form of a message can omit empty lists, empty names and zeros.
 * @param {string} json
 * @returns {Region[]}
 */
function parseSite(json) {
  /** @type {Record<string, {name?: string, start?: Point, end?: Point, polygon?: Point[]}[]>} */
  const site = JSON.parse(json);
  return REGION_KINDS.flatMap((kind) =>
    (site[kind] ?? []).map(({ name = "", start, end, polygon = [start, end] }) => ({
      kind,
      name,
      vertices: polygon.map((vertex) => ({ x: 0, y: 0, ...vertex })),
    })),
  );
}

/** @param {Region[]} regions */
function formatSite(regions) {
  const formatRegion = (/** @type {Region} */ { kind, name, vertices }) =>
    kind === "lines" ? { name, start: vertices[0], end: vertices[1] } : { name, polygon: vertices };
  const entries = REGION_KINDS.map((kind) => [
    kind,
    regions.filter((region) => region.kind === kind).map(formatRegion),
  ]);
  return `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`;
}

/** @param {Point} point */
function roundToCentimeters({ x, y }) {
  return { x: Math.round(x * 100) / 100, y: Math.round(y * 100) / 100 };
}

/**
 * Whether a line has a length, or a polygon has an area.
 * @param {Region} region
 */
function hasExtent({ kind, vertices }) {
  const [first] = vertices;
  return vertices.slice(1).some((b, i) => {
    const a = vertices[i];
    const cross = (a.x - first.x) * (b.y - first.y) - (a.y - first.y) * (b.x - first.x);
    return kind === "lines" ? computeDistance(a, b) > 0 : Math.abs(cross) > 1e-6;
  });
}

/** Dispatches "change" when a region or the draft has changed. */
export class SiteEditor extends EventTarget {
  regions = parseSite(report.site);
  /** @type {Region | null} The region that is being drawn. */
  draft = null;
  #camera;
  #countedJson = formatSite(this.regions);
  #savedJson = this.#countedJson;
  /** @type {Map<Region, HTMLInputElement>} */
  #nameInputs = new Map();

  /** @param {Camera} camera */
  constructor(camera) {
    super();
    this.#camera = camera;
    for (const kind of REGION_KINDS) {
      getElement("button", `draw-${kind}`).onclick = () =>
        this.setTool(this.draft?.kind === kind ? null : kind);
    }
    getElement("button", "finish-drawing").onclick = () => this.finishDraft();
    getElement("button", "cancel-drawing").onclick = () => this.setTool(null);
    getElement("form", "site").onsubmit = (event) => {
      event.preventDefault();
      this.#savedJson = formatSite(this.regions);
      downloadFile("site.json", "application/json", this.#savedJson);
      this.#update();
    };
    for (const region of this.regions) this.#addRow(region);
    this.#update();
  }

  get hasUnsavedChanges() {
    return formatSite(this.regions) !== this.#savedJson;
  }

  /** @param {RegionKind | null} kind */
  setTool(kind) {
    this.draft = kind && { kind, name: "", vertices: [] };
    this.#update();
  }

  /** @param {Point} point */
  addVertex(point) {
    if (!this.draft) return;
    const { kind, vertices } = this.draft;
    // A tap on a polygon's first or last vertex closes it.
    const isOnEnd = [...vertices.slice(0, 1), ...vertices.slice(-1)].some((vertex) =>
      this.#isNear(vertex, point),
    );
    if (!isOnEnd) vertices.push(roundToCentimeters(point));
    if (isOnEnd || kind === "lines") this.finishDraft();
    this.#update();
  }

  finishDraft() {
    const region = this.draft;
    if (!region || !hasExtent(region)) return;
    for (let number = 1; !region.name || this.#hasRepeatedName(region); number++)
      region.name = `${REGION_STYLES[region.kind].noun} ${number}`;
    this.regions.push(region);
    this.#addRow(region);
    this.setTool(null);
  }

  /**
   * Starts to draw a line, or to move the vertex at `start`.
   * @param {Point} start
   * @returns {Drag | null}
   */
  startDrag(start) {
    const { draft } = this;
    const isNewLine = draft?.kind === "lines" && draft.vertices.length === 0;
    if (isNewLine) draft.vertices.push(roundToCentimeters(start), roundToCentimeters(start));
    const vertex = (draft ? [draft] : this.regions)
      .flatMap((region) => region.vertices)
      .findLast((candidate) => this.#isNear(candidate, start));
    if (!vertex) return null;
    return {
      move: (point) => {
        Object.assign(vertex, roundToCentimeters(point));
        this.#update();
      },
      end: () => isNewLine && this.finishDraft(),
    };
  }

  /**
   * @param {Point} a
   * @param {Point} b
   */
  #isNear(a, b) {
    return computeDistance(a, b) * this.#camera.scale <= HANDLE_PIXELS;
  }

  /** @param {Region} region */
  #hasRepeatedName(region) {
    return this.regions.some(
      (other) => other !== region && other.kind === region.kind && other.name === region.name,
    );
  }

  /**
   * Returns why a site file cannot hold `region`, or an empty string.
   * @param {Region} region
   */
  #findError(region) {
    const { noun } = REGION_STYLES[region.kind];
    if (new TextEncoder().encode(region.name).length > MAX_NAME_BYTES)
      return `A name can have at most ${MAX_NAME_BYTES} bytes.`;
    if (!hasExtent(region)) return `Move the vertices of this ${noun} apart.`;
    if (region.kind === "masks") return "";
    if (!region.name) return `A ${noun} needs a name.`;
    return this.#hasRepeatedName(region) ? `Another ${noun} has this name.` : "";
  }

  /** @param {Region} region */
  #addRow(region) {
    const { noun, color } = REGION_STYLES[region.kind];
    const input = createElement("input", { value: region.name, ariaLabel: `Name of the ${noun}` });
    const button = createElement("button", { type: "button" }, "Delete");
    const kind = createElement("span", { className: "kind" }, createSwatch(color), noun);
    const row = createElement("li", {}, kind, input, button);
    input.oninput = () => {
      region.name = input.value.trim();
      this.#update();
    };
    button.onclick = () => {
      this.regions.splice(this.regions.indexOf(region), 1);
      this.#nameInputs.delete(region);
      row.remove();
      this.#update();
    };
    this.#nameInputs.set(region, input);
    getElement("ul", "regions").append(row);
  }

  #update() {
    const { draft } = this;
    for (const [region, input] of this.#nameInputs)
      input.setCustomValidity(this.#findError(region));
    for (const kind of REGION_KINDS)
      getElement("button", `draw-${kind}`).ariaPressed = String(draft?.kind === kind);
    getElement("canvas", "scene").classList.toggle("drawing", draft !== null);
    getElement("div", "drawing").hidden = !draft;
    getElement("span", "drawing-hint").textContent =
      draft?.kind === "lines" ? "Drag, or pick its two ends." : "Pick its corners.";
    const finishButton = getElement("button", "finish-drawing");
    finishButton.hidden = draft?.kind === "lines";
    finishButton.disabled = !draft || !hasExtent(draft);
    const json = formatSite(this.regions);
    getElement("p", "site-empty").hidden = this.regions.length > 0;
    getElement("p", "site-command").hidden = json === this.#countedJson;
    getElement("button", "save-site").classList.toggle("primary", json !== this.#savedJson);
    this.dispatchEvent(new Event("change"));
  }
}
