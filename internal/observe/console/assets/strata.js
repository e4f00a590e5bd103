// A sample's strata: their sizes above and their sampling rates below.
import { stepFrom } from "./chart.js";
import { html, show, svg } from "./dom.js";
import { compact, count, counted, percent } from "./format.js";

const left = 40,
  height = 212;

// logAxis spans the powers of ten from 10^low to 10^high.
function logAxis(low, high, top, bottom) {
  const y = (v) => bottom - ((bottom - top) * (Math.max(low, Math.log10(v)) - low)) / (high - low);
  const step = Math.ceil(((high - low) * 18) / (bottom - top)),
    ticks = [];
  for (let power = high; power >= low; power -= step) ticks.push(10 ** power);
  return { y, ticks, bottom };
}

const rateOf = (b) => b.kept / b.rows;
const reading = (b) => `${b.label}: ${count(b.kept)} of ${counted(b.rows, "row")} kept, ${percent(rateOf(b))}`;

// strataChart gives what to show in a place. The place keeps the stratum that is pointed at, through a refresh.
export function strataChart(bars, place) {
  const width = Math.max(200, place.clientWidth),
    slot = (width - left) / bars.length,
    strata = bars.at(-1).rank;
  const thickness = Math.min(44, slot > 4 ? slot * 0.8 : slot),
    middle = (i) => left + (i + 0.5) * slot;
  const leastRate = Math.min(1, ...bars.map(rateOf).filter(Boolean));
  const sizes = logAxis(0, Math.max(1, Math.ceil(Math.log10(bars[0].rows))), 5, 128);
  const rates = logAxis(Math.min(-1, Math.floor(Math.log10(leastRate))), 0, 148, 206);
  const drawn = strata > bars.length ? `${bars.length} of ` : "";
  const caption = `${drawn}${counted(strata, "stratum", "strata")}, largest first`;

  const at = place.pointedAt,
    pointed = bars[at];
  const point = (i) => {
    place.pointedAt = i;
    show(place, strataChart(bars, place));
  };
  const onkeydown = (event) => {
    const to = stepFrom(at, event.key, bars.length);
    if (to === undefined) return;
    event.preventDefault();
    point(to);
  };
  // A finger leaves as soon as it lifts, and its reading should stay.
  const onpointerleave = ({ pointerType }) => pointerType === "mouse" && point(undefined);

  const rules = (axis, write) =>
    axis.ticks.map((v) => [
      svg("line", { class: "rule", x1: left, x2: width, y1: axis.y(v), y2: axis.y(v) }),
      svg("text", { x: left - 6, y: axis.y(v) + 3.5, "text-anchor": "end" }, write(v)),
    ]);
  const column = (kind, i, rows) => {
    const top = sizes.y(rows) - Math.sign(rows);
    return svg("rect", {
      class: kind,
      x: middle(i) - thickness / 2,
      width: thickness,
      y: top,
      height: sizes.bottom - top,
    });
  };
  const stratum = (b, i) =>
    svg(
      "g",
      { class: i === at ? "stratum pointed" : "stratum", onpointerenter: () => point(i) },
      column("pale", i, b.rows),
      column("solid", i, b.kept),
      slot > 7 && svg("circle", { class: "rate", cx: middle(i), cy: rates.y(rateOf(b)), r: 2.2 }),
      svg("rect", { class: "reach", x: left + i * slot, width: slot, height }),
    );
  const key = (kind, label) => html("span", {}, html("i", { class: kind }), label);
  const trace = bars.map((b, i) => `${middle(i)},${rates.y(rateOf(b))}`).join(" ");
  return [
    html(
      "p",
      { class: "key quiet" },
      key("pale", "rows in the table"),
      key("solid", "rows in the sample"),
      key("rate", "sampling rate"),
      html("span", { class: "end" }, "log scales"),
    ),
    svg(
      "svg",
      {
        viewBox: `0 0 ${width} ${height}`,
        role: "img",
        tabindex: 0,
        "aria-label": caption,
        "shape-rendering": slot > 4 ? "auto" : "crispEdges",
        onkeydown,
        onpointerleave,
      },
      rules(sizes, compact),
      rules(rates, percent),
      svg("polyline", { class: "rate trace", "shape-rendering": "auto", points: trace }),
      bars.map(stratum),
    ),
    html("p", { class: "readout quiet", "aria-live": "polite" }, pointed ? reading(pointed) : caption),
  ];
}
