// The Battle tab. It shows one battle, and moves to another only when its own user starts one or asks for one.
import { byId, element, fill, notice, onClick } from "./dom.js";
import { recall, remember } from "./memory.js";
import { Panes } from "./panes.js";
import { Failure, get, listen, pause, post, visitor } from "./server.js";
import { Sides } from "./sides.js";
import { words } from "./words.js";

const VERDICTS = { "vote-a": "model_a", "vote-b": "model_b", "vote-tie": "tie", "vote-both-bad": "both_bad" };
const RETRY_MS = 1000;
const SLOW_VOTE_MS = 700;
const SURPRISE_MS = 1500; // for which verdicts wait after answers have changed under a voter's finger

export class BattleTab {
  #tab = byId("battle");
  #box = document.querySelector("#prompt textarea");
  #reason = document.querySelector("#report-reason textarea");
  #announcer = element("p", { className: "announcer" });
  #hint = element("p", { id: "unread" });
  #panes = new Panes(byId("answers"));
  #sides = new Sides(() => this.#enableVerdicts());
  #scene = null;
  #following = new AbortController();
  #played = null; // the battle that this tab has sent a prompt in. Any other that it shows may be another tab's too
  #restored = null; // an unanswered prompt that was put back in the box
  #unconfirmed = null; // a prompt that may or may not have arrived
  #isBusy = false; // with a request, which no other may overtake
  #isSurprised = false;

