// One alert: what happened, what to do, and the findings behind it.

import { fleetId, get, getOne } from '../api.js';
import { h } from '../dom.js';
import { words } from '../format.js';
import { alertBadge } from '../parts/alerts.js';
import { driftPanel } from '../parts/drift.js';
import { at, heading, missing, note, panel, since, truncation } from '../parts/layout.js';
import { fleetTimeline } from '../parts/timeline.js';
import { KINDS, violationTable } from '../parts/violations.js';
import { bounds, fixed } from '../range.js';
import { href } from '../route.js';
import { deadLetterTable } from './dead-letters.js';
import { episodeTable, loadFleet } from './fleet.js';

const SHOWN = 10;
const LEAD_MS = 15 * 60_000;
const ISO_TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
const VIOLATION_KINDS = {
  greedy_violations: 'greedy',
  sampling_violations: [...KINDS.keys()].filter((kind) => kind !== 'greedy' && kind !== 'degenerate').join(','),
  degenerate_output: 'degenerate',
};

export async function alertView({ id, query }) {
  const alert = await getOne('alerts', id);
  if (!alert) return missing('alert', id, 'Alerts');
  const evidence = Object.entries(alert.evidence);
  return {
    title: alert.summary,
    content: [
      heading(alert.summary, {
        parent: 'Alerts',
        badges: alertBadge(alert),
        facts: [
          words(alert.kind),
          ...Object.entries(alert.labels).map(([name, value]) => `${name} ${value}`),
          ['began ', at(alert.started_at)],
          alert.resolved_at ? ['resolved ', at(alert.resolved_at)] : ['updated ', since(alert.updated_at)],
        ],
      }),
      h('div.columns',
        h('div.stack',
          panel('What happened', {}, h('p.prose', alert.description)),
          panel('What to do', {}, h('p.prose', withCommands(alert.action)))),
        evidence.length > 0 && panel('Evidence', {},
          h('dl.evidence', evidence.map(([name, value]) => h('div', { 'data-key': name }, h('dt', words(name)), h('dd', ISO_TIME.test(value) ? at(value) : value)))))),
      await findings(alert, query),
    ],
  };
}

const withCommands = (text) => text.split(/`([^`]+)`/).map((piece, i) => (i % 2 ? h('code', piece) : piece));

function findings(alert, query) {
  if (alert.kind === 'dead_letters') return deadLetters(alert);
  if (alert.labels.deployment) return violations(alert);
  if (alert.labels.resource) return timeline(alert, query);
  return null;
}

const open = (target, text) => h('a.button', { id: 'evidence-link', href: target }, text);
const endOf = (alert) => alert.resolved_at && Date.parse(alert.resolved_at);

/** From a little before the alert, or before its evidence where that is older, until a little after. */
function incident(alert, ...evidenceTimes) {
  const start = Math.min(...[alert.started_at, ...evidenceTimes].filter(Boolean).map(Date.parse));
  return fixed(start - LEAD_MS, endOf(alert) && endOf(alert) + LEAD_MS / 3);
}

async function violations(alert) {
  const { deployment, model } = alert.labels;
  const kind = VIOLATION_KINDS[alert.kind];
  const link = (time) => open(href('deployments', deployment, { ...incident(alert, time), model }), 'Open the deployment');
  if (alert.kind === 'replica_drift') {
    return driftPanel((await get('drift', { deployment })).items[0], link()) || h('p', link());
  }
  if (!kind) return h('p', link());
  // An alert without a model is about the unknown one, which the API finds by an empty value.
  const list = await get('violations', { deployment, model: model ?? '', kind, until: alert.resolved_at, limit: SHOWN });
  return panel('Latest violations', { actions: link(list.items[0]?.time) },
    list.items.length ? violationTable(list.items) : [note('None is kept in this view.'), truncation(list)]);
}

async function timeline(alert, query) {
  const id = fleetId(alert.labels);
  const cause = await get('episodes', { fleet: id, until: alert.started_at, limit: 1 });
  const range = query.from ? { from: query.from, to: query.to } : incident(alert, alert.kind !== 'source_quiet' && cause.items[0]?.onset);
  const fleet = await loadFleet(id, bounds(range));
  if (!fleet) return null;
  return [
    panel('Timeline', { actions: open(href('fleets', id, range), 'Open the fleet') },
      fleetTimeline(fleet.timeline, fleet.episodes.items, fleet.status.policy)),
    fleet.episodes.items.length > 0 && panel('Latest episodes', {}, episodeTable(fleet.episodes.items.slice(0, SHOWN))),
  ];
}

async function deadLetters(alert) {
  const list = await get('dead-letters', { topic: alert.labels.topic, until: alert.resolved_at, limit: SHOWN });
  return panel('Latest dead letters', { actions: open(href('dead-letters', '', incident(alert)), 'Open dead letters') },
    list.items.length ? deadLetterTable(list.items) : note('None is kept in this view.'));
}
