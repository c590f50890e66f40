import { mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Client, openSocket } from '../../src/client/client.ts';
import { createCliUser } from '../cli/support.ts';

/** Creates a user and the directory of the default session, which a test populates before it starts the server. */
export function createUser() {
  const user = createCliUser();
  const machine = process.platform === 'darwin' ? 'mac' : hostname();
  const sessionDirectory = join(user.home, '.local/state/covey/sessions', machine, 'default');
  mkdirSync(sessionDirectory, { recursive: true, mode: 0o700 });
  const runCli = async (args, options = {}) => {
    const { code, stdout, stderr } = await user.execCovey(args, options);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const startServer = async () => {
    await runCli('server start');
    const client = new Client(
      await openSocket(JSON.parse(await runCli('session list --json')).sessions[0].socket_path),
    );
    onTestFinished(() => client.close());
    await client.call('hello', {});
    return (method, params = {}) => client.call(method, params);
  };
  return { ...user, sessionDirectory, runCli, startServer };
}
