// Violations, with the emitted and the best token side by side.

import { h } from '../dom.js';
import { number } from '../format.js';
import { at, badge, detail, known, table, unknown } from './layout.js';

export const KINDS = new Map([
  ['greedy', 'A greedy request got a token that was not the best'],
  ['top_k', 'The token lies outside the request’s top_k'],
  ['top_p', 'The token lies outside the request’s top_p'],
  ['min_p', 'The token is less likely than the request’s min_p allows'],
  ['collapsed', 'A sampled request took the best token too many times in a row to be chance'],
  ['hot', 'A sampled request got tokens too unlikely for its temperature'],
  ['allowed_token_ids', 'The token is not among the request’s allowed_token_ids'],
  ['degenerate', 'The logprobs were NaN, or the same for every token'],
]);

const MARKS = new Map([[' ', '·'], ['\n', '↵'], ['\t', '⇥']]);
const INVISIBLE = /([\p{Z}\p{C}\p{Default_Ignorable_Code_Point}])/u;

const codePoint = (character) => `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}`;

/** Tokens often differ only in characters that draw nothing, so each of those gets a mark. */
function token(text, tone) {
  if (text === null) return unknown('text not published');
  if (text === '') return unknown('empty token');
  return h('code.token', { class: tone, title: JSON.stringify(text) },
    text.split(INVISIBLE).map((piece, i) =>
      (i % 2 ? h('span.mark', { class: !MARKS.has(piece) && 'code' }, MARKS.get(piece) ?? codePoint(piece)) : piece || null)));
}

const logprob = (value) => known(value, number, 'not finite');

export const violationTable = (violations) => table([
  { label: 'Emitted', cell: (v) => [token(v.token, 'emitted'), detail('logprob ', logprob(v.logprob))] },
  { label: 'Best', cell: (v) => [token(v.best_token, 'best'), detail('logprob ', logprob(v.best_logprob))] },
  { label: 'Gap', class: 'num', title: 'The best logprob minus the emitted one', cell: (v) => logprob(v.gap) },
  { label: 'Rule', cell: (v) => badge('plain', v.kind, KINDS.get(v.kind)) },
  { label: 'Replica', cell: (v) => [known(v.replica, String), v.model && detail(v.model)] },
  { label: 'Time', cell: (v) => at(v.time) },
  {
    label: 'Exchange',
    class: 'wide',
    cell: (v) => [h('code', v.exchange_id), detail(`choice ${v.choice}, position ${v.position}`)],
  },
], violations);
