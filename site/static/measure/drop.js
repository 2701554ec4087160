// Files that are dropped on the page, which must not leave it for them.

/**
 * Hands a dropped file to the first of some places that holds the pointer, and marks that place meanwhile.
 * @param {{place: HTMLElement, take: (file: File) => void}[]} targets the last also takes what falls outside them all
 */
export function onDrop(targets) {
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      const under = event.target instanceof Node ? event.target : null;
      const chosen = targets.find(({ place }) => place.contains(under)) ?? targets[targets.length - 1];
      for (const target of targets) target.place.classList.toggle("dropping", type === "dragover" && target === chosen);
      const [file] = event.dataTransfer.files;
      if (type === "drop" && file) chosen.take(file);
    });
  }
}
