// What only the browser can know. This is not Gradio's `js=`, which needs `unsafe-eval` in the page's policy.
(() => {
  let focused = null;
  addEventListener("focusin", (event) => (focused = event.target));

  // When the control in use disappears, the keyboard moves on to the next step.
  function keepFocus() {
    if (focused?.offsetParent || matchMedia("(pointer: coarse)").matches) return; // a phone would raise its keyboard
    const steps = [...document.querySelectorAll("#consent, #prompt textarea")];
    steps.find((step) => step.offsetParent)?.focus({ preventScroll: true });
  }

  // A prompt that got no answer goes back in the box, unless something else has been typed there.
  function restorePrompt() {
    const notice = document.querySelector("#notice [data-prompt]");
    const box = document.querySelector("#prompt textarea");
    if (!notice || !box) return;
    if (!box.value) {
      box.value = notice.dataset.prompt;
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
    delete notice.dataset.prompt;
  }

  new MutationObserver(() => {
    keepFocus();
    restorePrompt();
  }).observe(document.documentElement, { subtree: true, childList: true, attributeFilter: ["class"] });

  // Send and Stop take each other's place, so the second half of a double click would undo the first.
  addEventListener("click", (event) => event.detail > 1 && event.target.closest("#send, #stop") && event.stopPropagation(), true);
})();
