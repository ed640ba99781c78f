// The tables of counts, and the stacked bar chart of counts over time.
import { createElement, createSwatch, formatTime, getElement, resetCanvas } from "./dom.js";
import { report } from "./report.js";

/** @import {Labels} from "./labels.js" */
/** @import {Player} from "./player.js" */

// In pixels.
const CHART_MARGINS = { left: 34, top: 8, bottom: 18 };

export function showCountTables() {
  for (const [header, ...rows] of report.tables) {
    const createRow = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ cells) =>
      createElement("tr", {}, ...cells.map((cell) => createElement(tag, {}, cell)));
    const table = createElement("table", {}, createRow("th", header));
    for (const row of rows) table.append(createRow("td", row));
    if (rows.length > 0) getElement("div", "tables").append(table);
  }
}

export class CountChart {
  #canvas = getElement("canvas", "chart");
  #choice = getElement("select", "chart-choice");
  #player;
  #labels;

  /**
   * @param {Player} player
   * @param {Labels} labels
   */
  constructor(player, labels) {
    this.#player = player;
    this.#labels = labels;
    this.#choice.append(...report.timeline.charts.map(({ title }) => new Option(title)));
    this.#choice.onchange = () => this.#showChart();
    this.#canvas.onclick = ({ offsetX }) =>
      player.seek((offsetX - CHART_MARGINS.left) / this.#getPixelsPerMillisecond());
    player.addEventListener("change", () => this.#paint());
    new ResizeObserver(() => this.#paint()).observe(this.#canvas);
    this.#showChart();
  }

  #getSeries() {
    return report.timeline.charts[this.#choice.selectedIndex].series;
  }

  /** Returns the time at the end of the last bin. */
  #getEndTime() {
    const { binDuration } = report.timeline;
    return (Math.floor(report.duration / binDuration) + 1) * binDuration;
  }

  #getPixelsPerMillisecond() {
    return (this.#canvas.clientWidth - CHART_MARGINS.left) / this.#getEndTime();
  }

  #showChart() {
    const items = this.#getSeries().map(({ label }) =>
      createElement("li", {}, createSwatch(this.#labels.getColor(label)), label),
    );
    getElement("ul", "legend").replaceChildren(...items);
    this.#paint();
  }

  #paint() {
    const context = resetCanvas(this.#canvas);
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const { left, top, bottom } = CHART_MARGINS;
    const { binDuration } = report.timeline;
    const totals = Array(this.#getEndTime() / binDuration).fill(0);
    const bars = this.#getSeries().flatMap(({ label, counts }) =>
      counts.map(([bin, count]) => ({
        label,
        bin,
        low: totals[bin],
        high: (totals[bin] += count),
      })),
    );
    const maxTotal = Math.max(1, ...totals);
    const getX = (/** @type {number} */ time) => left + time * this.#getPixelsPerMillisecond();
    const getY = (/** @type {number} */ count) =>
      height - bottom - (count / maxTotal) * (height - top - bottom);

    context.textAlign = "end";
    for (const count of [0, maxTotal]) {
      context.fillStyle = "#2e394b";
      context.fillRect(left, getY(count), width - left, 1);
      context.fillStyle = "#9aa7b9";
      context.fillText(count.toLocaleString("en", { notation: "compact" }), left - 6, getY(count));
    }
    context.fillText(formatTime(this.#getEndTime()), width, height - 7);
    context.textAlign = "center";
    const binText = binDuration < 60000 ? `${binDuration / 1000} s` : `${binDuration / 60000} min`;
    context.fillText(`${binText} per bar`, (left + width) / 2, height - 7);
    context.textAlign = "start";
    context.fillText(formatTime(0), left, height - 7);
    const binWidth = getX(binDuration) - left;
    for (const { label, bin, low, high } of bars) {
      context.fillStyle = this.#labels.getColor(label);
      context.fillRect(
        left + (bin + 0.1) * binWidth,
        getY(high),
        0.8 * binWidth,
        getY(low) - getY(high),
      );
    }
    context.fillStyle = "#ffffff";
    context.fillRect(getX(this.#player.time) - 1, 0, 2, height - bottom + 3);
  }
}
