import { engines, version } from '../../package.json';

export const VERSION: string = version;

export const MINIMUM_NODE_MAJOR = Number(engines.node.replace('>=', ''));

/** Incremented on every incompatible change to `hello` connections or views. */
export const WIRE_VERSION = 1;

/** The version of Herdr's API that covey implements. Herdr's clients exit unless the server reports these values. */
export const HERDR_VERSION = '0.9.5';
export const HERDR_PROTOCOL = 22;

export interface Build {
  version: string;
  wire: number;
}

export const BUILD: Build = { version: VERSION, wire: WIRE_VERSION };

/**
 * Returns which of `client` and `server` is older and how to fix the mismatch, or undefined if the builds are equal.
 */
export function describeVersionSkew(client: Build, server: Build): { problem: string; remedy: string } | undefined {
  const order = client.wire - server.wire || client.version.localeCompare(server.version, 'en', { numeric: true });
  if (order === 0) return undefined;
  const [clientLabel, serverLabel] = [`this command (covey ${client.version})`, `the server (covey ${server.version})`];
  return order > 0
    ? {
        problem: `${serverLabel} is older than ${clientLabel}`,
        remedy: 'run `covey server restart`; every pane keeps running',
      }
    : {
        problem: `${clientLabel} is older than ${serverLabel}`,
        remedy: 'upgrade it, or attach again if it has been upgraded',
      };
}
