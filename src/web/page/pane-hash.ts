export const buildPaneHash = (paneId?: string): string => (paneId ? `#pane=${encodeURIComponent(paneId)}` : '#');
