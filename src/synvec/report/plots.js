// The figures, drawn from `report`. Hover labels take the place of legends, which do not scale.

const COLOURS = { best: "#1a8a46", close: "#2878c8", unsure: "#e0a020", worse: "#98a2b3" };
const LEADERS = 15, FEW_VALUES = 6, MOST_AXES = 7, LINE = 22;

// Plotly reads tags in its labels, and users' text must stay text.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const brief = (value) => (typeof value === "number" && !Number.isInteger(value) ? String(+value.toPrecision(3)) : String(value));
const cut = (text, most) => (text.length > most ? `${text.slice(0, most / 2)}…${text.slice(1 - most / 2)}` : text);
const describe = (row) => [`row ${row.number}`, ...Object.entries(row.settings).map(([key, value]) => plain(`${key}=${brief(value)}`))];

function draw(parent, title, traces, layout, kind = "") {
  const card = Object.assign(document.createElement("section"), { className: kind });
  const plot = document.createElement("div");
  card.append(Object.assign(document.createElement("h3"), { textContent: title }), plot);
  parent.append(card);
  const axis = (own) => ({ automargin: true, zeroline: false, ticklabelstandoff: 5, tickangle: 0, ...own });
  const shared = { height: 260, margin: { l: 10, r: 25, t: 15, b: 10 }, showlegend: false, hovermode: "closest", font: { size: 11 } };
  Object.assign(plot.style, { height: `${layout.height ?? shared.height}px`, minWidth: `${layout.minWidth ?? 0}px` });
  Plotly.newPlot(plot, traces, { ...shared, ...layout, xaxis: axis(layout.xaxis), yaxis: axis(layout.yaxis) }, { displayModeBar: false, responsive: true });
}

// Where a setting's values lie on an axis. Text and a few numbers are evenly spaced.
function scale(values) {
  const known = [...new Set(values)].filter((value) => value !== undefined);
  const isNumber = known.every((value) => typeof value === "number");
  known.sort((a, b) => (isNumber ? a - b : String(a).localeCompare(b, "en", { numeric: true })));
  if (!isNumber || known.length <= FEW_VALUES) {
    const labels = known.map((value) => cut(brief(value), 20));
    return { isNumber, at: (value) => known.indexOf(value), tickvals: known.map((_, index) => index), labels };
  }
  const [low, high] = [known[0], known.at(-1)];
  const isLog = low > 0 && high > 10 * low;
  const [to, from] = isLog ? [Math.log, Math.exp] : [Number, Number];
  const at = (value) => (value === undefined ? -1 : (4 * (to(value) - to(low))) / (to(high) - to(low)));
  const round = (value) => (known.every(Number.isInteger) ? Math.round(value) : +value.toPrecision(high > 2 * low ? 2 : 4));
  const ticks = [0, 1, 2, 3, 4].map((step) => round(from(to(low) + (step * (to(high) - to(low))) / 4)));
  const distinct = [...new Set(ticks)];
  return { isNumber, at, tickvals: distinct.map(at), labels: distinct.map(String) };
}

function ticks({ tickvals, labels }) {
  return { tickvals, ticktext: labels.map(plain), range: [tickvals[0] - 0.5, tickvals.at(-1) + 0.5] };
}

function marks(cells, x, y) {
  return {
    x, y, mode: "markers", hoverinfo: "text", hoverlabel: { align: "left" },
    hovertext: cells.map((cell) => [`${cell.score.toFixed(3)} ±${cell.error.toFixed(3)}`, ...describe(cell.row)].join("<br>")),
    marker: { color: cells.map((cell) => COLOURS[cell.verdict]), size: cells.length > 100 ? 6 : 9, opacity: 0.85 },
  };
}

function drawLeaders(parent, cells, metric) {
  const leaders = cells.slice(-LEADERS);
  const hasShortNames = leaders.every(({ row }) => row.name.length <= 28);
  const labels = leaders.map(({ row }) => (hasShortNames ? row.name : `row ${row.number}`));
  const places = leaders.map((_, index) => index);
  const trace = marks(leaders, leaders.map((cell) => cell.score), places);
  trace.error_x = { array: leaders.map((cell) => cell.error), color: COLOURS.worse, thickness: 1, width: 0 };
  const layout = { xaxis: { title: { text: metric }, nticks: 5 }, yaxis: ticks({ tickvals: places, labels }) };
  draw(parent, "The leading rows, with 95% intervals", [trace], { ...layout, height: Math.max(260, 60 + 17 * leaders.length) });
}

