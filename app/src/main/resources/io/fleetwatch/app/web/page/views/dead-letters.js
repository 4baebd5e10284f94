import { get } from '../api.js';
import { h } from '../dom.js';
import { count } from '../format.js';
import { at, badge, detail, heading, known, listEnd, nothingInRange, panel, rowLimit, table } from '../parts/layout.js';
import { bounds } from '../range.js';

export async function deadLettersView({ query }) {
  const list = await get('dead-letters', { ...bounds(query), limit: rowLimit('rows') });
  return {
    title: 'Dead letters',
    ranged: true,
    content: [
      heading('Dead letters', { facts: ['Input records that could not be decoded or made no sense'] }),
      panel('Newest first', { hint: ['To see their bytes, run ', h('code', 'fleetwatch tail dead-letters')] },
        list.items.length ? deadLetterTable(list.items) : nothingInRange('dead letters'), listEnd('rows', list)),
    ],
  };
}

export const deadLetterTable = (letters) => table([
  { label: 'Time', cell: (d) => at(d.time) },
  { label: 'Reason', cell: (d) => badge('warn', d.reason) },
  { label: 'What was wrong', class: 'wide', cell: (d) => d.detail },
  { label: 'Record', cell: (d) => [d.topic, detail(`partition ${d.partition}, offset ${d.offset}, ${count(d.value_bytes)} bytes`)] },
  { label: 'Key', cell: (d) => known(d.key, (key) => h('code', key), 'none') },
], letters);
