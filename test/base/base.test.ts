import { expect, test } from 'vitest';
import { BurstThrottle } from '../../src/base/burst-throttle.ts';
import { ManualClock, systemClock, Timer } from '../../src/base/clock.ts';
import { Emitter } from '../../src/base/emitter.ts';
import { Scope } from '../../src/base/scope.ts';
import { toSingleLine } from '../../src/base/text.ts';

test('a scope runs each cleanup once, newest first, children included', () => {
  const callOrder = [];
  const scope = new Scope();
  scope.add(() => callOrder.push('first'));
  scope.createChild().add(() => callOrder.push('child'));
  scope.add(() => callOrder.push('early'))();
  scope.dispose();
  scope.dispose();
  scope.add(() => callOrder.push('late'));
  expect(callOrder).toEqual(['early', 'child', 'first', 'late']);
});

test('a listener removed during an emit is not called', () => {
  const receivedValues = [];
  const emitter = new Emitter<number>();
  emitter.on(() => unsubscribe());
  const unsubscribe = emitter.on((value) => receivedValues.push(value));
  emitter.emit(1);
  expect(receivedValues).toEqual([]);
});

test('start leaves a pending call unchanged and restart reschedules it', () => {
  const clock = new ManualClock();
  const firedTimes = [];
  const timer = new Timer(clock, () => firedTimes.push(clock.now()));
  timer.start(10);
  timer.start(50);
  clock.advance(20);
  timer.start(10);
  timer.restart(30);
  clock.advance(100);
  expect(firedTimes).toEqual([10, 50]);
});

test('untrusted text has control characters removed and is truncated at a character boundary', () => {
  expect(toSingleLine(' a\x1b[31m\n\u009bb\u202e ', 20)).toBe('a [31m b');
  expect(toSingleLine('😀😀😀😀', 3)).toBe('😀😀…');
});

test('the interval is minimal during a burst, maximal under sustained load, and minimal again after an idle period', () => {
  const pacer = new BurstThrottle(10, 200);
  let nowMs = 0;
  const intervals = Array.from({ length: 20 }, () => {
    pacer.recordWork(nowMs);
    nowMs += pacer.intervalMs;
    return pacer.intervalMs;
  });
  expect([intervals[0], intervals[8], ...intervals.slice(-3)]).toEqual([10, 10, 200, 200, 200]);
  pacer.recordWork(nowMs + 1000);
  expect(pacer.intervalMs).toBe(10);
});

test('timers that expire together run in order, and can cancel one another', async () => {
  const callOrder: string[] = [];
  await new Promise<void>((resolve) => {
    systemClock.after(1, () => {
      callOrder.push('first');
      cancelTimer();
    });
    const cancelTimer = systemClock.after(1, () => callOrder.push('cancelled'));
    systemClock.after(1, () => callOrder.push('third'));
    systemClock.after(30, resolve);
  });
  expect(callOrder).toEqual(['first', 'third']);
});

test('a scope runs every cleanup although some throw, and then throws their errors', () => {
  const [scope, callOrder] = [new Scope(), []];
  for (const name of ['first', 'second'])
    scope.add(() => {
      callOrder.push(name);
      throw new Error(name);
    });
  expect(() => scope.dispose()).toThrow(/second.*first/);
  expect(callOrder).toEqual(['second', 'first']);
});
