/** Copies the files and images that the user pastes to an agent on another machine, and pastes their paths there. */
import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { formatCount, quoteShellArg, toSingleLine } from '../../base/text.ts';
import { isAgent } from '../../protocol/naming.ts';
import { MAX_UPLOAD_BYTES } from '../../protocol/uploads.ts';
import { encodePaste } from '../../screen/input/encode.ts';
import type { App } from '../app.ts';
import type { ServerConnection } from '../connection.ts';
import { readClipboardImage } from '../terminal/clipboard-image.ts';
import { parsePastedPaths } from './pasted-paths.ts';

/** A heartbeat waits behind one chunk, which must therefore pass a slow link quickly. */
const CHUNK_BYTES = 48 * 1024;
const MAX_FILE_COUNT = 32;
const IMAGE_EXTENSION = /\.(png|jpe?g|gif|webp|bmp|tiff?|heic|avif)$/i;

interface Target {
  connection: ServerConnection;
  paneId: string;
}

/** Returns undefined unless `path` is a regular file. */
function findFileSize(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}

function checkSize(byteCount: number): void {
  if (byteCount > MAX_UPLOAD_BYTES)
    throw new Error(
      `a paste to another machine is limited to ${MAX_UPLOAD_BYTES >> 20} MiB of files; nothing was pasted`,
    );
}

/** Each method returns undefined if the input is to be handled as usual. */
export class RemotePaste {
  /** A connection has one upload at a time. */
  private lastJob: Promise<unknown> = Promise.resolve();

  constructor(private readonly app: App) {}

  /** Some terminals send an empty paste for an image on the clipboard. */
  handlePaste(text: string): Promise<void> | undefined {
    const target = this.findTarget();
    if (!target) return undefined;
    if (!text) return this.pasteClipboardImage(() => this.pasteText(target, text));
    // A pane can write to the clipboard, and must not choose a local file by that means.
    if (this.app.clipboard.hasWritten(text)) return undefined;
    const paths = parsePastedPaths(text).find((list) => list.every((path) => findFileSize(path) !== undefined));
    return paths && this.enqueue(() => this.pasteFiles(target, paths, text));
  }

  /** Calls `sendOriginalInput` if the clipboard has no image. */
  pasteClipboardImage(sendOriginalInput: () => void): Promise<void> | undefined {
    const target = this.findTarget();
    if (!target || this.app.terminal.traits.isRemote) return undefined;
    return this.enqueue(async () => {
      const image = await readClipboardImage(process.env);
      if (!image) return this.isFocused(target) ? sendOriginalInput() : undefined;
      checkSize(image.length);
      this.pasteText(target, quoteShellArg(await this.upload(target, 'clipboard.png', image)));
      this.reportCopy(target, 'the clipboard image');
    });
  }

  private findTarget(): Target | undefined {
    const { connection, overlay, historyViews, options } = this.app;
    const pane = connection.focusedPane;
    if (connection.host === undefined || connection.isStale || options.readOnly) return undefined;
    if (overlay || historyViews.focused?.copyMode || !pane || !isAgent(pane) || pane.exit_code !== undefined)
      return undefined;
    return { connection, paneId: pane.pane_id };
  }

  private isFocused({ connection, paneId }: Target): boolean {
    const current = this.findTarget();
    return current?.connection === connection && current.paneId === paneId;
  }

  private enqueue(job: () => Promise<void>): Promise<void> {
    const result = this.lastJob.then(job);
    this.lastJob = result.catch(() => {});
    return result;
  }

  private async pasteFiles(target: Target, paths: string[], text: string): Promise<void> {
    const { connection } = target;
    if (paths.length > MAX_FILE_COUNT)
      throw new Error(`a paste to another machine is limited to ${MAX_FILE_COUNT} files; nothing was pasted`);
    const copiedPaths: string[] = [];
    for (const path of new Set(paths)) {
      // A path such as /etc/hosts means the file on the agent's machine.
      if (IMAGE_EXTENSION.test(path) || !(await connection.call('view.path_exists', { path })).exists)
        copiedPaths.push(path);
    }
    const hiddenPath = copiedPaths.find((path) => path.includes('/.') && !IMAGE_EXTENSION.test(path));
    if (hiddenPath) this.app.toasts.showNotice('Pasted as text: hidden files are not copied to another machine');
    if (hiddenPath || copiedPaths.length === 0) return this.pasteText(target, text);
    checkSize(copiedPaths.reduce((sum, path) => sum + (findFileSize(path) ?? 0), 0));
    const remotePaths = new Map<string, string>();
    for (const path of copiedPaths)
      remotePaths.set(path, await this.upload(target, basename(path), await readFile(path)));
    const words = paths.map((path) => quoteShellArg(remotePaths.get(path) ?? path));
    this.pasteText(target, words.join(' ') + (text.endsWith(' ') ? ' ' : ''));
    this.reportCopy(
      target,
      copiedPaths.length > 1 ? formatCount(copiedPaths.length, 'file') : basename(copiedPaths[0] as string),
    );
  }

  /** Returns the path of the copy. */
  private async upload({ connection }: Target, name: string, content: Buffer): Promise<string> {
    for (let offset = 0; ; offset += CHUNK_BYTES) {
      const end = offset + CHUNK_BYTES;
      const percentage = Math.floor((100 * offset) / (content.length || 1));
      this.app.toasts.showNotice(`Copying ${toSingleLine(name, 40)}: ${percentage}%`);
      const last = end >= content.length;
      const { path } = await connection.call('view.upload', {
        name,
        offset,
        data: content.toString('base64', offset, end),
        last,
      });
      if (last) return path;
    }
  }

  private reportCopy({ connection }: Target, description: string): void {
    this.app.toasts.showNotice(`Copied ${toSingleLine(description, 40)} to ${this.app.hosts.getName(connection)}`);
  }

  /** The focus may have moved during an upload. */
  private pasteText(target: Target, text: string): void {
    const { connection, paneId } = target;
    if (this.isFocused(target)) this.app.input.keyboard.pasteToPane(text);
    else
      connection.sendInput(
        paneId,
        Buffer.from(encodePaste(text, connection.getScreen(paneId).modes)).toString('latin1'),
      );
  }
}
