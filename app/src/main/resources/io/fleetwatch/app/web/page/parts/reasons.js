// The service's codes in words, each with what to do about it.

import { h } from '../dom.js';
import { count, words } from '../format.js';
import { detail, prose } from './layout.js';

const CANARY = 'Only a canary can test the server in their place.';
const LOGPROBS = 'Install fleetwatch-vllm in the server, or let the tap ask for logprobs with `inject_logprobs`.';

const TOKENS = {
  unreported: ['came without logprobs', LOGPROBS],
  sampled_unreported: ['were sampled, and came without logprobs', LOGPROBS],
  sampled_unjudged: ['were sampled with settings that no rule can test', CANARY],
  blind_list: ['had a list too short to show a better token', 'Ask for `top_logprobs: 2` or more.'],
  no_logprob: ['had a null, NaN or placeholder logprob', 'Speculative decoding does this. Turn it off on one replica to audit that one.'],
  flat_list: ['had a list of equally unlikely tokens', 'Four in a row raise an alert.'],
  penalty: ['could be explained by a penalty', 'Install fleetwatch-vllm, or have the server give token ids.'],
  logit_bias: ['could be explained by a logit bias', 'Have the server give token ids.'],
  min_tokens: ['came before `min_tokens`', CANARY],
  grammar: ['were under a grammar, JSON mode or tools', CANARY],
  banned_tokens: ['could be explained by a banned token', 'Have the server give token ids.'],
  thinking_budget: ['could have been forced by a thinking budget', CANARY],
  search: ['came from beam search or `best_of`', CANARY],
  sampler: ['came from a sampler that no rule models', CANARY],
  echo: ['could not be told from an echoed prompt', 'Send one prompt, and ask for usage in streams.'],
  unknown_field: ['had a request field that no engine documents', 'If it does not change sampling, list it as `harmless`.'],
};

/** The tokens to which no rule applied, as `[code, count]`, most first. */
export const unjudged = (counts) => Object.entries({
  ...counts.unverifiable,
  unreported: counts.unreported + (counts.unverifiable.unreported ?? 0),
  sampled_unreported: counts.sampled_unreported,
  sampled_unjudged: counts.sampled - counts.sampled_judged,
}).filter(([, n]) => n > 0).sort(([, a], [, b]) => b - a);

export function tokenReason([code, n]) {
  const [kind, field] = code.split(/:(.*)/s);
  const [text, remedy] = TOKENS[kind] ?? [`were not judged: ${words(kind)}`, CANARY];
  return { text: [`${count(n)} `, prose(text), field && [' (', h('code', field), ')']], remedy: prose(remedy) };
}

const FLEETS = {
  never_polled: ['has never been polled', 'Run `fleetwatch doctor`, or post its counts.'],
  retired: ['is no longer watched: its poller has let it go', 'If it still exists, check that discovery finds it.'],
  not_polled_lately: ['has not been polled lately', 'Run `fleetwatch doctor`, and check that the `poll` role is running.'],
  no_threshold: ['can’t be judged: it has no load threshold and no SLO', 'Give it a `load_threshold` or an `slo`, or a policy that has one.'],
  no_metrics: ['can’t be judged: no load or latency is arriving', 'If it has traffic, run `fleetwatch doctor` to try its queries.'],
};

/** For a fleet whose `unjudged` is set. */
export function fleetReason({ unjudged: code, poll_failure: failure }) {
  const [text, remedy] = FLEETS[code] ?? [words(code), ''];
  return { text: [text, failure && `. The poller says: ${failure}`], remedy: prose(remedy) };
}

export const AUTOSCALER = {
  metric_unavailable: 'the autoscaler could not read its metric',
  cannot_scale: 'the autoscaler could not set the count',
  suspended: 'scaling was suspended',
  at_maximum: 'the fleet was at its maximum',
  updating: 'an update was in progress',
  stabilizing: 'the autoscaler was waiting for load to stabilise',
  rate_limited: 'the autoscaler may not grow any faster',
  other: 'the autoscaler declined',
};

const REPLAY = 'then run `fleetwatch dead-letters replay`.';

export const DEAD_LETTERS = new Map([
  ['undecodable', ['Not readable', `Have the producer write Avro under a registered schema. If only the schema was missing, register it, ${REPLAY}`]],
  ['invalid', ['A value makes no sense', 'Correct the producer, and send the record again.']],
  ['oversized', ['Too large', 'Have the producer send smaller records.']],
  ['late', ['Too old', `Load history with \`fleetwatch import\`. Or raise the lateness setting, ${REPLAY}`]],
  ['future', ['Dated in the future', 'Correct the producer’s clock, and send the record again.']],
  ['rule_failed', ['A rule failed on it', `Report the fault. Once it is fixed, upgrade, ${REPLAY}`]],
]);

export const reasonList = (reasons) => h('ul.reasons', reasons.map(({ text, remedy }) => h('li', h('span', text), detail(h('span', remedy)))));
