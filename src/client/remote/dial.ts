/** Starts the bridge on another machine and waits for its greeting. */

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { Duplex } from 'node:stream';
import { parseJson } from '../../base/schema.ts';
import { toSingleLine } from '../../base/text.ts';
import { type BridgeRequest, GREETING_PREFIX, type Greeting } from '../../protocol/bridge.ts';
import { GreetingSchema } from '../../protocol/bridge-format.ts';
import { ApiError } from '../../protocol/errors.ts';
import { BUILD, MINIMUM_NODE_MAJOR } from '../../protocol/version.ts';
import { buildShellCommand, type DialOptions, type Route } from './route.ts';
import { buildStartScript, EXIT_NO_COVEY, EXIT_NO_NODE } from './start-script.ts';

const UNATTENDED_TIMEOUT_MS = 10_000;
const MAX_BUFFERED_BYTES = 16 * 1024;
const AUTH_FAILURE_PATTERN = /Permission denied \(|Host key verification failed|Too many authentication failures/;
const INSTALL_HINT = 'install the same version of covey on the remote host, on the PATH of a login shell';

export interface BridgeProcess {
  /** The child's stdout is paused just after the greeting. */
  child: ChildProcessWithoutNullStreams;
  greeting: Greeting;
  /** The child's stderr output so far, which may have arrived before the greeting. */
  stderrText: string;
  disconnect(): void;
}

function createExitError({ name }: Route, code: number | null, stderrText: string): ApiError {
  if (code === EXIT_NO_COVEY) return new ApiError('remote_missing', `covey is not installed on ${name}`, INSTALL_HINT);
  if (code === EXIT_NO_NODE) {
    return new ApiError(
      'remote_missing',
      `${name} has no Node ${MINIMUM_NODE_MAJOR} or later`,
      'install it on the remote host; covey requires it',
    );
  }
  if (code === 2 && /unknown command.*bridge/.test(stderrText)) {
    return new ApiError('version_mismatch', `covey on ${name} is too old to support remote connections`, INSTALL_HINT);
  }
  const cause =
    toSingleLine(stderrText.trim().split('\n').slice(-2).join(' '), 300) || `the command ended with code ${code}`;
  const hint = code === 0 ? 'the command must pass standard input on, as `docker exec -i` does' : undefined;
  const errorCode = AUTH_FAILURE_PATTERN.test(stderrText) ? 'remote_sign_in' : 'remote_unreachable';
  return new ApiError(errorCode, `cannot reach ${name}: ${cause}`, hint);
}

function parseGreeting({ name }: Route, request: BridgeRequest, line: string): Greeting {
  // Unknown keys are ignored, because a newer covey may add keys to any reply.
  const greeting = parseJson(GreetingSchema, line, `greeting of ${name}`, () => {});
  const { build, error } = greeting;
  // A command line is run entirely by the remote covey, so its wire version does not need to match.
  if (!request.words && build.wire !== BUILD.wire) {
    const relativeAge = build.wire < BUILD.wire ? 'old' : 'new';
    const message = `covey ${build.version} on ${name} is too ${relativeAge} for covey ${BUILD.version} here`;
    throw new ApiError('version_mismatch', message, INSTALL_HINT);
  }
  if (error) throw new ApiError(error.code, `${name}: ${error.message}`, error.hint);
  return greeting;
}

export function dialBridge(
  route: Route,
  request: BridgeRequest,
  options: DialOptions,
  signal?: AbortSignal,
): Promise<BridgeProcess> {
  return new Promise((resolve, reject) => {
    const [program, ...args] = buildShellCommand(route, options);
    // A detached child has no controlling terminal, so with askpass disabled it cannot prompt for a password.
    const detached = !options.mayPrompt;
    const env = detached ? { ...process.env, SSH_ASKPASS_REQUIRE: 'never' } : process.env;
    const child = spawn(program, args, { detached, env });
    const disconnect = (): void => {
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      child.unref();
      if (!child.pid || child.exitCode !== null || child.signalCode) return;
      // The process group of ssh includes the ProxyCommand of a ControlPersist master, which other sessions share.
      const isStalledCommand = detached && route.via !== undefined && !stdoutBuffer.includes(GREETING_PREFIX);
      process.kill(isStalledCommand ? -child.pid : child.pid, 'SIGTERM');
    };
    let stdoutBuffer = Buffer.alloc(0);
    let stderrText = '';
    const onStderr = (chunk: string): void => {
      stderrText = (stderrText + chunk).slice(-MAX_BUFFERED_BYTES);
    };
    const onClose = (code: number | null): void => failConnection(createExitError(route, code, stderrText));
    const onTimeout = (): void => failConnection(new ApiError('remote_timeout', `${route.name} does not answer`));
    const timeout = detached ? setTimeout(onTimeout, UNATTENDED_TIMEOUT_MS) : undefined;
    const removeListeners = (): void => {
      clearTimeout(timeout);
      signal?.removeEventListener('abort', onTimeout);
      child.off('close', onClose).stdout.off('data', onStdout).pause();
      child.stderr.off('data', onStderr);
    };
    const failConnection = (error: unknown): void => {
      removeListeners();
      disconnect();
      reject(error);
    };
    const onStdout = (chunk: Buffer): void => {
      stdoutBuffer = Buffer.concat([stdoutBuffer.subarray(-MAX_BUFFERED_BYTES), chunk]);
      const start = stdoutBuffer.indexOf(GREETING_PREFIX);
      const end = start < 0 ? -1 : stdoutBuffer.indexOf('\n', start);
      if (end < 0) return;
      try {
        const greeting = parseGreeting(
          route,
          request,
          stdoutBuffer.toString('utf8', start + GREETING_PREFIX.length, end),
        );
        removeListeners();
        child.stdout.unshift(stdoutBuffer.subarray(end + 1));
        resolve({ child, greeting, stderrText, disconnect });
      } catch (error) {
        failConnection(error);
      }
    };
    signal?.addEventListener('abort', onTimeout);
    child.on('error', (error) =>
      failConnection(new ApiError('remote_unreachable', `cannot run ${program}: ${error.message}`)),
    );
    child.on('close', onClose).stdout.on('data', onStdout);
    child.stderr.setEncoding('utf8').on('data', onStderr);
    // Write errors are ignored, because the 'close' handler reports the cause.
    child.stdin.on('error', () => {}).write(buildStartScript(request));
  });
}

/** Wraps the bridge's stdio as a stream to the remote server. Destroying the stream terminates the child process. */
export function createBridgeStream({ child, disconnect }: BridgeProcess): Duplex {
  const stream = new Duplex({
    read: () => child.stdout.resume(),
    write: (chunk, _, done) => child.stdin.write(chunk, done),
    destroy(error, done) {
      disconnect();
      done(error);
    },
  });
  child.stdout.on('data', (chunk) => stream.push(chunk) || child.stdout.pause());
  if (child.stdout.closed) stream.destroy();
  child.stdout.on('close', () => stream.destroy());
  return stream;
}
