import { formatDurationInLargestUnit } from '../base/duration.ts';

/** An agent whose screen has matched no rule of its manifest for `unmatched_ms`. */
export interface Drift {
  agent: string;
  unmatched_ms: number;
  agent_version?: string;
  manifest_version?: string;
}

export function formatDrift({ agent, unmatched_ms, agent_version, manifest_version }: Drift): string {
  const runningVersion = agent_version ? `${agent} ${agent_version} is running` : `the version of ${agent} is unknown`;
  const manifestVersion = manifest_version ? `was written for ${manifest_version}` : 'names no version';
  const duration = formatDurationInLargestUnit(unmatched_ms);
  return `the screen has matched no rule for ${duration}; ${runningVersion}, and its manifest ${manifestVersion}`;
}
