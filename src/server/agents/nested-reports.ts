/** Recognises a report from an agent that only inherited the pane's id, such as one that runs as a tool. */

import { readlinkSync } from 'node:fs';
import { readAncestry } from '../../host/process/peer.ts';
import { tryRead } from '../../host/process/proc.ts';
import type { Pane } from '../pane/pane.ts';
import type { Peer } from '../rpc/context.ts';

const readPidNamespace = (pid: number): string | undefined => tryRead(() => readlinkSync(`/proc/${pid}/ns/pid`));

/** `agentPid` is the process that ran the hook. Without it, the reporting process is examined. */
export function isNestedReport({ foreground, settings }: Pane, peer: Peer, agentPid: number | undefined): boolean {
  const { job } = foreground;
  const { catalog } = settings;
  const processes = job?.processes.map(({ agentHint: _, ...description }) => description) ?? [];
  // Behind ssh or in a container, the pane's agent is not among the local processes.
  if (!job || !catalog.recogniseAgent(processes)) return false;
  const ownNamespace = readPidNamespace(process.pid);
  const isPidValid =
    agentPid !== undefined && processes.every(({ pid }) => (readPidNamespace(pid) ?? ownNamespace) === ownNamespace);
  const ancestry = isPidValid ? readAncestry(agentPid) : (peer.readAncestry() ?? []);
  // The pane's agent is still running, so the process that exited was another.
  if (isPidValid && ancestry.length === 0) return true;
  const [reporter, ...outerAgents] = ancestry.flatMap((row, depth) => {
    const match = catalog.recogniseAgent([row]);
    return match ? [{ ...row, depth, args: match.args.join('\0') }] : [];
  });
  if (!reporter || catalog.isDaemonCommand(reporter.argv.join(' '))) return false;
  // A launcher is another program, or the direct parent with the same arguments.
  const isParentAgent = ({ name, depth, args }: typeof reporter): boolean =>
    name === reporter.name && (depth > reporter.depth + 1 || args !== reporter.args);
  return reporter.group !== job.groupId || outerAgents.some(isParentAgent);
}
