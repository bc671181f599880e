// Colours blocks of code, and lets them be copied.
import { byId, element, onClick } from "./dom.js";
import { words } from "./words.js";

const MOST_COLOURED_CHARS = 20_000;
const COPIED_MS = 1500;
const OTHER_NAMES = {
  "c++": "cpp", golang: "go", jsx: "javascript", tsx: "typescript", vue: "html", zsh: "bash", jsonc: "json",
  "c#": "clike", cs: "clike", csharp: "clike", dart: "clike", kotlin: "clike", scala: "clike", swift: "clike",
};

const written = new WeakMap(); // each coloured block's own text, in which Prism changes some spaces
let prism = null;
let loading = null;

export function loadColours() {
  loading ??= (async () => {
    const libraries = JSON.parse(byId("libraries").textContent);
    const load = (path) => import(new URL(path, document.baseURI));
    const [start] = Object.values(await load(libraries.prism));
    prism = start();
    for (const grammar of libraries.grammars) await load(grammar);
  })();
  return loading;
}

export function addCopyButton(block) {
  block.querySelector(".code-head").append(element("button", { className: "copy", textContent: words.copy }));
}

export function textOf(code) {
  return written.get(code) ?? code.textContent;
}

export function extend(code, text) {
  written.set(code, textOf(code) + text);
  code.append(text);
}

export function colour(block) {
  const label = block.querySelector(".language").textContent.toLowerCase();
  const language = Object.hasOwn(OTHER_NAMES, label) ? OTHER_NAMES[label] : label;
  const grammar = Object.hasOwn(prism.languages, language) ? prism.languages[language] : null;
  const code = block.querySelector("code");
  const text = textOf(code);
  if (!grammar || typeof grammar !== "object" || text.length > MOST_COLOURED_CHARS) return;
  written.set(code, text);
  code.innerHTML = prism.highlight(text, grammar, language);
}

onClick(document, ".code .copy", async (button) => {
  const text = textOf(button.closest(".code").querySelector("code")).replace(/\n$/, "");
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    copyTheOldWay(text);
  }
  button.textContent = words.copied;
  setTimeout(() => (button.textContent = words.copy), COPIED_MS);
});

/** Plain HTTP on a local network has no `navigator.clipboard`. */
function copyTheOldWay(text) {
  const supply = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply, { once: true });
  document.execCommand("copy");
}
