// The model's own sampler, beside the one that it improves on.

import { byId, formatCount } from "../shell/page.js";
import { formatTime, Lane } from "./lane.js";

/** @type {Record<string, string | undefined>} What a model's own sampler does. */
const ACCOUNTS = {
  tube: "Far from the data, noise needs no network; inside the tube, one call finishes the job. The tube sampler spends all of its calls in between. DDPM walks the whole way in small random steps.",
  mixture: "The points start as the model’s mixture with a little noise, and flow along the model’s own space to the data without ever leaving it.",
  masked: "Each network call draws one more column of a row, given those that it has so far.",
  plain: "This autoencoder has no diffusion, so its samples are latent points drawn from the plain prior and decoded in one call.",
};

const own = new Lane(byId("generate-own"), { leads: true, onChange: compare });
const rival = new Lane(byId("generate-rival"), { leads: false, onChange: compare });

/**
 * @param {ModelInfo} model
 * @param {number} seed
 * @returns {Promise<void>} the end of the request
 */
export function showOwnSampler(model, seed) {
  const [sampler] = model.samplers;
  const decoding = model.latent && sampler.name !== "plain" && "All this happens among the latent points, and one more call decodes them.";
  const plain = rivalOf(model)?.name === "plain" ? "The plain prior skips the diffusion, and so also lands where no data was." : "";
  byId("generate-account").textContent = [ACCOUNTS[sampler.name], decoding, plain].filter(Boolean).join(" ");
  own.want(model, sampler, seed);
  return own.result.settled;
}

/**
 * @param {ModelInfo} model
 * @param {number} seed
 * @param {Promise<unknown>} turn the end of the view's other requests, which would otherwise add to the rival's time
 */
export function showRival(model, seed, turn) {
  rival.want(model, rivalOf(model), seed, turn);
}

/** @param {ModelInfo} model */
function rivalOf({ samplers: [, ...others] }) {
  return others.find(({ name }) => name === "ddpm") ?? others.find(({ name }) => name === "plain");
}

function compare() {
  const [fast, slow] = [own.result.answer, rival.result.answer];
  const times = (/** @type {number} */ ratio) => `${formatCount(Number(ratio.toPrecision(2)))}×`;
  const frames = fast && fast.frames.length > 1 ? " and their frames" : "";
  let text = fast ? `Just now, ${formatCount(fast.samples.length)} samples${frames} took the server ${formatTime(fast.seconds)}.` : "";
  if (fast && slow?.sampler === "ddpm" && fast.seed === slow.seed) {
    text += ` DDPM took ${times(slow.evaluations / fast.evaluations)} the calls and ${times(slow.seconds / fast.seconds)} the time.`;
  }
  byId("generate-comparison").textContent = text;
}
