// The page of `wordweave view`. Pairs come worst first. The first screenful is ready to draw, and
// the rest is unpacked when asked for, so a long page opens as quickly as a short one.
// Uses diagram.js.

const summary = JSON.parse(dataLines[0]);
const pairs = dataLines.slice(1).map((text) => ({ text }));
let chosen = pairs;
let unpacking;

async function unpack() {
  const packed = atob($("packed").textContent);
  const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  for (const text of (await new Response(stream).text()).split("\n")) if (text) pairs.push({ text });
}

/** A listener that has all the pairs. */
const withAllPairs = (action) => async () => {
  if (pairs.length < summary.count) await (unpacking ??= unpack());
  action();
};

function parsed(pair) {
  if (pair.number === undefined) {
    [pair.number, pair.score, pair.aer, pair.sides, pair.marks] = JSON.parse(pair.text);
    for (const mark of pair.marks) mark[2] = summary.kinds[mark[2]];
  }
  return pair;
}

const searchable = (text) => text.normalize("NFC").toLowerCase().replace(/\s/g, "");

function choose() {
  const query = searchable($("search").value);
  const found = (pair) => {
    if (/^#\d+$/.test(query)) return pair.number === Number(query.slice(1));
    pair.searchable ??= pair.sides.map((words) => searchable(words.join(""))).join(" ");
    return pair.searchable.includes(query);
  };
  chosen = query ? pairs.map(parsed).filter(found) : [...pairs];
  const empty = (pair) => parsed(pair).sides.every((words) => !words.length);
  if ($("order").value === "best") chosen.reverse().sort((a, b) => empty(a) - empty(b));
  if ($("order").value === "file") chosen.sort((a, b) => parsed(a).number - parsed(b).number);
  turnTo(1);
}

function card({ number, score, aer, sides, marks }) {
  const errors = ["wrong", "missed"].map((kind) => {
    const count = marks.filter((mark) => mark[2] === kind).length;
    return count > 0 && html("span", {}, html("b", {}, count), ` ${kind}`);
  });
  const facts = [html("b", {}, `#${number}`), figure("AER", aer, 1), errors, figure("Score", score)];
  return html(
    "article",
    { class: "card pair" },
    html("header", { class: "bar quiet" }, facts),
    sides.flat().length ? new WordLinks(sides, marks) : html("p", { class: "quiet" }, "Empty record"),
  );
}

function turnTo(wanted) {
  const count = chosen === pairs ? summary.count : chosen.length;
  const pages = Math.max(Math.ceil(count / summary.pageSize), 1);
  const page = Math.min(Math.max(Math.round(wanted) || 1, 1), pages);
  const start = (page - 1) * summary.pageSize;
  const cards = chosen.slice(start, start + summary.pageSize).map(parsed).map(card);
  $("pairs").replaceChildren(...cards);
  if (!cards.length) $("pairs").append(html("p", { class: "card empty" }, "No pairs to show."));
  $("shown").textContent =
    (pages > 1 ? `${start + 1}–${start + cards.length} of ` : "") + counted(count, "pair");
  Object.assign($("page"), { value: page, max: pages });
  $("pages").textContent = `of ${pages}`;
  $("pager").hidden = pages === 1;
  $("previous").disabled = page === 1;
  $("next").disabled = page === pages;
  scrollTo(0, 0);
}

$("title").textContent = summary.title;
for (const [name, value] of Object.entries(summary.figures)) {
  $("figures").append(html("div", {}, html("dt", {}, name), html("dd", {}, value)));
}
for (const [order, label] of Object.entries(summary.orders)) {
  $("order").append(html("option", { value: order }, label));
}
$("legend").append(...legend(summary.legend));
$("search").oninput = $("order").onchange = withAllPairs(choose);
$("page").onchange = withAllPairs(() => turnTo($("page").valueAsNumber));
$("previous").onclick = withAllPairs(() => turnTo($("page").valueAsNumber - 1));
$("next").onclick = withAllPairs(() => turnTo($("page").valueAsNumber + 1));
turnTo(1);
