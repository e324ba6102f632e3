// Open a file for correction, or go back to one. The address names the open file, so a reload
// returns to it. Uses storage.js, corrections.js and editor.js.

async function upload(chosen) {
  const query = new URLSearchParams([...new FormData($("drop"))].filter(([, value]) => value));
  // The server learns the format, never the name.
  query.set("format", chosen.name.match(/\.([a-z0-9]{1,10}(\.(gz|bz2|xz|zst))?)$/i)?.[1].toLowerCase() ?? "txt");
  $("choose").textContent = "Reading…";
  try {
    const { id, pairs, warnings } = await call(`api/read?${query}`, chosen);
    await new StoredFile(id).save(chosen.name, pairs);
    history.pushState(null, "", `?file=${id}`);
    $("warnings").textContent = warnings.join("\n");
    $("warnings").hidden = !warnings.length;
  } catch (error) {
    $("options").open ||= /--(encoding|columns|languages|gold-base)/.test(error.message);
    throw error;
  } finally {
    $("choose").textContent = "Choose a file";
    $("file").value = "";
  }
  await openFile();
}

async function openFile() {
  const id = new URLSearchParams(location.search).get("file");
  const file = id && new StoredFile(id);
  const content = file && (await file.load());
  $("opener").hidden = Boolean(content);
  await (content ? new Editor(new Corrections(file, content)).start() : listFiles());
}

async function listFiles() {
  const files = (await StoredFile.all()).sort((a, b) => b.opened - a.opened);
  $("kept").hidden = !files.length;
  const rows = files.map(({ id, name, size }) => {
    const file = new StoredFile(id);
    const corrections = counted(file.corrections().size, "corrected pair");
    const click = reporting(async () => {
      if (!confirm(`Remove ${name} and its ${corrections} from this browser?`)) return;
      await file.remove();
      await listFiles();
    });
    const cells = [
      html("a", { href: `?file=${id}` }, name),
      counted(size, "pair"),
      corrections,
      html("button", { class: "plain", click }, "Remove"),
    ];
    return html("tr", {}, cells.map((cell) => html("td", {}, cell)));
  });
  $("files").replaceChildren(...rows);
}

$("file").onchange = reporting(() => $("file").files.length && upload($("file").files[0]));
$("drop").ondragover = $("drop").ondragleave = $("drop").ondrop = (event) => {
  event.preventDefault();
  $("drop").classList.toggle("over", event.type === "dragover");
  const [dropped] = event.type === "drop" ? event.dataTransfer.files : [];
  if (dropped) reporting(() => upload(dropped))();
};
addEventListener("popstate", () => location.reload());
reporting(openFile)();
