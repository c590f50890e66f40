/** The browsers that receive Web Push, and the key pair that identifies this session to their push services. */
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { isLoopback } from '../../../base/address.ts';
import * as s from '../../../base/schema.ts';
import { readTextIfPresent, writeFileAtomically } from '../../../host/fs/files.ts';
import { getWebDirectory, readToken } from '../../../host/session/web-tokens.ts';
import { ApiError } from '../../../protocol/errors.ts';

export interface Subscription {
  endpoint: string;
  p256dh: string;
  auth: string;
  /** The hash of the link that subscribed. The subscription ends when that link is revoked. */
  linkHash: string;
}

interface SubscriptionFile {
  version: number;
  publicKey: string;
  privateKey: string;
  subscriptions: Subscription[];
}

const MAX_SUBSCRIPTIONS = 16;

export const SubscriptionFileSchema = s.object<SubscriptionFile>({
  version: ['version', s.version(1)],
  publicKey: ['publicKey', s.string],
  privateKey: ['privateKey', s.string],
  subscriptions: [
    'subscriptions',
    s.array(
      s.object<Subscription>({
        endpoint: ['endpoint', s.string],
        p256dh: ['p256dh', s.string],
        auth: ['auth', s.string],
        linkHash: ['link', s.string],
      }),
    ),
  ],
});

// Required on demand, so that a server without subscriptions does not initialise the library.
export const loadWebPush = (): typeof import('web-push') => require('web-push');

export class Subscriptions {
  private readonly path: string;

  constructor(private readonly session: string) {
    this.path = join(getWebDirectory(session), 'push.json');
  }

  /** Creates the key pair on first use. */
  getKeys(): Pick<SubscriptionFile, 'publicKey' | 'privateKey'> {
    return this.readFile() ?? this.writeFile({ version: 1, ...loadWebPush().generateVAPIDKeys(), subscriptions: [] });
  }

  list(): Subscription[] {
    const subscriptions = this.readFile()?.subscriptions ?? [];
    return subscriptions.filter(({ linkHash }) => linkHash === this.getLinkHash());
  }

  add(subscription: Omit<Subscription, 'linkHash'>): void {
    const url = URL.parse(subscription.endpoint);
    if (!url || url.username || !(url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname))))
      throw new ApiError('invalid_params', 'endpoint: must be an https address');
    const linkHash = this.getLinkHash();
    if (!linkHash) throw new ApiError('web_not_started', 'the session has no full link', 'run `covey web link`');
    const newSubscription = { ...subscription, linkHash };
    if (this.list().some((other) => JSON.stringify(other) === JSON.stringify(newSubscription))) return;
    this.replaceEndpoint(subscription.endpoint, [newSubscription]);
  }

  delete(endpoint: string): void {
    this.replaceEndpoint(endpoint, []);
  }

  private replaceEndpoint(endpoint: string, replacements: Subscription[]): void {
    const subscriptions = [...this.list().filter((other) => other.endpoint !== endpoint), ...replacements];
    this.writeFile({ version: 1, ...this.getKeys(), subscriptions: subscriptions.slice(-MAX_SUBSCRIPTIONS) });
  }

  private getLinkHash(): string | undefined {
    const token = readToken(this.session, 'full');
    // The prefix makes it differ from the hash with which the page's files are fetched.
    return token && hash('sha256', `push ${token}`);
  }

  private readFile(): SubscriptionFile | undefined {
    const text = readTextIfPresent(this.path);
    return text === undefined ? undefined : s.parseJson(SubscriptionFileSchema, text, this.path);
  }

  private writeFile(file: SubscriptionFile): SubscriptionFile {
    writeFileAtomically(this.path, s.stringifyJson(SubscriptionFileSchema, file));
    return file;
  }
}
