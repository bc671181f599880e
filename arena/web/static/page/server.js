// Requests to the arena. Each says whom the page was opened for, so that none is carried out for someone else.
import { words } from "./words.js";

const REPLY_MS = 15_000;
const SILENCE_MS = 10_000; // a turn's stream has a frame every two seconds

export const visitor = { voter: "", name: null };

/** A request that came to nothing. Unless the page `needsReload`, it is worth another try. */
export class Failure extends Error {
  constructor(message = words.unreachable, needsReload = false) {
    super(message);
    this.needsReload = needsReload;
    this.isUnreachable = message === words.unreachable;
  }
}

export function address(path, query = {}) {
  return `${path}?${new URLSearchParams({ voter: visitor.voter, ...query })}`;
}

export function get(route, query) {
  return exchange(address(`page/${route}`, query), {});
}

export function post(route, fields = {}) {
  const headers = { "Content-Type": "application/json" };
  return exchange(address(`page/${route}`), { method: "POST", headers, body: JSON.stringify(fields) });
}

/** Yields a stream's messages. It fails if none comes for `patience` milliseconds, and ends when `stop` is aborted. */
export async function* listen(route, query, stop, patience = SILENCE_MS) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  stop.addEventListener("abort", hangUp);
  let silence = setTimeout(hangUp, patience);
  try {
    const response = await send(address(`page/${route}`, query), { signal: connection.signal }, "text/event-stream");
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(silence);
      silence = setTimeout(hangUp, patience);
      const events = (unfinished + chunk.value).split("\n\n");
      unfinished = events.pop();
      for (const event of events) {
        if (!stop.aborted) yield JSON.parse(event.slice("data:".length));
      }
    }
  } catch (error) {
    if (!stop.aborted) throw asFailure(error);
  } finally {
    clearTimeout(silence);
    stop.removeEventListener("abort", hangUp);
  }
}

/** Waits before another try, but no longer than until the network or the page is back. */
export function pause(milliseconds) {
  const waiting = new AbortController();
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("online", resolve, { signal: waiting.signal });
    document.addEventListener("visibilitychange", resolve, { signal: waiting.signal });
  }).finally(() => waiting.abort());
}

async function exchange(url, options) {
  try {
    const response = await send(url, { ...options, signal: AbortSignal.timeout(REPLY_MS) }, "application/json");
    return await response.json();
  } catch (error) {
    throw asFailure(error);
  }
}

/** A proxy that wants a new sign-in refuses the request, redirects it, or answers it with its own page. */
async function send(url, options, expectedType) {
  const response = await fetch(url, { ...options, redirect: "manual" });
  if (response.ok && response.headers.get("Content-Type")?.startsWith(expectedType)) return response;
  if (response.ok || response.type === "opaqueredirect" || [401, 403].includes(response.status)) {
    throw new Failure(words.signedOut, true);
  }
  if ([400, 409].includes(response.status)) throw new Failure((await response.json()).detail, true);
  throw response.status === 413 ? new Failure(words.tooLarge) : new Failure();
}

function asFailure(error) {
  return error instanceof Failure ? error : new Failure();
}
