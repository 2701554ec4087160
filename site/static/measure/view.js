// The Measure view: its controls and its URL say what to measure. The user's data stays out of the URL.

import { segmented } from "../shell/controls.js";
import { byId, find } from "../shell/page.js";
import { Settings, choice, integer, number, randomSeed, text } from "../shell/route.js";
import { holdCurves, setSampling } from "./curves.js";
import { onDrop } from "./drop.js";
import { FAILING, GOOD, NOTES } from "./examples.js";
import { Figure } from "./figure.js";
import { Measuring } from "./measuring.js";
import { keep, recall } from "./own.js";
import { limitLength, pasteBox } from "./paste.js";
import { rehearse, stopRehearsal } from "./rehearsal.js";
import { onScale } from "./scales.js";
import { items } from "./subject.js";
import { checkFile } from "./tube.js";

const LONGEST_FIELD = 2000;
const SOURCES = { example: "Examples", file: "File", paste: "Paste", draw: "Draw", equation: "Equation" };
const PROMPTS = { example: "", file: "Choose a file, or drop it here", paste: "Paste your numbers", draw: "Draw a curve here", equation: "" };

/** @typedef {keyof typeof SOURCES} Source */

const SCHEMA = {
  source: choice(/** @type {Source[]} */ (Object.keys(SOURCES))),
  example: choice(/** @type {(keyof typeof NOTES)[]} */ (Object.keys(NOTES))),
  seed: integer(1),
  particles: choice(["500", "200", "2000"]),
  columns: text("", LONGEST_FIELD),
  scale: number(0, 0, 1e100),
  equation: text("(x^2 + y^2)^2 - 2(x^2 - y^2) = 0.1", LONGEST_FIELD),
  low: number(-3, -1e100, 1e100),
  high: number(3, -1e100, 1e100),
};

const view = byId("measure-view");
const [chooser, columns, equation, low, high] = ["file", "columns", "equation", "box-low", "box-high"].map((id) => find(`#${id}`, HTMLInputElement));

/** @type {Partial<Record<Source, {memo: string | null, columns: string, scale: number}>>} Where each source was left. */
const left = {};
/** @type {Position[]} */
let stroke = [];
/** All that the findings on the page depend on. */
let shown = "";

const settings = new Settings("measure", SCHEMA, { render, hide });
const figure = new Figure(find("#measure-figure canvas", HTMLCanvasElement), {
  began: () => {
    // A shorter page would scroll, and take the pad from under the pen.
    view.style.minHeight = `${view.offsetHeight}px`;
    forget();
  },
  ended: (drawn) => {
    stroke = drawn;
    measureAfresh({ source: "draw", scale: 0 });
  },
});
const measuring = new Measuring(figure, () => measureAfresh({}));
const showSource = segmented(byId("measure-source"), "What to measure", SOURCES, (source) => {
  const { memo = null, columns = "", scale = 0 } = left[source] ?? {};
  settings.set({ source, columns, scale }, { memo });
});
const showGood = segmented(byId("measure-example"), "Examples", GOOD, (example) => choose(example));
const showFailing = segmented(byId("measure-failure"), "Examples where estimates fail", FAILING, (example) => choose(example));
const showParticles = segmented(byId("phase-particles"), "Particles", { "200": "200", "500": "500", "2000": "2,000" }, (particles) => settings.set({ particles }));

/** @param {ValuesOf<typeof SCHEMA>} values */
function render(values) {
  const { source, seed, particles, scale } = values;
  // A link has no memo, and means the data that its source last had.
  const memo = source === "file" || source === "paste" ? (settings.memo ?? left[source]?.memo ?? null) : null;
  const own = recall(memo);
  const wanted = JSON.stringify({ ...values, particles: null, memo });
  settings.memo = memo;
  left[source] = { memo, columns: values.columns, scale };
  measuring.warm();
  rehearse();
  holdCurves("hidden", false);
  showParticles(particles);
  setSampling({ seed, particles: Number(particles) });
  if (wanted === shown) return;
  forget();
  shown = wanted;
  showControls(values, own);
  const waiting = !own && (source !== "draw" || stroke.length === 0);
  figure.clear(waiting ? PROMPTS[source] : "", source === "draw" ? stroke : undefined);
  if (source === "example") void measuring.example(values.example, seed, scale);
  else if (source === "equation") void measuring.equations(items(values.equation, ";"), values.low, values.high);
  else if (own) void measuring.file(own.file, items(values.columns, ","), scale, source === "file");
  else if (!waiting) void measuring.drawing(stroke, scale);
}