  /** Loads the tab's battle, trying until the arena answers. */
  async open() {
    this.#announcer.setAttribute("role", "status");
    byId("verdicts").before(this.#hint, this.#announcer);
    const memory = recall();
    const opened = await this.#persist(() => get("open", { voter: memory.voter ?? "", ticket: memory.ticket ?? "" }));
    if (!opened) return;
    Object.assign(visitor, { voter: opened.voter ?? "", name: opened.name });
    if (visitor.name) {
      byId("small-print").prepend(element("span", { id: "who", textContent: words.signedInAs(visitor.name) }));
    }
    if (memory.voter === visitor.voter) {
      this.#played = memory.played;
      fill(this.#box, memory.draft);
    }
    this.#listen();
    this.show(opened.scene);
  }

  /** Shows one of the voter's battles. */
  load(ticket) {
    return this.#request(() => get("battle", { ticket }));
  }

  /** Clears the page of a voter who has erased their battles. A draft of their own stays. */
  async clear() {
    if (this.#box.value === this.#restored) fill(this.#box, "");
    await this.load("");
  }

  show(scene) {
    const hadEnded = scene.ticket === this.#scene?.ticket && this.#scene.state !== "answering";
    const wasAnswering = this.#scene?.state === "answering";
    if (scene.battle !== this.#scene?.battle) this.#tab.dataset.reporting = false;
    this.#scene = scene;
    this.#following.abort();
    Object.assign(this.#tab.dataset, { state: scene.state, reported: scene.reported });
    byId("panel").innerHTML = scene.panel;
    if (this.#panes.show(scene)) this.#panes.scrollToLastTurn();
    this.#sides.show(scene);
    this.#announcer.textContent = wasAnswering && scene.state === "ready" && !scene.unanswered ? words.complete : "";
    this.#box.placeholder = ["answering", "ready"].includes(scene.state) ? words.askFollowUp : words.askAnything;
    if (scene.unanswered && !hadEnded && !this.#box.value) {
      this.#restored = scene.unanswered;
      fill(this.#box, scene.unanswered);
    }
    this.#remember();
    this.#keepFocus();
    if (scene.state === "answering") this.#follow();
  }

  #listen() {
    const on = (selector, handle) => onClick(this.#tab, selector, handle);
    on("#consent", () => this.#act("consent"));
    on("#examples button", (example) => this.#ask(example.textContent.trim()));
    on("#send", () => this.#sendDraft());
    on("#retry", () => this.#ask(this.#scene.unanswered));
    on("#stop", () => this.#act("stop"));
    on("#new-battle", () => this.#leave());
    on("#verdicts button", (button) => this.#vote(VERDICTS[button.id]));
    on("#report", () => this.#showReportForm(true));
    on("#report-cancel", () => this.#showReportForm(false));
    on("#report-send", () => this.#report());
    on("#report-withdraw", () => this.#act("withdraw_report"));
    this.#box.addEventListener("input", () => this.#remember());
    this.#box.addEventListener("keydown", (event) => {
      const isComposing = event.isComposing || event.keyCode === 229; // Enter then picks a Chinese or Japanese word
      if (event.key !== "Enter" || event.shiftKey || isComposing) return;
      event.preventDefault();
      this.#sendDraft();
    });
    byId("report-form").addEventListener("keydown", (event) => event.key === "Escape" && this.#showReportForm(false));
  }

  async #sendDraft() {
    const text = this.#box.value;
    const wasTaken = await this.#ask(text);
    const hasTypedOn = this.#box.value.startsWith(text);
    if (wasTaken && hasTypedOn) fill(this.#box, this.#box.value.slice(text.length));
  }

  /** Says whether the prompt is being answered. The box is emptied only if it holds that very prompt. */
  async #ask(text) {
    if (this.#scene.state === "answering") {
      this.#tell(words.stillAnswering);
      return false;
    }
    const before = this.#scene;
    const wasTaken = await this.#act("ask", { text, again: text === this.#unconfirmed }, words.promptUnsent);
    this.#unconfirmed = this.#scene === before ? text : null;
    if (!wasTaken || this.#scene.unanswered) return false;
    this.#played = this.#scene.battle;
    if (this.#box.value === text) fill(this.#box, "");
    this.#remember();
    return true;
  }

  /** A new tab opens on the latest battle. To start afresh there must not end it for the tab that it belongs to. */
  #leave() {
    const mayBeAnothers = this.#scene.state === "ready" && this.#scene.battle !== this.#played;
    return this.#act("leave", mayBeAnothers ? { ticket: "" } : {});
  }

  async #vote(verdict) {
    const shown = this.#scene.ticket;
    const slow = setTimeout(() => this.#tell(words.saving), SLOW_VOTE_MS);
    await this.#act("vote", { verdict }, words.voteUnsaved).finally(() => clearTimeout(slow));
    if (this.#scene.ticket === shown || this.#scene.state === "voted") return;
    this.#isSurprised = true;
    this.#enableVerdicts();
    setTimeout(() => {
      this.#isSurprised = false;
      this.#enableVerdicts();
    }, SURPRISE_MS);
  }

  async #report() {
    if (!(await this.#act("report", { text: this.#reason.value }))) return;
    this.#showReportForm(false);
    byId("notice").parentElement.classList.add("thanks");
  }

  #showReportForm(isShown) {
    this.#tab.dataset.reporting = isShown;
    fill(this.#reason, "");
    if (isShown) this.#reason.focus();
    else this.#keepFocus();
  }

  /** Asks the arena to do something to the battle on show. Says whether it did. */
  #act(route, fields = {}, ifUnreachable = words.unreachable) {
    return this.#request(() => post(route, { ...this.#showing(), ...fields }), ifUnreachable);
  }

  async #request(send, ifUnreachable = words.unreachable) {
    if (this.#isBusy) return false;
    this.#isBusy = true;
    try {
      const { scene } = await send();
      this.show(scene);
      return !scene.refused;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#tell(error.isUnreachable ? ifUnreachable : error.message, error.needsReload);
      return false;
    } finally {
      this.#isBusy = false;
    }
  }

  /** Streams the answers until a scene comes. After a lost connection they come again from their start. */
  #follow() {
    this.#following = new AbortController();
    const { signal } = this.#following;
    const showing = this.#showing();
    this.#persist(async () => {
      if (signal.aborted) return;
      this.#panes.expectPieces();
      for await (const { pieces, scene } of listen("follow", showing, signal)) {
        if (byId("notice")?.textContent === words.reconnecting) byId("panel").innerHTML = this.#scene.panel;
        if (pieces) this.#panes.add(pieces);
        if (scene?.state === "answering") await pause(RETRY_MS); // it has not yet begun, or is another tab's
        if (scene && !signal.aborted) this.show(scene);
      }
      if (!signal.aborted) throw new Failure();
    });
  }

  /** Tries until the arena can be reached. It gives nothing if only a reload can help. */
  async #persist(attempt) {
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        this.#tell(error.needsReload ? error.message : words.reconnecting, error.needsReload);
        if (error.needsReload) return null;
      }
      await pause(RETRY_MS);
    }
  }

  /** Which battle is on show, and the last of its turns that is finished. */
  #showing() {
    const { ticket, turns, state } = this.#scene;
    const last = turns.at(-1)?.number ?? 0;
    return { ticket, held: state === "answering" ? last - 1 : last };
  }

  #tell(text, needsReload = false) {
    if (byId("notice")?.textContent === text) return;
    byId("panel").querySelector(".notice")?.remove();
    byId("panel").appendChild(notice(text, needsReload)).firstElementChild.id = "notice";
  }

  #enableVerdicts() {
    const isReady = this.#scene?.state === "ready";
    const [unseen] = this.#sides.unseen;
    const hint = isReady && unseen ? words.readBeforeVoting(unseen) : "";
    if (this.#hint.textContent !== hint) this.#hint.textContent = hint;
    for (const id of Object.keys(VERDICTS)) byId(id).disabled = !isReady || Boolean(unseen) || this.#isSurprised;
  }

  #remember() {
    remember({ voter: visitor.voter, ticket: this.#scene.ticket, played: this.#played, draft: this.#box.value });
  }

  /** When the control in use disappears, the keyboard moves on to the next step. A phone would raise its keyboard. */
  #keepFocus() {
    if (document.activeElement?.offsetParent || matchMedia("(pointer: coarse)").matches) return;
    [byId("consent"), this.#box].find((step) => step.offsetParent)?.focus({ preventScroll: true });
  }
}
