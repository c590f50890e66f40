/** POST /v1/messages, streamed or not. */
import type { Chunk, HistoryItem, Protocol } from '../lib/types.ts';

interface Message {
  role: string;
  content: string | { type: string; text?: string }[];
}

export interface MessagesBody {
  model: string;
  messages: Message[];
  tools?: { name: string }[];
  stream?: boolean;
  output_config?: { format?: object };
}

const ERRORS = {
  400: ['invalid_request_error', 'The request was rejected'],
  401: ['authentication_error', 'invalid x-api-key'],
  429: ['rate_limit_error', 'Rate limit exceeded'],
  500: ['api_error', 'Internal server error'],
  529: ['overloaded_error', 'Overloaded'],
};
const USAGE = { input_tokens: 1200, output_tokens: 40 };

function parseMessage({ role, content }: Message): HistoryItem[] {
  if (role !== 'user') return [];
  if (typeof content === 'string') return [{ userText: content }];
  return content.map((block) => (block.type === 'tool_result' ? { isToolResult: true } : { userText: block.text }));
}

function buildEmptyBlock(chunk: Chunk): Record<string, unknown> {
  if (chunk.type === 'call') return { type: 'tool_use', id: chunk.id, name: chunk.name, input: {} };
  return chunk.type === 'thinking' ? { type: 'thinking', thinking: '', signature: '' } : { type: 'text', text: '' };
}

function buildDelta(chunk: Chunk): object {
  if (chunk.type === 'call') return { type: 'input_json_delta', partial_json: JSON.stringify(chunk.input) };
  return { type: `${chunk.type}_delta`, [chunk.type]: chunk.text };
}

export default {
  parseRequest({ path, body }) {
    if (!path.endsWith('/v1/messages')) return undefined;
    return { history: body.messages.flatMap(parseMessage), toolNames: (body.tools ?? []).map((tool) => tool.name) };
  },

  staticResponses: { '/count_tokens': { input_tokens: USAGE.input_tokens } },

  async sendReply(writer, chunks, { body }) {
    const sendEvent = (type: string, fields?: object) => body.stream && writer.sendEvent({ type, ...fields }, type);
    const message = { id: `msg_${Date.now()}`, type: 'message', role: 'assistant', model: body.model, usage: USAGE };
    const blocks: Record<string, unknown>[] = [];
    let block: Record<string, unknown> = {};
    let blockType: Chunk['type'] | undefined;
    const sendBlockEvent = (type: string, fields?: object) => sendEvent(type, { index: blocks.length - 1, ...fields });
    const closeBlock = () => {
      if (blockType === 'thinking') {
        sendBlockEvent('content_block_delta', { delta: { type: 'signature_delta', signature: 'bW9jaw==' } });
      }
      if (blockType) sendBlockEvent('content_block_stop');
    };

    sendEvent('message_start', { message: { ...message, content: [], stop_reason: null } });
    for await (const chunk of chunks) {
      if (chunk.type !== blockType) {
        closeBlock();
        blockType = chunk.type;
        block = buildEmptyBlock(chunk);
        blocks.push(block);
        sendBlockEvent('content_block_start', { content_block: block });
      }
      sendBlockEvent('content_block_delta', { delta: buildDelta(chunk) });
      if (chunk.type === 'call') block.input = chunk.input;
      else block[chunk.type] += chunk.text;
    }
    closeBlock();
    const stop_reason = blockType === 'call' ? 'tool_use' : 'end_turn';
    sendEvent('message_delta', { delta: { stop_reason, stop_sequence: null }, usage: USAGE });
    sendEvent('message_stop');
    if (!body.stream) writer.sendJson({ ...message, content: blocks, stop_reason });
  },

  sendError(writer, status) {
    const [type, message] = ERRORS[status];
    writer.sendJson({ type: 'error', error: { type, message } }, status);
  },

  sendUsageLimit(writer, resetsAt) {
    const message = "This request would exceed your account's rate limit. Please try again later.";
    writer.sendJson({ type: 'error', error: { type: 'rate_limit_error', message } }, 429, {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': resetsAt,
      'anthropic-ratelimit-unified-5h-utilization': 1,
      'anthropic-ratelimit-unified-5h-reset': resetsAt,
      'retry-after': Math.ceil(resetsAt - Date.now() / 1000),
    });
  },
} satisfies Protocol<MessagesBody>;
