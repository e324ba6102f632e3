// What the editor keeps in the browser. Files and the model's links are large and can be made
// again, so they go to IndexedDB. Corrections cannot, so they go to localStorage, which has them
// before the click that made them returns. Uses client.js.

const STORAGE_VERSION = 1;

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let database;

async function shelf(name, mode) {
  database ??= settled(
    Object.assign(indexedDB.open("wordweave", STORAGE_VERSION), {
      onupgradeneeded: ({ target }) =>
        ["files", "pairs", "guesses"].forEach((each) => target.result.createObjectStore(each)),
    }),
  );
  return (await database).transaction(name, mode).objectStore(name);
}

const shelved = async (name, keys) => settled((await shelf(name)).getAll(keys));
const unshelve = async (name, keys) => settled((await shelf(name, "readwrite")).delete(keys));

async function shelve(name, key, value) {
  const { transaction } = (await shelf(name, "readwrite")).put(value, key);
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

/** One opened file. Its id comes from its content, so opening it again finds its corrections. */
class StoredFile {
  constructor(id) {
    this.id = id;
    this.prefix = `wordweave:${STORAGE_VERSION}:${id}:`;
    this.allGuesses = IDBKeyRange.bound([id], [id, []]);
    // Another model, such as one trained on these corrections, makes its own.
    this.guesses = IDBKeyRange.bound([id, server.signature], [id, server.signature, Infinity]);
  }

  static all = () => shelved("files");

  async save(name, pairs) {
    await unshelve("guesses", this.allGuesses);
    await shelve("pairs", this.id, pairs);
    await shelve("files", this.id, { id: this.id, name, size: pairs.length, opened: Date.now() });
  }

  /** The name, the pairs and the model's links so far, or null for a file that is not kept. */
  async load() {
    const [[file], [pairs], batches] = await Promise.all([
      shelved("files", this.id),
      shelved("pairs", this.id),
      shelved("guesses", this.guesses),
    ]);
    return file && pairs ? { name: file.name, pairs, guesses: new Map(batches.flat()) } : null;
  }

  /** Keep a list of [pair number, links]. */
  saveGuesses(guesses) {
    return shelve("guesses", [this.id, server.signature, guesses[0][0]], guesses);
  }

  /** Links in Pharaoh form, by pair number. */
  corrections() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    return new Map(keys.map((key) => [Number(key.slice(this.prefix.length)), localStorage[key]]));
  }

  /** Keep a pair's links, or with undefined forget them. */
  correct(number, links) {
    try {
      if (links === undefined) localStorage.removeItem(this.prefix + number);
      else localStorage.setItem(this.prefix + number, links);
    } catch {
      throw new Error(
        "The browser's storage is full, so this change was not made. " +
          "Download your gold, then remove a file that you have finished.",
      );
    }
  }

  async remove() {
    await unshelve("files", this.id);
    await unshelve("pairs", this.id);
    await unshelve("guesses", this.allGuesses);
    for (const number of this.corrections().keys()) this.correct(number, undefined);
  }
}
