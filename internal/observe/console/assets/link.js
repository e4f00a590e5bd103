// Links to a query: /#sql=... The fragment never reaches a server's log.

const prefix = "#sql=";

export const linkTo = (sql) => prefix + encodeURIComponent(sql.toWellFormed());

// sqlOf gives the SQL in a fragment, or null. A link may be typed by hand, with a bare % as in LIKE 'a%'.
export function sqlOf(hash) {
  if (!hash.startsWith(prefix)) return null;
  const text = hash.slice(prefix.length);
  // A form's encoding writes a space as a plus. Where spaces are written otherwise, a plus is a plus.
  const escaped = text.includes("%20") ? text.replaceAll("+", "%2B") : text;
  return new URLSearchParams(`sql=${escaped.replaceAll("&", "%26")}`).get("sql");
}
