// Outcomes and lags, drawn against their limit.

import { h } from '../dom.js';
import { seconds, words } from '../format.js';
import { badge, detail, known, provisional } from './layout.js';
import { AUTOSCALER } from './reasons.js';

const OUTCOMES = {
  decided: ['good', 'The policy asked for more capacity'],
  blocked: ['bad', 'Every request for more capacity failed'],
  'no-decision': ['bad', 'The policy did not ask for more capacity'],
  'at-max': ['warn', 'The fleet was already at its maximum'],
  subsided: ['plain', 'Load fell back before the limit'],
  'no-data': ['plain', 'There is no onset, or there are no counts, to judge by'],
  open: ['info', 'Load has risen and the limit has not yet passed'],
};

/** For an episode or a trial. */
export function outcomeBadge({ outcome, decision_lag_seconds: lag, limit_seconds: limit }) {
  if (outcome === 'decided' && lag > limit) return badge('bad', 'decided late', 'The policy asked only after the limit');
  const [tone, meaning] = OUTCOMES[outcome] ?? ['plain'];
  return badge(tone, words(outcome), meaning);
}

/** A lag read from polls is a span, not a moment. */
export function decisionText({ decision_lag_seconds: lag, uncertainty_seconds: uncertainty }) {
  return uncertainty ? `${seconds(Math.max(0, lag - uncertainty)).replace(/\ss$/, '')}–${seconds(lag)}` : seconds(lag);
}

// A missing lag is never called "none", which would read as no delay.
const whyMissing = ({ outcome }, otherwise) =>
  ({ 'no-data': 'unknown', open: 'not yet', subsided: 'not needed' })[outcome] ?? otherwise;

/** A request that failed is no good news, however soon it came. */
export function decisionLag(item) {
  const { outcome, decision_lag_seconds: lag } = item;
  if (outcome === 'blocked') return [h('span.bad', 'blocked'), lag !== null && detail(`asked at ${decisionText(item)}`)];
  const otherwise = outcome === 'at-max' ? 'at maximum' : 'no decision';
  return known(lag, () => decisionText(item), whyMissing(item, item.peak_desired ? 'unknown' : otherwise));
}

/** What a window shows when none of its episodes has a decision lag. */
export function whyNoDecision(outcomes) {
  const first = ['no-decision', 'blocked', 'at-max', 'open', 'no-data'].find((outcome) => outcomes[outcome] > 0) ?? 'subsided';
  return whyMissing({ outcome: first }, { blocked: 'blocked', 'at-max': 'at maximum' }[first] ?? 'no decision');
}

const PARTS = [['alarm_evaluation_seconds', 'alarm evaluation'], ['metric_delay_seconds', 'metric delay'], ['cooldown_seconds', 'cooldown or stabilisation']];

/** Where an episode's time went, and the autoscaler's own reason. */
export function why({ lag_parts: parts, reason, reason_text: text }) {
  const spent = PARTS.filter(([name]) => parts?.[name] > 0).map(([name, label]) => `${seconds(parts[name])} ${label}`);
  if (spent.length && parts.rest_seconds > 0) spent.push(`${seconds(parts.rest_seconds)} other`);
  if (!reason && !spent.length) return null;
  return [reason && (AUTOSCALER[reason] ?? words(reason)), text && detail(`“${text}”`), spent.length > 0 && detail(spent.join(', '))];
}

export const availabilityLag = (item) => known(item.availability_lag_seconds, seconds,
  whyMissing(item, item.outcome === 'decided' && !item.settled ? 'not yet' : 'not seen'));

/**
 * A bar for a lag, with the limit as a mark at its middle, so that rows compare at a glance. With
 * `undecided` the bar runs off the end: there was an episode whose limit passed with no lag to show.
 */
export function againstLimit(lag, limit, undecided, blocked) {
  const over = undecided || lag > limit;
  const share = undecided ? 1 : Math.min(1, (lag ?? 0) / (2 * limit));
  return h('span.against',
    h('span.gauge', { 'aria-hidden': 'true' },
      (undecided || lag !== null)
        && h('span', { class: undecided ? 'undecided' : (over || blocked) && 'over', style: { width: `${100 * share}%` } })),
    detail(`${over ? 'over the ' : ''}${seconds(limit)} limit`));
}

export const episodeAgainstLimit = (episode) =>
  againstLimit(episode.decision_lag_seconds, episode.limit_seconds,
    episode.over_limit && episode.decision_lag_seconds === null, episode.outcome === 'blocked');

export const caveats = (item) => [
  item.poll_only && badge('warn', 'poll only', 'No activity says whose decision this was'),
  item.pre_scaled_seconds !== null && badge('warn', `pre-scaled ${seconds(item.pre_scaled_seconds)}`, 'The policy had scaled before the spike'),
  provisional(item),
];
