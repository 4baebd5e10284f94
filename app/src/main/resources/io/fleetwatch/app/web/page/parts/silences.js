// Adding, listing and ending silences.

import { post } from '../api.js';
import { h } from '../dom.js';
import { at, table } from './layout.js';

const LENGTHS = [['1h', '1 hour'], ['4h', '4 hours'], ['1d', '1 day'], ['7d', '7 days']];

/** A control's own bubble shows a refusal, since a refresh would wipe any other text. */
async function send(control, route, body) {
  try {
    await post(route, body);
    dispatchEvent(new Event('changed'));
    return true;
  } catch (error) {
    control.setCustomValidity(error.message);
    control.reportValidity();
    control.addEventListener('blur', () => control.setCustomValidity(''), { once: true });
    return false;
  }
}

export function silenceForm(alert) {
  const onsubmit = async (event) => {
    event.preventDefault();
    const form = event.target;
    const body = { match: { kind: alert.kind, ...alert.labels }, for: event.submitter.value, reason: form.elements.reason.value };
    if (await send(form.elements.reason, 'silences', body)) form.reset();
  };
  return h('form.silence', { onsubmit },
    h('input', { name: 'reason', required: true, maxlength: 500, placeholder: 'Why, for whoever is on call next', 'aria-label': 'Reason' }),
    LENGTHS.map(([value, label]) => h('button', { value, 'data-key': value }, `For ${label}`)));
}

export const silenceTable = (silences) => table([
  { label: 'Silences', class: 'wide', cell: (s) => Object.entries(s.match).map(([name, value]) => `${name} ${value}`).join(' · ') },
  { label: 'Reason', class: 'wide', cell: (s) => s.reason },
  { label: 'Until', cell: (s) => at(s.ends_at) },
  { label: '', cell: (s) => h('button.end-silence', { onclick: (event) => send(event.target, 'silences/end', { id: s.id }) }, 'End now') },
], silences);
