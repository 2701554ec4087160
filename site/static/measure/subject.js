// What is measured: a file of points, and how a command line names it.

import { pathOf, tubular } from "../shell/command.js";

/**
 * Splits a list that a user typed.
 * @param {string} text
 * @param {string} separator
 */
export function items(text, separator) {
  return text.split(separator).map((item) => item.trim()).filter(Boolean);
}

/** Gathers a job's "csv" findings into a file. */
export function csvCollector() {
  /** @type {Blob[]} */
  const parts = [];
  return {
    csv: (/** @type {Findings["csv"]} */ { text }) => void parts.push(new Blob([text])),
    file: (/** @type {string} */ name) => new File(parts, name, { type: "text/csv" }),
  };
}

/**
 * The command line that does a job on the subject, after the line that makes its file if it has one.
 * @param {Subject} subject
 * @param {string} command
 * @param {(string | number)[]} rest
 */
export function commandFor({ file, columns, origin }, command, ...rest) {
  // The command reads its list of columns as a line of CSV.
  const list = columns.map((name) => (name.includes('"') ? `"${name.replaceAll('"', '""')}"` : name)).join(",");
  const line = tubular(command, pathOf(file), ...rest, ...(list ? ["--columns", list] : []));
  return origin ? `${origin}\n${line}` : line;
}

/** @param {Subject} subject */
export function stemOf({ file }) {
  return file.name.replace(/(\.\w+)?(\.gz)?$/, "") || "points";
}
