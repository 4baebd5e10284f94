// The canary's latest comparison of a deployment's replicas.

import { badge, detail, known, panel, since, table } from './layout.js';

const TONES = { agrees: 'good', differs: 'bad' };
const nats = (value) => value.toFixed(3);
const differingFirst = (a, b) => (b.standing === 'differs') - (a.standing === 'differs');

/** Nothing, unless there were replicas to compare. */
export const driftPanel = (comparison, actions) =>
  comparison?.replicas.length > 1 && panel('Drift between replicas',
    {
      hint: ['How far logprobs differ on the same prompts. ', `${comparison.least_effect} counts as drift. Compared `, since(comparison.time), '.'],
      actions,
    },
    table([
      { label: 'Replica', class: 'wide', cell: (r) => [r.replica, r.fingerprint && detail(r.fingerprint)] },
      { label: 'Standing', cell: (r) => [badge(TONES[r.standing], r.standing), r.cause && detail(`likely cause: ${r.cause}`)] },
      { label: 'Group', class: 'num', cell: (r) => known(r.group, String, 'none') },
      { label: 'Distance', class: 'num', cell: (r) => [known(r.distance, nats), r.compared_with && detail(`from ${r.compared_with}`)] },
      { label: 'Own noise', class: 'num', title: 'Its distance from itself in another batch', cell: (r) => known(r.noise, nats) },
    ], comparison.replicas.toSorted(differingFirst), (r) => r.replica));
