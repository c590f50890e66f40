import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const REPOSITORY_URL = 'http://github.localhost/acme/shop';

/**
 * A stand-in for the part of GitHub's GraphQL API that `gh pr create` and `gh pr view` use. gh speaks plain HTTP to the
 * host github.localhost, and `env` makes this server the proxy for every host, so no request leaves the machine.
 */
export async function startGitHubStandIn() {
  const state = { pullRequests: [], checks: [], tokens: new Set() };
  const owner = { id: 'U1', login: 'acme' };
  const describePullRequest = (pullRequest) => ({
    ...pullRequest,
    headRepositoryOwner: owner,
    isCrossRepository: false,
    statusCheckRollup: { nodes: [{ commit: { statusCheckRollup: { contexts: { nodes: state.checks } } } }] },
  });
  const answerQuery = ({ query, variables = {} }) => {
    if (query.includes('createPullRequest')) {
      const { draft = false, ...input } = variables.input;
      const number = state.pullRequests.length + 1;
      const identity = { id: `PR${number}`, number, url: `${REPOSITORY_URL}/pull/${number}` };
      state.pullRequests.unshift({ ...input, ...identity, state: 'OPEN', isDraft: draft, headRefOid: '' });
      return { createPullRequest: { pullRequest: identity } };
    }
    const defaultBranchRef = { name: 'main' };
    if (query.includes('pullRequests(')) {
      const nodes = state.pullRequests.filter(
        (pullRequest) =>
          pullRequest.headRefName === variables.headRefName && (variables.states?.includes(pullRequest.state) ?? true),
      );
      return { repository: { pullRequests: { nodes: nodes.map(describePullRequest) }, defaultBranchRef } };
    }
    if (query.includes('__type')) return {};
    const repository = { id: 'R1', name: 'shop', owner, viewerPermission: 'WRITE', defaultBranchRef };
    return query.includes('repo_000') ? { viewer: { login: 'acme' }, repo_000: repository } : { repository };
  };
  const server = createServer(async (request, response) => {
    if (request.url !== 'http://api.github.localhost/graphql') return response.writeHead(404).end();
    if (!request.headers.authorization) return response.writeHead(401).end();
    state.tokens.add(request.headers.authorization);
    const data = answerQuery(await json(request));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ data }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const proxy = `http://127.0.0.1:${server.address().port}`;
  return { state, env: { GH_HOST: 'github.localhost', HTTP_PROXY: proxy, HTTPS_PROXY: proxy, DO_NOT_TRACK: '1' } };
}
