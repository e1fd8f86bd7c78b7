// Sorting the tables, filtering the rows, choosing a task's figures, and labelling their marks.

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "descending" ? 1 : -1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const order = (a, b) =>
      !a.textContent - !b.textContent || // empty cells go last, either way
      sign * (a.dataset.value - b.dataset.value || a.textContent.localeCompare(b.textContent, "en", { numeric: true }));
    const cell = (row) => row.cells[heading.cellIndex];
    body.append(...[...body.rows].sort((a, b) => order(cell(a), cell(b))));
  });
}

const marks = [...document.querySelectorAll("figure [aria-label^='row ']")];
for (const mark of marks) {
  const label = document.createElementNS(mark.namespaceURI, "title");
  label.textContent = mark.getAttribute("aria-label");
  mark.append(label);
}

// The language of `synvec runs where=`; see `Listing` in listing.py.
const RELATIONS = {
  "!=": (a, b) => a !== b,
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
  "=": (a, b) => a === b,
  "<": (a, b) => a < b,
  ">": (a, b) => a > b,
};
const comparable = (value) => (String(value).trim() && !isNaN(+String(value)) ? +value : String(value ?? null));

function condition(text) {
  const [, typed, relation, given] = text.match(/^(.+?)(!=|<=|>=|=|<|>)(.*)$/) ?? [];
  if (!relation) throw Error(`${text} is no condition. Write model=${text}, or men>0.3.`);
  const key = listing.keys[typed.replace(/\/score$/, "")];
  if (typeof key !== "string") throw Error(`No run has ${typed}. They have: ${Object.keys(listing.keys).join(", ")}.`);
  const wanted = comparable(given);
  return (run) => {
    let value = comparable(run[key]);
    if (typeof value !== typeof wanted) return relation === "!=";
    if (Math.abs(value - wanted) <= listing.tolerance * Math.abs(wanted)) value = wanted;
    return RELATIONS[relation](value, wanted);
  };
}

function filter() {
  const rows = [...document.querySelector("#scores").tBodies[0].rows];
  const typed = document.querySelector("#filter").value.replace(/^(where=)?\[|\]$/g, "");
  const terms = typed.replace(/\s*(!=|<=|>=|=|<|>)\s*/g, "$1").match(/(\([^)]*\)|\s+(?=\()|[^\s,])+/g) ?? [];
  let [conditions, hint] = [[], ""];
  try {
    conditions = terms.map(condition);
  } catch (error) {
    hint = error.message;
  }
  const isShown = (number) => listing.runs[number - 1].some((run) => conditions.every((holds) => holds(run)));
  for (const row of rows) row.hidden = !isShown(+row.cells[0].dataset.value);
  for (const mark of marks) mark.classList.toggle("faint", !isShown(parseInt(mark.getAttribute("aria-label").slice(4))));
  document.querySelector("#shown").value = hint || `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
}
document.querySelector("#filter").addEventListener("input", filter);
addEventListener("pageshow", () => setTimeout(filter)); // after Back, once the browser has refilled the field

const buttons = [...document.querySelectorAll("#tasks button")];
for (const button of buttons) {
  button.addEventListener("click", () => {
    for (const [place, other] of buttons.entries()) {
      other.ariaPressed = other === button;
      document.querySelector("#plots").children[place].hidden = other !== button;
    }
  });
}
buttons[0]?.click();
