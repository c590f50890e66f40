/** The settings of this client. If the settings file is invalid, the last valid settings stay in effect. */
import { Emitter } from '../base/emitter.ts';
import { getErrorMessage } from '../base/text.ts';
import { type Action, type Binding, resolveBindings } from '../config/bindings.ts';
import type { Config } from '../config/options.ts';
import { readTextIfPresent } from '../host/fs/files.ts';
import { getConfigPath } from '../host/fs/paths.ts';
import { readHerdrConfigFiles } from '../host/plugins/herdr-config.ts';
import { DEFAULT_CONFIG } from './defaults.precomputed.ts';
import { formatKeyLabel } from './labels.ts';

export class Settings {
  readonly reloaded = new Emitter();
  config: Config = DEFAULT_CONFIG;
  keys = resolveBindings(DEFAULT_CONFIG);
  loadError: string | undefined;
  /** Why keys from the files that plugins write were not applied. */
  pluginKeyProblems: string[] = [];

  async reload(): Promise<void> {
    try {
      const text = readTextIfPresent(getConfigPath());
      this.config =
        text === undefined ? DEFAULT_CONFIG : (await import('../config/options.ts')).parseConfig(getConfigPath(), text);
      this.keys = resolveBindings(this.config);
      this.loadError = undefined;
      await this.applyPluginKeys(text ?? '');
    } catch (error) {
      this.loadError = getErrorMessage(error);
    }
    this.reloaded.emit();
  }

  private async applyPluginKeys(configText: string): Promise<void> {
    this.pluginKeyProblems = [];
    try {
      const files = await readHerdrConfigFiles();
      if (files.length === 0) return;
      const { keys, problems } = (await import('../config/herdr-keys.ts')).applyHerdrKeys(
        getConfigPath(),
        configText,
        files,
      );
      this.keys = resolveBindings({ keys });
      this.pluginKeyProblems = problems;
    } catch (error) {
      this.pluginKeyProblems = [getErrorMessage(error)];
    }
  }

  findBinding(key: string, prefixed: boolean): Binding | undefined {
    return this.keys.bindings.find((binding) => binding.key === key && binding.prefixed === prefixed);
  }

  listBindings(action: Action): Binding[] {
    return this.keys.bindings.filter((binding) => 'action' in binding && binding.action === action);
  }

  /** Formats the full key sequence of `binding`, such as `ctrl+b v`; empty if `binding` is undefined. */
  formatBinding(binding: Binding | undefined): string {
    return binding ? `${binding.prefixed ? `${this.keys.prefix} ` : ''}${formatKeyLabel(binding.key)}` : '';
  }

  formatActionKey(action: Action): string {
    return this.formatBinding(this.listBindings(action)[0]);
  }
}