function drawAgainst(parent, title, cells, metric, valueOf) {
  cells = cells.filter(({ row }) => (valueOf(row) ?? null) !== null);
  const axis = scale(cells.map(({ row }) => valueOf(row)));
  if (axis.tickvals.length < 2) return;
  const [places, scores] = [cells.map(({ row }) => axis.at(valueOf(row))), cells.map((cell) => cell.score)];
  const scoreAxis = { title: { text: metric }, nticks: 5 };
  if (axis.isNumber) return draw(parent, title, [marks(cells, places, scores)], { xaxis: ticks(axis), yaxis: scoreAxis });
  const height = Math.max(260, 60 + LINE * axis.tickvals.length); // names lie on their side
  draw(parent, title, [marks(cells, scores, places)], { xaxis: scoreAxis, yaxis: ticks(axis), height });
}

function drawImportances(parent, importances) {
  const places = importances.map((_, index) => importances.length - 1 - index);
  const bars = { type: "bar", orientation: "h", x: importances.map(([, share]) => share), y: places, marker: { color: "#475467" }, hovertemplate: "%{x:.1%}<extra></extra>" };
  const yaxis = ticks({ tickvals: places.toReversed(), labels: importances.map(([key]) => cut(key, 28)).reverse() });
  const xaxis = { title: { text: "share of variance" }, tickformat: ".0%", nticks: 4, rangemode: "tozero" };
  draw(parent, "Importance of each setting", [bars], { xaxis, yaxis, height: Math.max(260, 60 + LINE * places.length) });
}

function drawParallel(parent, cells, keys, metric) {
  const dimensions = keys.map((key) => {
    const axis = scale(cells.map(({ row }) => row.settings[key]));
    const values = cells.map(({ row }) => axis.at(row.settings[key]));
    const unused = values.includes(-1) ? [-1] : [];
    const tickvals = [...unused, ...axis.tickvals];
    const range = [Math.min(...tickvals, ...values), Math.max(...tickvals, ...values)];
    return { label: plain(cut(key, 24)), values, range, tickvals, ticktext: [...unused.map(() => "unused"), ...axis.labels.map(plain)] };
  });
  const scores = cells.map((cell) => cell.score);
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const tickvals = [0, 1, 2, 3, 4].map((step) => low + (step * (high - low)) / 4);
  dimensions.push({ label: plain(metric), values: scores, tickvals, ticktext: tickvals.map((score) => score.toFixed(3)) });
  const line = { color: scores, colorscale: [[0, "#dfe3ea"], [0.7, "#7fb0dd"], [1, COLOURS.best]] };
  const height = Math.max(360, 90 + LINE * Math.max(...dimensions.map((own) => own.tickvals.length)));
  const layout = { height, minWidth: 150 * dimensions.length, margin: { l: 130, r: 60, t: 50, b: 20 } };
  draw(parent, "Settings side by side; drag along an axis to select rows", [{ type: "parcoords", dimensions, line }], layout, "broad");
}

function drawTask({ cells, metric, importances }) {
  const parent = document.querySelector("#plots");
  for (const old of parent.querySelectorAll(".js-plotly-plot")) Plotly.purge(old);
  parent.replaceChildren();
  cells = cells.map((cell) => ({ ...cell, row: report.rows[cell.row - 1] })).sort((a, b) => a.score - b.score);
  drawLeaders(parent, cells, plain(metric));
  drawAgainst(parent, "By seconds of training", cells, plain(metric), (row) => row.seconds);
  const byImportance = importances.map(([key]) => key);
  if (importances.length > 1) drawImportances(parent, importances);
  for (const key of new Set([...byImportance, ...report.factors])) {
    drawAgainst(parent, `By ${key}`, cells, plain(metric), (row) => row.settings[key]);
  }
  if (importances.length > 1) drawParallel(parent, cells, byImportance.slice(0, MOST_AXES), metric);
}

function drawCurves() {
  const trained = report.rows.filter((row) => row.curve.length);
  for (const model of new Set(trained.map((row) => row.settings.model))) {
    const traces = trained.filter((row) => row.settings.model === model).slice(0, LEADERS).map((row) => ({
      x: row.curve.map(([epoch]) => epoch), y: row.curve.map(([, loss]) => loss),
      mode: row.curve.length > 1 ? "lines" : "markers", line: { width: 1.3 }, hoverinfo: "text", hovertext: describe(row).join("<br>"),
    }));
    const layout = { xaxis: { title: { text: "epoch" }, nticks: 6 }, yaxis: { title: { text: "training loss" } } };
    draw(document.querySelector("#curves"), model, traces, layout);
  }
}

for (const column of report.columns) {
  const button = Object.assign(document.createElement("button"), { textContent: column.title });
  document.querySelector("#tasks").append(button);
  button.addEventListener("click", () => {
    for (const other of button.parentElement.children) other.ariaPressed = other === button;
    drawTask(column);
  });
}
document.querySelector("#tasks button")?.click();
drawCurves();
