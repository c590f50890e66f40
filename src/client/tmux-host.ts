import type { Client } from './client.ts';

/** The dependencies that the CLI passes to the tmux front end. */
export interface TmuxHost {
  launcher: string;
  server: { socket: string; session: string; caller?: string; insidePane: boolean };
  print(text: string): void;
  hasTerminal(): boolean;
  /** Connects to covey's server, starting it if it is not running. */
  start(): Promise<Client>;
  connect(): Promise<Client>;
  attach(paneId: string, readOnly: boolean): Promise<number>;
}
