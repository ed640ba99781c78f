// The playback position and its controls.
import { formatTime, getElement } from "./dom.js";
import { findIndexAtTime, getFrame, report } from "./report.js";

/** Dispatches "change" when `time` has changed. */
export class Player extends EventTarget {
  /** The time that is shown. It is a sweep's, unless the page lacks some sweeps. */
  time = 0;
  #position = 0;
  /** @type {number | null} */
  #animation = null;
  #button = getElement("button", "play");
  #slider = getElement("input", "time");

  constructor() {
    super();
    this.#slider.max = String(report.duration);
    this.#slider.oninput = () => this.seek(this.#slider.valueAsNumber);
    this.#button.onclick = () => this.togglePlayback();
    getElement("button", "step-back").onclick = () => this.step(-1);
    getElement("button", "step-forward").onclick = () => this.step(1);
  }

  /**
   * Pauses at `time`.
   * @param {number} time
   */
  seek(time) {
    this.pause();
    this.#setPosition(time);
  }

  /**
   * Pauses at the previous or the next frame.
   * @param {-1 | 1} direction
   */
  step(direction) {
    const { frames } = report;
    const index =
      direction < 0
        ? findIndexAtTime(frames, this.time - 1)
        : findIndexAtTime(frames, this.time) + 1;
    this.seek(frames[Math.max(0, index)]?.time ?? report.duration);
  }

  pause() {
    if (this.#animation !== null) cancelAnimationFrame(this.#animation);
    this.#animation = null;
    this.#button.textContent = "Play";
  }

  togglePlayback() {
    if (this.#animation !== null) {
      this.pause();
      return;
    }
    this.#button.textContent = "Pause";
    let previous = performance.now();
    const advance = () => {
      const now = performance.now();
      const elapsed = (now - previous) * Number(getElement("select", "speed").value);
      previous = now;
      this.#setPosition(this.#position >= report.duration ? 0 : this.#position + elapsed);
      this.#animation = requestAnimationFrame(advance);
    };
    this.#animation = requestAnimationFrame(advance);
  }

  /** @param {number} position */
  #setPosition(position) {
    this.#position = Math.min(Math.max(position, 0), report.duration);
    this.#slider.valueAsNumber = this.#position;
    const frame = getFrame(this.#position);
    const time = report.frameStride === 1 ? frame.time : this.#position;
    getElement("span", "clock-time").textContent = formatTime(time);
    getElement("span", "clock-sweep").textContent = `sweep ${frame.sweep}`;
    if (time === this.time) return;
    this.time = time;
    this.dispatchEvent(new Event("change"));
  }
}
