/** A session in a temporary home directory, with methods to inspect and kill its server. */
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client, openSocket } from '../../src/client/client.ts';
import { callWithRetry } from '../../src/client/retry.ts';
import { signalProcess } from '../../src/host/process/spawn.ts';
import { readClaimOwner, readLockOwner } from '../../src/host/session/lock.ts';
import type { MethodName, Params, Result } from '../../src/protocol/methods.ts';

export class SoakHarness {
  private readonly home = mkdtempSync('/tmp/covey-soak-');
  private readonly socket = join(this.home, 'socket');
  private readonly sessionDirectory: string;
  private client: Promise<Client> | undefined;

  constructor(private readonly launcher: string) {
    this.runCli('server', 'start');
    const getOnlyChildPath = (directory: string): string => join(directory, readdirSync(directory)[0] as string);
    this.sessionDirectory = getOnlyChildPath(getOnlyChildPath(join(this.home, '.local/state/covey/sessions')));
  }

  get serverPid(): number | undefined {
    return readLockOwner(this.sessionDirectory);
  }

  get holderPid(): number | undefined {
    return readClaimOwner(join(this.sessionDirectory, 'holder'));
  }

  get log(): string {
    return readFileSync(join(this.sessionDirectory, 'server.log'), 'utf8');
  }

  get diskMegabytes(): number {
    // `du` fails if files disappear while it runs, so its exit status is ignored.
    return (
      Number.parseInt(execFileSync('sh', ['-c', 'du -sk "$0" 2>/dev/null; :', this.sessionDirectory]).toString(), 10) /
      1024
    );
  }

  async connect(hello: Params<'hello'> = {}): Promise<Client> {
    const client = new Client(await openSocket(this.socket));
    client.call('hello', hello).catch(() => {});
    return client;
  }

  call<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name>> {
    const getClient = (): Promise<Client> => {
      const reconnectIfClosed = (client: Client): Client | Promise<Client> =>
        client.isClosed ? this.connect() : client;
      this.client = this.client?.then(reconnectIfClosed) ?? this.connect();
      return this.client;
    };
    return callWithRetry(getClient, method, params);
  }

  /** Matches processes by command line, since the pids of dead servers are soon reused. */
  findRunningServers(pids: number[]): string[] {
    const { stdout } = spawnSync('ps', ['-ww', '-o', 'args=', '-p', pids.join()], { encoding: 'utf8' });
    return stdout.split('\n').filter((line) => line.startsWith(process.execPath) && line.includes(this.home));
  }

  killProcess(pid: number | undefined): boolean {
    return pid !== undefined && signalProcess(pid, 'SIGKILL');
  }

  async dispose(): Promise<void> {
    (await this.client?.catch(() => undefined))?.close();
    if (this.serverPid ?? this.holderPid) this.runCli('server', 'stop');
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }

  private runCli(...args: string[]): void {
    const env = { HOME: this.home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, SHELL: '/bin/sh' };
    execFileSync(process.execPath, [this.launcher, '--socket', this.socket, ...args], { env });
  }
}
