// An answer's chart, with a legend that reads out the values under the pointer, the finger or the arrow keys.
import { button, html, quiet, show } from "./dom.js";
import { dataOf, optionsOf } from "./plot.js";
import { cellText } from "./result.js";
import { layOut } from "./series.js";

const dark = matchMedia("(prefers-color-scheme: dark)");

// stepFrom gives the place among so many that a key moves to, or undefined if it is not such a key.
export function stepFrom(at, key, length) {
  const to = { ArrowLeft: (at ?? length) - 1, ArrowRight: (at ?? -1) + 1, Home: 0, End: length - 1 }[key];
  return to === undefined ? to : Math.min(length - 1, Math.max(0, to));
}

export class Chart {
  #answer;
  #value;
  #layout;
  #plot;
  #hidden;
  // at is the index of the x that is read out, or null.
  #at = null;
  #choices = html("div", { class: "choices" });
  #frame = html("div", { class: "frame", tabindex: 0, role: "img" });
  #legend = html("div", { class: "legend", "aria-live": "polite" });
  #remarks = html("div", {});
  #sizes = new ResizeObserver(() => this.#frame.clientWidth === this.#plot?.width || this.#draw());
  #redraw = () => this.#draw();
  element = html("figure", { class: "chart" }, this.#choices, this.#frame, this.#legend, this.#remarks);

  constructor(answer) {
    this.#answer = answer;
    this.#choose(answer.values.find((i) => answer.columns[i].estimated) ?? answer.values[0]);
    this.#sizes.observe(this.#frame);
    dark.addEventListener("change", this.#redraw);
    this.#frame.onkeydown = (event) => this.#step(event);
    this.#frame.onpointerdown = this.#frame.onpointermove = (event) => this.#touch(event);
  }

  close() {
    this.#sizes.disconnect();
    dark.removeEventListener("change", this.#redraw);
    this.#plot?.destroy();
  }

  #choose(value) {
    const { columns, keys, values } = this.#answer;
    this.#value = value;
    this.#layout = layOut(this.#answer, value);
    this.#hidden = new Set();
    const choice = (i) => button(columns[i].name, () => this.#choose(i), { "aria-pressed": String(i === value) });
    const by = `by ${keys.map((i) => columns[i].name).join(", ")}`;
    show(this.#choices, values.length > 1 ? values.map(choice) : html("b", {}, columns[value].name), quiet(by));
    show(
      this.#remarks,
      this.#layout.remarks.map((text) => quiet(text)),
    );
    this.element.dataset.kind = this.#layout.kind;
    this.#frame.ariaLabel = `Chart of ${columns[value].name} ${by}. The arrow keys read its values.`;
    this.#draw();
  }

  #draw() {
    if (!this.#frame.clientWidth) return;
    const options = optionsOf(this.#layout, this.#answer.columns[this.#value].estimated, this.#frame.clientWidth);
    options.series.slice(1).forEach((series, i) => {
      series.show = !this.#hidden.has(Math.floor(i / 3));
    });
    options.hooks = { ...options.hooks, setCursor: [({ cursor }) => this.#readOut(cursor.idx)] };
    const at = this.#at;
    options.hooks.ready = [(plot) => this.#pointAt(plot, at)];
    this.#plot?.destroy();
    this.#plot = new uPlot(options, dataOf(this.#answer, this.#value, this.#layout), this.#frame);
  }

  #pointAt(plot, at) {
    if (at !== null) plot.setCursor({ left: plot.valToPos(this.#layout.xs[at], "x"), top: 1 });
    this.#readOut(at);
  }

  #readOut(at) {
    this.#at = at;
    const { kind, series, label } = this.#layout;
    const entry = ({ name, rows }, i) => {
      const row = rows[at],
        figure = row === undefined ? "" : cellText(this.#answer, row, this.#value).join(" ");
      const parts = [html("i", { class: `series-${i}` }), html("span", {}, name), html("b", {}, figure)];
      if (series.length === 1) return figure && html("p", {}, parts);
      return button(parts, () => this.#toggle(i), { "aria-pressed": String(!this.#hidden.has(i)) });
    };
    const hint = `Point at ${kind === "bars" ? "a bar" : "the chart"} for its values`;
    const place = at === null ? html("p", { class: "at quiet" }, hint) : html("p", { class: "at" }, label(at));
    this.#legend.classList.toggle("several", series.length > 1);
    show(this.#legend, place, series.map(entry));
  }

  #toggle(series) {
    if (!this.#hidden.delete(series)) this.#hidden.add(series);
    this.#draw();
  }

  #step(event) {
    const to = stepFrom(this.#at, event.key, this.#layout.xs.length);
    if (to === undefined) return;
    event.preventDefault();
    this.#pointAt(this.#plot, to);
  }

  // uPlot follows only a mouse.
  #touch({ pointerType, clientX }) {
    if (pointerType === "mouse") return;
    const { left, width } = this.#plot.over.getBoundingClientRect();
    this.#plot.setCursor({ left: Math.min(width, Math.max(0, clientX - left)), top: 1 });
  }
}
