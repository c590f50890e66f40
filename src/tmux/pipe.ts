/** The background process that `pipe-pane` starts. It runs while the pane's note contains its token. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Server } from './server.ts';

export const PIPE_FLAG = '--feed-pipe';
export const PIPE_NOTE = 'tmux-pipe';

export async function runPipeHelper(server: Server, [pane_id = '', token, commandLine = '']: string[]): Promise<void> {
  const reader = spawn('/bin/sh', ['-c', commandLine], { stdio: ['pipe', 'ignore', 'ignore'] });
  reader.stdin.on('error', () => {});
  const note = { pane_id, key: PIPE_NOTE };
  const readerExited = once(reader, 'exit').then(async () => {
    if ((await server.call('note.get', note)).value === token) await server.call('note.set', note);
  });
  const tokenReplaced = server.call('note.wait', { ...note, value: token });
  const ended = Promise.race([readerExited, tokenReplaced]).then(
    () => true,
    () => true,
  );
  try {
    // Each iteration is one connection; the loop reconnects when the covey server restarts.
    for (let isFinished = false, isFirstConnection = true; !isFinished; isFirstConnection = false) {
      const client = await server.host.connect();
      const connectionLost = new Promise<boolean>((resolve) => client.closed.on(() => resolve(false)));
      client.events.on(({ event, data }) => {
        if (event !== 'pane.output') return;
        const { stdin } = reader;
        const wasBackpressured = stdin.writableNeedDrain;
        stdin.write(Buffer.from((data as { data: string }).data, 'base64'));
        if (stdin.writableNeedDrain && !wasBackpressured) void client.pauseUntil(once(stdin, 'drain').catch(() => {}));
      });
      await client.call('pane.tap', { pane_id });
      if (isFirstConnection) server.host.print('\n');
      isFinished = await Promise.race([ended, connectionLost]);
    }
  } finally {
    reader.stdin.end();
    reader.unref();
  }
}
