// Paste two sentences, and see their links and matrices. Uses client.js and diagram.js.

const EXAMPLES = {
  German: [
    "We have finally sent the signed contract to our new partner.",
    "Den unterschriebenen Vertrag haben wir endlich an unseren neuen Partner geschickt.",
  ],
  Persian: ["My sister bought a new book yesterday.", "خواهرم دیروز یک کتاب جدید خرید."],
  Hindi: ["The children are playing in the garden.", "बच्चे बगीचे में खेल रहे हैं।"],
  Chinese: ["I read an interesting book in the library yesterday.", "我昨天在图书馆读了一本有趣的书。"],
};
const HINT = "Point at a cell to read its values.";
const fields = [$("source"), $("target")];

const align = reporting(async () => {
  const [source, target] = fields.map((field) => field.value);
  if (!source.trim() || !target.trim()) return;
  const pair = { source, target, method: $("method").value };
  const width = Math.max($("form").clientWidth - 42, 300);
  $("result").ariaBusy = true;
  const answer = await callLatest("api/explain", { ...pair, width })
    .catch(async (error) => {
      $("result").hidden = true;
      if (error.status !== 413) throw error;
      return { alignment: await callLatest("api/align", pair), excuse: error.message };
    })
    .finally(() => ($("result").ariaBusy = false));
  const { links, score, source_tokens, target_tokens } = answer.alignment;
  const sides = [stretches(source, source_tokens), stretches(target, target_tokens)];
  const marks = links.map(([i, j, confidence]) => [i, j, "link", confidence]);
  $("invitation").hidden = true;
  $("result").hidden = false;
  $("facts").replaceChildren(html("span", {}, counted(links.length, "link")), figure("Pair score", score) || "");
  $("links").replaceChildren(new WordLinks(sides, marks));
  offer($("save-links"), answer.links_svg);
  offer($("save-matrices"), answer.matrices_svg);
  $("cell").textContent = answer.excuse ?? HINT;
  $("matrices").replaceChildren(answer.excuse ? "" : matrices(answer, sides));
});

function offer(anchor, picture) {
  URL.revokeObjectURL(anchor.href);
  anchor.hidden = !picture;
  if (picture) anchor.href = URL.createObjectURL(new Blob([picture], { type: "image/svg+xml" }));
}

/** The server's picture, with a sight that follows the pointer across all its panels. */
function matrices(answer, sides) {
  const picture = new DOMParser().parseFromString(answer.matrices_svg, "image/svg+xml").documentElement;
  const panels = [...picture.querySelectorAll(".panel")];
  const [rows, columns] = sides.map((words) => words.length);
  const clear = () => {
    for (const sight of picture.querySelectorAll(".sight")) sight.remove();
    $("cell").textContent = HINT;
  };
  const point = ({ target: panel, clientX, clientY }) => {
    const box = panel.getBoundingClientRect();
    const place = (share, count) => Math.min(Math.max(Math.floor(share * count), 0), count - 1);
    const i = place((clientY - box.y) / box.height, rows);
    const across = place((clientX - box.x) / box.width, columns);
    const j = panel.dataset.direction === "rtl" ? columns - 1 - across : across;
    const { width, height } = panel.getBBox();
    const cell = height / rows;
    const cross = `M0 ${i * cell}h${width}v${cell}H0zM${across * cell} 0h${cell}v${height}h${-cell}z`;
    clear();
    for (const each of panels) each.after(svg("path", { class: "sight", d: cross }));
    $("cell").replaceChildren(
      html("b", {}, isolated(sides[0][i]), " ↔ ", isolated(sides[1][j])),
      figure("Cosine", answer.cosine[i][j]) || "",
      figure("PMI", answer.pmi[i][j]) || "",
      figure("Probability", answer.probability?.[i][j]) || "",
    );
  };
  for (const panel of panels) filled(panel, { pointermove: point, pointerleave: clear });
  return picture;
}

for (const method of server.methods) {
  $("method").append(html("option", { selected: method === server.method }, method));
}
for (const [language, texts] of Object.entries(EXAMPLES)) {
  const click = () => {
    fields.forEach((field, side) => filled(field, writing((field.value = texts[side]))));
    align();
  };
  $("examples").append(html("button", { type: "button", class: "plain", click }, language));
}
for (const field of fields) {
  followWriting(field);
  field.addEventListener("input", (event) => event.inputType === "insertFromPaste" && align());
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    $("form").requestSubmit();
  });
}
$("form").onsubmit = $("method").onchange = align;
