import type { Measurement } from '../measurement.ts';
import { connectClient } from '../multiplexers/covey.ts';
import { waitUntil } from '../sandbox.ts';
import { measureDuration } from '../statistics.ts';
import { runWithPings } from './scale.ts';

const CONVERSATION_COUNT = 50;
const CONVERSATION_BYTES = 5_000_000;
const MANIFEST = `id = "archivist"
[config_directory]
path = ".archivist"
[conversation]
format = "claude_jsonl"
[resume]
args = ["--resume", "{id}"]
replaces = ["--resume"]
`;
const AGENT_SCRIPT = `#!/bin/sh\nprintf '\\033]7501;app=archivist:state=idle\\033\\\\'\nread -r line\n`;
/** Text that is nowhere, that is once in each conversation, and that is in every turn. */
const QUERIES = ['Größe of the zebra', 'the first request of', 'export const'];

function generateTranscript(conversationIndex: number): string {
  const lines: string[] = [];
  for (let [turn, byteCount] = [0, 0]; byteCount < CONVERSATION_BYTES; turn++) {
    const id = `call-${turn}`;
    const code = Array.from({ length: 80 }, (_, line) => `export const value${line} = read("${turn}/${line}");`);
    const messages = [
      { role: 'user', content: `This is the ${turn === 0 ? 'first' : 'next'} request of agent ${conversationIndex}.` },
      { role: 'assistant', content: [{ type: 'tool_use', id, name: 'Bash', input: { command: `cat ${turn}.ts` } }] },
      { role: 'user', content: [{ tool_use_id: id, type: 'tool_result', content: code.join('\n') }] },
      {
        role: 'assistant',
        content: [{ type: 'text', text: 'The file is correct. '.repeat(20) }],
        stop_reason: 'end_turn',
      },
    ];
    for (const message of messages) {
      const timestamp = new Date(Date.now() - 10_000_000 + lines.length * 1000 + conversationIndex).toISOString();
      lines.push(JSON.stringify({ type: message.role, message, uuid: String(lines.length), timestamp }));
      byteCount += lines.at(-1)?.length ?? 0;
    }
  }
  return `${lines.join('\n')}\n`;
}

export const conversationMeasurements: Measurement[] = [
  {
    name: 'conversation-search',
    table: 'own',
    rows: [
      { label: 'Search 50 conversations of 5 MB, the slowest of three queries', unit: 'ms', target: 1000 },
      { label: 'Longest wait for a `ping` during those searches', unit: 'ms', target: 50 },
    ],
    async run(sandbox, multiplexer) {
      sandbox.writeFile('.config/covey/manifests/archivist.toml', MANIFEST);
      sandbox.writeFile('bin/archivist', AGENT_SCRIPT);
      await sandbox.startMultiplexer(multiplexer, { visible: ['exec cat'] });
      const client = await connectClient(sandbox);
      for (let index = 0; index < CONVERSATION_COUNT; index++) {
        sandbox.writeFile(`.archivist/projects/bench/id${index}.jsonl`, generateTranscript(index));
        await client.call('workspace.create', { cwd: sandbox.home, command: ['archivist', '--resume', `id${index}`] });
      }
      const areAllLinked = async (): Promise<boolean> =>
        (await client.call('agent.list', {})).agents.filter(({ conversation }) => conversation).length ===
        CONVERSATION_COUNT;
      await waitUntil('the transcripts', areAllLinked);
      return runWithPings(sandbox, async () => {
        const durationsMs: number[] = [];
        for (const text of QUERIES)
          durationsMs.push(await measureDuration(() => client.call('agent.search', { text })));
        return Math.max(...durationsMs);
      });
    },
  },
];
