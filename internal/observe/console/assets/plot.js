// What uPlot needs to draw a layout. Each series is three of its own: the values, and their low and high bounds.
import { html } from "./dom.js";
import { Numeral } from "./result.js";

const height = 280;
const font = "11px system-ui, sans-serif",
  letterWidth = 6.2,
  longestLabel = 16;

// A canvas cannot read the style sheet's variables.
function colour(name, opacity = 1) {
  const probe = document.body.appendChild(html("i", {}));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color.replace("rgb", "rgba").replace(")", `, ${opacity})`);
}

// dataOf has undefined where a series has no row, which a line passes over, and null where it breaks.
export function dataOf(a, value, { xs, series }) {
  const number = (cell) => (cell instanceof Numeral ? +cell : null);
  const end = (side) => (row) => (a.bounds[row][value] ? a.bounds[row][value][side] : a.rows[row][value]);
  const parts = [(row) => a.rows[row][value], end(0), end(1)];
  const column = (rows, part) => rows.map((row) => (row === undefined ? undefined : number(part(row))));
  return [xs, ...series.flatMap(({ rows }) => parts.map((part) => column(rows, part)))];
}

// tickLabels writes as few digits as tell the ticks apart.
function tickLabels(_, ticks) {
  const step = Math.abs(ticks[1] - ticks[0]) || 1,
    largest = Math.max(...ticks.map(Math.abs), step);
  const digits = Math.min(17, Math.floor(Math.log10(largest)) - Math.floor(Math.log10(step)) + 2);
  const notation = largest >= 1e15 || largest < 1e-4 ? "scientific" : largest >= 1e4 ? "compact" : "standard";
  return ticks.map(new Intl.NumberFormat("en", { notation, maximumSignificantDigits: digits }).format);
}

const widest = (labels) => letterWidth * Math.max(0, ...(labels ?? []).map((label) => label?.length ?? 0));
const bound = { paths: () => null, points: { show: false } };

export function optionsOf(layout, estimated, width) {
  const axis = { font, stroke: colour("quiet"), grid: { stroke: colour("line"), width: 1 }, ticks: { show: false } };
  const y = { ...axis, values: tickLabels, size: (_, labels) => 14 + widest(labels) };
  const own = layout.kind === "lines" ? lineOptions(layout, estimated, width, axis) : barOptions(layout, width, axis);
  return {
    ...own,
    width,
    height,
    axes: [own.x, y],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
  };
}

// By the least step between ticks, in seconds: the label, and a second line where the year or the day changes.
const timeLabels = [
  [365 * 86400, "{YYYY}", null, null, null, null, null, null, 1],
  [28 * 86400, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [86400, "{MMM} {D}", "\n{YYYY}", null, null, null, null, null, 1],
  [60, "{HH}:{mm}", "\n{MMM} {D}", null, "\n{MMM} {D}", null, null, null, 1],
  [1, "{HH}:{mm}:{ss}", "\n{MMM} {D}", null, "\n{MMM} {D}", null, null, null, 1],
  [0.001, "{ss}.{fff}", "\n{HH}:{mm}", null, null, null, "\n{HH}:{mm}", null, 1],
];

function lineOptions({ time, xs, series }, estimated, width, axis) {
  const line = ({ rows }, i) => {
    const stroke = colour(`series-${i}`),
      few = rows.filter((row) => row !== undefined).length <= 40;
    const edge = estimated ? { width: 0, points: { show: false } } : bound;
    return [{ stroke, width: 1.75, points: { show: few, size: 5, fill: stroke } }, { ...edge }, { ...edge }];
  };
  const band = (_, i) => ({ series: [3 * i + 3, 3 * i + 2], fill: colour(`series-${i}`, 0.18) });
  // Ticks are no denser than the points, so that months are not marked by fortnights.
  const space = Math.max(70, (0.7 * width) / Math.max(4, xs.length));
  const whole = xs.every(Number.isInteger);
  const numbers = (_, ticks) => ticks.map((tick) => (whole && !Number.isInteger(tick) ? "" : String(tick)));
  return {
    series: [{}, ...series.flatMap(line)],
    bands: estimated ? series.map(band) : [],
    scales: { x: { time } },
    tzDate: (seconds) => uPlot.tzDate(new Date(1000 * seconds), "Etc/UTC"),
    x: { ...axis, space, size: time ? 40 : 26, values: time ? timeLabels : numbers },
    padding: [10, 22, 0, 0],
  };
}

function barOptions({ xs, label }, width, axis) {
  const clip = (letters) => (letters.length > longestLabel ? [...letters.slice(0, longestLabel - 1), "…"] : letters);
  const labels = xs.map((at) => clip([...label(at).slice(0, 4 * longestLabel)]).join(""));
  const slot = (width - 60) / xs.length,
    slanted = widest(labels) + 6 > slot;
  const every = slanted ? Math.ceil(16 / slot) : 1;
  const bars = { fill: colour("series-0", 0.55), width: 0, points: { show: false } };
  const [ink, warn] = [colour("ink"), colour("warn")];
  return {
    series: [{}, { ...bars, paths: uPlot.paths.bars({ size: [0.72, 64] }) }, { ...bound }, { ...bound }],
    scales: {
      x: { time: false, range: () => [-0.5, xs.length - 0.5] },
      y: { range: (_, low, high) => uPlot.rangeNum(Math.min(0, low), Math.max(0, high), 0.05, true) },
    },
    x: {
      ...axis,
      grid: { show: false },
      rotate: slanted ? 50 : 0,
      size: slanted ? 22 + 0.8 * widest(labels) : 26,
      splits: () => xs.filter((at) => at % every === 0),
      values: (_, ticks) => ticks.map((at) => labels[at]),
    },
    padding: [10, 8, 0, 0],
    hooks: { draw: [(plot) => drawWhiskers(plot, ink, warn)] },
  };
}

// drawWhiskers marks each bar's interval. A dashed line stands for one that has no bounds.
function drawWhiskers(plot, ink, warn) {
  const { ctx, bbox } = plot,
    [xs, values, lows, highs] = plot.data,
    unit = devicePixelRatio;
  const cap = Math.min(4 * unit, bbox.width / xs.length / 4);
  ctx.save();
  ctx.lineWidth = 1.25 * unit;
  for (const at of xs.filter((x) => values[x] !== null && (lows[x] === null || lows[x] !== highs[x]))) {
    const x = plot.valToPos(at, "x", true),
      bounded = lows[at] !== null;
    const ends = bounded
      ? [lows[at], highs[at]].map((v) => plot.valToPos(v, "y", true))
      : [bbox.top, bbox.top + bbox.height];
    ctx.strokeStyle = bounded ? ink : warn;
    ctx.setLineDash(bounded ? [] : [2 * unit, 3 * unit]);
    ctx.beginPath();
    ends.forEach((y) => ctx.lineTo(x, y));
    for (const y of bounded ? ends : []) {
      ctx.moveTo(x - cap, y);
      ctx.lineTo(x + cap, y);
    }
    ctx.stroke();
  }
  ctx.restore();
}
