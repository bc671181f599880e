// KaTeX and Prism, which Gradio serves under names that the server puts in the page's head.
import { byId } from "./dom.js";

export function libraryPaths() {
  return JSON.parse(byId("libraries").textContent);
}

export function importLibrary(path) {
  return import(new URL(path, document.baseURI));
}
