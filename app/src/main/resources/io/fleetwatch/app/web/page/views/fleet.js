// One fleet: its timeline, episodes, lag windows and scaling activities.

import { MAX_LIMIT, fleetId, get, getOne } from '../api.js';
import { h } from '../dom.js';
import { count, duration, seconds, sum, words } from '../format.js';
import { alertCards, alertsOnFleet, byUrgency } from '../parts/alerts.js';
import { againstLimit, availabilityLag, caveats, decisionLag, episodeAgainstLimit, outcomeBadge, why, whyNoDecision } from '../parts/lags.js';
import {
  at, badge, chooser, detail, heading, known, missing, note, nothingInRange, panel, provisional, since, stats, table, unknown,
} from '../parts/layout.js';
import { listEnd, moreRows, page, pageOf } from '../parts/paging.js';
import { AUTOSCALER, fleetReason, reasonList } from '../parts/reasons.js';
import { fleetTimeline } from '../parts/timeline.js';
import { trialFigures } from '../parts/trial.js';
import { around, bounds, fixed } from '../range.js';
import { href, hrefWith } from '../route.js';
import { countsOf, headline, isLive, placeOf, studiesOf } from './fleets.js';

export async function loadFleet(id, range) {
  const status = await getOne('fleets', id);
  if (!status) return null;
  const [timeline, episodes] = await Promise.all([
    get('fleet-timeline', { fleet: id, ...range }),
    get('episodes', { fleet: id, ...range, limit: MAX_LIMIT }),
  ]);
  return { status, timeline, episodes };
}

/** With `trial` and `study` in the address, the headline is that run's and not the fleet's. */
export async function fleetView({ id, query }, { firing }) {
  const scope = { fleet: id, ...bounds(query) };
  const [fleet, listed, trial] = await Promise.all([
    loadFleet(id, bounds(query)),
    get('episodes', { ...scope, ...page('rows') }),
    query.trial && getOne('trials', query.trial),
  ]);
  if (!fleet) return missing('fleet', id, 'Fleets');
  const { status, timeline, episodes } = fleet;
  const { policy, fleet: { resource, namespace } } = status;
  const rankings = isLive(status) ? [] : (await get('rankings', { namespace })).items;
  const title = trial ? `Run ${trial.run_id}` : resource;
  return {
    title,
    ranged: true,
    content: [
      heading(title, {
        parent: trial ? { label: `Study ${trial.study}`, href: href('studies', query.study) } : 'Fleets',
        facts: trial
          ? [`${trial.config} on ${trial.mix}`, h('a', { href: href('fleets', id) }, resource)]
          : [...placeOf(status.fleet), policy?.name && `policy ${policy.name}`, ...studiesOf(status, rankings)],
      }),
      trial ? trialFigures(trial, episodes.items) : [alertCards(byUrgency(alertsOnFleet(firing, status.fleet))), present(status), figures(status)],
      panel('Timeline', { hint: 'Both lags run from the onset. Only the decision is the policy’s doing; availability adds provisioning.' },
        fleetTimeline(timeline, episodes.items, policy),
        episodes.next && note(`Only the latest ${count(MAX_LIMIT)} episodes are drawn.`)),
      panel('Episodes', { hint: 'Each rise in load. Choose one, or drag across a chart, to zoom in.' },
        listed.items.length ? episodeTable(listed.items) : nothingInRange('episodes'), listEnd('rows', listed)),
      await lagWindows(scope, query),
      activities(timeline),
    ],
  };
}

/** What keeps the fleet from being judged, or from scaling, as of its latest poll. */
function present(status) {
  const poll = status.last_poll;
  const blind = status.unjudged && fleetReason(status);
  const reasons = [
    blind && { ...blind, text: ['This fleet ', blind.text] },
    poll?.reason && { text: `At the latest poll, ${AUTOSCALER[poll.reason] ?? words(poll.reason)}`, remedy: poll.reason_text },
    poll?.shortfall_text && { text: 'Fewer are in service than desired', remedy: poll.shortfall_text },
  ].filter(Boolean);
  return reasons.length > 0 && panel('Now', {}, reasonList(reasons));
}

