// biome-ignore-all lint/style/useNodejsImportProtocol: this file runs on Node versions that predate the prefix.
// A pane's PATH may lead to an older Node, as with nvm in a project. covey's commands then run on the server's Node.
const { spawn } = require('child_process');
const { lstatSync, realpathSync } = require('fs');
const { constants } = require('os');
const { unsupportedNodeMessage } = require('./node-version.cjs');

/** The target of the link that src/server/lifecycle/listener.ts keeps beside the socket. */
function findServerNode(socketPath) {
  const linkPath = `${socketPath}.covey-node`;
  try {
    // The socket may be in a shared directory, where another user could create the link.
    return lstatSync(linkPath).uid === process.getuid() ? realpathSync(linkPath) : undefined;
  } catch {
    return undefined;
  }
}

function exitUnsupported() {
  console.error(unsupportedNodeMessage);
  process.exit(1);
}

exports.runOnServerNode = () => {
  const serverNode = process.env.COVEY_SOCKET && findServerNode(process.env.COVEY_SOCKET);
  if (!serverNode || serverNode === process.execPath) exitUnsupported();
  const child = spawn(serverNode, process.argv.slice(1), { stdio: 'inherit' });
  // The terminal sends the first two to the child as well.
  for (const signal of ['SIGINT', 'SIGQUIT']) process.on(signal, () => {});
  for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  child.on('error', exitUnsupported);
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
};
