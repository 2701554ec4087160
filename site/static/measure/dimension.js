// The part of the view on the intrinsic dimension. It has a worker of its own, so that a table need not wait for its radius.

import { Chart, logAxis } from "../shell/chart.js";
import { commandLine } from "../shell/controls.js";
import { Engine } from "../shell/engine.js";
import { exportButtons } from "../shell/export.js";
import { byId, find, formatCount, formatLength, make, showFacts } from "../shell/page.js";
import { commandFor, jobFor, stemOf } from "./subject.js";
import { Task } from "./task.js";

/** A worker never gives memory back, so it is ended after a file of more bytes than this. */
const LARGE_FILE = 10e6;

const canvas = find("#dimension-chart", HTMLCanvasElement);
const chart = new Chart(canvas);
const engine = new Engine();
const task = new Task("dimension-working", "dimension-problem", {
  retry: () => void measure(),
  onCancel: () => void (byId("dimension-part").hidden = true),
});
const showCommand = commandLine(byId("dimension-command"));
/** @type {{subject: Subject, onOverview: (overview: Overview) => void, found?: Dimension} | undefined} */
let asked;

export function clearDimension() {
  task.stop();
  asked = undefined;
  for (const id of ["dimension-part", "dimension-headline"]) byId(id).hidden = true;
}

/**
 * Measures the subject's dimension, unless that is under way.
 * @param {Subject} subject
 * @param {(overview: Overview) => void} onOverview
 */
export function offerDimension(subject, onOverview) {
  if (asked) return;
  asked = { subject, onOverview };
  void measure();
}

async function measure() {
  const mine = asked;
  if (!mine) return;
  byId("dimension-part").hidden = false;
  byId("dimension-findings").hidden = true;
  const dimension = (/** @type {Dimension} */ found) => {
    mine.found = found;
    showCommand(commandFor(mine.subject, "dimension"));
    show(found);
  };
  await task.run(engine, "Reading the rows", jobFor(mine.subject, "dimension"), { overview: mine.onOverview, dimension });
  if (asked === mine && mine.subject.file.size > LARGE_FILE) engine.close();
}

/** @param {number} dimension */
function formatDimension(dimension) {
  return String(Number(dimension.toPrecision(3)));
}

/** @param {[number, number]} interval */
function formatInterval([low, high]) {
  return `${formatDimension(low)} to ${formatDimension(high)}`;
}

/** @param {[number, number]} ends */
function formatScales(ends) {
  return ends.map((scale) => formatLength(scale, 2)).join(" to ");
}

/** @param {Dimension} found */
function describe({ dimension, plateau, range, pieces, columns_used: columns }) {
  if (pieces) return `Its parts differ, and have ${pieces.join(" and ")} dimensions.`;
  if (dimension >= columns.length) return "The rows vary in as many directions as they have columns, so they show no thinner shape.";
  if (plateau) return `It holds steady at scales from ${formatScales(plateau)}, as a manifold’s does.`;
  return `It runs from ${formatInterval(range)} with the scale, so the rows show no one manifold. The figure is that of the finest scales.`;
}

/** @param {Dimension} found */
function show(found) {
  const { dimension, interval, noise, span, sphere, method, columns_used: columns } = found;
  byId("dimension-headline").hidden = byId("dimension-findings").hidden = false;
  byId("dimension").textContent = formatDimension(dimension);
  byId("dimension-interval").textContent = `From ${formatInterval(interval)}, in ${formatCount(columns.length)} columns`;
  byId("dimension-meaning").textContent = describe(found);
  canvas.ariaLabel = `Chart of the dimension against scale. ${describe(found)}`;
  chart.show(curve(found));
  showFacts(byId("dimension-facts"), {
    "Dimension": `${formatDimension(dimension)} (${formatInterval(interval)})`,
    "Steady at scales": found.plateau ? formatScales(found.plateau) : "none",
    "Flat space that holds the rows": `${span} of ${columns.length} columns`,
    "Length of every row": sphere === null ? null : formatLength(sphere),
    "Noise": noise === null ? null : formatLength(noise, 2),
    "Found by": method,
  });
  showClasses(found);
}

/** @param {Dimension} found */
function showClasses({ classes = [], label_column: column }) {
  byId("dimension-classes-title").textContent = classes.length > 0 ? `By ${column}` : "";
  byId("dimension-classes").replaceChildren(...classes.flatMap(({ label, rows, dimension, interval }) => [
    make("dt", {}, `${label}, ${formatCount(rows)} rows`),
    make("dd", {}, dimension !== null && interval ? `${formatDimension(dimension)} (${formatInterval(interval)})` : "too few rows"),
  ]));
}

/**
 * @param {Dimension} found
 * @returns {ChartContent | undefined}
 */
function curve({ scales, plateau, range }) {
  if (!scales?.length) return undefined;
  const x = scales.map(({ scale }) => scale);
  return {
    x: logAxis("Scale: the radius of a neighbourhood", x),
    y: { label: "Dimension", from: 0, to: Math.ceil(1.15 * range[1]) },
    series: [{ x, y: scales.map(({ dimension }) => dimension), error: scales.map(({ stderr }) => stderr), colour: "blue", dots: true }],
    markers: plateau ? [{ x: plateau[0], label: "plateau", span: plateau, low: true }] : [],
  };
}

exportButtons(byId("dimension-exports"), {
  name: () => `${asked && stemOf(asked.subject)}-dimension`,
  json: () => asked?.found,
  csv: () => [["scale", "dimension", "stderr"], ...(asked?.found?.scales ?? []).map((at) => [at.scale, at.dimension, at.stderr])],
  png: () => [canvas],
  caption: () => (asked ? commandFor(asked.subject, "dimension") : ""),
});
