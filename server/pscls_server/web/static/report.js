// Searches, sorts and pages the report's table. Users' text only ever becomes textContent.

const template = document.getElementById("row");
const table = document.getElementById("proteins");
const filters = document.getElementById("filters");
const pager = document.getElementById("pager");
const [status, previous, next] = pager.children;
const colours = JSON.parse(template.dataset.colours);
const pageSize = table.tBodies[0].rows.length;
const number = new Intl.NumberFormat("en").format;

const proteins = JSON.parse(document.getElementById("rows").textContent).map(
  ([id, description, length, label, confidence, note, regions, file = ""]) => ({
    id, description, length, confidence, note, regions, file,
    class: label ?? "skipped",
    text: `${id} ${description} ${file}`.toLowerCase(),
  }),
);
let sorted = proteins;
let matching = proteins;
let offset = 0;

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

function rowOf(protein) {
  const row = template.content.firstElementChild.cloneNode(true);
  const texts = {
    ".id": protein.id,
    ".description": protein.description,
    ".file": protein.file,
    ".note": protein.note,
    ".length": number(protein.length),
    ".class span": protein.class,
    ".confidence": protein.confidence?.toFixed(2) ?? "–",
  };
  for (const [part, text] of Object.entries(texts)) row.querySelector(part)?.replaceChildren(text);
  set(row.querySelector(".swatch rect"), { fill: colours[protein.class] ?? "none" });

  const track = row.querySelector(".track");
  const shapes = protein.regions.map(([start, end, label]) => {
    const shape = track.firstChild.cloneNode(true);
    const kind = label === "disordered" ? "loose" : "folded";
    set(shape, { x: start - 1, width: end - start + 1, fill: colours[label], class: kind });
    shape.firstChild.textContent = `${start}–${end} ${label}`;
    return shape;
  });
  set(track, { viewBox: `0 0 ${protein.length} 10` });
  track.replaceChildren(...shapes);
  return row;
}

function draw() {
  const shown = matching.slice(offset, offset + pageSize);
  table.tBodies[0].replaceChildren(...shown.map(rowOf));
  status.textContent = shown.length
    ? `${number(offset + 1)}–${number(offset + shown.length)} of ${number(matching.length)}`
    : "No protein matches. Try less text, or another class.";
  previous.disabled = offset === 0;
  next.disabled = offset + pageSize >= matching.length;
}

function filter() {
  const given = Object.fromEntries(new FormData(filters));
  const search = given.search.trim().toLowerCase();
  matching = sorted.filter(
    (protein) =>
      protein.text.includes(search) &&
      (!given.class || protein.class === given.class) &&
      protein.confidence >= Number(given.min_confidence),
  );
  offset = 0;
  draw();
}

function sortBy(button) {
  const key = button.dataset.sort;
  const sign = button.parentElement.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const heading of table.tHead.rows[0].cells) set(heading, { "aria-sort": "none" });
  set(button.parentElement, { "aria-sort": sign > 0 ? "ascending" : "descending" });
  sorted = [...proteins].sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])));
  filter();
}

filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
for (const button of table.querySelectorAll("[data-sort]")) {
  button.addEventListener("click", () => sortBy(button));
}
for (const button of [previous, next]) {
  button.addEventListener("click", () => {
    offset += button.dataset.step * pageSize;
    draw();
    filters.scrollIntoView();
  });
}
filters.hidden = pager.hidden = false;
filter();
