// Follows the state that the server puts on the panel, and does what only the browser can.
// This is not Gradio's `js=`, which needs `unsafe-eval` in the page's policy.
(() => {
  let focused = null;
  addEventListener("focusin", (event) => (focused = event.target));

  function follow(panel, box) {
    const { state, sent, restore } = panel.dataset;
    for (const verdict of document.querySelectorAll("#verdicts button")) verdict.disabled = state !== "ready";
    box.placeholder = ["answering", "ready"].includes(state) ? "Ask a follow-up" : "Ask anything";
    // A prompt that got no answer goes back in the box, unless something else has been typed there.
    if (sent !== undefined || (restore && !box.value)) {
      box.value = restore ?? "";
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
    delete panel.dataset.sent;
    delete panel.dataset.restore;
  }

  // When the control in use disappears, the keyboard moves on to the next step.
  function keepFocus() {
    if (focused?.offsetParent || matchMedia("(pointer: coarse)").matches) return; // a phone would raise its keyboard
    const steps = [...document.querySelectorAll("#consent, #prompt textarea")];
    steps.find((step) => step.offsetParent)?.focus({ preventScroll: true });
  }

  new MutationObserver(() => {
    const panel = document.querySelector("#panel [data-state]");
    const box = document.querySelector("#prompt textarea");
    if (panel && box) follow(panel, box);
    keepFocus();
  }).observe(document.documentElement, { subtree: true, childList: true });

  // Send and Stop take each other's place, so the second half of a double click would undo the first.
  addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("#send, #stop")) event.stopPropagation();
  }, true);
})();
