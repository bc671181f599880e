// Colours blocks of code, and lets them be copied.
import { element, onClick } from "./dom.js";
import { importLibrary, libraryPaths } from "./libraries.js";
import { words } from "./words.js";

const MOST_COLOURED_CHARS = 20_000;
const RUN_CHARS = 1000;
const COPIED_MS = 1500;
const OTHER_NAMES = {
  "c++": "cpp", golang: "go", jsx: "javascript", tsx: "typescript", vue: "html", zsh: "bash", jsonc: "json",
  "c#": "clike", cs: "clike", csharp: "clike", dart: "clike", kotlin: "clike", scala: "clike", swift: "clike",
};

// Each of our colours, and the types of Prism's that get it.
const COLOURED = {
  comment: "comment prolog doctype",
  keyword: "keyword atrule tag important",
  string: "string triple-quoted-string char attr-value regex",
  number: "number boolean constant property key attr-name variable",
  function: "function class-name builtin selector decorator",
};
const KINDS = new Map(Object.entries(COLOURED).flatMap(([kind, types]) => types.split(" ").map((type) => [type, kind])));

let prism = null;
let loading = null;

export function loadColours() {
  loading ??= (async () => {
    const paths = libraryPaths();
    const [start] = Object.values(await importLibrary(paths.prism));
    prism = start();
    for (const grammar of paths.grammars) await importLibrary(grammar);
  })();
  return loading;
}

export function addCopyButton(block) {
  block.querySelector(".code-head").append(element("button", { className: "copy", textContent: words.copy }));
}

/** Adds text to code that is being written. It goes in runs of lines, of which only the last is laid out again. */
export function extend(code, text) {
  const run = code.lastElementChild?.matches(".lines") ? code.lastElementChild : code;
  const cut = text.lastIndexOf("\n") + 1;
  if (!cut || run.textContent.length < RUN_CHARS) return run.append(text);
  run.append(text.slice(0, cut));
  code.append(element("span", { className: "lines", textContent: text.slice(cut) }));
}

export function colour(block) {
  const [label] = block.querySelector(".language").textContent.toLowerCase().split(/[ :]/);
  const grammar = prism.languages[OTHER_NAMES[label] ?? label];
  const code = block.querySelector("code");
  if (grammar?.constructor !== Object || code.textContent.length > MOST_COLOURED_CHARS) return;
  const coloured = document.createDocumentFragment();
  appendTokens(coloured, prism.tokenize(code.textContent, grammar));
  coloured.normalize();
  code.replaceChildren(coloured);
}

/** Prism's own HTML has an element for every bracket too, which is several times as much to lay out. */
function appendTokens(parent, tokens) {
  for (const token of [tokens].flat()) {
    if (typeof token === "string") {
      parent.append(token);
      continue;
    }
    const kind = KINDS.get(token.type);
    const holder = kind ? parent.appendChild(element("span", { className: `token ${kind}` })) : parent;
    appendTokens(holder, token.content);
  }
}

onClick(document, ".code .copy", async (button) => {
  const text = button.closest(".code").querySelector("code").textContent.replace(/\n$/, "");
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
