// The mapping between the site's frame and the pixels of the view.

/** @import {Point} from "./report.js" */

const MIN_SCALE = 0.05;
const MAX_SCALE = 300;

/** Looks down with x to the right and y up. Dispatches "change" after each movement. */
export class Camera extends EventTarget {
  center = { x: 0, y: 0 };
  /** In CSS pixels per metre. */
  scale = 10;
  width = 1;
  height = 1;

  /** @param {Point} point */
  toPixel({ x, y }) {
    return {
      x: this.width / 2 + (x - this.center.x) * this.scale,
      y: this.height / 2 - (y - this.center.y) * this.scale,
    };
  }

  /** @param {Point} pixel */
  toSite({ x, y }) {
    return {
      x: this.center.x + (x - this.width / 2) / this.scale,
      y: this.center.y - (y - this.height / 2) / this.scale,
    };
  }

  /**
   * Multiplies the scale by `factor`, and shows `point` at `pixel`.
   * @param {Point} point
   */
  moveTo(point, pixel = { x: this.width / 2, y: this.height / 2 }, factor = 1) {
    this.scale = Math.min(Math.max(this.scale * factor, MIN_SCALE), MAX_SCALE);
    const shown = this.toSite(pixel);
    this.center = { x: this.center.x + point.x - shown.x, y: this.center.y + point.y - shown.y };
    this.dispatchEvent(new Event("change"));
  }

  /** @param {number} factor */
  zoom(factor) {
    this.moveTo(this.center, undefined, factor);
  }

  /** @param {Point[]} points Not empty. */
  fit(points) {
    const [x, y] = /** @type {const} */ (["x", "y"]).map((axis) => {
      const min = points.reduce((bound, point) => Math.min(bound, point[axis]), Infinity);
      const max = points.reduce((bound, point) => Math.max(bound, point[axis]), -Infinity);
      return { center: (min + max) / 2, extent: max - min };
    });
    const scale = 0.8 * Math.min(this.width / x.extent, this.height / y.extent);
    this.moveTo({ x: x.center, y: y.center }, undefined, scale / this.scale);
  }
}
