// Draws the view from above: the grid, the points, the site, and the tracks.
import { CaptionPainter } from "./captions.js";
import { resetCanvas } from "./dom.js";
import {
  computeDistance,
  findIndexAtTime,
  forEachPoint,
  getPath,
  listFrames,
  listTracksAtTime,
  report,
} from "./report.js";
import { REGION_STYLES } from "./site_editor.js";

/** @import {Camera} from "./camera.js" */
/** @import {Labels} from "./labels.js" */
/** @import {Frame, Point, Sample, Track} from "./report.js" */
/** @import {Region} from "./site_editor.js" */

// For the ground, and for each 0.5 m of height above it.
const POINT_COLORS = ["#3a4961", "#62738f", "#7f91ad", "#9dadc6", "#bcc8db", "#d8e0ec"];
const TRAIL_MILLISECONDS = 4000;
const MIN_BOX_PIXELS = 7;
const MIN_MOVING_SPEED = 0.5;

/**
 * @param {Sample} sample
 * @param {number} minSize
 */
function getCorners({ x, y, length, width, heading }, minSize) {
  const [cosine, sine] = [Math.cos(heading), Math.sin(heading)];
  return [
    [1, 1],
    [-1, 1],
    [-1, -1],
    [1, -1],
  ].map(([lengthSign, widthSign]) => {
    const along = (lengthSign * Math.max(length, minSize)) / 2;
    const across = (widthSign * Math.max(width, minSize)) / 2;
    return { x: x + along * cosine - across * sine, y: y + along * sine + across * cosine };
  });
}

/** Paints one image. */
export class ScenePainter {
  #context;
  #camera;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   */
  constructor(canvas, camera) {
    this.#context = resetCanvas(canvas);
    this.#context.lineJoin = "round";
    this.#camera = camera;
  }

  /**
   * @param {number} time
   * @param {Region[]} regions
   * @param {Labels} labels
   * @param {Track | null} selectedTrack
   */
  paint(time, regions, labels, selectedTrack) {
    this.#paintGrid();
    const frames = listFrames(time);
    this.#paintPoints(frames, time);
    for (const region of regions) this.#paintRegion(region);
    for (const sensor of frames) this.#paintMarker(sensor, "#ffffff", 4);
    const getPriority = (/** @type {Track} */ track) =>
      track === selectedTrack ? Number.MAX_SAFE_INTEGER : track.viewCount;
    const boxes = listTracksAtTime(time)
      .sort((a, b) => getPriority(b.track) - getPriority(a.track))
      .map(({ track, sample }) => {
        const label = labels.getDisplayLabel(track);
        const color = labels.getColor(label);
        const isSelected = track === selectedTrack;
        const corners = this.#toPixels(this.#paintTrack(track, sample, color, isSelected));
        const texts = [`#${track.id} ${label}`, `#${track.id}`];
        if (isSelected && sample.speed >= MIN_MOVING_SPEED)
          texts.unshift(`${texts[0]} ${sample.speed.toFixed(1)} m/s`);
        return { corners, texts, color };
      });
    const captions = new CaptionPainter(
      this.#context,
      boxes.map(({ corners }) => corners),
    );
    for (const region of regions) this.#paintRegionCaptions(region, captions);
    for (const { corners, texts, color } of boxes) captions.paintBeside(corners, texts, color, 3);
  }

  /** @param {Point[]} points */
  #toPixels(points) {
    return points.map((point) => this.#camera.toPixel(point));
  }

