import { getAll } from '../api.js';
import { h } from '../dom.js';
import { count, percent, plural, secondsSince, sum } from '../format.js';
import { alertLinks, alertsOnDeployment, trouble } from '../parts/alerts.js';
import { connectDeployment } from '../parts/connect.js';
import { detail, heading, known, panel, since, table, truncation } from '../parts/layout.js';
import { moreRows, pageOf } from '../parts/paging.js';
import { preset } from '../range.js';
import { href } from '../route.js';

const IDLE_SECONDS = 900;

export async function deploymentsView(_, { firing }) {
  const list = await getAll('deployments');
  return {
    title: 'Deployments',
    content: [
      heading('Deployments'),
      panel('Totals', { hint: 'Since each replica was first seen; deployments with alerts first' },
        list.items.length ? deploymentTable(pageOf('rows', sortDeployments(list.items, firing)), firing) : connectDeployment(),
        moreRows('rows', list.items.length), truncation(list)),
    ],
  };
}

export const isIdle = (deployment) => secondsSince(deployment.last_seen) > IDLE_SECONDS;
export const isMostlyUnjudged = (tally) => !(tally.judged_share >= 0.5);

export const sortDeployments = (deployments, firing) =>
  deployments.toSorted((a, b) => trouble(alertsOnDeployment(firing, a.deployment)) - trouble(alertsOnDeployment(firing, b.deployment)));

export const verified = ({ clean, violations }) => clean + (violations.greedy ?? 0);
export const judgedShare = (tally) => known(tally.judged_share, percent);

/** The columns for anything that has `counts`, `coverage`, `judged_share` and `violation_rate`. */
export const VERDICT_COLUMNS = [
  {
    label: 'Violations',
    class: 'num',
    title: 'Tokens that their request’s own settings rule out, of all kinds',
    cell: ({ counts }) => h('span', { class: sum(counts.violations) > 0 && 'bad' }, count(sum(counts.violations))),
  },
  { label: 'Greedy violation rate', class: 'num', title: 'The share of verified greedy tokens that are violations', cell: violationRate },
  {
    label: 'Judged',
    title: 'The share of all generated tokens, greedy or sampled, to which a rule applied',
    cell: (tally) => [
      judgedShare(tally),
      h('span.meter', { 'aria-hidden': 'true' }, h('span', { style: { width: `${100 * tally.judged_share}%` } })),
      detail(greedyCoverage(tally)),
    ],
  },
];

/** No greedy violation is not "0%" for a replica that breaks other rules. */
export function violationRate({ counts, violation_rate: rate }) {
  const others = sum(counts.violations) - (counts.violations.greedy ?? 0);
  if (others > 0 && !rate) return [h('span.bad', 'other rules broken'), detail(`${count(others)} violations, none greedy`)];
  return [known(rate, percent), detail(`of ${count(verified(counts))} verified`)];
}

export function greedyCoverage({ counts, coverage: share }) {
  const greedy = verified(counts) + sum(counts.unverifiable) + counts.unreported;
  return share === null ? 'no greedy tokens' : `coverage ${percent(share)} of ${plural(greedy, 'greedy token')}`;
}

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
