// A time chart, as an element that keeps its canvas from one refresh to the next.

import uPlot from '../uplot/uPlot.esm.js';
import { h, render } from '../dom.js';
import { clock, tick } from '../format.js';
import { fixed } from '../range.js';
import { change } from '../route.js';

const FONT = '11px system-ui, sans-serif';
const DAY = 86_400_000;
const TICKS = [
  [DAY, '{MMM} {D}', null, null, null, null, null, null, 1],
  [60_000, '{HH}:{mm}', '\n{MMM} {D}', null, '\n{MMM} {D}', null, null, null, 1],
  [1, '{HH}:{mm}:{ss}', '\n{MMM} {D}', null, '\n{MMM} {D}', null, null, null, 1],
];

/**
 * `series` are `{label, colour, points, dashed, filled}`: `colour` names a CSS variable, and each of
 * the `[milliseconds, value]` points holds until the next, with null for a gap. `overlay(x, width)`
 * gives elements to lay over the plot, where `x` turns a time into pixels; `headroom` makes room for
 * them above it. Other members: `title`, `from`, `to`, `format`, `height`, `max`, `wholeNumbers`.
 */
export const chart = (spec) => h('figure.chart', { 'data-key': spec.title },
  h('figcaption', h('h3', spec.title), h('span.legend', spec.series.map(key), spec.legend)),
  h('time-chart', { spec, role: 'group', 'aria-label': `${spec.title} over time` }));

export const key = ({ label, colour, dashed }) =>
  h('span.key', h('i', { class: dashed && 'dashed', style: { color: `var(--${colour})` } }), label);

export const pointsOf = (samples, member = 'value') => samples.map((s) => [Date.parse(s.time), s[member]]);

const shapeOf = ({ series, headroom }) => JSON.stringify([headroom, series.map((s) => [s.label, s.colour])]);

customElements.define('time-chart', class extends HTMLElement {
  #spec;
  #plot;
  #overlay = h('div.overlay');
  #tooltip = h('div.tooltip', { hidden: true });
  #resizes = new ResizeObserver(() => this.#plot?.setSize(this.#size()));
  #rebuild = () => {
    this.#plot?.destroy();
    this.#plot = new uPlot(this.#options(), this.#data(), this);
    this.#plot.over.append(this.#overlay, this.#tooltip);
  };

  set spec(spec) {
    const previous = this.#spec;
    this.#spec = spec;
    if (!this.#plot) return;
    if (shapeOf(previous) === shapeOf(spec)) this.#plot.setData(this.#data());
    else this.#rebuild();
  }

  connectedCallback() {
    this.#rebuild();
    this.#resizes.observe(this);
    addEventListener('themechange', this.#rebuild);
  }

  disconnectedCallback() {
    removeEventListener('themechange', this.#rebuild);
    this.#resizes.disconnect();
    this.#plot.destroy();
    this.#plot = null;
  }

  #size() {
    return { width: this.clientWidth, height: (this.#spec.height ?? 150) + (this.#spec.headroom ?? 0) };
  }

  /** Each series has times of its own and is drawn by `steps`, so uPlot is told only of their extent. */
  #data() {
    const { from, to, series } = this.#spec;
    return [[from, to], ...series.map(({ points }) => [0, Math.max(0, ...points.map(([, value]) => value ?? 0))])];
  }

  /** A canvas can't use CSS variables, so the browser is asked what one comes to. */
  #colour(name) {
    this.style.color = `var(--${name})`;
    const { color } = getComputedStyle(this);
    this.style.color = '';
    return color;
  }

  #options() {
    const axis = { stroke: this.#colour('muted'), font: FONT, ticks: { show: false }, grid: { stroke: this.#colour('grid'), width: 1 } };
    return {
      ...this.#size(),
      ms: 1,
      padding: [8 + (this.#spec.headroom ?? 0), 26, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 8 }, bind: { dblclick: () => null } },
      scales: {
        x: { range: () => [this.#spec.from, this.#spec.to] },
        y: { range: (_, low, high) => [low, this.#spec.max ?? (high > 0 ? 1.2 * high : 1)] },
      },
      axes: [
        { ...axis, values: TICKS, space: 80, size: 42, gap: 8 },
        {
          ...axis,
          size: 54,
          space: 26,
          values: (_, ticks) => ticks.map((value) => tick(value, this.#spec.format)),
          ...(this.#spec.wholeNumbers && { incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000, 50_000] }),
        },
      ],
      series: [{}, ...this.#spec.series.map(({ colour, dashed, filled }) => ({
        stroke: this.#colour(colour),
        fill: filled ? this.#colour(colour).replace(/rgb\((.*)\)/, 'rgba($1, 0.12)') : undefined,
        width: dashed ? 1.25 : 2,
        dash: dashed ? [5, 4] : [],
        paths: (plot, index) => steps(plot, this.#spec.series[index - 1].points),
        points: { show: false },
      }))],
      hooks: {
        draw: [(plot) => render(this.#overlay,
          this.#spec.overlay?.((time) => plot.valToPos(time, 'x'), plot.bbox.width / uPlot.pxRatio))],
        setCursor: [(plot) => this.#point(plot)],
        setSelect: [(plot) => zoom(plot)],
      },
    };
  }

  #point(plot) {
    const { left } = plot.cursor;
    this.#tooltip.hidden = !(left >= 0);
    if (this.#tooltip.hidden) return;
    const time = plot.posToVal(left, 'x');
    render(this.#tooltip, h('strong', clock(time)), this.#spec.series.map((series) => {
      const value = series.points.findLast(([start]) => start <= time)?.[1] ?? null;
      return h('div', key(series), h('b', value === null ? 'no data' : this.#spec.format(value)));
    }));
    const flipped = left > plot.over.clientWidth / 2;
    this.#tooltip.style.left = `${flipped ? left - this.#tooltip.offsetWidth - 12 : left + 12}px`;
  }
});

/** uPlot's own steps stop at the last point before a gap, which would hide a lone window or bucket. */
function steps(plot, points) {
  const [stroke, fill] = [new Path2D(), new Path2D()];
  const x = (time) => Math.round(plot.valToPos(time, 'x', true));
  const y = (value) => Math.round(plot.valToPos(value, 'y', true));
  points.slice(0, -1).forEach(([time, value], i) => {
    if (value === null) return;
    const [left, right] = [x(time), x(points[i + 1][0])];
    if (i === 0 || points[i - 1][1] === null) stroke.moveTo(left, y(value));
    stroke.lineTo(left, y(value));
    stroke.lineTo(Math.max(right, left + 1), y(value));
    fill.rect(left, y(value), right - left, y(0) - y(value));
  });
  return { stroke, fill, clip: null };
}

function zoom(plot) {
  const { left, width } = plot.select;
  plot.setSelect({ width: 0, height: 0 }, false);
  if (width > 0) change(fixed(plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x')));
}
