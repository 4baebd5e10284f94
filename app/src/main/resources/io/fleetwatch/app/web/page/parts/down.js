// The banner for the parts of this instance that have failed.

import { h } from '../dom.js';
import { clock } from '../format.js';

export const downBanner = (parts) => parts.map(({ summary, since, cause, remedy }) =>
  h('section',
    h('p', h('strong', summary), ` Since ${clock(Date.parse(since))}. What you see may be out of date.`),
    h('p', `Cause: ${cause}`),
    h('p', `What to do: ${remedy}`)));
