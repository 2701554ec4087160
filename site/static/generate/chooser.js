// The controls above the results: the model, the seed, and how points are looked at.

import { segmented } from "../shell/controls.js";
import { byId, find, make } from "../shell/page.js";
import { randomSeed } from "../shell/route.js";
import { columnNames, isBareSphere, typeOf } from "./coordinates.js";
import { GROUP_HUES } from "./picture.js";
import { settings } from "./settings.js";
import { viewpoint } from "./viewpoint.js";

const seed = find("#generate-seed", HTMLInputElement);
const axes = [...byId("generate-columns").querySelectorAll("select")];
const colours = find("#generate-colour select", HTMLSelectElement);
const sphere = byId("generate-sphere");
const showSphere = segmented(sphere, "Show the sphere as", { globe: "Globe", map: "Map" }, (shape) => settings.set({ sphere: shape }));

seed.onchange = () => seed.reportValidity() && settings.set({ seed: seed.valueAsNumber, pair: 0 });
byId("generate-shuffle").onclick = () => settings.set({ seed: randomSeed(), pair: 0 });
for (const axis of axes) axis.onchange = () => settings.set({ columns: axes.map(({ value }) => value).filter(Boolean).join(",") });
colours.onchange = () => settings.set({ colour: colours.value });
viewpoint.onFrame = () => void (sphere.hidden = !viewpoint.isWorld);

/** @param {ModelInfo[]} models */
export function offerModels(models) {
  const cards = models.map((model) => {
    const radio = make("input", { type: "radio", name: "generate-model", value: model.name });
    radio.onchange = () => settings.set({ model: model.name, columns: "", colour: "", given: "", slow: "hidden", pair: 0 });
    return make("label", {}, radio, make("b", {}, model.name), make("span", { className: "hint" }, summary(model)));
  });
  byId("generate-cards").replaceChildren(...cards);
}

/** @param {ModelInfo} model */
function summary(model) {
  const { image, dimension } = model;
  if (image) return `${image.width}×${image.height} ${image.channels > 1 ? "colour " : ""}images`;
  if (model.types) return dimension === 1 ? "A table of one column" : `A table of ${dimension} columns`;
  if (model.places && dimension === 2) return "Places on Earth";
  if (isBareSphere(model)) return "Points on a sphere";
  if (model.turns?.length === dimension) return dimension === 1 ? "One angle" : `${dimension} angles`;
  return model.manifold ? "Points on a curved space" : `Points in ${dimension}-D`;
}

/**
 * Sets the controls up for another model.
 * @param {ModelInfo} model
 */
export function describeModel(model) {
  byId("generate-about").textContent = model.about ?? "";
  byId("generate-models").dataset.shows = model.image ? "images" : "points";
  const names = model.image || isBareSphere(model) || model.dimension < 3 ? [] : columnNames(model);
  byId("generate-columns").hidden = names.length === 0;
  for (const axis of axes) axis.replaceChildren(...names.map((name, i) => new Option(name, String(i + 1))));
  axes[2].add(new Option("none", ""), 0);
  const groups = colourColumns(model).map((column) => new Option(columnNames(model)[column], String(column + 1)));
  byId("generate-colour").hidden = groups.length === 0;
  colours.replaceChildren(new Option("none", "none"), ...groups);
}

/**
 * How to look at a model: as the settings say, where it has their columns.
 * @param {ModelInfo} model
 * @returns {Look}
 */
export function chosenLook(model) {
  const { columns, colour, sphere } = settings.values;
  const asked = columns.split(",").map((number) => Number(number) - 1);
  const isColumn = (/** @type {number} */ column) => Number.isInteger(column) && column >= 0 && column < model.dimension;
  const valid = model.dimension > 2 && [2, 3].includes(asked.length) && asked.every(isColumn);
  const groups = colour === "none" ? [] : colourColumns(model);
  return {
    columns: valid ? asked : usualColumns(model),
    colour: groups.find((column) => column === Number(colour) - 1) ?? groups.at(0),
    flat: sphere === "map",
  };
}

/**
 * A place comes first, and then a table's numbers. Angles, and a table's columns in their unlike units, are shown two at a time.
 * @param {ModelInfo} model
 */
function usualColumns(model) {
  if (model.places) return [model.places[0].longitude, model.places[0].latitude];
  const rank = (/** @type {number} */ column) => ["number", "time", "label"].indexOf(typeOf(model, column).type);
  const columns = Array.from({ length: model.dimension }, (_, i) => i).sort((a, b) => rank(a) - rank(b));
  return columns.slice(0, model.turns || model.types ? 2 : 3);
}

/**
 * The columns with few enough labels to have a colour each.
 * @param {ModelInfo} model
 */
function colourColumns({ types = [] }) {
  return types.flatMap(({ labels = [] }, column) => (labels.length > 1 && labels.length <= GROUP_HUES.length ? [column] : []));
}

/**
 * @param {ModelInfo} model
 * @param {Look} look
 */
export function showChoices(model, { columns, colour }) {
  for (const radio of byId("generate-cards").querySelectorAll("input")) radio.checked = radio.value === model.name;
  seed.valueAsNumber = settings.values.seed;
  showSphere(settings.values.sphere);
  axes.forEach((axis, i) => (axis.value = i < columns.length ? String(columns[i] + 1) : ""));
  colours.value = colour === undefined ? "none" : String(colour + 1);
}
