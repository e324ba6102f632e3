// The state of a file under correction, apart from how it is shown. Uses client.js and storage.js.

const BATCH = 48;

/** Links as a map from "i-j" to whether the link is sure. */
const parseLinks = (text) =>
  new Map(text.split(" ").filter(Boolean).map((link) => [link.replace("p", "-"), !link.includes("p")]));

const ends = (link) => link.split("-").map(Number);

const formatLinks = (links) =>
  [...links]
    .map(([link, sure]) => [...ends(link), sure])
    .sort((a, b) => a[0] - b[0] || a[1] - b[1])
    .map(([i, j, sure]) => `${i}${sure ? "-" : "p"}${j}`)
    .join(" ");

class Corrections {
  constructor(file, { name, pairs, guesses }) {
    Object.assign(this, { file, name, pairs, history: [] });
    this.byNumber = new Map(pairs.map((pair) => [pair.number, pair]));
    this.corrected = file.corrections();
    this.#takeGuesses(guesses);
  }

  /** Align the pairs that have no links yet, and yield after each batch. */
  async *align() {
    const waiting = this.pairs.filter((pair) => !pair.guess && pair.gold === null);
    while (waiting.length) {
      const batch = [];
      // Far below the server's limit on a body, in any script
      for (let size = 0; waiting.length && batch.length < BATCH && size < 100_000; ) {
        batch.push(waiting.shift());
        size += JSON.stringify(batch.at(-1)).length;
      }
      const pairs = batch.map(({ source, target }) => ({ source, target }));
      const { alignments } = await call("api/align/batch", { pairs }).catch((error) => {
        throw new Error(`${error.message} Reload to align the rest; your corrections are kept.`);
      });
      const guesses = batch.map((pair, at) => [pair.number, alignments[at].links]);
      await this.file.saveGuesses(guesses);
      this.#takeGuesses(guesses);
      yield;
    }
  }

  #takeGuesses(guesses) {
    for (const [number, guess] of guesses) {
      const pair = this.byNumber.get(number);
      // Each word counts with its surest link, and one without a link as a toss-up.
      const surest = [pair.source, pair.target].map((words) => words.map(() => 0));
      for (const link of guess) {
        surest.forEach((row, side) => (row[link[side]] = Math.max(row[link[side]], link[2] ?? 1)));
      }
      const words = surest.flat().map((confidence) => confidence || 0.5);
      Object.assign(pair, { guess, confidence: sum(words) / words.length });
    }
    /** The pairs that have links, least confident first. */
    this.queue = this.pairs
      .filter((pair) => pair.guess || pair.gold !== null)
      .sort((a, b) => (a.confidence ?? 1) - (b.confidence ?? 1));
  }

  /** The links that a person has vouched for, here or in the file, in Pharaoh form; or null. */
  checked(pair) {
    return this.corrected.get(pair.number) ?? pair.gold;
  }

  links(pair) {
    return parseLinks(this.checked(pair) ?? pair.guess.map(([i, j]) => `${i}-${j}`).join(" "));
  }

  /** Keep a pair's links, or with undefined go back to those that it came with. */
  set(pair, links) {
    const before = this.corrected.get(pair.number);
    this.#store(pair, links && formatLinks(links));
    this.history.push([pair, before]);
  }

  /** Take back the last change, and return its pair. */
  undo() {
    const [pair, before] = this.history.pop() ?? [];
    if (pair) this.#store(pair, before);
    return pair;
  }

  #store(pair, text) {
    this.file.correct(pair.number, text);
    if (text === undefined) this.corrected.delete(pair.number);
    else this.corrected.set(pair.number, text);
  }

  /** A line of gold for each checked pair, in the file's order. The model's guesses are no gold. */
  goldLines() {
    return this.pairs
      .filter((pair) => this.checked(pair) !== null)
      .map((pair) => `${pair.source.join(" ")}\t${pair.target.join(" ")}\t${this.checked(pair)}\n`);
  }
}
