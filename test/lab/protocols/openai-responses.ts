/** POST /v1/responses, streamed. A call whose input is a string is a `custom` (free-form) tool call. */
import type { Chunk, HistoryItem, Protocol } from '../lib/types.ts';

interface Tool {
  type: string;
  name?: string;
  /** The members of a namespace. */
  tools?: Tool[];
}

interface InputItem {
  type?: string;
  role?: string;
  content: string | { text?: string }[];
  tools?: Tool[];
}

export interface ResponsesBody {
  input: InputItem[];
  tools?: Tool[];
  text?: { format?: { schema?: { properties?: Record<string, object> } } };
}

/** Consecutive chunks of one type, merged. */
type OutputItem = Chunk & { id: string; text: string };

const ERRORS = {
  400: ['invalid_request_error', 'The request was rejected'],
  401: ['invalid_api_key', 'Incorrect API key provided'],
  429: ['rate_limit_exceeded', 'Rate limit reached'],
  500: ['server_error', 'The server had an error while processing your request'],
  529: ['server_is_overloaded', 'The server is overloaded'],
};
const USAGE = { input_tokens: 1200, output_tokens: 40, total_tokens: 1240 };

function parseInputItem({ type, role, content }: InputItem): HistoryItem[] {
  if (type?.endsWith('_call_output')) return [{ isToolResult: true }];
  if (role !== 'user') return [];
  return typeof content === 'string' ? [{ userText: content }] : content.map((part) => ({ userText: part.text }));
}

const listToolNames = (tool: Tool): string[] => tool.tools?.flatMap(listToolNames) ?? [tool.name ?? tool.type];

function formatItem(item: OutputItem): object {
  const { id, text } = item;
  if (item.type === 'call') {
    const { name, namespace, input } = item;
    if (typeof input === 'string') return { type: 'custom_tool_call', call_id: id, name, namespace, input };
    return { type: 'function_call', call_id: id, name, namespace, arguments: JSON.stringify(input) };
  }
  if (item.type === 'thinking') return { type: 'reasoning', id, summary: text ? [{ type: 'summary_text', text }] : [] };
  return { type: 'message', id, role: 'assistant', content: text ? [{ type: 'output_text', text }] : [] };
}

export default {
  parseRequest({ method, path, body }) {
    if (method !== 'POST' || !path.endsWith('/responses')) return undefined;
    const tools = [body, ...body.input].flatMap((container) => container.tools ?? []);
    return { history: body.input.flatMap(parseInputItem), toolNames: tools.flatMap(listToolNames) };
  },

  async sendReply(writer, chunks) {
    const id = `resp_${Date.now()}`;
    const items: OutputItem[] = [];
    let item: OutputItem | undefined;
    const sendEvent = (type: string, fields: object) =>
      writer.sendEvent({ type: `response.${type}`, ...fields }, `response.${type}`);
    const sendItemEvent = (type: string, fields: object) =>
      sendEvent(type, { output_index: items.length - 1, item_id: item?.id, ...fields });
    const closeItem = () => item && sendItemEvent('output_item.done', { item: formatItem(item) });

    sendEvent('created', { response: { id, status: 'in_progress' } });
    for await (const chunk of chunks) {
      if (!item || chunk.type !== item.type) {
        closeItem();
        item = { id: `${id}_${items.length}`, ...chunk, text: '' };
        items.push(item);
        sendItemEvent('output_item.added', { item: formatItem(item) });
        if (chunk.type === 'thinking') sendItemEvent('reasoning_summary_part.added', { summary_index: 0 });
      }
      if (chunk.type === 'call') continue;
      if (chunk.type === 'text') sendItemEvent('output_text.delta', { content_index: 0, delta: chunk.text });
      else sendItemEvent('reasoning_summary_text.delta', { summary_index: 0, delta: chunk.text });
      item.text += chunk.text;
    }
    closeItem();
    sendEvent('completed', { response: { id, status: 'completed', output: items.map(formatItem), usage: USAGE } });
  },

  sendError(writer, status) {
    const [code, message] = ERRORS[status];
    // This API reports overload with status 503.
    writer.sendJson({ error: { type: code, code, message } }, status === 529 ? 503 : status);
  },

  sendUsageLimit(writer, resetsAt) {
    const error = { type: 'usage_limit_reached', message: 'The usage limit has been reached', plan_type: 'plus' };
    writer.sendJson({ error: { ...error, resets_at: resetsAt } }, 429, {
      'x-codex-primary-used-percent': 100,
      'x-codex-primary-window-minutes': 300,
      'x-codex-primary-reset-at': resetsAt,
      'x-codex-secondary-used-percent': 41,
      'x-codex-secondary-window-minutes': 10_080,
      'x-codex-secondary-reset-at': resetsAt + 3 * 86_400,
    });
  },
} satisfies Protocol<ResponsesBody>;
