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

/** No job takes a larger file than this, so it is not worth a copy. */
const LARGEST_COPY = 256e6;
/** @type {WeakMap<File, Promise<Blob>>} */
const copies = new WeakMap();

/**
 * A file as it was when it was first read. A browser refuses to read one again that has changed on disk.
 * @param {File} file
 */
function contentOf(file) {
  if (file.size > LARGEST_COPY) return file;
  // The job will say why a file cannot be read.
  if (!copies.has(file)) copies.set(file, file.arrayBuffer().then((bytes) => new Blob([bytes]), () => file));
  return copies.get(file);
}

/**
 * @param {Subject} subject
 * @param {string} name
 * @returns {Job}
 */
export function jobFor({ file, columns, scale, zeroSet }, name, options = {}) {
  if (zeroSet) return { name, options: { ...zeroSet, ...options } };
  return { name, file: contentOf(file), options: { columns, scale, ...options } };
}

/**
 * The flags that choose the subject's tube.
 * @param {Pick<Subject, "scale" | "zeroSet">} subject
 */
export function tubeFlags({ scale, zeroSet }) {
  if (!zeroSet) return scale ? ["--scale", scale] : [];
  return [...zeroSet.equations.flatMap((equation) => ["--equation", equation]), `--box=${zeroSet.low}:${zeroSet.high}`];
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
