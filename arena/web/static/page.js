// Follows the state that the server puts on the panel, and does what only the browser can.
// This is not Gradio's `js=`, which needs `unsafe-eval` in the page's policy.
(() => {
  let focused = null;
  addEventListener("focusin", (event) => (focused = event.target));

  const findPanel = () => document.querySelector("#panel [data-state]");
  const findBox = () => document.querySelector("#prompt textarea");

  function fill(box, text) {
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function tell(panel, text) {
    const notice = panel.querySelector("#notice") ?? panel.appendChild(document.createElement("p"));
    Object.assign(notice, { id: "notice", role: "alert", textContent: text });
  }

  function follow(panel, box) {
    const { state, sent, restore } = panel.dataset;
    for (const verdict of document.querySelectorAll("#verdicts button")) verdict.disabled = state !== "ready";
    box.placeholder = ["answering", "ready"].includes(state) ? "Ask a follow-up" : "Ask anything";
    // A prompt that got no answer goes back in the box, unless something else has been typed there.
    if (sent !== undefined || (restore && !box.value)) fill(box, restore ?? "");
    delete panel.dataset.sent;
    delete panel.dataset.restore;
  }

  // When the control in use disappears, the keyboard moves on to the next step.
  function keepFocus() {
    if (focused?.offsetParent || matchMedia("(pointer: coarse)").matches) return; // a phone would raise its keyboard
    const steps = [...document.querySelectorAll("#consent, #prompt textarea")];
    steps.find((step) => step.offsetParent)?.focus({ preventScroll: true });
  }

  // A vote is unconfirmed until the reply replaces the panel. Leaving the battle meanwhile could lose it.
  const UNSAVED = "Your vote may not have been saved. Please vote again.";
  let vote = null;
  addEventListener("click", (event) => {
    if (!event.target.closest("#verdicts button") || (vote?.panel.isConnected && vote.awaited)) return;
    const own = (vote = { panel: findPanel(), awaited: true });
    setTimeout(() => tell(own.panel, "Saving your vote…"), 700);
    setTimeout(() => ((own.awaited = false), tell(own.panel, UNSAVED)), 15000);
  }, true);
  for (const type of ["click", "keydown", "keypress"]) {
    addEventListener(type, (event) => {
      const sends = event.key === "Enter" && !event.shiftKey && event.target === findBox();
      const leaves = sends || (type === "click" && event.target.closest("#new-battle, #send"));
      if (!leaves || !vote?.awaited || !vote.panel.isConnected) return;
      event.preventDefault();
      event.stopPropagation();
    }, true);
  }

  // Gradio reloads the page when it has lost the server. The draft and an unconfirmed vote are carried over that.
  let resumed = false;
  addEventListener("pagehide", () => {
    const unconfirmed = vote?.panel.isConnected ? vote.panel.dataset.ticket : null;
    if (resumed) sessionStorage.arena = JSON.stringify({ draft: findBox().value, unconfirmed });
  });
  function resume(panel, box) {
    resumed = true;
    const { draft, unconfirmed } = JSON.parse(sessionStorage.arena ?? "{}");
    delete sessionStorage.arena;
    if (draft) fill(box, draft);
    if (unconfirmed && unconfirmed === panel.dataset.ticket) tell(panel, UNSAVED);
  }

  new MutationObserver(() => {
    const [panel, box] = [findPanel(), findBox()];
    if (panel && box) follow(panel, box);
    keepFocus();
    if (panel && box && !resumed) resume(panel, box);
  }).observe(document.documentElement, { subtree: true, childList: true });

  // Send and Stop take each other's place, so the second half of a double click would undo the first.
  addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("#send, #stop")) event.stopPropagation();
  }, true);
})();
