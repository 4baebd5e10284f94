// One trial's own figures, above the timeline of its run.

import { number, percent, seconds } from '../format.js';
import { availabilityLag, decisionLag } from './lags.js';
import { badge, detail, known, note, panel, stats } from './layout.js';

export const breach = (value) => percent(value / 100);
export const feasibility = ({ feasible }) => (feasible ? badge('good', 'feasible') : badge('bad', 'not feasible'));
export const fromBuckets = (item) => item.breach_source === 'latency-buckets' && detail('of latency buckets');

export function trialFigures(trial, episodes) {
  const own = episodes.find((e) => e.run_id === trial.run_id && e.onset === trial.onset);
  return [
    stats(
      { label: 'Verdict', value: feasibility(trial), about: trial.reason },
      { label: 'Decision lag', value: decisionLag(trial), about: `the study’s limit is ${seconds(trial.limit_seconds)}` },
      { label: 'Availability lag', value: availabilityLag(trial), about: 'never ranked or gated' },
      { label: 'Breach', value: [known(trial.breach_percent, breach), fromBuckets(trial)], about: ['cost ', known(trial.cost, number)] }),
    own && own.limit_seconds !== trial.limit_seconds && panel('Two limits apply', {},
      note(`The study holds every configuration to ${seconds(trial.limit_seconds)}, and that decides the verdict above. `,
        `The timeline and episodes below use the fleet’s own limit of ${seconds(own.limit_seconds)}, which decides its alerts. `,
        'A lag between the two is late by one and in time by the other.')),
  ];
}
