import { hostKeys } from './host-schema.ts';
import type { ParsedManifest } from './parse.ts';
import type { InputShape, ManifestDocument, Rule } from './schema.ts';

/** The resolved definition of one agent. */
export interface Manifest extends Omit<ManifestDocument, 'enter_delay_ms' | 'settle_ms'> {
  title: string;
  aliases: string[];
  command: string[];
  enterDelayMs: number;
  /** How long the screen must be idle before a turn is considered finished. */
  settleMs: number;
  input: InputShape[];
  /** Highest priority first. */
  rules: Rule[];
  /** As in Herdr, a screen that matches nothing is idle. */
  fallsBackToIdle: boolean;
  path: string;
  builtIn: boolean;
}

const DEFAULT_ENTER_DELAY_MS = 300;
const DEFAULT_SETTLE_MS = 250;

/** Keys that `document` omits are inherited from `base`. */
export function buildManifest(
  { file, document, isPlainHerdr }: ParsedManifest,
  base: Partial<Manifest> = {},
): Manifest {
  const { enter_delay_ms, settle_ms, ...explicitKeys } = document;
  const id = base.id ?? document.id.toLowerCase();
  return {
    title: id,
    command: [id],
    input: [],
    ...base,
    ...explicitKeys,
    id,
    aliases: [...new Set([...(base.aliases ?? []), document.id, ...(document.aliases ?? [])])],
    enterDelayMs: enter_delay_ms ?? base.enterDelayMs ?? DEFAULT_ENTER_DELAY_MS,
    settleMs: settle_ms ?? base.settleMs ?? DEFAULT_SETTLE_MS,
    rules: document.rules?.toSorted((a, b) => b.priority - a.priority) ?? base.rules ?? [],
    fallsBackToIdle: document.rules ? isPlainHerdr : (base.fallsBackToIdle ?? false),
    path: file.path,
    builtIn: file.builtIn,
  };
}

/**
 * Returns the keys that `extends` inherits: screen rules and input behaviour, without identity, process or file keys.
 */
export function withoutIdentity(manifest: Manifest): Partial<Manifest> {
  const { id, title, aliases, command, scripts, signature, version, ...behaviour } = manifest;
  return Object.fromEntries(Object.entries(behaviour).filter(([key]) => !(key in hostKeys)));
}
