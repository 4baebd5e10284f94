// One deployment: violation rate and coverage by replica, and each violation.

import { get } from '../api.js';
import { h } from '../dom.js';
import { count, duration, percent, sum } from '../format.js';
import { alertCards, alertsOnDeployment, byUrgency } from '../parts/alerts.js';
import { chart, pointsOf } from '../parts/chart.js';
import { driftPanel } from '../parts/drift.js';
import {
  at, chooser, detail, heading, known, missing, note, nothingInRange, panel, since, stats, table, truncation,
} from '../parts/layout.js';
import { listEnd, moreRows, page, rowLimit, skipped } from '../parts/paging.js';
import { reasonList, tokenReason, unjudged } from '../parts/reasons.js';
import { KINDS, violationTable } from '../parts/violations.js';
import { bounds } from '../range.js';
import { hrefWith } from '../route.js';
import { VERDICT_COLUMNS, greedyCoverage, judgedShare, violationRate } from './deployments.js';

const LINES = 6;

export async function deploymentView({ id, query }, { firing }) {
  const scope = { deployment: id, model: query.model, replica: query.replica };
  const [{ items: [totals] }, timeline, { items: [drift] }] = await Promise.all([
    get('deployments', { deployment: id }),
    get('deployment-timeline', { ...scope, ...bounds(query), limit: rowLimit('replicas'), skip: skipped('replicas') }),
    get('drift', { deployment: id }),
  ]);
  const counted = countedRange(timeline, query);
  const violations = await get('violations', { ...scope, ...counted, kind: query.kind, ...page('rows') });
  if (!totals && !drift && !timeline.replicas_seen && !violations.items.length) return missing('deployment', id, 'Deployments');
  const reasons = unjudged(timeline.total.counts);
  return {
    title: id,
    ranged: true,
    content: [
      heading(id, {
        parent: 'Deployments',
        badges: query.replica !== undefined
          && h('a.badge.info', { href: hrefWith({ replica: null }), title: 'Show every replica' }, `replica ${query.replica || 'unknown'} ×`),
        facts: [
          totals && ['last token ', since(totals.last_seen)],
          timeline.counted_since && ['counted in whole windows, from ', at(timeline.counted_since), ' to ', at(timeline.counted_until)],
        ],
      }),
      h('div.actions',
        chooser('model', 'Model', [[null, 'Every model'], ...(totals?.models ?? []).map((model) => [model, model]), ['', 'Unknown model']]),
        chooser('kind', 'Rule', [[null, 'Every rule'], ...[...KINDS.keys()].map((kind) => [kind, kind])])),
      alertCards(byUrgency(alertsOnDeployment(firing, id))),
      timeline.replicas_seen > 0 && figures(timeline.total, query.kind),
      reasons.length > 0 && panel('Tokens that were not judged', {}, reasonList(reasons.map(tokenReason))),
      panel('Replicas', { hint: timeline.replicas.length > 0 && `By every rule, worst first, in steps of ${duration(timeline.step_seconds)}` },
        timeline.replicas.length ? [charts(timeline), replicaTable(timeline.replicas)] : nothingInRange('tokens'),
        moreRows('replicas', timeline.replicas_seen), truncation(timeline)),
      driftPanel(drift),
      panel('Violations', { hint: 'Newest first. In tokens, · is a space, ↵ a new line and ⇥ a tab.' },
        violations.items.length ? violationTable(violations.items) : nothingInRange('violations'), listEnd('rows', violations)),
    ],
  };
}

/** The violations that are listed must be those that were counted, and windows are counted whole. */
function countedRange(timeline, query) {
  const asked = bounds(query);
  if (!timeline.counted_since) return asked;
  return { since: asked.since && timeline.counted_since, until: asked.until && timeline.counted_until };
}

const listed = (counts) => Object.entries(counts).filter(([, n]) => n > 0).sort(([, a], [, b]) => b - a)
  .map(([name, n]) => `${count(n)} ${name}`).join(', ');

function figures(total, kinds) {
  const { counts } = total;
  const chosen = Object.fromEntries(Object.entries(counts.violations).filter(([kind]) => !kinds || kinds.split(',').includes(kind)));
  const left = unjudged(counts).reduce((all, [, n]) => all + n, 0);
  return stats(
    { label: 'Violations', value: count(sum(chosen)), tone: sum(chosen) > 0 && 'bad', about: listed(chosen) || (kinds ? 'of the chosen rule' : 'of any rule') },
    { label: 'Greedy violation rate', value: violationRate(total) },
    { label: 'Judged', value: judgedShare(total), about: `of all tokens; ${greedyCoverage(total)}` },
    { label: 'Not judged', value: count(left), about: 'tokens to which no rule applied' });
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
    h('div.columns', of('Greedy violation rate', 'violation_rate'), of('Judged', 'judged_share', 1.05)),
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
  { label: 'Not judged', class: 'wide', cell: ({ counts }) => known(unjudged(counts)[0], () => unjudged(counts).map((reason) => h('div', tokenReason(reason).text)), 'none') },
], replicas, (r) => JSON.stringify([r.model, r.replica]));
