// The entry point for `require('covey')` and `import ... from 'covey'`. `npm run docs` generates its types,
// index.d.cts.
const { isNodeSupported, unsupportedNodeMessage } = require('../../../scripts/node-version.cjs');

if (!isNodeSupported) throw new Error(unsupportedNodeMessage);

const { loadMain, root } = require('../../../scripts/current-build.cjs');

exports.connect = async (options = {}) => loadMain().connect(`${root}/bin/covey`, options);
