// A fleet's timeline: load, latency and counts, with each episode's two lags drawn above the counts.

import { h } from '../dom.js';
import { clock, count, number, seconds, words } from '../format.js';
import { chart, key, pointsOf } from './chart.js';
import { decisionText } from './lags.js';
import { nothingInRange, note, truncation } from './layout.js';

const LANES_PX = 48;
const LETTER_PX = 6.6;

export function fleetTimeline(timeline, episodes, policy) {
  const [from, to] = [timeline.since, timeline.until].map(Date.parse);
  if (![timeline.load, timeline.latency, timeline.demand, timeline.desired, timeline.current, episodes].some((list) => list.length)) {
    return [nothingInRange('polls or metrics'), truncation(timeline)];
  }
  const inOrder = episodes.filter((e) => e.onset_source !== 'none').toSorted((a, b) => onsetOf(a) - onsetOf(b));
  const marks = (x, width) => [runBands(timeline.runs, x, width), onsetLines(inOrder, x, width)];
  const signal = (title, label, format, limitLabel, limit) => timeline[label].length > 0 && chart({
    title, from, to, format, overlay: marks,
    series: [
      { label, colour: label, filled: true, points: pointsOf(timeline[label]) },
      ...(limit.length ? [{ label: limitLabel, colour: 'bad', dashed: true, points: pointsOf(limit) }] : []),
    ],
  });
  return [
    signal(policy?.load_metric ? `Load: ${policy.load_metric}` : 'Load', 'load', number, 'threshold', limitOf(timeline, 'load_threshold')),
    signal('Latency', 'latency', (s) => `${number(s)} s`, 'SLO', limitOf(timeline, 'slo_seconds')),
    signal('Demand', 'demand', number, '', []),
    chart({
      title: 'Instances', from, to, format: count, wholeNumbers: true, headroom: inOrder.length ? LANES_PX : 0,
      series: [
        { label: 'current', colour: 'available', filled: true, points: pointsOf(timeline.current) },
        { label: 'desired', colour: 'decision', points: pointsOf(timeline.desired) },
      ],
      legend: [
        inOrder.length > 0 && key({ label: 'onset', colour: 'muted', dashed: true }),
        inOrder.some((episode) => episode.over_limit) && h('span.key', h('i.tick'), 'lag limit'),
      ],
      overlay: (x, width) => [marks(x, width), lane(inOrder.map(decisionSpan), x, width), lane(inOrder.map(availabilitySpan), x, width)],
    }),
    !timeline.load.length && !timeline.latency.length && note('No load or latency metrics in this time range.'),
    truncation(timeline),
  ];
}

/** The fleet's own limit, or else its runs', which is all that a recording may have. */
function limitOf(timeline, name) {
  if (timeline[name].length) return timeline[name];
  return timeline.runs.toReversed().filter((run) => (run[name] ?? run.policy?.[name] ?? null) !== null).flatMap((run) => [
    { time: run.start, value: run[name] ?? run.policy[name] },
    { time: run.end ?? timeline.until, value: null },
  ]);
}

const onsetOf = (episode) => Date.parse(episode.onset);
const pixels = (left, right) => ({ left: `${left}px`, width: `${Math.max(2, right - left)}px` });

function decisionSpan(episode) {
  const { decision_lag_seconds: lag, limit_seconds: limit, outcome, over_limit: over } = episode;
  const span = { episode, limit, lane: 'decision' };
  if (lag !== null) {
    const late = lag > limit;
    const text = `decision ${decisionText(episode)}${outcome === 'blocked' ? ', blocked' : ''}`;
    return { ...span, length: lag, tone: (late || outcome === 'blocked') && 'over', text, limit: late && limit };
  }
  return over
    ? { ...span, length: limit, tone: 'undecided', text: `${words(outcome)}, over ${seconds(limit)}` }
    : { ...span, length: 0, tone: 'idle', text: words(outcome), limit: null };
}

function availabilitySpan(episode) {
  const lag = episode.availability_lag_seconds;
  return lag === null ? null : { episode, lane: 'availability', length: lag, text: `available ${seconds(lag)}` };
}

/** Newer episodes get their labels first; a label that would cover another is left to its tooltip. */
function lane(spans, x, width) {
  let free = width;
  return spans.filter(Boolean).reverse().map(({ episode, lane: name, length, tone, text, limit }) => {
    const after = (s) => x(onsetOf(episode) + 1000 * s);
    if (after(length) < 0 || after(0) > width) return null;
    const left = Math.max(0, after(0));
    const labelLeft = Math.max(0, Math.min(left, width - LETTER_PX * text.length));
    const labelled = labelLeft + LETTER_PX * text.length <= free + 1;
    if (labelled) free = labelLeft - 6;
    const title = `${text}; onset ${clock(episode.onset)}${episode.settled ? '' : '; provisional'}`;
    return h('div.lag', { class: [name, tone, !episode.settled && 'unsettled'].filter(Boolean).join(' '), title },
      labelled && h('span.label', { style: { left: `${labelLeft}px` } }, text),
      h('span.bar', { style: pixels(left, Math.min(width, after(length))) }),
      Boolean(limit) && after(limit) > 0 && after(limit) < width && h('span.limit', { style: { left: `${after(limit)}px` } }));
  });
}

const onsetLines = (episodes, x, width) => episodes.map((episode) => x(onsetOf(episode)))
  .filter((left) => left >= 0 && left <= width)
  .map((left) => h('span.onset', { style: { left: `${left}px` } }));

const runBands = (runs, x, width) => runs.map((run) =>
  h('span.run', { style: pixels(Math.max(0, x(Date.parse(run.start))), run.end ? Math.min(width, x(Date.parse(run.end))) : width) },
    run.run_id));
