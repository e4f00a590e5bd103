const format = (options) => new Intl.NumberFormat("en", options).format;

export const count = format({ maximumFractionDigits: 0 });
export const compact = format({ notation: "compact", maximumSignificantDigits: 3 });
export const percent = format({ style: "percent", maximumSignificantDigits: 3 });
export const counted = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;

export function bytes(n) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(n, 1)) / 3));
  return `${+(n / 1000 ** power).toPrecision(3)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function duration(seconds) {
  if (seconds < 1) return `${+(seconds * 1000).toPrecision(2)} ms`;
  if (seconds < 120) return `${+seconds.toPrecision(2)} s`;
  if (seconds < 7200) return `${count(seconds / 60)} min`;
  return seconds < 172800 ? `${count(seconds / 3600)} h` : `${count(seconds / 86400)} days`;
}

export const moment = (time) => (time ? time.slice(0, 19).replace("T", " ") : "");

// estimate gives a value and its error, with no more digits than the error leaves meaning in.
export function estimate(value, low, high) {
  const side = low === null ? Math.abs(value) / 100 : Math.max(value - low, high - value);
  if (side > 0 && (side < 1e-9 || Math.abs(value) >= 1e21)) {
    return [value.toPrecision(4), low === null ? "± ?" : `± ${side.toPrecision(2)}`];
  }
  const places = side > 0 ? Math.max(0, 1 - Math.floor(Math.log10(side))) : 0;
  const write = format({ minimumFractionDigits: places, maximumFractionDigits: side > 0 ? places : 6 });
  return [write(value), low === null ? "± ?" : `± ${write(side)}`];
}

// A sum of many doubles is off in its last few digits, and by other amounts from run to run.
const soundDigits = 12;

// sound drops those digits from a double's fraction.
export function sound(value) {
  const whole = Math.abs(value) >= 10 ** soundDigits;
  return String(whole ? Math.round(value) : Number(value.toPrecision(soundDigits)));
}

// grouped puts commas into the whole part of a number's text.
export const grouped = (text) => text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
