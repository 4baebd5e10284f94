import { get } from '../api.js';
import { h } from '../dom.js';
import { count } from '../format.js';
import { at, badge, chooser, detail, heading, known, nothingInRange, panel, prose, table } from '../parts/layout.js';
import { listEnd, page } from '../parts/paging.js';
import { DEAD_LETTERS } from '../parts/reasons.js';
import { bounds } from '../range.js';

export async function deadLettersView({ query }, { progress }) {
  const list = await get('dead-letters', { topic: query.topic, reason: query.reason, ...bounds(query), ...page('rows') });
  return {
    title: 'Dead letters',
    ranged: true,
    content: [
      heading('Dead letters', { facts: ['Input records that could not be decoded or made no sense'] }),
      panel('Newest first',
        {
          hint: ['To see their bytes, run ', h('code', 'fleetwatch tail dead-letters')],
          actions: [
            chooser('topic', 'Topic', [[null, 'Every topic'], ...(progress.input_topics ?? []).map((topic) => [topic, topic])]),
            chooser('reason', 'Reason', [[null, 'Every reason'], ...[...DEAD_LETTERS].map(([code, [text]]) => [code, text])]),
          ],
        },
        list.items.length ? deadLetterTable(list.items) : nothingInRange('dead letters'), listEnd('rows', list)),
    ],
  };
}

const explained = (letter) => DEAD_LETTERS.get(letter.reason) ?? [letter.reason, ''];

export const deadLetterTable = (letters) => table([
  { label: 'Time', cell: (d) => at(d.time) },
  { label: 'Reason', cell: (d) => badge('warn', explained(d)[0], d.reason) },
  { label: 'What was wrong, and what to do', class: 'wide', cell: (d) => [prose(d.detail), detail(h('span', prose(explained(d)[1])))] },
  { label: 'Record', cell: (d) => [d.topic, detail(`partition ${d.partition}, offset ${d.offset}, ${count(d.value_bytes)} bytes`)] },
  { label: 'Key', class: 'wide', cell: (d) => known(d.key, (key) => h('code', key), 'none') },
], letters);
