// An answer as the page holds it: which columns are its keys and its values, and how a cell reads.
import { estimate, grouped, sound } from "./format.js";
import { selectList } from "./sql.js";

// A JSON number can have more digits than a double, so its text is kept beside it.
export class Numeral {
  constructor(value, text) {
    Object.assign(this, { value, text });
  }
  valueOf() {
    return this.value;
  }
  toString() {
    return this.text;
  }
  toJSON() {
    return JSON.rawJSON?.(this.text) ?? this.value;
  }
}

function keepDigits(key, value, context) {
  const cell = typeof value === "number" && (Array.isArray(this) || !("rows" in this && "bounds" in this));
  return cell ? new Numeral(value, context?.source ?? String(value)) : value;
}

// readAnswer gives the daemon's reply to some SQL, with more on each column, and the indexes of its keys and values.
export function readAnswer(text, sql) {
  const a = JSON.parse(text, keepDigits);
  a.text = text;
  a.columns.forEach((column, i) => {
    column.estimated = a.bounds.some((bounds) => bounds[i]);
    column.numeric = a.rows.some((row) => row[i] instanceof Numeral);
    column.time = /^(DATE|TIMESTAMP[A-Z_ ]*)$/.test(column.type) || (column.type === "VARCHAR" && allTimes(a.rows, i));
    column.midnights = column.time && a.rows.every((row) => row[i] === null || row[i].endsWith("T00:00:00Z"));
  });
  Object.assign(a, keysAndValues(a, selectList(sql)));
  for (const i of a.values) {
    // A year or an ID reads badly with commas.
    a.columns[i].grouped = !/(^|_)id$/i.test(a.columns[i].name) && a.rows.some((row) => Math.abs(row[i]) >= 10000);
  }
  return a;
}

// secondsOf reads a month, a date or a time, in UTC. It gives NaN for anything else.
export function secondsOf(value) {
  const parts = /^(\d{4}-\d\d)(-\d\d)?(?:[T ](\d\d:\d\d(?::[\d.]+)?)Z?)?$/.exec(value ?? "");
  return parts ? Date.parse(`${parts[1]}${parts[2] ?? "-01"}T${parts[3] ?? "00:00"}Z`) / 1000 : NaN;
}

const allTimes = (rows, i) =>
  rows.some((row) => row[i] !== null) && rows.every((row) => row[i] === null || !Number.isNaN(secondsOf(row[i])));

const aggregateName = /^(count|sum|avg|min(?!ute)|max|median|quantile|approx|stddev|var)\w*\(/i;
const callsAggregate = (item) => item.some((text, i) => aggregateName.test(text + item[i + 1]));

// An answer does not say which columns it is grouped by. They are taken to be the first that tell its rows apart.
function keysAndValues({ columns, rows }, items) {
  const all = columns.map((_, i) => i),
    numbers = all.filter((i) => columns[i].numeric),
    keys = [];
  const candidates = all.filter((i) => !columns[i].estimated && !aggregateName.test(columns[i].name));
  // An alias hides an aggregate, as in SELECT day, sum(x) AS total, city. Such a column is tried last.
  if (items.length === columns.length) candidates.sort((i, j) => callsAggregate(items[i]) - callsAggregate(items[j]));
  const labels = candidates.filter((i) => !columns[i].numeric);
  // Where a number comes before any text, as in SELECT count(*) AS n, city, the text is tried first.
  const ordered = distinct(rows, labels.slice(0, 1)) && !columns[labels[0]]?.time ? labels : candidates;
  for (const i of ordered) {
    if (distinct(rows, keys) || (numbers.includes(i) && numbers.every((n) => n === i || keys.includes(n)))) break;
    keys.push(i);
  }
  return distinct(rows, keys) ? { keys, values: numbers.filter((i) => !keys.includes(i)) } : { keys: [], values: [] };
}

function distinct(rows, keys) {
  const seen = new Set();
  return rows.every((row, n) => seen.add(JSON.stringify(keys.map((i) => row[i]))).size > n);
}

// fullText is a value with all its digits.
export const fullText = (value) =>
  typeof value === "object" && !(value instanceof Numeral) ? JSON.stringify(value) : String(value);

// cellText gives a value for people to read, and its error if it has one.
export function cellText(a, row, i) {
  const value = a.rows[row][i],
    bound = a.bounds[row][i],
    column = a.columns[i];
  if (value === null) return ["NULL"];
  if (column.time && column.type !== "VARCHAR") {
    return [column.midnights ? value.split("T")[0] : value.replace(/(?<=\d)T/, " ").replace(/Z$/, "")];
  }
  if (!(value instanceof Numeral)) return [fullText(value)];
  if (bound) return estimate(+value, bound[0] && +bound[0], +bound[1]);
  const text = column.type === "DOUBLE" && !a.keys.includes(i) ? sound(+value) : value.text;
  return [column.grouped || column.estimated ? grouped(text) : text];
}
