import { setTimeout as delay } from 'node:timers/promises';
import type { Measurement } from '../measurement.ts';
import { connectClient, FIRST_PANE_ID } from '../multiplexers/covey.ts';
import {
  collectSamples,
  computeMedian,
  computePercentile,
  measureDuration,
  measureMedianDuration,
} from '../statistics.ts';
import { replayAgents } from './resource-usage.ts';

const REPLAY_MS = 16_000;

export const scriptingMeasurements: Measurement[] = [
  {
    name: 'api',
    table: 'own',
    rows: [
      { label: 'A socket call (`pane.get`), median', unit: 'ms', target: 0.3 },
      { label: 'From input to the end of a wait for its echo, median', unit: 'ms', target: 5 },
      { label: 'From a report to the end of a wait for that status, median', unit: 'ms', target: 5 },
      { label: '`node -e 0`, median', unit: 'ms' },
      { label: 'A CLI call (`covey pane get`) against `node -e 0`', unit: 'x', target: 1.4 },
    ],
    async run(sandbox, covey) {
      await sandbox.startMultiplexer(covey, { visible: ['exec cat >/dev/null'] });
      const [client, waiter] = [await connectClient(sandbox), await connectClient(sandbox)];
      const pane_id = FIRST_PANE_ID;
      const measureWaitLatency = async (wait: Promise<unknown>, trigger: () => Promise<unknown>): Promise<number> => {
        await delay(10);
        return measureDuration(() => Promise.all([trigger(), wait]));
      };
      const callMs = await measureMedianDuration(1000, () => client.call('pane.get', { pane_id }));
      const outputLatenciesMs = await collectSamples(50, (index) => {
        const wait = waiter.call('pane.wait_for_output', {
          pane_id,
          match: { type: 'substring', value: `mark ${index}.` },
        });
        return measureWaitLatency(wait, () => client.call('pane.send_text', { pane_id, text: `mark ${index}.\n` }));
      });
      const reportState = (state: 'working' | 'blocked'): Promise<unknown> =>
        client.call('pane.report_agent', { pane_id, source: 'bench', agent: 'bench', state });
      const statusLatenciesMs = await collectSamples(50, async () => {
        await reportState('working');
        return measureWaitLatency(waiter.call('agent.wait', { target: pane_id, until: ['blocked'] }), () =>
          reportState('blocked'),
        );
      });
      const startupTimes = await collectSamples(30, async () => ({
        node: await measureDuration(() => sandbox.runCommand([process.execPath, '-e', '0'])),
        cli: await measureDuration(() =>
          sandbox.runCommand([...sandbox.multiplexer.attachCommand, 'pane', 'get', pane_id]),
        ),
      }));
      const nodeMs = computeMedian(startupTimes.map((sample) => sample.node));
      return [
        callMs,
        computeMedian(outputLatenciesMs),
        computeMedian(statusLatenciesMs),
        nodeMs,
        computeMedian(startupTimes.map((sample) => sample.cli)) / nodeMs,
      ];
    },
  },
  {
    name: 'status',
    table: 'own',
    rows: [
      { label: 'From first paint to `blocked`, beside 30 busy panes, p95', unit: 'ms', target: 100 },
      { label: 'From first paint to finished, beside 30 busy panes, p95', unit: 'ms', target: 500 },
    ],
    async run(sandbox, covey) {
      const expectedStatuses = new Map<number, { status: string; sinceMs: number }[]>();
      await replayAgents(sandbox, covey, 31, (pane, kind, status) => {
        if (kind === 'm' && status !== 'any')
          expectedStatuses.set(pane, [...(expectedStatuses.get(pane) ?? []), { status, sinceMs: performance.now() }]);
      });
      const client = await connectClient(sandbox);
      const receivedEvents: { pane: number; status: string; atMs: number }[] = [];
      const { panes } = await client.call('pane.list', {});
      client.events.on(({ data }) => {
        const { pane_id, agent_status } = data as { pane_id: string; agent_status: string };
        const pane = panes.findIndex((candidate) => candidate.pane_id === pane_id);
        receivedEvents.push({ pane, status: agent_status === 'done' ? 'idle' : agent_status, atMs: performance.now() });
      });
      await client.call('events.subscribe', { subscriptions: [{ type: 'pane.agent_status_changed' }] });
      await delay(REPLAY_MS);
      const endMs = performance.now();
      // Measures the first transition from `working` to `status` in each pane. If no event arrived, the latency extends
      // to `endMs`.
      const computeLatencies = (status: string): number[] =>
        [...expectedStatuses].flatMap(([pane, spans]) => {
          const index = spans.findIndex(
            (span, spanIndex) => span.status === status && spans[spanIndex - 1]?.status === 'working',
          );
          const [previousSpan, span] = [spans[index - 1], spans[index]];
          if (!previousSpan || !span) return [];
          const event = receivedEvents.find(
            (event) => event.pane === pane && event.status === status && event.atMs > previousSpan.sinceMs,
          );
          return Math.max(0, (event?.atMs ?? endMs) - span.sinceMs);
        });
      return [computePercentile(computeLatencies('blocked'), 0.95), computePercentile(computeLatencies('idle'), 0.95)];
    },
  },
];