function figures(status) {
  const { last_poll: poll, policy, limit_seconds: limit, outcomes, over_limit: over } = status;
  const episode = headline(status);
  const maximum = policy?.max_capacity ?? null;
  return stats(
    {
      label: 'Latest decision lag',
      value: episode ? decisionLag(episode) : unknown(status.unjudged ? 'not judged' : 'no episode'),
      tone: episode?.over_limit && 'bad',
      about: [
        h('span', `${episode?.over_limit ? 'over the ' : ''}${seconds(episode?.limit_seconds ?? limit)} limit`, episode && [', ', since(episode.onset)]),
        episode && provisional(episode),
      ],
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
  const longest = Math.max(episode.limit_seconds, episode.decision_lag_seconds, episode.availability_lag_seconds, episode.duration_seconds);
  return href('fleets', fleetId(episode.fleet), around(onset, onset + 1000 * longest));
}

const onsetNote = (e) => [
  e.onset_source === 'none' ? 'no onset seen' : `from ${e.onset_source}`,
  e.onset_bucket_seconds && `${seconds(e.onset_bucket_seconds)} bucket`,
  e.run_id && `run ${e.run_id}`,
].filter(Boolean).join(', ');

export const episodeTable = (episodes) => table([
  { label: 'Onset', cell: (e) => [h('a', { href: zoomTo(e) }, at(e.onset)), detail(onsetNote(e))] },
  { label: 'Outcome', cell: (e) => h('span.badges', outcomeBadge(e), caveats(e)) },
  {
    label: 'Decision lag',
    class: 'num',
    cell: (e) => [decisionLag(e), e.alarm_lag_seconds !== null && detail(`alarm at ${seconds(e.alarm_lag_seconds)}`)],
  },
  { label: 'Against the limit', cell: episodeAgainstLimit },
  { label: 'Why', class: 'long', cell: why },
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

async function lagWindows(scope, query) {
  const newest = await get('lag-windows', { ...scope, limit: MAX_LIMIT });
  const lengths = [...new Set(newest.items.map((w) => w.window_seconds))].sort((a, b) => a - b);
  const list = lengths.length ? await get('lag-windows', { ...scope, window_seconds: query.window ?? lengths[0], ...page('windows') }) : newest;
  const spread = (lag, otherwise) => known(lag, () =>
    [seconds(lag.max_seconds), detail(`p50 ${seconds(lag.p50_seconds)}, p95 ${seconds(lag.p95_seconds)}`)], otherwise);
  // Episodes over the limit that the longest decision does not account for never decided.
  const undecided = (w) => w.over_limit > 0 && !(w.decision_lag?.max_seconds > w.limit_seconds);
  return panel('Lag windows',
    {
      hint: 'Episodes by onset. One that never decided counts as over the limit.',
      actions: lengths.length > 0 && chooser('window', 'Window length', lengths.map((s, i) => [i ? String(s) : null, `${duration(s)} windows`])),
    },
    list.items.length ? table([
      { label: 'Window', cell: (w) => [at(w.start), ' ', provisional(w), detail([w.policy, w.run_id && `run ${w.run_id}`].filter(Boolean).join(', '))] },
      { label: 'Episodes', cell: (w) => Object.entries(w.outcomes).filter(([, n]) => n).map(([outcome, n]) => `${count(n)} ${words(outcome)}`).join(', ') },
      { label: 'Longest decision', class: 'num', cell: (w) => spread(w.decision_lag, whyNoDecision(w.outcomes)) },
      { label: 'Against the limit', cell: (w) => againstLimit(w.decision_lag?.max_seconds ?? null, w.limit_seconds, undecided(w)) },
      { label: 'Over the limit', class: 'num', cell: (w) => h('span', { class: w.over_limit > 0 && 'bad' }, `${count(w.over_limit)} of ${count(w.episodes)}`) },
      { label: 'Longest availability', class: 'num', cell: (w) => spread(w.availability_lag, 'not seen') },
    ], list.items) : nothingInRange('lag windows'),
    listEnd('windows', list));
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
    ], pageOf('activities', all), (a) => a.activity_id),
    moreRows('activities', all.length),
    all.length >= MAX_LIMIT && note(h('a', { href: hrefWith(fixed(null, Date.parse(all.at(-1).time) + 1)) }, 'Older activities')));
