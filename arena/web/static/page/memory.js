// What a tab keeps over a reload: which battle it was showing, and its draft. A browser may forbid that.
const KEY = "arena";

export function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(`${KEY}:${location.pathname}`)) ?? {};
  } catch {
    return {};
  }
}

export function remember(memory) {
  try {
    sessionStorage.setItem(`${KEY}:${location.pathname}`, JSON.stringify(memory));
  } catch {
    // The tab then comes back with the voter's latest battle.
  }
}
