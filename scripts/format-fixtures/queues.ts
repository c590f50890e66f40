/** Runs queues that together write every journal entry type and every flag. */
import { readFileSync } from 'node:fs';
import { type FixtureSession, HOME, waitUntil, writeHomeFile } from './session.ts';

const TASKS = `
workers = 4
agent = "plain"
backoff = "10ms"
breaker_errors = 1
review = "Be strict."
stall = "10m"
env = { STAGE = "test" }
agents.plain.command = ["queue-agent", "plain"]
agents.down.command = ["queue-agent", "down"]
agents.never.command = ["queue-agent", "never"]
task = [
  { id = "shell", command = "echo built", check = "true" },
  { id = "failing", command = "true", check = "false", retries = 1 },
  { id = "outage", prompt = "go", agent = ["down", "plain"] },
  { id = "disputed", prompt = "go", reviewer = "never" },
  { id = "approved", command = "true", approve = true },
  { id = "rejected", command = "true", approve = true },
  { id = "cancelled", command = "true", after = ["disputed"] },
]
`;

export async function runQueues(session: FixtureSession, agentPath: string, config: string): Promise<void> {
  writeHomeFile('bin/queue-agent', readFileSync(agentPath, 'utf8'));
  writeHomeFile('outage', '');
  writeHomeFile('queue/tasks.toml', TASKS);
  const runQueue = (...args: string[]): Promise<string> => session.runCli(['queue', ...args], `${HOME}/queue`);
  const waitForEntry = (text: string): Promise<unknown> =>
    session.waitForFile(`${HOME}/queue/.covey-queue/tasks.toml/journal.jsonl`, text);
  const applyConfig = (text: string): Promise<unknown> => {
    writeHomeFile('.config/covey/config.toml', text);
    return session.call('server.reload_config', {});
  };
  await runQueue('run', '--detach');
  for (const text of ['"about":"result"', '"type":"failed"', '"type":"done","id":"outage"']) await waitForEntry(text);
  await applyConfig(`${config}[memory]\nsession_budget_mb = 1\n`);
  await runQueue('approve', 'approved', '--why', 'looks fine');
  await waitForEntry('"low":true');
  await applyConfig(config);
  await runQueue('reject', 'rejected', '--why', 'not needed');
  await runQueue('cancel', 'cancelled');
  await runQueue('retry', 'shell');
  await runQueue('add', 'added', '--prompt', 'go', '--check', 'true', '--timeout', '5m', '--after', 'shell');
  await runQueue('add', 'added-shell', '--command', 'true');
  for (const text of ['"type":"done","id":"added"', '"heartbeat"']) await waitForEntry(text);

  // The runner exits with an error if the pane that shows its question is guarded.
  const { panes } = await session.call('pane.list', {});
  await session.call('pane.guard', {
    pane_id: panes.find(({ label, dialog }) => dialog && label?.startsWith('disputed-'))?.pane_id ?? '',
    for: '1h',
  });
  const getRunnerPid = async (): Promise<number> => JSON.parse(await runQueue('status', '--json')).runner_pid;
  process.kill(await getRunnerPid(), 'SIGKILL');
  await waitUntil(async () => !(await getRunnerPid()));
  await runQueue('run').catch(() => {});
  await waitForEntry('"type":"end","error"');

  const flags = '--workers 3 --agent claude --check true --retries 4 --timeout 5m'.split(' ');
  for (const name of ['commands', 'prompts']) writeHomeFile(`queue/${name}.txt`, 'one\n');
  await runQueue('run', 'commands.txt', '--command', 'echo {{item}}', '--no-worktree', ...flags);
  await runQueue('run', 'prompts.txt', '--prompt', 'say {{item}}', ...flags);
}
