// The part of the view on the tube: how the local radius is spread, and how points lie about the tube.

import { Chart } from "../shell/chart.js";
import { pathOf } from "../shell/command.js";
import { commandLine } from "../shell/controls.js";
import { exportButtons } from "../shell/export.js";
import { byId, find, formatCount, formatLength, showFacts } from "../shell/page.js";
import { holdCurves } from "./curves.js";
import { pasteBox } from "./paste.js";
import { commandFor, stemOf } from "./subject.js";
import { Task } from "./task.js";

const canvas = find("#measure-spread", HTMLCanvasElement);
const chart = new Chart(canvas);
const task = new Task("tube-working", "tube-problem");
const showCommand = commandLine(byId("tube-command"));
/** @type {Subject | undefined} */
let subject;
/** @type {TubeSummary | undefined} */
let summary;

export function clearTube() {
  task.stop();
  subject = undefined;
  showSummary("");
}

/**
 * @param {Subject} measured
 * @param {Scale | null} scale
 * @param {number | null} radius
 * @param {TubeSummary | undefined} ofOwnPoints which an equation has yet to get
 */
export function showTube(measured, scale, radius, ofOwnPoints) {
  subject = measured;
  byId("tube-part").hidden = !scale && !ofOwnPoints;
  chart.show(scale ? spread(scale, radius) : undefined);
  const command = commandFor(measured, "tube", pathOf(measured.file));
  if (ofOwnPoints) showSummary("The data’s own points", ofOwnPoints, command);
  else if (scale) void check("Points drawn on the shape, measured anew", command);
}

/**
 * @param {Scale} scale
 * @param {number | null} radius
 * @returns {ChartContent}
 */
function spread({ percentiles }, radius) {
  return {
    // Flat parts have huge radii, which would squeeze the rest against the axis.
    x: { label: "Local radius", from: 0, to: Math.max(Math.min(1.1 * percentiles[98], 6 * percentiles[25]), 2 * percentiles[0]) },
    y: { label: "Points whose local radius is smaller", from: 0, to: 100, format: (percent) => `${percent}%` },
    series: [{ x: percentiles, y: percentiles.map((_, percent) => percent), colour: "blue" }],
    markers: radius === null ? [] : [{ x: radius, label: "injectivity radius" }],
  };
}

/**
 * @param {string} title
 * @param {TubeSummary} [found]
 */
function showSummary(title, found, command = "") {
  summary = found;
  byId("tube-subject").textContent = title;
  byId("tube-takeaway").hidden = !found;
  showCommand(command);
  showFacts(byId("tube-facts"), found ? {
    "Inside the tube": found.inside === null ? "there is no tube" : `${formatCount(found.inside)} of ${formatCount(found.queries)}`,
    "Mean distance to the shape": formatLength(found.mean_distance, 3),
    "Largest distance": formatLength(found.max_distance, 3),
  } : {});
}

/**
 * Sets points beside the tube. The curves need the same worker, so they wait.
 * @param {string} title
 * @param {string} command
 * @param {string} [queries] the subject's own points, if there are none
 */
async function check(title, command, queries) {
  if (!subject) return;
  const { engine, file, columns } = subject;
  showSummary(title);
  holdCurves("tube", true);
  let subtitle = "";
  await task.run(engine, "Reading the points", { name: "tube", file, options: { columns, queries } }, {
    columns: ({ note }) => void (subtitle = note && ` (${note.replace(/^.*?: /, "")})`),
    tube: (found) => showSummary(title + subtitle, found, command),
  });
  holdCurves("tube", task.running);
}

pasteBox(find("#queries", HTMLTextAreaElement), (queries) => {
  if (subject && queries) void check("The pasted points", `# Save the pasted points as queries.txt\n${commandFor(subject, "tube", "queries.txt")}`, queries);
});

exportButtons(byId("tube-exports"), { name: () => `${subject && stemOf(subject)}-tube`, json: () => summary, png: () => [canvas] });
