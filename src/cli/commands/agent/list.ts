import { getErrorMessage } from '../../../base/text.ts';
import { Client } from '../../../client/client.ts';
import { createBridgeStream, dialBridge } from '../../../client/remote/dial.ts';
import type { Route } from '../../../client/remote/route.ts';
import { ApiError, isApiError } from '../../../protocol/errors.ts';
import type { Params } from '../../../protocol/methods.ts';
import type { PaneInfo } from '../../../protocol/records.ts';
import type { Invocation } from '../../invocation.ts';
import { printError } from '../../output/print.ts';
import { readConfiguredHosts } from '../../remote/routes.ts';

const HOST_TIMEOUT_MS = 5000;

async function listRemoteAgents(route: Route, params: Params<'agent.list'>): Promise<{ agents: PaneInfo[] }> {
  const timeoutSignal = AbortSignal.timeout(HOST_TIMEOUT_MS);
  using client = new Client(createBridgeStream(await dialBridge(route, { session: route.session }, {}, timeoutSignal)));
  timeoutSignal.addEventListener('abort', () => client.close());
  try {
    // A `hello` keeps the bridge open until the reply has been read.
    return (await Promise.all([client.call('hello', {}), client.call('agent.list', params)]))[1];
  } catch (error) {
    throw timeoutSignal.aborted
      ? new ApiError('remote_timeout', `${route.name} did not respond within ${HOST_TIMEOUT_MS} ms`)
      : error;
  }
}

/** Prints the agents of all reachable hosts, and reports each unreachable host. */
export async function run(invocation: Invocation<Params<'agent.list'> & { all_hosts?: boolean }>): Promise<void> {
  const { all_hosts: _, ...params } = invocation.values;
  const unreachable: { host: string; message: string }[] = [];
  const collectHostAgents = (host: string, listing: Promise<{ agents: PaneInfo[] }>): Promise<object[]> =>
    listing.then(
      ({ agents }) => agents.map((agent) => ({ host, ...agent })),
      (error) => {
        if (!isApiError(error, 'server_not_running')) unreachable.push({ host, message: getErrorMessage(error) });
        return [];
      },
    );
  const remoteListings = (await readConfiguredHosts()).map((route) =>
    collectHostAgents(route.name, listRemoteAgents(route, params)),
  );
  const agents = (
    await Promise.all([collectHostAgents('local', invocation.call('agent.list', params)), ...remoteListings])
  ).flat();
  await invocation.printResult({ type: 'agent_list', agents, ...(invocation.isHumanReadable ? {} : { unreachable }) });
  for (const hostError of unreachable) printError(hostError);
}
