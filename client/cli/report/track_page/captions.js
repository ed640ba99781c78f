// Greedy placement of the view's captions. All coordinates are in CSS pixels.

/** @import {Point} from "./report.js" */
/** @typedef {Point & {width: number, height: number}} Rectangle (x, y) is its centre. */

const CAPTION_HEIGHT = 15;
const MAX_CAPTION_LENGTH = 28;

/**
 * @param {Rectangle} a
 * @param {Rectangle} b
 */
function hasOverlap(a, b) {
  return (
    2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height
  );
}

/**
 * The separating axis test.
 * @param {Rectangle} rectangle
 * @param {Point[]} polygon Convex, and counter-clockwise on the screen.
 */
function coversPolygon({ x, y, width, height }, polygon) {
  const isBeside = [-1, 1].some(
    (sign) =>
      polygon.every((point) => sign * (point.x - x) >= width / 2) ||
      polygon.every((point) => sign * (point.y - y) >= height / 2),
  );
  return (
    !isBeside &&
    polygon.every((a, i) => {
      const b = polygon[(i + 1) % polygon.length];
      const [normalX, normalY] = [a.y - b.y, b.x - a.x];
      const radius = (Math.abs(normalX) * width + Math.abs(normalY) * height) / 2;
      return (x - a.x) * normalX + (y - a.y) * normalY < radius;
    })
  );
}

/** Captions overlap neither each other nor the toolbars, so the first painted have priority. */
export class CaptionPainter {
  #context;
  #boxes;
  #view;
  /** @type {Rectangle[]} */
  #occupied;

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Point[][]} boxes The corners of the boxes that captions should not cover.
   */
  constructor(context, boxes) {
    this.#context = context;
    this.#boxes = boxes;
    this.#view = context.canvas.getBoundingClientRect();
    this.#occupied = [...document.querySelectorAll(".toolbar")].map((toolbar) => {
      const { x, y, width, height } = toolbar.getBoundingClientRect();
      return { x: x + width / 2 - this.#view.x, y: y + height / 2 - this.#view.y, width, height };
    });
  }

  /**
   * @param {Point} center
   * @param {string} text
   * @param {string} color
   */
  paintAt({ x, y }, text, color) {
    const context = this.#context;
    this.#occupied.push({ x, y, width: this.#measureWidth(text), height: CAPTION_HEIGHT });
    context.textAlign = "center";
    context.strokeStyle = "#0b0f16";
    context.lineWidth = 3;
    context.strokeText(text, x, y);
    context.fillStyle = color;
    context.fillText(text, x, y);
  }

  /**
   * Paints the first of `texts` that has room beside the outermost of `points`. Only the last text
   * may cover a box.
   * @param {Point[]} points
   * @param {string[]} texts
   * @param {string} color
   * @param {number} gap
   */
  paintBeside(points, texts, color, gap) {
    const candidates = texts.map((fullText) => {
      const isLong = fullText.length > MAX_CAPTION_LENGTH;
      const text = isLong ? `${fullText.slice(0, MAX_CAPTION_LENGTH)}…` : fullText;
      return this.#listPositions(points, this.#measureWidth(text), gap).map((area) => ({
        area,
        text,
      }));
    });
    const best =
      candidates.flat().find(({ area }) => !this.#boxes.some((box) => coversPolygon(area, box))) ??
      candidates[candidates.length - 1].at(0);
    if (best) this.paintAt(best.area, best.text, color);
  }

  /** @param {string} text */
  #measureWidth(text) {
    return this.#context.measureText(text).width + 4;
  }

  /**
   * Returns the free rectangles above, below, right of and left of `points`.
   * @param {Point[]} points
   * @param {number} width
   * @param {number} gap
   */
  #listPositions(points, width, gap) {
    const height = CAPTION_HEIGHT;
    return [
      [0, -1],
      [0, 1],
      [1, 0],
      [-1, 0],
    ]
      .map(([dx, dy]) => {
        const { x, y } = points.reduce((a, b) => ((b.x - a.x) * dx + (b.y - a.y) * dy > 0 ? b : a));
        return { x: x + dx * (gap + width / 2), y: y + dy * (gap + height / 2), width, height };
      })
      .filter(
        (area) =>
          Math.abs(2 * area.x - this.#view.width) + width <= this.#view.width &&
          Math.abs(2 * area.y - this.#view.height) + height <= this.#view.height &&
          !this.#occupied.some((other) => hasOverlap(area, other)),
      );
  }
}
