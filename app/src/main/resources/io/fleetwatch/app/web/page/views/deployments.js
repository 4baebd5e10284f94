import { getAll } from '../api.js';
import { h } from '../dom.js';
import { count, percent, secondsSince, sum } from '../format.js';
import { alertLinks, alertsOnDeployment, trouble } from '../parts/alerts.js';
import { connectDeployment } from '../parts/connect.js';
import { detail, heading, known, moreRows, panel, rowLimit, since, table, truncation } from '../parts/layout.js';
import { preset } from '../range.js';
import { href } from '../route.js';

const IDLE_SECONDS = 900;

export async function deploymentsView(_, firing) {
  const list = await getAll('deployments');
  return {
    title: 'Deployments',
    content: [
      heading('Deployments'),
      panel('Totals', { hint: 'Since each replica was first seen; deployments with alerts first' },
        list.items.length ? deploymentTable(sortDeployments(list.items, firing).slice(0, rowLimit('rows')), firing) : connectDeployment(),
        moreRows('rows', list.items.length > rowLimit('rows')), truncation(list)),
    ],
  };
}

export const isIdle = (deployment) => secondsSince(deployment.last_seen) > IDLE_SECONDS;
export const isUnverified = (deployment) => deployment.violation_rate === null;

export const sortDeployments = (deployments, firing) =>
  deployments.toSorted((a, b) => trouble(alertsOnDeployment(firing, a.deployment)) - trouble(alertsOnDeployment(firing, b.deployment)));

export const verified = ({ clean, violations }) => clean + (violations.greedy ?? 0);
export const violationRate = (tally) => known(tally.violation_rate, percent);
export const coverage = (tally) => known(tally.coverage, percent);
export const judgedShare = (tally) => known(tally.judged_share, percent);

/** The columns for anything that has `counts`, `coverage`, `judged_share` and `violation_rate`. */
export const VERDICT_COLUMNS = [
  {
    label: 'Violations',
    class: 'num',
    title: 'Tokens that their request’s own settings rule out, of all kinds',
    cell: ({ counts }) => h('span', { class: sum(counts.violations) > 0 && 'bad' }, count(sum(counts.violations))),
  },
  {
    label: 'Violation rate',
    class: 'num',
    title: 'The share of verified greedy tokens that are violations',
    cell: (tally) => [violationRate(tally), detail(`of ${count(verified(tally.counts))} verified`)],
  },
  {
    label: 'Coverage',
    title: 'The share of greedy tokens that could be judged',
    cell: (tally) => [
      coverage(tally),
      tally.coverage === null
        ? detail('no greedy tokens')
        : h('span.meter', { 'aria-hidden': 'true' }, h('span', { style: { width: `${100 * tally.coverage}%` } })),
    ],
  },
  {
    label: 'Judged',
    class: 'num',
    title: 'The share of all generated tokens, greedy or sampled, to which a rule applied',
    cell: judgedShare,
  },
];

export const deploymentTable = (deployments, firing) => table([
  {
    label: 'Deployment',
    class: 'wide',
    cell: (d) => [
      h('a.name', { href: href('deployments', d.deployment, isIdle(d) ? preset('all') : {}) }, d.deployment),
      detail(h('span', d.models.join(', ')), alertLinks(alertsOnDeployment(firing, d.deployment))),
    ],
  },
  { label: 'Replicas', class: 'num', cell: (d) => known(d.replicas || null, count) },
  ...VERDICT_COLUMNS,
  { label: 'Last token', cell: (d) => since(d.last_seen) },
], deployments);
