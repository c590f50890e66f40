/** POST /v1/chat/completions, streamed or not. */
import type { Chunk, HistoryItem, Protocol } from '../lib/types.ts';

interface Message {
  role: string;
  content: string | { text?: string }[];
}

interface ChatBody {
  model: string;
  messages: Message[];
  tools?: ({ function: { name: string } } | { custom: { name: string } })[];
  stream?: boolean;
}

interface Delta {
  content?: string;
  reasoning_content?: string;
  tool_calls?: object[];
}

const ERRORS = {
  400: ['invalid_request_error', 'The request was rejected'],
  401: ['invalid_api_key', 'Incorrect API key provided'],
  429: ['rate_limit_exceeded', 'Rate limit reached for requests'],
  500: ['server_error', 'The server had an error while processing your request'],
  503: ['server_error', 'The engine is currently overloaded'],
};
const USAGE = { prompt_tokens: 1200, completion_tokens: 40, total_tokens: 1240 };

function parseMessage({ role, content }: Message): HistoryItem[] {
  if (role === 'tool') return [{ isToolResult: true }];
  if (role !== 'user') return [];
  return typeof content === 'string' ? [{ userText: content }] : content.map((part) => ({ userText: part.text }));
}

function buildDelta(chunk: Chunk): Delta {
  if (chunk.type !== 'call') return { [chunk.type === 'thinking' ? 'reasoning_content' : 'content']: chunk.text };
  const { id, name, input } = chunk;
  return { tool_calls: [{ index: 0, id, type: 'function', function: { name, arguments: JSON.stringify(input) } }] };
}

export default {
  parseRequest({ path, body }) {
    if (!path.endsWith('/chat/completions')) return undefined;
    const toolNames = (body.tools ?? []).map((tool) => ('function' in tool ? tool.function : tool.custom).name);
    return { history: body.messages.flatMap(parseMessage), toolNames };
  },

  staticResponses: {
    '/models': { object: 'list', data: [{ id: 'mock', object: 'model', created: 0, owned_by: 'lab' }] },
  },

  async sendReply(writer, chunks, { body }) {
    const metadata = { id: `chatcmpl-${Date.now()}`, created: Math.floor(Date.now() / 1000), model: body.model };
    const sendChunk = (fields: object) =>
      body.stream && writer.sendEvent({ ...metadata, object: 'chat.completion.chunk', ...fields });
    const sendDelta = (delta: Delta, finish_reason: string | null = null) =>
      sendChunk({ choices: [{ index: 0, delta, finish_reason }] });
    const message: Delta & { role: string; content: string } = { role: 'assistant', content: '' };

    sendDelta(message);
    for await (const chunk of chunks) {
      const delta = buildDelta(chunk);
      sendDelta(delta);
      message.tool_calls ??= delta.tool_calls;
      message.content += delta.content ?? '';
    }
    const finish_reason = message.tool_calls ? 'tool_calls' : 'stop';
    if (!body.stream) {
      const choices = [{ index: 0, message, finish_reason }];
      return writer.sendJson({ ...metadata, object: 'chat.completion', choices, usage: USAGE });
    }
    sendDelta({}, finish_reason);
    sendChunk({ choices: [], usage: USAGE });
    writer.sendEvent('[DONE]');
  },

  sendError(writer, requestedStatus) {
    // This API reports overload with status 503.
    const status = requestedStatus === 529 ? 503 : requestedStatus;
    const [code, message] = ERRORS[status];
    writer.sendJson({ error: { message, type: code, param: null, code } }, status);
  },

  sendUsageLimit(writer, resetsAt) {
    const seconds = Math.ceil(resetsAt - Date.now() / 1000);
    const wait = `${Math.floor(seconds / 3600)}h${Math.floor(seconds / 60) % 60}m${seconds % 60}s`.replace(
      /^(0h)(0m)?/,
      '',
    );
    const message = `Rate limit reached for mock on tokens per day (TPD). Please try again in ${wait}.`;
    writer.sendJson({ error: { message, type: 'tokens', param: null, code: 'rate_limit_exceeded' } }, 429, {
      'retry-after': seconds,
    });
  },
} satisfies Protocol<ChatBody>;
