// The controls above the results: the model, the seed, and how points are looked at.

import { segmented } from "../shell/controls.js";
import { byId, find, make } from "../shell/page.js";
import { randomSeed } from "../shell/route.js";
import { columnNames, drawableColumns, isAngular, isGlobe } from "./coordinates.js";
import { settings } from "./settings.js";

const seed = find("#generate-seed", HTMLInputElement);
const axes = [...byId("generate-columns").querySelectorAll("select")];
const showSphere = segmented(byId("generate-sphere"), "Show the sphere as", { globe: "Globe", map: "Map" }, (sphere) => settings.set({ sphere }));

seed.onchange = () => seed.reportValidity() && settings.set({ seed: seed.valueAsNumber, pair: 0 });
byId("generate-shuffle").onclick = () => settings.set({ seed: randomSeed(), pair: 0 });
for (const axis of axes) axis.onchange = () => settings.set({ columns: axes.map(({ value }) => value).filter(Boolean).join(",") });

/** @param {ModelInfo[]} models */
export function offerModels(models) {
  const cards = models.map((model) => {
    const radio = make("input", { type: "radio", name: "generate-model", value: model.name });
    radio.onchange = () => settings.set({ model: model.name, columns: "", pair: 0 });
    return make("label", {}, radio, make("b", {}, model.name), make("span", { className: "hint" }, summary(model)));
  });
  byId("generate-cards").replaceChildren(...cards);
}

/** @param {ModelInfo} model */
function summary(model) {
  const { image, dimension } = model;
  if (image) return `${image.width}×${image.height} ${image.channels > 1 ? "colour " : ""}images`;
  if (model.types) return dimension === 1 ? "A table of one column" : `A table of ${dimension} columns`;
  if (isGlobe(model)) return "Places on a sphere";
  if (isAngular(model)) return dimension === 1 ? "One angle" : `${dimension} angles`;
  return model.manifold ? "Points on a curved space" : `Points in ${dimension}-D`;
}

/**
 * Sets the controls up for another model.
 * @param {ModelInfo} model
 */
export function describeModel(model) {
  for (const radio of byId("generate-cards").querySelectorAll("input")) radio.checked = radio.value === model.name;
  byId("generate-about").textContent = model.about ?? "";
  byId("generate-models").dataset.shows = model.image ? "images" : "points";
  byId("generate-sphere").hidden = !isGlobe(model);
  byId("generate-columns").hidden = Boolean(model.image) || isGlobe(model) || drawableColumns(model).length <= usualAxes(model);
  const names = byId("generate-columns").hidden ? [] : columnNames(model);
  const offered = names.length > 0 ? drawableColumns(model) : [];
  for (const axis of axes) axis.replaceChildren(...offered.map((i) => new Option(names[i], String(i + 1))));
  axes[2].add(new Option("none", ""), 0);
}

/**
 * The columns to draw, counted from 0: those of the setting if the model has them, and else its first.
 * @param {ModelInfo} model
 */
export function chosenColumns(model) {
  const asked = settings.values.columns.split(",").map((number) => Number(number) - 1);
  const drawable = drawableColumns(model);
  const valid = drawable.length > 1 && [2, 3].includes(asked.length) && asked.every((column) => drawable.includes(column));
  return valid ? asked : drawable.slice(0, usualAxes(model));
}

/**
 * Angles, and a table's columns in their unlike units, are shown two at a time.
 * @param {ModelInfo} model
 */
function usualAxes(model) {
  return isAngular(model) || model.types ? 2 : 3;
}

/** @param {number[]} columns */
export function showChoices(columns) {
  seed.valueAsNumber = settings.values.seed;
  showSphere(settings.values.sphere);
  axes.forEach((axis, i) => (axis.value = i < columns.length ? String(columns[i] + 1) : ""));
}
