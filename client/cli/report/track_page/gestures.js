// Turns mouse, pen and touch input on the view into camera movements, taps and drags.
import { computeDistance } from "./report.js";

/** @import {Camera} from "./camera.js" */
/** @import {Point} from "./report.js" */

/**
 * @typedef {{move: (point: Point) => void, end: () => void}} Drag
 *
 * @typedef {object} GestureHandlers Points are in the site's frame.
 * @property {(point: Point) => void} onTap
 * @property {(point: Point) => Drag | null} startDrag Returning null pans the camera.
 */

const MAX_TAP_PIXELS = 6;

/**
 * @param {HTMLElement} element
 * @param {Camera} camera
 * @param {GestureHandlers} handlers
 */
export function listenForGestures(element, camera, handlers) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  /** @type {Drag | null} */
  let drag = null;
  let isTap = false;
  const getPixel = (/** @type {MouseEvent} */ event) => ({ x: event.offsetX, y: event.offsetY });
  const measurePointers = () => {
    const [a, b = a] = pointers.values();
    const center = { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
    return { center, spread: Math.max(1, computeDistance(a, b)) };
  };

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, getPixel(event));
    isTap = pointers.size === 1;
  });
  element.addEventListener("pointermove", (event) => {
    const previous = pointers.get(event.pointerId);
    const pixel = getPixel(event);
    if (!previous || (isTap && computeDistance(previous, pixel) <= MAX_TAP_PIXELS)) return;
    if (isTap) drag = handlers.startDrag(camera.toSite(previous));
    isTap = false;
    const before = measurePointers();
    pointers.set(event.pointerId, pixel);
    const after = measurePointers();
    if (drag && pointers.size === 1) drag.move(camera.toSite(pixel));
    else camera.moveTo(camera.toSite(before.center), after.center, after.spread / before.spread);
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    element.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      if (isTap && type === "pointerup") handlers.onTap(camera.toSite(getPixel(event)));
      drag?.end();
      drag = null;
      isTap = false;
    });
  }
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    camera.moveTo(camera.toSite(getPixel(event)), getPixel(event), Math.exp(-pixels / 500));
  };
  element.addEventListener("wheel", onWheel, { passive: false });
}
