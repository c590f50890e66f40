import { defineAttachedState } from '../../base/observed.ts';
import * as s from '../../base/schema.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import type { Feature } from '../session/feature.ts';

export const getBudgetState = defineAttachedState<{ memoryBudgetMb?: number }>({});

export const resourcesFeature: Feature = {
  fields: {
    workspace: [
      createFieldFactory(getBudgetState).defineProperty('reboot', 'memoryBudgetMb', s.optionalNumber, 'memoryBudgetMb'),
    ],
  },
};
