// Runs on any Node, so it uses only syntax that Node 12 has.
const MINIMUM_NODE_MAJOR = 26;

exports.isNodeSupported = Number.parseInt(process.versions.node, 10) >= MINIMUM_NODE_MAJOR;
exports.unsupportedNodeMessage = `covey needs Node ${MINIMUM_NODE_MAJOR} or later, but ${process.execPath} is Node ${process.versions.node}`;
