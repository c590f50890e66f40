/** A session of the release whose formats are being recorded, in a home directory with a neutral path. */

import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Client, openSocket } from '../../src/client/client.ts';
import type { MethodName, Params, Result } from '../../src/protocol/methods.ts';
import type { PaneInfo } from '../../src/protocol/records.ts';

export const HOME = '/tmp/covey-fixture';
export const SESSION_DIRECTORY = `${HOME}/.local/state/covey/sessions/${hostname()}/default`;
const WAIT_TIMEOUT_MS = 90_000;

export function writeHomeFile(path: string, text: string): string {
  mkdirSync(dirname(join(HOME, path)), { recursive: true });
  writeFileSync(join(HOME, path), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  return join(HOME, path);
}

export async function waitUntil<Value>(check: () => Value | Promise<Value>): Promise<NonNullable<Value>> {
  for (const deadlineMs = Date.now() + WAIT_TIMEOUT_MS; Date.now() < deadlineMs; await delay(50)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`timed out after ${WAIT_TIMEOUT_MS} ms: ${check}`);
}

export const SERVER_ENV = { HOME, PATH: `${HOME}/bin:/usr/bin:/bin`, SHELL: '/bin/bash', LANG: 'C.UTF-8' };

export async function runProgram(program: string, args: string[], cwd = HOME): Promise<string> {
  return (await promisify(execFile)(program, args, { env: SERVER_ENV, cwd })).stdout;
}

export class FixtureSession {
  private socket = '';

  constructor(readonly launcher: string) {
    // Fails if the directory exists. The copy keeps Node's installation path out of stored command lines.
    mkdirSync(HOME);
    mkdirSync(`${HOME}/bin`);
    copyFileSync(process.execPath, `${HOME}/bin/node`);
  }

  async start(): Promise<void> {
    await this.runCli(['server', 'start']);
    this.socket = JSON.parse(await this.runCli(['session', 'list', '--json'])).sessions[0].socket_path;
  }

  runCli(args: string[], cwd = HOME): Promise<string> {
    return runProgram(this.launcher, args, cwd);
  }

  async connect(hello = {}, caller?: string): Promise<Client> {
    const client = new Client(await openSocket(this.socket), caller);
    await client.call('hello', hello);
    return client;
  }

  /**
   * Calls `method` on a new connection, so restarts do not affect it. With `onceKey`, the server stores an idempotency
   * record.
   */
  readonly call = async <Name extends MethodName>(
    method: Name,
    params: Params<Name>,
    onceKey?: string,
  ): Promise<Result<Name>> => {
    const client = await this.connect();
    const once = onceKey ? { key: onceKey, sent_ms: Date.now() } : undefined;
    return client.call(method, params, once).finally(() => client.close());
  };

  async openPane(params: object): Promise<string> {
    const { root_pane } = await this.call('workspace.create', { cwd: HOME, ...params });
    return root_pane.pane_id;
  }

  waitForPane(pane_id: string, isReady: (pane: PaneInfo) => unknown): Promise<unknown> {
    return waitUntil(async () => isReady((await this.call('pane.get', { pane_id })).pane));
  }

  /** Writes to the pane's terminal as its program would. */
  async print(pane_id: string, text: string): Promise<void> {
    const { process_info } = await this.call('pane.process_info', { pane_id });
    writeFileSync(process_info.tty ?? '', text.replaceAll('\n', '\r\n'));
  }

  /** Waits for text in a file that may not exist yet. */
  waitForFile(path: string, text: string): Promise<unknown> {
    return waitUntil(() => {
      try {
        return readFileSync(path, 'utf8').includes(text);
      } catch {
        return false;
      }
    });
  }
}
