import { test } from 'vitest';
import { runMainJob } from './main-job.ts';

test('a user starts two agents, detaches, is notified, reattaches and approves', () => runMainJob());
