// Asks the server. The page's own address holds the secret, so every relative one does too.

import { toast } from "../words.js";
import { state, unsaved, update } from "./state.js";

export class Refusal extends Error {
  /** @param {number} status 0 without an answer @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const FILE_CHANGED = 409;
const FORBIDDEN = 403;

/** @param {string} route @param {object} [question] @returns {Promise<any>} */
export async function ask(route, question) {
  const options = question && { method: "POST", body: JSON.stringify(question) };
  const response = await fetch(`api/${route}`, options).catch(() => null);
  const text = await response?.text().catch(() => undefined);
  // An answer that is cut off is none. A designer that was started again on this port has another secret.
  const serverGone = !response || text === undefined || response.status === FORBIDDEN;
  if (serverGone !== state.serverGone) update({ serverGone });
  if (serverGone) throw new Refusal(0, "The designer has stopped.");
  if (response.ok) return JSON.parse(text);
  throw new Refusal(response.status, text.trim());
}

/** What every question about a draft starts with. */
export function about(draft = state.draft) {
  return { version: state.file.version, ...unsaved(draft) };
}

/** @param {unknown} error anything but a Refusal is a fault of the page, and is thrown on */
export function reasonOf(error) {
  if (error instanceof Refusal) return error.message;
  throw error;
}

/**
 * A function that makes sure that the route's latest answer is to the current question. One request runs at a
 * time, so a burst of changes costs two.
 * @template Question
 * @param {string} route
 * @param {() => (Question & object) | null} current null while there is nothing to ask
 * @param {(answer: any, question: Question) => void} receive
 * @param {(busy: boolean) => void} whileBusy
 */
export function follow(route, current, receive, whileBusy = () => {}) {
  let asked = "";
  let busy = false;
  return async () => {
    if (state.serverGone) asked = "";
    if (busy) return;
    for (let question; !state.serverGone && (question = current()) && JSON.stringify(question) !== asked; ) {
      asked = JSON.stringify(question);
      if (!busy) whileBusy((busy = true));
      try {
        receive(await ask(route, question), question);
      } catch (error) {
        const message = reasonOf(error);
        // The page is about to follow a file that has changed, and then asks again.
        if (error instanceof Refusal && error.status && error.status !== FILE_CHANGED) toast(message);
      }
    }
    if (busy) whileBusy((busy = false));
  };
}
