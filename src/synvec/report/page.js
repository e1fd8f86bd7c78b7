// Sorting the tables, filtering the rows, choosing a task's figures, and labelling their marks.

const textOf = (cell) => cell.firstChild.textContent.replace(/^≈/, "");
const isNumber = (text) => text !== "" && isFinite(text);

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "descending" ? 1 : -1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    // Empty cells go last, either way.
    const order = (a, b) => !a - !b || sign * (a - b || a.localeCompare(b, "en", { numeric: true }));
    const text = (row) => textOf(row.cells[heading.cellIndex]);
    body.append(...[...body.rows].sort((a, b) => order(text(a), text(b))));
  });
}

const marks = [...document.querySelectorAll("figure [aria-label^='row ']")];
for (const mark of marks) {
  const label = document.createElementNS(mark.namespaceURI, "title");
  label.textContent = mark.getAttribute("aria-label");
  mark.append(label);
}

// What the filter tests, in lower case: a row's cells as they are shown, and its other facts.
const table = document.querySelector("#scores");
const titles = [...table.tHead.rows[0].cells].map(textOf);
const rows = [...table.tBodies[0].rows];
const values = rows.map((row, place) => {
  const cells = [...row.cells].map((cell) => [titles[cell.cellIndex], textOf(cell)]);
  const known = [...Object.entries(facts[place]), ...cells];
  const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return new Map(known.map(([key, value]) => [key.toLowerCase(), asText(value).toLowerCase()]));
});
const keys = [...new Set(values.flatMap((own) => [...own.keys()]))];
const valuesOf = (key) => [...new Set(values.map((own) => own.get(key)).filter(Boolean))];
const some = (texts) => texts.slice(0, 4).join(", ") + (texts.length > 4 ? ", …" : "");

// The language of `where`; see conditions.py. A column's title may have anything in parentheses.
const RELATIONS = {
  "!=": (a, b) => a !== b,
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
  "=": (a, b) => a === b,
  "<": (a, b) => a < b,
  ">": (a, b) => a > b,
};
const CONDITION = /^((?:\([^)]*\)|[^(!<=>])+?) *(!=|<=|>=|=|<|>) *(.*)$/;
// Conditions are parted, outside brackets, by a comma or by the space before another key.
const BETWEEN = /(?:,|(?<![!<=> ]) +(?=[^ ,(!<=>]+(?: \([^)]*\))? *[!<=>]))(?![^([]*[)\]])/;

// Return the keys that share the most pairs of letters with a mistyped one.
function nearest(typed) {
  const pairs = (text) => [...text.slice(1)].map((letter, place) => text[place] + letter);
  const likeness = (name) => (2 * pairs(typed).filter((pair) => name.includes(pair)).length) / (typed.length + name.length - 2);
  const score = (key) => Math.max(likeness(key), likeness(key.split(/[. ]/).at(key.includes(" ") ? 0 : -1)));
  return keys.filter((key) => score(key) >= 0.5).sort((a, b) => score(b) - score(a)).slice(0, 2);
}

// Return a test of a row's values, or throw a hint.
function condition(text) {
  const [, typed, relation, wanted] = text.match(CONDITION) ?? [];
  if (!wanted) {
    const key = keys.find((key) => valuesOf(key).includes(text));
    throw Error(key ? `Write ${key}=${text}.` : `Write a key, a sign and a value, as in model=${values[0].get("model")}.`);
  }
  const key = typed.replace(/\/score$/, "");
  if (!keys.includes(key)) {
    const near = nearest(key).join(" or ");
    throw Error(`No row has ${key}. ${near ? `Did you mean ${near}?` : "Write a column's title or a setting."}`);
  }
  const known = valuesOf(key);
  if (!isNumber(wanted) && !known.includes(wanted)) {
    if (known.some(isNumber)) throw Error(`${key} needs a number.`);
    if (relation === "=") throw Error(`No row has ${key}=${wanted}. They have: ${some(known)}.`);
  }
  return (own) => {
    const value = own.get(key) ?? "";
    if (!value || (value === "null") !== (wanted === "null") || isNumber(value) !== isNumber(wanted)) return relation === "!=";
    return isNumber(value) ? RELATIONS[relation](+value, +wanted) : RELATIONS[relation](value, wanted);
  };
}

function filter() {
  const typed = document.querySelector("#filter").value.trim().toLowerCase().replace(/^(?:where=)?\[(.*)\]$/, "$1");
  let conditions = [];
  let hint = "";
  try {
    conditions = typed.split(BETWEEN).map((text) => text.trim()).filter(Boolean).map(condition);
  } catch (error) {
    hint = `${error.message} All rows are shown.`;
  }
  for (const [place, row] of rows.entries()) row.hidden = !conditions.every((holds) => holds(values[place]));
  for (const mark of marks) mark.classList.toggle("faint", rows[parseInt(mark.getAttribute("aria-label").slice(4)) - 1].hidden);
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
addEventListener("beforeprint", () => document.querySelector("#notes")?.setAttribute("open", ""));
