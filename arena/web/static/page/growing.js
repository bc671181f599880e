// An answer that is being written. The server's pieces are described in arena/web/markdown/draft.py.
import { extend } from "./code.js";
import { nodesOf } from "./dom.js";
import { finish, finishLater } from "./finishing.js";

const MOST_RECOLOURED_CHARS = 3000; // longer code gets the rest of its colours when it ends

export class GrowingAnswer {
  #answer;
  #open = []; // the elements that the next piece may replace

  constructor(answer) {
    this.#answer = answer;
    answer.replaceChildren();
  }

  add({ restart, finished, open, text }) {
    if (restart) this.#answer.replaceChildren();
    if (open !== null) {
      for (const part of this.#open) part.remove();
      this.#append(finished);
      this.#open = this.#append(open);
    }
    if (text) this.#lengthen(text);
  }

  /** Returns the elements that it added. */
  #append(html) {
    const added = [];
    for (const block of [...finish(nodesOf(html)).children]) {
      const continuesList = block.hasAttribute("data-continues");
      const parts = continuesList ? [...block.children] : [block];
      (continuesList ? this.#answer.lastElementChild : this.#answer).append(...parts);
      added.push(...parts);
    }
    return added;
  }

  #lengthen(text) {
    const last = this.#open.at(-1);
    if (!last.matches(".code")) {
      const prose = [last, ...last.querySelectorAll("p, h1, h2, h3, h4, h5, h6")].at(-1);
      prose.append(text);
      return;
    }
    const code = last.querySelector("code");
    extend(code, text);
    if (text.includes("\n") && code.textContent.length <= MOST_RECOLOURED_CHARS) finishLater(last);
  }
}
