import type { Multiplexer, Sandbox } from './sandbox.ts';

export type Unit = 's' | 'ms' | '%' | 'MB' | 'bytes' | 'x';

export interface Row {
  label: string;
  unit: Unit;
  /** The column title in the `scale` table. */
  column?: string;
  /** The upper limit: an absolute value, or a factor of another multiplexer's value. */
  target?: number | [factor: number, peer: 'tmux' | 'zellij'];
}

/** One benchmark scenario, and the table rows that it produces. */
export interface Measurement {
  /** The name that selects the measurement on the command line. */
  name: string;
  /** Only `peers` measurements also run on the other multiplexers. */
  table: 'peers' | 'own' | 'scale';
  rows: Row[];
  /** Returns one value for each entry of `rows`. */
  run(sandbox: Sandbox, multiplexer: Multiplexer): Promise<number[]>;
}

export interface Result extends Row {
  table: Measurement['table'];
  /** The measured values, keyed by multiplexer name. */
  values: Record<string, number>;
}
