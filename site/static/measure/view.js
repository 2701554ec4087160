// The Measure view: its controls and its URL say what to measure. The user's data stays out of the URL.

import { segmented } from "../shell/controls.js";
import { byId, find } from "../shell/page.js";
import { Settings, choice, integer, number, randomSeed, text } from "../shell/route.js";
import { holdCurves, setSampling } from "./curves.js";
import { FAILING, GOOD, NOTES } from "./examples.js";
import { Figure } from "./figure.js";
import { Measuring } from "./measuring.js";
import { pasteBox } from "./paste.js";
import { items } from "./subject.js";

const SOURCES = { example: "Examples", file: "File", paste: "Paste", draw: "Draw", equation: "Equation" };
const PROMPTS = { example: "", file: "Choose a file, or drop it here", paste: "Paste your numbers", draw: "Draw a curve here", equation: "" };

/** @typedef {keyof typeof SOURCES} Source */

const SCHEMA = {
  source: choice(/** @type {Source[]} */ (Object.keys(SOURCES))),
  example: choice(/** @type {(keyof typeof NOTES)[]} */ (Object.keys(NOTES))),
  seed: integer(1),
  particles: choice(["500", "200", "2000"]),
  columns: text(),
  equation: text("(x^2 + y^2)^2 - 2(x^2 - y^2) = 0.1"),
  low: number(-3, -1e100, 1e100),
  high: number(3, -1e100, 1e100),
};

const view = byId("measure-view");
const [chooser, columns, equation, low, high] = ["file", "columns", "equation", "box-low", "box-high"].map((id) => find(`#${id}`, HTMLInputElement));

/** The user's data, by source, and the columns last picked for it. */
const own = {
  /** @type {{file?: File, paste?: File}} */
  files: {},
  /** @type {Partial<Record<Source, string>>} */
  columns: {},
  /** @type {Position[]} */
  stroke: [],
};
/** @type {unknown[]} All that the findings on the page depend on. */
let shown = [];

const settings = new Settings("measure", SCHEMA, { render, hide: () => holdCurves("hidden", true) });
const figure = new Figure(find("#measure-figure canvas", HTMLCanvasElement), {
  began: forget,
  ended: (stroke) => {
    own.stroke = stroke;
    measureAfresh({ source: "draw" });
  },
});
const measuring = new Measuring(figure);
const showSource = segmented(byId("measure-source"), "What to measure", SOURCES, (source) => settings.set({ source, columns: own.columns[source] ?? "" }));
const showGood = segmented(byId("measure-example"), "Examples", GOOD, (example) => settings.set({ example }));
const showFailing = segmented(byId("measure-failure"), "Examples where estimates fail", FAILING, (example) => settings.set({ example }));
const showParticles = segmented(byId("phase-particles"), "Particles", { "200": "200", "500": "500", "2000": "2,000" }, (particles) => settings.set({ particles }));

/** @param {ValuesOf<typeof SCHEMA>} values */
function render(values) {
  const { source, seed, particles } = values;
  const file = source === "file" || source === "paste" ? own.files[source] : undefined;
  const wanted = [JSON.stringify({ ...values, particles: null }), file];
  measuring.warm();
  holdCurves("hidden", false);
  showParticles(particles);
  setSampling({ seed, particles: Number(particles) });
  if (wanted.every((part, i) => part === shown[i])) return;
  forget();
  shown = wanted;
  showControls(values, Boolean(file));
  const waiting = !file && (source !== "draw" || own.stroke.length === 0);
  figure.clear(waiting ? PROMPTS[source] : "", source === "draw" ? own.stroke : undefined);
  if (source === "example") void measuring.example(values.example, seed);
  else if (source === "equation") void measuring.equations(items(values.equation, ";"), values.low, values.high);
  else if (file) void measuring.file(file, items(values.columns, ","), source === "file");
  else if (!waiting) void measuring.drawing(own.stroke);
}

/**
 * @param {ValuesOf<typeof SCHEMA>} values
 * @param {boolean} hasColumns
 */
function showControls(values, hasColumns) {
  showSource(values.source);
  showGood(/** @type {keyof typeof GOOD} */ (values.example));
  showFailing(/** @type {keyof typeof FAILING} */ (values.example));
  for (const inputs of view.querySelectorAll("[data-source]")) inputs.toggleAttribute("hidden", !inputs.matches(`[data-source=${values.source}]`));
  byId("measure-note").textContent = NOTES[values.example];
  byId("file-name").textContent = own.files.file?.name ?? "No file yet. A link holds settings, but never data.";
  view.classList.toggle("has-file", Boolean(own.files.file));
  byId("columns-form").hidden = !hasColumns;
  columns.value = own.columns[values.source] = values.columns;
  [equation.value, low.value, high.value] = [values.equation, String(values.low), String(values.high)];
}

/** Takes the findings off the page, as what they describe has changed. */
function forget() {
  shown = [];
  measuring.clear();
}

/** @param {Partial<ValuesOf<typeof SCHEMA>>} changes */
function measureAfresh(changes) {
  forget();
  settings.set(changes);
}

/**
 * @param {"file" | "paste"} source
 * @param {File | undefined} file
 */
function take(source, file) {
  if (!file) return;
  // The columns in a link are meant for the first data that follows it.
  const linked = settings.values.source === source && !own.files[source];
  own.files[source] = file;
  measureAfresh({ source, columns: linked ? settings.values.columns : "" });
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
byId("paste-form").addEventListener("input", () => delete own.files.paste);
byId("measure-reseed").addEventListener("click", () => settings.set({ seed: randomSeed() }));
byId("measure-again").addEventListener("click", () => measureAfresh({}));

const paste = pasteBox(find("#paste", HTMLTextAreaElement), (numbers) => take("paste", new File([numbers], "pasted.txt")));
addEventListener("paste", ({ target, clipboardData }) => {
  const numbers = clipboardData?.getData("text");
  const typing = target instanceof Element && target.matches("textarea, input:not([type=radio], [type=file])");
  if (settings.shown && numbers && !typing) paste(numbers);
});

chooser.addEventListener("change", () => take("file", chooser.files?.[0]));
// Otherwise choosing a file again, after correcting it, would do nothing.
chooser.addEventListener("click", () => (chooser.value = ""));
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    view.classList.toggle("dropping", type === "dragover");
    if (type === "drop") take("file", event.dataTransfer.files[0]);
  });
}
// A file may have been chosen before this module was loaded. By then the settings have read the URL.
queueMicrotask(() => take("file", chooser.files?.[0]));
