// One fleet: its timeline, episodes, lag windows and scaling activities.

import { MAX_LIMIT, fleetId, get, getOne } from '../api.js';
import { h } from '../dom.js';
import { count, duration, seconds, sum, words } from '../format.js';
import { alertCards, alertsOnFleet, byUrgency } from '../parts/alerts.js';
import { againstLimit, availabilityLag, decisionLag, episodeAgainstLimit, outcomeBadge } from '../parts/lags.js';
import {
  at, badge, chooser, detail, heading, known, listEnd, missing, moreRows, note, nothingInRange, panel, provisional,
  rowLimit, since, stats, table, truncation, unknown,
} from '../parts/layout.js';
import { fleetTimeline } from '../parts/timeline.js';
import { around, bounds } from '../range.js';
import { href } from '../route.js';
import { countsOf, placeOf } from './fleets.js';

export async function loadFleet(id, range) {
  const status = await getOne('fleets', id);
  if (!status) return null;
  const [timeline, episodes] = await Promise.all([
    get('fleet-timeline', { fleet: id, ...range }),
    get('episodes', { fleet: id, ...range, limit: MAX_LIMIT }),
  ]);
  return { status, timeline, episodes };
}

export async function fleetView({ id, query }, firing) {
  const [fleet, windows] = await Promise.all([
    loadFleet(id, bounds(query)),
    get('lag-windows', { fleet: id, ...bounds(query), limit: MAX_LIMIT }),
  ]);
  if (!fleet) return missing('fleet', id, 'Fleets');
  const { status, timeline, episodes } = fleet;
  const { policy } = status;
  return {
    title: status.fleet.resource,
    ranged: true,
    content: [
      heading(status.fleet.resource, { parent: 'Fleets', facts: [...placeOf(status.fleet), policy?.name && `policy ${policy.name}`] }),
      alertCards(byUrgency(alertsOnFleet(firing, status.fleet))),
      figures(status),
      panel('Timeline', { hint: 'Both lags run from the onset. Only the decision is the policy’s doing; availability adds provisioning.' },
        fleetTimeline(timeline, episodes.items, policy),
        episodes.next && note(`Only the latest ${count(MAX_LIMIT)} episodes are drawn.`)),
      panel('Episodes', { hint: 'Each rise in load. Choose one, or drag across a chart, to zoom in.' },
        episodes.items.length ? episodeTable(episodes.items.slice(0, rowLimit('rows'))) : nothingInRange('episodes'),
        moreRows('rows', episodes.items.length > rowLimit('rows')), truncation(episodes)),
      lagWindows(windows, query),
      activities(timeline),
    ],
  };
}

function figures({ last_poll: poll, last_episode: episode, policy, limit_seconds: limit, outcomes, over_limit: over }) {
  const maximum = policy?.max_capacity ?? null;
  return stats(
    {
      label: 'Latest decision lag',
      value: episode ? decisionLag(episode) : unknown('no episode'),
      tone: episode?.over_limit && 'bad',
      about: [h('span', `${episode?.over_limit ? 'over the ' : ''}${seconds(episode?.limit_seconds ?? limit)} limit`), episode && provisional(episode)],
    },
    { label: 'Latest availability lag', value: episode ? availabilityLag(episode) : unknown('no episode'), about: 'never ranked or gated' },
    {
      label: 'Instances in service',
      value: countsOf(poll),
      about: poll && h('span', maximum !== null && `maximum ${count(maximum)}, `, 'polled ', since(poll.time)),
    },
    {
      label: 'Episodes over the limit',
      value: sum(outcomes) ? `${count(over)} of ${count(sum(outcomes))}` : unknown('none settled'),
      about: 'settled, since first seen',
    });
}

function zoomTo(episode) {
  const onset = Date.parse(episode.onset);
  const longest = Math.max(episode.limit_seconds, episode.decision_lag_seconds, episode.availability_lag_seconds);
  return href('fleets', fleetId(episode.fleet), around(onset, onset + 1000 * longest));
}

const onsetNote = (e) => [
  e.onset_source === 'none' ? 'no onset seen' : `from ${e.onset_source}`,
  e.onset_bucket_seconds && `${seconds(e.onset_bucket_seconds)} bucket`,
  e.run_id && `run ${e.run_id}`,
].filter(Boolean).join(', ');

