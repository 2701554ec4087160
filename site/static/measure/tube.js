// The part of the view on the tube: how the local radius is spread, and how points lie about the tube.

import { Chart } from "../shell/chart.js";
import { pathOf, tubular } from "../shell/command.js";
import { commandLine } from "../shell/controls.js";
import { enableExports, exportButtons } from "../shell/export.js";
import { byId, find, formatCount, formatLength, formatPercent, make, showFacts } from "../shell/page.js";
import { holdCurves } from "./curves.js";
import { pasteBox } from "./paste.js";
import { commandFor, csvCollector, jobFor, stemOf, tubeFlags } from "./subject.js";
import { Task } from "./task.js";
import { abridged, describeOmissions } from "./words.js";

const PASTED = "queries.txt";

const canvas = find("#measure-spread", HTMLCanvasElement);
const chart = new Chart(canvas);
const task = new Task("tube-working", "tube-problem", {
  retry: () => shown.queries && checkFile(shown.queries),
  // Other points have no field for their columns.
  reword: (message) => message
    .replace(/, or [^;]*with --columns/, "")
    .replace(/pick [^;]*with --columns/, "name the columns in a first line, or leave the others out"),
});
const showCommand = commandLine(byId("tube-command"));
/** @type {Subject | undefined} */
let subject;
/** @type {{queries?: File, summary?: TubeSummary, table?: File}} */
let shown = {};

export function clearTube() {
  task.stop();
  subject = undefined;
  fillBox("");
  begin("");
  byId("tube-part").hidden = true;
}

/**
 * @param {Subject} measured
 * @param {Scale | null} scale
 * @param {number | null} radius
 * @param {TubeSummary | undefined} ofOwnPoints which an equation has none of
 */
export function showTube(measured, scale, radius, ofOwnPoints) {
  subject = measured;
  byId("tube-part").hidden = false;
  canvas.hidden = !scale;
  chart.show(scale ? spread(scale, radius, measured.scale ? "smoothed radius" : "injectivity radius") : undefined);
  begin(ofOwnPoints ? "The data’s own points" : "Do other points lie in the tube?");
  if (ofOwnPoints) showSummary(ofOwnPoints, command(measured, measured.file));
}

/**
 * @param {Scale} scale
 * @param {number | null} radius
 * @param {string} label
 * @returns {ChartContent}
 */
function spread({ percentiles }, radius, label) {
  return {
    // Flat parts have huge radii, which would squeeze the rest against the axis.
    x: { label: "Local radius", from: 0, to: Math.max(Math.min(1.1 * percentiles[98], 6 * percentiles[25]), 2 * percentiles[0]) },
    y: { label: "Points whose local radius is smaller", from: 0, to: 100, format: (percent) => `${percent}%` },
    series: [{ x: percentiles, y: percentiles.map((_, percent) => percent), colour: "blue" }],
    markers: radius === null ? [] : [{ x: radius, label }],
  };
}

/**
 * @param {Subject} measured
 * @param {File} queries
 */
function command(measured, queries) {
  if (measured.zeroSet) return tubular("tube", ...tubeFlags(measured), pathOf(queries));
  return commandFor(measured, "tube", pathOf(queries), ...tubeFlags(measured));
}

/**
 * Takes the last summary off the page.
 * @param {string} title
 * @param {File} [queries]
 */
function begin(title, queries) {
  shown = { queries };
  byId("tube-subject").textContent = title;
  for (const id of ["tube-facts", "tube-used"]) byId(id).textContent = "";
  byId("tube-takeaway").hidden = true;
}

/**
 * @param {TubeSummary} summary
 * @param {string} lines of a command that gives it
 */
function showSummary(summary, lines) {
  const { inside, queries, smoothed } = summary;
  const radius = smoothed?.smoothed_radius ?? summary.radius;
  const share = (/** @type {number} */ count) => `${formatCount(count)} of ${formatCount(queries)} (${formatPercent(count / queries)})`;
  shown.summary = summary;
  byId("tube-takeaway").hidden = false;
  enableExports(byId("tube-exports"), { csv: shown.table, png: !canvas.hidden });
  showCommand(lines);
  showFacts(byId("tube-facts"), {
    "Inside the tube": inside === null ? "there is no tube" : share(inside),
    "The tube’s radius": radius === null ? null : formatLength(radius),
    "Mean distance to the shape": formatLength(summary.mean_distance, 3),
    "Largest distance": formatLength(summary.max_distance, 3),
  });
}

/**
 * @param {Findings["queries"]} read
 * @param {number} rows
 */
function describeUse({ file, as }, rows) {
  const pairs = file.columns_used.map((name, j) => (name === as[j] ? name : `${name} as ${as[j]}`));
  const gaps = file.rows_with_gaps;
  const count = gaps ? `${formatCount(rows)} of ${formatCount(rows + gaps)} rows` : `${formatCount(rows)} row${rows === 1 ? "" : "s"}`;
  return `Used ${count}, and columns ${abridged(pairs)}.${describeOmissions(file)}`;
}

/**
 * Sets points beside the tube. The curves need the same worker, so they wait.
 * @param {File} queries
 * @param {boolean} pasted
 */
async function check(queries, pasted) {
  const measured = subject;
  if (!measured) return;
  begin(pasted ? "The pasted points" : queries.name, queries);
  holdCurves("tube", true);
  const table = csvCollector();
  /** @type {{read?: Findings["queries"], summary?: TubeSummary}} */
  const found = {};
  const job = jobFor(measured, "tube", { queries, name: pasted ? "the pasted table" : queries.name });
  const finished = await task.run(measured.engine, "Reading the points", job, {
    queries: (read) => void (found.read = read),
    tube: (summary) => void (found.summary = summary),
    csv: table.csv,
  });
  holdCurves("tube", task.running);
  if (!finished || !found.read || !found.summary) return;
  shown.table = table.file("");
  byId("tube-used").textContent = describeUse(found.read, found.summary.queries);
  const notes = [
    ...(pasted ? [`# Save the pasted points as ${PASTED}`] : []),
    ...(found.read.as_it_stands ? ["# --columns applies to both files, so lay the second out as the first is"] : []),
  ];
  showSummary(found.summary, [...notes, command(measured, queries)].join("\n"));
}

/** @param {File} queries */
export function checkFile(queries) {
  fillBox("");
  void check(queries, false);
}

const fillBox = pasteBox(find("#queries", HTMLTextAreaElement), (text) => void check(new File([text], PASTED), true));

byId("queries-choose").addEventListener("click", () => {
  const chooser = make("input", { type: "file", onchange: () => chooser.files?.[0] && checkFile(chooser.files[0]) });
  chooser.click();
});

exportButtons(byId("tube-exports"), {
  name: () => `${subject && stemOf(subject)}-tube`,
  json: () => shown.summary,
  csv: () => shown.table ?? [],
  png: () => [canvas],
  caption: () => (subject ? `The local radius of ${subject.zeroSet?.equations.join("; ") ?? subject.file.name}` : ""),
});
