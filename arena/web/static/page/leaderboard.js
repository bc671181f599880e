// The Leaderboard tab, which is filled each time that it is opened.
import { byId, notice, onOpen } from "./dom.js";
import { Failure, listen } from "./server.js";

const REFIT_MS = 600_000;

export function watchLeaderboard() {
  const sheet = byId("leaderboard");
  let listening = new AbortController();
  onOpen(byId("leaderboard-tab"), async () => {
    listening.abort();
    listening = new AbortController();
    try {
      for await (const { html } of listen("leaderboard", {}, listening.signal, REFIT_MS)) sheet.innerHTML = html;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      sheet.querySelector(".notice")?.remove();
      sheet.prepend(notice(error.message, error.needsReload));
    }
  });
}
