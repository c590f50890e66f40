import { formatContext, formatLimit, getCondition, isContextNearlyFull } from '../../protocol/attention.ts';
import { getPaneName, isAgent, joinLabelParts } from '../../protocol/naming.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import { createElement, setText } from './dom.ts';
import type { Model } from './model.ts';
import { buildPaneHash } from './pane-hash.ts';

/** A pane's name, location and status, as a link to its terminal. */
export class Heading {
  private readonly name = createElement('strong');
  private readonly location = createElement('small');
  private readonly meter = Object.assign(createElement('small'), { title: 'Context in use' });
  private readonly status = createElement('span');
  readonly root = createElement(
    'a',
    'heading',
    createElement('span', 'who', this.name, this.location),
    this.meter,
    this.status,
  );

  render(pane: PaneInfo, model: Model): void {
    const { pane_id } = pane;
    const condition = getCondition(pane);
    this.root.href = buildPaneHash(pane_id);
    this.root.ariaCurrent = String(pane_id === model.openPaneId);
    this.status.className = `status ${condition}`;
    this.status.hidden = !isAgent(pane);
    setText(this.name, getPaneName(pane));
    setText(this.location, joinLabelParts(model.formatLocation(pane), formatLimit(pane)));
    setText(this.meter, formatContext(pane) ?? '');
    this.meter.className = isContextNearlyFull(pane) ? 'warning' : '';
    setText(this.status, pane.state_labels?.[condition] ?? condition);
  }
}