  #paintGrid() {
    const context = this.#context;
    const { scale, width, height } = this.#camera;
    const power = 10 ** Math.floor(Math.log10(70 / scale));
    const step = power * ([1, 2, 5].find((factor) => factor * power * scale >= 70) ?? 10);
    const corner = this.#camera.toSite({ x: 0, y: height });
    context.fillStyle = "#161d29";
    const first = { x: Math.ceil(corner.x / step) * step, y: Math.ceil(corner.y / step) * step };
    const pixel = this.#camera.toPixel(first);
    for (let x = pixel.x; x < width; x += step * scale)
      context.fillRect(Math.round(x), 0, 1, height);
    for (let y = pixel.y; y > 0; y -= step * scale) context.fillRect(0, Math.round(y), width, 1);
    context.fillStyle = "#9aa7b9";
    context.fillRect(12, height - 14, step * scale, 2);
    context.fillText(`${Number(step.toPrecision(1))} m`, 12, height - 24);
  }

  /**
   * @param {Frame[]} frames
   * @param {number} time
   */
  #paintPoints(frames, time) {
    const context = this.#context;
    const size = Math.min(Math.max(this.#camera.scale * 0.05, 1.3), 4);
    /** @type {Point[][]} */
    const bands = POINT_COLORS.map(() => []);
    for (const frame of frames) {
      forEachPoint(frame, (x, y, height) => {
        bands[Math.min(Math.ceil(height / 0.5), bands.length - 1)].push(
          this.#camera.toPixel({ x, y }),
        );
      });
    }
    // The points of an earlier sweep are only a backdrop for the boxes.
    const sweepInterval = report.duration / report.sweepCount;
    context.globalAlpha = time - frames[0].time > 4 * sweepInterval ? 0.55 : 1;
    bands.forEach((pixels, band) => {
      context.fillStyle = POINT_COLORS[band];
      for (const { x, y } of pixels) context.fillRect(x - size / 2, y - size / 2, size, size);
    });
    context.globalAlpha = 1;
  }

  /** @param {Region} region */
  #paintRegion({ kind, vertices }) {
    const { color } = REGION_STYLES[kind];
    const fill = kind === "lines" ? "" : `${color}26`;
    this.#paintPath(vertices, color, { width: 2, fill, isDashed: kind === "masks" });
    for (const vertex of vertices) this.#paintMarker(vertex, color, 4);
  }

  /**
   * @param {Region} region
   * @param {CaptionPainter} captions
   */
  #paintRegionCaptions({ kind, name, vertices }, captions) {
    const { color } = REGION_STYLES[kind];
    const pixels = this.#toPixels(vertices);
    if (kind === "lines" && pixels.length === 2) {
      // Marks the sides that the directions of crossings refer to.
      const [start, end] = pixels;
      const factor = 14 / Math.max(1, computeDistance(start, end));
      const [dx, dy] = [(end.x - start.x) * factor, (end.y - start.y) * factor];
      captions.paintAt({ x: end.x - dx + dy, y: end.y - dy - dx }, "L", color);
      captions.paintAt({ x: end.x - dx - dy, y: end.y - dy + dx }, "R", color);
    }
    if (name) captions.paintBeside(pixels, [name], color, 7);
  }

  /**
   * Paints the trail and the box, and returns the box's corners.
   * @param {Track} track
   * @param {Sample} sample
   * @param {string} color
   * @param {boolean} isSelected
   */
  #paintTrack(track, sample, color, isSelected) {
    const path = getPath(track);
    const first = Math.max(0, findIndexAtTime(path, sample.time - TRAIL_MILLISECONDS));
    const trail = [...path.slice(first, findIndexAtTime(path, sample.time) + 1), sample];
    if (isSelected) this.#paintPath(path, `${color}99`, { isDashed: true });
    this.#paintPath(trail, `${color}b0`, { width: 2 });
    const corners = getCorners(sample, MIN_BOX_PIXELS / this.#camera.scale);
    const style = { width: isSelected ? 3 : 1.5, fill: `${color}30`, isDashed: sample.coasting };
    this.#paintPath(corners, color, style);
    if (isSelected) {
      const radius = (Math.hypot(sample.length, sample.width) / 2) * this.#camera.scale + 10;
      this.#paintMarker(sample, "#ffffff", radius, "transparent");
    }
    return corners;
  }

  /**
   * A path with a `fill` is closed.
   * @param {Point[]} points
   * @param {string} color
   */
  #paintPath(points, color, { width = 1, fill = "", isDashed = false }) {
    const context = this.#context;
    context.beginPath();
    for (const { x, y } of this.#toPixels(points)) context.lineTo(x, y);
    if (fill) {
      context.closePath();
      context.fillStyle = fill;
      context.fill("evenodd");
    }
    context.strokeStyle = color;
    context.lineWidth = width;
    context.setLineDash(isDashed ? [4, 3] : []);
    context.stroke();
    context.setLineDash([]);
  }

  /**
   * @param {Point} point
   * @param {string} color
   * @param {number} radius In pixels.
   */
  #paintMarker(point, color, radius, fill = "#0b0f16") {
    const context = this.#context;
    const { x, y } = this.#camera.toPixel(point);
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fillStyle = fill;
    context.fill();
    context.strokeStyle = color;
    context.lineWidth = 1.5;
    context.stroke();
  }
}
