// One study: its ranking, the reasons to doubt it, and the trials behind it.

import { fleetId, get, getOne } from '../api.js';
import { h } from '../dom.js';
import { number, seconds } from '../format.js';
import { availabilityLag, caveats, decisionLag, outcomeBadge } from '../parts/lags.js';
import { at, badge, detail, heading, known, missing, note, panel, provisional, stats, table } from '../parts/layout.js';
import { listEnd, page } from '../parts/paging.js';
import { breach, feasibility, fromBuckets } from '../parts/trial.js';
import { fixed } from '../range.js';
import { href } from '../route.js';
import { feasibleOf } from './studies.js';

export async function studyView({ id }) {
  const ranking = await getOne('rankings', id);
  if (!ranking) return missing('study', id, 'Studies');
  const { namespace, study, configs, families, warnings, cost_weight: weight, max_breach_percent: maxBreach } = ranking;
  const trials = await get('trials', { namespace, study, ...page('rows') });
  const order = weight === null ? 'then the lowest breach, then the lowest cost' : `then by breach and cost, with cost weighing ${number(weight)}`;
  const lagDecides = configs.some((c) => c.breach_percent === null);
  return {
    title: study,
    content: [
      heading(study, {
        parent: 'Studies',
        badges: provisional(ranking),
        facts: [namespace !== 'live' && `import ${namespace}`, ['last trial ended ', at(ranking.time)]],
      }),
      stats(
        { label: 'Winner', value: known(ranking.winner, String, 'none'), about: aboutWinner(configs[0]) },
        { label: 'Feasible configurations', value: feasibleOf(ranking), about: 'passed every trial, on every mix' },
        { label: 'Limit on decision lag', value: seconds(ranking.limit_seconds), about: 'provisioning time is not gated' },
        { label: 'Limit on breach', value: known(maxBreach, breach, 'not set') }),
      warnings.length > 0 && panel('Reasons to doubt this ranking', {},
        h('ul.warnings', warnings.map((w) => h('li', badge('warn', w.code), h('span', w.message))))),
      panel('Configurations', { hint: `Feasible first, ${order}${lagDecides ? '. Where breach is unknown, the worst decision lag decides' : ''}` }, table([
        { label: 'Configuration', class: 'wide', cell: (c, i) => [place(c, i), h('strong', c.config), c.family !== c.config && detail(`family ${c.family}`)] },
        ...STANDING,
        ...(lagDecides ? [WORST_LAG] : []),
        { label: 'Why not feasible', class: 'wide', cell: (c) => c.reasons.map((reason) => h('div', reason)) },
      ], configs, (c) => c.config)),
      families.length < configs.length && panel('Families', { hint: 'A family ranks as its best configuration' }, table([
        { label: 'Family', class: 'wide', cell: (f, i) => [place(f, i), h('strong', f.family), detail(`best is ${f.best_config}`)] },
        ...STANDING,
      ], families, (f) => f.family)),
      panel('Trials', { hint: 'Choose a run to see its timeline' },
        trials.items.length ? trialTable(trials.items, id) : note('No trial is kept in this view.'), listEnd('rows', trials)),
    ],
  };
}

/** What is not feasible has no place, however cheap it is. */
const place = ({ feasible }, index) => feasible && h('span.place', { class: index === 0 && 'first' }, index + 1);

function aboutWinner(best) {
  if (!best.feasible) return 'no configuration is feasible';
  return best.breach_percent === null && 'by decision lag alone: its breach is unknown';
}

/** Without a spike, lags count from the start of a metric bucket. */
const approximate = (trial, lag) => lag !== null && trial.onset_bucket_seconds !== null
  && detail(`approximate: from a ${seconds(trial.onset_bucket_seconds)} bucket`);

const WORST_LAG = { label: 'Worst decision lag', class: 'num', cell: (c) => known(c.worst_decision_lag_seconds, seconds) };

const STANDING = [
  { label: 'Verdict', cell: feasibility },
  { label: 'Worst breach', class: 'num', cell: (s) => [known(s.breach_percent, breach), fromBuckets(s), s.worst_mix && detail(`on ${s.worst_mix}`)] },
  { label: 'Cost', class: 'num', title: 'The sum over mixes of mean cost', cell: (s) => known(s.cost, number) },
];

const trialTable = (trials, study) => table([
  {
    label: 'Run',
    class: 'wide',
    cell: (t) => [
      h('a.name', { href: href('fleets', fleetId(t.fleet), { ...fixed(Date.parse(t.start), Date.parse(t.end)), trial: t.id, study }) }, t.run_id),
      detail(`${t.config} on ${t.mix}`),
    ],
  },
  { label: 'Outcome', cell: (t) => h('span.badges', outcomeBadge(t), caveats(t)) },
  { label: 'Decision lag', class: 'num', cell: (t) => [decisionLag(t), approximate(t, t.decision_lag_seconds)] },
  {
    label: 'Availability lag',
    class: 'num',
    title: 'Includes provisioning, so it is never ranked or gated',
    cell: (t) => [availabilityLag(t), approximate(t, t.availability_lag_seconds)],
  },
  { label: 'Breach', class: 'num', cell: (t) => [known(t.breach_percent, breach), fromBuckets(t)] },
  { label: 'Cost', class: 'num', cell: (t) => known(t.cost, number) },
  { label: 'Verdict', class: 'wide', cell: (t) => [feasibility(t), detail(t.reason)] },
], trials);
