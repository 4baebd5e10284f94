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
const INVISIBLE = /([\p{Z}\p{C}\p{Default_Ignorable_Code_Point}\uFFFD])/u;

const codePoint = (character) => `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}`;

const LONGEST_TEXT = 127;
const BYTES = /^bytes:((?:\\x[0-9a-f]{2})+)$/i;
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

// Servers write this for a token that they did not list.
const FLOOR = -9999;

const code = (text, title) => h('span.mark.code', { title, dir: 'ltr' }, text);

const unpublished = (kind) => [
  unknown('text not published'),
  detail(kind === 'greedy' ? 'token_text is none, or the server gave no text' : 'this rule’s tokens need token_text: all'),
];

/** Tokens often differ only in characters that draw nothing, so each of those gets a mark. */
function token(text, tone, kind) {
  if (text === null) return unpublished(kind);
  if (text === '') return unknown('empty token');
  const bytes = text.match(BYTES)?.[1].split('\\x').slice(1);
  if (bytes) return h('code.token', { class: tone }, bytes.map((byte) => code(`0x${byte.toUpperCase()}`, 'A byte of a partial character')));
  const isCut = text.length >= LONGEST_TEXT && text.endsWith('…');
  return h('code.token', { class: tone, title: JSON.stringify(text), dir: RIGHT_TO_LEFT.test(text) ? 'rtl' : 'ltr' },
    (isCut ? text.slice(0, -1) : text).split(INVISIBLE).map((piece, i) => (i % 2 ? mark(piece) : piece || null)),
    isCut && code('cut', 'The rest of this token is not kept'));
}

function mark(character) {
  if (character === '\uFFFD') return code('partial', 'Part of a character, whose bytes the server did not give');
  return MARKS.has(character) ? h('span.mark', MARKS.get(character)) : code(codePoint(character));
}

const isUnlisted = (value) => value !== null && value <= FLOOR;
const logprob = (value) => (isUnlisted(value) ? 'outside the list' : ['logprob ', known(value, number, 'not finite')]);
const gap = (v) => (isUnlisted(v.logprob) || isUnlisted(v.best_logprob) ? unknown() : known(v.gap, number, 'not finite'));

export const violationTable = (violations) => table([
  { label: 'Emitted', cell: (v) => [token(v.token, 'emitted', v.kind), detail(logprob(v.logprob))] },
  { label: 'Best', cell: (v) => [token(v.best_token, 'best', v.kind), detail(logprob(v.best_logprob))] },
  { label: 'Gap', class: 'num', title: 'The best logprob minus the emitted one', cell: gap },
  { label: 'Rule', cell: (v) => badge('plain', v.kind, KINDS.get(v.kind)) },
  { label: 'Replica', class: 'long', cell: (v) => [known(v.replica, String), v.model && detail(v.model)] },
  { label: 'Time', cell: (v) => at(v.time) },
  {
    label: 'Exchange',
    class: 'wide',
    cell: (v) => [h('code', v.exchange_id), detail(`choice ${v.choice}, position ${v.position}`)],
  },
], violations);
