// The page of `wordweave view`. Pairs come worst first, and only those on show are parsed and
// drawn, so that a long page opens as quickly as a short one. Uses diagram.js.

const PAGE_SIZE = 25;
const summary = JSON.parse(dataLines[0]);
const pairs = dataLines.slice(1).map((text) => ({ text }));
let chosen = pairs;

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
  if ($("order").value === "best") chosen.reverse();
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
  const pages = Math.max(Math.ceil(chosen.length / PAGE_SIZE), 1);
  const page = Math.min(Math.max(Math.round(wanted) || 1, 1), pages);
  const start = (page - 1) * PAGE_SIZE;
  const cards = chosen.slice(start, start + PAGE_SIZE).map(parsed).map(card);
  $("pairs").replaceChildren(...cards);
  if (!cards.length) $("pairs").append(html("p", { class: "card empty" }, "No pairs to show."));
  $("shown").textContent =
    (pages > 1 ? `${start + 1}–${start + cards.length} of ` : "") + counted(chosen.length, "pair");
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
$("search").oninput = $("order").onchange = choose;
$("page").onchange = () => turnTo($("page").valueAsNumber);
$("previous").onclick = () => turnTo($("page").valueAsNumber - 1);
$("next").onclick = () => turnTo($("page").valueAsNumber + 1);
turnTo(1);
