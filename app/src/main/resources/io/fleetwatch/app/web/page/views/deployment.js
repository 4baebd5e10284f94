// One deployment: violation rate and coverage by replica, and each violation.

import { get } from '../api.js';
import { h } from '../dom.js';
import { count, duration, percent, plural, sum } from '../format.js';
import { alertCards, alertsOnDeployment, byUrgency } from '../parts/alerts.js';
import { chart, pointsOf } from '../parts/chart.js';
import { driftPanel } from '../parts/drift.js';
import {
  chooser, detail, heading, known, listEnd, missing, moreRows, note, nothingInRange, panel, rowLimit, since, stats, table, truncation,
} from '../parts/layout.js';
import { KINDS, violationTable } from '../parts/violations.js';
import { bounds } from '../range.js';
import { hrefWith } from '../route.js';
import { VERDICT_COLUMNS, coverage, judgedShare, verified, violationRate } from './deployments.js';

const LINES = 6;

export async function deploymentView({ id, query }, firing) {
  const scope = { deployment: id, model: query.model, replica: query.replica, ...bounds(query) };
  const [{ items: [totals] }, timeline, violations, { items: [drift] }] = await Promise.all([
    get('deployments', { deployment: id }),
    get('deployment-timeline', { ...scope, limit: rowLimit('replicas') }),
    get('violations', { ...scope, kind: query.kind, limit: rowLimit('rows') }),
    get('drift', { deployment: id }),
  ]);
  if (!totals && !drift && !timeline.replicas.length && !violations.items.length) return missing('deployment', id, 'Deployments');
  const narrowed = ['model', 'replica'].filter((name) => query[name]);
  return {
    title: id,
    ranged: true,
    content: [
      heading(id, {
        parent: 'Deployments',
        badges: narrowed.map((name) =>
          h('a.badge.info', { href: hrefWith({ [name]: null }), title: `Show every ${name}` }, `${name} ${query[name]} ×`)),
        facts: totals ? [totals.models.join(', '), ['last token ', since(totals.last_seen)]] : [],
      }),
      alertCards(byUrgency(alertsOnDeployment(firing, id))),
      timeline.replicas.length > 0 && figures(timeline.total),
      panel('Replicas', { hint: timeline.replicas.length > 0 && `Worst first, in steps of ${duration(timeline.step_seconds)}` },
        timeline.replicas.length ? [charts(timeline), replicaTable(timeline.replicas)] : nothingInRange('tokens'),
        moreRows('replicas', timeline.replicas_seen > timeline.replicas.length), truncation(timeline)),
      driftPanel(drift),
      panel('Violations',
        {
          hint: 'Newest first. In tokens, · is a space, ↵ a new line and ⇥ a tab.',
          actions: chooser('kind', 'Rule', [['', 'Every rule'], ...[...KINDS.keys()].map((kind) => [kind, kind])]),
        },
        violations.items.length ? violationTable(violations.items) : nothingInRange('violations'), listEnd('rows', violations)),
    ],
  };
}

const byCount = (counts) => Object.entries(counts).filter(([, n]) => n > 0).sort(([, a], [, b]) => b - a);
const listed = (counts) => byCount(counts).map(([name, n]) => `${count(n)} ${name}`).join(', ');
const notJudged = (counts) => ({ ...counts.unverifiable, unreported: counts.unreported + (counts.unverifiable.unreported ?? 0) });

function figures(total) {
  const { counts } = total;
  const violations = sum(counts.violations);
  return stats(
    { label: 'Violations', value: count(violations), tone: violations > 0 && 'bad', about: listed(counts.violations) || 'in this time range' },
    { label: 'Violation rate', value: violationRate(total), about: `of ${plural(verified(counts), 'verified greedy token')}` },
    { label: 'Coverage', value: coverage(total), about: `${plural(sum(notJudged(counts)), 'greedy token')} not judged` },
    { label: 'Judged', value: judgedShare(total), about: 'of all tokens, greedy or sampled' },
    { label: 'Sampled tokens', value: count(counts.sampled), about: 'with nothing wrong seen' });
}

function charts({ replicas, since: from, until: to }) {
  const severalModels = new Set(replicas.map((r) => r.model)).size > 1;
  const nameOf = (r) => `${r.replica ?? 'unknown replica'}${severalModels ? ` (${r.model ?? 'unknown model'})` : ''}`;
  // By name, so that a replica keeps its colour when the order of the table changes.
  const drawn = replicas.slice(0, LINES).sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
  const of = (title, member, max) => chart({
    title, max, from: Date.parse(from), to: Date.parse(to), format: percent, height: 180,
    series: drawn.map((r, i) => ({ label: nameOf(r), colour: `series-${i + 1}`, points: pointsOf(r.points, member) })),
  });
  return [
    h('div.columns', of('Violation rate', 'violation_rate'), of('Coverage', 'coverage', 1.05)),
    replicas.length > LINES && note(`The charts show the first ${LINES} replicas. Choose another below to see it alone.`),
  ];
}

const replicaTable = (replicas) => table([
  {
    label: 'Replica',
    class: 'wide',
    cell: (r) => [known(r.replica, (replica) => h('a.name', { href: hrefWith({ replica }) }, replica)), r.model && detail(r.model)],
  },
  ...VERDICT_COLUMNS,
  { label: 'Not judged, by reason', cell: ({ counts }) => listed(notJudged(counts)) || '0' },
], replicas, (r) => JSON.stringify([r.model, r.replica]));
