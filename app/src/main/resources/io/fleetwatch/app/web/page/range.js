// The time range: a preset that ends now (`range=6h`), or fixed times (`from`, `to` or both).

import { h } from './dom.js';
import { clock } from './format.js';
import { change } from './route.js';

const PRESETS = new Map([
  ['15m', 'Last 15 minutes'],
  ['1h', 'Last hour'],
  ['6h', 'Last 6 hours'],
  ['24h', 'Last 24 hours'],
  ['7d', 'Last 7 days'],
  ['all', 'All that is kept'],
]);
const DEFAULT = '1h';
const MINUTE = 60_000;

export const isFixed = (query) => Boolean(query.from || query.to);
const presetOf = (query) => (PRESETS.has(query.range) ? query.range : DEFAULT);

/** The API's `since` and `until`. A preset is sent as a duration, so the server's clock decides. */
export function bounds(query) {
  if (isFixed(query)) return { since: query.from, until: query.to };
  return presetOf(query) === 'all' ? {} : { since: presetOf(query) };
}

const iso = (time) => new Date(time).toISOString().replace('.000', '');

/** Route parameters for fixed times, given in milliseconds. An end that is left out is open. */
export const fixed = (from, to) => ({
  range: from || to ? null : 'all',
  from: from ? iso(Math.floor(from / 1000) * 1000) : null,
  to: to ? iso(Math.ceil(to / 1000) * 1000) : null,
});

/** Route parameters for a stretch of time with some room on both sides. */
export function around(from, to) {
  const room = Math.max(2 * MINUTE, (to - from) / 5);
  return fixed(from - room, to + room);
}

export const preset = (range) => ({ range, from: null, to: null });

export function rangePicker(query) {
  const chosen = isFixed(query) ? 'fixed' : presetOf(query);
  const options = [...PRESETS];
  if (isFixed(query)) {
    const start = query.from ? `${query.to ? '' : 'Since '}${clock(query.from)}` : 'Up';
    options.unshift(['fixed', query.to ? `${start} to ${clock(query.to)}` : start]);
  }
  return h('select', { id: 'range', 'aria-label': 'Time range', onchange: (e) => change(preset(e.target.value)) },
    options.map(([value, label]) => h('option', { value, 'data-key': value, selected: value === chosen }, label)));
}
