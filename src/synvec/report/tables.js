// Sorting any table by a heading, and filtering the table of scores.

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "descending" ? 1 : -1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const order = (a, b) =>
      !a.textContent - !b.textContent || // empty cells go last, either way
      sign * (a.dataset.value - b.dataset.value || a.textContent.localeCompare(b.textContent));
    const cell = (row) => row.cells[heading.cellIndex];
    body.append(...[...body.rows].sort((a, b) => order(cell(a), cell(b))));
  });
}

const RELATIONS = {
  "=": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  ">": (a, b) => a > b,
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
};

// A term is a condition on a column, or else text that the row must hold.
function condition(table, term) {
  const [, key, relation, wanted] = term.match(/^(.+?)(!=|<=|>=|=|<|>)(.+)$/) ?? [];
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.split(" ")[0]);
  if (!headings.includes(key)) return (row) => row.textContent.includes(term);
  return (row) => {
    const cell = row.cells[headings.indexOf(key)];
    if (cell.dataset.value) return RELATIONS[relation](+cell.dataset.value, +wanted);
    return cell.textContent ? RELATIONS[relation](cell.firstChild.textContent, wanted) : relation === "!=";
  };
}

document.querySelector("#filter").addEventListener("input", ({ target }) => {
  const table = document.querySelector("#scores");
  const conditions = target.value.split(/\s+/).map((term) => condition(table, term));
  const rows = [...table.tBodies[0].rows];
  for (const row of rows) row.hidden = !conditions.every((holds) => holds(row));
  document.querySelector("#shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
});
