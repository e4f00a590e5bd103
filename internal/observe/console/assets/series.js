// Lays an answer's rows out for a chart: lines over time, with a series for each group, or else a bar for each row.
import { count } from "./format.js";
import { cellText, Numeral, secondsOf } from "./result.js";

const mostSeries = 10,
  mostBars = 200;

export const chartable = (a) => a.rows.length > 1 && a.keys.length > 0 && a.values.length > 0;

// layOut gives xs in order, a label for each, and series, whose rows hold the answer's row at each x.
export function layOut(a, value) {
  const time = a.keys.find((i) => a.columns[i].time);
  // A number such as month(date) is an axis too, once there are groups to compare along it.
  const axis = time ?? (a.keys.length > 1 ? a.keys.find((i) => a.columns[i].numeric) : undefined);
  return axis === undefined ? bars(a, value) : lines(a, value, axis);
}

const labelOf = (a, row, keys) => keys.map((i) => cellText(a, row, i)[0]).join(", ");

function bars(a, value) {
  const xs = a.rows.slice(0, mostBars).map((_, row) => row);
  return {
    kind: "bars",
    xs,
    label: (at) => labelOf(a, at, a.keys),
    series: [{ name: a.columns[value].name, rows: xs }],
    remarks: a.rows.length > mostBars ? [`The first ${mostBars} of ${count(a.rows.length)} rows are drawn.`] : [],
  };
}

function lines(a, value, axis) {
  const { time } = a.columns[axis],
    others = a.keys.filter((i) => i !== axis);
  const groups = new Map(),
    rowAt = new Map(),
    remarks = [];
  let unplaced = 0;
  a.rows.forEach((cells, row) => {
    const x = time ? secondsOf(cells[axis]) : +(cells[axis] ?? NaN);
    if (!Number.isFinite(x)) {
      unplaced++;
      return;
    }
    const key = JSON.stringify(others.map((i) => cells[i]));
    if (!groups.has(key)) {
      groups.set(key, {
        name: others.length ? labelOf(a, row, others) : a.columns[value].name,
        size: 0,
        at: new Map(),
      });
    }
    groups.get(key).at.set(x, row);
    groups.get(key).size += cells[value] instanceof Numeral ? Math.abs(cells[value]) : 0;
    rowAt.set(x, row);
  });
  if (!groups.size) return bars(a, value);
  if (groups.size > mostSeries) remarks.push(`The ${mostSeries} largest of ${count(groups.size)} series are drawn.`);
  if (unplaced) remarks.push(`Rows with no ${a.columns[axis].name} to draw them at: ${count(unplaced)}.`);
  const xs = [...rowAt.keys()].sort((x, y) => x - y);
  const largest = [...groups.values()].sort((g, h) => h.size - g.size).slice(0, mostSeries);
  return {
    kind: "lines",
    time,
    xs,
    remarks,
    label: (at) => labelOf(a, rowAt.get(xs[at]), [axis]),
    series: largest.map(({ name, at }) => ({ name, rows: xs.map((x) => at.get(x)) })),
  };
}
