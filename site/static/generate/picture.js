// Draws samples in the way that suits the chosen model.

import { colour, font } from "../shell/canvas.js";
import { drawOutlines } from "./coasts.js";
import { cellsOf, drawImages } from "./images.js";
import { between, drawDots, drawTrails } from "./particles.js";
import { shareOf } from "./plane.js";
import { viewpoint } from "./viewpoint.js";

/** The trails of a picture have about this many pieces in all, so a long walk gets fewer of them. */
const TRAIL_PIECES = 200;
const MOST_TRAILS = 24;
const LEGEND_HEIGHT = 50;

/** @type {Colour[]} */
export const GROUP_HUES = ["blue", "orange", "green", "pink", "sky", "red"];

/**
 * Splits an area into a picture and the strip for its legend.
 * @param {Area} area
 */
export function withLegend(area) {
  const height = area.height - LEGEND_HEIGHT;
  return [{ ...area, top: area.top + 8, height: height - 8 }, { ...area, top: area.top + height, height: LEGEND_HEIGHT }];
}

/**
 * Draws the samples at a moment of their making.
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 * @param {Table[]} frames
 * @param {number} moment a frame's index, or a fraction between two
 * @param {number} length the number of frames once all have come; finished samples alone are one frame
 */
export function drawSamples(pen, area, frames, moment = 0, length = 1) {
  const [earlier, later, share] = [frames[Math.floor(moment)], frames[Math.ceil(moment)], moment % 1];
  const shape = viewpoint.model?.image;
  if (shape) {
    const cells = cellsOf(area, earlier.length, shape);
    drawImages(pen, cells, earlier, shape);
    pen.globalAlpha = share;
    drawImages(pen, cells, later, shape);
    return;
  }
  const { groups, framedByDensity } = viewpoint;
  // A picture beside a density leaves the same room for a legend, so that their axes line up.
  const [scene, legend] = length > 1 || groups || framedByDensity ? withLegend(area) : [area];
  if (legend && groups) drawGroups(pen, legend, groups);
  else if (legend && length > 1) drawKey(pen, legend);
  if (framedByDensity && moment >= length - 1) drawStrays(pen, scene, later);
  const projection = openScene(pen, scene);
  const spotOf = (/** @type {Table} */ frame, /** @type {number} */ i) => projection.place(viewpoint.read(frame[i], i));
  const spots = earlier.map((_, i) => between(projection, spotOf(earlier, i), spotOf(later, i), share));
  const nearest = share < 0.5 ? earlier : later;
  const hue = groups ? nearest.map((sample) => GROUP_HUES[groups.read(sample)]) : "blue";
  drawDots(pen, projection, spots, { hue, size: dotSize(area) });
  drawOutlines(pen, projection, viewpoint.outlines);
  const inSight = Math.min(MOST_TRAILS, Math.ceil(TRAIL_PIECES / length));
  const traced = length > 1 ? spots.slice(0, projection.opaque ? 3 * inSight : inSight) : [];
  const past = frames.slice(0, Math.floor(moment) + 1);
  drawTrails(pen, projection, traced.map((spot, i) => [...past.map((frame) => spotOf(frame, i)), spot]));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 */
function drawKey(pen, { width, top, height }) {
  const [x, y] = [width / 2 - 110, top + height / 2];
  drawDots(pen, {}, [[x, y, 1]], { hue: "blue", size: 2.2 });
  drawTrails(pen, {}, [[[x + 76, y, 1], [x + 104, y, 1]]]);
  Object.assign(pen, { fillStyle: colour("faint"), font: font(11), textAlign: "left" });
  pen.fillText("sample", x + 9, y + 4);
  pen.fillText("the path of one sample", x + 114, y + 4);
}

/**
 * Counts the samples that a density's frame leaves out.
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 * @param {Table} samples
 */
function drawStrays(pen, { width, top }, samples) {
  const isStray = (/** @type {number[]} */ point) => viewpoint.extents.some((extent, i) => Math.abs(shareOf(extent, point[i]) - 0.5) > 0.5);
  const strays = samples.map(viewpoint.read).filter(isStray).length;
  Object.assign(pen, { fillStyle: colour("faint"), font: font(11), textAlign: "right" });
  if (strays > 0) pen.fillText(`${strays} outside the frame`, width - 18, top + 9);
}

/**
 * Names each colour, on two lines if they do not fit on one.
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 * @param {{labels: string[]}} groups
 */
function drawGroups(pen, { width, top, height }, { labels }) {
  const [mark, lineHeight] = [26, 17];
  Object.assign(pen, { font: font(11), textAlign: "left" });
  const widest = Math.max(...labels.map((label) => pen.measureText(label).width)) + mark;
  const lines = labels.length * widest > width - mark ? 2 : 1;
  const across = Math.ceil(labels.length / lines);
  const cell = Math.min(widest, (width - mark) / across);
  labels.forEach((label, i) => {
    const x = (width - across * cell + mark) / 2 + (i % across) * cell;
    const y = top + height / 2 + (Math.floor(i / across) - (lines - 1) / 2) * lineHeight;
    drawDots(pen, {}, [[x, y, 1]], { hue: GROUP_HUES[i], size: 3 });
    pen.fillStyle = colour("faint");
    pen.fillText(label, x + 8, y + 4, cell - mark);
  });
}

/**
 * Draws a path of points over the model's samples.
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 * @param {Table} path
 */
export function drawPath(pen, area, path) {
  const projection = openScene(pen, area);
  const spotsOf = (/** @type {Table} */ rows) => rows.map((row, i) => projection.place(viewpoint.read(row, i)));
  drawDots(pen, projection, spotsOf(viewpoint.samples), { hue: "blue", size: dotSize(area), strength: 0.4 });
  drawOutlines(pen, projection, viewpoint.outlines);
  drawDots(pen, projection, spotsOf(path), { hue: "ink", size: 2.5, strength: 1.5 });
  drawTrails(pen, projection, [spotsOf(path)]);
}

/**
 * Draws what lies behind the points, and keeps all further drawing inside it.
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 */
function openScene(pen, area) {
  const projection = viewpoint.project(area);
  pen.fillStyle = colour("page");
  if (viewpoint.kind !== "solid") pen.fill(projection.outline());
  projection.drawGuides(pen);
  pen.clip(projection.outline());
  return projection;
}

/** @param {Area} area */
function dotSize({ height }) {
  return Math.min(2.1, Math.max(1.3, height / 220));
}
