// Gives rendered answers their formulas and colours, a few milliseconds at a time, so that the page keeps moving.
import { addCopyButton, colour, loadColours } from "./code.js";
import { loadTypesetter, typeset, typesetFromMemory } from "./maths.js";

const SLICE_MS = 8;

const waiting = new Set(); // formulas, and blocks of code
let isWorking = false;

/** Takes new nodes, before they are put on the page. */
export function finish(nodes) {
  for (const block of nodes.querySelectorAll(".code")) {
    addCopyButton(block);
    if (block.querySelector(".language").textContent) finishLater(block);
  }
  for (const formula of nodes.querySelectorAll(".maths")) {
    if (!typesetFromMemory(formula)) finishLater(formula);
  }
  return nodes;
}

export function finishLater(part) {
  waiting.add(part);
  if (!isWorking) work();
}

async function work() {
  isWorking = true;
  await null; // by when the nodes are on the page
  let sliceStart = performance.now();
  for (const part of waiting) {
    const [load, apply] = part.matches(".maths") ? [loadTypesetter, typeset] : [loadColours, colour];
    const isLoaded = await load().then(() => true, () => false); // without its library, a part stays as written
    waiting.delete(part);
    if (isLoaded && part.isConnected) apply(part);
    if (performance.now() - sliceStart > SLICE_MS) {
      await new Promise((resume) => setTimeout(resume));
      sliceStart = performance.now();
    }
  }
  isWorking = false;
}
