// The part of the view on the radius at a scale, which data without a radius of its own may still have.

import { Chart, logAxis } from "../shell/chart.js";
import { byId, find, formatLength, make } from "../shell/page.js";

const canvas = find("#scale-chart", HTMLCanvasElement);
const chart = new Chart(canvas);
const field = find("#scale", HTMLInputElement);
/** @type {(scale: number) => void} */
let choose = () => {};

/** @param {(scale: number) => void} listener hears each scale that is asked for, or 0 for none */
export function onScale(listener) {
  choose = listener;
}

export function clearScales() {
  for (const id of ["scale-part", "scale-offer"]) byId(id).hidden = true;
}

/** @param {Findings["scales"]} scales */
export function showScales({ curve, chosen }) {
  const measured = (curve ?? []).filter((at) => at.smoothed_radius !== null);
  byId("scale-part").hidden = false;
  field.value = chosen ? String(chosen.scale) : "";
  canvas.hidden = measured.length === 0;
  chart.show(measured.length > 0 ? radii(measured, chosen) : undefined);
  byId("scale-choices").replaceChildren(...measured.map((at) => make("button", {
    type: "button", className: "small", onclick: () => choose(rounded(at)),
  }, `${formatLength(at.smoothed_radius ?? 0, 3)} at scale ${rounded(at)}`)));
  // The middle of the curve is furthest from the scales at which the points fail.
  const usual = measured[Math.floor(measured.length / 2)];
  const offer = byId("scale-offer");
  offer.hidden = !chosen && !usual;
  offer.textContent = chosen || !usual ? "Stop smoothing" : `Show the tube at scale ${rounded(usual)}`;
  offer.onclick = () => choose(chosen ? 0 : rounded(usual));
}

/** @param {Smoothed} at */
function rounded({ scale }) {
  return Number(scale.toPrecision(3));
}

/**
 * @param {Smoothed[]} measured
 * @param {Smoothed | null} chosen
 * @returns {ChartContent}
 */
function radii(measured, chosen) {
  const x = measured.map(({ scale }) => scale);
  const ends = [0, 1].map((end) => measured.map(({ interval }) => interval?.[end] ?? 0));
  return {
    x: logAxis("Scale", chosen ? [...x, chosen.scale] : x),
    y: { label: "Radius of the smoothed shape", from: 0 },
    series: [
      { label: "radius", x, y: measured.map((at) => at.smoothed_radius ?? 0), colour: "blue", dots: true },
      { label: "its interval", x, y: ends[0], colour: "faint", dashed: true },
      { x, y: ends[1], colour: "faint", dashed: true },
    ],
    markers: chosen ? [{ x: chosen.scale, label: "chosen", low: true }] : [],
  };
}

byId("scale-form").addEventListener("submit", (event) => {
  event.preventDefault();
  choose(field.valueAsNumber || 0);
});
