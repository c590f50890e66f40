import { expect, test } from 'vitest';
import { runSynchronously } from '../../../src/base/steps.ts';
import { encodeLongRead } from '../../../src/server/rpc/long-reply.ts';

test.each(['', 'a', 'ab', 'abc'])(
  'a long read encoded in chunks equals JSON.stringify, with the prefix %j',
  (prefix) => {
    const result = { type: 'pane_read', read: { truncated: false, text: prefix + '😀"\n'.repeat(100_000) } };
    const line = Buffer.concat(runSynchronously(encodeLongRead('7', result))).toString();
    expect(line === `${JSON.stringify({ id: '7', result })}\n`).toBe(true);
  },
);
