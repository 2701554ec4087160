// A table's dates and times, as seconds from 1970 in UTC.

import { multiples, roundGap } from "../shell/drawing.js";

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const [MINUTE, HOUR, DAY, YEAR] = [60, 3600, 86_400, 31_556_952];
const GAPS = [1, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY];

/** @type {Record<string, string>} The pattern for each part of a layout of Go's package time. */
const PARTS = {
  "2006": "(?<year>\\d{4})",
  "06": "(?<shortYear>\\d\\d)",
  January: "(?<monthName>[A-Za-z]+)",
  Jan: "(?<monthName>[A-Za-z]+)",
  "01": "(?<month>\\d\\d)",
  "1": "(?<month>\\d+)",
  "02": "(?<day>\\d\\d)",
  "2": "(?<day>\\d+)",
  "15": "(?<hour>\\d+)",
  "3": "(?<hour>\\d+)",
  "04": "(?<minute>\\d\\d)",
  "05": "(?<second>[\\d.]+)",
  PM: "(?<half>[AP]M)",
};

/**
 * Reads the texts of one layout. Its zone is left out, since samples come in UTC.
 * @param {string} layout
 * @returns {(text: string) => number}
 */
export function timeReader(layout) {
  const plain = layout.replace(/ ?(UTC|[-Z]07.*)$/, "").replace(/\.0{1,9}(?!\d)/, "");
  const pattern = new RegExp(plain.replace(/2006|January|Jan|0[124-6]|15|[1-3]|PM/g, (part) => PARTS[part]));
  return (text) => {
    const { year, shortYear, monthName, month = 1, day = 1, hour = 0, minute = 0, second = 0, half } = pattern.exec(text)?.groups ?? {};
    // Go takes 69 for 1969, and 68 for 2068.
    const fullYear = shortYear ? 1969 + ((Number(shortYear) + 31) % 100) : Number(year ?? 1970);
    const monthIndex = monthName ? MONTHS.indexOf(monthName.slice(0, 3)) : Number(month) - 1;
    const hours = half ? (Number(hour) % 12) + (half === "PM" ? 12 : 0) : Number(hour);
    return Date.UTC(fullYear, monthIndex, Number(day), hours, Number(minute)) / 1000 + Number(second);
  };
}

/**
 * Whether a layout has only the time of day.
 * @param {string} layout
 */
export function isClock(layout) {
  return !layout.includes("06");
}

/**
 * Round times in a range.
 * @param {{low: number, high: number}} range
 * @param {number} most
 * @returns {Tick[]}
 */
export function timeTicks({ low, high }, most) {
  const least = (high - low) / Math.max(most, 2);
  const gap = GAPS.find((seconds) => seconds >= least);
  if (gap) return multiples(low, high, gap).map((value) => ({ value, text: shortTime(value, gap) }));
  const months = [1, 3, 6].find((count) => (count * YEAR) / 12 >= least) ?? 12 * Math.max(1, roundGap(least / YEAR));
  const monthOf = (/** @type {number} */ seconds) => 12 * (1970 + seconds / YEAR);
  const ticks = multiples(monthOf(low) - 1, monthOf(high) + 1, months).map((count) => {
    const [year, month] = [Math.floor(count / 12), count % 12];
    return { value: Date.UTC(year, month) / 1000, text: months < 12 ? `${MONTHS[month]} ${year}` : String(year) };
  });
  return ticks.filter(({ value }) => value >= low && value <= high);
}

/**
 * @param {number} seconds
 * @param {number} gap to the next tick
 */
function shortTime(seconds, gap) {
  const moment = new Date(1000 * seconds);
  if (gap >= DAY) return `${moment.getUTCDate()} ${MONTHS[moment.getUTCMonth()]}`;
  return moment.toISOString().slice(11, gap < MINUTE ? 19 : 16);
}
