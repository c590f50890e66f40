import { type Command, createSwitch, loadHandler } from '../../command.ts';

const loadHandlers = () => import('./links.ts');

export const webCommands: Command[] = [
  {
    name: 'web',
    summary: 'Serve the inbox and the panes to a phone or browser, until Ctrl-C.',
    options: {
      port: { type: 'integer', help: 'Default: 7683. With 0, any free port.' },
      host: { help: 'The address to listen on. Default: 127.0.0.1. A non-loopback address requires --cert and --key.' },
      cert: { help: 'A TLS certificate, as a PEM file.' },
      key: { help: "The certificate's private key, as a PEM file." },
      url: { help: "The address that browsers use, such as a TLS proxy's. Default: the setting web.url." },
    },
    startsServer: true,
    load: () => import('./serve.ts'),
  },
  {
    name: 'web link',
    summary: "Print the page's secret link and its QR code.",
    options: { read_only: createSwitch('A link that can watch, but not type or answer.') },
    load: loadHandler(loadHandlers, 'runWebLink'),
  },
  {
    name: 'web revoke',
    summary: 'Revoke every link to the page, and disconnect its clients.',
    options: { read_only: createSwitch('Only the read-only link.') },
    load: loadHandler(loadHandlers, 'runWebRevoke'),
  },
];
