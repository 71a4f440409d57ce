// The part of Claude Code's interface for plugin modules that remind.js uses. No host gets this file.

type Drawing = { readonly drawing: unique symbol };

export type Elements = {
  Box(props: { flexDirection?: "column"; marginTop?: number; children: Drawing[] }): Drawing;
  Text(props: { color?: string; bold?: boolean; inverse?: boolean; children: (Drawing | string)[] }): Drawing;
};

// An MCP tool may have arguments of these names too, of any type.
export type Call = { command?: unknown; url?: unknown; file_path?: unknown; notebook_path?: unknown };

type Props = {
  Ask: { tool_use_id: string; input?: Call };
  Placed: { id: string; plugin: string };
  StatusLine: { text: string | null };
};

type Render<Component extends keyof Props> = { props: Props[Component] };

export type Engine = {
  plugin: { name: string; root: string };
  fs: { read(path: string): Promise<string> };
  process: {
    run(argv: string[], init: { cwd: string; env: Record<string, string>; stdin: string }): Promise<{ stdout: string }>;
  };
  session: { root(): Promise<string>; cwd(): Promise<string> };
  settings: { read(only?: { source: "user" }): Promise<{ statusLine?: { command?: string } }> };
  ui: {
    place(row: { id: string }): Promise<{ isPlaced: boolean }>;
    resolve(e: Render<keyof Props>): Elements;
  };
};

export type Register = (
  on: <Component extends keyof Props>(
    event: "ui.render",
    matcher: { component: Component },
    hook: ($: Engine, e: Render<Component>, next: (e: Render<Component>) => Promise<Drawing>) => Promise<Drawing>,
  ) => void,
) => void;
