// Keeps the keyboard's place. When the control in use disappears, the focus moves to the next step.
// This is not Gradio's `js=`, which needs `unsafe-eval` in the page's policy.
(() => {
  if (matchMedia("(pointer: coarse)").matches) return; // it would raise a phone's keyboard over the answers
  let last = null;
  addEventListener("focusin", (event) => (last = event.target));
  new MutationObserver(() => {
    if (last?.offsetParent) return;
    const next = [...document.querySelectorAll("#consent, #prompt textarea")].find((element) => element.offsetParent);
    next?.focus({ preventScroll: true });
  }).observe(document.documentElement, { subtree: true, childList: true, attributeFilter: ["class"] });
})();
