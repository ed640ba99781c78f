// Connects the parts of the page.
import { Camera } from "./camera.js";
import { CountChart, showCountTables } from "./counts.js";
import { formatCount, formatTime, getElement } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { Labels } from "./labels.js";
import { Player } from "./player.js";
import {
  computeDistance,
  getPath,
  getSensorPosition,
  interpolateAtTime,
  listTracksAtTime,
  report,
} from "./report.js";
import { ScenePainter } from "./scene.js";
import { SiteEditor } from "./site_editor.js";
import { TrackList } from "./track_list.js";

/** @import {Point, Track} from "./report.js" */

// The fitted view shows at least the first distance around the sensor, in metres, and the tracks
// within the second.
const MIN_FIT_RANGE = 10;
const MAX_FIT_RANGE = 40;
const MIN_JUMP_SCALE = 16;
const TAP_TOLERANCE_PIXELS = 16;

const sceneCanvas = getElement("canvas", "scene");
const followButton = getElement("button", "follow");
const camera = new Camera();
const player = new Player();
const labels = new Labels();
const siteEditor = new SiteEditor(camera);
const trackList = new TrackList(labels, jumpToTrack);
let isPaintScheduled = false;

function schedulePaint() {
  if (isPaintScheduled) return;
  isPaintScheduled = true;
  requestAnimationFrame(() => {
    isPaintScheduled = false;
    const { regions, draft } = siteEditor;
    const painter = new ScenePainter(sceneCanvas, camera);
    painter.paint(
      player.time,
      draft ? [...regions, draft] : regions,
      labels,
      trackList.selectedTrack,
    );
  });
}

function measureView() {
  camera.width = sceneCanvas.clientWidth;
  camera.height = sceneCanvas.clientHeight;
  schedulePaint();
}

function fitView() {
  const sensor = getSensorPosition(player.time);
  const getNearPoints = (/** @type {Point[]} */ points, /** @type {number} */ range) =>
    points.filter((point) => computeDistance(point, sensor) <= range);
  camera.fit([
    ...[-MIN_FIT_RANGE, MIN_FIT_RANGE].map((offset) => ({
      x: sensor.x + offset,
      y: sensor.y + offset,
    })),
    ...getNearPoints(
      listTracksAtTime(player.time).map(({ sample }) => sample),
      MAX_FIT_RANGE,
    ),
    ...getNearPoints(
      siteEditor.regions.flatMap(({ vertices }) => vertices),
      3 * MAX_FIT_RANGE,
    ),
  ]);
}

/** @param {Track} track */
function jumpToTrack(track) {
  trackList.select(track);
  player.seek(track.thumbnailTime);
  const position = interpolateAtTime(getPath(track), player.time) ?? getPath(track)[0];
  camera.moveTo(position, undefined, Math.max(1, MIN_JUMP_SCALE / camera.scale));
  sceneCanvas.scrollIntoView({ block: "nearest" });
}

/** @param {Point} point */
function selectTrackAt(point) {
  const [nearest] = listTracksAtTime(player.time)
    .map(({ track, sample }) => ({ track, sample, distance: computeDistance(sample, point) }))
    .filter(
      ({ sample, distance }) => distance <= sample.length / 2 + TAP_TOLERANCE_PIXELS / camera.scale,
    )
    .sort((a, b) => a.distance - b.distance);
  const wasSelected = nearest?.track === trackList.selectedTrack;
  const row = trackList.select(nearest?.track ?? null);
  // In one column, scrolling to the row hides the view, so that takes a second tap.
  const hasTwoColumns = getComputedStyle(document.body).display === "grid";
  if (hasTwoColumns || wasSelected) row?.scrollIntoView({ block: "nearest" });
  schedulePaint();
}

function showHeader() {
  document.title = `${report.title} – anyview`;
  getElement("h1", "title").textContent = report.title;
  const facts = [
    `${formatCount(report.sweepCount, "sweep")} in ${formatTime(report.duration)}`,
    formatCount(report.trackCount, "track"),
    `model ${report.model}`,
  ];
  if (report.frameStride > 1) facts.push(`points of 1 sweep in ${report.frameStride}`);
  getElement("p", "subtitle").textContent = facts.join(" · ");
}

function connectCameraControls() {
  getElement("button", "fit").onclick = fitView;
  getElement("button", "zoom-in").onclick = () => camera.zoom(1.5);
  getElement("button", "zoom-out").onclick = () => camera.zoom(1 / 1.5);
  listenForGestures(sceneCanvas, camera, {
    onTap: (point) => (siteEditor.draft ? siteEditor.addVertex(point) : selectTrackAt(point)),
    startDrag: (point) => siteEditor.startDrag(point),
  });

  const { frames } = report;
  // A fixed sensor is recognized as such only after its first seconds.
  followButton.hidden = frames
    .slice(frames.length / 2)
    .every((frame) => frame.fixed || computeDistance(frame, frames[0]) < MIN_FIT_RANGE);
  followButton.ariaPressed = String(!followButton.hidden);
  followButton.onclick = () => {
    followButton.ariaPressed = String(followButton.ariaPressed !== "true");
  };
  let previous = getSensorPosition(player.time);
  player.addEventListener("change", () => {
    const sensor = getSensorPosition(player.time);
    const { x, y } = camera.center;
    if (followButton.ariaPressed === "true")
      camera.moveTo({ x: x + sensor.x - previous.x, y: y + sensor.y - previous.y });
    previous = sensor;
  });
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.closest("input:not(#time), select, dialog")) return;
  if (event.key === " " && target.closest("button")) return;
  /** @type {Record<string, () => void>} */
  const actions = {
    " ": () => player.togglePlayback(),
    ArrowLeft: () => player.step(-1),
    ArrowRight: () => player.step(1),
    Escape: () => siteEditor.setTool(null),
  };
  if (!Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}

/** Returns the first time at which the most tracks are in view. */
function findBusiestTime() {
  const counts = report.frames.map(({ time }) => listTracksAtTime(time).length);
  return report.frames[counts.indexOf(Math.max(...counts))].time;
}

showHeader();
showCountTables();
new CountChart(player, labels);
player.seek(findBusiestTime());
connectCameraControls();
for (const source of [camera, player, labels, siteEditor])
  source.addEventListener("change", schedulePaint);
siteEditor.addEventListener("change", () => siteEditor.draft && player.pause());
addEventListener("keydown", handleKey);
addEventListener("beforeunload", (event) => {
  if (labels.hasUnsavedChanges || siteEditor.hasUnsavedChanges) event.preventDefault();
});
new ResizeObserver(measureView).observe(sceneCanvas);
measureView();
fitView();
