// Long lists. `NAME` in the address is how many rows are shown, and `NAME_after` where they begin.

import { MAX_LIMIT } from '../api.js';
import { h } from '../dom.js';
import { count } from '../format.js';
import { currentRoute, href } from '../route.js';
import { note, truncation } from './layout.js';

const ROWS = 50;

export function rowLimit(name) {
  const asked = Number(currentRoute().query[name]);
  return Number.isInteger(asked) && asked > 0 ? Math.min(asked, MAX_LIMIT) : ROWS;
}

const placeOf = (name) => currentRoute().query[`${name}_after`];

/** The API's parameters for the page that the address asks for. */
export const page = (name) => ({ limit: rowLimit(name), cursor: placeOf(name) });

/** For a list that is paged by number: how many rows come before this page. */
export const skipped = (name) => Math.max(0, Number.parseInt(placeOf(name), 10) || 0);

export const pageOf = (name, items) => items.slice(skipped(name), skipped(name) + rowLimit(name));

/** The links under an answer of the API. */
export const listEnd = (name, list) => [links(name, list.next), truncation(list)];

/** The links under a list of `total` rows that is paged by number. */
export function moreRows(name, total) {
  const next = skipped(name) + rowLimit(name);
  return links(name, next < total && String(next));
}

function links(name, next) {
  const { section, id, query } = currentRoute();
  const link = (text, changes) => h('a', { 'data-key': text, href: href(section, id, { ...query, ...changes }) }, text);
  const shown = rowLimit(name);
  return Boolean(next || placeOf(name)) && note(h('span.pages',
    placeOf(name) && link('First page', { [`${name}_after`]: null }),
    next && link(`Next ${count(shown)}`, { [`${name}_after`]: next }),
    next && shown < MAX_LIMIT && link('Show more at once', { [name]: Math.min(4 * shown, MAX_LIMIT) })));
}
