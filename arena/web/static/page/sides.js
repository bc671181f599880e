// On a phone only one pane shows at a time. This switches between them, and knows which have been shown.
import { byId, onClick } from "./dom.js";

const LEAST_SHOWN = 0.75; // of a pane's width
const SIDES = ["a", "b"];

export class Sides {
  #container = byId("answers");
  #panes = SIDES.map((side) => byId(`answer-${side}`));
  #tabs = SIDES.map((side) => byId(`show-${side}`));
  #battle = null;
  #subject = null; // the answers that a vote would be on
  #seen = new Set();
  #isComplete = false;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    byId("sides").setAttribute("role", "tablist");
    this.#tabs.forEach((tab, side) => {
      tab.setAttribute("role", "tab");
      tab.setAttribute("aria-controls", this.#panes[side].id);
      onClick(tab, "button", () => this.#turnTo(side));
    });
    this.#container.addEventListener("scroll", () => this.#look(), { passive: true });
    new ResizeObserver(() => this.#look()).observe(this.#container);
  }

  /** The letters of the sides that have not been shown since their answers were complete. */
  get unseen() {
    return SIDES.filter((_, side) => !this.#seen.has(side)).map((side) => side.toUpperCase());
  }

  show(scene) {
    this.#tabs.forEach((tab, side) => (tab.innerHTML = `<span>${scene.headings[side] ?? ""}</span>`));
    // A battle's id is random, so each side comes first for half of the battles.
    if (scene.battle && scene.battle !== this.#battle) this.#turnTo(parseInt(scene.battle.at(-1), 16) % 2);
    this.#battle = scene.battle;
    this.#isComplete = scene.state === "ready";
    const subject = `${scene.battle}:${scene.covered}`;
    if (this.#isComplete && subject !== this.#subject) {
      this.#subject = subject;
      this.#seen.clear();
    }
    this.#look();
  }

  #turnTo(side) {
    this.#container.scrollLeft += this.#panes[side].getBoundingClientRect().left - this.#left();
    this.#look();
  }

  #left() {
    return this.#container.getBoundingClientRect().left + this.#container.clientLeft;
  }

  #look() {
    const left = this.#left();
    const right = left + this.#container.clientWidth;
    this.#panes.forEach((pane, side) => {
      const box = pane.getBoundingClientRect();
      const isShown = Math.min(box.right, right) - Math.max(box.left, left) > LEAST_SHOWN * box.width;
      if (isShown && this.#isComplete) this.#seen.add(side);
      this.#tabs[side].setAttribute("aria-selected", isShown);
      this.#tabs[side].classList.toggle("unread", this.#isComplete && !this.#seen.has(side));
    });
    this.#onChange();
  }
}
