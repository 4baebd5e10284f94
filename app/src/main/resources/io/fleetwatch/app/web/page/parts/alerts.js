// Alerts as cards, most urgent first.

import { h } from '../dom.js';
import { words } from '../format.js';
import { href } from '../route.js';
import { at, badge, detail, prose, since } from './layout.js';

const TONES = { critical: 'bad', warning: 'warn', info: 'info' };
const urgency = (alert) => Object.keys(TONES).indexOf(alert.severity);

// The endings that are no recovery, and so are not green.
const NO_RECOVERY = /^(Closed unverified|Superseded):/;

export function toneOf(alert) {
  if (alert.state !== 'resolved') return TONES[alert.severity];
  return NO_RECOVERY.test(alert.ending) ? 'plain' : 'good';
}

export const byUrgency = (alerts) => alerts.toSorted((a, b) => urgency(a) - urgency(b));
export const alertBadge = (alert) => badge(toneOf(alert), alert.state === 'resolved' ? 'resolved' : alert.severity);

export const worstOf = (alert) => alert.peak_severity ?? alert.severity;

/** An item of the alerts has the alert's id as `id`, and one of the incidents as `alert`. */
export const incidentHref = (item) => href('alerts', item.alert ?? item.id, { started: Date.parse(item.started_at) });

export const alertsOnDeployment = (alerts, name) => alerts.filter(({ labels }) => labels.deployment === name);

export const alertsOnFleet = (alerts, fleet) =>
  alerts.filter(({ labels }) => fleet.namespace === 'live'
    && ['resource', 'region', 'account'].every((name) => (labels[name] ?? '') === fleet[name]));

/** Sorts things with alerts before things without. */
export const trouble = (alerts) => (alerts.length ? urgency(byUrgency(alerts)[0]) : Object.keys(TONES).length);

export const alertLinks = (alerts) => byUrgency(alerts).map((alert) =>
  h('a.badge', { class: toneOf(alert), href: incidentHref(alert), title: alert.summary }, words(alert.kind)));

export const alertCards = (alerts) => alerts.length > 0 && h('ul.alerts', alerts.map((alert) =>
  h('li', { 'data-key': alert.id, class: toneOf(alert) },
    alertBadge(alert),
    h('div',
      h('a', { href: incidentHref(alert) }, alert.summary),
      h('p.facts', h('span', words(alert.kind)), Object.entries(alert.labels).map(([name, value]) => h('span', `${name} ${value}`))),
      alert.resolved_at && detail(h('span', `At its worst: ${worstOf(alert)}. `, prose(alert.ending ?? ''))),
      alert.silence && detail(badge('plain', 'silenced'), h('span', 'until ', at(alert.silence.ends_at), `: ${alert.silence.reason}`))),
    h('span.when', alert.resolved_at ? ['ended ', since(alert.resolved_at)] : ['began ', since(alert.started_at)]))));
