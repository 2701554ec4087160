// The marks along an axis.

import { multiples, roundGap } from "../shell/drawing.js";
import { inRadians, turnedInto } from "./coordinates.js";
import { timeTicks } from "./times.js";

const DEGREE_GAPS = [30, 45, 90, 180];

/**
 * Round values, dates or labels in an extent. An angle past its seam is written as the model writes it.
 * @param {Omit<Extent, "name" | "read">} extent
 * @param {number} most
 * @returns {Tick[]}
 */
export function ticksOn({ low, high, labels, isTime, turn }, most) {
  if (isTime) return timeTicks({ low, high }, most);
  const least = (high - low) / Math.max(most, 2);
  if (labels) return multiples(low, high, Math.ceil(least)).map((value) => ({ value, text: labels[Math.abs(value)] }));
  const inWideDegrees = turn && !inRadians(turn) && least > 20;
  const gap = (inWideDegrees && DEGREE_GAPS.find((degrees) => degrees >= least)) || roundGap(least);
  // Ticks are round in each turn, which a turn of 2π is not.
  const period = turn ? turn.high - turn.low : 0;
  return (turn ? [-period, 0, period] : [0]).flatMap((shift) =>
    multiples(low - shift, high - shift, gap)
      .filter((value) => !turn || (turnedInto(value, turn, turn) === value && (shift === 0 || (value > turn.low && value < turn.high))))
      .map((value) => ({ value: value + shift, text: signed(value) })),
  );
}

/**
 * Writes a number with a true minus sign.
 * @param {number} value
 */
export function signed(value, digits = 12) {
  return String(Number(value.toPrecision(digits))).replace("-", "−");
}
