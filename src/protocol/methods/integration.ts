import * as z from 'zod';
import { method, NoParams, reply } from '../method.ts';

export const integrationMethods = {
  'integration.list': method({
    summary: "List the state of covey's hooks for the agents that Herdr also knows.",
    effect: 'read',
    params: NoParams,
    result: reply('integration_list', {
      integrations: z.array(
        z.object({
          target: z.string(),
          label: z.string(),
          command: z.string(),
          available: z.boolean().describe("The command is on the server's PATH."),
          state: z.enum(['not_installed', 'current', 'outdated']),
        }),
      ),
    }),
    cli: false,
  }),
};
