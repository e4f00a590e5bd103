// An answer as a file.
import { html } from "./dom.js";
import { fullText, Numeral } from "./result.js";

// A spreadsheet runs text that starts like a formula, and turns 007, 1-2, 1E5, MAR1 or TRUE into something else.
const month =
  "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?)";
const converted = [
  /^[\t\r\n]|^\s*[=+\-@＝＋－＠']/,
  /^(?=\D*\d)[\d\s.,:/%$€£()eE+-]+([ap]m)?$/i,
  new RegExp(`^\\s*(\\d+[\\s/-]?${month}[\\d\\s,/-]*|${month}[\\s/-]?\\d[\\d\\s,/-]*)$`, "i"),
  /^\s*(true|false)\s*$/i,
];

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const asText = (text) => quoted(converted.some((form) => form.test(text)) ? `'${text}` : text);

function field(value, column) {
  if (value === null || value === undefined) return "";
  if (value instanceof Numeral || typeof value === "boolean") return String(value);
  return column.time && column.type !== "VARCHAR" && /^\d/.test(value) ? value : asText(fullText(value));
}

// csv follows an estimated column with the ends of its intervals.
function csv({ columns, rows, bounds }) {
  const head = columns.flatMap(({ name, estimated }) => (estimated ? [name, `${name}_low`, `${name}_high`] : [name]));
  const line = (row, r) =>
    columns.flatMap((column, i) => {
      const values = column.estimated ? [row[i], ...(bounds[r][i] ?? [row[i], row[i]])] : [row[i]];
      return values.map((value) => field(value, column));
    });
  // Without the byte order mark, Excel does not read UTF-8.
  return `\ufeff${[head.map(asText), ...rows.map(line)].map((fields) => `${fields.join(",")}\r\n`).join("")}`;
}

function save(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const saveCSV = (a) => save("answer.csv", "text/csv", csv(a));
export const saveJSON = (a) => save("answer.json", "application/json", a.text);
