// The first of a table's samples, as rows.

import { byId, formatCount, make } from "../shell/page.js";
import { columnNames } from "./coordinates.js";

const ROWS = 8;
const MOST_DIGITS = 7;

/**
 * @param {ModelInfo | undefined} model
 * @param {Table} samples
 */
export function showRows(model, samples) {
  byId("generate-rows").hidden = !model?.types;
  if (!model?.types) return;
  const { types } = model;
  const classOf = (/** @type {number} */ column) => (types[column].type === "number" ? "number" : "");
  const headings = columnNames(model).map((name, column) => make("th", { scope: "col", className: classOf(column) }, name));
  // The rows keep their place while new ones are drawn, so that the page does not jump.
  const rows = Array.from({ length: ROWS }, (_, i) =>
    make("tr", {}, ...types.map((type, column) => make("td", { className: classOf(column) }, cellText(type, samples[i]?.[column])))),
  );
  byId("generate-table").replaceChildren(make("thead", {}, make("tr", {}, ...headings)), make("tbody", {}, ...rows));
  const drawn = `The model drew these just now. The CSV file above has all ${formatCount(samples.length)}.`;
  byId("generate-rows-count").textContent = samples.length > 0 ? drawn : "None are drawn yet.";
}

/**
 * A column of rounded numbers has the same decimals in every row.
 * @param {ColumnType} type
 * @param {number | string | undefined} cell
 */
function cellText({ step }, cell) {
  if (typeof cell !== "number") return String(cell ?? "…");
  const decimals = [...Array(MOST_DIGITS).keys()].find((count) => step && Number(step.toFixed(count)) === step);
  if (decimals !== undefined) return cell.toFixed(decimals);
  return String(Number.isInteger(cell) ? cell : Number(cell.toPrecision(MOST_DIGITS)));
}
