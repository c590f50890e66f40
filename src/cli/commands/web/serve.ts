import { readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { isLoopback } from '../../../base/address.ts';
import { parseConfig } from '../../../config/options.ts';
import { WebOrigin } from '../../../config/web-and-push.ts';
import { readTextIfPresent } from '../../../host/fs/files.ts';
import { getConfigPath } from '../../../host/fs/paths.ts';
import { saveAddress } from '../../../host/session/web-tokens.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';
import { printLine } from '../../output/print.ts';
import { LINK_WITHHELD_MESSAGE, showLink } from './links.ts';

const DEFAULT_PORT = 7683;
const WILDCARD_ADDRESSES = ['0.0.0.0', '[::]'];

function resolvePublicUrl(explicitUrl: string | undefined): string | undefined {
  if (explicitUrl === undefined) return parseConfig(getConfigPath(), readTextIfPresent(getConfigPath()) ?? '').web.url;
  const { data, error } = WebOrigin.safeParse(explicitUrl);
  if (error) throw createUsageError(`--url ${error.issues[0]?.message}`);
  return data;
}

export async function run(
  invocation: Invocation<{ port?: number; host?: string; cert?: string; key?: string; url?: string }>,
): Promise<void> {
  const { values, server, connector, program } = invocation;
  const { port = DEFAULT_PORT, host = '127.0.0.1', cert, key } = values;
  const hostname = /^[\w.:-]+$/.test(host) && URL.parse(`http://${isIPv6(host) ? `[${host}]` : host}:1`)?.hostname;
  if (!hostname) throw createUsageError(`--host must be a name or an address, not "${host}"`);
  if (port < 0 || port > 65_535) throw createUsageError('--port must be from 0 to 65535');
  if (!cert !== !key) throw createUsageError('--cert and --key must be specified together');
  if (!cert && !isLoopback(hostname)) {
    throw createUsageError(
      `${host} is not a loopback address, so it needs TLS: specify --cert and --key, or use ssh -L or a TLS proxy`,
    );
  }
  const url = resolvePublicUrl(values.url);
  if (!url && WILDCARD_ADDRESSES.includes(hostname))
    throw createUsageError(`with --host ${host}, --url must specify the public URL`);
  const tls = cert && key ? { cert: readFileSync(cert), key: readFileSync(key) } : undefined;

  await invocation.call('ping', {});
  await invocation.close();
  const { session } = server;
  const boundPort = await program.serveWeb({ session, open: () => connector.open(), hostname, port, tls, url });
  const listenUrl = `${tls ? 'https' : 'http'}://${hostname}:${boundPort}`;
  const origin = url ?? listenUrl;
  saveAddress(session, origin);
  invocation.printTextOrJson(
    `Serving session ${session} on ${listenUrl}. Ctrl-C stops it; \`covey web link\` prints its link.`,
    { listening: listenUrl, url: origin },
  );
  // Standard output that is not a terminal may be a log file, so the link is not printed to it.
  if (invocation.isHumanReadable && !(await showLink(origin, server, 'full')))
    printLine(`No link is shown: ${LINK_WITHHELD_MESSAGE}.`);
  await new Promise(() => {});
}
