// What the editor knows of SQL: its tokens, its words, and where in the text an error lies.

export const keywords = `SELECT FROM WHERE GROUP ORDER BY HAVING LIMIT OFFSET AS AND OR NOT IN IS NULL LIKE ILIKE
  BETWEEN CASE WHEN THEN ELSE END DISTINCT JOIN LEFT INNER FULL CROSS ON USING UNION ALL WITH ERROR CONFIDENCE ASC
  DESC FILTER OVER PARTITION QUALIFY INTERVAL CAST EXISTS EXPLAIN ANALYZE DESCRIBE SAMPLE TRUE FALSE`.split(/\s+/);

export const functions = `count sum avg min max median quantile_cont stddev variance approx_count_distinct date_trunc
  date_diff time_bucket strftime year month day hour dayofweek now round coalesce greatest least lower upper
  length`.split(/\s+/);

const kinds = ["comment", "string", "quoted", "numeral", "word"];
const token =
  /(--.*|\/\*[^]*?(?:\*\/|$))|((?:'[^']*'?)+)|((?:"[^"]*"?)+)|(\d[\d.]*)|([\p{L}_][\p{L}\p{N}_]*)|\s+|[^]/gu;

// tokenize covers all of a text. Spaces and symbols have no kind.
export function tokenize(sql) {
  return [...sql.matchAll(token)].map((match) => ({
    text: match[0],
    from: match.index,
    to: match.index + match[0].length,
    kind: kinds.find((_, i) => match[i + 1]),
  }));
}

export const unquoted = (name) => name.replace(/^"|"$/g, "").replaceAll('""', '"').toLowerCase();

// selectList gives the items of the outer SELECT, each as the texts of its tokens.
export function selectList(sql) {
  const items = [];
  let depth = 0;
  for (const { text, kind } of tokenize(sql)) {
    if (kind === "comment" || !text.trim()) continue;
    const outer = depth === 0 && text.toUpperCase();
    if (outer === "FROM" && items.length) break;
    if (outer === (items.length ? "," : "SELECT")) items.push([]);
    else items.at(-1)?.push(text);
    depth += ["(", "[", "{"].includes(text) - [")", "]", "}"].includes(text);
  }
  return items;
}

// placeOf gives the token at which the daemon's error points, if it points at one.
export function placeOf(sql, { position, message }) {
  const tokens = tokenize(sql).filter((t) => t.text.trim() && t.kind !== "comment");
  const offset = position ? [...sql].slice(0, position - 1).join("").length : caretIn(sql, message);
  if (offset !== undefined) return tokens.find((t) => t.to > offset) ?? tokens.at(-1);
  // The engine gives no excerpt of a query that was rewritten, but quotes the name that it does not know.
  const name = /"([^"]+)"/.exec(message)?.[1].toLowerCase();
  return tokens.find((t) => unquoted(t.text) === name);
}

const wide = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}]/u;

// caretIn reads the engine's excerpt, which is part of a line with a caret under it, as a terminal would show them.
function caretIn(sql, message) {
  const found = /\n(LINE (\d+): (?:\.\.\.)?)(.*?)(?:\.\.\.)?\n( *)\^/.exec(message);
  if (!found) return undefined;
  const [, lead, line, excerpt, indent] = found;
  const lineStart = sql
    .split("\n")
    .slice(0, line - 1)
    .reduce((length, text) => length + text.length + 1, 0);
  let offset = sql.indexOf(excerpt, lineStart),
    columns = indent.length - lead.length;
  if (offset < 0) return undefined;
  for (const letter of excerpt) {
    if (columns <= 0) break;
    offset += letter.length;
    columns -= wide.test(letter) ? 2 : 1;
  }
  return offset;
}
