/** Notices an agent whose screen no longer matches any rule of its manifest, as after a new release. */

import { Timer } from '../../base/clock.ts';
import { findProcessVersion } from '../../host/agents/installed-version.ts';
import type { Drift } from '../../protocol/drift.ts';
import type { Pane } from '../pane/pane.ts';
import { findEditor, getObservations } from './keyboard-focus.ts';

export const DRIFT_THRESHOLD_MS = 20_000;
/** The screen is sampled this long after output, so a silent pane costs nothing. */
const SAMPLE_DELAY_MS = 2000;

interface DriftState {
  /** Wall-clock time. */
  agentSeenAtMs: number;
  unmatchedSinceMs?: number;
}

const stateByPane = new WeakMap<Pane, DriftState>();

function isScreenUnmatched(pane: Pane): boolean {
  const { monitor } = pane.status;
  const { manifest } = monitor;
  // A built-in manifest without a version was not written for any release.
  if (!manifest || (manifest.builtIn && !manifest.version) || pane.jobControl.isSuspended) return false;
  const { evaluated_rules, decided_by, state, input_box } = monitor.explain();
  // A rule that needs only an input box also matches one that the manifest does not describe.
  if (input_box?.found_by === 'structure' && manifest.input.length > 0) return true;
  // A title can go on matching after the whole screen has changed.
  const screenRules = evaluated_rules.filter(({ region }) => !region.startsWith('osc_'));
  if (screenRules.length === 0 || screenRules.some(({ matched }) => matched)) return false;
  // Manifests do not describe every menu and dialog, so one that replaces a known input box is not drift.
  const isBoxCovered = getObservations(pane).hasShownBox && (decided_by === 'menu' || state === 'blocked');
  return !isBoxCovered && !findEditor(pane);
}

function sampleScreen(pane: Pane): DriftState | undefined {
  const state = stateByPane.get(pane);
  if (state)
    state.unmatchedSinceMs = isScreenUnmatched(pane) ? (state.unmatchedSinceMs ?? pane.clock.now()) : undefined;
  return state;
}

export function trackDrift(pane: Pane): void {
  const timer = new Timer(pane.clock, () => sampleScreen(pane));
  pane.scope.add(() => timer.cancel());
  pane.damaged.on(() => stateByPane.has(pane) && timer.start(SAMPLE_DELAY_MS));
  pane.status.updated.on(({ hasAgentExited }) => {
    if (hasAgentExited) stateByPane.delete(pane);
    else if (pane.status.detectedStatus.agent && !stateByPane.has(pane)) {
      stateByPane.set(pane, { agentSeenAtMs: Date.now() });
      timer.start(SAMPLE_DELAY_MS);
    }
  });
}

export function findDrift(pane: Pane): Drift | undefined {
  const { clock, foreground, settings, status } = pane;
  const { manifest } = status.monitor;
  const state = sampleScreen(pane);
  if (!manifest || state?.unmatchedSinceMs === undefined) return undefined;
  const unmatchedMs = Math.round(clock.now() - state.unmatchedSinceMs);
  if (unmatchedMs < DRIFT_THRESHOLD_MS) return undefined;
  const agentVersion = foreground.job?.processes
    .values()
    .filter(({ name, argv }) => settings.catalog.recogniseAgent([{ name, argv }])?.manifest === manifest)
    .map((agentProcess) => findProcessVersion(agentProcess, state.agentSeenAtMs))
    .find(Boolean);
  return {
    agent: manifest.id,
    unmatched_ms: unmatchedMs,
    agent_version: agentVersion,
    manifest_version: manifest.version,
  };
}
