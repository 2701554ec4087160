// A finger that lands on a control may only be scrolling the page.

/** A finger that has moved sideways by this many pixels, and further than up or down, is dragging. */
const DRAG_PIXELS = 8;

/**
 * Finds out what each touch of an element is for. The element's touch-action must be pan-y.
 * @param {HTMLElement} element
 * @param {(event: PointerEvent) => void} [onMeant] hears when a touch turns out to be a tap or a drag
 * @returns {() => boolean} whether a finger is down that is scrolling, or may yet be
 */
export function mayScroll(element, onMeant) {
  /** @type {PointerEvent | undefined} */
  let landing;
  const mean = (/** @type {PointerEvent} */ event) => {
    if (!landing) return;
    landing = undefined;
    onMeant?.(event);
  };
  element.addEventListener("pointerdown", (event) => (landing = event.pointerType === "mouse" ? undefined : event));
  element.addEventListener("pointermove", (event) => {
    if (!landing) return;
    const [across, down] = [Math.abs(event.clientX - landing.clientX), Math.abs(event.clientY - landing.clientY)];
    if (across > DRAG_PIXELS && across > down) mean(event);
  });
  element.addEventListener("pointerup", mean);
  // Once the page scrolls there are no more pointer events, but a slider still follows the touch.
  for (const type of ["touchend", "touchcancel"]) element.addEventListener(type, () => (landing = undefined), { passive: true });
  return () => Boolean(landing);
}
