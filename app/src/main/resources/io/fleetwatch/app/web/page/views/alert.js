// One incident of an alert: what happened, what to do, and the findings behind it.

import { fleetId, get, getOne } from '../api.js';
import { h } from '../dom.js';
import { words } from '../format.js';
import { alertBadge, alertCards, worstOf } from '../parts/alerts.js';
import { driftPanel } from '../parts/drift.js';
import { at, badge, heading, missing, note, panel, prose, since, truncation } from '../parts/layout.js';
import { listEnd, page } from '../parts/paging.js';
import { silenceForm, silenceTable } from '../parts/silences.js';
import { fleetTimeline } from '../parts/timeline.js';
import { KINDS, violationTable } from '../parts/violations.js';
import { bounds, fixed, isFixed } from '../range.js';
import { href } from '../route.js';
import { deadLetterTable } from './dead-letters.js';
import { episodeTable, loadFleet } from './fleet.js';

const SHOWN = 10;
const LEAD_MS = 15 * 60_000;
const VIOLATION_KINDS = {
  greedy_violations: 'greedy',
  sampling_violations: [...KINDS.keys()].filter((kind) => kind !== 'greedy' && kind !== 'degenerate').join(','),
  degenerate_output: 'degenerate',
};

/** `started` in the address picks an incident. Without it, this is the alert's latest. */
export async function alertView({ id, query }) {
  const [latest, incidents] = await Promise.all([getOne('alerts', id), get('incidents', { alert: id, ...page('rows') })]);
  const isLatest = latest && (!query.started || query.started === String(Date.parse(latest.started_at)));
  const alert = isLatest ? latest : await getOne('incidents', `${id}@${query.started}`);
  if (!alert) return missing(latest ? 'incident' : 'alert', id, 'Alerts');
  const { items: [previous] } = await get('incidents', { alert: id, until: alert.started_at, limit: 1 });
  const others = incidents.items.filter((other) => other.started_at !== alert.started_at);
  return {
    title: alert.summary,
    content: [
      heading(alert.summary, {
        parent: 'Alerts',
        badges: [alertBadge(alert), alert.resolved_at && badge('plain', `was ${worstOf(alert)}`), alert.silence && badge('plain', 'silenced')],
        facts: [
          words(alert.kind),
          ...Object.entries(alert.labels).map(([name, value]) => `${name} ${value}`),
          ['began ', at(alert.started_at)],
          alert.resolved_at ? ['resolved ', at(alert.resolved_at)] : ['updated ', since(alert.updated_at)],
        ],
      }),
      !isLatest && latest?.state === 'firing' && panel('This alert is firing again', {}, alertCards([latest])),
      h('div.columns', h('div.stack', alert.resolved_at ? ending(alert) : advice(alert)), evidence(alert)),
      await findings(alert, previous, query),
      others.length > 0 && panel('Other incidents of this alert', {}, alertCards(others), listEnd('rows', incidents)),
    ],
  };
}

const advice = (alert) => [
  panel('What happened', {}, h('p.prose', prose(alert.description))),
  panel('What to do', {}, h('p.prose', prose(alert.action))),
  panel('Silence', { hint: 'The alert goes on firing here, but no receiver is told' },
    alert.silence ? silenceTable([alert.silence]) : silenceForm(alert)),
];

const ending = (alert) => panel('Why it ended', {}, h('p.prose', prose(alert.ending ?? 'That was not recorded.')));

const evidence = (alert) => Object.keys(alert.evidence).length > 0
  && panel('Evidence', { hint: alert.resolved_at && 'As it last stood while the alert fired' },
    h('dl.evidence', Object.entries(alert.evidence).map(([name, value]) =>
      h('div', { 'data-key': name }, h('dt', words(name)), h('dd', /^\d{4}-[\d\-T:.]+Z$/.test(value) ? at(value) : value)))));

function findings(alert, previous, query) {
  if (alert.kind === 'dead_letters') return deadLetters(alert, ownRange(alert, previous));
  if (alert.labels.deployment) return violations(alert, ownRange(alert, previous));
  if (alert.labels.resource) return timeline(alert, query);
  return null;
}

const open = (target, text) => h('a.button', { id: 'evidence-link', href: target }, text);
const endOf = (alert) => alert?.resolved_at && Date.parse(alert.resolved_at);

/**
 * All that came after the incident before is this one's. Records that were posted late carry
 * earlier times, and then the start is left open.
 */
function ownRange(alert, previous) {
  const start = endOf(previous);
  return fixed(Date.parse(alert.evidence.latest_violation) < start ? null : start, endOf(alert));
}

async function violations(alert, range) {
  const { deployment, model } = alert.labels;
  const kind = VIOLATION_KINDS[alert.kind];
  // An alert of these kinds without a model is about the unknown one, which an empty value finds.
  const scope = { model: kind || alert.kind === 'audit_coverage_low' ? model ?? '' : model, kind };
  const link = open(href('deployments', deployment, { ...range, ...scope }), 'Open the deployment');
  // The comparison that is kept is today's, which is no evidence of an incident that is over.
  const drift = alert.kind === 'replica_drift' && !alert.resolved_at ? (await get('drift', { deployment })).items[0] : null;
  if (!kind) return driftPanel(drift, link) || h('p', link);
  const list = await get('violations', { deployment, ...scope, ...bounds(range), limit: SHOWN });
  return panel('Latest violations', { actions: link },
    list.items.length ? violationTable(list.items) : [note('None is kept in this view.'), truncation(list)]);
}

async function timeline(alert, query) {
  const id = fleetId(alert.labels);
  const times = [alert.started_at, alert.evidence.since, alert.evidence.onset].filter(Boolean).map(Date.parse);
  const range = isFixed(query)
    ? { from: query.from, to: query.to }
    : fixed(Math.min(...times) - LEAD_MS, endOf(alert) && endOf(alert) + LEAD_MS / 3);
  const fleet = await loadFleet(id, bounds(range));
  if (!fleet) return null;
  return [
    panel('Timeline', { actions: open(href('fleets', id, range), 'Open the fleet') },
      fleetTimeline(fleet.timeline, fleet.episodes.items, fleet.status.policy)),
    fleet.episodes.items.length > 0 && panel('Latest episodes', {}, episodeTable(fleet.episodes.items.slice(0, SHOWN))),
  ];
}

async function deadLetters(alert, range) {
  const { topic } = alert.labels;
  const list = await get('dead-letters', { topic, ...bounds(range), limit: SHOWN });
  return panel('Latest dead letters', { actions: open(href('dead-letters', '', { ...range, topic }), 'Open dead letters') },
    list.items.length ? deadLetterTable(list.items) : note('None is kept in this view.'));
}