/** @param {keyof typeof NOTES} example */
function choose(example) {
  settings.set({ example, scale: 0 });
}

function hide() {
  holdCurves("hidden", true);
  stopRehearsal();
}

/**
 * @param {ValuesOf<typeof SCHEMA>} values
 * @param {import("./own.js").Own | undefined} own
 */
function showControls(values, own) {
  if (values.source !== "draw") view.style.minHeight = "";
  if (values.source === "paste") fillBox(own?.text ?? "");
  showSource(values.source);
  showGood(/** @type {keyof typeof GOOD} */ (values.example));
  showFailing(/** @type {keyof typeof FAILING} */ (values.example));
  for (const inputs of view.querySelectorAll("[data-source]")) inputs.toggleAttribute("hidden", !inputs.matches(`[data-source=${values.source}]`));
  byId("measure-note").textContent = NOTES[values.example];
  const file = recall(left.file?.memo)?.file;
  byId("file-name").textContent = file?.name ?? "No file yet. A link holds settings, but never data.";
  view.classList.toggle("has-file", Boolean(file));
  byId("columns-form").hidden = !own;
  for (const field of [columns, equation]) field.setCustomValidity("");
  columns.value = values.columns;
  [equation.value, low.value, high.value] = [values.equation, String(values.low), String(values.high)];
}

/** Takes the findings off the page, as what they describe has changed. */
function forget() {
  shown = "";
  measuring.clear();
}

/** @param {Partial<ValuesOf<typeof SCHEMA>>} changes */
function measureAfresh(changes, memo = settings.memo) {
  forget();
  settings.set(changes, { memo });
}

/**
 * @param {"file" | "paste"} source
 * @param {File | undefined} file
 * @param {string} [pasted]
 */
function take(source, file, pasted) {
  if (!file) return;
  // The columns and the scale in a link are meant for the first data that follows it.
  const linked = settings.values.source === source && !recall(left[source]?.memo);
  measureAfresh(linked ? { source } : { source, columns: "", scale: 0 }, keep(file, pasted));
}

/** @param {string} numbers */
function takePaste(numbers) {
  take("paste", new File([numbers], "pasted.txt"), numbers);
}

/**
 * @param {string} form
 * @param {() => Partial<ValuesOf<typeof SCHEMA>>} changes
 */
function onSubmit(form, changes) {
  byId(form).addEventListener("submit", (event) => {
    event.preventDefault();
    measureAfresh(changes());
  });
}

onSubmit("columns-form", () => ({ columns: columns.value }));
onSubmit("equation-form", () => ({ equation: equation.value, low: low.valueAsNumber, high: high.valueAsNumber }));
for (const form of ["paste-form", "equation-form"]) {
  byId(form).addEventListener("input", () => {
    forget();
    figure.clear("Press Measure when you are ready");
  });
}
for (const field of [columns, equation]) limitLength(field, LONGEST_FIELD);
byId("measure-reseed").addEventListener("click", () => settings.set({ seed: randomSeed() }));
onScale((scale) => {
  settings.set({ scale });
  byId("measure-figure").scrollIntoView({ block: "nearest" });
});

const fillBox = pasteBox(find("#paste", HTMLTextAreaElement), takePaste);
addEventListener("paste", ({ target, clipboardData }) => {
  const numbers = clipboardData?.getData("text");
  const typing = target instanceof Element && target.matches("textarea, input:not([type=radio], [type=file])");
  if (settings.shown && numbers && !typing) takePaste(numbers);
});

chooser.addEventListener("change", () => take("file", chooser.files?.[0]));
// Otherwise choosing a file again, after correcting it, would do nothing.
chooser.addEventListener("click", () => (chooser.value = ""));
onDrop([{ place: byId("tube-part"), take: checkFile }, { place: view, take: (file) => take("file", file) }]);
// A file may have been chosen before this module was loaded. By then the settings have read the URL.
queueMicrotask(() => take("file", chooser.files?.[0]));
