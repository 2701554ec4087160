// Command lines that a visitor can paste into a POSIX shell.

/**
 * Quotes a word, if it needs that.
 * @param {string} word
 */
export function shellWord(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {(string | number)[]} words */
export function tubular(...words) {
  return ["tubular", ...words.map((word) => shellWord(String(word)))].join(" ");
}

/**
 * The path of a file or a model's folder, which must not be taken for a flag.
 * @param {{name: string}} named
 */
export function pathOf({ name }) {
  return name.startsWith("-") ? `./${name}` : name;
}
