const { appendFileSync } = require('node:fs');

const { agent_status, agent, pane_id, message = '' } = JSON.parse(process.env.HERDR_PLUGIN_EVENT_JSON).data;
if (agent_status === 'blocked') {
  const line = `${new Date().toLocaleTimeString()}  ${pane_id}  ${agent ?? ''}  ${message}`;
  appendFileSync(`${process.env.HERDR_PLUGIN_STATE_DIR}/waits`, `${line.replace(/\p{Cc}/gu, ' ')}\n`);
}
