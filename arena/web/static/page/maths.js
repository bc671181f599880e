// Typesets the formulas that the server has marked. One that cannot be typeset keeps showing its source.
import { element, nodesOf } from "./dom.js";
import { importLibrary, libraryPaths } from "./libraries.js";

const MOST_REMEMBERED = 500;
const OPTIONS = {
  strict: "ignore",
  maxSize: 20,
  trust() {
    throw new Error("KaTeX would drop what a link or an image holds.");
  },
};

const remembered = new Map(); // since the block that is being written is drawn again and again
let katex = null;
let loading = null;

export function loadTypesetter() {
  loading ??= (async () => {
    const paths = libraryPaths();
    document.head.append(element("link", { rel: "stylesheet", href: paths.katexStyles }));
    katex = (await importLibrary(paths.katex)).default;
  })();
  return loading;
}

/** Typesets a formula if that takes no work, and says whether it did. */
export function typesetFromMemory(formula) {
  const html = remembered.get(formula.textContent);
  if (html) formula.replaceChildren(nodesOf(html));
  return html !== undefined;
}

export function typeset(formula) {
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(formula.textContent, typesetHtml(formula.dataset.tex, formula.classList.contains("display")));
  typesetFromMemory(formula);
}

function typesetHtml(tex, displayMode) {
  if (!tex) return "";
  // To TeX a bare % begins a comment, and "50% of x" would lose its end.
  const withPercentSigns = tex.replace(/\\[^]|%/g, (found) => (found === "%" ? "\\%" : found));
  try {
    return katex.renderToString(withPercentSigns, { ...OPTIONS, displayMode });
  } catch {
    return "";
  }
}
