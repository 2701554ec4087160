// The model's own sampler, beside the one that it improves on.

import { byId, find, formatCount } from "../shell/page.js";
import { hintRanges } from "./conditions.js";
import { formatTime, Lane } from "./lane.js";
import { sampleCount } from "./orders.js";
import { showRows } from "./rows.js";
import { settings } from "./settings.js";
import { viewpoint } from "./viewpoint.js";

/** @type {Record<string, string | undefined>} What a model's own sampler does. */
const ACCOUNTS = {
  tube: "Far from the data, noise needs no network; inside the tube, one call finishes the job. " +
    "The tube sampler spends all of its calls in between.",
  mixture: "The points start as the model’s mixture with a little noise, " +
    "and flow along the model’s own space to the data without ever leaving it.",
  masked: "Each network call draws one more column of a row, given those that it has so far.",
  plain: "This autoencoder has no diffusion, so its samples are latent points drawn from the plain prior and decoded in one call.",
};

/** @type {Record<string, string | undefined>} What its rival does. */
const RIVAL_ACCOUNTS = {
  ddpm: "DDPM walks the whole way in small random steps.",
  sde: "The SDE walks the whole way from pure noise in small random steps.",
  plain: "The plain prior skips the diffusion, and so also lands where no data was.",
};

const GIVEN_ACCOUNT = "The same model draws under the conditions above, with no more training.";

/** @type {Record<string, string | undefined>} */
const SLOW_NAMES = { ddpm: "DDPM", sde: "The SDE" };

const own = new Lane(byId("generate-own"), { leads: true, onChange: describeOwn });
const rival = new Lane(byId("generate-rival"), { leads: false, onChange: compare });
const slowBox = find("#generate-slow input", HTMLInputElement);
slowBox.onchange = () => settings.set({ slow: slowBox.checked ? "shown" : "hidden" });

/**
 * @param {Showing} subject
 * @param {{seed: number, slow: string}} values
 * @returns {Promise<void>} the end of the request
 */
export function showOwnSampler(subject, values) {
  const { model, given } = subject;
  const [sampler] = model.samplers;
  const other = rivalOf(subject, values);
  const decoding = model.latent && sampler.name !== "plain" && "All this happens among the latent points, and one more call decodes them.";
  const accounts = given.length > 0 ? [GIVEN_ACCOUNT] : [ACCOUNTS[sampler.name], other && RIVAL_ACCOUNTS[other.name], decoding];
  byId("generate-account").textContent = accounts.filter(Boolean).join(" ");
  own.want(subject, sampler, { n: sampleCount(model, other), seed: values.seed });
  return own.result.settled;
}

/**
 * @param {Showing} subject
 * @param {{seed: number, slow: string}} values
 * @param {Promise<unknown>} turn the end of the view's other requests, which would otherwise add to the rival's time
 */
export function showRival(subject, values, turn) {
  const [sde, other] = [othersOf(subject).get("sde"), rivalOf(subject, values)];
  byId("generate-slow").hidden = !sde;
  byId("generate-slow-calls").textContent = formatCount(sde?.evaluations ?? 0);
  slowBox.checked = values.slow === "shown";
  rival.want(subject, other, { n: sampleCount(subject.model, other), seed: values.seed }, turn);
}

/**
 * The samplers besides the model's own, by name. Under conditions there are none.
 * @param {Showing} subject
 */
function othersOf({ model, given }) {
  return new Map(given.length > 0 ? [] : model.samplers.slice(1).map((sampler) => [sampler.name, sampler]));
}

/**
 * A curved model's SDE takes seconds, and so runs only on request.
 * @param {Showing} subject
 * @param {{slow: string}} values
 */
function rivalOf(subject, { slow }) {
  const others = othersOf(subject);
  return (slow === "shown" ? others.get("sde") : undefined) ?? others.get("ddpm") ?? others.get("plain");
}

function describeOwn() {
  const samples = own.result.current?.samples ?? [];
  showRows(viewpoint.model, samples);
  hintRanges(samples);
  compare();
}

function compare() {
  const [fast, slow] = [own.result.current, rival.result.current];
  const times = (/** @type {number} */ ratio) => `${formatCount(Number(ratio.toPrecision(2)))}×`;
  const frames = fast && fast.frames.length > 1 ? " and their frames" : "";
  let text = fast ? `Just now, ${formatCount(fast.samples.length)} samples${frames} took the server ${formatTime(fast.seconds)}.` : "";
  if (fast && slow && SLOW_NAMES[slow.sampler]) {
    // A mixture that kept no network makes no calls.
    const calls = fast.evaluations > 0 ? `${times(slow.evaluations / fast.evaluations)} the calls and ` : "";
    text += ` ${SLOW_NAMES[slow.sampler]} took ${calls}${times(slow.seconds / fast.seconds)} the time.`;
  }
  byId("generate-comparison").textContent = text;
}
