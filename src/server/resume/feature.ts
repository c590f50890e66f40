import { ApiError } from '../../protocol/errors.ts';
import type { Feature } from '../session/feature.ts';
import type { Session } from '../session/session.ts';
import { trackConversation } from './conversation.ts';
import { RESUME_REPORT_FIELDS, trackResumeReports } from './reports.ts';
import { trackResumePlan } from './resume-plan.ts';
import { getResumeState, RESUME_FIELDS } from './state.ts';

export const resumeFeature: Feature = {
  fields: { pane: [...RESUME_FIELDS, ...RESUME_REPORT_FIELDS] },
  initPane(pane) {
    const state = getResumeState(pane);
    trackResumeReports(pane);
    pane.isAgentParked = () => state.parked !== undefined;
    pane.started.on(() => {
      state.parked = undefined;
    });
    pane.input.policies.push({
      checkWrite() {
        if (state.parked)
          throw new ApiError('agent_parked', 'the agent is parked', 'prompt it, or run `covey pane resume`');
      },
    });
  },
  describePane(pane) {
    const { resumePlan, parked } = getResumeState(pane);
    return { on_offer: resumePlan?.offer, parked: parked?.kind };
  },
};

/** Keeps each pane's resume plan and conversation current. */
export function trackResumePlans(session: Session): void {
  session.paneAdded.on((pane) => {
    trackResumePlan(session, pane);
    trackConversation(session, pane);
  });
}
