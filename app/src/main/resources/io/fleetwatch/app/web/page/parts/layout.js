// The building blocks that every view shares.

import { h } from '../dom.js';
import { ago, clock } from '../format.js';
import { change, currentRoute, href, hrefWith } from '../route.js';
import { preset } from '../range.js';

export const heading = (title, { parent, badges, facts = [] } = {}) =>
  h('header.heading',
    parent && h('a.parent', { href: parent.href ?? href(parent.toLowerCase()) }, parent.label ?? parent),
    h('div.title', h('h1', title), badges),
    facts.some(Boolean) && h('p.facts', facts.filter(Boolean).map((fact) => h('span', fact))));

export const panel = (title, { hint, actions } = {}, ...content) =>
  h('section.panel', { 'data-key': title },
    h('header', h('div', h('h2', title), hint && h('p.hint', hint)), actions && h('div.actions', actions)),
    content);

export const empty = (title, ...content) => h('div.empty', h('h2', title), content);
export const note = (...content) => h('p.note', content);
export const badge = (tone, text, title) => h('span.badge', { class: tone, title }, text);
export const detail = (...content) => h('span.detail', content);
export const unknown = (text = 'unknown') => h('span.unknown', text);

/** A value that may be missing. What is missing is never shown as zero. */
export const known = (value, format, otherwise) =>
  (value === null || value === undefined ? unknown(otherwise) : format(value));

export const provisional = (item) =>
  !item.settled && badge('provisional', 'provisional', 'Late or revised events may still change this');

export const at = (time) => h('time', { datetime: time, title: time }, clock(time));
export const since = (time) => h('time', { datetime: time, title: clock(time) }, ago(time));

export const stats = (...figures) =>
  h('dl.stats', figures.map(({ label, value, about, tone }) =>
    h('div', h('dt', label), h('dd', h('span.figure', { class: tone }, value), about && detail(about)))));

/**
 * A table that becomes a list of cards on a phone. A column is `{label, cell, class, title}`; class
 * `num` aligns it right, and `wide` gives it a card's whole width.
 */
export const table = (columns, rows, keyOf = (row) => row.id) =>
  h('div.scroller', h('table',
    h('thead', h('tr', columns.map((c) => h('th', { scope: 'col', class: c.class, title: c.title }, c.label)))),
    h('tbody', rows.map((row, index) =>
      h('tr', { 'data-key': keyOf(row) },
        columns.map((c) => h('td', { class: c.class, 'data-label': c.label }, c.cell(row, index))))))));

/**
 * A drop-down that sets one parameter of the address. `options` are `[value, label]` pairs, and the
 * value null removes the parameter.
 */
export function chooser(name, label, options) {
  const chosen = currentRoute().query[name] ?? null;
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen || 'unknown']];
  return h('select', { 'data-key': name, name, 'aria-label': label, onchange: (e) => change({ [name]: all[e.target.selectedIndex][0] }) },
    all.map(([value, text]) => h('option', { value: value ?? '*', 'data-key': JSON.stringify(value), selected: value === chosen }, text)));
}

const TIME_OR_COMMAND = /(\d{4}-\d\d-\d\dT[\d:.]+Z)|`([^`]+)`/;

/** A sentence from the service, with its commands marked and its times in the page's zone. */
export const prose = (text) => text.split(TIME_OR_COMMAND).map((piece, i) =>
  (piece ? [String, at, (command) => h('code', command)][i % 3](piece) : null));

export const truncation = (answer) =>
  answer.truncated && note(badge('warn', 'truncated'),
    ' Some older items have been dropped from this view to bound its memory; fleetwatch tail reads all that Kafka keeps.');

export const nothingInRange = (what) =>
  note(`No ${what} in this time range. `,
    currentRoute().query.range !== 'all' && h('a', { href: hrefWith(preset('all')) }, 'Look at all that is kept'));

export const missing = (what, name, parent) => ({
  title: 'Not found',
  content: [
    heading(name, { parent }),
    empty(`No such ${what} is known here`,
      h('p', 'It may be older than the views keep, or not have arrived yet. This page keeps looking.')),
  ],
});
