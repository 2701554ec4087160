// The user's own files and pastes. They stay in memory, and an entry of the history holds only an id.

/** Back returns to this many of them, and older ones are let go. */
const KEPT = 4;

/** @typedef {{id: string, file: File, text?: string}} Own text is that of a paste */

/** @type {Own[]} */
let kept = [];

/**
 * @param {File} file
 * @param {string} [text]
 * @returns {string} its id, which no entry from before a reload can have
 */
export function keep(file, text) {
  const id = `${performance.timeOrigin}+${Math.random()}`;
  kept = [{ id, file, text }, ...kept].slice(0, KEPT);
  return id;
}

/** @param {string | null | undefined} id */
export function recall(id) {
  return kept.find((own) => own.id === id);
}
