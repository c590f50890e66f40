/** Runs the interface in this process's terminal until the user detaches. */
import type { Duplex } from 'node:stream';
import { systemClock } from '../base/clock.ts';
import { Scope } from '../base/scope.ts';
import { App } from './app.ts';
import type { RemoteServer } from './dialer.ts';
import { Settings } from './settings.ts';
import { OuterTerminal } from './terminal/outer.ts';

export interface AttachOptions {
  /** `connect` is called again whenever the connection drops. */
  server: { connect(): Promise<Duplex> } | RemoteServer;
  paneId?: string | undefined;
  single?: boolean | undefined;
  untilWorkspaceCloses?: boolean | undefined;
  readOnly?: boolean | undefined;
  /** Environment variables that point custom key commands at this server; an undefined value unsets the variable. */
  serverEnv?: NodeJS.ProcessEnv;
}

const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 };

/** Resolves to the exit code. The terminal is restored before the promise rejects. */
export async function attach(options: AttachOptions): Promise<number> {
  using scope = new Scope();
  const terminal = new OuterTerminal(systemClock);
  scope.add(() => terminal.release());
  const settings = new Settings();
  await settings.reload();
  const app = new App(options, settings, terminal, systemClock, scope);
  const { promise: exited, resolve, reject } = Promise.withResolvers<{ code: number; message?: string }>();
  const addListener = (source: NodeJS.EventEmitter, event: string, listener: (error: Error) => void): void => {
    source.on(event, listener);
    scope.add(() => source.off(event, listener));
  };
  for (const [signal, code] of Object.entries(EXIT_CODES)) {
    // While an editor is in the foreground, signals from its interrupt keys reach this process too.
    const isKeyboardSignal = signal === 'SIGINT' || signal === 'SIGQUIT';
    addListener(process, signal, () => (isKeyboardSignal && app.isTerminalReleased ? undefined : resolve({ code })));
  }
  addListener(process, 'SIGTSTP', () => app.suspend());
  addListener(process, 'uncaughtException', reject);
  // A terminal that has been closed fails every read and write, also after this function has returned.
  for (const stream of [process.stdin, process.stdout]) stream.on('error', () => resolve({ code: EXIT_CODES.SIGHUP }));
  addListener(process.stdin, 'end', () => resolve({ code: EXIT_CODES.SIGHUP }));
  app.ended.on((message) => resolve({ code: 0, message }));
  app.start().catch(reject);
  const { code, message } = await exited;
  scope.dispose();
  if (message) process.stdout.write(`[${message}]\n`);
  return code;
}
