// Where the server is, and its token.

import { find } from "./page.js";

/** @param {string | null} text */
function readAddress(text) {
  if (!text) return undefined;
  try {
    const url = new URL(text, location.href);
    return /^https?:$/.test(url.protocol) ? `${url.origin}${url.pathname.replace(/\/?$/, "/")}` : undefined;
  } catch {
    return undefined;
  }
}

const declared = readAddress(find("meta[name=tubular-api]", HTMLMetaElement).content);
const linked = readAddress(new URLSearchParams(location.search).get("api"));
const ownFolder = new URL(".", location.href).href;
const ownAddress = declared ?? ownFolder;

/** The API's address, with its last slash: ?api= in the page's URL, else the tubular-api meta tag, else the page's own folder. */
export const apiAddress = linked ?? ownAddress;

/** Whether the page was told of a server. A static copy that was not asks nothing of its host until the visitor says so. */
export const apiKnown = Boolean(linked ?? declared);

/** Whether the page came from a Tubular server, whose policy lets it talk to no other. */
export const pageIsServed = declared === ownFolder;

/** Whether a link chose the address, which the visitor should then be shown before giving a token. */
export const apiFromLink = apiAddress !== ownAddress;

/**
 * Loads the page again with another API.
 * @param {string} address empty for the page's own
 */
export function pointAt(address) {
  location.search = address && new URLSearchParams({ api: address }).toString();
}

// A token is kept under the address that it was given for, so no link can send it to another.
const TOKEN_KEY = `tubular-token ${apiAddress}`;
let token = withStorage((storage) => storage.getItem(TOKEN_KEY)) ?? "";

/**
 * @template T
 * @param {(storage: Storage) => T} use
 * @returns {T | undefined} undefined in a browser that forbids storage
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

export function hasToken() {
  return token !== "";
}

/**
 * Keeps a token until the tab is closed.
 * @param {string} value
 */
export function setToken(value) {
  token = value.trim();
  withStorage((storage) => storage.setItem(TOKEN_KEY, token));
}

/**
 * Calls the API, with the token if there is one.
 * @param {string} path such as v1/models
 * @param {RequestInit} request
 */
export function fetchApi(path, request = {}) {
  const headers = new Headers(request.headers);
  if (token) headers.set("Authorization", `Bearer ${token}`);
  return fetch(apiAddress + path, { ...request, headers, redirect: "error" });
}
