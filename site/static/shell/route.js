// The URL's fragment, #VIEW?NAME=VALUE&..., holds the view and its settings. A fragment never reaches a server.

import { byId, find } from "./page.js";

const VIEWS = ["watch", "measure", "generate"];
// Safari refuses more than 100 changes of the history in 30 seconds, and a slider makes far more.
const WRITE_DELAY_MS = 350;
// A slider that has rested this long begins a new entry in the history when it moves again.
const GESTURE_MS = 1500;

function readLocation() {
  const [name, ...query] = location.hash.slice(1).split("?");
  return { view: VIEWS.includes(name) ? name : VIEWS[0], query: new URLSearchParams(query.join("?")) };
}

/** @param {string} view */
function linkTo(view) {
  return find(`nav a[href^="#${view}"]`, HTMLAnchorElement);
}

/** Shows the view that the URL names, now and whenever that changes. */
export function followLocation() {
  const show = () => {
    const { view: shown } = readLocation();
    for (const view of VIEWS) {
      byId(`${view}-view`).hidden = view !== shown;
      linkTo(view).ariaCurrent = view === shown ? "page" : null;
    }
    document.title = `${linkTo(shown).textContent} · Tubular`;
  };
  addEventListener("hashchange", () => {
    if (byId(`${readLocation().view}-view`).hidden) scrollTo(0, 0);
    show();
  });
  show();
}

/**
 * A view's settings. Whatever the URL holds that the schema refuses takes its default.
 * @template {Record<string, Setting<unknown>>} Schema
 */
export class Settings {
  #view;
  #schema;
  #render;
  #timer = 0;
  /** The settings that were last dragged, and when. */
  #gesture = { names: "", time: 0 };
  /** @type {string | null} What this entry of the history holds besides its URL, and so keeps out of links. */
  memo = null;
  /** @type {ValuesOf<Schema>} */
  values;
  /** Whether the view is the one in sight. */
  shown = false;

  /**
   * @param {string} view
   * @param {Schema} schema
   * @param {{render: (values: ValuesOf<Schema>) => void, hide?: () => void}} reactions
   *   render is called when the view comes into sight, and then whenever a setting changes
   */
  constructor(view, schema, { render, hide }) {
    this.#view = view;
    this.#schema = schema;
    this.#render = render;
    this.values = this.#read(new URLSearchParams());
    const follow = () => {
      clearTimeout(this.#timer);
      const { view: named, query } = readLocation();
      if (this.shown && named !== view) hide?.();
      this.shown = named === view;
      this.#gesture.names = "";
      if (!this.shown) return;
      this.memo = history.state;
      this.#take(query);
    };
    addEventListener("hashchange", follow);
    // Two entries may differ in their memos alone.
    addEventListener("popstate", () => {
      if (this.shown && history.state !== this.memo && location.hash === this.#fragment(this.values)) follow();
    });
    // By then the view's module has run to its end.
    queueMicrotask(follow);
  }

  /**
   * Changes some settings, and renders.
   * @param {Partial<ValuesOf<Schema>>} changes
   * @param {{replace?: boolean, dragged?: boolean, memo?: string | null}} options
   *   replace keeps the change out of the history, and dragged makes one entry of a slider's run of changes
   */
  set(changes, { replace = false, dragged = false, memo = this.memo } = {}) {
    const before = this.#fragment(this.values);
    const after = this.#fragment({ ...this.values, ...changes });
    const gesture = { names: dragged ? Object.keys(changes).join() : "", time: performance.now() };
    const goesOn = dragged && gesture.names === this.#gesture.names && gesture.time - this.#gesture.time < GESTURE_MS;
    this.#gesture = gesture;
    clearTimeout(this.#timer);
    if (!this.shown) {
      location.hash = after;
      history.replaceState(memo, "");
      return;
    }
    if (replace || goesOn) {
      this.#timer = setTimeout(() => history.replaceState(memo, "", after), WRITE_DELAY_MS);
    } else {
      history.replaceState(this.memo, "", before);
      if (after !== before || memo !== this.memo) history.pushState(memo, "", after);
    }
    this.memo = memo;
    this.#take(new URLSearchParams(after.split("?")[1]));
  }

  /** @param {URLSearchParams} query */
  #take(query) {
    this.values = this.#read(query);
    linkTo(this.#view).setAttribute("href", this.#fragment(this.values));
    this.#render(this.values);
  }

  /** @param {URLSearchParams} query */
  #read(query) {
    const entries = Object.entries(this.#schema).map(([name, { read, fallback }]) => {
      const text = query.get(name);
      return [name, (text === null ? undefined : read(text)) ?? fallback];
    });
    return /** @type {ValuesOf<Schema>} */ (Object.fromEntries(entries));
  }

  /** @param {Record<string, unknown>} values */
  #fragment(values) {
    const changed = Object.entries(values).filter(([name, value]) => value !== this.#schema[name].fallback);
    const query = new URLSearchParams(changed.map(([name, value]) => [name, String(value)])).toString();
    return `#${this.#view}${query && "?"}${query}`;
  }
}

/**
 * @template {string} T
 * @param {readonly T[]} options the first is the default
 * @returns {Setting<T>}
 */
export function choice(options) {
  return { fallback: options[0], read: (text) => options.find((option) => option === text) };
}

/**
 * @param {number} fallback
 * @param {number} low
 * @param {number} high
 * @returns {Setting<number>}
 */
export function number(fallback, low, high) {
  return { fallback, read: (text) => (text.trim() !== "" && Number(text) >= low && Number(text) <= high ? Number(text) : undefined) };
}

/**
 * @param {number} fallback
 * @param {number} low
 * @param {number} high
 * @returns {Setting<number>}
 */
export function integer(fallback, low = 0, high = Number.MAX_SAFE_INTEGER) {
  return { fallback, read: (text) => (Number.isInteger(Number(text)) ? number(fallback, low, high).read(text) : undefined) };
}

/** @returns {Setting<string>} */
export function text(fallback = "", longest = 2000) {
  return { fallback, read: (value) => (value.length <= longest ? value : undefined) };
}

export function randomSeed() {
  return 1 + Math.floor(Math.random() * 99999);
}
