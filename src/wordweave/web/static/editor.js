// Correct the links of one pair after another. Uses diagram.js and corrections.js.

const QUEUE_ROWS = 15;

class Editor {
  constructor(work) {
    this.work = work;
    $("editor").hidden = false;
    $("name").textContent = work.name;
    $("legend").append(...legend({ link: "sure", maybe: ["possible: hold ", html("kbd", {}, "Shift")] }));
    const actions = {
      accept: () => this.accept(),
      back: () => this.step(-1),
      skip: () => this.step(1),
      undo: () => this.turnTo(work.undo()),
      reset: () => this.save(undefined),
      download: () => this.download(),
    };
    for (const [id, action] of Object.entries(actions)) $(id).onclick = reporting(action);
    $("diagram").onclick = reporting((event) => this.pick(event.target, event.shiftKey));
    $("number").onchange = () => {
      this.turnTo(work.queue.find((pair) => pair.number === $("number").valueAsNumber));
    };
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("storage", () => {
      // The same file, in another tab
      work.corrected = work.file.corrections();
      this.refresh();
    });
  }

  /** Show the pair that was open before a reload, and align the rest of the file meanwhile. */
  async start() {
    const last = this.work.byNumber.get(history.state?.number);
    this.settled = this.work.queue.includes(last);
    this.turnTo(this.settled ? last : this.opening());
    // Until the user reaches for a pair, a less confident one may take its place.
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (this.settled = true));
    $("diagram").onpointermove = () => (this.settled = true);
    for await (const _ of this.work.align()) {
      this.turnTo(this.settled && this.pair ? this.pair : this.opening());
    }
  }

  opening() {
    return this.firstUnchecked() ?? this.work.queue[0];
  }

  firstUnchecked() {
    return this.work.queue.find((pair) => this.work.checked(pair) === null);
  }

  step(by) {
    this.turnTo(this.work.queue[this.work.queue.indexOf(this.pair) + by]);
  }

  turnTo(pair) {
    if (pair && pair !== this.pair) {
      this.hold(null);
      this.pair = pair;
      history.replaceState({ number: pair.number }, "");
      const unlink = (i, j) => reporting(() => this.change((links) => links.delete(`${i}-${j}`)))();
      this.diagram = new WordLinks([pair.source, pair.target], this.marks(), unlink);
      for (const word of this.diagram.words.flat()) word.setAttribute("role", "button");
      $("diagram").replaceChildren(this.diagram);
    }
    this.refresh();
  }

  marks() {
    const { work, pair } = this;
    const guessed = work.checked(pair) === null ? pair.guess : [];
    const confidences = new Map(guessed.map(([i, j, confidence]) => [`${i}-${j}`, confidence]));
    return [...work.links(pair)].map(([link, sure]) => [
      ...ends(link),
      sure ? "link" : "maybe",
      confidences.get(link),
    ]);
  }

  refresh() {
    const { work, pair } = this;
    const checked = work.pairs.filter((each) => work.checked(each) !== null).length;
    const waiting = work.pairs.length - work.queue.length;
    $("progress").textContent =
      `${checked.toLocaleString("en")} of ${counted(work.pairs.length, "pair")} checked` +
      (waiting ? ` · ${waiting.toLocaleString("en")} still to align` : "");
    $("download").disabled = !checked;
    $("download").classList.toggle("primary", checked === work.pairs.length);
    $("undo").disabled = !work.history.length;
    $("accept").disabled = !pair;
    const position = work.queue.indexOf(pair);
    $("back").disabled = position <= 0;
    $("skip").disabled = position === work.queue.length - 1;
    $("reset").disabled = !work.corrected.has(pair?.number);
    if (!pair) return;

    this.diagram.show(this.marks());
    const state = work.checked(pair) === null ? figure("Confidence", pair.confidence) : "✓ Checked";
    $("facts").replaceChildren(html("b", {}, `#${pair.number}`), state);
    $("queue-title").textContent = pair.guess ? "Least confident first" : "In the file's order";
    const first = Math.max(Math.min(position - 4, work.queue.length - QUEUE_ROWS), 0);
    $("queue").replaceChildren(...work.queue.slice(first, first + QUEUE_ROWS).map((each) => this.row(each)));
  }

  row(pair) {
    return html(
      "button",
      { "aria-current": pair === this.pair, click: () => this.turnTo(pair) },
      html("span", {}, this.work.checked(pair) === null ? pair.confidence.toFixed(2) : "✓"),
      isolated(pair.source.slice(0, 20).join(" ")),
    );
  }

  hold(word) {
    this.held?.classList.remove("picked");
    this.held?.removeAttribute("aria-pressed");
    this.held = word;
    word?.classList.add("picked");
    word?.setAttribute("aria-pressed", "true");
  }

  /** Take up a word, or link or unlink it and the one held on the other side. */
  pick(word, possible) {
    const { held } = this;
    if (word.side === undefined || word === held) return this.hold(null);
    if (!held || held.side === word.side) return this.hold(word);
    const link = word.side ? `${held.at}-${word.at}` : `${word.at}-${held.at}`;
    this.change((links) => (links.get(link) === !possible ? links.delete(link) : links.set(link, !possible)));
  }

  unlinkWord({ side, at }) {
    if (side === undefined) return;
    this.change((links) => {
      for (const link of links.keys()) if (ends(link)[side] === at) links.delete(link);
    });
  }

  change(edit) {
    const links = this.work.links(this.pair);
    edit(links);
    this.save(links);
  }

  save(links) {
    this.work.set(this.pair, links);
    this.hold(null);
    this.refresh();
  }

  /** Vouch for the links as they are, and go to the next pair that nobody has checked. */
  accept() {
    const { work, pair } = this;
    if (work.checked(pair) === null) this.save(work.links(pair));
    const later = work.queue.slice(work.queue.indexOf(pair) + 1);
    this.turnTo(later.find((each) => work.checked(each) === null) ?? this.firstUnchecked() ?? later[0]);
  }

  press(event) {
    const { key, target, shiftKey } = event;
    const command = event.ctrlKey || event.metaKey;
    if (!this.pair || event.defaultPrevented || event.altKey || (command && key !== "z")) return;
    if (target.matches("input")) return;
    if (target.matches("button, a") && (key === "Enter" || key === " ")) return;
    const enter = () => this.diagram.querySelector("[tabindex='0']").focus();
    const undo = () => this.turnTo(this.work.undo());
    const action = {
      " ": () => this.pick(target, shiftKey),
      enter: () => event.repeat || this.accept(),
      escape: () => this.hold(null),
      delete: () => this.unlinkWord(target),
      backspace: () => this.unlinkWord(target),
      n: () => this.step(1),
      b: () => this.step(-1),
      u: undo,
      z: command && undo,
    }[key.toLowerCase()] ?? (key.startsWith("Arrow") && enter);
    if (!action) return;
    event.preventDefault();
    reporting(action)();
  }

  download() {
    const gold = new Blob(this.work.goldLines(), { type: "text/tab-separated-values" });
    const stem = this.work.name.replace(/(\.gold)?\.[^.]+(\.(gz|bz2|xz|zst))?$/i, "");
    html("a", { href: URL.createObjectURL(gold), download: `${stem}.gold.tsv` }).click();
  }
}
