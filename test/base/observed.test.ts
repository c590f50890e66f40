import { expect, test, vi } from 'vitest';
import { defineAttachedState, observe } from '../../src/base/observed.ts';

test('every change is reported, and an assignment of the same value is not', () => {
  const onChange = vi.fn();
  const state = observe({ count: 0 }, onChange);
  state.count = 0;
  expect(onChange).not.toHaveBeenCalled();
  state.count++;
  Object.assign(state, { label: 'new' });
  delete state.label;
  expect(onChange).toHaveBeenCalledTimes(3);
  expect({ ...state }).toEqual({ count: 1 });
});

test('a nested change, which could not be reported, throws', () => {
  const state = observe({ launch: { env: {} } }, () => {});
  state.runs = [{ id: 'a' }];
  expect(() => Object.assign(state.launch.env, { NAME: 'value' })).toThrow(TypeError);
  expect(() => state.runs.push({})).toThrow(TypeError);
  expect(() => Object.assign(state.runs[0], { code: 1 })).toThrow(TypeError);
});

test('attached state is separate for each owner, and reports to its owner', () => {
  const getState = defineAttachedState({ count: 0 });
  const listeners = [vi.fn(), vi.fn()];
  const [firstOwner, secondOwner] = listeners.map((onChange) => observe({}, onChange));
  getState(firstOwner).count++;
  expect([getState(firstOwner).count, getState(secondOwner).count]).toEqual([1, 0]);
  expect(listeners.map(({ mock }) => mock.calls.length)).toEqual([1, 0]);
});