export const caveats = (item) => [
  item.poll_only && badge('warn', 'poll only', 'No activity says whose decision this was'),
  item.pre_scaled_seconds !== null && badge('warn', `pre-scaled ${seconds(item.pre_scaled_seconds)}`, 'The policy had scaled before the spike'),
  provisional(item),
];

export const episodeTable = (episodes) => table([
  { label: 'Onset', cell: (e) => [h('a', { href: zoomTo(e) }, at(e.onset)), detail(onsetNote(e))] },
  { label: 'Outcome', cell: (e) => h('span.badges', outcomeBadge(e), caveats(e)) },
  {
    label: 'Decision lag',
    class: 'num',
    cell: (e) => [decisionLag(e), e.alarm_lag_seconds !== null && detail(`alarm at ${seconds(e.alarm_lag_seconds)}`)],
  },
  { label: 'Against the limit', cell: episodeAgainstLimit },
  { label: 'Availability lag', class: 'num', cell: availabilityLag },
  {
    label: 'Desired count',
    class: 'num',
    cell: (e) => [
      known(e.baseline, count),
      e.peak_desired > e.baseline && ` → ${count(e.peak_desired)}`,
      e.peak_lag_seconds !== null && detail(`peak at ${seconds(e.peak_lag_seconds)}`),
    ],
  },
], episodes);

function lagWindows(list, query) {
  const lengths = [...new Set(list.items.map((w) => w.window_seconds))].sort((a, b) => a - b);
  const length = Number(query.window ?? lengths[0]);
  const windows = list.items.filter((w) => w.window_seconds === length);
  const spread = (lag, otherwise) => known(lag, () =>
    [seconds(lag.max_seconds), detail(`p50 ${seconds(lag.p50_seconds)}, p95 ${seconds(lag.p95_seconds)}`)], otherwise);
  // Episodes over the limit that the longest decision does not account for never decided.
  const undecided = (w) => w.over_limit > 0 && !(w.decision_lag?.max_seconds > w.limit_seconds);
  return panel('Lag windows',
    {
      hint: 'Episodes by onset. One that never decided counts as over the limit.',
      actions: lengths.length > 0 && chooser('window', 'Window length', lengths.map((s, i) => [i ? String(s) : '', `${duration(s)} windows`])),
    },
    windows.length ? table([
      { label: 'Window', cell: (w) => [at(w.start), ' ', provisional(w), detail([w.policy, w.run_id && `run ${w.run_id}`].filter(Boolean).join(', '))] },
      { label: 'Episodes', cell: (w) => Object.entries(w.outcomes).filter(([, n]) => n).map(([outcome, n]) => `${count(n)} ${words(outcome)}`).join(', ') },
      { label: 'Longest decision', class: 'num', cell: (w) => spread(w.decision_lag, 'no decision') },
      { label: 'Against the limit', cell: (w) => againstLimit(w.decision_lag?.max_seconds ?? null, w.limit_seconds, undecided(w)) },
      { label: 'Over the limit', class: 'num', cell: (w) => h('span', { class: w.over_limit > 0 && 'bad' }, `${count(w.over_limit)} of ${count(w.episodes)}`) },
      { label: 'Longest availability', class: 'num', cell: (w) => spread(w.availability_lag, 'not seen') },
    ], windows.slice(0, rowLimit('windows'))) : nothingInRange('lag windows'),
    listEnd('windows', { ...list, next: list.next || windows.length > rowLimit('windows') }));
}

const STATUS_TONES = { successful: 'good', failed: 'bad', unfulfilled: 'bad', 'not-scaled': 'warn' };

const activities = ({ activities: all }) => all.length > 0
  && panel('Scaling activities', { hint: 'Only the policy’s requests are decisions.' },
    table([
      { label: 'Time', cell: (a) => at(a.time) },
      { label: 'Status', cell: (a) => badge(STATUS_TONES[a.status] ?? 'plain', words(a.status)) },
      { label: 'Asked by', cell: (a) => a.trigger },
      { label: 'Desired', class: 'num', cell: (a) => known(a.desired, count, 'not named') },
      { label: 'Cause', class: 'wide', cell: (a) => [a.cause, a.status_message && detail(a.status_message)] },
    ], all.slice(0, rowLimit('activities')), (a) => a.activity_id),
    moreRows('activities', all.length > rowLimit('activities')));
