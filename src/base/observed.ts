/** Objects that report every change, so that persisted state cannot change without being saved. */

declare const OBSERVED: unique symbol;
export type Observed<State> = State & { readonly [OBSERVED]: true };

const changeListeners = new WeakMap<object, () => void>();

/** Class instances and other observed objects manage their own contents. */
function deepFreeze(value: unknown): void {
  if (typeof value !== 'object' || value === null || changeListeners.has(value) || Object.isFrozen(value)) return;
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return;
  for (const member of Object.values(Object.freeze(value))) deepFreeze(member);
}

/** Calls `onChange` after each change of a property. Values are frozen, so a nested change throws a TypeError. */
export function observe<State extends object>(initialState: State, onChange: () => void): Observed<State> {
  for (const value of Object.values(initialState)) deepFreeze(value);
  const observed = new Proxy({ ...initialState } as Record<PropertyKey, unknown>, {
    set(target, key, value) {
      if (target[key] === value) return true;
      deepFreeze(value);
      target[key] = value;
      onChange();
      return true;
    },
    deleteProperty(target, key) {
      delete target[key];
      onChange();
      return true;
    },
  });
  changeListeners.set(observed, onChange);
  return observed as Observed<State>;
}

/** Returns a getter for additional state on an observed owner. A change to it counts as a change to the owner. */
export function defineAttachedState<State extends object>(
  initialState: State,
): (owner: Observed<object>) => Observed<State> {
  const states = new WeakMap<object, Observed<State>>();
  const createState = (owner: object): Observed<State> =>
    observe(initialState, changeListeners.get(owner) as () => void);
  return (owner) => states.get(owner) ?? states.getOrInsertComputed(owner, createState);
}
