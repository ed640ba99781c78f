// The data that report/track_report.cc embeds in the page. Times are in milliseconds from the
// first sweep. Positions are in metres, in the site's frame.
import { getElement } from "./dom.js";

/**
 * @typedef {{x: number, y: number}} Point
 *
 * @typedef {object} Frame A sweep whose points the page has. (x, y) is its sensor.
 * @property {number} time
 * @property {number} sweep
 * @property {number} x
 * @property {number} y
 * @property {boolean} fixed Whether the sensor stands still.
 * @property {string} points See EncodeTopView.
 *
 * @typedef {object} Track
 * @property {number} id
 * @property {string} predictedLabel A class, or "unknown".
 * @property {string} defaultLabel What --export writes without a decision.
 * @property {number} confidence In percent.
 * @property {string} start See FormatTrackStart.
 * @property {number} viewCount
 * @property {number[]} size In centimetres.
 * @property {number} distance The greatest from its first position, in metres.
 * @property {string} thumbnail See EncodeThumbnail.
 * @property {number} thumbnailTime
 * @property {number[]} path For each sample, the increments of its time, x, y, length, width (cm),
 *     heading (degrees) and speed (cm/s), and then the flags coasting (1) and followsGap (2).
 *
 * @typedef {object} Sample
 * @property {number} time
 * @property {number} x
 * @property {number} y
 * @property {number} length
 * @property {number} width
 * @property {number} heading In radians.
 * @property {number} speed In metres per second.
 * @property {boolean} coasting
 * @property {boolean} followsGap The tracker did not report the track since the previous sample.
 *
 * @typedef {{id: number, label: string, start: string}} Decision
 * @typedef {{title: string, series: {label: string, counts: [number, number][]}[]}} Chart
 *     `counts` holds pairs of a bin index and a count.
 *
 * @typedef {object} Report
 * @property {string} title
 * @property {string} model
 * @property {string[]} classes
 * @property {number} sweepCount
 * @property {number} trackCount Can exceed the length of `tracks`.
 * @property {number} duration
 * @property {number} frameStride
 * @property {string} site The contents of a site file.
 * @property {string[][][]} tables
 * @property {{binDuration: number, charts: Chart[]}} timeline
 * @property {Decision[]} decisions
 * @property {Track[]} tracks
 * @property {Frame[]} frames
 */

/** @type {Report} */
export const report = JSON.parse(getElement("script", "report").text);

const GRID_SIZE = 4096;
const CELL_SIZE = 0.05;
const HEIGHT_STEP = 0.02;
// As in core/track/track.h.
const MAX_SENSOR_COUNT = 16;
const SENSOR_RADIUS = 3;

/** @param {string} text */
export function decodeBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

/**
 * @param {Frame} frame
 * @param {(x: number, y: number, height: number) => void} visit
 */
export function forEachPoint(frame, visit) {
  const bytes = decodeBase64(frame.points);
  const getOffset = (/** @type {number} */ index) => (index + 0.5 - GRID_SIZE / 2) * CELL_SIZE;
  for (let i = 0, cell = 0; i < bytes.length; ) {
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = bytes[i++];
      cell += (byte & 0x7f) << shift;
    }
    const row = Math.floor(cell / GRID_SIZE);
    visit(
      frame.x + getOffset(cell % GRID_SIZE),
      frame.y + getOffset(row),
      bytes[i++] * HEIGHT_STEP,
    );
  }
}

/** @param {Track} track */
function decodePath({ path }) {
  /** @type {Sample[]} */
  const samples = [];
  let sums = [0, 0, 0, 0, 0, 0, 0];
  for (let start = 0; start < path.length; start += 8) {
    sums = sums.map((sum, i) => sum + path[start + i]);
    const [, x, y, length, width, , speed] = sums.map((sum) => sum / 100);
    const heading = (sums[5] * Math.PI) / 180;
    const [coasting, followsGap] = [1, 2].map((flag) => (path[start + 7] & flag) !== 0);
    samples.push({ time: sums[0], x, y, length, width, heading, speed, coasting, followsGap });
  }
  return samples;
}

const paths = new Map(report.tracks.map((track) => [track, decodePath(track)]));

/** @param {Track} track */
export function getPath(track) {
  return paths.get(track) ?? [];
}

/**
 * Returns the index of the last element at or before `time`, or -1.
 * @param {{time: number}[]} series
 * @param {number} time
 */
export function findIndexAtTime(series, time) {
  let low = 0;
  for (let high = series.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (series[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/**
 * Interpolates the position linearly. Returns null outside the series, and in its gaps.
 * @template {Point & {time: number, followsGap?: boolean}} T
 * @param {T[]} series
 * @param {number} time
 * @returns {T | null}
 */
export function interpolateAtTime(series, time) {
  const index = findIndexAtTime(series, time);
  if (index < 0) return null;
  const [before, after] = [series[index], series[index + 1]];
  if (!after || after.followsGap) return before.time === time ? before : null;
  const fraction = (time - before.time) / (after.time - before.time);
  const x = before.x + fraction * (after.x - before.x);
  const y = before.y + fraction * (after.y - before.y);
  return { ...(fraction < 0.5 ? before : after), time, x, y };
}

/** @param {number} time */
export function getFrame(time) {
  return report.frames[Math.max(0, findIndexAtTime(report.frames, time))];
}

/**
 * Returns the frame at `time`, and then the latest one of each other fixed sensor.
 * @param {number} time
 */
export function listFrames(time) {
  const end = findIndexAtTime(report.frames, time);
  const frames = [getFrame(time)];
  for (const frame of report.frames.slice(Math.max(0, end - MAX_SENSOR_COUNT), end).reverse()) {
    const isOtherSensor = frames.every((other) => computeDistance(frame, other) > SENSOR_RADIUS);
    if (frame.fixed && isOtherSensor && frames[0].time - frame.time <= 200) frames.push(frame);
  }
  return frames;
}

/**
 * @param {number} time
 * @returns {Point}
 */
export function getSensorPosition(time) {
  return interpolateAtTime(report.frames, time) ?? getFrame(time);
}

/** @param {number} time */
export function listTracksAtTime(time) {
  return report.tracks.flatMap((track) => {
    const sample = interpolateAtTime(getPath(track), time);
    return sample ? [{ track, sample }] : [];
  });
}

/**
 * @param {Point} a
 * @param {Point} b
 */
export function computeDistance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
